"""The comparison table as LaTeX to paste into a paper. It needs no package."""

import re
import textwrap
from collections.abc import Iterator
from typing import NamedTuple

from . import wording
from .escaping import plain, shorten
from .sections import Grid, GridCell, GridRow, Outline

_MOST_COLUMNS = 4
_NAME_WIDTH, _GAP = 0.14, 0.02  # of the line
# A float cannot break, and what does not fit its page is lost. The `article` class has about the smallest page.
_PAGE_CHARACTERS, _PAGE_LINES = 88, 64  # in \scriptsize, beside the heads
_CAPTION_CHARACTERS = 50  # take the height of one such line
_ARROWS = str.maketrans({wording.MORE: "↑", wording.LESS: "↓"})  # the triangles need a package
_MOST_KEYS = 6  # cited for one term
_SAFE_KEY = re.compile(r"[\w:./+-]+")  # any other character could end the command or run one
_LIGATURES = re.compile(r"(?<=-)(?=-)|(?<=[!?`])(?=`)|(?<=')(?=')|(?<=,)(?=,)")


def as_latex(outline: Outline) -> str:
    if (grid := outline.grid) is None:
        raise ValueError("LaTeX is for a comparison's table, and this result has none; its notices say why")
    caption_lines = len(outline.caption) // _CAPTION_CHARACTERS + 2
    parts = grid.parts(_MOST_COLUMNS)
    floats = [(rows, part) for part in parts for rows in _pages(grid, part, 0 if part.start else caption_lines)]
    captions = [outline.caption, *[f"{outline.title}, continued."] * (len(floats) - 1)]
    return "\n".join(_float(grid, *each, its) for each, its in zip(floats, captions, strict=True))


def escaped(text: str) -> str:
    """Text that TeX sets as typed."""
    from pylatexenc.latexencode import unicode_to_latex

    text = plain(text).translate(_ARROWS)
    text = unicode_to_latex(text, replacement_latex_protection="braces-all", unknown_char_warning=False)
    text = text.replace("|", r"{\textbar}").replace("[", "{[}")
    return _LIGATURES.sub("{}", text)


def _pages(grid: Grid, part: range, used: int) -> Iterator[list[GridRow]]:
    """Split the rows into runs that fit a page, the first of which has `used` lines taken."""
    page: list[GridRow] = []
    width = int(_PAGE_CHARACTERS * _column_width(part))
    for row in grid.rows:
        cells = [_lines(row, row.cells[at]) for at in part]
        lines = 1 + max(
            sum(len(textwrap.wrap(line.printed, width, subsequent_indent="  ")) for line in cell) for cell in cells
        )
        if page and used + lines > _PAGE_LINES:
            yield page
            page, used = [], 0
        page.append(row)
        used += lines
    yield page


def _column_width(part: range) -> float:
    return (1 - _NAME_WIDTH) / len(part) - _GAP


def _float(grid: Grid, rows: list[GridRow], part: range, caption: str) -> str:
    widths = [_NAME_WIDTH, *[_column_width(part)] * len(part)]
    layout = rf"@{{\hspace{{{_GAP}\linewidth}}}}".join(rf"p{{{width:.3f}\linewidth}}" for width in widths)
    head = [
        rf"\textbf{{{grid.corner}}}",
        *(rf"\textbf{{{escaped(grid.columns[at][0])}}}\newline {grid.columns[at][1]}" for at in part),
    ]
    body = [[rf"\textbf{{{escaped(row.name)}}}", *(_cell(row, row.cells[at]) for at in part)] for row in rows]
    lines = [" &\n".join(rf"\raggedright {cell}" for cell in row) + r" \tabularnewline\hline" for row in [head, *body]]
    opening = [
        r"\begin{table*}[tp]",
        r"\scriptsize\renewcommand{\arraystretch}{1.3}",
        rf"\begin{{tabular}}{{@{{}}{layout}@{{}}}}\hline",
    ]
    return "\n".join([*opening, *lines, r"\end{tabular}", rf"\caption{{{escaped(caption)}}}", r"\end{table*}", ""])


def _cell(row: GridRow, cell: GridCell) -> str:
    return "\\par\n".join(line.source for line in _lines(row, cell))


class _CellLine(NamedTuple):
    source: str
    printed: str  # about as long as what TeX sets


def _lines(row: GridRow, cell: GridCell) -> list[_CellLine]:
    """Each term with its papers' citations, then the first quote if the row is quoted."""
    lines = []
    for term in cell.terms:
        keys = [key for key in term.keys if _SAFE_KEY.fullmatch(key)][:_MOST_KEYS]
        cited = f"{' e.g.' if len(keys) < term.count.documents else ''}~\\cite{{{','.join(keys)}}}" if keys else ""
        tied = "~".join(map(escaped, wording.tied(plain(term.text), "\0").split("\0")))
        lines.append(_CellLine(rf"\hangindent=1em {tied}{cited}", term.text + " [00]" * len(keys)))
    for quote in cell.quotes[:1] if row.is_quoted else []:
        source = " · ".join(shorten(part, 45) for part in quote.source.split(" · "))
        cited = rf"~\cite{{{quote.key}}}" if _SAFE_KEY.fullmatch(quote.key) else rf" \textit{{({escaped(source)})}}"
        lines.append(_CellLine(f"``{{}}{escaped(quote.text)}{{}}''{cited}", f"{quote.text} {source}"))
    return lines or [_CellLine(rf"\textit{{{row.empty}}}", row.empty)]
