"""The records of JSON Lines, JSON and CSL-JSON files, and of lists of dictionaries."""

import itertools
import json
import re
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from ..documents import Document, Skipped
from ..errors import InputError
from ..sources.aliases import field_key
from ..sources.fields import as_text, text_columns
from ..text.repairs import word_set
from . import limits
from .bibliography.records import record as citation
from .file import InputFile
from .tables import Broken, InputTable

_DECODER = json.JSONDecoder(strict=False)  # tabs and line ends inside strings are common, and unambiguous
_BETWEEN_VALUES = re.compile(r"[\s\ufeff]*")
_ENVELOPES = word_set("data results items message resultList result search-results entry response docs")
_JSON_OPENING = re.compile(r'\s*(?:\[\s*)?\{\s*"[^"\n]*"\s*:')
_LIST_OF_ITEMS = re.compile(r'\s*(?:\{\s*"items"\s*:\s*)?\[\s*\{')
_CSL_FIELD = re.compile(r'"(?:date-parts|container-title|citation-key)"\s*:|"author"\s*:\s*\[\s*\{[^{}]*"family"')
_CSL_TYPE = re.compile(r'"type"\s*:\s*"(?:article(?:-journal|-magazine|-newspaper)?|paper-conference|book|chapter)"')
_SAMPLE_RECORDS = 1000
_MAX_FLATTENED_DEPTH = 4

Located = tuple[str, Any]


def looks_like_json(head: str, named: str) -> bool:
    is_likely = named in ("json", "table", "xlsx", "parquet", "text", "markdown") or re.search('"text"|"abstract', head)
    return bool(_JSON_OPENING.match(head) and is_likely)


def looks_like_csl(head: str, named: str) -> bool:
    if not _LIST_OF_ITEMS.match(head) or '"type"' not in head or re.search('"(?:abstract_inverted|message-type)', head):
        return False
    return bool(_CSL_FIELD.search(head) or (_CSL_TYPE.search(head) and '"abstract"' in head and '"text"' not in head))


def read_csl(file: InputFile) -> Iterator[Document | Skipped]:
    """Read CSL-JSON, as Zotero and Pandoc write it."""
    for number, (place, item) in enumerate(read_json(file).records, 1):
        if isinstance(item, Broken):
            if place.startswith("line"):
                raise InputError(f"{file.path}: {place}: {item.reason}")
            yield Skipped(f"{file.path}#{number}", item.reason)
        else:
            fields = {name.lower(): as_text(value) for name, value in item.items()}
            # Pandoc cites by the id. Zotero puts a web address there.
            fields["key"] = fields.get("citation-key") or ("" if "/" in (key := fields.get("id", "")) else key)
            fields["authors"] = fields.pop("author", "")
            yield citation(file.path, fields.get("citation-key") or number, fields)


def read_json(file: InputFile) -> InputTable:
    values, text_field = _values(file.lines()), file.text_field
    opening = list(itertools.islice(values, 2))
    found: Iterable[Located] = itertools.chain(opening, values)
    is_lone = len(opening) == 1 and (isinstance(opening[0][1], list) or _page(opening[0][1], text_field) is None)
    if is_lone and (records := _unwrapped(opening[0][1], text_field)) is not None:
        found = ((f"record {number}", record) for number, record in enumerate(records, 1))
    return record_table(_unpaged(found, text_field))


def _unpaged(values: Iterable[Located], text_field: str | None) -> Iterator[Located]:
    """Yield the records of a service's replies, which may follow one another page by page."""
    for place, value in values:
        if (records := _page(value, text_field)) is None:
            yield place, value
        else:  # a service answers null for a paper that it does not know
            yield from ((f"{place}, record {number}", record or {}) for number, record in enumerate(records, 1))


def _page(value: Any, text_field: str | None) -> list[Any] | None:
    if isinstance(value, list) and all(item is None or isinstance(item, dict) for item in value):
        return value
    if not isinstance(value, dict) or _ENVELOPES.isdisjoint(value) or text_columns(list(value), text_field):
        return None
    if isinstance(names := value.get("columns"), list) and isinstance(rows := value.get("data"), list):
        return [dict(zip(names, row, strict=False)) if isinstance(row, list) else row for row in rows]  # from pandas
    if len(value) > 1 and all(isinstance(part, list) for part in value.values()):  # groups, whatever their names
        return None
    for name in sorted(_ENVELOPES.intersection(value)):
        if (records := _page(value[name], text_field)) is not None:
            return records
    return [value["message"]] if value.get("message-type") == "work" else None


