"""What is evaluated: one grouped corpus or a collection of comparisons, with references and marked sentences."""

import gzip
import json
import logging
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import chain
from pathlib import Path
from typing import Any

from ..corpus import Corpus, Document, InputError, Skipped, read, stream_documents
from ..corpus.formats.decoding import decode
from ..corpus.storage.local_paths import without_folders
from ..summarize.statistics import listed
from .summary_metrics import letters

logger = logging.getLogger("differentia")

ByGroup = dict[str, list[str]]


@dataclass(frozen=True)
class Case:
    """One comparison. `references` and `marked` hold texts for some or all of its groups."""

    name: str
    corpus: Corpus
    references: ByGroup = field(default_factory=dict)
    marked: ByGroup = field(default_factory=dict)


def read_cases(
    sources: Sequence[str],
    *,
    references: str | None = None,
    reference_field: str | None = None,
    marked: str | None = None,
    **reading: Any,
) -> list[Case]:
    """Return one case from anything that `read` takes, or one for each line of a collection."""
    if len(sources) == 1 and _is_collection(Path(sources[0])):
        if references or reference_field or marked:
            raise InputError(f'{sources[0]} is a collection: give "references" and "marked" in each of its lines')
        return list(_read_collection(Path(sources[0]), reading))
    if references and reference_field:
        raise InputError("references come from a file or from a field, not from both")
    corpus = read(list(sources), **reading)
    for notice in corpus.notices:
        logger.info("%s", notice)
    texts = {} if reference_field is None else _field_references(corpus, reference_field)
    if references is not None:
        texts = _by_group(_read_texts(references), references)
    marks = _marks_in_records(marked or sources[0]) if marked or len(sources) == 1 else {}
    if marked and not marks:
        marks = _by_group(_read_texts(marked), marked)
    return [_checked(Case(" ".join(without_folders(list(sources))), corpus, texts, marks))]


def outside_texts(source: str) -> Iterator[str]:
    """Return the texts of a reference corpus, one at a time. A source with no text is refused at once."""
    texts = (document.text for document in _documents(source))
    return chain([next(texts)], texts)


def _documents(source: str) -> Iterator[Document]:
    """Yield a source's documents, and warn of any that were skipped. A source with none is refused."""
    skipped, forgotten, document = list[Skipped](), 0, None
    for document in stream_documents(_existing(source), skipped):
        yield document
        forgotten += len(skipped[1:])
        del skipped[1:]  # a Wikipedia dump has millions of empty pages
    if document is None:
        raise InputError(f"{source}: no text")
    _warn_of(skipped, source, forgotten)


def _existing(source: str) -> Path:
    if not Path(source).exists():
        raise InputError(f"{source}: no such file or folder")
    return Path(source)


def _is_collection(path: Path) -> bool:
    if path.suffix.lower() not in (".jsonl", ".ndjson") or not path.is_file():
        return False
    with path.open("rb") as lines:
        try:
            first = json.loads(next((line for line in lines if line.strip()), b""))
        except (ValueError, RecursionError):
            return False  # `read` says what is wrong with it
    return isinstance(first, dict) and isinstance(first.get("groups"), dict)


def _read_collection(path: Path, reading: Mapping[str, Any]) -> Iterator[Case]:
    names = set()
    for number, record in _json_lines(path.read_bytes(), path):
        place = f"{path}, line {number}"
        if not isinstance(record, dict) or "groups" not in record:
            raise InputError(f'{place}: expected an object with "groups"')
        groups, references, marked = (
            _by_group(record.get(key) or {}, f'{place}, "{key}"') for key in ("groups", "references", "marked")
        )
        name = str(record.get("id", f"line {number}"))
        if name in names:
            raise InputError(f"{place}: the id {name!r} is used twice")
        names.add(name)
        try:
            yield _checked(Case(name, read(_as_records(groups), **reading), references, marked))
        except InputError as error:
            raise InputError(f"{place}: {error}") from None


