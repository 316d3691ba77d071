"""Word documents. Headers, footers, footnotes and comments lie in other parts of the file, which are not opened."""

import re
import zipfile
import zlib
from collections import ChainMap
from collections.abc import Iterator
from itertools import groupby, pairwise
from pathlib import Path

from ..documents import Document
from ..errors import InputError
from ..sources.aliases import find_doi
from ..text.repairs import OMISSION, ends_sentence, subscript, superscript, takes_a_power, word_set
from . import limits
from .file import InputFile
from .papers import Paragraph, is_caption, paper, tidy, title_page_length
from .xml_tree import Element, parse_xml, text_of

_DROPPED_STYLE = re.compile(
    r".*(?:caption|bibliograph|affiliation|footnote|source ?code).*|toc.*|table of .*"
    r"|references?|subtitle|date|keywords"
)
_SKIPPED = word_set("del moveFrom drawing pict object Fallback pPr rPr sdtPr instrText rt")
_CHARACTERS = {"tab": " ", "ptab": " ", "br": "\n", "cr": "\n", "noBreakHyphen": "-", "oMath": f" {OMISSION} "}
# The Symbol font's own encoding, which Word may shift up by 0xF000.
_SYMBOLS = str.maketrans(
    "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ-~@\xa2\xa3\xa5\xab\xac\xad\xae\xaf\xb2\xb3\xb4\xb5\xb6\xb7"
    "\xb8\xb9\xba\xbb\xbc\xbe\xd2\xd3\xd4\xd6\xd7\xde\xe2\xe3\xe4\xe5",
    "αβχδεφγηιϕκλμνοπθρστυϖωξψζΑΒΧΔΕΦΓΗΙϑΚΛΜΝΟΠΘΡΣΤΥςΩΞΨΖ−∼≅′≤∞↔←↑→↓″≥×∝∂•÷≠≡≈…—®©™√⋅⇒®©™∑",
)
_UNSTYLED_HEADING = 10
_MEETING_CUE = re.compile(r"^[\d:. ]+-->[\d:. ]+\n(.{1,60})\n")  # a time, a name and the words, as Teams writes them

Settings = dict[str, str]  # formatting properties by their tags, such as {"vanish": "", "vertAlign": "superscript"}


def read_docx(file: InputFile) -> list[Document]:
    limits.check_archive(file.path)
    body, style_sheet, properties = _parts(file.path)
    found = list(_paragraphs(body, _styles(style_sheet)))
    # Tables and text boxes are left out of a paper, but a form or an interview has most of its text in them.
    boxed = sum(len(paragraph.text) for paragraph, _, in_box in found if in_box and _is_running_text(paragraph.text))
    flowing = sum(len(paragraph.text) for paragraph, _, in_box in found if not in_box)
    if flowing / 5 < boxed <= flowing:
        file.notify(f"{boxed / (boxed + flowing):.0%} of its text is in tables or text boxes, and was left out")
    if body.find("altChunk") is not None:
        file.notify("an imported part was left out; open the file in Word and save it again")
    title, authors, paragraphs = "", [], []
    for paragraph, style, in_box in found:
        if style == "title":
            title = title or paragraph.text
        elif style in ("author", "authors"):
            authors += re.split(r",|\band\b", paragraph.text)
        elif _DROPPED_STYLE.fullmatch(style) or is_caption(paragraph.text):
            continue
        elif not in_box or (boxed > flowing and (_is_running_text(paragraph.text) or style.startswith("heading"))):
            paragraphs.append(paragraph)
    start = title_page_length(paragraphs)
    stated = {child.tag: text_of(child) for child in (() if properties is None else properties)}
    title = title or stated.get("title") or (paragraphs[0].text if start else "")
    authors, doi = authors or [stated.get("creator", "")], find_doi(stated.get("identifier", ""))
    document = paper(file.path, paragraphs[start:], title, authors, doi=doi)
    if len(document.text) < flowing / 4:
        file.notify(f"only {len(document.text) / flowing:.0%} of its text was kept; see it with `differentia inspect`")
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


def _settings(*properties: Element | None) -> Settings:
    children = (child for element in properties if element is not None for child in element)
    return {child.tag: _attribute(child, "ascii" if child.tag == "rFonts" else "val") for child in children}


def _styles(sheet: Element | None) -> dict[str, Settings]:
    """Return each style's settings by its id, with those that it inherits."""
    elements = () if sheet is None else sheet.iter("style")
    own = {_attribute(each, "styleId"): _settings(each, each.find("pPr"), each.find("rPr")) for each in elements}
    styles = {}
    for name, settings in own.items():
        chain = [settings]
        while (parent := own.get(chain[-1].get("basedOn", "\0"))) and len(chain) < 20:
            chain.append(parent)
        styles[name] = dict(ChainMap(*chain))
    return styles


