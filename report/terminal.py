"""An outline as styled lines of text. Users' text enters only as `rich.text.Text`, never as markup."""

import textwrap
from collections.abc import Iterable, Iterator
from typing import NamedTuple, TextIO

from rich.cells import cell_len
from rich.console import Console
from rich.table import Column, Table
from rich.text import Text

from . import sections, wording
from .escaping import plain, shorten
from .facts import Wording, Wordings
from .sections import Grid, GridCell, GridRow, Outline, OutlineBlock, Quotes, Section, TextTable

MAX_WIDTH = 100
_NAME_WIDTH, _CELL_WIDTH = 14, 26  # at most, and at least
_TONES = {"plain": "", "verdict": "", "note": "dim", "warning": "bold yellow"}
_MARKS = {"same": "", "shared": "bold", "disputed": "bold reverse yellow", "added": "green", "dropped": "red"}
_BRACKETS = {"added": ("{+", "+}"), "dropped": ("[-", "-]")}  # as in `git diff --word-diff`, for output with no colour


class TerminalLine(NamedTuple):
    """A paragraph. Where it is wrapped, it hangs under the end of `lead`."""

    text: Text
    lead: str = ""


def as_text(outline: Outline) -> str:
    """Render without colour or wrapping, so that each sentence can be found with grep."""
    return "".join((line.lead + line.text.plain).rstrip() + "\n" for line in _outline_lines(outline, MAX_WIDTH))


def show(outline: Outline, terminal: TextIO, width: int) -> None:
    """Wrap the lines to the terminal and print them in colour, where it has colour."""
    console = Console(file=terminal, highlight=False)
    rows = []
    for text, lead in _outline_lines(outline, width):
        for number, row in enumerate(text.wrap(console, max(width - len(lead), 20), overflow="fold")):
            row.rstrip()
            rows.append(Text.assemble((" " * len(lead) if number else lead, "dim"), row))
    console.print(Text("\n").join(rows), soft_wrap=True)


def _outline_lines(outline: Outline, width: int) -> Iterator[TerminalLine]:
    """Notices are left out: the command prints them on standard error."""
    yield _line(outline.title, "bold")
    yield from (_line(paragraph.text, _TONES[paragraph.tone]) for paragraph in outline.headline)
    yield from _blocks(outline.blocks, width)
    if skipped := outline.skipped:
        yield from _block(Section("Skipped", [sections.Lines(wording.skipped_lines(skipped))], f"{len(skipped):,}"))
    for paragraph in outline.footnotes:
        yield _line("")
        yield _line(paragraph.text, _TONES[paragraph.tone])


def _blocks(blocks: Iterable[OutlineBlock], width: int = MAX_WIDTH) -> Iterator[TerminalLine]:
    """With an empty line between any two."""
    drawn = (list(_grid(block, width) if isinstance(block, Grid) else _block(block)) for block in blocks)
    for number, lines in enumerate(filter(None, drawn)):
        if number and lines[0].text.plain:
            yield _line("")
        yield from lines


def _block(block: OutlineBlock) -> Iterator[TerminalLine]:
    match block:
        case sections.Columns():
            yield from _blocks(block.sections)
        case Section():
            yield _line("")
            note = f"  ({plain(block.note)})" if block.note else ""
            yield TerminalLine(Text.assemble((plain(block.title), "bold cyan"), (note, "dim")))
            yield from _blocks(block.blocks)
        case sections.Paragraph():
            yield _line(block.text, _TONES[block.tone], "  ! " if block.tone == "warning" else "  ")
        case TextTable():
            yield from table_lines(block)
        case sections.Words():
            yield _line(", ".join(block.words), lead="  ")
        case sections.Lines():
            yield from (_line(line, lead="  ") for line in block.lines)
        case Quotes():
            yield from _quotes(block)
        case Wordings():
            yield from (line for one in block.wordings for line in _wording(one))


def _grid(grid: Grid, width: int) -> Iterator[TerminalLine]:
    """The cells side by side, as many groups at a time as fit; then each row's quotes."""
    names = min(max(cell_len(row.name) for row in grid.rows), _NAME_WIDTH)
    console, room = Console(width=width), width - names - 2
    for part in grid.parts(max(room // (_CELL_WIDTH + 2), 1)):
        size = max(room // len(part) - 2, 10)
        columns = (Column(width=each, overflow="fold") for each in [names, *[size] * len(part)])
        table = Table.grid(*columns, padding=(1, 2))
        heads = (grid.columns[at] for at in part)
        table.add_row("", *(Text.assemble((plain(name), "bold cyan"), "\n", (note, "dim")) for name, note in heads))
        for row in grid.rows:
            table.add_row(Text(plain(row.name), "bold"), *(_terms(row, row.cells[at], size) for at in part))
        yield _line("")
        for line in console.render_lines(table, pad=False):
            yield TerminalLine(Text.assemble(*((each.text, each.style or "") for each in line)), "  ")
    yield _line("")
    yield _line(grid.key, "dim", "  ")
    for section in grid.quote_sections():
        yield from _block(section)


def _terms(row: GridRow, cell: GridCell, width: int) -> Text:
    """A line for each term, which hangs if it is too long; in a quoted row, then the start of a quote."""
    lines = [
        Text(line.replace("\0", " "), "bold" if term.mark == wording.MORE else "")
        for term in cell.terms
        for line in textwrap.wrap(wording.tied(plain(term.text), "\0"), width, subsequent_indent="  ")
    ]
    lines += [Text(f"“{shorten(plain(quote.text), 5 * width)}”") for quote in cell.quotes[:1] if row.is_quoted]
    return Text("\n").join(lines) or Text(row.empty, "dim")


def _line(text: str, style: str = "", lead: str = "") -> TerminalLine:
    return TerminalLine(Text(plain(text), style), lead)


def table_lines(table: TextTable) -> Iterator[TerminalLine]:
    rows = [[Text(plain(cell)) for cell in row] for row in [table.columns, *table.rows]]
    for at, column in enumerate(zip(*rows, strict=True)):
        width = max(cell.cell_len for cell in column)
        for cell in column:
            cell.align("left" if at in table.text_columns else "right", width)
    yield TerminalLine(Text("  ", "dim").join(rows[0]), "  ")
    for row in rows[1:]:
        row[0].stylize("bold")
        yield TerminalLine(Text("  ").join(row), "  ")


def _quotes(block: Quotes) -> Iterator[TerminalLine]:
    width = len(str(len(block.quotes)))
    for number, quote in enumerate(block.quotes, 1):
        lead = f"  {number:>{width}}. " if block.numbered else "  - "
        label = (f"{plain(quote.label)}: " if quote.label else "", "cyan")
        pieces = ((plain(piece), "bold" if marked else "") for piece, marked in quote.pieces)
        yield TerminalLine(Text.assemble(label, *pieces), lead)
        if quote.source:
            yield _line(f"[{quote.source}]", "dim", " " * len(lead))


def _wording(one: Wording) -> Iterator[TerminalLine]:
    text, lead = Text(), f"  {one.sign} "
    for piece, mark in one.pieces:
        opening, closing = _BRACKETS.get(mark, ("", ""))
        space = " " * piece.startswith(" ") if opening else ""
        text.append(space).append(opening + plain(piece)[len(space) :] + closing, _MARKS[mark])
    if one.pieces:
        yield _line(one.folded, "dim", lead) if one.folded else TerminalLine(text, lead)
    if one.source:
        yield _line(f"[{one.source}]", "dim", "    ")
    yield from (_line(note, "dim", "    ") for note in one.notes)
