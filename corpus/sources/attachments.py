"""A reference manager's export comes with its papers: each is one document, with its record's citation."""

import re
from collections import defaultdict
from dataclasses import replace
from pathlib import Path
from urllib.parse import unquote

from ..documents import Document, Skipped
from .aliases import field_key

Placed = tuple[Document, str | None]  # with the group that its place gives it
_PAPER_FILE = re.compile(r"\.(?:pdf|html?|docx|xml|tex) *$", re.IGNORECASE)


def attach(
    records: dict[int, Placed], papers: dict[int, Placed], keeps_text: bool
) -> dict[int, Document | Skipped | None]:
    """Match records with their papers. Return the changed items by position, with None for a paper that was merged.

    With `keeps_text`, the record's own text stays. A paper that was put into another group is left there.
    """
    by_name = defaultdict(list)
    for position, (paper, place) in papers.items():
        path = Path(paper.source or "")
        for name in (f"{path.parent.name}/{path.name}", path.name, *_names(paper)):
            by_name[field_key(name), place].append(position)
    changes: dict[int, Document | Skipped | None] = {}
    for position, (record, place) in records.items():
        linked = [by_name.get((field_key(name), place), []) for name in _files(record)]
        found = [each[0] for each in linked if len(each) == 1]  # many records have a "Full Text.pdf"
        found = found or [each for name in _names(record) for each in by_name.get((field_key(name), place), [])]
        found = [each for each in dict.fromkeys(found) if each not in changes]
        if not found:
            continue
        best = min(found, key=lambda each: _preference(papers[each][0], record))
        paper = papers[best][0]
        for each in found:
            changes[each] = Skipped(papers[each][0].source or "", f"a further attachment of {record.id}")
        changes[best] = None
        cited = replace(paper, group=record.group, title=record.title or paper.title)
        changes[position] = record if keeps_text else replace(cited, metadata=paper.metadata | record.metadata)
    return changes


def _files(record: Document) -> list[str]:
    """The attachments' names, with and without their folders, from "Title:files/11/a.pdf:PDF;..." or the like."""
    links = unquote(record.metadata.get("file", "")).replace("\\", "/")
    paths = [part.strip().split("/") for part in re.split("[:;]", links) if _PAPER_FILE.search(part[-10:])]
    return ["/".join(parts[-depth:]) for parts in paths for depth in (2, 1)]


def _names(document: Document) -> list[str]:
    title = re.sub(r"[\W_]+", "", document.title or "")
    return [name for name in (document.metadata.get("doi", ""), title) if len(name) >= 12]


def _preference(paper: Document, record: Document) -> tuple[bool, bool]:
    """Sort the paper itself before a supplement, and a PDF before a web page's snapshot."""
    is_same = set(map(field_key, _names(paper))) & set(map(field_key, _names(record)))
    return not paper.page_starts, not is_same
