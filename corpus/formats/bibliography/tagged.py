"""RIS, MEDLINE, and the tagged text of Web of Science, EndNote and RefWorks: records of "TAG value" lines.

One small parser serves them all. rispy reads no MEDLINE, and loses records that lack `ER` and repeated `AB` lines.
"""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

from ...documents import Document
from ...sources.aliases import FIELD_NAMES, find_doi
from ...text.repairs import COLOUR_CODE, word_set
from ..file import InputFile
from .records import record

_REFWORKS_TAGS = word_set(
    "RT SR ID A1 A2 A3 A4 A5 A6 T1 T2 T3 JF JO YR FD VO IS SP OP K1 AB NO ED PB PP SN AV AD AN LA CL SF OT LK DO CN DB "
    "DS IP RD ST U1 U2 U3 U4 U5 U6 U7 U8 U9 UL SL LL CR WT WV WP OL"
)
_PLAIN_SEPARATOR = str.maketrans("\xa0\t–—‐", "  ---")

Entries = list[tuple[str, list[str]]]  # each tag with its lines


@dataclass(frozen=True)
class Dialect:
    name: str  # in `field_names.toml`
    start: str  # the tag that opens a record
    line: str  # a pattern for a tag
    item_a_line: tuple[str, ...] = ()  # tags whose further lines are further items

    def read(self, file: InputFile) -> Iterator[Document]:
        tags = FIELD_NAMES["tags"][self.name]
        for number, entries in enumerate(self._records(file.text()), 1):
            tagged = self._values(entries)
            dois = (find_doi(value) for tag in tags["doi"] for value in tagged.get(tag, ()))
            fields = {"doi": next(filter(None, dois), "")}
            fields["file"] = "; ".join(value for tag in tags.get("file", ()) for value in tagged.get(tag, ()))
            for name in (name for name in tags if name not in fields):
                values = next((tagged.pop(tag) for tag in tags[name] if tag in tagged), [])
                fields[name] = ("\n\n" if name == "abstract" else "; ").join(values)
            others = {tag: "; ".join(values) for tag, values in tagged.items() if tag[1:] and tag != tags["doi"][0]}
            if number_in_pubmed := re.search(r"PUBMED (\d+)", others.get("C3", "")):
                fields["pmid"] = number_in_pubmed[1]
            elif others.get("DP") == "NLM" or fields.get("database") == "PubMed":
                fields["pmid"] = others.get("AN", "")
            yield record(file.path, others.get("PMID", number), others | fields)

    def _values(self, entries: Entries) -> dict[str, list[str]]:
        """Collect each tag's values. Tags that add to one list of authors are merged in their order."""
        merged = {"A1": "AU"} if self is RIS else {}
        if self is MEDLINE:
            merged = {"CN": "FAU" if any(tag == "FAU" for tag, _ in entries) else "AU"}
        tagged: dict[str, list[str]] = defaultdict(list)
        for tag, lines in entries:
            value = "\n".join(lines).strip()
            if value and not (tag in merged and value in tagged.get(merged[tag], ())):
                tagged[merged.get(tag, tag)].append(value)
        return tagged

    def _records(self, text: str) -> Iterator[Entries]:
        """A record ends at `ER`, at the next record's first tag, or with the file."""
        start = "OWN" if self is MEDLINE and text.lstrip().startswith("OWN -") else self.start  # ERIC has no PMID
        pattern = re.compile(rf"\ufeff?{self.line}(?: (.*))?")
        entries: Entries = []
        previous = ""
        # Outside a record, only the opening tag counts: Ovid writes others after `ER`. Some files never have it.
        has_start = re.search(rf"^\W{{0,9}}{start}\b", text, re.MULTILINE) is not None
        for line in COLOUR_CODE.sub("", text).split("\n"):
            # Mail and word processors turn the spaces and dash after a tag into typographic ones.
            found = pattern.fullmatch(line[:6].translate(_PLAIN_SEPARATOR) + line[6:])
            if found and entries and self._is_wrapped(line, found[1], previous):
                found = None
            tag, previous = found[1] if found else None, line
            if entries and tag in (start, "ER"):
                yield entries
                entries = []
            if found and tag != "ER" and (entries or not has_start or tag == start):
                entries.append((found[1], [found[2] or ""]))
            elif entries and entries[-1][0] in self.item_a_line:
                entries.append((entries[-1][0], [line]))
            elif entries:
                entries[-1][1].append(line)
        if entries:
            yield entries

    def _is_wrapped(self, line: str, tag: str, previous: str) -> bool:
        """Whether a line continues a value, and only happens to begin like a tag: "UK - "."""
        if self is REFWORKS:
            return tag not in _REFWORKS_TAGS or (tag == "RT" and bool(previous.strip()) and len(line) > 40)
        return self is RIS and line[0] in " \t" and line.lstrip()[2:4] != "  "


RIS = Dialect("ris", "TY", r"[ \t]*([A-Z][A-Z0-9]) {1,2}-", ("KW",))
MEDLINE = Dialect("medline", "PMID", r"(?=.{4}-)([A-Z]{2,4}) *-")
WOS = Dialect("wos", "PT", "([A-Z][A-Z0-9])", ("AU", "AF", "CR"))
ENDNOTE = Dialect("endnote", "0", "%([!-~])", ("K", "A"))
REFWORKS = Dialect("refworks", "RT", "([A-Z][A-Z0-9])")
