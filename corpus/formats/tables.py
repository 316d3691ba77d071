"""The rows of delimited text, workbooks, Parquet files and DataFrames, as records."""

import csv
import itertools
import re
import warnings
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ..errors import InputError
from ..sources.aliases import field_key
from ..sources.fields import as_text, find_column, has_text_column, list_names, text_columns
from ..text.repairs import ends_sentence
from . import limits
from .bibliography.labelled import records_of

_DELIMITERS = ",\t;|"
_HEADER_ROWS = 50  # how far down the header may be
_SAMPLE_LINES = 2000
_MAX_HEADER_CHARACTERS = 100_000


@dataclass(frozen=True)
class Broken:
    """Stands for a record that cannot be parsed."""

    reason: str


@dataclass(frozen=True)
class Table:
    """Column names, and records with the words that locate each: "line 7"."""

    names: list[str]
    records: Iterable[tuple[str, dict[str, Any] | Broken]]


def looks_like_table(head: str) -> bool:
    """Whether text under another extension opens with a header and a row to match. Prose has commas too."""
    lines = head.splitlines(keepends=True)[:200]
    if not re.search(r'(?im)(?:^|[,\t;|])[ "]*(?:text|abstract(?: note)?|ab)[ "]*(?:[,\t;|]|$)', "".join(lines[:10])):
        return False
    index, delimiter, names = _find_header(lines, None, None)
    if len(names) < 2 or not has_text_column(names, None) or max(map(len, names)) > 60:
        return False
    if find_column(names, "group"):
        return True
    below = [line for line in lines[index + 1 :] if line.strip()] or [""]
    widths = {len(next(_reader(below, delimiter))), below[0].count(delimiter) + 1}  # with quoting, and without
    is_regular = bool(widths & {len(names), len(names) + 1})
    return is_regular and (delimiter == "\t" or f"{delimiter} " not in lines[index])


def delimited_table(
    lines: Iterator[str], text_field: str | None, group_field: str | None, notify: Callable[[str], None] | None = None
) -> Table:
    """CSV with any usual separator, below any title rows."""
    sample = list(itertools.islice(lines, _SAMPLE_LINES))
    index, delimiter, names = _find_header(sample, text_field, group_field)
    quoting = csv.QUOTE_NONE if _is_unquoted(sample[index:], delimiter, len(names)) else csv.QUOTE_MINIMAL
    if _has_a_field_a_row(line.partition(delimiter)[0].strip('" ') for line in sample):
        return _transposed(_reader(itertools.chain(sample, lines), delimiter))
    typed: list[str] = []  # the lines of the row at hand
    source = (typed.append(line) or line for line in itertools.chain(sample[index:], lines))  # type: ignore[func-returns-value]
    reader = _reader(source, delimiter, quoting=quoting, strict=True)
    needed = [*text_columns(names, text_field), *find_column(names, group_field or "group")]
    last_needed = max(map(names.index, needed), default=len(names))

    def rows() -> Iterator[tuple[str, Sequence[Any] | Broken]]:
        extra: list[str] = []
        while True:
            place = f"line {index + reader.line_num + 1}"
            typed.clear()
            try:
                cells = next(reader)
                is_long = needed and "".join(cells[len(names) :]).strip()
                if is_long and _is_whole(cells[last_needed:], "".join(typed), delimiter, last_needed < len(names) - 1):
                    cells = cells[: last_needed + 1]
                    extra.append(place)
                yield place, cells
            except StopIteration:
                if extra and notify:
                    more = f" and {len(extra) - 1:,} more" * (len(extra) > 1)
                    notify(
                        f"{extra[0]}{more}: more cells than the header; those after {names[last_needed]!r} are left out"
                    )
                return
            except csv.Error as error:
                yield place, Broken(f"a quotation mark is never closed, or is not doubled inside its cell ({error})")

    return _table(names, itertools.islice(rows(), 1, None))


