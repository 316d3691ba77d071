"""The tables of `differentia evaluate` as text, Markdown, CSV or JSON."""

import csv
import io
import json
import sys
from collections.abc import Callable, Sequence
from typing import Any

from rich.cells import cell_len

from ..results.experiments import Cell, Figure, Score, Table
from . import escaping


def print_tables(tables: Sequence[Table], scores: Sequence[Score], settings: dict[str, Any], format: str) -> None:
    """JSON also holds the settings and every single score."""
    if format == "json":
        whole = {
            "tables": {table.name: _as_dict(table) for table in tables},
            "scores": [score._asdict() for score in scores],
            "settings": settings,
        }
        text = escaping.json_text(json.dumps(whole, indent=2, allow_nan=False)) + "\n"
    elif format == "csv":
        text = _csv(tables)
    else:
        text = "\n".join(map(_markdown if format == "markdown" else _text, tables))
    encoding = sys.stdout.encoding or "utf-8"
    sys.stdout.write(text.encode(encoding, "backslashreplace").decode(encoding))


def _as_dict(table: Table) -> dict[str, Any]:
    rows = [dict(zip(table.columns, map(_plain_value, row), strict=True)) for row in table.rows]
    return {"title": table.title, "rows": rows, "note": table.note}


def _plain_value(cell: Cell) -> Any:
    return (
        {"value": cell.value, "sd": cell.sd, "low": cell.low, "high": cell.high} if isinstance(cell, Figure) else cell
    )


def _csv(tables: Sequence[Table]) -> str:
    """One line a cell, since the tables' columns differ."""
    out = io.StringIO()
    writer = csv.writer(out, lineterminator="\n")
    writer.writerow(("table", "row", "label", "column", "value", "sd", "low", "high"))
    for table in tables:
        for number, (label, *cells) in enumerate(table.rows, 1):
            for column, cell in zip(table.columns[1:], cells, strict=True):
                values = (cell.value, cell.sd, cell.low, cell.high) if isinstance(cell, Figure) else (cell, "", "", "")
                line = (table.name, number, label, column, *values)
                writer.writerow([escaping.csv_cell(value) if isinstance(value, str) else value for value in line])
    return out.getvalue()


def _markdown(table: Table) -> str:
    header, *rows = _strings(table, escaping.markdown)
    rule = ["--:" if right else "---" for right in _numeric_columns(table)]
    body = "\n".join(f"| {' | '.join(row)} |" for row in (header, rule, *rows))
    return (
        "\n\n".join(filter(None, (f"### {escaping.markdown(table.title)}", body, escaping.markdown(table.note)))) + "\n"
    )


def _text(table: Table) -> str:
    rows = _strings(table, escaping.plain)
    widths = [max(map(cell_len, column)) for column in zip(*rows, strict=True)]
    lines = [
        "  "
        + "  ".join(cell + " " * (width - cell_len(cell)) for cell, width in zip(row, widths, strict=True)).rstrip()
        for row in rows
    ]
    return "\n".join(filter(None, (escaping.plain(table.title), *lines, escaping.plain(table.note)))) + "\n"


def _numeric_columns(table: Table) -> list[bool]:
    return [not any(isinstance(cell, str) for cell in column) for column in zip(*table.rows, strict=True)]


def _strings(table: Table, escape: Callable[[str], str]) -> list[list[str]]:
    rows: list[Sequence[Cell]] = [table.columns, *table.rows]
    return [[escape(cell) if isinstance(cell, str) else _number(cell) for cell in row] for row in rows]


def _number(cell: int | Figure | None) -> str:
    if not isinstance(cell, Figure):
        return "n/a" if cell is None else f"{cell:,}"
    style = f"z,.{cell.decimals}f"
    if cell.low is not None:
        return f"{cell.value:+{style}} ({cell.low:{style}} to {cell.high:{style}})"
    if cell.sd is None and 0 < cell.value < 10**-cell.decimals:
        return f"< {10**-cell.decimals:{style}}"
    return f"{cell.value:{style}}" + ("" if cell.sd is None else f" ± {cell.sd:{style}}")
