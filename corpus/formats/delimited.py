"""CSV and other delimited text, with any usual separator and below any title rows."""

import csv
import itertools
import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import Any

from ..sources.fields import find_column, text_columns
from ..text.repairs import ends_sentence
from . import limits
from .file import InputFile
from .tables import (
    HEADER_ROWS,
    SAMPLE_ROWS,
    Broken,
    InputTable,
    Row,
    has_a_field_a_row,
    header_rank,
    table_of,
    transposed,
)

_DELIMITERS = ",\t;|"
_MAX_HEADER_CHARACTERS = 100_000


def looks_like_table(head: str, named: str) -> bool:
    """Whether text under another extension opens with a header and a row to match. Prose has commas too."""
    if named not in ("", "text", "json", "xlsx", "parquet") or "\0" in head:
        return False
    lines = head.splitlines(keepends=True)[:200]
    if not re.search(
        r'(?im)(?:^|[,\t;|]|" )[ "]*(?:text|abstract(?: note)?|ab)[ "]*(?:[,\t;|]|" "|$)', "".join(lines[:10])
    ):
        return False
    index, delimiter, names = _find_header(lines, None)
    if len(names) < 2 or not text_columns(names, None) or max(map(len, names)) > 60:
        return False
    if find_column(names, "group"):
        return True
    below = [line for line in lines[index + 1 :] if line.strip()] or [""]
    widths = {len(next(_reader(below, delimiter))), below[0].count(delimiter) + 1}  # with quoting, and without
    is_regular = bool(widths & {len(names), len(names) + 1})
    return is_regular and (delimiter == "\t" or f"{delimiter} " not in lines[index])


def read_delimited(file: InputFile) -> InputTable:
    lines = file.lines()
    sample = list(itertools.islice(lines, SAMPLE_ROWS))
    index, delimiter, names = _find_header(sample, file)
    if has_a_field_a_row(line.partition(delimiter)[0].strip('" ') for line in sample):
        return transposed(_reader(itertools.chain(sample, lines), delimiter))
    dialect = _quoting(sample[index:], delimiter, len(names))
    if _has_row_names(sample[index:], delimiter, dialect):
        names = ["", *names]
    needed = [*text_columns(names, file.text_field), *find_column(names, file.group_field or "group")]
    last_needed = max(map(names.index, needed), default=len(names))
    typed: list[str] = []  # the lines of the current row
    source = (typed.append(line) or line for line in itertools.chain(sample[index:], lines))  # type: ignore[func-returns-value]
    reader = _reader(source, delimiter, strict=True, **dialect)
    notices: list[str] = []

    def rows() -> Iterator[Row]:
        long_rows: list[str] = []
        while True:
            place = f"line {index + reader.line_num + 1}"
            typed.clear()
            try:
                cells = next(reader)
            except StopIteration:
                break
            except csv.Error as error:
                yield place, Broken(f"a quotation mark is never closed, or is not doubled inside its cell ({error})")
                continue
            if not "".join(cells[len(names) :]).strip():
                yield place, cells
            elif needed and _is_whole(cells[last_needed:], "".join(typed), delimiter, last_needed < len(names) - 1):
                long_rows.append(place)
                yield place, cells[: last_needed + 1]
            else:
                advice = "a cell that holds the separator needs quotes"
                yield place, Broken(f"{len(cells)} cells where the header has {len(names)}; {advice}")
        if long_rows:
            where = long_rows[0] + f" and {len(long_rows) - 1:,} more" * (len(long_rows) > 1)
            notices.append(f"{where}: more cells than the header; those after {names[last_needed]!r} are left out")

    table = table_of(names, itertools.islice(rows(), 1, None))
    notices += table.notices
    return replace(table, notices=notices)


def _reader(lines: Iterable[str], delimiter: str, **dialect: Any) -> Any:
    csv.field_size_limit(max(csv.field_size_limit(), limits.MAX_FILE_BYTES))
    return csv.reader(lines, delimiter=delimiter, skipinitialspace=delimiter != " ", **dialect)


def _find_header(lines: list[str], file: InputFile | None) -> tuple[int, str, list[str]]:
    """Return the header's line, the separator, and the column names."""
    head = [line[:_MAX_HEADER_CHARACTERS] for line in lines]
    filled = (index for index, line in enumerate(head) if line.strip(_DELIMITERS + ' "\n'))
    candidates = [
        (index, delimiter, next(_reader(head[index : index + 3], delimiter)))
        for index in itertools.islice(filled, HEADER_ROWS)
        for delimiter in _DELIMITERS + " " * ('" "' in head[index] and index == 0)  # R separates by spaces
    ]

    def rank(candidate: tuple[int, str, list[str]]) -> tuple[Any, ...]:
        index, _, cells = candidate
        has_text, has_group, size = header_rank(cells, file)
        # With no known name to go by, it is the first row of several short cells.
        is_plausible = size > 1 and max(map(len, cells)) < 60
        return (has_text, has_group, size if has_text else is_plausible, -index, len(cells))

    return max(candidates, key=rank, default=(0, ",", []))


def _quoting(lines: list[str], delimiter: str, width: int) -> dict[str, Any]:
    """Return the options of `csv.reader` for the way in which these lines write a quotation mark inside a cell."""
    filled = [line for line in lines if line.strip()]
    if filled and filled[0].startswith("PT\tAU\t") and '\t"' not in "".join(filled):  # Web of Science
        return {"quoting": csv.QUOTE_NONE}
    is_grid = delimiter == "\t" and all(line.count("\t") in (width - 1, width) for line in filled)
    # R and MySQL write \", and tab-separated exports often quote nothing.
    for dialect in ({}, {"escapechar": "\\"}):
        try:
            if sum(1 for _ in _reader(filled, delimiter, strict=True, **dialect)) == len(filled) or not is_grid:
                return dialect
        except csv.Error as error:
            if "end of data" in str(error) and not is_grid:  # the sample may end inside a cell
                return dialect
    return {"quoting": csv.QUOTE_NONE} if is_grid else {}


def _has_row_names(lines: list[str], delimiter: str, dialect: dict[str, Any]) -> bool:
    """Whether each row opens with a name for which the header has no cell, as R's `write.table` writes them."""
    header, *rows = [cells for cells in _reader(lines, delimiter, **dialect) if cells][:100] or [[]]
    if not rows or any(len(cells) != len(header) + 1 for cells in rows) or not any(cells[-1] for cells in rows):
        return False
    is_marked = lines[1].startswith('"') or (delimiter == "\t" and rows[0][0].isdigit())
    return is_marked and len({cells[0] for cells in rows}) == len(rows)


def _is_whole(cells: list[str], typed: str, delimiter: str, has_spare_columns: bool) -> bool:
    """Whether a long row has no stray separator up to the last column that matters, with which `cells` opens."""
    unquoted = re.sub(r'"(?:[^"]|"")*+"', '"', typed)
    if not cells or f"{delimiter} " in unquoted and delimiter != "\t":
        return False
    is_quoted = '"' in unquoted.split(delimiter)
    return is_quoted or (ends_sentence(cells[0]) and (has_spare_columns or not ends_sentence(cells[1])))