def record_table(values: Iterable[Located]) -> InputTable:
    """Make a table of records. They need not have the same fields, so the first thousand give the column names."""
    records = ((place, _record(value)) for place, value in values)
    sample = list(itertools.islice(records, _SAMPLE_RECORDS))
    names: dict[str, list[str]] = {}
    for keys in dict.fromkeys(tuple(record) for _, record in sample if not isinstance(record, Broken)):
        spellings: dict[str, list[str]] = {}
        for key in keys:
            spellings.setdefault(field_key(key), []).append(key)
        # "Text" here and "text" there are one field. Both in one record are two.
        names |= {key: found for key, found in spellings.items() if len(found) > len(names.get(key, ()))}
    return InputTable([name for found in names.values() for name in found], itertools.chain(sample, records))


def _values(lines: Iterator[str]) -> Iterator[Located]:
    filled = ((number, line) for number, line in enumerate(lines, 1) if not line.isspace())
    opening = list(itertools.islice(filled, 2))
    if all(line.lstrip("\ufeff \t").startswith("{") and len(line.strip()) > 1 for _, line in opening):
        for number, line in itertools.chain(opening, filled):
            yield from _parse(line.rstrip().removesuffix(","), number)
        return
    parts, size, reached = [], 0, 1
    for number, line in itertools.chain(opening, filled):
        parts.append("\n" * (number - reached) + line)
        size, reached = size + len(line), number + 1
        if size > limits.MAX_FILE_BYTES:
            limit = limits.megabytes(limits.MAX_FILE_BYTES)
            yield f"line {number}", Broken(f"above the size limit of {limit} for JSON; JSON Lines has none")
            return
    yield from _parse("".join(parts), 1)


def _parse(text: str, line: int) -> Iterator[Located]:
    """Yield the JSON values that follow one another in `text`, which starts on `line`."""
    position = counted = 0
    while (gap := _BETWEEN_VALUES.match(text, position)) and gap.end() < len(text):
        line, counted = line + text.count("\n", counted, gap.end()), gap.end()
        try:
            value, position = _DECODER.raw_decode(text, gap.end())
        except json.JSONDecodeError as error:
            line += text.count("\n", counted, error.pos)
            value = Broken(f"not valid JSON at column {error.colno}: {error.msg.removesuffix(' at')}")
        except RecursionError:
            value = Broken(limits.TOO_DEEP)
        except ValueError as error:  # a number of thousands of digits
            value = Broken(f"not valid JSON: {error}")
        yield f"line {line}", value
        if isinstance(value, Broken):
            return


def _unwrapped(value: Any, text_field: str | None) -> Iterable[Any] | None:
    """Return the records in a file's only value. None if that value is itself a record."""
    if isinstance(value, list):
        return ({} if item is None else item for item in value)
    if not isinstance(value, dict) or not value:
        return None
    parts = list(value.values())
    if text_columns(list(value), text_field):
        if len(parts) > 1 and all(isinstance(part, list) and len(part) == len(parts[0]) for part in parts):
            return (dict(zip(value, row, strict=True)) for row in zip(*parts, strict=True))
        if all(isinstance(part, dict) for part in parts):  # what pandas writes by default
            return ({name: column.get(row) for name, column in value.items()} for row in parts[0])
        return None
    lists = [part for part in parts if isinstance(part, list) and part and isinstance(part[0], dict)]
    if len(lists) == 1:
        return lists[0]
    if all(isinstance(part, list) for part in parts):
        return (_with(item, "group", group) for group, items in value.items() for item in items)
    if all(isinstance(part, dict) for part in parts):
        return (_with(record, "id", key) for key, record in value.items())
    return None


def _with(item: Any, name: str, value: str) -> Any:
    record = {"text": item} if isinstance(item, str) else item
    return {name: value} | record if isinstance(record, dict) else record


def _record(value: Any) -> dict[str, Any] | Broken:
    if isinstance(value, Broken):
        return value
    if isinstance(value, dict):  # Semantic Scholar's lists of citations
        value = value.get("citingPaper") or value.get("citedPaper") or value
    if isinstance(value, str):
        return {"text": value}
    if not isinstance(value, Mapping):
        return Broken(f"not a record with named fields, but {json.dumps(value, default=str)[:30]}")
    return _flattened(value, "", _MAX_FLATTENED_DEPTH)


def _flattened(record: Mapping[Any, Any], prefix: str, depth: int) -> dict[str, Any]:
    """Nested fields are named with dots: "meta.year"."""
    flat: dict[str, Any] = {}
    for name, value in record.items():
        if isinstance(value, dict) and depth and name != "abstract_inverted_index":
            flat |= _flattened(value, f"{prefix}{name}.", depth - 1)
        else:
            flat[f"{prefix}{name}"] = value
    return flat
