"""Blocks to paragraphs: a sentence goes on past columns, pages, figures and formulas."""

import re
from dataclasses import dataclass, field
from itertools import compress, count

from ...text.hyphens import LineJoiner
from ...text.matter import is_note, names_other_matter, names_references
from ...text.repairs import OMISSION, ends_sentence
from ..papers import LOWEST_LEVEL, Paragraph
from .blocks import LIST_ITEM, Body, Kind, TextBlock
from .context import is_certain_heading, reconsider
from .lines import Line

_ABBREVIATION = re.compile(r"\b(?:et al|e\.g|i\.e|cf|vs|Figs?|Eqs?|Sec|Tab)\.$")
_RUN_IN_ABSTRACT = re.compile(r"(?:Abstract|ABSTRACT)\s*[.:—–-]\s*")


@dataclass
class _Draft:
    lines: list[tuple[str, int]] = field(default_factory=list)  # text and page
    level: float | None = None
    last: Line | None = None
    rank: float | None = None

    @property
    def is_open(self) -> bool:
        text = self.lines[-1][0]
        return not ends_sentence(text) or _ABBREVIATION.search(text[-10:]) is not None


def paragraphs(blocks: list[TextBlock], body: Body) -> list[Paragraph]:
    """Join blocks into paragraphs, and keep the headings that stand directly above prose."""
    reconsider(blocks, body)
    drafts: list[_Draft] = []
    headings: list[TextBlock] = []
    after_formula = False
    for previous, block in zip([None, *blocks], blocks, strict=False):
        if block.kind is Kind.FORMULA or _is_display(previous, block):
            after_formula = after_formula or not headings
        elif block.kind is Kind.HEADING:
            headings.append(block)
        elif block.kind is not Kind.PROSE:
            after_formula = after_formula and block.kind is not Kind.CAPTION  # it was a figure's label
            headings = [heading for heading in headings if is_certain_heading(heading)]
        elif is_note(block.text) and not headings and not (drafts and _goes_on(drafts[-1], block, False)):
            continue
        else:
            # A formula that was drawn as a picture leaves only the words around it.
            is_missing = drafts and drafts[-1].lines[-1][0].endswith(":") and block.text.startswith("where ")
            if (after_formula or is_missing) and drafts and drafts[-1].is_open:
                drafts[-1].lines.append((OMISSION, drafts[-1].lines[-1][1]))
            if block.text[:1].islower() and drafts and drafts[-1].is_open:
                headings = [heading for heading in headings if names_other_matter(heading.text)]
            drafts += [_heading(heading, body) for heading in headings]
            if drafts and _goes_on(drafts[-1], block, after_formula):
                drafts[-1].lines += _texts(block.lines)
            else:
                drafts += _start_paragraph(block, body)
            drafts[-1].last = block.lines[-1]
            headings, after_formula = [], False
    if not drafts:  # slides and forms hold nothing but short lines
        drafts = [_heading(heading, body) for heading in headings]
    joiner = LineJoiner("\n".join(line.text for block in blocks for line in block.lines))
    return [_finish(draft, joiner) for draft in drafts]


def _is_display(previous: TextBlock | None, block: TextBlock) -> bool:
    """Whether code or a small table is set off within a sentence, and does not merely follow where a column ends."""
    if previous is None or previous.kind is not Kind.PROSE or block.kind is not Kind.OTHER:
        return False
    above, first = previous.lines[-1], block.lines[0]
    near = above.column == first.column and 0 < first.baseline - above.baseline < 3 * above.size
    is_next_line = first.baseline - above.baseline < 1.6 * above.size and abs(first.size - above.size) < 0.5
    return near and (above.slack > 4 or above.text.endswith(":") or is_next_line) and not first.starts_with_mark


def _texts(lines: list[Line]) -> list[tuple[str, int]]:
    return [(line.prose, line.page) for line in lines]


def _heading(block: TextBlock, body: Body) -> _Draft:
    """Larger type holds smaller, capitals hold small letters, and bold holds plain."""
    weight = round(2 * block.size) / 2 + 0.25 * block.text.isupper() + 0.1 * block.lines[0].bold
    return _Draft(_texts(block.lines), _level(block, body), rank=-weight)


