"""XML and HTML: safe parsing, and the paragraphs of a tree."""

import html.entities
import re
from collections.abc import Callable, Iterator
from enum import Enum, auto
from pathlib import Path
from typing import TypeAlias

from lxml import etree

from ..errors import InputError
from ..text.repairs import OMISSION, clean_line, subscript, superscript
from .limits import MAX_NESTING, TOO_DEEP
from .papers import Paragraph, tidy

Element: TypeAlias = etree._Element
_MATH_LAYOUTS = ("msup", "msub", "msubsup", "mfrac", "msqrt", "mroot", "mover", "munder", "mtable", "mmultiscripts")
_RAISED = re.compile(r"(?<![\w-])(?:sup(?:er(?:script)?)?(?![\w-])|top: ?-\d)")  # Word's HTML shifts it up
PARSER_OPTIONS = {"no_network": True, "remove_comments": True, "remove_pis": True, "huge_tree": True}
_DECLARES_ENTITIES = "declares XML entities, which are refused because they can expand or read files"


class TagRole(Enum):
    """What an element is to the running text. A number in its place is a heading's level."""

    INLINE = auto()
    BLOCK = auto()
    SPACE = auto()
    FORMULA = auto()
    DROPPED = auto()


def parse_xml(data: bytes, path: Path, encoding: str | None = None) -> Element:
    """Parse XML and remove namespaces from its tags. No entity is expanded, and no DTD or other file is loaded."""
    if re.search(rb"<!ENTITY\s", data[: 1 << 16]):
        raise InputError(f"{path}: {_DECLARES_ENTITIES}")
    parser = etree.XMLParser(encoding=encoding, resolve_entities=False, **PARSER_OPTIONS)
    try:
        root = etree.fromstring(data.lstrip(), parser)
    except etree.XMLSyntaxError as error:
        problem = TOO_DEEP if "depth" in str(error).lower() else f"not well-formed XML: {error.msg}"
        raise InputError(f"{path}: {problem}") from None
    declared = root.getroottree().docinfo.internalDTD
    if declared is not None and declared.entities():
        raise InputError(f"{path}: {_DECLARES_ENTITIES}")
    for entity in list(root.iter(etree.Entity)):  # such as &nbsp;, which the DTD would have defined
        entity.tail = html.entities.html5.get(f"{entity.name};", "") + (entity.tail or "")
    etree.strip_elements(root, etree.Entity, with_tail=False)
    for element in root.iter(etree.Element):
        element.tag = element.tag.rpartition("}")[2]
    return normalized(root, path)


def normalized(root: Element, path: Path) -> Element:
    """Refuse a tree that is too deep. Rewrite raised and lowered text in place, so that 10⁵ does not become 105."""
    if root.xpath("/*" * (MAX_NESTING + 1)):
        raise InputError(f"{path}: {TOO_DEEP}")
    for element in list(root.iter("sub", "sup", "span", "hi", "style")):
        style = _style(element) if element.attrib and len(text_of(element)) < 20 else ""
        if element.tag == "sub" or re.search(r"\bsub(?:script)?(?![\w-])", style):
            before = element.getparent().text if element.getprevious() is None else element.getprevious().tail
            element.text = subscript(before or "", element.text or "")
        elif (element.tag == "sup" or _RAISED.search(style)) and not element.xpath(".//xref | .//a[@href] | .//ref"):
            element.text, element[:] = superscript("".join(element.itertext())), []  # a link is left to each reader
    return root


def _style(element: Element) -> str:
    return " ".join(value for name, value in element.items() if name in ("class", "style", "rend", "rendition", "face"))


def text_of(element: Element | None, separator: str = "") -> str:
    return "" if element is None else clean_line(separator.join(element.itertext()))


def paragraphs_of(root: Element, role_of: Callable[[Element], TagRole | float]) -> Iterator[Paragraph]:
    """Yield the text below `root`, cut at the edges of blocks and headings."""
    pieces: list[str] = []
    levels: list[float | None] = [None]
    roles: list[TagRole | float] = []

    def flush() -> Iterator[Paragraph]:
        if text := tidy("".join(pieces)):
            yield Paragraph(text, levels[-1])
        pieces.clear()

    walk = etree.iterwalk(root, ("start", "end"))
    for event, element in walk:
        if event == "start":
            is_struck = re.search(r"line-?through|\b(?:over)?strike(?:-?through|out)?(?![\w-])", _style(element))
            roles.append(TagRole.BLOCK if element is root else TagRole.DROPPED if is_struck else role_of(element))
        role = roles[-1] if event == "start" else roles.pop()
        is_heading = not isinstance(role, TagRole)
        if role is TagRole.BLOCK or is_heading:
            yield from flush()
        if event == "end":
            if is_heading:
                levels.pop()
            pieces.append(element.tail or "")
        elif role in (TagRole.DROPPED, TagRole.FORMULA, TagRole.SPACE):
            pieces.append(_formula(element) if role is TagRole.FORMULA else " " * (role is TagRole.SPACE))
            walk.skip_subtree()
        else:
            if not isinstance(role, TagRole):
                levels.append(role)
            pieces.append(element.text or "")


def _formula(element: Element) -> str:
    """A lone symbol or number reads as a word."""
    text = "".join(text_of(element).split())
    is_flat = next(element.iter(*_MATH_LAYOUTS, "private-char"), None) is None
    return text if is_flat and re.fullmatch(r"[^\W\d_]|[\d.,%]+", text) else f" {OMISSION} "
