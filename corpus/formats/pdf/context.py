"""Second thoughts about blocks, from what stands around them."""

import re
from functools import partial
from itertools import groupby, takewhile

from ...text.matter import SECTION_NUMBER, names_abstract, names_other_matter, names_references
from ...text.repairs import ends_sentence
from .blocks import Body, Kind, TextBlock, is_row

_NAME = r"(?:(?:van|von|de|der|di|le) )*[A-ZÀ-Ž][\w'’-]+"
_INITIALS = r"(?:[A-ZÀ-Ž]\.[ -]?)+"
_YEAR = r"(?:19|20)\d\d"
_REFERENCE_ENTRY = re.compile(
    rf"(?:\[[\w+]{{1,12}}\]|\d{{1,3}}\.?) ?(?:{_INITIALS}{_NAME}|{_NAME},? (?:{_INITIALS}|[A-Z]{{1,3}}[,.]))"
    rf"|\[\d{{1,3}}\] {_NAME} (?:{_INITIALS})?{_NAME}(?:[,.]| and)"
    rf"|{_NAME}, {_INITIALS}(?:,| ?&| ?and| ?\(?{_YEAR})"
    rf"|{_NAME} [A-Z]{{1,3}}(?:, {_NAME} [A-Z]{{1,3}}\b| \({_YEAR})"
)
_CITED_WORK = re.compile(
    r"\bIn Proc(?:eedings|\.)|\bpages \d+ ?[–-]|\bpp\. ?\d+|arXiv preprint|\d ?\(\d+\) ?[:,] ?\d|[:,] ?\d+ ?– ?\d+\."
    rf"|\bdoi:|[a-z]\. {_YEAR}[a-c]?\. [A-Z]"
)
_SOURCE = re.compile(r"\b(?:1[89]|20)\d\d|https?:|www\.|^\[\w+\]|^\d+\. ")


def reconsider(blocks: list[TextBlock], body: Body) -> None:
    _doubt_headings(blocks, body)
    _keep_small_print(blocks)
    _drop_reference_lists(blocks)
    _drop_cells(blocks)
    _drop_figure_labels(blocks)
    _drop_interruptions(blocks)


def is_certain_heading(block: TextBlock) -> bool:
    """Whether a block is a heading even with a table below it, and is not that table's own bold text."""
    first, text = block.lines[0], block.text
    numbered = SECTION_NUMBER.match(text) and first.bold and first.indent < 1
    return block.kind is Kind.HEADING and bool(numbered or names_other_matter(text) or re.match("(?i)appendi", text))


def _doubt_headings(blocks: list[TextBlock], body: Body) -> None:
    """A figure's or a table's "Reference" or "Index" must not end the paper."""
    for index, block in enumerate(blocks):
        if block.kind is Kind.HEADING and names_other_matter(block.text):
            following = blocks[index + 1 : index + 12]
            line = block.lines[0]
            placed = line.indent < 2.5 or abs(line.indent - line.slack) < 2
            if names_references(block.text):
                lines = [line for other in following for line in other.lines][:12]
                real = placed and any(_SOURCE.search(line.raw) for line in lines)
                real = real or (line.bold and block.size > 1.05 * body.size)
            else:
                real = block.size > 1.05 * body.size or (placed and any(o.lines[0].wide for o in following[:1]))
            if not real:
                block.kind = Kind.OTHER


def _keep_small_print(blocks: list[TextBlock]) -> None:
    """Small print is running text where it follows a heading, and until the size changes."""
    size, previous = None, blocks[0]
    for block in blocks[1:]:
        if block.kind is Kind.OTHER and previous.kind is Kind.HEADING and names_abstract(previous.text):
            continue  # a note or an address between the abstract and its heading
        if block.kind is Kind.SMALL_PRINT:
            headed = previous.kind is Kind.HEADING and previous.size >= block.size and len(block.lines) > 1
            if headed and (previous.page, previous.lines[0].column) == (block.page, block.lines[0].column):
                size = block.size
            if (size is not None and abs(block.size - size) < 0.15) or _finishes(previous, block):
                block.kind = Kind.PROSE
        elif block.kind is Kind.PROSE:
            size = None
        previous = block


def _finishes(previous: TextBlock, block: TextBlock) -> bool:
    """Whether a paragraph goes on in smaller type, as happens when text is pasted into a word processor."""
    above, first = previous.lines[-1], block.lines[0]
    directly_below = above.page == first.page and 0.9 < (first.baseline - above.baseline) / above.size < 1.35
    broken_off = previous.kind is Kind.PROSE and not ends_sentence(previous.text)
    return broken_off and directly_below and first.size > 0.85 * above.size and block.text[:1].islower()


