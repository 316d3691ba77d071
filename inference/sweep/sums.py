"""Sums of tables with short rows, as products with ones: on a CPU that is several times faster than `sum`."""

from functools import lru_cache

import torch
from torch import Tensor


def row_sums(table: Tensor) -> Tensor:
    return table @ _ones(table.shape[1:], table.dtype, table.device)


def column_sums(tables: Tensor) -> Tensor:
    """Of each table in a stack, as tables x 1 x columns."""
    return _ones((len(tables), 1, tables.shape[1]), tables.dtype, tables.device) @ tables


@lru_cache(64)  # on a GPU, making them afresh is a launch
def _ones(shape: tuple[int, ...], dtype: torch.dtype, device: torch.device) -> Tensor:
    return torch.ones(shape, dtype=dtype, device=device)
