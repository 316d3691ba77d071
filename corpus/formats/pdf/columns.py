"""The lines of all pages in reading order, without running heads, footers and page numbers."""

import re
from bisect import bisect
from collections import Counter, defaultdict

from .lines import Line, merge_rows

_PAGE_NUMBER = re.compile(r"\W*(?:page |p\. |seite )?(?:#|[ivxl]{1,6})(?: ?(?:of|/|von) ?#)?\W*")
_MARGIN_ROWS = 3


def remove_running_text(pages: list[list[Line]]) -> list[Line]:
    """Remove the rows at the top and bottom of pages that repeat from page to page, and return their lines."""
    removed: list[Line] = []
    for _ in range(_MARGIN_ROWS):
        outer = [(line, apart) for lines in pages for sign in (1, -1) for line, apart in _outer_row(lines, sign)]
        places: defaultdict[tuple[str, int], set[int]] = defaultdict(set)
        for line, _ in outer:
            for shift in (-1, 0, 1):
                places[_pattern(line), round(line.baseline / 3) + shift].add(line.page)
        running = set()
        for line, apart in outer:
            repeats = len(places[_pattern(line), round(line.baseline / 3)])
            is_number = apart and _PAGE_NUMBER.fullmatch(_pattern(line))
            if is_number or repeats >= (2 if apart else max(3, len(pages) / 3)):
                running.add(line)
        # Heads that name the current section seldom repeat, but they keep their place beside a page number.
        rows = Counter(row for row, _ in {(round(line.baseline), line.page) for line in running})
        numbered = Counter(round(line.baseline) for line, apart in outer if apart and _has_page_number(line))
        apart_rows = Counter(round(line.baseline) for line, apart in outer if apart)
        for line, apart in outer:
            row = round(line.baseline)
            if apart and max(rows[row], numbered[row]) >= max(2, 0.3 * apart_rows[row]):
                running.add(line)
        for lines in pages:
            removed += [line for line in lines if line in running]
            lines[:] = [line for line in lines if line not in running]
    return removed


def printed_numbers(running: list[Line], pages: int) -> tuple[str, ...]:
    """Return the page numbers that the running heads show, or nothing if they count from 1."""
    numbers = ((n, line.page) for line in running for n in re.findall(r"(?<![\w.])\d{1,6}(?!\w)", line.raw))
    found = {(int(number) - page, page) for number, page in numbers}
    for first, count in Counter(first for first, _ in found).most_common(1):
        if first != 1 and count >= max(2, pages / 3):
            return tuple(str(number) if number > 0 else "" for number in range(first, first + pages))
    return ()


def _pattern(line: Line) -> str:
    return re.sub(r"\d+", "#", line.raw.lower())


def _has_page_number(line: Line) -> bool:
    return bool(line.gaps) and line.runs[-1].text.isdecimal() and line.gaps[-1] > 3


def _outer_row(lines: list[Line], sign: int) -> list[tuple[Line, bool]]:
    """Return the top (sign 1) or bottom (-1) row's lines, and whether white space sets the row apart."""
    if not lines:
        return []
    edge = min(sign * line.baseline for line in lines)
    row = [line for line in lines if sign * line.baseline - edge < 3]
    inner = sorted({round(sign * line.baseline) for line in lines if sign * line.baseline - edge >= 3})[:8]
    steps = [after - before for before, after in zip(inner, inner[1:], strict=False) if after - before > row[0].size]
    apart = not inner or inner[0] - edge > max(1.7 * row[0].size, 1.25 * min(steps, default=0))
    return [(line, apart) for line in row]


