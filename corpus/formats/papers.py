"""What the readers of papers share: from paragraphs to a document of the paper's own prose."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import accumulate
from pathlib import Path

from ..documents import Document
from ..errors import InputError
from ..text.matter import CAPTION, heading_kind, is_note, names_abstract, names_other_matter
from ..text.repairs import OMISSION, clean_line, ends_sentence
from ..text.sections import Heading, outline

LOWEST_LEVEL = 99  # of a heading that runs into its paragraph

_MAX_DECLARATION = 1500  # characters
_DECLARES = re.compile(
    r"(?i:none\b|not applicable)|.{0,300}\b(?:[Tt]h(?:e|is) (?:authors?|funders?)|[Gg]rant (?:nos?|numbers?|agreement)"
    r"|[Aa]vailable (?:at|from|(?:up)?on) |no (?:external|specific) (?:funding|grant)|Creative Commons)"
)
_OMISSIONS = re.compile(r"\[…\](?:[\s,]*\[…\])+")


@dataclass
class Paragraph:
    """A paragraph, or a heading if it has a `level`: the lower the level, the higher the rank."""

    text: str
    level: float | None = None
    pages: list[tuple[int, int]] = field(default_factory=list)  # (offset in the text, page index) of each line
    rank: float | None = None  # in place of `level`, where something else says better which section holds which
    section: str | None = None  # the name of a section that starts here with no printed heading


def tidy(text: str) -> str:
    """Clean a paragraph, and remove the empty brackets and spaces that dropped citations leave."""
    text = re.sub(r" \([ ,;–-]*\)| ?\[[ ,;–-]*\]", "", clean_line(text))
    text = re.sub(r" (?=[,.;)](?: |$))", "", _OMISSIONS.sub(OMISSION, text))
    return text + "." if text.endswith(OMISSION) and text != OMISSION else text


def is_caption(text: str) -> bool:
    return CAPTION.match(text[:200]) is not None


def title_page_length(paragraphs: list[Paragraph]) -> int:
    """Return how many paragraphs stand before the abstract, if they are only a title, names and addresses."""
    start = next((index for index, paragraph in enumerate(paragraphs[:40]) if names_abstract(paragraph.text)), 0)
    return 0 if any(_is_prose(paragraph.text) for paragraph in paragraphs[:start]) else start


def _is_prose(text: str) -> bool:
    opening = text[:2000]
    is_list = len(re.findall("[,;]", opening)) > opening.count(" ") / 4 > 5
    return ends_sentence(text) and len(re.findall(r" [a-z]", opening)) > 0.7 * opening.count(" ") > 3 and not is_list


def own_prose(paragraphs: list[Paragraph]) -> Iterator[Paragraph]:
    """Leave out references, acknowledgements and the like, each up to the next heading of its rank."""
    levels = list(map(_level, paragraphs))
    kinds = [None if level is None else heading_kind(each.text) for each, level in zip(paragraphs, levels, strict=True)]
    offsets = [0, *accumulate(len(paragraph.text) for paragraph in paragraphs)]
    is_paper = "references" in kinds or "abstract" in kinds or any(each.section == "abstract" for each in paragraphs)
    last_third = 2 / 3 * offsets[kinds.index("references") if "references" in kinds else -1]
    index = 0
    while index < len(paragraphs):
        paragraph, kind, end = paragraphs[index], kinds[index], index + 1
        if kind not in (None, "abstract"):
            end = _section_end(paragraphs, levels, index, kind)
        if kind == "topic":  # "Funding" is a declaration if it reads as one, or is short and stands where they do
            section = " ".join(each.text for each in paragraphs[index + 1 : end])
            is_placed = is_paper and (offsets[end] > last_third or levels[index] == LOWEST_LEVEL)
            reads_so = is_note(section) or _DECLARES.match(section) or any(kinds[index + 1 : index + 2])
            if not reads_so and not (is_placed and len(section) < _MAX_DECLARATION):
                kind, end = None, index + 1
        is_personal = not is_paper and paragraph.text.startswith(("I ", "We "))  # thanks can be part of an interview
        has_words = paragraph.section is not None or any(map(str.isalpha, paragraph.text))
        if kind in (None, "abstract") and has_words and (is_personal or not is_note(paragraph.text)):
            yield paragraph
        index = end


def _level(paragraph: Paragraph) -> float | None:
    """A heading such as "References" may have been typed as an ordinary paragraph."""
    text = paragraph.text
    is_typed = paragraph.level is None and names_other_matter(text) and not text[0].islower()
    return LOWEST_LEVEL - 1 if is_typed and not ends_sentence(text) else paragraph.level


def _section_end(paragraphs: list[Paragraph], levels: list[float | None], start: int, kind: str | None) -> int:
    rank = levels[start] or 0
    for index in range(start + 1, len(paragraphs)):
        level, text = levels[index], paragraphs[index].text
        if level is not None and level <= rank:
            return index
        if rank == LOWEST_LEVEL and kind != "references":  # a run-in "Keywords:" heads one paragraph only
            return index + 1
        if kind == "listing" and len(text) > 200 and _is_prose(text):  # an introduction often has no heading
            return index
    return len(paragraphs)


def paper(
    path: Path, paragraphs: Iterable[Paragraph], title: str, authors: Iterable[str], page_count: int = 0, **fields: str
) -> Document:
    """Make a document of a paper's own prose. `fields` are further metadata, such as `year` and `doi`."""
    kept = list(own_prose(list(paragraphs)))
    last = max((index for index, paragraph in enumerate(kept) if paragraph.level is None), default=len(kept))
    del kept[last + 1 :]  # headings whose sections held no prose
    if not any(paragraph.text for paragraph in kept):
        raise InputError(f"{path}: holds no running text")
    page_starts: list[int] = []
    headings, offset = [], 0
    for paragraph in kept:
        if paragraph.section is not None:
            headings.append(Heading(offset, paragraph.section, 0))
            continue
        if paragraph.level is not None:
            rank = paragraph.level if paragraph.rank is None else paragraph.rank
            headings.append(Heading(offset, paragraph.text, rank))
        for start, page in paragraph.pages:
            page_starts += [offset + start] * (page + 1 - len(page_starts))
        offset += len(paragraph.text) + 2
    text = "\n\n".join(paragraph.text for paragraph in kept if paragraph.section is None)
    page_starts += [len(text)] * (page_count - len(page_starts))
    fields["authors"] = "; ".join(filter(None, map(clean_line, authors)))
    return Document(
        id=path.name,
        text=text,
        title=clean_line(title) or None,
        source=str(path),
        metadata={name: cleaned for name, value in fields.items() if (cleaned := clean_line(value))},
        page_starts=tuple(page_starts),
        sections=outline(headings),
    )
