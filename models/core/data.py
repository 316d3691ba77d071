"""What a story is given: counts, groups, metadata, sizes and a device."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
import pyro
import torch
from torch import Tensor

from .counts import Counts
from .sentences import DeviceCopies, Sentences

DOCUMENTS = "documents"  # the name of the plate
CURRENT_BATCH: ContextVar["Data | None"] = ContextVar("current batch", default=None)  # set inside that plate


@dataclass(frozen=True)
class Facet:
    """A metadata field as categories in natural order. The last level holds missing and unseen values."""

    ids: Tensor  # each document's level; documents x values for a field with several
    levels: tuple[str | None, ...]
    weights: Tensor | None = None  # documents x values: 1 / their number, and 0 where `ids` is only padding

    @property
    def size(self) -> int:
        return len(self.levels)

    def mean(self, table: Tensor) -> Tensor:
        """Return each document's row of `table` (levels x ...), averaged over its values if it has several."""
        if self.weights is None:
            return table[self.ids]
        return torch.einsum("dm,dm...->d...", self.weights, table[self.ids])


@dataclass(frozen=True)
class Data:
    """The current batch of documents (the corpus, a shard or a minibatch), and facts about the whole corpus."""

    counts: Counts
    groups: Tensor  # each document's group
    num_groups: int
    num_documents: int  # in the whole corpus; `size` counts those of the batch
    frequencies: Tensor  # each word's share of the whole corpus, add-one smoothed
    plate_size: int  # how many documents the batch stands for
    read_facet: Callable[..., Facet]
    read_covariate: Callable[[str, bool, float | None], Tensor]
    read_sentences: Callable[[], Sentences]
    positions: Tensor  # behind `index`
    _covariates: dict[tuple, Tensor] = field(default_factory=dict, init=False, repr=False)
    _facets: dict[tuple, Facet] = field(default_factory=dict, init=False, repr=False)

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

    @cached_property
    def index(self) -> Tensor:
        """The documents' positions in their corpus: `y[batch.index]` is their part of a tensor of your own."""
        return self.positions

    def forget_index(self) -> bool:
        """Return whether `index` has been read since the last call."""
        return vars(self).pop("index", None) is not None

    def full(self, shape: int | tuple[int, ...], value: float) -> Tensor:
        """Return a constant tensor on the data's device."""
        return self.frequencies.new_full((shape,) if isinstance(shape, int) else shape, value)

    def tensor(self, values: np.ndarray) -> Tensor:
        """Return an array as real numbers on the data's device."""
        return self._copies(values).to(self.frequencies.dtype).clone()

    @cached_property
    def _copies(self) -> DeviceCopies:
        return DeviceCopies(self.frequencies)

    @cached_property
    def sentences(self) -> Sentences:
        """The documents' sentences in order. Where only counts are known, each document is one sentence."""
        return self.read_sentences()

    def facet(self, name: str, *, separator: str | None = None) -> Facet:
        """Return the documents' metadata field `name`, such as "year", as categories.

        Args:
            separator: what stands between a document's several values, such as co-authors. Lists are read with ";".
        """
        if (key := (name, separator)) not in self._facets:
            self._facets[key] = self.read_facet(*key)
        return self._facets[key]

    def covariate(self, name: str, *, standardize: bool = False, missing: float | None = None) -> Tensor:
        """Return the documents' metadata field `name` as floats: documents, or documents x size for vectors.

        Args:
            standardize: subtract the training corpus's mean, and divide by its standard deviation.
            missing: the result for a document without a value. By default that is an error.
        """
        if (key := (name, standardize, missing)) not in self._covariates:
            self._covariates[key] = self.read_covariate(*key)
        return self._covariates[key]

    def largest_covariate(self) -> float:
        """Return the largest absolute value among the covariates that the story has read so far."""
        return max((float(values.nan_to_num().abs().max()) for values in self._covariates.values()), default=0)

    @contextmanager
    def documents(self) -> Iterator["Data"]:
        """The plate over documents. It scales a minibatch up to the corpus, and yields the batch."""
        with DocumentsPlate(self):
            yield self

    def documents_plate(self) -> pyro.plate:
        """Return the same plate as a `pyro.plate`, which yields `index`."""
        return DocumentsPlate(self, self.index)


class DocumentsPlate(pyro.plate):
    """A plate whose subsample is the current batch. Shards and new documents are batches too, at any size."""

    def __init__(self, data: Data, index: Tensor | None = None) -> None:
        super().__init__(DOCUMENTS, data.plate_size, subsample=data.positions if index is None else index, dim=-1)
        self.data = data

    def __enter__(self) -> Any:
        index = super().__enter__()
        self._outer = CURRENT_BATCH.set(self.data)
        return index

    def __exit__(self, *error: Any) -> None:
        CURRENT_BATCH.reset(self._outer)
        super().__exit__(*error)

    def _postprocess_message(self, msg: Any) -> None:
        if msg["type"] != "subsample":
            return super()._postprocess_message(msg)
        dim = -1 - msg["kwargs"]["event_dim"]
        if msg["value"].dim() >= -dim and msg["value"].shape[dim] > 1:
            msg["value"] = msg["value"].index_select(dim, self.data.index)
        return None
