"""The comparison table as LaTeX to paste into a paper. It needs no package."""

import re

from pylatexenc.latexencode import UnicodeToLatexEncoder

from . import wording
from .escaping import plain, shorten
from .sections import Grid, GridCell, Outline

_MOST_COLUMNS, _MOST_ROWS = 4, 5  # in one float, which must fit a page
_NAME_WIDTH, _GAP = 0.1, 0.02  # of the line
_ENCODER = UnicodeToLatexEncoder(replacement_latex_protection="braces-all", unknown_char_warning=False)
_LIGATURES = re.compile(r"(?<=-)(?=-)|(?<=[!?`])(?=`)|(?<=')(?=')|(?<=,)(?=,)")


def as_latex(outline: Outline) -> str:
    grid = next((block for block in outline.blocks if isinstance(block, Grid)), None)
    if grid is None:
        raise ValueError("LaTeX is for a comparison's table, and this result has none; its notices say why")
    caption = " ".join([f"{outline.title}.", *(paragraph.text for paragraph in outline.headline), grid.key])
    starts = range(0, len(grid.rows), _MOST_ROWS)
    return "\n".join(_float(grid, start, part, caption) for part in grid.parts(_MOST_COLUMNS) for start in starts)


def escaped(text: str) -> str:
    """Text that TeX sets as typed."""
    text = _ENCODER.unicode_to_latex(plain(text)).replace("|", r"{\textbar}").replace("[", "{[}")
    return _LIGATURES.sub("{}", text)


def _float(grid: Grid, first_row: int, part: range, caption: str) -> str:
    widths = [_NAME_WIDTH, *[(1 - _NAME_WIDTH) / len(part) - _GAP] * len(part)]
    layout = rf"@{{\hspace{{{_GAP}\linewidth}}}}".join(rf"p{{{width:.3f}\linewidth}}" for width in widths)
    head = ["", *(rf"\textbf{{{escaped(grid.columns[at][0])}}}\newline {grid.columns[at][1]}" for at in part)]
    body = [
        [rf"\textbf{{{escaped(row.name)}}}", *(_cell(row.cells[at]) for at in part)]
        for row in grid.rows[first_row : first_row + _MOST_ROWS]
    ]
    lines = [" &\n".join(rf"\raggedright {cell}" for cell in row) + r" \tabularnewline\hline" for row in [head, *body]]
    opening = [
        r"\begin{table*}[tp]",
        r"\scriptsize\renewcommand{\arraystretch}{1.3}",
        rf"\begin{{tabular}}{{@{{}}{layout}@{{}}}}\hline",
    ]
    return "\n".join([*opening, *lines, r"\end{tabular}", rf"\caption{{{escaped(caption)}}}", r"\end{table*}", ""])


def _cell(cell: GridCell) -> str:
    terms = ", ".join(wording.term(term.word, term.documents, term.may_be_chance) for term in cell.terms)
    parts = [rf"\textbf{{{escaped(terms)}}}" if terms else rf"\textit{{{wording.NOTHING_OWN}}}"]
    for quote in cell.quotes[:1]:
        text = escaped("".join(piece for piece, _ in quote.pieces))
        source = " · ".join(shorten(part, 45) for part in quote.source.split(" · "))
        parts.append(rf"``{{}}{text}{{}}'' \textit{{({escaped(source)})}}")
    return "\\newline\n".join(parts)
