"""What a story is given: counts, groups, metadata, sizes and a device."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
import pyro
import torch
from torch import Tensor

from .counts import Counts
from .sentences import DeviceCopies, Sentences

DOCUMENTS = "documents"  # the name of the plate
AT_HAND: ContextVar["Data | None"] = ContextVar("at hand", default=None)  # inside that plate


@dataclass(frozen=True)
class Facet:
    """A metadata field as categories in natural order. The last level holds missing and unseen values."""

    ids: Tensor  # each document's level
    levels: tuple[str | None, ...]

    @property
    def size(self) -> int:
        return len(self.levels)


def _no_sentences() -> Sentences:
    raise ValueError("these data were made without sentences")


@dataclass(frozen=True)
class Data:
    """The documents at hand (the corpus, a shard or a minibatch), and facts about the whole corpus."""

    counts: Counts
    groups: Tensor  # each document's group
    num_groups: int
    num_documents: int  # in the whole corpus; `size` counts those at hand
    frequencies: Tensor  # each word's share of the whole corpus, add-one smoothed
    plate_size: int  # how many documents those at hand stand for
    read_facet: Callable[[str], Facet]
    read_covariate: Callable[[str, bool, float | None], Tensor] | None = None
    _covariates: dict[str, Tensor] = field(default_factory=dict, init=False, repr=False)
    read_sentences: Callable[[], Sentences] = field(default=_no_sentences, kw_only=True)
    _facets: dict[str, Facet] = field(default_factory=dict, init=False, repr=False)

    @property
    def size(self) -> int:
        return self.counts.shape[0]

    @property
    def num_words(self) -> int:
        return self.counts.num_words

    @property
    def lengths(self) -> Tensor:
        return self.counts.lengths

    @property
    def device(self) -> torch.device:
        return self.frequencies.device

    def full(self, shape: int | tuple[int, ...], value: float) -> Tensor:
        """A constant tensor on the data's device."""
        return self.frequencies.new_full((shape,) if isinstance(shape, int) else shape, value)

    def tensor(self, values: np.ndarray) -> Tensor:
        """An array as real numbers on the data's device."""
        return self._copies(values).to(self.frequencies.dtype).clone()

    @cached_property
    def _copies(self) -> DeviceCopies:
        return DeviceCopies(self.frequencies)

    @cached_property
    def sentences(self) -> Sentences:
        """The documents' sentences in order. Where only counts are known, each document is one sentence."""
        return self.read_sentences()

    def facet(self, name: str) -> Facet:
        """The documents' metadata field `name`, such as "year"."""
        if name not in self._facets:
            self._facets[name] = self.read_facet(name)
        return self._facets[name]

    def covariate(self, name: str, *, standardize: bool = False, missing: float | None = None) -> Tensor:
        """The documents' metadata field `name`, as floats.

        Args:
            standardize: subtract the training corpus's mean, and divide by its standard deviation.
            missing: the result for a document without a value. By default that is an error.
        """
        if self.read_covariate is None:
            raise ValueError(f"the story asks for the field '{name}', but these documents have no metadata")
        if (key := f"{name} {standardize} {missing}") not in self._covariates:
            self._covariates[key] = self.read_covariate(name, standardize, missing)
        return self._covariates[key]

    def largest_covariate(self) -> float:
        """Of the numbers that the story has read so far, by size."""
        return max((float(values.nan_to_num().abs().max()) for values in self._covariates.values()), default=0)

    @contextmanager
    def documents(self) -> Iterator["Data"]:
        """The plate over documents. It scales a minibatch up to the corpus."""
        earlier = AT_HAND.set(self)
        try:
            with self.documents_plate():
                yield self
        finally:
            AT_HAND.reset(earlier)

    def documents_plate(self) -> pyro.plate:
        subsample = None if self.size == self.plate_size else torch.arange(self.size, device=self.device)
        return pyro.plate(DOCUMENTS, self.plate_size, subsample=subsample, dim=-1)
