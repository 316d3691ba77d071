"""From a corpus to the `Data` that a story is given: all of it, a shard or a minibatch."""

import math
import re
from collections.abc import Iterable
from dataclasses import dataclass, field, fields
from functools import cached_property
from typing import Any

import numpy as np
import torch
from scipy import sparse

from ..corpus.corpus import Corpus
from ..corpus.errors import InputError
from ..models import Counts, Data, Facet, StoryError
from ..models.core.sentences import Lexicon, Sentences
from .sentences import bags_of_words, lexicon_of, sentences_of

INDEX = "batch.index"  # stands among the names of metadata fields for a story's own tensors
_ENTRIES_AT_ONCE = 1 << 22  # counts may be memory-mapped, so passes over them go in pieces
_WORDS_FOR_NUMBERS = {"true": "1", "false": "0", "": "nan", "na": "nan", "n/a": "nan"}
_VECTOR = re.compile(r"[\[(](.*)[\])]|(.*;.*)", re.DOTALL)  # as a CSV file holds one, or as a list is read


@dataclass(frozen=True, eq=False, repr=False)
class Indexed(Corpus):
    """Documents that know their rows in a story's side data: those of a split corpus, or new ones with their own."""

    positions: np.ndarray = field(kw_only=True)  # what `batch.index` gives
    side_data: dict[str, Any] = field(kw_only=True)  # replaces the story's arguments of these names

    @classmethod
    def of(cls, part: Corpus, positions: np.ndarray, side_data: dict[str, Any] | None = None) -> "Indexed":
        contents = {each.name: getattr(part, each.name) for each in fields(Corpus)}
        return cls(**contents, positions=positions, side_data=side_data or {})


@dataclass
class Batcher:
    """Cuts batches from a training corpus, or from new documents with its vocabulary."""

    training: Corpus
    device: torch.device
    natural_order: bool = True  # of a facet's levels; files of format 1 have them sorted as text
    unread: frozenset[str] = frozenset()  # fields that new documents get a constant for: the responses
    levels: dict[str, tuple[str | None, ...]] = field(default_factory=dict)  # of each facet that the story has read
    _separators: dict[str, str] = field(default_factory=dict)
    _columns: dict[tuple[int, str, str], tuple[Corpus, np.ndarray]] = field(default_factory=dict)

    def __post_init__(self) -> None:
        counts = self.training.counts
        totals = np.zeros(counts.shape[1])
        for start in range(0, counts.nnz, _ENTRIES_AT_ONCE):
            piece = slice(start, start + _ENTRIES_AT_ONCE)
            totals += np.bincount(counts.indices[piece], counts.data[piece], len(totals))
        self.tokens = float(totals.sum())
        self.size = counts.shape[0]
        self._shares = (totals + 1) / (totals + 1).sum()
        self.frequencies = torch.from_numpy(self._shares).to(torch.get_default_dtype()).to(self.device)

    def batch(
        self,
        documents: slice | np.ndarray = slice(None),
        *,
        scale: float = 1.0,
        corpus: Corpus | None = None,
        counts: sparse.csr_array | None = None,
        groups: np.ndarray | None = None,
    ) -> Data:
        """The given documents of `corpus`, each standing for `scale` documents.

        `counts` and `groups`, one row a document of the batch, replace the corpus's own.
        """
        origin = self.training if corpus is None else corpus
        is_text = counts is None and len(origin.sentences) > 0
        if counts is None:
            everything = range(origin.counts.shape[0])
            whole = isinstance(documents, slice) and everything[documents] == everything  # slicing would copy
            counts = origin.counts if whole else origin.counts[documents]

        rows = np.arange(*documents.indices(origin.counts.shape[0])) if isinstance(documents, slice) else documents
        positions = origin.positions[rows] if isinstance(origin, Indexed) else rows

        def read_facet(name: str, separator: str | None) -> Facet:
            ids = self._column(origin, name, f"facet{separator or ''}")[documents]
            if separator is None:
                return Facet(self._indexes(ids), self.levels[name])
            weights = torch.from_numpy((ids >= 0) / (ids >= 0).sum(1, keepdims=True)).to(self.frequencies)
            return Facet(self._indexes(ids % len(self.levels[name])), self.levels[name], weights)

        def read_covariate(name: str, standardize: bool, missing: float | None) -> torch.Tensor:
            values = self._column(origin, name, "covariate")[documents]
            if missing is None and np.isnan(values).any():
                row = rows[np.isnan(values).nonzero()[0][0]]
                raise InputError(
                    f"the document {origin.documents.description(row)[0]!r} has no value for '{name}'; give it one, "
                    f"or have the story ask for covariate({name!r}, missing=...)"
                )
            if standardize:
                known = self._column(self.training, name, "covariate")
                values = (values - np.nanmean(known, 0)) / np.where((spread := np.nanstd(known, 0)) > 0, spread, 1)
            return torch.from_numpy(np.where(np.isnan(values), missing or 0, values)).to(self.frequencies)

        def read_sentences() -> Sentences:
            if is_text:
                return sentences_of(origin, documents, self.lexicon, self.frequencies)
            return bags_of_words(counts, self.lexicon, self.frequencies)

        return Data(
            counts=Counts.from_scipy(counts).to(self.device),
            groups=self._indexes(origin.group_ids[documents] if groups is None else groups),
            num_groups=len(self.training.groups),
            num_documents=self.size,
            frequencies=self.frequencies,
            plate_size=round(counts.shape[0] * scale),
            read_facet=read_facet,
            read_covariate=read_covariate,
            read_sentences=read_sentences,
            positions=self._indexes(positions * (origin is self.training or INDEX not in self.unread)),
        )

    @cached_property
    def lexicon(self) -> Lexicon:
        return lexicon_of(self.training, self._shares, self.tokens)

    def fields_in_use(self) -> dict[tuple[str, str], np.ndarray]:
        """The training documents' values of each field that the story has read, by its name and kind."""
        return {key[1:]: values for key, (corpus, values) in self._columns.items() if corpus is self.training}

    def _column(self, corpus: Corpus, name: str, kind: str) -> np.ndarray:
        """Each document's number, or its level among those that training saw."""
        if (key := (id(corpus), name, kind)) not in self._columns:
            if corpus is not self.training:
                known = self._column(self.training, name, kind)
            if corpus is not self.training and name in self.unread:
                values = np.full((corpus.counts.shape[0], *known.shape[1:]), np.nanmax(known))
            elif kind == "covariate":
                values = _numbers(corpus, name, None if corpus is self.training else known.shape[1:])
            else:
                values = self._level_ids(corpus.metadata_column(name), name, kind.removeprefix("facet"))
            self._columns[key] = corpus, values  # holding the corpus keeps its id unique
        return self._columns[key][1]

    def _level_ids(self, column: list[str | None], name: str, separator: str) -> np.ndarray:
        """Return each document's level; with a `separator`, documents x values, padded with -1."""
        lists = [_values(text, separator) for text in column]
        found = {value for values in lists for value in values if value}
        if name not in self.levels:
            if not found:
                raise InputError(f"the story asks for the field '{name}', which no document has")
            self.levels[name] = (*(in_natural_order if self.natural_order else sorted)(found), None)
            self._separators[name] = separator
        if self._separators[name] != separator:
            raise StoryError(f"the story reads the facet '{name}' with two different separators; use one")
        position = {level: index for index, level in enumerate(self.levels[name])}
        ids = np.full((len(lists), max(map(len, lists), default=1)), -1)
        for row, values in enumerate(lists):
            ids[row, : len(values)] = [position.get(value, len(position) - 1) for value in values]
        return ids if separator else ids[:, 0]

    def _indexes(self, ids: np.ndarray) -> torch.Tensor:
        return torch.from_numpy(ids.astype(np.int64)).to(self.device)


