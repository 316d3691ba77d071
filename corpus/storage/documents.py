"""A corpus's documents as flat arrays, made into objects only when asked for."""

import functools
import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, overload

import numpy as np

from ..documents import Document
from ..sources.fields import encodable
from .local_paths import without_folders

_CACHED_TEXTS, _CACHED_RECORDS = 8, 50_000  # more records are decoded anew each time, to bound memory
_ENCODER = json.JSONEncoder(ensure_ascii=False, separators=(",", ":"), default=str)


def describe(document: Document) -> str:
    """Return all of a document but its text and group as JSON. It gets saved, so its source names no folders."""
    d, file = document, (document.source or "").rstrip("0123456789")  # the same for all the rows of a table
    source = d.source and _short_path(file, d.group) + d.source[len(file) :]
    layout = [d.sections, d.page_labels] if d.sections or d.page_labels else []
    return encodable(_ENCODER.encode([d.id, d.title, source, d.metadata, d.page_starts, *layout]))


@functools.lru_cache(maxsize=1024)
def _short_path(path: str, group: str | None) -> str:
    return str(without_folders(path, [group] if group else []))


def take_rows(values: np.ndarray, offsets: np.ndarray, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return the values and offsets of some rows of a ragged array."""
    starts, ends = offsets[rows], offsets[rows + 1]
    pieces = [values[start:end] for start, end in zip(starts.tolist(), ends.tolist(), strict=True)]
    return np.concatenate([values[:0], *pieces]), np.append(0, np.cumsum(ends - starts))


@dataclass(frozen=True, eq=False, repr=False)
class Documents(Sequence[Document]):
    """A sequence of `Document`. For a corpus made from counts, `arrays` holds only row numbers and metadata."""

    arrays: Mapping[str, np.ndarray]
    group_ids: np.ndarray
    groups: list[str]
    columns: Mapping[str, list[str | None]] = field(default_factory=dict)  # the values that `column.NAME` indexes
    _texts: dict[int, str] = field(default_factory=dict)

    def __len__(self) -> int:
        return len(self.group_ids)

    def __repr__(self) -> str:
        return f"<{len(self):,} documents>"

    @overload
    def __getitem__(self, index: int) -> Document: ...
    @overload
    def __getitem__(self, index: slice) -> list[Document]: ...
    def __getitem__(self, index: int | slice) -> Document | list[Document]:
        if isinstance(index, slice):
            return [self[i] for i in range(len(self))[index]]
        index = range(len(self))[index]
        name, title, source, metadata, page_starts, sections, labels = self._record(index)
        group = self.groups[self.group_ids[index]] if self.group_ids[index] >= 0 else None
        layout = tuple(page_starts), tuple(map(tuple, sections)), tuple(labels)
        return Document(name, self.text(index), group, title, source, metadata, *layout)

    def text(self, index: int) -> str:
        if "texts" not in self.arrays:
            return ""
        text = self._texts.get(index)
        if text is None:
            if len(self._texts) >= _CACHED_TEXTS:
                self._texts.clear()
            text = self._texts[index] = self._string("texts", index)
        return text

    def description(self, index: int) -> list[Any]:
        """Return the id, title, source, metadata and page starts, without decoding the text."""
        return (self._records[index] if len(self) <= _CACHED_RECORDS else self._record(index))[:5]

    @functools.cached_property
    def _records(self) -> list[list[Any]]:
        return [self._record(index) for index in range(len(self))]

    def page_labels(self, index: int) -> list[str]:
        return list(self._record(index)[6])

    def _record(self, index: int) -> list[Any]:
        if "records" in self.arrays:
            return [*json.loads(self._string("records", index)), [], []][:7]
        values = {name: values[self.arrays[f"column.{name}"][index]] for name, values in self.columns.items()}
        metadata = {name: value for name, value in values.items() if value is not None}
        return [metadata.get("id", str(self.arrays["rows"][index])), metadata.get("title"), None, metadata, [], [], []]

    def column(self, name: str) -> list[str | None]:
        """Return one field of every document, None where it is missing."""
        if name in self.columns:
            return [self.columns[name][code] for code in self.arrays[f"column.{name}"].tolist()]
        built_in = ["id", "title", "source"]
        return [
            description[3].get(name, description[built_in.index(name)] if name in built_in else None)
            for description in map(self.description, range(len(self)))
        ]

    def field_names(self) -> list[str]:
        if "records" not in self.arrays:
            return list(self.columns)
        return list(dict.fromkeys(name for index in range(len(self)) for name in self.description(index)[3]))

    def subset(self, rows: np.ndarray) -> "Documents":
        arrays = {}
        if "records" in self.arrays:
            for name in ("texts", "records"):
                ragged = take_rows(self.arrays[name], self.arrays[f"{name}_offsets"], rows)
                arrays[name], arrays[f"{name}_offsets"] = ragged
        else:
            arrays = {name: array[rows] for name, array in self.arrays.items()}
        return Documents(arrays, self.group_ids[rows], self.groups, self.columns)

    def _string(self, name: str, index: int) -> str:
        start, end = self.arrays[f"{name}_offsets"][index : index + 2]
        return str(self.arrays[name][start:end].data, "utf-8", "surrogatepass")
