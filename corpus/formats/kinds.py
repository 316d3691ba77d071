"""Which kind a file is: by its content, and by its extension only where the content says nothing."""

import os
import re
import zipfile
from pathlib import Path

from ..errors import InputError
from ..storage.arrayfile import is_array_file
from .bibliography.labelled import has_labelled_records, is_pubmed_text
from .decoding import head_text, read_head
from .registry import TAGGED
from .tables import looks_like_table

TABLES = frozenset({"json", "table", "xlsx", "parquet"})
TEXTS = frozenset({"text", "markdown"})
BIBLIOGRAPHIES = frozenset({*TAGGED, "bibtex", "csl-json", "labelled", "pubmed-text", "xml-records"})

_EXTENSIONS = {
    "text": ".txt .text .", "markdown": ".md .markdown", "table": ".csv .tsv .tab", "json": ".json .jsonl .ndjson",
    "xlsx": ".xlsx .xlsm", "parquet": ".parquet", "pdf": ".pdf", "docx": ".docx", "latex": ".tex .ltx .latex",
    "xml": ".xml .nxml .tei .jats .atom", "html": ".html .htm .xhtml", "bibtex": ".bib .bibtex .biblatex",
    "ris": ".ris", "medline": ".nbib .medline", "wos": ".ciw", "endnote": ".enw",
}  # fmt: skip
_KINDS = {suffix: kind for kind, suffixes in _EXTENSIONS.items() for suffix in suffixes.split()}
_CONVERT = {
    **dict.fromkeys([".xls", ".ods", ".numbers"], "; save it as xlsx or CSV"),
    **dict.fromkeys([".doc", ".odt", ".rtf", ".pages"], "; save it as docx, PDF or text"),
    **dict.fromkeys([".zip", ".tar", ".tgz", ".7z", ".rar", ".bz2", ".xz"], "; unpack it first"),
}
_ARCHIVES = {"docx": r"word/document\d*\.xml", "xlsx": r"xl/workbook\.xml"}
_SIGNATURE_CHARACTERS = 1 << 14
_JSON_OPENING = re.compile(r'\s*(?:\[\s*)?\{\s*"[^"\n]*"\s*:')
_PROLOG = r"(?:\s+|<\?[^>]*>|<!--.*?-->)*+"
# Exports open with up to a few lines of banner. A tab or an open quote would mean a table with a record in a cell.
_BANNER = r'(?:[^\n"\t`]{0,200}+(?:"[^\n"]{0,200}+"[^\n"\t`]{0,200}+){0,9}+\n){0,30}?'
_SIGNATURES = tuple(
    (name, re.compile(pattern, re.DOTALL))
    for name, pattern in (
        ("html", _PROLOG + r"(?i:<!doctype\s+html|<(?:html|head|body)[\s>])"),
        (
            "xml",
            _PROLOG + r"<(?:!DOCTYPE\s+)?(?:\w+:)?(?:TEI|pmc-articleset|article(?=\s+(?:PUBLIC|SYSTEM)))\b",
        ),
        ("xml", _PROLOG + r"<article[\s>].*<front[\s>]"),
        ("xml-records", _PROLOG + r"<(?:(?:!DOCTYPE\s+)?PubmedArticleSet|feed|xml>\s*<records)\b"),
        ("medline", r"\s*(?:PMID- *\d|OWN - \w)"),
        ("endnote", _BANNER + r"\s*%0 +[A-Z][^\n]*\n\s*%[!-~] "),
        ("refworks", _BANNER + r"\s*RT [A-Z][^\n]{2,40}\n\s*(?:SR|ID|A1|T1|JF|YR) "),
        ("wos", r"\s*FN [^\n]*\nVR \d"),
        ("ris", _BANNER + r"\s*TY {1,2}- {0,2}\w+ *\n\s*[A-Z][A-Z0-9] {1,2}-"),
        ("latex", r"(?:\s+|%[^\n]*|\\[^d\n][^\n]*|\\def[^\n]*)*+\\document(?:class|style)\s*[\[{]"),
        ("bibtex", r"(?:\s+|%[^\n]*)*+@(?i:comment|string|preamble)\s*[{(]"),
        ("bibtex", r"(?:\s+|%[^\n]*)*+" + _BANNER + r"@[A-Za-z]+ *[{(][^\n,]{0,300},\s*[\w-]+\s*="),
    )
)
_CSL_FIELD = re.compile(r'"(?:date-parts|container-title|citation-key)"\s*:|"author"\s*:\s*\[\s*\{[^{}]*"family"')
_SERVICE = re.compile(r'"(?:abstract_inverted_index|message-type)"')
# Text whose records cannot be told apart with certainty.
_UNREAD_EXPORTS = {
    "Scopus": re.compile(r"\A\s*Scopus\s+EXPORT DATE:", re.IGNORECASE),
    "PubMed (Summary)": re.compile(r"\A\s*1: .{10,2000}?PMID:\s\d+", re.DOTALL),
    "a database": re.compile(r"^(?:ABSTRACT|Abstract): *\S.*?^(?:ABSTRACT|Abstract): *\S", re.DOTALL | re.MULTILINE),
}
_CSL_TYPE = re.compile(r'"type"\s*:\s*"(?:article(?:-journal|-magazine|-newspaper)?|paper-conference|book|chapter)"')


