"""Every input format, declared once, and which of them a file is in.

To add a format, write a function from an `InputFile` to documents or an `InputTable`, and add a record to `FORMATS`.
"""

import os
import pkgutil
import re
import zipfile
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any, Literal, NamedTuple

from ..errors import InputError
from .bibliography.labelled import has_labelled_records, is_pubmed_text
from .decoding import head_text, read_head
from .delimited import looks_like_table
from .file import InputFile
from .json_records import looks_like_csl, looks_like_json

Signature = Callable[[str, str], object]  # of a file's opening text, and the format that its extension names


class Format(NamedTuple):
    """A file format. Its content outweighs its extension.

    Attributes:
        holds: A table's reader returns an `InputTable`, and the others return documents. Papers and bibliographies are
            read in separate processes.
        reader: "module:function" below this package, imported on first use.
        signature: Recognises the format from the start of the file's text.
        magic: A pattern for the first bytes of a binary format, or for the name of a member if it is a zip archive.
    """

    name: str
    holds: Literal["text", "table", "paper", "bibliography"]
    reader: str
    suffixes: str = ""
    signature: Signature | None = None
    magic: str | None = None

    def read(self, file: InputFile) -> Any:
        return pkgutil.resolve_name(f"{__package__}.{self.reader}")(file)


def _opens(*patterns: str) -> Signature:
    return partial(_matches, re.compile("|".join(patterns), re.DOTALL))


def _matches(pattern: re.Pattern[str], head: str, named: str) -> bool:
    return pattern.match(head, 0, 1 << 14) is not None


_PROLOG = r"(?:\s+|<\?[^>]*>|<!--.*?-->)*+"
_COMMENTS = r"(?:\s+|%[^\n]*)*+"
# Exports open with up to a few lines of banner. A tab or an open quote would mean a table with a record in a cell.
_BANNER = r'(?:[^\n"\t`]{0,200}+(?:"[^\n"]{0,200}+"[^\n"\t`]{0,200}+){0,9}+\n){0,30}?'
_HTML = _opens(_PROLOG + r"(?i:<!doctype\s+html|<(?:html|head|body)[\s>])")
_XML_PAPER = _opens(
    _PROLOG + r"<(?:!DOCTYPE\s+)?(?:\w+:)?(?:TEI|pmc-articleset|article(?=\s+(?:PUBLIC|SYSTEM)))\b",
    _PROLOG + r"<article[\s>].*<front[\s>]",
)
_XML_RECORDS = _opens(_PROLOG + r"<(?:(?:!DOCTYPE\s+)?PubmedArticleSet|feed|xml>\s*<records)\b")
_MEDLINE = _opens(r"\s*(?:PMID- *\d|OWN - \w)")
_ENDNOTE = _opens(_BANNER + r"\s*%0 +[A-Z][^\n]*\n\s*%[!-~] ")
_REFWORKS = _opens(_BANNER + r"\s*RT [A-Z][^\n]{2,40}\n\s*(?:SR|ID|A1|T1|JF|YR) ")
_RIS = _opens(_BANNER + r"\s*TY {1,2}- {0,2}\w+ *\n\s*[A-Z][A-Z0-9] {1,2}-")
_LATEX = _opens(r"(?:\s+|%[^\n]*|\\[^d\n][^\n]*|\\def[^\n]*)*+\\document(?:class|style)\s*[\[{]")
_BIBTEX = _opens(
    _COMMENTS + r"@(?i:comment|string|preamble)\s*[{(]",
    _COMMENTS + _BANNER + r"@[A-Za-z]+ *[{(][^\n,]{0,300},\s*[\w-]+\s*=",
)
_SUBTITLES = _opens(r"\s*(?:WEBVTT\b|(?:\d+ *\n)?[\d:]+[.,]\d+(?: *--> *\d|,\d+:\d\d:))")