def workbook_table(path: Path, sheet: str | None, text_field: str | None, group_field: str | None) -> Table:
    """The one worksheet that has a text column, or the one named."""
    limits.check_archive(path)
    sheets = _worksheets(path)
    if sheet is not None:
        named = {name: rows for name, rows in sheets.items() if field_key(name) == field_key(sheet)}
        if not named:
            raise InputError(f"{path}: no worksheet {sheet!r}. The sheets are: {list_names(sheets)}")
        sheets = named
    for rows in sheets.values():
        if _has_a_field_a_row(cells[0] for _, cells in rows[:_SAMPLE_LINES]):
            return _transposed(cells for _, cells in rows)
    headers = {
        name: max(range(min(len(rows), _HEADER_ROWS)), key=lambda i: _rank(rows[i][1], text_field, group_field))
        for name, rows in sheets.items()
        if rows
    }
    fitting = [name for name, index in headers.items() if has_text_column(sheets[name][index][1], text_field)]
    if len(fitting) > 1:
        raise InputError(f"{path}: the sheets {list_names(fitting)} each have a text column. Choose one with --sheet")
    if not headers:
        return Table([], [])
    chosen = (fitting or list(headers))[0]
    (_, names), *rows = sheets[chosen][headers[chosen] :]
    return _table(names, rows, has_separators=False)


def parquet_table(path: Path) -> Table:
    import pyarrow
    from pyarrow import parquet

    def records() -> Iterator[tuple[str, dict[str, Any]]]:
        try:
            with parquet.ParquetFile(path) as file:
                rows = (row for batch in file.iter_batches(1024) for row in batch.to_pylist())
                for number, row in enumerate(rows, 1):
                    yield f"row {number}", {name: "" if value is None else value for name, value in row.items()}
        except (pyarrow.ArrowException, OSError, UnicodeError) as error:
            raise InputError(f"{path}: a damaged Parquet file ({error})") from None

    try:
        return Table(parquet.read_schema(path).names, records())
    except (pyarrow.ArrowException, OSError, UnicodeError) as error:
        raise InputError(f"{path}: damaged, or not a Parquet file ({error})") from None


def frame_table(frame: Any) -> Table:
    """A pandas DataFrame. Its index gives the ids, unless a column does."""
    names = [str(name) for name in frame.columns]
    levels = [name for name in frame.index.names if name is not None and name not in frame.columns]
    if levels:
        frame = frame.reset_index(level=levels).set_axis(frame.index)
        names = [str(name) for name in frame.columns]
    rows = ((as_text(label), cells) for label, *cells in frame.itertuples(name=None))
    if find_column(names, "id"):
        return _table(names, ((f"row {label}", cells) for label, cells in rows))
    return _table([*names, "id"], ((f"row {label}", [*cells, label]) for label, cells in rows))


def _table(
    header: Sequence[str], rows: Iterable[tuple[str, Sequence[Any] | Broken]], has_separators: bool = True
) -> Table:
    names = [name.strip().lstrip("\ufeff") or f"column {number}" for number, name in enumerate(header, 1)]
    if {"UT", "TI", "ID"} <= set(names):  # in Web of Science, ID is not an identifier
        names[names.index("ID")] = "Keywords Plus"
    width = max((number for number, name in enumerate(header, 1) if name.strip()), default=0)

    def records() -> Iterator[tuple[str, dict[str, Any] | Broken]]:
        for place, cells in rows:
            if isinstance(cells, Broken):
                yield place, cells
            elif has_separators and any(str(cell).strip() for cell in cells[len(names) :]):
                reason = (
                    f"{len(cells)} cells where the header has {width}; a cell that holds the separator needs quotes"
                )
                yield place, Broken(reason)
            elif any(not isinstance(cell, str) or cell.strip() for cell in cells) and not _is_header(cells, names):
                filled = ("" if cell is None else cell for cell in cells[: len(names)])
                yield place, dict(itertools.zip_longest(names, filled, fillvalue=""))

    return Table(names, records())


def _is_whole(cells: list[str], typed: str, delimiter: str, has_spare_columns: bool) -> bool:
    """Whether a long row has no stray separator up to the last column that matters, with which `cells` opens."""
    unquoted = re.sub(r'"(?:[^"]|"")*+"', '"', typed)
    if not cells or f"{delimiter} " in unquoted and delimiter != "\t":
        return False
    is_quoted = '"' in unquoted.split(delimiter)
    return is_quoted or (ends_sentence(cells[0]) and (has_spare_columns or not ends_sentence(cells[1])))


def _has_a_field_a_row(first_cells: Iterable[str]) -> bool:
    """Embase can export each record as a run of rows, a field's name and its values in each."""
    return {"TITLE", "AUTHOR NAMES", "ABSTRACT"} <= set(first_cells)


