"""differentia inspect: what would be used, without fitting."""

import argparse
import json
from collections.abc import Iterator
from typing import Any

from ...report.sections import TextTable
from ...report.terminal import table_lines
from ..flags import choice, switch, value
from ..sources import READING, reading_options
from ..terminal import printable

_LISTED = 20

USAGE = "SOURCE... [--document ID] [more options]"
SHOWN = {
    "--document": value("ID", "show one document's cleaned text: its id, its number, or part of its title"),
    "--sentences": switch("with --document: a sentence a line, + where it can be quoted"),
    "--all": switch(f"list everything, not the first {_LISTED} of each kind"),
    "--format": choice(("text", "json"), "what to print (default: text)"),
}
FLAGS = READING | {"output": SHOWN}


def run(args: argparse.Namespace) -> None:
    from ...corpus._read import survey
    from ...corpus.overview import document_view, overview

    if args.sentences and args.document is None:
        raise ValueError("--sentences needs --document ID")
    corpus = survey(args.sources, **reading_options(args))
    if args.document is None:
        found = overview(corpus)
        lines = _overview_lines(found, None if args.all else _LISTED)
    else:
        found = document_view(corpus, args.document)
        lines = _document_lines(found, args.sentences)
    print(json.dumps(found, indent=2) if args.format == "json" else "\n".join(map(printable, lines)))


def _overview_lines(found: dict[str, Any], most: int | None) -> Iterator[str]:
    columns = ["documents", "sentences", "quotable", "words", "counted"]
    groups = [*found["groups"], found | {"name": "all"}]
    rows = [[group["name"], *(f"{group[column]:,}" for column in columns)] for group in groups]
    yield from (line.text.plain for line in table_lines(TextTable(["group", *columns], rows)))
    yield ""
    yield f"Vocabulary: {found['vocabulary']:,} words. Commonest: {', '.join(found['commonest_words'])}"
    settings = [f"{name.replace('_', '-')} {value}" for name, value in found["settings"].items() if value is not None]
    yield f"Settings: {', '.join(settings) or 'none'}"
    yield f"Fields: {', '.join(found['fields']) or 'none'}"
    for title, items in (
        ("Duplicates", [f"{pair['document']} repeats {pair['of']}" for pair in found["duplicates"]]),
        ("Skipped", [f"{item['source']}: {item['reason']}" for item in found["skipped"]]),
        ("Notices", found["notices"]),
    ):
        yield f"{title}: {f'{len(items):,}' if items else 'none'}"
        yield from (f"  {item}" for item in items[:most])
        if most is not None and len(items) > most:
            yield f"  and {len(items) - most:,} more (--all lists them)"


def _document_lines(found: dict[str, Any], by_sentence: bool) -> Iterator[str]:
    facts = {name: found[name] for name in ("id", "group", "title", "source")}
    facts |= {name: found["metadata"].get(name) for name in ("authors", "year", "doi")}
    yield from (f"{name}: {value}" for name, value in facts.items() if value)
    yield ""
    if by_sentence:
        yield from (f"{'+' if sentence['quotable'] else '-'} {sentence['text']}" for sentence in found["sentences"])
    else:
        yield found["text"]
