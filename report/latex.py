"""The comparison table as LaTeX to paste into a paper. It needs no package."""

import re
import textwrap
from collections.abc import Iterator

from . import wording
from .escaping import plain, shorten
from .sections import Grid, GridCell, GridRow, Outline

_MOST_COLUMNS = 4
_NAME_WIDTH, _GAP = 0.12, 0.02  # of the line
# A float cannot break, and what does not fit its page is lost. The `article` class has about the smallest page.
_PAGE_CHARACTERS, _PAGE_LINES = 92, 58  # in \scriptsize, beside the heads and the caption
_LIGATURES = re.compile(r"(?<=-)(?=-)|(?<=[!?`])(?=`)|(?<=')(?=')|(?<=,)(?=,)")


def as_latex(outline: Outline) -> str:
    grid = next((block for block in outline.blocks if isinstance(block, Grid)), None)
    if grid is None:
        raise ValueError("LaTeX is for a comparison's table, and this result has none; its notices say why")
    caption = " ".join([f"{outline.title}.", *(paragraph.text for paragraph in outline.headline), grid.key])
    floats = [(rows, part) for part in grid.parts(_MOST_COLUMNS) for rows in _pages(grid, part)]
    captions = [caption, *[f"{outline.title}, continued."] * (len(floats) - 1)]
    return "\n".join(_float(grid, *each, its) for each, its in zip(floats, captions, strict=True))


def escaped(text: str) -> str:
    """Text that TeX sets as typed."""
    from pylatexenc.latexencode import unicode_to_latex

    text = unicode_to_latex(plain(text), replacement_latex_protection="braces-all", unknown_char_warning=False)
    text = text.replace("|", r"{\textbar}").replace("[", "{[}")
    return _LIGATURES.sub("{}", text)


def _pages(grid: Grid, part: range) -> Iterator[list[GridRow]]:
    """The rows, in runs that fit a page."""
    page: list[GridRow] = []
    width, used = int(_PAGE_CHARACTERS * _column_width(part)), 0
    for row in grid.rows:
        cells = [row.cells[at] for at in part]
        lines = 1 + max(sum(len(textwrap.wrap(text, width)) for text in _texts(cell)) for cell in cells)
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
    head = ["", *(rf"\textbf{{{escaped(grid.columns[at][0])}}}\newline {grid.columns[at][1]}" for at in part)]
    body = [[rf"\textbf{{{escaped(row.name)}}}", *(_cell(row.cells[at]) for at in part)] for row in rows]
    lines = [" &\n".join(rf"\raggedright {cell}" for cell in row) + r" \tabularnewline\hline" for row in [head, *body]]
    opening = [
        r"\begin{table*}[tp]",
        r"\scriptsize\renewcommand{\arraystretch}{1.3}",
        rf"\begin{{tabular}}{{@{{}}{layout}@{{}}}}\hline",
    ]
    return "\n".join([*opening, *lines, r"\end{tabular}", rf"\caption{{{escaped(caption)}}}", r"\end{table*}", ""])


def _cell(cell: GridCell) -> str:
    terms, quote, source = map(escaped, _texts(cell))
    first = rf"\textbf{{{terms}}}" if terms else rf"\textit{{{wording.NOTHING_OWN}}}"
    cited = rf"``{{}}{quote}{{}}'' \textit{{({source})}}"
    return f"{first}\\newline\n{cited}" if cell.quotes else first


def _texts(cell: GridCell) -> tuple[str, str, str]:
    """Its terms, its first quote, and that quote's source."""
    terms = ", ".join(wording.term(term.word, term.documents, term.may_be_chance) for term in cell.terms)
    if not cell.quotes:
        return terms, "", ""
    source = " · ".join(shorten(part, 45) for part in cell.quotes[0].source.split(" · "))
    return terms, "".join(piece for piece, _ in cell.quotes[0].pieces), source
