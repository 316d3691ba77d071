"""RIS, MEDLINE, and the tagged text of Web of Science, EndNote and RefWorks: records of "TAG value" lines.

One small parser serves them all. rispy reads no MEDLINE, and loses records that lack `ER` and repeated `AB` lines.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from ...documents import Document
from ...sources.aliases import find_doi
from ...text.repairs import COLOUR_CODE, word_set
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
        "doi": "DO DI L3 M3",
        "file": "L1 L2 L4",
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
_ENDNOTE = _Dialect(
    re.compile(r"\ufeff?%([!-~])(?: (.*))?"),
    "0",
    {
        "type": "0", "title": "T", "abstract": "X", "authors": "A", "year": "D", "date": "8", "doi": "R",
        "journal": "J B", "keywords": "K", "volume": "V", "issue": "N", "pages": "P", "publisher": "I", "language": "G",
        "url": "U", "notes": "Z", "label": "F", "database": "~", "file": ">",
    },
    frozenset({"K", "A"}),
)  # fmt: skip
_REFWORKS = _Dialect(
    re.compile(r"\ufeff?([A-Z][A-Z0-9])(?: (.*))?"),
    "RT",
    {
        "type": "RT", "title": "T1", "abstract": "AB", "authors": "A1", "year": "YR", "date": "FD", "doi": "DO",
        "journal": "JF JO T2", "keywords": "K1", "volume": "VO", "issue": "IS", "publisher": "PB", "language": "LA",
        "url": "UL LK", "notes": "NO", "database": "DB",
    },
)  # fmt: skip
_REFWORKS_TAGS = word_set(
    "RT SR ID A1 A2 A3 A4 A5 A6 T1 T2 T3 JF JO YR FD VO IS SP OP K1 AB NO ED PB PP SN AV AD AN LA CL SF OT LK DO CN DB "
    "DS IP RD ST U1 U2 U3 U4 U5 U6 U7 U8 U9 UL SL LL CR WT WV WP OL"
)
_DIALECTS = {"ris": _RIS, "medline": _MEDLINE, "wos": _WEB_OF_SCIENCE, "endnote": _ENDNOTE, "refworks": _REFWORKS}


def read_tagged(text: str, path: Path, notices: list[str], kind: str) -> Iterator[Document]:
    dialect = _DIALECTS[kind]
    if dialect is _MEDLINE and text.lstrip().startswith("OWN -"):  # ERIC's records have no PMID
        dialect = replace(dialect, start="OWN")
    for number, tagged in enumerate(_records(text, dialect), 1):
        fields = {}
        for name, tags in dialect.names.items():
            if name in ("doi", "file"):  # any of the tags may hold it, or something else
                values = [value for tag in tags.split() for value in tagged.get(tag, ())]
                values = [doi for value in values if (doi := find_doi(value))][:1] if name == "doi" else values
            else:
                values = next((tagged.pop(tag) for tag in tags.split() if tag in tagged), [])
            fields[name] = ("\n\n" if name == "abstract" else "; ").join(values)
        others = {
            tag: "; ".join(values)
            for tag, values in tagged.items()
            if len(tag) > 1 and tag != dialect.names["doi"].split()[0]
        }
        if number_in_pubmed := re.search(r"PUBMED (\d+)", others.get("C3", "")):
            fields["pmid"] = number_in_pubmed[1]
        elif others.get("DP") == "NLM" or fields.get("database") == "PubMed":
            fields["pmid"] = others.get("AN", "")
        yield record(path, others.get("PMID", number), others | fields)


def _records(text: str, dialect: _Dialect) -> Iterator[dict[str, list[str]]]:
    """A record ends at `ER`, at the next record's first tag, or with the file."""
    entries: list[tuple[str, list[str]]] = []
    previous = ""
    # Outside a record, only the opening tag counts: Ovid writes others after `ER`. Some files never have it.
    has_start = re.search(rf"^\W{{0,9}}{dialect.start}\b", text, re.MULTILINE) is not None
    for line in COLOUR_CODE.sub("", text).split("\n"):
        # Mail and word processors turn the spaces and dash after a tag into typographic ones.
        found = dialect.line.fullmatch(line[:6].translate(_PLAIN_SEPARATOR) + line[6:])
        tag = found[1] if found else None
        if found and entries and dialect is _RIS and line[0] in " \t" and line.lstrip()[2:4] != "  ":
            found = tag = None  # a wrapped line that happens to begin like "UK - "
        if (
            entries
            and dialect is _REFWORKS
            and (tag not in _REFWORKS_TAGS or tag == "RT" and previous.strip() and len(line) > 40)
        ):
            found = tag = None  # a wrapped line that happens to begin like "UK "
        previous = line
        if entries and tag in (dialect.start, "ER"):
            yield _collect(entries)
            entries = []
        if found and tag != "ER" and (entries or not has_start or tag == dialect.start):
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