def _transposed(rows: Iterable[Sequence[str]]) -> Table:
    records = list(records_of((row[0], "; ".join(filter(None, row[1:]))) for row in rows if row and row[0]))
    names = list(dict.fromkeys(name for record in records for name in record))
    return Table(names, [(f"record {number}", dict(record)) for number, record in enumerate(records, 1)])


def _is_header(cells: Sequence[Any], names: list[str]) -> bool:
    """Joined exports repeat their header."""
    pairs = zip(cells, names, strict=False)
    return len(cells) > 1 and all(isinstance(cell, str) and cell.strip('\ufeff" ') == name for cell, name in pairs)


def _reader(lines: Iterable[str], delimiter: str, **dialect: Any) -> Any:
    csv.field_size_limit(max(csv.field_size_limit(), limits.MAX_FILE_BYTES))
    return csv.reader(lines, delimiter=delimiter, skipinitialspace=True, **dialect)


def _rank(cells: Sequence[str], text_field: str | None, group_field: str | None) -> tuple[bool, bool, int]:
    """How much a row looks like the header. Of equals, the first is taken."""
    names = [cell for cell in cells if cell.strip() and len(cell) < 200]
    has_text = has_text_column(names, text_field)
    return has_text, bool(find_column(names, group_field or "group")), min(len(names), 2) if has_text else len(names)


def _find_header(lines: list[str], text_field: str | None, group_field: str | None) -> tuple[int, str, list[str]]:
    """The header's line, the separator, and the column names."""
    head = [line[:_MAX_HEADER_CHARACTERS] for line in lines]
    filled = list(
        itertools.islice((i for i, line in enumerate(head) if line.strip(_DELIMITERS + ' "\n')), _HEADER_ROWS)
    )
    candidates = [
        (index, delimiter, next(_reader(head[index : index + 3], delimiter)))
        for index in filled
        for delimiter in _DELIMITERS
    ]

    def rank(candidate: tuple[int, str, list[str]]) -> tuple[Any, ...]:
        index, delimiter, cells = candidate
        has_text, has_group, size = _rank(cells, text_field, group_field)
        # With no known name to go by, it is the first row of several short cells.
        is_plausible = size > 1 and max(map(len, cells)) < 60
        return (has_text, has_group, size if has_text else is_plausible, -index, len(cells))

    return max(candidates, key=rank, default=(0, ",", []))


def _is_unquoted(lines: list[str], delimiter: str, width: int) -> bool:
    """Tab-separated exports often quote nothing, so that a cell may open with a quotation mark."""
    filled = [line for line in lines if line.strip()]
    if delimiter != "\t" or not all(line.count("\t") in (width - 1, width) for line in filled):
        return False
    if filled[0].lstrip("\ufeff").startswith("PT\tAU\t") and '\t"' not in "".join(filled):
        return True
    try:
        return sum(1 for _ in _reader(filled, "\t", strict=True)) != len(filled)
    except csv.Error:
        return True


def _worksheets(path: Path) -> dict[str, list[tuple[str, list[str]]]]:
    """The rows that are not empty, for each visible sheet."""
    import openpyxl
    from openpyxl.utils.escape import unescape

    def shown(cell: Any) -> str:
        text = unescape(as_text(cell.value))
        is_padded = text.isdigit() and cell.data_type == "n" and set(cell.number_format or "") == {"0"}
        return text.zfill(len(cell.number_format)) if is_padded else text.replace("\r\n", "\n")

    sheets = {}
    try:
        with path.open("rb") as file, warnings.catch_warnings():
            warnings.simplefilter("ignore")  # about styles and extensions that openpyxl would not save
            book = openpyxl.load_workbook(file, read_only=True, data_only=True, keep_links=False)
            for sheet in (sheet for sheet in book.worksheets if sheet.sheet_state == "visible"):
                sheet.reset_dimensions()  # some programs declare one cell, others a million
                rows = ((f"row {number}", list(map(shown, row))) for number, row in enumerate(sheet.iter_rows(), 1))
                sheets[sheet.title] = [(place, cells) for place, cells in rows if "".join(cells).strip()]
            book.close()
    except Exception as error:  # openpyxl fails on damaged files in ways that it does not document
        raise InputError(f"{path}: a damaged workbook ({type(error).__name__}: {error})") from None
    return sheets