def _marks_in_records(source: str) -> ByGroup:
    """Return the sentences that JSON Lines records with a "group" list under "marked". Other files have none."""
    path = Path(source)
    marks: dict[str, list[Any]] = defaultdict(list)
    if not (path.is_file() and path.name.lower().removesuffix(".gz").endswith((".jsonl", ".ndjson"))):
        return {}
    with (gzip.open if path.suffix.lower() == ".gz" else open)(path, "rb") as file:
        data = file.read()
    for _, record in _json_lines(data, path) if b'"marked"' in data else ():
        if isinstance(record, dict) and isinstance(record.get("marked"), list) and "group" in record:
            marks[str(record["group"])] += [m.get("text") if isinstance(m, dict) else m for m in record["marked"]]
    return _by_group({group: texts for group, texts in marks.items() if texts}, source)


def _as_records(groups: ByGroup) -> list[dict[str, str]]:
    """Return the texts as records, since `read` would open a listed text that happens to name a file."""
    return [{"group": group, "text": text} for group, texts in groups.items() for text in texts]


def _read_texts(source: str) -> Any:
    """Read a JSON object from groups to texts, or a table or folder as for a corpus."""
    path = _existing(source)
    if path.suffix.lower() == ".json" and isinstance(found := _parse(decode(path.read_bytes(), path), source), dict):
        return found
    texts = defaultdict(list)
    for document in _documents(source):
        if document.group is None:
            raise InputError(f"{source}: {document.id} has no group; use a group column or a subfolder for each group")
        texts[document.group].append(document.text)
    return texts


def _json_lines(data: bytes, path: Path) -> Iterator[tuple[int, Any]]:
    """Yield each line's number and record."""
    for number, line in enumerate(decode(data, path).split("\n"), 1):
        if line.strip():
            yield number, _parse(line, f"{path}, line {number}")


def _parse(text: str, place: str) -> Any:
    try:
        return json.loads(text)
    except (ValueError, RecursionError) as error:
        raise InputError(f"{place}: not valid JSON: {error}") from None


def _by_group(given: Any, place: str) -> ByGroup:
    if not isinstance(given, Mapping):
        raise InputError(f"{place}: expected an object from each group's name to its texts")
    found = {group: [texts] if isinstance(texts, str) else texts for group, texts in given.items()}
    for group, texts in found.items():
        if not isinstance(texts, list) or not texts or not all(isinstance(t, str) and t.strip() for t in texts):
            raise InputError(f"{place}: {group!r} needs a text or a list of texts, none of them empty")
    return found


def _field_references(corpus: Corpus, name: str) -> ByGroup:
    texts, repeats = defaultdict(list), 0
    for document, (group, text) in enumerate(zip(corpus.group_ids, corpus.metadata_column(name), strict=True)):
        if text and text.strip():
            texts[corpus.groups[group]].append(text)
            repeats += text.strip() in corpus.documents.text(document)
    if repeats:
        logger.warning(
            "%d documents contain their own %s, which inflates ROUGE for methods that quote it", repeats, name
        )
    return dict(texts)


def _checked(case: Case) -> Case:
    corpus = case.corpus
    if not len(corpus.sentences):
        raise InputError(f"{case.name}: a corpus made from counts has no text to evaluate")
    _warn_of(corpus.skipped, case.name)
    for kind, texts in (("references", case.references), ("marked sentences", case.marked)):
        if unknown := [group for group in texts if group not in corpus.groups]:
            raise InputError(f"there are {kind} for {unknown[0]!r}, but the groups are {listed(corpus.groups, 12)}")
        if texts and (missing := [group for group in corpus.groups if group not in texts]):
            logger.warning("%s: no %s for %s, so those summaries get no such score", case.name, kind, listed(missing))
    for group, passages in case.marked.items():
        own = corpus.group_ids == corpus.groups.index(group)
        whole = "".join(letters(corpus.documents.text(document)) for document in own.nonzero()[0])
        if lost := [passage for passage in passages if letters(passage) not in whole]:
            logger.warning("%d marked sentences are not in the documents of %r, such as %r", len(lost), group, lost[0])
    return case


def _warn_of(skipped: Sequence[Skipped], where: str, forgotten: int = 0) -> None:
    if skipped:
        first = skipped[0]
        logger.warning("%s: skipped %d, such as %s: %s", where, len(skipped) + forgotten, first.source, first.reason)
