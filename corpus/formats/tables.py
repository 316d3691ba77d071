"""What the readers of tables share: rows as records. Also Parquet files and DataFrames, which need little else."""

import itertools
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

from ..errors import InputError
from ..sources.fields import as_text, find_column, text_columns
from ..text.abstracts import is_placeholder
from .bibliography.labelled import records_of
from .file import InputFile

HEADER_ROWS = 50  # how far down the header may be
SAMPLE_ROWS = 2000
# What Qualtrics and SurveyMonkey write below the names of the columns.
_SURVEY_HEADER = re.compile(r'\{"ImportId".*|Open-Ended Response|Start ?Date|EndDate|Response ?I[Dd]')
_NUMERIC = re.compile(r"\W?\d[\d\W]*(?:T[\d\W]+Z?|[AP]M)?|R_\w+")  # the last is an id of Qualtrics


@dataclass(frozen=True)
class Broken:
    """Stands for a record that cannot be parsed."""

    reason: str


Row = tuple[str, Sequence[Any] | Broken]  # with the words that locate it: "line 7"


@dataclass(frozen=True)
class InputTable:
    """Column names, and records with the words that locate each. `notices` is complete after the last record."""

    names: list[str]
    records: Iterable[tuple[str, dict[str, Any] | Broken]]
    notices: list[str] = field(default_factory=list)
    part: str = ""  # which part of the file it is, for messages: ": sheet 'Data'"


def read_parquet(file: InputFile) -> InputTable:
    import pyarrow
    from pyarrow import parquet

    def rows() -> Iterator[Any]:
        """Yield the names of the columns, and then each row."""
        try:
            with parquet.ParquetFile(file.path) as opened:
                yield opened.schema_arrow.names
                for batch in opened.iter_batches(1024):
                    yield from ({name: "" if v is None else v for name, v in row.items()} for row in batch.to_pylist())
        except (pyarrow.ArrowException, OSError, UnicodeError) as error:
            raise InputError(f"{file.path}: damaged, or not a Parquet file ({error})") from None

    return InputTable(next(read := rows()), ((f"row {number}", row) for number, row in enumerate(read, 1)))


def frame_table(frame: Any) -> InputTable:
    """Read a pandas DataFrame. The ids come from a column, else from the index if it is unique, else from positions."""
    labels = list(map(as_text, frame.index if frame.index.is_unique else range(len(frame))))
    levels = [name for name in frame.index.names if name is not None and name not in frame.columns]
    frame = frame.reset_index(level=levels) if levels else frame
    names = [str(name) for name in frame.columns]
    rows = zip(labels, frame.itertuples(index=False, name=None), strict=True)
    if find_column(names, "id"):
        return table_of(names, ((f"row {label}", cells) for label, cells in rows))
    return table_of([*names, "id"], ((f"row {label}", [*cells, label]) for label, cells in rows))


def table_of(header: Sequence[str], rows: Iterable[Row]) -> InputTable:
    """Name the cells of each row. Empty rows, repeated headers and a survey's further header rows are left out."""
    names = [name.strip().lstrip("\ufeff") or f"column {number}" for number, name in enumerate(header, 1)]
    if {"UT", "TI", "ID"} <= set(names):  # in Web of Science, ID is not an identifier
        names[names.index("ID")] = "Keywords Plus"
    rows = ((place, cells) for place, cells in rows if isinstance(cells, Broken) or not _is_filler(cells, names))
    opening = list(itertools.islice(rows, 20))
    sample = [list(map(as_text, cells)) for _, cells in opening if not isinstance(cells, Broken)]
    extra = next((count for count in (2, 1) if _describes(names, sample[count - 1 :])), 0)

    def record(cells: Sequence[Any]) -> dict[str, Any]:
        filled = ["" if cell is None else cell for cell in cells[: len(names)]]
        return dict(itertools.zip_longest(names, filled, fillvalue=""))

    rows = itertools.chain(opening[extra:], rows)
    table = InputTable(names, ((place, cells if isinstance(cells, Broken) else record(cells)) for place, cells in rows))
    if extra:
        table.notices.append(f"{' and '.join(place for place, _ in opening[:extra])}: taken as part of the header")
    return table


def header_rank(cells: Sequence[str], file: InputFile | None) -> tuple[bool, bool, int]:
    """Score how much a row looks like the header: it names the text, it names the group, it has several cells."""
    names = [cell for cell in cells if cell.strip() and len(cell) < 200]
    has_text = bool(text_columns(names, file.text_field if file else None))
    has_group = bool(find_column(names, file and file.group_field or "group"))
    return has_text, has_group, min(len(names), 2) if has_text else len(names)


def has_a_field_a_row(first_cells: Iterable[str]) -> bool:
    """Whether each record is a run of rows that each hold a field's name and values, as Embase can export them."""
    return {"TITLE", "AUTHOR NAMES", "ABSTRACT"} <= set(first_cells)


def transposed(rows: Iterable[Sequence[str]]) -> InputTable:
    records = list(records_of((row[0], "; ".join(filter(None, row[1:]))) for row in rows if row and row[0]))
    names = list(dict.fromkeys(name for record in records for name in record))
    return InputTable(names, [(f"record {number}", dict(record)) for number, record in enumerate(records, 1)])


def _is_filler(cells: Sequence[Any], names: list[str]) -> bool:
    """Whether a row is empty, or repeats the header as joined exports do."""
    first = cells[0].strip('\ufeff" ') if cells and isinstance(cells[0], str) else ""
    if first and names and first != names[0]:
        return False
    if not any(not isinstance(cell, str) or cell.strip() for cell in cells):
        return True
    pairs = zip(cells, names, strict=False)
    return len(cells) > 1 and all(isinstance(cell, str) and cell.strip('\ufeff" ') == name for cell, name in pairs)


def _describes(names: list[str], rows: list[list[str]]) -> bool:
    """Whether the first of some rows holds the wording or the codes of a survey's questions, and no answers."""
    first, *others = [dict(zip(names, map(str.strip, row), strict=False)) for row in rows] or [{}]
    if any(map(_SURVEY_HEADER.fullmatch, first.values())) or ("Response" in first.values() and not rows[0][0]):
        return True
    questions = [text for name, text in first.items() if re.match(r"Q(?:ID)?\d", name)]
    if len(questions) > 1 and 2 * sum(text.endswith(("?", ":")) for text in questions) > len(questions):
        return True
    # As `csv.Sniffer` judges a header: it has words in every column of numbers or dates.
    numeric = [name for name in first if len(others) > 1 and all(_NUMERIC.fullmatch(r.get(name, "")) for r in others)]
    has_words = all(re.search(r"[^\W\d_]{2}", first[name]) and not is_placeholder(first[name]) for name in numeric)
    return has_words and (len(numeric) > 1 or bool(find_column(numeric, "id")))
