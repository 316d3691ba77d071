"""An outline as styled lines of text. Users' text enters only as `rich.text.Text`, never as markup."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple, TextIO

from rich.cells import cell_len
from rich.console import Console
from rich.text import Text

from . import wording
from .escaping import plain
from .sections import Block, Columns, Lines, Outline, Paragraph, Quotes, Section, Table, Wording, Wordings, Words

MAX_WIDTH = 100
_TONES = {"plain": "", "verdict": "", "note": "dim", "warning": "bold yellow"}
_MARKS = {"same": "", "shared": "bold", "disputed": "bold reverse yellow", "added": "green", "dropped": "red"}
_BRACKETS = {"added": ("{+", "+}"), "dropped": ("[-", "-]")}  # as in `git diff --word-diff`, for output with no colour


class Line(NamedTuple):
    """A paragraph. Where it is wrapped, it hangs under the end of `lead`."""

    text: Text
    lead: str = ""


def as_text(lines: Iterable[Line]) -> str:
    """No colour and no wrapping, so that each sentence can be found with grep."""
    return "".join((line.lead + line.text.plain).rstrip() + "\n" for line in lines)


def show(lines: Iterable[Line], terminal: TextIO) -> None:
    """Wrap the lines to the terminal and print them in colour, where it has colour."""
    console = Console(file=terminal, highlight=False)
    width = min(console.width, MAX_WIDTH)
    rows = []
    for text, lead in lines:
        for number, row in enumerate(text.wrap(console, max(width - len(lead), 20), overflow="fold")):
            row.rstrip()
            rows.append(Text.assemble((" " * len(lead) if number else lead, "dim"), row))
    console.print(Text("\n").join(rows), soft_wrap=True)


def outline_lines(outline: Outline) -> Iterator[Line]:
    """Notices are left out: the command prints them on standard error."""
    yield _line(outline.title, "bold")
    yield from (_line(paragraph.text, _TONES[paragraph.tone]) for paragraph in outline.headline)
    yield from _blocks(outline.blocks)
    if skipped := outline.skipped:
        yield from _block(Section("Skipped", [Lines(wording.skipped_lines(skipped))], f"{len(skipped):,}"))
    for paragraph in outline.footnotes:
        yield _line("")
        yield _line(paragraph.text, _TONES[paragraph.tone])


def _blocks(blocks: Iterable[Block]) -> Iterator[Line]:
    """With an empty line between any two."""
    for number, lines in enumerate(filter(None, (list(_block(block)) for block in blocks))):
        if number and lines[0].text.plain:
            yield _line("")
        yield from lines


def _block(block: Block) -> Iterator[Line]:
    match block:
        case Columns():
            yield from _blocks(block.sections)
        case Section():
            yield _line("")
            note = f"  ({plain(block.note)})" if block.note else ""
            yield Line(Text.assemble((plain(block.title), "bold cyan"), (note, "dim")))
            yield from _blocks(block.blocks)
        case Paragraph():
            yield _line(block.text, _TONES[block.tone], "  ! " if block.tone == "warning" else "  ")
        case Table():
            yield from _table(block.columns, block.rows)
        case Words():
            yield _line(", ".join(block.words), lead="  ")
        case Lines():
            yield from (_line(line, lead="  ") for line in block.lines)
        case Quotes():
            yield from _quotes(block)
        case Wordings():
            yield from (line for one in block.wordings for line in _wording(one))


def _line(text: str, style: str = "", lead: str = "") -> Line:
    return Line(Text(plain(text), style), lead)


def _table(columns: Sequence[str], rows: Iterable[Sequence[str]]) -> Iterator[Line]:
    cells = [list(columns), *([plain(cell) for cell in row] for row in rows)]
    widths = [max(map(cell_len, column)) for column in zip(*cells, strict=True)]
    for number, row in enumerate(cells):
        pads = [" " * (width - cell_len(cell)) for cell, width in zip(row, widths, strict=True)]
        figures = "".join(f"  {pad}{cell}" for pad, cell in zip(pads[1:], row[1:], strict=True))
        name = (row[0] + pads[0], "bold" if number else "")
        yield Line(Text.assemble(name, figures, style="" if number else "dim"), "  ")


def _quotes(block: Quotes) -> Iterator[Line]:
    width = len(str(len(block.quotes)))
    for number, quote in enumerate(block.quotes, 1):
        lead = f"  {number:>{width}}. " if block.numbered else "  - "
        yield Line(Text.assemble(*((plain(piece), "bold" if marked else "") for piece, marked in quote.pieces)), lead)
        if quote.source:
            yield _line(f"[{quote.source}]", "dim", " " * len(lead))


def _wording(one: Wording) -> Iterator[Line]:
    text, lead = Text(), f"  {one.sign} "
    for piece, mark in one.pieces:
        opening, closing = _BRACKETS.get(mark, ("", ""))
        space = " " * piece.startswith(" ") if opening else ""
        text.append(space).append(opening + plain(piece)[len(space) :] + closing, _MARKS[mark])
    if one.pieces:
        yield _line(one.folded, "dim", lead) if one.folded else Line(text, lead)
    if one.source:
        yield _line(f"[{one.source}]", "dim", "    ")
    yield from (_line(warning, _TONES["warning"], "    ! ") for warning in one.warnings)
    yield from (_line(note, "dim", "    ") for note in one.notes)