def _level(heading: TextBlock, body: Body) -> float:
    """Headings that stand out share one rank: sizes say too little about which contains which."""
    line = heading.lines[0]
    stands_out = line.bold or heading.size > 1.08 * body.size or heading.text.isupper()
    return 1 if stands_out or heading.text.lower().startswith("appendi") or names_references(heading.text) else 2


def _goes_on(draft: _Draft, block: TextBlock, after_formula: bool) -> bool:
    if draft.level is not None or draft.last is None or not draft.is_open:
        return False
    first, end = block.lines[0], draft.lines[-1][0]
    if first.text.startswith("•") or abs(first.size - draft.last.size) > 0.1 * first.size:
        return False
    if LIST_ITEM.match(first.text) and end.endswith((":", ";", ",", " and")) and draft.last.slack > 1:
        return False
    if first.text[:1].islower():
        return True
    if after_formula or is_note(block.text):
        return False
    indented = len(block.lines) > 1 and first.left - block.lines[1].left > 0.6 * first.size
    return draft.last.slack < first.first_word + 2.5 and not indented


def _start_paragraph(block: TextBlock, body: Body) -> list[_Draft]:
    """Return the block as a new paragraph, after the heading that runs into it, if any."""
    lines = _texts(block.lines)
    text, page = lines[0]
    if label := _RUN_IN_ABSTRACT.match(text):
        return [_Draft([("Abstract", page)], 1), _Draft([(text[label.end() :], page), *lines[1:]])]
    for index, line in enumerate([] if body.bold else block.lines[:2]):
        if split := _split_run_in(line):
            heading, rest = ((part, line.page) for part in split)
            return [_Draft([*lines[:index], heading], LOWEST_LEVEL), _Draft([rest, *lines[index + 1 :]])]
        if not line.bold:
            if index and lines[index][0][:1].isupper():
                return [_Draft(lines[:index], LOWEST_LEVEL), _Draft(lines[index:])]
            break
    return [_Draft(lines)]


def _split_run_in(line: Line) -> tuple[str, str] | None:
    """A heading in bold or italics at the start of a line, and the rest of the line."""
    for style in ("bold", "italic"):
        is_plain = (not getattr(run.font, style) and any(map(str.isalpha, run.text)) for run in line.runs)
        cut = next(compress(count(), is_plain), 0)
        while cut and not line.runs[cut - 1].text.strip("([“"):
            cut -= 1
        if not cut or not any(getattr(run.font, style) for run in line.runs[:cut]):
            continue
        heading, rest = (Line(runs, line.page).text for runs in (line.runs[:cut], line.runs[cut:]))
        gap = (line.runs[cut].left - line.runs[cut - 1].right) / line.size
        marked = heading.endswith((".", ":", "—", "?")) and not _ABBREVIATION.search(heading)
        if rest[:1].isupper() and len(heading) > 3 and (marked or (gap > 0.2 and style == "bold") or gap > 0.9):
            return heading.removeprefix("• ").rstrip(".:— "), rest
    return None


def _finish(draft: _Draft, joiner: LineJoiner) -> Paragraph:
    lines = [(text, page) for text, page in draft.lines if text] or [("", 0)]
    lines[0] = lines[0][0].removeprefix("• "), lines[0][1]
    parts: list[str] = []
    pages: list[tuple[int, int]] = []
    length = 0
    for text, page in lines:
        if parts:
            if parts[-1].rstrip(",").endswith(OMISSION) and text.startswith(OMISSION):  # one formula over two lines
                parts[-1] = parts[-1].rstrip(",") + text.removeprefix(OMISSION)
                continue
            parts[-1] = joiner.continued(parts[-1], text)
            length += len(parts[-1])
        parts.append(text)
        pages.append((length, page))
    text = "".join(parts)
    return Paragraph(text + "." if text.endswith(OMISSION) else text, draft.level, pages, draft.rank)
