"""Sparse word counts as tensors, on any device."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
import torch
from scipy import sparse
from torch import Tensor

from .lazy import LazyTensor


@dataclass(eq=False, repr=False)
class Counts(LazyTensor):
    """A documents x words matrix, stored by rows. An *entry* is one word in one document.

    Used as a tensor, by a neural network or one of Pyro's tools, it is the dense matrix.
    """

    offsets: Tensor  # document d owns entries offsets[d] to offsets[d + 1]
    words: Tensor
    values: Tensor = field()  # type: ignore[assignment]  # hides the method of sparse tensors
    num_words: int = field()
    requires_grad, grad_fn = False, None

    def __new__(cls, offsets: Tensor, words: Tensor, values: Tensor, num_words: int) -> "Counts":
        return cls.shaped((len(offsets) - 1, num_words), values)

    def __reduce_ex__(self, protocol: Any) -> Any:
        return Counts, (self.offsets, self.words, self.values, self.num_words)

    def __deepcopy__(self, memo: Any) -> "Counts":
        return self

    def __repr__(self, *, tensor_contents: Any = None) -> str:  # type: ignore[override]
        return f"<Counts: {self.shape[0]} documents x {self.num_words} words, {self.num_entries} entries>"

    @classmethod
    def from_scipy(cls, matrix: sparse.csr_array) -> "Counts":
        """Copy a CSR matrix. Stored zeros stay, as entries."""
        return cls(
            offsets=torch.from_numpy(matrix.indptr.astype(np.int64)),
            words=torch.from_numpy(matrix.indices.astype(np.int32)),
            values=torch.from_numpy(matrix.data.astype(torch.empty(0, device="cpu").numpy().dtype)),
            num_words=matrix.shape[1],
        )

    @classmethod
    def from_dense(cls, matrix: Tensor) -> "Counts":
        documents, words = matrix.nonzero(as_tuple=True)
        offsets = torch.searchsorted(documents.contiguous(), torch.arange(len(matrix) + 1, device=matrix.device))
        return cls(offsets, words.int(), matrix[documents, words], matrix.shape[1])

    def to(self, *args: Any, **kwargs: Any) -> "Counts":
        values = self.values.to(*args, **kwargs)
        return Counts(self.offsets.to(values.device), self.words.to(values.device), values, self.num_words)

    @cached_property
    def dense(self) -> Tensor:
        return self.values.new_zeros(self.shape).index_put_((self.documents, self.words), self.values)

    @property
    def num_entries(self) -> int:
        return len(self.words)

    @cached_property
    def documents(self) -> Tensor:
        """Each entry's document."""
        return torch.repeat_interleave(self.offsets.diff(), output_size=self.num_entries)

    @cached_property
    def lengths(self) -> Tensor:
        """Each document's number of tokens."""
        return self.sum_by_document(self.values)

    def sum_by_document(self, per_entry: Tensor) -> Tensor:
        sums = per_entry.new_zeros(*per_entry.shape[:-1], len(self.offsets) - 1)
        return sums.index_add(-1, self.documents, per_entry)