def _is_on(settings: Settings, name: str) -> bool:
    return settings.get(name, "0") not in ("0", "false", "off")


def _is_running_text(cell: str) -> bool:
    """Whether a cell holds more than a speaker's name, a label or a figure."""
    return (ends_sentence(cell) and len(cell) > 3) or len(cell) > 40


def _paragraphs(body: Element, styles: dict[str, Settings]) -> Iterator[tuple[Paragraph, str, bool]]:
    """Yield each paragraph, its style's name, and whether it is in a table or a text box."""
    runs: list[tuple[str, Settings]] = []
    for element in body.iter("p"):
        ancestors = list(element.iterancestors())
        if any(each.tag in ("Fallback", "del", "moveFrom") or _is_unwanted(each) for each in ancestors):
            continue
        own = _settings(element.find("pPr"))
        # A style's id is translated with Word itself; its name stays English.
        style = styles.get(own.get("pStyle", ""), {"name": own.get("pStyle", "")})
        runs += _runs(element, style, styles)
        following = element.getnext()
        if element.find("pPr/rPr/del") is not None and following is not None and following.tag == "p":
            continue  # the paragraph's end was deleted, so it goes on in the next
        # A line break after a sentence starts a paragraph, such as the next speaker's.
        for text in filter(None, map(tidy, re.split(r"(?<=[.?!]) *\n", _MEETING_CUE.sub(r"\1: ", _text(runs))))):
            name = style.get("name", "").lower()
            is_bold = all(_is_on(settings, "b") for part, settings in runs if part.strip())
            in_box = any(each.tag in ("tc", "txbxContent") for each in ancestors)
            yield Paragraph(text, _level(text, name, (style | own).get("outlineLvl", ""), is_bold)), name, in_box
        runs = []


def _is_unwanted(element: Element) -> bool:
    """Whether an element is a form's "Click here to enter text", or a deleted row."""
    marks = {"sdt": "sdtPr/showingPlcHdr", "tr": "trPr/del"}
    return element.tag in marks and element.find(marks[element.tag]) is not None


def _runs(parent: Element, settings: Settings, styles: dict[str, Settings]) -> Iterator[tuple[str, Settings]]:
    """Yield the visible text and its settings, with all tracked changes accepted."""
    if parent.tag == "r":
        own = _settings(parent.find("rPr"))
        settings = settings | styles.get(own.get("rStyle", "\0"), {}) | own
        if _is_on(settings, "vanish") or _is_on(settings, "strike") or _is_on(settings, "dstrike"):
            return
    for child in parent:
        if child.tag == "t":
            yield _in_font(child.text or "", settings.get("rFonts", "")), settings
        elif child.tag == "sym" and re.fullmatch(r"[\dA-Fa-f]{1,4}", code := _attribute(child, "char")):
            yield _in_font(chr(int(code, 16)), _attribute(child, "font")), settings
        elif child.tag in _CHARACTERS:
            yield _CHARACTERS[child.tag], settings
        elif child.tag not in _SKIPPED and not _is_unwanted(child):
            yield from _runs(child, settings, styles)


def _in_font(text: str, font: str) -> str:
    """Symbol's codes stand for Greek letters and signs, and those of the other picture fonts for no text."""
    if font.lower() == "symbol":
        return re.sub("[\uf020-\uf0ff]", lambda found: chr(ord(found[0]) - 0xF000), text).translate(_SYMBOLS)
    return " " if "dings" in font.lower() else text


def _text(runs: list[tuple[str, Settings]]) -> str:
    """Join runs. A raised number is a power, a charge or an isotope's mass, unless it cites a note or a reference."""
    grouped = groupby(runs, lambda run: _place(run[1]))
    parts = [(place, "".join(text for text, _ in group)) for place, group in grouped]
    text = ""
    for (place, part), (_, following) in pairwise([*parts, (None, "")]):
        is_mark = re.fullmatch(r"[\d*†‡][\d, –*†‡-]*", part) and not following[:1].isalpha()
        if place != "superscript":
            text += subscript(text, part) if place == "subscript" else part
        elif not is_mark or (takes_a_power(text) and re.fullmatch(r"\d+-? ?", part)):
            text += superscript(part)
        elif part.endswith(" "):
            text += " "
    return text


def _place(settings: Settings) -> str | None:
    """Text that was converted from a PDF is shifted up by some half-points, and not marked as a superscript."""
    return "superscript" if re.fullmatch(r"[5-9]|1\d", settings.get("position", "")) else settings.get("vertAlign")


def _level(text: str, style: str, outline: str, is_bold: bool) -> float | None:
    if numbered := re.fullmatch(r"heading ?(\d)", style):
        return int(numbered[1])
    if outline.isdecimal() and int(outline) < 9:
        return int(outline) + 1
    return _UNSTYLED_HEADING if is_bold and len(text) < 100 and not ends_sentence(text) else None
