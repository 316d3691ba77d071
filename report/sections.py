"""The one model of an output: sections of blocks, which the terminal, Markdown, CSV and HTML all render.

`outlines` says what a result shows, and in what order. A renderer knows these blocks and no result. Nothing here is
escaped yet.
"""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import accumulate
from typing import Any, Literal, NamedTuple

from .escaping import plain
from .wording import LESS, MORE

Record = dict[str, Any]  # a row of the CSV table, by column
Piece = tuple[str, str | bool | None]  # part of a quote; marked if the second is true, which may name a listed word


@dataclass(frozen=True)
class OutlineBlock:
    """`records` are the block's content with exact figures, for CSV."""

    records: Sequence[Record] = field(default=(), kw_only=True)

    @property
    def kind(self) -> str:
        """The name of the HTML macro that draws it."""
        return type(self).__name__.lower()


@dataclass(frozen=True)
class Paragraph(OutlineBlock):
    text: str
    tone: Literal["plain", "verdict", "note", "warning"] = "plain"


@dataclass(frozen=True)
class TextTable(OutlineBlock):
    """The first column names the rows."""

    columns: Sequence[str]
    rows: Sequence[Sequence[str]]
    text_columns: Collection[int] = field(default=(0,), kw_only=True)  # set to the left; figures are set to the right


class Counted(NamedTuple):
    """What a count counts: an entry of the evidence matrix, a word of the sentences, or a subject."""

    kind: Literal["entry", "word", "subject"]
    row: str  # of the table, or "" for the whole text; a subject's topic number
    term: str | None  # None for all of the row's entries


@dataclass(frozen=True)
class Count:
    """How many of a group's documents have something. A page opens the list of them."""

    counted: Counted
    group: str
    documents: int
    out_of: int
    figures: str = ""  # the test and the posterior, in a sentence


@dataclass(frozen=True)
class CountTable(TextTable):
    """A table whose figures are counts."""

    counts: Sequence[Sequence[Count]]  # by row, for the columns after the first


@dataclass(frozen=True)
class Interval:
    """A word's log ratio and its interval, as positions on an axis from 0 to 100."""

    at: float
    low: float
    high: float
    is_open: bool  # the upper end lies beyond the axis
    text: str


@dataclass(frozen=True)
class ListedWord:
    word: str  # as `Comparison.contexts` has it
    shown: str
    ratio: str
    count: Count
    interval: Interval | None


@dataclass(frozen=True)
class IntervalTable(TextTable):
    """A group's words, whose intervals a page draws."""

    words: Sequence[ListedWord]
    ticks: Sequence[tuple[str, float]]  # the first is at a ratio of 1; none if there are no intervals


@dataclass(frozen=True)
class Words(OutlineBlock):
    words: Sequence[str]


@dataclass(frozen=True)
class Quote:
    pieces: Sequence[Piece]
    source: str
    label: str = ""  # shown before it
    link: str = ""  # to its DOI
    sentence: int = -1  # its index in the corpus, by which a page finds its paper
    key: str = ""  # its paper's citation key

    @property
    def text(self) -> str:
        return "".join(piece for piece, _ in self.pieces)


@dataclass(frozen=True)
class Quotes(OutlineBlock):
    quotes: Sequence[Quote]
    numbered: bool = True


@dataclass(frozen=True)
class Lines(OutlineBlock):
    lines: Sequence[str]


@dataclass(frozen=True)
class Term:
    """One item of a cell, as in "fatigue 12/44 ▲: lower in 7, no difference in 3"."""

    name: str
    count: Count
    mark: str = ""
    note: str = ""
    keys: Sequence[str] = ()  # the citation keys of its papers

    @property
    def share(self) -> str:
        """Empty in a group of one document, where being listed says as much."""
        count = self.count
        return "" if count.documents == count.out_of == 1 else f"{count.documents:,}/{count.out_of:,}"

    @property
    def text(self) -> str:
        return " ".join(filter(None, [self.name, self.share, self.mark])) + (f": {self.note}" if self.note else "")


