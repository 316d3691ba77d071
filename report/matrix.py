"""The evidence matrix as a CSV file or a workbook."""

import csv
import io
import textwrap
import zipfile
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Any

from ..results.comparison import Comparison
from .escaping import csv_cell, plain, shorten
from .outlines import outline

if TYPE_CHECKING:
    import pandas as pd

_ENTRY_COLUMNS = ["aspect", "term", "direction", "probability", "sentence", "page"]
_CITATION_COLUMNS = ["title", "authors", "year", "doi", "pmid", "key"]
_SHEET_ROWS, _CELL_CHARACTERS = 1_048_576, 32_767  # Excel's limits
_WIDEST_COLUMN = 60  # characters


def matrix_file(comparison: Comparison, papers: "pd.DataFrame", entries: "pd.DataFrame", suffix: str) -> bytes:
    """Return the contents of a ".csv" or ".xlsx" file, from `comparison.documents()` and `comparison.evidence()`.

    The CSV has an entry a row with its paper's citation, and one row for a paper without entries. The workbook has the
    sheets Table, Papers and Entries.
    """
    if suffix.lower() == ".csv":
        return _as_csv(papers, entries)
    if len(entries) >= _SHEET_ROWS:
        raise ValueError(f"a worksheet cannot hold the matrix's {len(entries):,} entries; save it as .csv")
    return _as_workbook(comparison, papers, entries)


def _as_csv(papers: "pd.DataFrame", entries: "pd.DataFrame") -> bytes:
    columns = ["document", "group", *(name for name in _CITATION_COLUMNS if name in papers)]
    cited = papers[columns].drop_duplicates(columns[:2])
    table = cited.merge(entries[[*columns[:2], *_ENTRY_COLUMNS]], "left", columns[:2])
    out = io.StringIO()
    rows = ([csv_cell(value) if isinstance(value, str) else value for value in row] for row in _rows(table))
    csv.writer(out).writerows(rows)
    return out.getvalue().encode("utf-8-sig")  # without the mark, Excel takes it for a legacy encoding


def _as_workbook(comparison: Comparison, papers: "pd.DataFrame", entries: "pd.DataFrame") -> bytes:
    from openpyxl import Workbook
    from openpyxl.writer.excel import ExcelWriter

    book, whole = Workbook(write_only=True), outline(comparison)
    if whole.grid:
        _add_sheet(book, "Table", whole.grid.as_rows(), whole.caption)
    _add_sheet(book, "Papers", list(_rows(papers)))
    _add_sheet(book, "Entries", list(_rows(entries)))
    out = io.BytesIO()
    with zipfile.ZipFile(out, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("differentia.xml", "<matrix/>")  # by which a later run knows that it may replace the file
        ExcelWriter(book, archive).save()
    return out.getvalue()


def _rows(table: "pd.DataFrame") -> Iterator[Sequence[Any]]:
    """The header and the rows, with None for a missing value and rounded probabilities."""
    yield [str(name) for name in table.columns]
    for row in table.astype(object).where(table.notna(), None).itertuples(index=False):
        yield [(int(v) if v.is_integer() else round(v, 3)) if isinstance(v, float) else v for v in row]


def _add_sheet(book: Any, name: str, rows: Sequence[Sequence[Any]], caption: str = "") -> None:
    """A sheet with a caption is to be read, and its cells wrap. One without is to be sorted and filtered."""
    from openpyxl.cell import WriteOnlyCell
    from openpyxl.styles import Alignment, Font
    from openpyxl.utils import get_column_letter

    sheet = book.create_sheet(name)
    sheet.freeze_panes = "B2"
    for number, column in enumerate(zip(*rows[:100], strict=True), 1):
        longest = max(len(line) for value in column for line in str(value or "").split("\n"))
        sheet.column_dimensions[get_column_letter(number)].width = min(longest + 4, _WIDEST_COLUMN)
    if not caption:
        sheet.auto_filter.ref = f"A1:{get_column_letter(len(rows[0]))}{len(rows)}"

    def cell(value: Any, is_head: bool = False, wraps: bool = bool(caption)) -> Any:
        if not isinstance(value, str):
            return value
        lines = value.split("\n") if wraps else [value]
        made = WriteOnlyCell(sheet, shorten("\n".join(map(plain, lines)), _CELL_CHARACTERS))
        made.data_type = "s"  # or "=..." would be a formula, and "#N/A" an error
        if is_head:
            made.font = Font(bold=True)
        if wraps:
            made.alignment = Alignment(wrap_text=True, vertical="top")
        return made

    for number, row in enumerate(rows):
        sheet.append([cell(value, is_head=not number) for value in row])
    if caption:
        sheet.append([])
        for line in textwrap.wrap(caption, 2 * _WIDEST_COLUMN):
            sheet.append([cell(line, wraps=False)])
