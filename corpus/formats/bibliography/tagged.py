"""RIS, MEDLINE and Web of Science's plain text: records of "TAG value" lines.

One small parser serves all three. rispy reads no MEDLINE, and loses records that lack `ER` and repeated `AB` lines.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from ...documents import Document
from ..papers import find_doi
from .records import record

_PLAIN_SEPARATOR = str.maketrans("\xa0\t–—‐", "  ---")


@dataclass(frozen=True)
class _Dialect:
    line: re.Pattern[str]  # a tag and its value
    start: str
    names: dict[str, str]  # field name to its tags, best first; other tags keep their own name
    item_a_line: frozenset[str] = frozenset()  # tags whose further lines are further items


_RIS = _Dialect(
    re.compile(r"\ufeff?[ \t]*([A-Z][A-Z0-9]) {1,2}-(?: (.*))?"),
    "TY",
    {
        "type": "TY",
        "title": "TI T1 CT",
        "abstract": "AB N2",
        "authors": "AU A1",
        "year": "PY Y1",
        "date": "DA",
        "doi": "DO",
        "journal": "JF T2 JO JA J2",
        "keywords": "KW",
        "volume": "VL",
        "issue": "IS",
        "publisher": "PB",
        "language": "LA",
        "url": "UR",
        "notes": "N1",
        "label": "LB",
        "database": "DB",
    },
    frozenset({"KW"}),
)
_MEDLINE = _Dialect(
    re.compile(r"\ufeff?(?=.{4}-)([A-Z]{2,4}) *-(?: (.*))?"),
    "PMID",
    {
        "type": "PT",
        "title": "TI BTI",
        "abstract": "AB OAB",
        "authors": "FAU AU CN",
        "year": "DP",
        "doi": "AID LID",
        "journal": "JT TA",
        "keywords": "OT",
        "mesh": "MH",
        "volume": "VI",
        "issue": "IP",
        "pages": "PG",
        "language": "LA",
    },
)
_WEB_OF_SCIENCE = _Dialect(
    re.compile(r"\ufeff?([A-Z][A-Z0-9])(?: (.*))?"),
    "PT",
    {
        "type": "DT",
        "title": "TI",
        "abstract": "AB",
        "authors": "AF AU",
        "year": "PY",
        "doi": "DI",
        "journal": "SO",
        "keywords": "DE",
        "volume": "VL",
        "issue": "IS",
        "publisher": "PU",
        "language": "LA",
    },
    frozenset({"AU", "AF", "CR"}),
)


def read_ris(text: str, path: Path, notices: list[str]) -> Iterator[Document]:
    return _read(text, path, _RIS)


def read_medline(text: str, path: Path, notices: list[str]) -> Iterator[Document]:
    return _read(text, path, _MEDLINE)


def read_web_of_science(text: str, path: Path, notices: list[str]) -> Iterator[Document]:
    return _read(text, path, _WEB_OF_SCIENCE)


def _read(text: str, path: Path, dialect: _Dialect) -> Iterator[Document]:
    for number, tagged in enumerate(_records(text, dialect), 1):
        fields = {}
        for name, tags in dialect.names.items():
            tag = next((tag for tag in tags.split() if tag in tagged), None)
            values = tagged.pop(tag) if tag else []
            if name == "doi":
                values = [doi for value in values if (doi := find_doi(value))][:1]
            fields[name] = ("\n\n" if name == "abstract" else "; ").join(values)
        others = {tag: "; ".join(values) for tag, values in tagged.items()}
        yield record(path, others.get("PMID", number), others | fields)


def _records(text: str, dialect: _Dialect) -> Iterator[dict[str, list[str]]]:
    """A record ends at `ER`, at the next record's first tag, or with the file."""
    entries: list[tuple[str, list[str]]] = []
    for line in text.split("\n"):
        # Mail and word processors turn the spaces and dash after a tag into typographic ones.
        found = dialect.line.fullmatch(line[:6].translate(_PLAIN_SEPARATOR) + line[6:])
        tag = found[1] if found else None
        if found and entries and dialect is _RIS and line[0] in " \t" and line.lstrip()[2:4] != "  ":
            found = tag = None  # a wrapped line that happens to begin like "UK - "
        if entries and tag in (dialect.start, "ER"):
            yield _collect(entries)
            entries = []
        if found and tag != "ER" and (entries or dialect is not _WEB_OF_SCIENCE or tag == dialect.start):
            entries.append((found[1], [found[2] or ""]))
        elif entries and entries[-1][0] in dialect.item_a_line:
            entries.append((entries[-1][0], [line]))
        elif entries:
            entries[-1][1].append(line)
    if entries:
        yield _collect(entries)


def _collect(entries: list[tuple[str, list[str]]]) -> dict[str, list[str]]:
    tagged: dict[str, list[str]] = {}
    for tag, lines in entries:
        if value := "\n".join(lines).strip():
            tagged.setdefault(tag, []).append(value)
    return tagged
