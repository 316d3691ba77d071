"""What a story is given: counts, groups, metadata, sizes and a device."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

import pyro
import torch
from torch import Tensor

from .counts import Counts

DOCUMENTS = "documents"  # the name of the plate


@dataclass(frozen=True)
class Facet:
    """A metadata field as categories. The last level holds missing values and those not seen in training."""

    ids: Tensor  # each document's level
    levels: tuple[str | None, ...]

    @property
    def size(self) -> int:
        return len(self.levels)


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

    def facet(self, name: str) -> Facet:
        """The documents' metadata field `name`, such as "year"."""
        if name not in self._facets:
            self._facets[name] = self.read_facet(name)
        return self._facets[name]

    @contextmanager
    def documents(self) -> Iterator["Data"]:
        """The plate over documents. It scales a minibatch up to the corpus."""
        with self.documents_plate():
            yield self

    def documents_plate(self) -> pyro.plate:
        subsample = None if self.size == self.plate_size else torch.arange(self.size, device=self.device)
        return pyro.plate(DOCUMENTS, self.plate_size, subsample=subsample, dim=-1)