def in_natural_order(levels: Iterable[str]) -> list[str]:
    """Numbers by their value, if all are numbers; otherwise with "week 2" before "week 10"."""
    levels = sorted(levels)
    try:
        return sorted(levels, key=float)
    except ValueError:
        return sorted(
            levels, key=lambda level: [int(p) if i % 2 else p for i, p in enumerate(re.split(r"(\d+)", level))]
        )


def _values(text: str | None, separator: str) -> list[str | None]:
    if not separator:
        return [text]
    return [*dict.fromkeys(filter(None, map(str.strip, (text or "").split(separator))))] or [None]


def _numbers(corpus: Corpus, name: str, shape: tuple[int, ...] | None) -> np.ndarray:
    """Return a field as floats, with NaN where it is missing. All values have the `shape`, or else the first one's."""
    found = []
    for row, text in enumerate(corpus.metadata_column(name)):
        word = (text or "").strip().lower().replace("\N{MINUS SIGN}", "-")
        vector = _VECTOR.fullmatch(word)
        try:
            parts = re.findall(r"[^\s,;]+", vector[1] or "") if vector and not vector[2] else word.split(";")
            value = np.array(parts if vector else _WORDS_FOR_NUMBERS.get(word, word), float)
        except ValueError:
            value = np.array(math.inf)
        is_missing = not vector and np.isnan(value)
        shape = value.shape if shape is None and not is_missing else shape
        if np.isinf(value).any() or not (is_missing or value.shape == shape):
            wanted = f"vector of {shape[0]} numbers" if shape else "finite number"
            raise InputError(
                f"the field '{name}' of the document {corpus.documents.description(row)[0]!r} is {text!r:.60}, which "
                f"is no {wanted}; for categories, have the story ask for facet({name!r})"
            )
        found.append(value)
    return np.array([np.broadcast_to(value, shape) for value in found] if shape else found)


def pieces(documents: range, size: int) -> list[slice]:
    """Consecutive slices of at most `size` documents."""
    return [slice(start, min(start + size, documents.stop)) for start in documents[::size]]
