"""The tables of `differentia evaluate`."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from ...results.experiments import Cell, Figure, Score, Table
from .. import sections

_CSV_COLUMNS = ("table", "row", "label", "column", "value", "sd", "low", "high")


@dataclass(frozen=True)
class Evaluation:
    """Only its JSON holds the settings and every single score."""

    tables: Sequence[Table]
    scores: Sequence[Score]
    settings: dict[str, Any]

    def to_dict(self) -> dict[str, Any]:
        def rows(table: Table) -> list[dict[str, Any]]:
            values = ([_figures(cell) if isinstance(cell, Figure) else cell for cell in row] for row in table.rows)
            return [dict(zip(table.columns, row, strict=True)) for row in values]

        return {
            "tables": {each.name: {"title": each.title, "rows": rows(each), "note": each.note} for each in self.tables},
            "scores": [score._asdict() for score in self.scores],
            "settings": self.settings,
        }


def evaluation_outline(evaluation: Evaluation) -> sections.Outline:
    part = sections.Part("tables", "Tables", [_section(table) for table in evaluation.tables])
    return sections.Outline("Evaluation", [], [part], _CSV_COLUMNS)


def _section(table: Table) -> sections.Section:
    worded = {at for row in table.rows for at, cell in enumerate(row) if isinstance(cell, str)}
    rows = [[_text(cell) for cell in row] for row in table.rows]
    block = sections.TextTable(table.columns, rows, text_columns=worded, records=list(_records(table)))
    return sections.Section(table.title, [block, *([sections.Paragraph(table.note, "note")] if table.note else [])])


def _records(table: Table) -> Iterator[sections.Record]:
    """One a cell, since the tables' columns differ."""
    for number, (label, *cells) in enumerate(table.rows, 1):
        for column, cell in zip(table.columns[1:], cells, strict=True):
            values = _figures(cell) if isinstance(cell, Figure) else {"value": cell}
            yield {"table": table.name, "row": number, "label": label, "column": column} | values


def _figures(figure: Figure) -> dict[str, Any]:
    return {"value": figure.value, "sd": figure.sd, "low": figure.low, "high": figure.high}


def _text(cell: Cell) -> str:
    if isinstance(cell, str):
        return cell
    if not isinstance(cell, Figure):
        return "n/a" if cell is None else f"{cell:,}"
    style = f"z,.{cell.decimals}f"
    if cell.low is not None:
        return f"{cell.value:+{style}} ({cell.low:{style}} to {cell.high:{style}})"
    if cell.sd is None and 0 < cell.value < 10**-cell.decimals:
        return f"< {10**-cell.decimals:{style}}"
    return f"{cell.value:{style}}" + ("" if cell.sd is None else f" ± {cell.sd:{style}}")
