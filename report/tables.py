"""Results as one CSV table, in which the `kind` column says what each row is."""

import csv
import io
from typing import Any

from .escaping import csv_cell
from .sections import Outline, walk


def as_csv(outline: Outline) -> str:
    """Every block's records, then the skipped sources."""
    records = [record for block in walk([*outline.headline, *outline.blocks]) for record in block.records]
    records += [{"kind": "skipped", "document": entry["source"], "text": entry["reason"]} for entry in outline.skipped]
    out = io.StringIO()
    writer = csv.writer(out, lineterminator="\n")
    writer.writerow(outline.columns)
    writer.writerows([_cell(record.get(column)) for column in outline.columns] for record in records)
    return out.getvalue()


def _cell(value: Any) -> Any:
    if isinstance(value, str):
        return csv_cell(value)
    return float(f"{value:.6g}") if isinstance(value, float) else value
