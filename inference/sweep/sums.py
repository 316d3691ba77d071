"""Sums that stay right over very many terms. `Tensor.sum` does, since it adds pairwise; `index_add_` does not."""

import torch
from torch import Tensor

# Additions to one single-precision number before its sum is set aside. It would lose 1% of ten million.
MOST_ADDITIONS = 1 << 15
_NUMBERS_AT_ONCE = 1 << 22  # converted to double precision


def summing_dtype(like: Tensor) -> torch.dtype:
    """Double precision, unless the tensor's device lacks it."""
    return like.dtype if like.device.type == "mps" else torch.float64


def sum_by_index(values: Tensor, index: Tensor, size: int) -> Tensor:
    """`index_add_` along the first dimension, into `size` rows of zeros, for any number of additions to a row."""
    dtype = summing_dtype(values)
    piece = max(1, _NUMBERS_AT_ONCE // max(1, values.shape[1:].numel())) if dtype == torch.float64 else MOST_ADDITIONS
    total = values.new_zeros(size, *values.shape[1:], dtype=dtype)
    for rows, some in zip(index.split(piece), values.split(piece), strict=True):
        if dtype == torch.float64:
            total.index_add_(0, rows, some.to(dtype))
        else:
            total += torch.zeros_like(total).index_add_(0, rows, some)
    return total.to(values.dtype)