# Signatures are tried in this order.
FORMATS = (
    Format("pdf", "paper", "pdf:read_pdf", ".pdf", magic=r"\s*%PDF-"),
    Format("docx", "paper", "docx:read_docx", ".docx", magic=r"word/document\d*\.xml"),
    Format("xlsx", "table", "workbooks:read_workbook", ".xlsx .xlsm", magic=r"xl/workbook\.xml"),
    Format("parquet", "table", "tables:read_parquet", ".parquet", magic="PAR1"),
    Format("html", "paper", "html:read_html", ".html .htm .xhtml", _HTML),
    Format("xml", "paper", "xml_articles:read_xml", ".xml .nxml .tei .jats .atom", _XML_PAPER),
    Format("xml-records", "bibliography", "bibliography.xml_records:read_xml_records", "", _XML_RECORDS),
    Format("medline", "bibliography", "bibliography.tagged:MEDLINE.read", ".nbib .medline", _MEDLINE),
    Format("endnote", "bibliography", "bibliography.tagged:ENDNOTE.read", ".enw", _ENDNOTE),
    Format("refworks", "bibliography", "bibliography.tagged:REFWORKS.read", "", _REFWORKS),
    Format("wos", "bibliography", "bibliography.tagged:WOS.read", ".ciw", _opens(r"\s*FN [^\n]*\nVR \d")),
    Format("ris", "bibliography", "bibliography.tagged:RIS.read", ".ris", _RIS),
    Format("latex", "paper", "latex.reader:read_latex", ".tex .ltx .latex", _LATEX),
    Format("bibtex", "bibliography", "bibliography.bibtex:read_bibtex", ".bib .bibtex .biblatex", _BIBTEX),
    Format("subtitles", "text", "plain:read_subtitles", ".vtt .srt .sbv", _SUBTITLES),
    Format("csl-json", "bibliography", "json_records:read_csl", "", looks_like_csl),
    Format("json", "table", "json_records:read_json", ".json .jsonl .ndjson", looks_like_json),
    Format("table", "table", "delimited:read_delimited", ".csv .tsv .tab", looks_like_table),
    Format("pubmed-text", "bibliography", "bibliography.labelled:read_pubmed_text", "", is_pubmed_text),
    Format("labelled", "bibliography", "bibliography.labelled:read_labelled", "", has_labelled_records),
    Format("markdown", "text", "markdown:read_markdown", ".md .markdown"),
    Format("text", "text", "plain:read_plain", ".txt .text ."),
)
_BY_SUFFIX = {suffix: format for format in FORMATS for suffix in format.suffixes.split()}
_REMEDIES = {
    **dict.fromkeys([".xls", ".ods", ".numbers", ".sav", ".dta", ".rds"], "; save it as xlsx or CSV"),
    **dict.fromkeys([".doc", ".odt", ".rtf", ".pages"], "; save it as docx, PDF or text"),
    **dict.fromkeys([".ass", ".ssa", ".ttml"], "; save it as SRT or WebVTT"),
    **dict.fromkeys([".zip", ".tar", ".tgz", ".7z", ".rar", ".bz2", ".xz"], "; unpack it first"),
}


def format_of(path: Path, encoding: str | None = None) -> Format:
    """Recognise a file's format, or raise an `InputError` that says why no reader takes it."""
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
    named = _BY_SUFFIX.get(suffix or ".")
    marks = _members(path) if head.startswith(b"PK\x03\x04") else [head[:1024].decode("latin-1")]
    format = next((each for each in FORMATS if each.magic and any(re.match(each.magic, mark) for mark in marks)), None)
    if head.startswith(b"{\\rtf"):  # text editors save it under any name
        raise InputError(f"{path}: rich text (RTF){_REMEDIES['.rtf']}")
    if format is None:
        text, name = head_text(head, path, encoding), named.name if named else ""
        format = next((each for each in FORMATS if each.signature and each.signature(text, name)), named)
    if format is None:
        raise InputError(f"{path}: unknown file type {suffix}{_REMEDIES.get(suffix, '')}")
    if format.name == "html" and named and named.name not in ("html", "xml") and named.holds not in ("text", "table"):
        raise InputError(f"{path}: an HTML page, not a {suffix[1:].upper()} file; the download may have failed")
    if is_packed and format.magic:
        raise InputError(f"{path}: only text, tables, JSON and XML are read gzipped; unpack it first")
    return format


def _members(path: Path) -> list[str]:
    try:
        with zipfile.ZipFile(path) as archive:
            return archive.namelist()
    except (zipfile.BadZipFile, OSError, NotImplementedError, ValueError):
        return []
