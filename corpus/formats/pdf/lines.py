"""Runs to printed lines."""

import math
import re
from collections import Counter, defaultdict
from dataclasses import dataclass, field
from functools import cached_property
from itertools import groupby, pairwise
from operator import attrgetter
from statistics import median

from ...text.repairs import OMISSION
from .fonts import Run
from .spelling import is_script, line_text, place_accents

WIDE = 11  # ems: a line of a text column is at least this long

_WORD = re.compile(r"[^\W\d_]{2,}")
_IDEOGRAPH = re.compile("[\u3040-\u30ff\u3400-\u9fff]")


@dataclass(eq=False)
class Line:
    """A printed line within one column, or a row of a table."""

    runs: list[Run]
    page: int
    column: int = 0  # counts the columns of the page in reading order
    margins: tuple[float, float] = (0, 0)  # the left and right edge of the text in its column
    tabular: bool = False  # its cells line up with those of the lines next to it
    size: float = field(init=False)
    baseline: float = field(init=False)
    left: float = field(init=False)
    right: float = field(init=False)

    def __post_init__(self) -> None:
        sizes: defaultdict[float, int] = defaultdict(int)
        for size, runs in groupby(self.runs, attrgetter("size")):
            sizes[round(size, 1)] += sum([len(run.text) for run in runs])
        total = sum(sizes.values())
        # The largest size that is not rare: subscripts and small capitals may outnumber the ordinary letters.
        self.size = max((size for size, count in sizes.items() if count >= 0.25 * total), default=max(sizes)) or 0.1
        self.baseline = max(self.runs, key=lambda run: (abs(run.size - self.size) < 0.1, len(run.text))).baseline
        if all(run.text.isupper() for run in self.runs if abs(run.size - self.size) < 0.1):  # small capitals
            level = (run.size for run in self.runs if abs(run.baseline - self.baseline) < 0.5)
            self.size = max(round(size, 1) for size in level if size < 1.45 * self.size + 0.1) or 0.1
        self.left = min(run.left for run in self.runs)
        self.right = max(run.right for run in self.runs)

    @cached_property
    def raw(self) -> str:
        """The text with its formulas and footnote marks."""
        if OMISSION not in self.text and all(run.size >= 0.88 * self.size for run in self.runs):  # it has neither
            return self.text
        return line_text(self.runs, self.size, self.baseline, verbatim=True)

    @cached_property
    def text(self) -> str:
        return line_text(self.runs, self.size, self.baseline)

    @property
    def prose(self) -> str:
        """The text of a line that is known to be prose, where a hole means that something is missing."""
        hole = median(self.gaps) + 0.55 if len(self.gaps) > 3 else math.inf
        has_hole = max(self.gaps, default=0) > hole
        return line_text(self.runs, self.size, self.baseline, hole=hole) if has_hole else self.text

    @cached_property
    def words(self) -> list[str]:
        return _WORD.findall(self.text if self.text.isascii() else _IDEOGRAPH.sub(" xx ", self.text))

    @cached_property
    def gaps(self) -> list[float]:
        """The widths of the spaces, in ems."""
        gaps = ((after.left - before.right) / self.size for before, after in pairwise(self.runs))
        return [gap for gap in gaps if gap > 0.12]

    @property
    def wide(self) -> bool:
        return self.right - self.left >= WIDE * self.size and len(self.words) >= 3

    @property
    def indent(self) -> float:
        return (self.left - self.margins[0]) / self.size

    @property
    def slack(self) -> float:
        """The room left at the end, in ems."""
        return (self.margins[1] - self.right) / self.size

    @property
    def first_word(self) -> float:
        """The width of the first word, in ems."""
        ends = (before for before, after in pairwise(self.runs) if after.left - before.right > 0.12 * self.size)
        return min((next(ends, self.runs[-1]).right - self.left) / self.size, 14)

    @property
    def starts_with_mark(self) -> bool:
        """Whether it opens with a raised number or sign, as footnotes and affiliations do."""
        first = self.runs[0]
        is_raised = is_script(first, self.size, self.baseline) and first.baseline < self.baseline
        return is_raised or first.text[0] in "∗†‡§¶"

    def share(self, style: str) -> float:
        """Return the share of the letters that are "bold", "italic" or "monospaced"."""
        letters = [(sum(map(str.isalpha, run.text)), run.font) for run in self.runs if not run.font.math]
        return sum(count for count, font in letters if getattr(font, style)) / (sum(count for count, _ in letters) or 1)

    @cached_property
    def bold(self) -> bool:
        return any(run.font.bold for run in self.runs) and self.share("bold") > 0.95


def page_lines(runs: list[Run], page: int, column_edges: set[int]) -> list[Line]:
    """Group runs that are drawn one after another on a baseline into lines, and split those at gutters.

    `column_edges` collects the gutters that were needed, for later pages with too few lines to show their own.
    """
    rows: list[list[Run]] = []
    anchor: Run | None = None  # the row's run that is least likely to be a subscript
    for run in place_accents(runs):
        if anchor and _continues(rows[-1][-1], anchor, run):
            rows[-1].append(run)
            if run.size >= anchor.size and (not run.font.math or anchor.font.math):
                anchor = run
        else:
            rows.append([run])
            anchor = run
    return [Line(row, page) for row in _split_at_gutters(_without_line_numbers(rows), column_edges)]


