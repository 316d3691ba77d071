"""An outline as Markdown (CommonMark with pipe tables)."""

from collections.abc import Iterator

from . import sections, wording
from .escaping import markdown
from .facts import Wording, Wordings
from .sections import Grid, GridCell, GridRow, Outline, OutlineBlock, Quote, Section, TextTable, walk

_TAGS = {"disputed": "strong", "added": "ins", "dropped": "del"}  # unlike asterisks, these close after punctuation
_MOST_COLUMNS = 4


def as_markdown(outline: Outline) -> str:
    remarks = {"Skipped": wording.skipped_lines(outline.skipped), "Notices": outline.notices}
    closing = [Section(title, [sections.Lines(lines)]) for title, lines in remarks.items() if lines]
    blocks = walk([*outline.headline, *outline.blocks, *outline.footnotes, *closing])
    return "\n\n".join([f"# {markdown(outline.title)}", *(text for block in blocks for text in _texts(block))]) + "\n"


def _texts(block: OutlineBlock) -> Iterator[str]:
    match block:
        case Section():
            yield f"## {markdown(block.title)}" + (f" ({markdown(block.note)})" if block.note else "")
        case sections.Paragraph():
            yield f"> **{markdown(block.text)}**" if block.tone == "warning" else markdown(block.text)
        case Grid():
            yield from (_grid(block, part) for part in block.parts(_MOST_COLUMNS))
            yield markdown(block.key)
            yield from (text for inner in walk(block.quote_sections(first=1)) for text in _texts(inner))
        case TextTable():
            yield _table(block)
        case sections.Words():
            yield markdown(", ".join(block.words))
        case sections.Lines():
            yield "\n".join(f"- {markdown(line.strip())}" for line in block.lines)
        case Wordings():
            yield "\n".join(map(_wording, block.wordings))
        case sections.Quotes():
            bullets = (f"{number}. " if block.numbered else "- " for number in range(1, len(block.quotes) + 1))
            yield "\n".join(bullet + _quote(quote) for bullet, quote in zip(bullets, block.quotes, strict=True))


def _grid(grid: Grid, part: range) -> str:
    head = [grid.corner, *(markdown("{} ({})".format(*grid.columns[at])) for at in part)]
    body = ([f"**{markdown(row.name)}**", *(_cell(row, row.cells[at]) for at in part)] for row in grid.rows)
    return "\n".join(f"| {' | '.join(row)} |" for row in [head, ["---"] * len(head), *body])


def _cell(row: GridRow, cell: GridCell) -> str:
    quotes = map(_quote, cell.quotes[:1]) if row.is_quoted else []
    return "<br>".join([*(markdown(term.text) for term in cell.terms), *quotes]) or f"*{row.empty}*"


def _table(table: TextTable) -> str:
    rule = ["---" if at in table.text_columns else "---:" for at in range(len(table.columns))]
    header, *body = (map(markdown, row) for row in [table.columns, *table.rows])
    return "\n".join(f"| {' | '.join(row)} |" for row in [header, rule, *body])


def _quote(quote: Quote) -> str:
    # Emphasis that begins or ends in punctuation may not close, and would leave its asterisks in the quote.
    text = "".join(
        f"**{markdown(piece)}**" if marked and piece[:1].isalnum() and piece[-1].isalnum() else markdown(piece)
        for piece, marked in quote.pieces
    ).replace("****", "")  # between two marked pieces
    label = f"*{markdown(quote.label)}:* " if quote.label else ""
    return label + text.strip() + (f" *({markdown(quote.source)})*" if quote.source else "")


def _wording(one: Wording) -> str:
    if one.folded:
        return f"- *{markdown(one.folded)}*"
    text = "".join(
        f"<{_TAGS[mark]}>{markdown(piece)}</{_TAGS[mark]}>" if mark in _TAGS else markdown(piece)
        for piece, mark in one.pieces
    )
    return "\n  - ".join([f"- {text.strip()} *({markdown(one.source)})*", *map(markdown, one.notes)])
