"""XML and HTML: safe parsing, and the paragraphs of a tree."""

import html.entities
import re
from collections.abc import Callable, Iterator
from enum import Enum, auto
from pathlib import Path
from typing import TypeAlias

from lxml import etree

from ..errors import InputError
from ..text.repairs import OMISSION, clean_line, superscript
from .limits import MAX_NESTING, TOO_DEEP
from .papers import Paragraph, tidy

Element: TypeAlias = etree._Element
_MATH_LAYOUTS = ("msup", "msub", "msubsup", "mfrac", "msqrt", "mroot", "mover", "munder", "mtable", "mmultiscripts")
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
    parser = etree.XMLParser(
        encoding=encoding,
        resolve_entities=False,
        no_network=True,
        remove_comments=True,
        remove_pis=True,
        huge_tree=True,
    )
    try:
        root = etree.fromstring(data.lstrip(), parser)
    except etree.XMLSyntaxError as error:
        if "depth" in str(error).lower():
            raise InputError(f"{path}: {TOO_DEEP}") from None
        raise InputError(f"{path}: not well-formed XML: {error.msg}") from None
    declared = root.getroottree().docinfo.internalDTD
    if declared is not None and declared.entities():
        raise InputError(f"{path}: {_DECLARES_ENTITIES}")
    for entity in list(root.iter(etree.Entity)):  # such as &nbsp;, which the DTD would have defined
        entity.tail = html.entities.html5.get(f"{entity.name};", "") + (entity.tail or "")
    etree.strip_elements(root, etree.Entity, with_tail=False)
    check_depth(root, path)
    for element in root.iter(etree.Element):
        element.tag = element.tag.rpartition("}")[2]
    mark_superscripts(root)
    return root


def check_depth(root: Element, path: Path) -> None:
    depth = 0
    for event, _ in etree.iterwalk(root, ("start", "end")):
        depth += 1 if event == "start" else -1
        if depth > MAX_NESTING:
            raise InputError(f"{path}: {TOO_DEEP}")


def mark_superscripts(root: Element) -> None:
    """Rewrite raised text in place, so that 10⁵ does not become 105. Links to notes are left to each reader."""
    for element in root.iter("sup", "hi", "style"):
        style = element.get("rend") or element.get("face") or ""
        if (element.tag == "sup" or "sup" in style) and not element.xpath(".//xref | .//a[@href] | .//ref"):
            element.text, element[:] = superscript("".join(element.itertext())), []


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
            roles.append(TagRole.BLOCK if element is root else role_of(element))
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
    is_flat = next(element.iter(*_MATH_LAYOUTS), None) is None
    return text if is_flat and re.fullmatch(r"[^\W\d_]|[\d.,%]+", text) else f" {OMISSION} "