def kind_of(path: Path, encoding: str | None = None) -> str:
    """A key of `_EXTENSIONS`, or one of `BIBLIOGRAPHIES`. A file that no reader takes is an error that says why."""
    try:
        if path.is_dir():
            next(path.iterdir(), None)  # raises what kept it from being listed
        if not path.is_file():  # opening a named pipe would wait for ever
            raise InputError(f"{path}: " + ("not a regular file" if os.path.exists(path) else "a broken link"))  # noqa: PTH110
        head = read_head(path)
    except OSError as error:
        raise InputError(f"{path}: cannot be read: {error.strerror or error}") from None
    if not head:
        raise InputError(f"{path}: empty file")
    is_packed = path.suffix.lower() == ".gz"
    suffix = (path.with_suffix("") if is_packed else path).suffix.lower()
    named = _KINDS.get(suffix or ".")
    if (kind := _binary_kind(path, head, named)) is None:
        kind = _text_kind(text := head_text(head, path, encoding), named) or named
    if kind == "html" and named not in (None, "html", "xml", *TEXTS, *TABLES):
        raise InputError(f"{path}: an HTML page, not a {suffix[1:].upper()} file; the download may have failed")
    for name, sign in _UNREAD_EXPORTS.items() if kind == "text" else ():
        if sign.search(text):
            raise InputError(f"{path}: several records in the plain text of {name}; export them as RIS or CSV instead")
    if is_packed and kind in (None, "pdf", "docx", "xlsx", "parquet"):
        raise InputError(f"{path}: only text, tables, JSON and XML are read gzipped; unpack it first")
    if kind is None:
        raise InputError(f"{path}: unknown file type {suffix}{_CONVERT.get(suffix, '')}")
    return kind


def _binary_kind(path: Path, head: bytes, named: str | None) -> str | None:
    if head.lstrip().startswith(b"%PDF-") or (named == "pdf" and b"%PDF-" in head[:1024]):
        return "pdf"
    if head.startswith(b"PAR1"):
        return "parquet"
    if is_array_file(path):
        raise InputError(f"{path}: a prepared corpus or a saved fit, which must be the only source")
    if not head.startswith(b"PK\x03\x04"):
        return None
    try:
        with zipfile.ZipFile(path) as archive:
            names = archive.namelist()
    except (zipfile.BadZipFile, OSError, NotImplementedError, ValueError):
        return None
    return next((kind for kind, part in _ARCHIVES.items() if any(re.fullmatch(part, name) for name in names)), None)


def _text_kind(head: str, named: str | None) -> str | None:
    text = head[:_SIGNATURE_CHARACTERS]
    for kind, signature in _SIGNATURES:
        if signature.match(text):
            return kind
    if re.match(r'\s*(?:\{\s*"items"\s*:\s*)?\[\s*\{', text) and '"type"' in text and not _SERVICE.search(text):
        typed = _CSL_TYPE.search(text) and '"abstract"' in text and '"text"' not in text
        if typed or _CSL_FIELD.search(text):
            return "csl-json"
    if _JSON_OPENING.match(head) and (named in TABLES | TEXTS or '"text"' in head or '"abstract' in head):
        return "json"
    if named in (None, "text", "json", "xlsx", "parquet") and "\0" not in head and looks_like_table(head):
        return "table"
    if named in (None, "text", *TAGGED) and not (named in TAGGED and re.search(r"(?m)^ER {1,2}-", head)):
        return "pubmed-text" if is_pubmed_text(head) else "labelled" if has_labelled_records(head) else None
    return None
