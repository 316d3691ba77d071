"""Exports meant for reading, whose fields have names in words: "Abstract: ...", or "ABSTRACT" above indented lines.

Embase, Ovid, ProQuest, Cochrane, Web of Science, CNKI and EndNote write such text.
PubMed's has no names, but a fixed order.
"""

import itertools
import re
from collections import Counter
from collections.abc import Iterable, Iterator

from ...dates import find_year
from ...documents import Document
from ...sources.aliases import ALIASES, find_doi, loose_key
from ...text.repairs import clean_line
from ...text.sections import is_label
from ..file import InputFile
from .records import record

_SEPARATOR = re.compile(r"(?:RECORD \d+|<\d+>|(?:Record|Document|Result) #?\d+(?: of \d+|:)?|_{20,}|-{20,}|={20,}) *")
_INLINE = re.compile(r"\{?([A-Za-z][\w ()/,&-]{0,45}?)\}?(?::|  -)(?:[ \t]+(.*)|$)")
_ROLES = {alias: name for name, aliases in ALIASES.items() for alias in aliases}
_PUBMED_END = re.compile(r"^(?:DOI: .*\n)?(?:PMCID: .*\n)?PMID: (\d+)(?: +\[[^\]\n]*\])? *$", re.MULTILINE)
_PUBMED_ASIDE = re.compile(
    r"Author information:|Collaborators:|\[Article in |(?:Comment|Erratum|Update|Retraction|Republished|Expression of"
    r" concern) (?:in|on|of|for|from)\s*\n|Conflict of interest statement:|Publisher:|Plain Language Summary:"
)


def has_labelled_records(head: str, named: str) -> bool:
    """Whether a text holds several records, or one below a record's number. One paper may have these labels too."""
    if not _may_be_export(head, named) or not re.search(r"\n\{?(?:T[Ii]|Document Title|Article Title)", f"\n{head}"):
        return False
    roles = [_ROLES.get(loose_key(name)) for name, _ in _fields(head) if name is not None]
    is_numbered = re.search(r"^(?:RECORD \d+|<\d+>|(?:Record|Document) #?\d+ of \d+) *$", head[:3000], re.MULTILINE)
    return roles.count("title") > 1 and "abstract" in roles or bool(is_numbered) and "title" in roles


def _may_be_export(head: str, named: str) -> bool:
    """Databases also save these texts under the extensions of tagged formats."""
    is_tagged = named in ("ris", "medline", "wos", "endnote") and not re.search(r"(?m)^ER {1,2}-", head)
    return named in ("", "text") or is_tagged


def read_labelled(file: InputFile) -> Iterator[Document]:
    text, path = file.text(), file.path
    for number, fields in enumerate(records_of(_fields(text)), 1):
        if "source" in fields and not any(_ROLES.get(name) == "year" for name in fields):
            fields["year"] = find_year(fields["source"])
        yield record(path, number, fields, parts_names=False)


def records_of(fields: Iterable[tuple[str | None, str]]) -> Iterator[dict[str, str]]:
    """Split fields into records: at each name of None or, if there is none, where the first name comes again."""
    pairs = [(name and loose_key(name), value) for name, value in fields]
    if all(name is not None for name, _ in pairs):
        first = next((name for name, count in Counter(name for name, _ in pairs).items() if count > 1), None)
        pairs = [pair for name, value in pairs for pair in [(None, "")] * (name == first) + [(name, value)]]
    for _, run in itertools.groupby(pairs, lambda pair: pair[0] is None):
        found: dict[str, str] = {}
        for name, value in run:
            if name and (value := value.strip()):
                name = "abstract" if _ROLES.get(name) == "abstract" else name
                value = value if _ROLES.get(name) != "authors" else re.sub(r"\s*\n\s*| {2,}", "; ", value)
                found[name] = found[name] + ("\n\n" if name == "abstract" else "; ") + value if name in found else value
        if any(_ROLES.get(name) in ("title", "abstract") for name in found):
            yield found


def _fields(text: str) -> list[tuple[str | None, str]]:
    """Return each field's name and value. A separator of records has the name None."""
    lines = text.split("\n")
    found: list[tuple[str | None, list[str]]] = [("", [])]
    for line, below in zip(lines, [*lines[1:], ""], strict=True):
        inline = _INLINE.match(line)
        if _SEPARATOR.fullmatch(line):
            found.append((None, []))
        elif inline and not (_ROLES.get(loose_key(found[-1][0] or "")) == "abstract" and _is_label(inline[1])):
            found.append((inline[1], [inline[2] or ""]))
        elif line[:1].isalpha() and len(line) < 60 and below.startswith(("  ", "\t")) and not inline:
            found.append((line.strip(), []))
        else:
            found[-1][1].append(line)
    return [(name, "\n".join(value)) for name, value in found[1:]]


def _is_label(name: str) -> bool:
    """Whether a line inside an abstract opens with one of its own labels, or with prose, and not with a field."""
    is_own = name[0].islower() or (is_label(name, any_label=True) and name.lower() != "funding")
    return is_own and loose_key(name) not in _ROLES


def is_pubmed_text(head: str, named: str) -> bool:
    opening = _may_be_export(head, named) and re.match(r"\s*(?:\d+\. )?[^\n]{2,200}?\. \(?(?:19|20)\d\d[ ;.:]", head)
    return bool(opening) and any(head.endswith("\n\n", 0, end.start()) for end in _PUBMED_END.finditer(head))


def read_pubmed_text(file: InputFile) -> Iterator[Document]:
    """Read PubMed's "Abstract (text)": citation, title, authors, notes, abstract and identifiers, in that order."""
    text, path = file.text(), file.path
    start = 0
    for end in _PUBMED_END.finditer(text):
        blocks = [block.strip() for block in re.split(r"\n\s*\n", text[start : end.start()])]
        first = next((i for i, block in enumerate(blocks) if re.match(r"\d+\. ", block)), 0)
        blocks = [block for block in blocks[first:] if block and not _PUBMED_ASIDE.match(block)]
        citation, title, *rest = blocks + [""] * 3
        names = clean_line(re.sub(r"\(\d+\)|\(#\)", "", rest[0])).rstrip(".").split(", ")
        has_authors = rest[0] == "[No authors listed]" or bool(re.fullmatch(r".+ [A-Z]{1,3}", names[0]))
        fields = {
            "pmid": end[1],
            "title": title,
            "authors": "; ".join(names) if has_authors and rest[0][0] != "[" else "",
            "abstract": "\n\n".join(rest[has_authors:]),
            "year": "".join(re.findall(r"\. \(?((?:19|20)\d\d\b[\w -]*)", clean_line(citation))[:1]),
            "journal": re.sub(r"^\d+\. ", "", citation).partition(". ")[0],
            "doi": find_doi(end[0]) or find_doi(citation),
        }
        yield record(path, end[1], fields)
        start = end.end()