def _drop_reference_lists(blocks: list[TextBlock]) -> None:
    """Find reference lists by their entries: some have no heading, or one in an unknown language."""
    lines = [(line.raw, block) for block in blocks for line in block.lines]
    entries = [i for i, (text, _) in enumerate(lines) if _REFERENCE_ENTRY.match(text) or _CITED_WORK.search(text)]
    start = 0
    for end in range(1, len(entries) + 1):
        if end < len(entries) and entries[end] - entries[end - 1] <= 6:
            continue
        first, last = entries[start], entries[end - 1]
        dated = sum(bool(re.search(_YEAR, text)) for text, _ in lines[first : last + 4])
        if end - start >= (3 if lines[first][1] is not lines[last][1] else 6) and dated >= 2:
            for _, block in lines[first : last + 1]:
                if not names_other_matter(block.text):
                    block.kind = Kind.OTHER
        start = end


def _drop_cells(blocks: list[TextBlock]) -> None:
    """All that lies between a caption and the farthest row of its table belongs to the table."""
    for index, caption in enumerate(blocks):
        if caption.kind is not Kind.CAPTION:
            continue
        for side in (blocks[max(0, index - 60) : index][::-1], blocks[index + 1 : index + 60]):
            on_page = (block for block in side if block.page == caption.page)
            near = list(takewhile(partial(_may_be_cell, caption), on_page))
            rows = [i for i, block in enumerate(near) if block.kind is Kind.OTHER and any(map(is_row, block.lines))]
            for block in near[: max(rows, default=0)]:
                block.kind = Kind.OTHER


def _drop_figure_labels(blocks: list[TextBlock]) -> None:
    """Text that a figure breaks off fills its last line. Other words above a figure's caption are in the figure."""
    for index, caption in enumerate(blocks):
        if caption.kind is not Kind.CAPTION or _is_table_caption(caption):
            continue
        for block in blocks[max(0, index - 60) : index][::-1]:
            last = block.lines[-1]
            if block.page != caption.page or last.baseline > caption.lines[0].baseline:
                break
            if block.kind is Kind.PROSE:
                is_text = last.indent < 1.5 and (last.slack < 1.5 or len(block.lines) > 2)
                if is_text or ends_sentence(block.text) or block.text.endswith(":"):
                    break
                block.kind = Kind.OTHER


def _is_table_caption(block: TextBlock) -> bool:
    return block.kind is Kind.CAPTION and block.text.lower().startswith("tab")


def _may_be_cell(caption: TextBlock, block: TextBlock) -> bool:
    if block.kind is Kind.PROSE:
        if block.size > caption.size + 1.2 and sum(line.wide for line in block.lines) > 1:
            return False  # it only looks indented, beside a table that is wider than the text
        return block.lines[-1].indent > 2.5 or (len(block.lines) == 1 and not ends_sentence(block.text))
    return block.kind is not Kind.CAPTION and not is_certain_heading(block)


def _drop_interruptions(blocks: list[TextBlock]) -> None:
    """A captioned table that heads a column in mid-sentence is a table, however much its cells look like prose."""
    last_prose: TextBlock | None = None
    for _, group in groupby(blocks, lambda block: (block.page, block.lines[0].column)):
        column = list(group)
        if last_prose and last_prose.lines[-1].slack < 1 and not ends_sentence(last_prose.text):
            for block in _table_at_top(column):
                block.kind = Kind.OTHER
        last_prose = next((block for block in reversed(column) if block.kind is Kind.PROSE), last_prose)


def _table_at_top(column: list[TextBlock]) -> list[TextBlock]:
    """Return the blocks above the first that can only be the rest of a sentence from another column."""
    for index, block in enumerate(column):
        first, above = block.lines[0], column[index - 1]
        if block.kind is Kind.PROSE and block.text[:1].islower() and first.wide and first.indent < 1:
            captioned = _is_table_caption(column[0]) or _is_table_caption(above)
            closed = above.kind is Kind.CAPTION or (above.kind is not Kind.FORMULA and ends_sentence(above.text))
            return column[:index] if captioned and closed and not block.text.startswith("where") else []
        if (block.kind is Kind.PROSE and len(block.lines) > 8) or is_certain_heading(block):
            break
    return []