def even_out_sizes(pages: list[list[Line]]) -> None:
    """Smooth the type sizes that OCR has guessed line by line."""
    wide = [line for lines in pages for line in lines if line.wide]
    jumps = sum(abs(above.size - below.size) > 0.03 * above.size for above, below in pairwise(wide))
    if len(wide) >= 10 and jumps > 0.35 * len(wide) and len({line.size for line in wide}) > 2:
        usual = median(line.size for line in wide)
        for line in (line for lines in pages for line in lines if 0.8 < line.size / usual < 1.25):
            line.size = usual
            for run in line.runs:
                run.size = usual


def merge_rows(column: list[Line]) -> list[Line]:
    """Sort a column's lines from the top, and merge those on one baseline: a row's cells, or a line's parts."""
    rows: list[list[Line]] = []
    for line in sorted(column, key=lambda line: line.baseline):
        if rows and line.baseline - rows[-1][0].baseline < 0.2 * line.size:
            rows[-1].append(line)
        else:
            rows.append([line])
    merged = []
    for row in rows:
        row.sort(key=lambda line: line.left)
        runs: list[Run] = []
        for before, line in zip([None, *row], row, strict=False):
            if before is None or line.left > before.right - 1 or abs(line.left - before.left) > 1:  # not a shadow
                runs += line.runs
        # Some programs draw the parts of a line at different times, such as all italics last.
        merged.append(row[0] if len(row) == 1 else Line(sorted(runs, key=attrgetter("left")), row[0].page))
    _mark_tables(merged)
    return merged


def _mark_tables(column: list[Line]) -> None:
    edges = [_cell_edges(line) for line in column]
    for index in range(1, len(column)):
        shared = edges[index] & edges[index - 1]
        cuts = max(Counter(side for side, _ in shared).values(), default=0)
        if cuts >= 2 or (index > 1 and shared & edges[index - 2]):
            for line in column[index - (1 if cuts >= 2 else 2) : index + 1]:
                line.tabular = True


def _cell_edges(line: Line) -> set[tuple[int, int]]:
    """Return where the cells after the first begin (0), are centred (1) and end (2). A list's label is no cell."""
    runs, gaps = line.runs, line.gaps
    if not gaps or max(gaps) < 0.7:
        return set()
    least = max(0.7, 1.8 * min(gaps) if min(gaps) < 1.3 else 0) * line.size
    cuts = [i for i in range(1, len(runs)) if runs[i].left - runs[i - 1].right > least]
    if cuts and runs[cuts[0] - 1].right - line.left < 2 * line.size:
        cuts = cuts[1:]
    spans = [(runs[start].left, runs[end - 1].right) for start, end in pairwise([*cuts, len(runs)])]
    edges = {(0, round(left)) for left, _ in spans} | {(1, round((left + right) / 2)) for left, right in spans}
    return edges | {(2, round(right)) for _, right in spans[:-1]}


def _continues(last: Run, anchor: Run, run: Run) -> bool:
    small, large = (anchor.size, run.size) if anchor.size < run.size else (run.size, anchor.size)
    if large > 1.9 * small and max(len(run.text), len(anchor.text)) > 1 and run.left - last.right > large:
        return False
    reach = 0.95 if run.font.math or anchor.font.math else 0.55
    return abs(run.baseline - anchor.baseline) < reach * large and run.left > last.left - 2.5 * large


def _without_line_numbers(rows: list[list[Run]]) -> list[list[Run]]:
    """Manuscripts number their lines in the margin."""
    for end, inner in ((0, 1), (-1, -2)):
        apart = (row[end] for row in rows if len(row) == 1 or _distance(row[end], row[inner]) > 0.6 * row[end].size)
        numbers = [run for run in apart if run.text.isdecimal() and len(run.text) < 6]
        edges = Counter(round(run.right / 8) for run in numbers).most_common(1)
        numbers = [run for run in numbers if abs(round(run.right / 8) - edges[0][0]) <= 1]
        values = [int(run.text) for run in sorted(numbers, key=lambda run: run.baseline)]
        steps = Counter(after - before for before, after in pairwise(values))
        if steps[1] >= max(8, 0.8 * len(values)) or steps[5] >= max(4, 0.7 * len(values)):
            margin = {id(run) for run in numbers}
            rows = [kept for row in rows if (kept := [run for run in row if id(run) not in margin])]
    return rows


def _distance(run: Run, other: Run) -> float:
    return max(run.left - other.right, other.left - run.right)


def _split_at_gutters(rows: list[list[Run]], known: set[int]) -> list[list[Run]]:
    """Part the rows of a page that is drawn straight across its columns."""
    starts: Counter[int] = Counter()
    for row in rows:
        cuts = [0, *(i for i in range(1, len(row)) if row[i].left - row[i - 1].right > 0.9 * row[i].size), len(row)]
        cells = [row[start:end] for start, end in pairwise(cuts)]
        for before, after in pairwise(cells):
            if all(len(cell) > 2 and cell[-1].right - cell[0].left > WIDE * cell[0].size for cell in (before, after)):
                starts[round(after[0].left)] += 1
    found = {edge for edge, count in starts.most_common(4) if count >= 3}
    if len(known) < 8:
        known |= found
    for edge in sorted(found | known):
        parted = []
        for row in rows:
            cut = next((i for i, run in enumerate(row) if run.left >= edge - 1), 0)
            parted += [row[:cut], row[cut:]] if cut and row[cut - 1].right < edge - 0.8 * row[cut].size else [row]
        rows = parted
    return rows
