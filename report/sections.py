"""The one model of an output: sections of blocks, which the terminal, Markdown, CSV and HTML all render.

`outlines` says what a result shows, and in what order. A renderer knows these blocks and no result. Nothing here is
escaped yet.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal

Record = dict[str, Any]  # a row of the CSV table, by column
Piece = tuple[str, str | bool | None]  # part of a quote; marked if the second is true, which may name a listed word


@dataclass(frozen=True)
class Block:
    """`records` are the block's content with exact figures, for CSV."""

    records: Sequence[Record] = field(default=(), kw_only=True)

    @property
    def kind(self) -> str:
        """The name of the HTML macro that draws it."""
        return type(self).__name__.lower()


@dataclass(frozen=True)
class Paragraph(Block):
    text: str
    tone: Literal["plain", "verdict", "note", "warning"] = "plain"


@dataclass(frozen=True)
class Table(Block):
    """The first column names the rows, and the others hold figures."""

    columns: Sequence[str]
    rows: Sequence[Sequence[str]]


@dataclass(frozen=True)
class Interval:
    """A word's log ratio as positions on an axis from 0 to 100."""

    word: str
    at: float
    low: float
    high: float
    is_open: bool  # the upper end lies beyond the axis
    may_be_chance: bool


@dataclass(frozen=True)
class Intervals(Table):
    """A table of words, whose intervals a page draws."""

    intervals: Sequence[Interval]
    ticks: Sequence[tuple[str, float]]  # the first is at a ratio of 1


@dataclass(frozen=True)
class Words(Block):
    words: Sequence[str]


@dataclass(frozen=True)
class Quote:
    pieces: Sequence[Piece]
    source: str
    label: str = ""  # shown before it
    link: str = ""  # to its DOI


@dataclass(frozen=True)
class Quotes(Block):
    quotes: Sequence[Quote]
    numbered: bool = True


@dataclass(frozen=True)
class Lines(Block):
    lines: Sequence[str]


@dataclass(frozen=True)
class Term:
    """A word in a cell, with how many documents use it there."""

    word: str
    documents: int
    may_be_chance: bool
    figures: str


@dataclass(frozen=True)
class GridCell:
    terms: Sequence[Term]
    quotes: Sequence[Quote]
    note: str  # how much text is behind it


@dataclass(frozen=True)
class GridRow:
    name: str
    about: Sequence[str]
    cells: Sequence[GridCell]


@dataclass(frozen=True)
class Grid(Block):
    """The comparison table."""

    columns: Sequence[tuple[str, str]]  # a name, and a note under it
    rows: Sequence[GridRow]
    key: str  # how to read a cell

    def parts(self, most: int) -> list[range]:
        """The columns in as few runs as fit, of nearly equal size."""
        size = len(self.columns)
        runs = -(-size // most)
        return [range(size * run // runs, size * (run + 1) // runs) for run in range(runs)]


@dataclass(frozen=True)
class Section(Block):
    title: str
    blocks: Sequence[Block]
    note: str = ""  # beside the title


@dataclass(frozen=True)
class Columns(Block):
    """Sections that stand side by side where there is room, and else follow one another."""

    sections: Sequence[Section]


@dataclass(frozen=True)
class Part:
    """What a page's navigation leads to. Text shows only its blocks."""

    key: str
    label: str
    blocks: Sequence[Block]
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
    def blocks(self) -> list[Block]:
        return [block for part in self.parts for block in part.blocks]


def walk(blocks: Sequence[Block]) -> Iterator[Block]:
    """Every block in reading order, each before those inside it."""
    for block in blocks:
        yield block
        if isinstance(block, Section | Columns):
            yield from walk(block.blocks if isinstance(block, Section) else block.sections)


def __getattr__(name: str) -> Any:
    if name.startswith("_"):
        raise AttributeError(name)
    from . import curves, facts

    return getattr(curves if name.startswith("Curve") else facts, name)
