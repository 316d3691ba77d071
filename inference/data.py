"""From a corpus to the `Data` that a story is given: all of it, a shard or a minibatch."""

import math
import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
import torch
from scipy import sparse

from ..corpus.corpus import Corpus
from ..corpus.errors import InputError
from ..models import Counts, Data, Facet
from ..models.core.sentences import Lexicon, Sentences
from .sentences import bags_of_words, lexicon_of, sentences_of

_ENTRIES_AT_ONCE = 1 << 22  # counts may be memory-mapped, so passes over them go in pieces
_WORDS_FOR_NUMBERS = {"true": "1", "false": "0", "": "nan", "na": "nan", "n/a": "nan"}


@dataclass
class Batcher:
    """Cuts batches from a training corpus, or from new documents with its vocabulary."""

    training: Corpus
    device: torch.device
    natural_order: bool = True  # of a facet's levels; files of format 1 have them sorted as text
    unread: frozenset[str] = frozenset()  # fields that new documents get a constant for: the responses
    levels: dict[str, tuple[str | None, ...]] = field(default_factory=dict)  # of each facet that the story has read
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

        def read_facet(name: str) -> Facet:
            return Facet(self._indexes(self._column(origin, name, "facet")[documents]), self.levels[name])

        def read_covariate(name: str, standardize: bool, missing: float | None) -> torch.Tensor:
            values = self._column(origin, name, "covariate")[documents]
            if missing is None and np.isnan(values).any():
                row = np.arange(origin.counts.shape[0])[documents][np.isnan(values)][0]
                raise InputError(
                    f"the document {origin.documents.description(row)[0]!r} has no value for '{name}'; give it one, "
                    f"or have the story ask for covariate({name!r}, missing=...)"
                )
            if standardize:
                known = self._column(self.training, name, "covariate")
                values = (values - np.nanmean(known)) / (np.nanstd(known) or 1)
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
                values = np.full(corpus.counts.shape[0], np.nanmin(known))
            elif kind == "covariate":
                values = _numbers(corpus, name)
            else:
                values = self._level_ids(corpus.metadata_column(name), name)
            self._columns[key] = corpus, values  # holding the corpus keeps its id unique
        return self._columns[key][1]

    def _level_ids(self, column: list[str | None], name: str) -> np.ndarray:
        if name not in self.levels:
            if not (found := {value for value in column if value}):
                raise InputError(f"the story asks for the field '{name}', which no document has")
            self.levels[name] = (*(in_natural_order if self.natural_order else sorted)(found), None)
        position = {level: index for index, level in enumerate(self.levels[name])}
        return np.array([position.get(value, len(position) - 1) for value in column], dtype=np.int64)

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


def _numbers(corpus: Corpus, name: str) -> np.ndarray:
    """A field as floats, with NaN where it is missing."""
    values = np.empty(corpus.counts.shape[0])
    for row, text in enumerate(corpus.metadata_column(name)):
        word = (text or "").strip().lower().replace("\N{MINUS SIGN}", "-")
        try:
            values[row] = float(_WORDS_FOR_NUMBERS.get(word, word))
        except ValueError:
            values[row] = math.inf
        if math.isinf(values[row]):
            raise InputError(
                f"the field '{name}' of the document {corpus.documents.description(row)[0]!r} is {text!r}, which is "
                f"no finite number; for categories, have the story ask for facet({name!r})"
            )
    return values


def pieces(documents: range, size: int) -> list[slice]:
    """Consecutive slices of at most `size` documents."""
    return [slice(start, min(start + size, documents.stop)) for start in documents[::size]]
