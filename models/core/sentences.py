"""Documents as sentences in order: what a story observes if it gives each sentence an aspect."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import torch
from torch import Tensor

from .lazy import LazyTensor

_KEPT_COPIES = 16
TENTHS = 10
SECTIONS = (
    "none", "abstract", "introduction", "related", "method", "data", "experiments", "results", "conclusion", "other"
)  # fmt: skip


@dataclass(frozen=True, eq=False)
class Lexicon:
    """The *terms* of a whole corpus: its vocabulary, then its function words, such as "we" and "however"."""

    num_words: int
    function_words: Sequence[str]  # "#number" and "#year" stand for all of their kind
    frequencies: np.ndarray  # each term's share of the terms of its own kind
    tokens: float  # counted words
    sentences: int
    is_research: bool  # whether it reads like English research writing
    find: Callable[[str], list[int]]  # the terms of a text

    @property
    def num_terms(self) -> int:
        return len(self.frequencies)

    @cached_property
    def function_frequencies(self) -> np.ndarray:
        return self.frequencies[self.num_words :]


@dataclass(eq=False, repr=False, kw_only=True)
class Sentences(LazyTensor):
    """The sentences of the documents at hand. The arrays stay on the host; `on_device` gives tensors.

    Used as a tensor, as by one of Pyro's tools, it is the documents x words matrix of counts.
    """

    lexicon: Lexicon
    document_offsets: np.ndarray  # document d owns sentences document_offsets[d] to document_offsets[d + 1]
    token_offsets: np.ndarray  # and sentence s these tokens
    terms: np.ndarray  # of each token
    sections: np.ndarray  # of each sentence: an index into SECTIONS
    opens: np.ndarray  # whether it is the first of its document or section
    like: Tensor  # of the data's device and precision
    requires_grad, grad_fn = False, None

    def __new__(
        cls, *, lexicon: Lexicon, document_offsets: np.ndarray, like: Tensor, **rest: np.ndarray
    ) -> "Sentences":
        return cls.shaped((len(document_offsets) - 1, lexicon.num_words), like)

    def __deepcopy__(self, memo: Any) -> "Sentences":
        return self

    def __repr__(self) -> str:  # type: ignore[override]
        return f"<Sentences: {len(self.sections)} in {self.num_documents} documents>"

    @cached_property
    def dense(self) -> Tensor:
        is_word = self.terms < self.lexicon.num_words
        counts = np.zeros(self.shape)
        np.add.at(counts, (self.documents[self.token_sentences[is_word]], self.terms[is_word]), 1)
        return self.on_device(counts)

    @property
    def num_documents(self) -> int:
        return len(self.document_offsets) - 1

    @cached_property
    def documents(self) -> np.ndarray:
        """Each sentence's document."""
        return np.repeat(np.arange(self.num_documents), np.diff(self.document_offsets))

    @cached_property
    def ranks(self) -> np.ndarray:
        """How many sentences of its document precede each sentence."""
        return np.arange(len(self.documents)) - self.document_offsets[self.documents]

    @cached_property
    def places(self) -> np.ndarray:
        """Each sentence's tenth of its document and its section, as one index."""
        tenths = (2 * self.ranks + 1) * TENTHS // (2 * np.diff(self.document_offsets)[self.documents])
        return tenths * len(SECTIONS) + self.sections

    @cached_property
    def token_sentences(self) -> np.ndarray:
        return np.repeat(np.arange(len(self.sections)), np.diff(self.token_offsets))

    @cached_property
    def earlier_shares(self) -> np.ndarray:
        """Each token's share of the earlier tokens of its kind in its document; -1 where there are none."""
        owners = self.documents[self.token_sentences]
        same = _earlier_equals(owners * self.lexicon.num_terms + self.terms)
        any_term = _earlier_equals(2 * owners + (self.terms >= self.lexicon.num_words))
        return np.where(any_term > 0, same / np.maximum(any_term, 1), -1)

    @cached_property
    def by_rank(self) -> tuple[np.ndarray, list[int]]:
        """All first sentences, then all second ones, ..., longer documents first; and how many each rank has."""
        sizes = np.diff(self.document_offsets)[self.documents]
        return np.lexsort((self.documents, -sizes, self.ranks)), np.bincount(self.ranks).tolist()

    def on_device(self, array: np.ndarray) -> Tensor:
        return self._copies(array)

    @cached_property
    def _copies(self) -> "DeviceCopies":
        return DeviceCopies(self.like)


class DeviceCopies:
    """Arrays as tensors. A story asks at every trace, and each copy to a GPU waits for it, so the latest are kept."""

    def __init__(self, like: Tensor) -> None:
        self._like = like
        self._kept: dict[int, tuple[np.ndarray, Tensor]] = {}  # holding an array keeps its id unique

    def __call__(self, array: np.ndarray) -> Tensor:
        if id(array) not in self._kept:
            kind = {"f": self._like.dtype, "b": torch.bool}.get(array.dtype.kind, torch.long)
            self._kept = dict(list(self._kept.items())[-_KEPT_COPIES:])
            self._kept[id(array)] = array, torch.tensor(array, dtype=kind, device="cpu").to(self._like.device)
        return self._kept[id(array)][1]


def _earlier_equals(keys: np.ndarray) -> np.ndarray:
    order = np.argsort(keys, kind="stable")
    counts = np.empty(len(keys), np.int64)
    counts[order] = np.arange(len(keys)) - keys[order].searchsorted(keys[order])
    return counts
