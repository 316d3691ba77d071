"""Sums that are quick, or that stay right over very many terms."""

from functools import lru_cache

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


def row_sums(table: Tensor) -> Tensor:
    """As a product with ones, which for short rows is several times faster on a CPU than `sum`."""
    return table @ constant(1, table.shape[1:], table.dtype, table.device)


def column_sums(tables: Tensor) -> Tensor:
    """Of each table in a stack, as tables x 1 x columns."""
    if tables.shape[1] > MOST_ADDITIONS:  # `sum` adds pairwise, and a product may not
        return tables.sum(1, keepdim=True)
    return constant(1, (len(tables), 1, tables.shape[1]), tables.dtype, tables.device) @ tables


@lru_cache(64)
def constant(value: float, shape: tuple[int, ...], dtype: torch.dtype, device: torch.device) -> Tensor:
    """A tensor that must not be written to. On a GPU, making it afresh is a launch."""
    return torch.full(shape, value, dtype=dtype, device=device)