def reading_order(pages: list[list[Line]]) -> list[Line]:
    """Put all lines in reading order, and set each one's column and margins."""
    gutters = [_find_gutter(lines) for lines in pages]
    inner_gutters: list[float] = []
    ordered: list[Line] = []
    for number, (lines, gutter) in enumerate(zip(pages, gutters, strict=True)):
        if gutter is None:  # a column that holds only a figure or a few lines: try the neighbours' gutter
            nearby = (gutters[number + step] for step in (-2, 2, -1, 1) if 0 <= number + step < len(pages))
            gutter = next((other for other in nearby if other is not None and _fits(other, lines)), None)
        columns = [merge_rows(column) for column in _columns(lines, gutter, inner_gutters)]
        _set_margins(columns)
        ordered += [line for column in columns for line in column]
    return ordered


def _find_gutter(lines: list[Line]) -> float | None:
    """Return the gutter between two columns of text, or else between the text and a narrow sidebar."""
    wide = [line for line in lines if line.wide]
    worded = [line for line in lines if line.words]
    return _strip_between(wide, wide) or _strip_between(worded, wide) or _strip_between(wide, worded)


def _strip_between(lefts: list[Line], rights: list[Line]) -> float | None:
    """Return the middle of the white strip that has the most of these lines side by side."""
    best, most = None, 2
    for edge, _ in Counter(round(line.left) for line in rights).most_common(8):
        left = [line for line in lefts if line.right < edge - 0.4 * line.size]
        aligned = [line for line in rights if abs(line.left - edge) <= 1.5]
        count = max(_count_beside(aligned, left), _count_beside(left, aligned))
        if count > most and min(len(left), len(aligned)) > 2:
            end = sorted(line.right for line in left)[-1 - len(left) // 10]
            # The most common edge may be that of an indented list.
            start = min(line.left for line in (*aligned, *rights) if line.left > end or line is aligned[0])
            best, most = (max(end, start - 30) + start) / 2, count
    return best


def _count_beside(lines: list[Line], others: list[Line]) -> int:
    baselines = sorted(other.baseline for other in others)
    spans = ((line.baseline - line.size, line.baseline + line.size) for line in lines)
    return sum(bisect(baselines, top) < bisect(baselines, bottom) for top, bottom in spans)


def _side(line: Line, gutter: float) -> int:
    """-1 left of the gutter, 1 right of it, 0 across it. A line that merely overruns its column stays in it."""
    before, after = gutter - line.left, line.right - gutter
    if min(before, after) > max(0.5 * line.size, 0.25 * max(before, after)):
        return 0
    return -1 if before > after else 1


def _fits(gutter: float, lines: list[Line]) -> bool:
    sides = [_side(line, gutter) for line in lines if line.wide]
    return sides.count(0) <= len(sides) / 2


def _columns(lines: list[Line], gutter: float | None, known: list[float], depth: int = 0) -> list[list[Line]]:
    """Lines across the gutter cut the page into bands; each band is read left side first.

    `known` collects the gutters found within a side, for a last page whose third column is too short to show one.
    """
    if gutter is None or depth > 4:
        return [lines[:]] if lines else []
    columns: list[list[Line]] = []
    band: dict[int, list[Line]] = {0: [], -1: [], 1: []}

    def close_band() -> None:
        for side, part in band.items():
            inner = _find_gutter(part) if len(part) < len(lines) else None
            if inner is None and side:
                inner = next((other for other in known[-3:] if {_side(line, other) for line in part} == {-1, 1}), None)
            elif inner is not None and side:
                known.append(inner)
            columns.extend(_columns(part, inner, known, depth + 1))
            band[side] = []

    for line in sorted(lines, key=lambda line: line.baseline):
        side = _side(line, gutter)
        if side == 0 and (band[-1] or band[1]):
            if band[1]:
                close_band()
            else:  # short lines of a paragraph that spans the page
                band[0] += band[-1]
                band[-1] = []
        band[side].append(line)
    close_band()
    return columns


def _set_margins(columns: list[list[Line]]) -> None:
    for index, column in enumerate(columns):
        wide = [line for line in column if line.wide] or column
        lefts, rights = sorted(line.left for line in wide), sorted(line.right for line in wide)
        outliers = len(wide) // 8
        for line in column:
            line.column, line.margins = index, (lefts[outliers], rights[-1 - outliers])
