"""BibTeX and BibLaTeX."""

import logging
import re
from collections.abc import Iterator

import bibtexparser
from bibtexparser import model
from bibtexparser.middlewares.names import split_multiple_persons_names

from ...documents import Document, Skipped
from ...errors import InputError
from ..file import InputFile
from ..latex.markup import field_text
from .records import record

_NAMES = {"author": "authors", "journaltitle": "journal", "author_keywords": "keywords"}
_VERBATIM = frozenset({"doi", "url", "file", "eprint", "pdf", "crossref", "xdata"})
_NEVER_INHERITED = frozenset({"title", "abstract", "doi", "file", "url", "crossref"})
_DATE_FIELDS = frozenset({"date", "year", "month", "day"})
_VALUE_PART = re.compile(r'\\.|[{}"#]', re.DOTALL)
_MAX_ABBREVIATION = 10_000  # characters: abbreviations that are built from each other could grow without bound

# It logs each broken entry, and those are reported here as skipped.
logging.getLogger("bibtexparser").addHandler(logging.NullHandler())


def read_bibtex(file: InputFile) -> Iterator[Document | Skipped]:
    text, path = file.text(), file.path
    abbreviations: dict[str, str] = {}
    keys: set[str] = set()
    found: list[tuple[str, dict[str, str]] | Skipped] = []
    for number, parsed in enumerate(bibtexparser.parse_string(text, parse_stack=[]).blocks, 1):
        # An entry with a repeated key or field is set aside as a failure, though nothing in it is lost.
        block = getattr(parsed, "ignore_error_block", None) or parsed
        if isinstance(block, model.String):
            abbreviations[block.key.lower()] = _resolve(block.value, abbreviations)[:_MAX_ABBREVIATION]
        elif isinstance(block, model.Entry):
            key = block.key if block.key and block.key not in keys else f"{block.key}({number})"
            keys.add(key)
            try:
                found.append((key, _fields(block, abbreviations)))
            except InputError as error:
                found.append(Skipped(f"{path}#{key}", str(error)))
        elif isinstance(block, model.ParsingFailedBlock):
            opening = (block.raw or "").strip().partition("\n")[0][:60]
            reason = f"broken BibTeX entry {opening!r}; check its braces, quotes and commas"
            found.append(Skipped(f"{path}:{(block.start_line or 0) + 1}", reason))
    entries = {item[0].lower(): item[1] for item in found if not isinstance(item, Skipped)}
    for item in found:
        yield item if isinstance(item, Skipped) else record(path, item[0], _citation(_completed(item[1], entries)))


def _completed(fields: dict[str, str], entries: dict[str, dict[str, str]], depth: int = 4) -> dict[str, str]:
    """Add what an entry inherits through `crossref` and `xdata`, to `depth` levels. A book's title is its venue."""
    for key in [fields.get("crossref", ""), *fields.get("xdata", "").split(",")[:5]]:
        if depth and (parent := entries.get(key.strip().lower())):
            parent = _completed(parent, entries, depth - 1)
            withheld = _NEVER_INHERITED | (_DATE_FIELDS if "year" in fields or "date" in fields else set())
            inherited = {name: value for name, value in parent.items() if name not in withheld and value}
            fields = inherited | ({"booktitle": parent["title"]} if "title" in parent else {}) | fields
    return fields


def _citation(fields: dict[str, str]) -> dict[str, str]:
    """Turn BibTeX's ways to name a venue, a subtitle, a month and a PubMed number into the usual fields."""
    usual = {"journal": fields.get("booktitle", "")}
    if "month" in fields and "year" in fields:
        usual["date"] = f"{fields['year']} {fields['month']}"
    if fields.get("eprinttype", "").lower() == "pubmed":
        usual["pmid"] = fields.get("eprint", "")
    return usual | fields | {"title": ": ".join(filter(None, map(fields.get, ("title", "subtitle"))))}


def _person(name: str) -> str:
    """BibLaTeX can label a name's parts: "family=Quill, given=Ada, prefix=van"."""
    parts = dict(re.findall(r"(\w+) ?= ?([^,]*)", name))
    return " ".join(filter(None, map(parts.get, ("given", "prefix", "family", "suffix")))) or name


def _fields(entry: model.Entry, abbreviations: dict[str, str]) -> dict[str, str]:
    fields = {"type": entry.entry_type, "key": entry.key}
    for field in entry.fields:
        name, value = field.key.lower(), _resolve(field.value, abbreviations)
        if name in ("author", "editor"):
            names = split_multiple_persons_names(" ".join(value.split()))
            value = "; ".join(_person(name) for name in names if name != "others")
        value = value.replace("\\_", "_").strip("{}") if name in _VERBATIM else field_text(value)
        name = _NAMES.get(name, name)
        if name == "keywords" and ";" not in value:
            value = re.sub(r", ?", "; ", value)
        name = "sort key" if name == "key" else name  # "key" is what \cite takes
        repeated = fields.get(name) and name != "type"
        fields[name] = fields[name] + ("\n\n" if name == "abstract" else "; ") + value if repeated else value
    return fields


def _resolve(value: str, abbreviations: dict[str, str]) -> str:
    """Return a field's value without its delimiters: the parts between `#` joined, and `@string` names replaced."""
    cuts, depth, quoted = [-1], 0, False
    for token in _VALUE_PART.finditer(value) if "#" in value else ():
        depth += (token[0] == "{") - (token[0] == "}")
        quoted ^= token[0] == '"' and depth == 0
        if token[0] == "#" and depth == 0 and not quoted:
            cuts.append(token.start())
    parts = (value[start + 1 : end].strip() for start, end in zip(cuts, [*cuts[1:], len(value)], strict=True))
    return "".join(part[1:-1] if part[:1] in '{"' else abbreviations.get(part.lower(), part) for part in parts)
