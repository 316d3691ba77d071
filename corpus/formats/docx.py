"""Word documents. Headers, footers, footnotes and comments lie in other parts of the file, which are not opened."""

import re
import zipfile
import zlib
from collections.abc import Iterator
from pathlib import Path

from ..documents import Document
from ..errors import InputError
from ..sources.aliases import find_doi
from ..text.repairs import OMISSION, ends_sentence
from . import limits
from .file import InputFile
from .papers import Paragraph, is_caption, paper, tidy, title_page_length
from .xml_tree import Element, parse_xml, text_of

_DROPPED_STYLE = re.compile(
    r".*(?:caption|bibliograph|affiliation|footnote|source ?code).*|toc.*|table of .*"
    r"|references?|subtitle|date|keywords"
)
_SKIPPED = frozenset({"del", "moveFrom", "drawing", "pict", "object", "AlternateContent", "pPr", "rPr", "instrText"})
_CHARACTERS = {"tab": " ", "ptab": " ", "br": " ", "cr": " ", "noBreakHyphen": "-", "oMath": f" {OMISSION} "}
# The Symbol font's own encoding, which Word may shift up by 0xF000.
_SYMBOLS = str.maketrans(
    "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ-~@\xa2\xa3\xa5\xab\xac\xad\xae\xaf\xb2\xb3\xb4\xb5\xb6\xb7"
    "\xb8\xb9\xba\xbb\xbc\xbe\xd2\xd3\xd4\xd6\xd7\xde\xe2\xe3\xe4\xe5",
    "αβχδεφγηιϕκλμνοπθρστυϖωξψζΑΒΧΔΕΦΓΗΙϑΚΛΜΝΟΠΘΡΣΤΥςΩΞΨΖ−∼≅′≤∞↔←↑→↓″≥×∝∂•÷≠≡≈…—®©™√⋅⇒®©™∑",
)
_UNSTYLED_HEADING = 10


def read_docx(file: InputFile) -> list[Document]:
    path = file.path
    limits.check_archive(path)
    body, styles, properties = _parts(path)
    known = {_attribute(style, "styleId"): style for style in (styles.iter("style") if styles is not None else ())}
    title, authors = "", []
    paragraphs: list[Paragraph] = []
    for element in _paragraph_elements(body):
        text = tidy("".join(_pieces(element)))
        style_id = _attribute(element.find("pPr/pStyle"))
        style = known.get(style_id)
        # A style's id is translated with Word itself; its name stays English.
        name = (_attribute(style.find("name")) if style is not None else style_id).lower()
        if name == "title":
            title = title or text
        elif name in ("author", "authors"):
            authors += re.split(r",|\band\b", text)
        elif text and not _DROPPED_STYLE.fullmatch(name) and not is_caption(text):
            paragraphs.append(Paragraph(text, _level(element, style, name, text)))
    start = title_page_length(paragraphs)

    def stated(name: str) -> str:
        return text_of(properties.find(name)) if properties is not None else ""

    document = paper(
        path,
        paragraphs[start:],
        title=title or stated("title") or (paragraphs[0].text if start else ""),
        authors=authors or [stated("creator")],
        doi=find_doi(stated("identifier")),
    )
    return [document]


def _parts(path: Path) -> tuple[Element, Element | None, Element | None]:
    try:
        with zipfile.ZipFile(path) as archive:
            names = archive.namelist()

            def part(pattern: str) -> Element | None:
                name = next((name for name in names if re.fullmatch(pattern, name)), None)
                return parse_xml(archive.read(name), path) if name else None

            document = part(r"word/document\d*\.xml")
            if document is None or (body := document.find("body")) is None:
                raise InputError(f"{path}: a zip archive, but not a Word document")
            return body, part(r"word/styles\.xml"), part(r"docProps/core\.xml")
    except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError) as error:
        raise InputError(f"{path}: damaged or encrypted Word document ({error})") from None


def _attribute(element: Element | None, name: str = "val") -> str:
    """Whatever its namespace: strict and transitional files differ in that."""
    items = () if element is None else element.items()
    return next((str(value) for key, value in items if key.rpartition("}")[2] == name), "")


def _paragraph_elements(parent: Element) -> Iterator[Element]:
    for child in parent:
        if child.tag == "p":
            yield child
        elif child.tag in ("sdt", "sdtContent", "customXml", "ins"):
            yield from _paragraph_elements(child)


def _pieces(parent: Element) -> Iterator[str]:
    """The text as it reads with all tracked changes accepted."""
    for child in parent:
        if child.tag == "t":
            yield _in_font(child.text or "", _attribute(parent.find("rPr/rFonts"), "ascii"))
        elif child.tag == "sym" and re.fullmatch(r"[\dA-Fa-f]{1,4}", code := _attribute(child, "char")):
            yield _in_font(chr(int(code, 16)), _attribute(child, "font"))
        elif child.tag in _CHARACTERS:
            yield _CHARACTERS[child.tag]
        elif child.tag not in _SKIPPED and not (child.tag == "r" and _is_hidden_or_mark(child)):
            yield from _pieces(child)


def _in_font(text: str, font: str) -> str:
    """Symbol's codes stand for Greek letters and signs, and those of the other picture fonts for no text."""
    if font.lower() == "symbol":
        return re.sub("[\uf020-\uf0ff]", lambda found: chr(ord(found[0]) - 0xF000), text).translate(_SYMBOLS)
    return " " if "dings" in font.lower() else text


def _is_on(switch: Element | None) -> bool:
    return switch is not None and _attribute(switch) not in ("0", "false", "off")


def _is_hidden_or_mark(run: Element) -> bool:
    if _attribute(run.find("rPr/vertAlign")) == "superscript" and re.fullmatch(r"[\d, –*†-]+", text_of(run)):
        before = text_of(run.getprevious())
        return not re.search(r"(?:\d|\b[ckm]?m|\b[Rrχ])$", before[-5:])  # a power, not a citation
    return _is_on(run.find("rPr/vanish"))


def _level(element: Element, style: Element | None, name: str, text: str) -> float | None:
    if numbered := re.fullmatch(r"heading ?(\d)", name):
        return int(numbered[1])
    for owner in (element, style):
        outline = _attribute(owner.find("pPr/outlineLvl")) if owner is not None else ""
        if outline.isdecimal() and int(outline) < 9:
            return int(outline) + 1
    runs = [run for run in element.iter("r") if text_of(run)]
    if runs and len(text) < 100 and not ends_sentence(text) and all(_is_on(run.find("rPr/b")) for run in runs):
        return _UNSTYLED_HEADING
    return None
