"""Open a PDF, refuse it with a reason or take it through the steps."""

import unicodedata
from collections import Counter
from dataclasses import replace
from pathlib import Path

import pypdfium2
import pypdfium2.raw as pdfium

from ...documents import Document
from ...errors import InputError
from .. import limits
from ..file import InputFile
from ..papers import paper
from .blocks import find_blocks, measure_body
from .columns import printed_numbers, reading_order, remove_running_text
from .flow import paragraphs
from .fonts import decode_symbols
from .front import read_front, remove_cover
from .glyphs import page_runs
from .lines import Line, even_out_sizes, page_lines

_SUSPICIOUS_SHARE = 0.25  # a paper keeps more than half of its letters


def read_pdf(file: InputFile) -> list[Document]:
    path = file.path
    pages, properties, labels = _extract(path, file.notices)
    decode_symbols(run for lines in pages for line in lines for run in line.runs)
    cover = remove_cover(pages)
    even_out_sizes(pages)
    running = remove_running_text(pages)
    lines = reading_order(pages)
    if not any(line.words for line in lines):
        raise InputError(f"{path}: no text layer (a scan? run OCR on it first)")
    _refuse_garbled(path, lines)
    body = measure_body(lines)
    citation, blocks = read_front(find_blocks(lines, body), running, body, properties, cover)
    document = paper(path, paragraphs(blocks, body), page_count=len(pages), **citation)
    share = sum(map(str.isalpha, document.text)) / (sum(sum(map(str.isalpha, line.text)) for line in lines) or 1)
    if share < _SUSPICIOUS_SHARE:
        file.notify(f"only {share:.0%} of its text was recognised as prose; see it with `differentia inspect`")
    return [replace(document, page_labels=printed_numbers(running, len(pages)) or labels)]


def _extract(path: Path, notices: list[str]) -> tuple[list[list[Line]], dict[str, str], tuple[str, ...]]:
    """Return each page's lines, the file's properties, and the labels that it gives its pages."""
    with _open(path) as document:
        if len(document) > limits.MAX_PAGES:
            raise InputError(f"{path}: {len(document):,} pages, above the limit of {limits.MAX_PAGES:,}")
        pages: list[list[Line]] = []
        column_edges: set[int] = set()
        unread = 0
        for index in range(len(document)):
            try:
                page = document[index]
                runs = page_runs(page)
                unread += not runs and any(page.get_objects([pdfium.FPDF_PAGEOBJ_IMAGE]))
                page.close()
            except pypdfium2.PdfiumError:
                runs = []
                unread += 1
            pages.append(page_lines(runs, index, column_edges))
        if 0 < unread < len(pages):
            notices.append(f"{path}: {unread} of {len(pages)} pages are images or damaged, and gave no text")
        labels = tuple(map(document.get_page_label, range(len(document))))
        is_plain = all(label in ("", str(number)) for number, label in enumerate(labels, 1))
        properties = {name: _property(document, name) for name in ("Title", "Author", "Subject")}
        return pages, properties, () if is_plain else labels


def _open(path: Path) -> pypdfium2.PdfDocument:
    with path.open("rb") as file:
        if b"%PDF-" not in file.read(1024):
            raise InputError(f"{path}: not a PDF, despite its name")
        file.seek(max(0, path.stat().st_size - (1 << 16)))
        complete = b"%%EOF" in file.read()
    # PDFium repairs what it can, and would give the first pages of a broken download as the whole paper.
    if not complete:
        raise InputError(f"{path}: truncated PDF; the download may have been cut off")
    try:
        return pypdfium2.PdfDocument(path)
    except pypdfium2.PdfiumError as error:
        if error.err_code in (pdfium.FPDF_ERR_PASSWORD, pdfium.FPDF_ERR_SECURITY):
            raise InputError(f"{path}: encrypted PDF; save a copy without the password") from None
        raise InputError(f"{path}: damaged or truncated PDF") from None


def _property(document: pypdfium2.PdfDocument, name: str) -> str:
    try:
        return str(document.get_metadata_value(name))
    except UnicodeError:
        return ""


def _refuse_garbled(path: Path, lines: list[Line]) -> None:
    """Fonts without a map to Unicode give signs in place of letters, and right-to-left lines a wrong order."""
    counts = Counter("".join(run.text for line in lines[:: len(lines) // 500 + 1] for run in line.runs))
    if sum(n for sign, n in counts.items() if unicodedata.bidirectional(sign) in ("R", "AL")) > counts.total() / 2:
        raise InputError(f"{path}: right-to-left PDF is not supported; give its text or a docx instead")
    if sum(n for sign, n in counts.items() if sign.isalnum() or sign in ".,-") < 0.45 * counts.total():
        raise InputError(f"{path}: its text layer is unreadable (fonts without a Unicode map); run OCR on it first")
