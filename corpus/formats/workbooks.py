"""Excel workbooks."""

import re
import warnings
from dataclasses import replace
from functools import reduce
from pathlib import Path
from typing import Any, NamedTuple

import openpyxl
from openpyxl.utils import range_boundaries
from openpyxl.utils.escape import unescape

from ..errors import InputError
from ..sources.aliases import field_key
from ..sources.fields import as_text, find_column, list_names, text_columns
from ..text.repairs import superscript
from . import limits
from .file import InputFile
from .json_records import record_table
from .tables import HEADER_ROWS, SAMPLE_ROWS, InputTable, has_a_field_a_row, header_rank, table_of, transposed

_MERGED_RANGE = re.compile(rb"""mergeCell ref=["']([A-Z]+\d+:[A-Z]+\d+)""")


class _Sheet(NamedTuple):
    rows: dict[int, list[str]]  # those that are not empty, by number
    merged: list[tuple[int, int, int, int]]  # first column, first row, last column, last row


def read_workbook(file: InputFile) -> InputTable:
    """Read the sheets that were named, or else those with a text column. Each of several sheets is a group."""
    limits.check_archive(file.path)
    sheets = _chosen(_worksheets(file.path), file)
    tables = {name: _table(sheet, file) for name, sheet in sheets.items() if sheet.rows}
    fitting = {name: table for name, table in tables.items() if text_columns(table.names, file.text_field)}
    if len(fitting) > 1:
        return _joined(fitting, file)
    if not tables:
        return InputTable([], [])
    name = max(fitting or tables, key=lambda name: sum(map(len, sheets[name].rows.values())))
    return replace(tables[name], part=f": sheet {name!r}" * (len(tables) > 1 and not fitting))


def _chosen(sheets: dict[str, _Sheet], file: InputFile) -> dict[str, _Sheet]:
    if file.sheet is None:
        return sheets
    names = {field_key(name): name for name in sheets}
    wanted = [file.sheet] if field_key(file.sheet) in names else file.sheet.split(",")
    for name in wanted:
        if field_key(name) not in names:
            raise InputError(f"{file.path}: no worksheet {name!r}. The sheets are: {list_names(sheets)}")
    return {names[key]: sheets[names[key]] for key in map(field_key, wanted)}


def _table(sheet: _Sheet, file: InputFile) -> InputTable:
    rows, numbers = sheet.rows, list(sheet.rows)
    if has_a_field_a_row(rows[number][0] for number in numbers[:SAMPLE_ROWS]):
        return transposed(rows.values())
    header = max(numbers[:HEADER_ROWS], key=lambda number: header_rank(rows[number], file))
    texts = {rows[header].index(name) + 1 for name in text_columns(rows[header], file.text_field)}
    # A merged cell holds for all its rows. A merged text is still one document.
    for column, first, _, last in sheet.merged:
        if column not in texts and len(rows.get(first, ())) >= column:
            for cells in filter(None, map(rows.get, range(first + 1, min(last, numbers[-1]) + 1))):
                cells += [""] * (column - len(cells))
                cells[column - 1] = rows[first][column - 1]
    end = max([header, *(last for _, first, _, last in sheet.merged if first <= header)])  # a header of several rows
    return table_of(rows[header], ((f"row {number}", rows[number]) for number in numbers if number > end))


def _joined(tables: dict[str, InputTable], file: InputFile) -> InputTable:
    """Join several sheets. Each record gets the field "sheet", which is its group unless a column gives one."""
    has_groups = any(find_column(table.names, "group") for table in tables.values())
    by_sheet = field_key(file.group_field or ("group" if has_groups else "sheet")) == "sheet"
    if not by_sheet and file.sheet is None:  # they may be versions of one table
        raise InputError(
            f"{file.path}: the sheets {list_names(tables)} each have a text column. Choose one or several with "
            "--sheet 'A,B', or make each a group with --group-field sheet"
        )
    joined = record_table(
        (f"sheet {name!r}, {place}", record | {"sheet": name} | ({} if has_groups else {"group": name}))
        for name, table in tables.items()
        for place, record in table.records
        if isinstance(record, dict)
    )
    joined.notices.extend(f"sheet {name!r}, {notice}" for name, table in tables.items() for notice in table.notices)
    if file.sheet is None:
        joined.notices.append(f"the sheets {list_names(tables)} are all read; choose among them with --sheet")
    return joined


def _worksheets(path: Path) -> dict[str, _Sheet]:
    """Load every visible sheet."""
    sheets = {}
    try:
        with path.open("rb") as file, warnings.catch_warnings():
            warnings.simplefilter("ignore")  # about styles and extensions that openpyxl would not save
            book = openpyxl.load_workbook(file, read_only=True, data_only=True, keep_links=False, rich_text=True)
            for sheet in (sheet for sheet in book.worksheets if sheet.sheet_state == "visible"):
                sheet.reset_dimensions()  # some programs declare one cell, others a million
                rows = enumerate((list(map(_shown, row)) for row in sheet.iter_rows()), 1)
                with sheet._get_source() as source:  # the read-only mode, which is far quicker, lists no merged cells
                    merged = [range_boundaries(cells.decode()) for cells in _MERGED_RANGE.findall(source.read())]
                sheets[sheet.title] = _Sheet({n: cells for n, cells in rows if "".join(cells).strip()}, merged)
            book.close()
    except Exception as error:  # openpyxl fails on damaged files in ways that it does not document
        raise InputError(f"{path}: a damaged workbook ({type(error).__name__}: {error})") from None
    return sheets


def _with_run(text: str, run: Any) -> str:
    """Add a part of a cell that has its own font: raised text keeps its meaning, and struck-out text goes."""
    font = getattr(run, "font", None)
    if font is not None and font.strike:
        return text
    return text + (superscript(str(run)) if font is not None and font.vertAlign == "superscript" else str(run))


def _shown(cell: Any) -> str:
    text = unescape(reduce(_with_run, cell.value, "") if isinstance(cell.value, list) else as_text(cell.value))
    is_padded = text.isdigit() and cell.data_type == "n" and set(cell.number_format or "") == {"0"}
    return text.zfill(len(cell.number_format)) if is_padded else text.replace("\r\n", "\n")