@dataclass(frozen=True)
class GridCell:
    terms: Sequence[Term]
    quotes: Sequence[Quote]
    note: str  # how much text is behind it

    @property
    def text(self) -> str:
        return "; ".join(term.text for term in self.terms)

    def leading(self, characters: int) -> list[Term]:
        """Return the terms that fit so many characters, and at least one. Those that the group uses more go first."""
        terms = sorted(self.terms, key=lambda term: (MORE, "", LESS).index(term.mark))
        ends = accumulate(len(term.name) + len(term.note) + 6 for term in terms)
        return terms[: max(sum(end <= characters for end in ends), 1)]


@dataclass(frozen=True)
class GridRow:
    name: str
    about: Sequence[str]
    cells: Sequence[GridCell]
    is_quoted: bool  # a cell's first quote stands in the table, because its terms alone say too little

    @property
    def empty(self) -> str:
        """What a cell without terms says."""
        return "nothing of its own" if self.is_quoted else "none found"


@dataclass(frozen=True)
class Grid(OutlineBlock):
    """The comparison table."""

    columns: Sequence[tuple[str, str]]  # a name, and a note under it
    rows: Sequence[GridRow]
    key: str  # how to read a cell
    corner: str = "Aspect"

    def parts(self, most: int) -> list[range]:
        """Split the columns into as few runs of at most `most` as possible, of nearly equal size."""
        size = len(self.columns)
        runs = -(-size // most)
        return [range(size * run // runs, size * (run + 1) // runs) for run in range(runs)]

    def as_rows(self) -> list[list[str]]:
        """Return the heads and cells as plain text for a spreadsheet, with a line for each term or quote."""
        rows = [[self.corner, *(f"{name} ({note})" for name, note in self.columns)]]
        for row in self.rows:
            rows.append([row.name])
            for cell in row.cells:
                lines = [term.text for term in cell.terms]
                lines += [f"“{quote.text}” ({quote.source})" for quote in cell.quotes[:1] if row.is_quoted]
                rows[-1].append("\n".join(map(plain, lines)) or row.empty)
        return rows

    def quote_sections(self, first: int = 0) -> list["Section"]:
        """Return each row's quotes, to follow the table. Of a quoted row's cells, those from `first` on."""
        sections = []
        for row in self.rows:
            cells = zip(self.columns, row.cells, strict=True)
            start = first if row.is_quoted else 0
            if quotes := [replace(quote, label=name) for (name, _), cell in cells for quote in cell.quotes[start:]]:
                sections.append(Section(row.name, [Quotes(quotes, numbered=False)], ", ".join(row.about)))
        return sections


@dataclass(frozen=True)
class Section(OutlineBlock):
    title: str
    blocks: Sequence[OutlineBlock]
    note: str = ""  # beside the title


@dataclass(frozen=True)
class Columns(OutlineBlock):
    """Sections that stand side by side where there is room, and else follow one another."""

    sections: Sequence[Section]


@dataclass(frozen=True)
class Part:
    """What a page's navigation leads to. Text shows only its blocks."""

    key: str
    label: str
    blocks: Sequence[OutlineBlock]
    title: str = ""
    guide: str = ""  # how to read it


@dataclass(frozen=True)
class Outline:
    """A whole output."""

    title: str
    headline: Sequence[Paragraph]
    parts: Sequence[Part]
    columns: Sequence[str]  # of the CSV table
    skipped: Sequence[dict[str, str]] = ()
    notices: Sequence[str] = ()
    footnotes: Sequence[Paragraph] = ()

    @property
    def blocks(self) -> list[OutlineBlock]:
        return [block for part in self.parts for block in part.blocks]

    @property
    def grid(self) -> Grid | None:
        return next((block for block in self.blocks if isinstance(block, Grid)), None)

    @property
    def caption(self) -> str:
        """What the table needs beside it when it is taken out of the output."""
        key = [self.grid.key] if self.grid else []
        return " ".join([f"{self.title}.", *(paragraph.text for paragraph in self.headline), *key])


def walk(blocks: Sequence[OutlineBlock]) -> Iterator[OutlineBlock]:
    """Every block in reading order, each before those inside it."""
    for block in blocks:
        yield block
        if isinstance(block, Section | Columns):
            yield from walk(block.blocks if isinstance(block, Section) else block.sections)
