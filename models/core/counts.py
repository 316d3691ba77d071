"""Sparse word counts as tensors, on any device."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import torch
from scipy import sparse
from torch import Tensor


@dataclass(frozen=True)
class Counts:
    """A documents x words matrix, stored by rows. An *entry* is one word in one document."""

    offsets: Tensor  # document d owns entries offsets[d] to offsets[d + 1]
    words: Tensor
    values: Tensor
    num_words: int

    @classmethod
    def from_scipy(cls, matrix: sparse.csr_array) -> "Counts":
        """Copy a CSR matrix. Stored zeros stay, as entries."""
        return cls(
            offsets=torch.from_numpy(matrix.indptr.astype(np.int64)),
            words=torch.from_numpy(matrix.indices.astype(np.int32)),
            values=torch.from_numpy(matrix.data.astype(torch.empty(0, device="cpu").numpy().dtype)),
            num_words=matrix.shape[1],
        )

    def to(self, device: torch.device) -> "Counts":
        return Counts(self.offsets.to(device), self.words.to(device), self.values.to(device), self.num_words)

    @property
    def shape(self) -> tuple[int, int]:
        return len(self.offsets) - 1, self.num_words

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
        return per_entry.new_zeros(self.shape[0]).index_add(0, self.documents, per_entry)
