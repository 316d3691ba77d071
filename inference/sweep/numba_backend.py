"""Feeding the fused kernel from torch tensors, on several threads."""

from collections.abc import Sequence
from itertools import accumulate
from typing import Any

import numpy as np
import torch
from torch import Tensor

from ...models import Counts, Own
from ...models.core.mixture import Component
from ..runtime import Runtime
from .memory import SLOTS, Memory, is_sparse
from .protocol import MOST_ADDITIONS, Expected, Factors, checked_rows

_LEAST_WORK = 100_000  # entries x width; below it torch is done before numba has been imported
_WIDEST = 512  # lanes; beyond it compiling takes too long
_ENTRIES_A_THREAD = 20_000  # below it, waking a thread costs more than it saves


class NumbaSweeper:
    """The widest component runs in SIMD lanes. Each column of the others, a second `Topics` too, is a narrow row."""

    @staticmethod
    def suits(counts: Counts, components: Sequence[Component], collapsed: bool, runtime: Runtime) -> bool:
        widths = [component.width for component in components]
        is_drawn = collapsed and is_sparse(counts.num_entries, max(widths), runtime.draws_topics)
        fits = is_drawn or max(widths) <= _WIDEST
        fits &= not all(isinstance(component, Own) for component in components)
        return runtime.device.type == "cpu" and fits and counts.num_entries * sum(widths) >= _LEAST_WORK

    def __init__(self, counts: Counts, components: Sequence[Component], collapsed: bool, runtime: Runtime) -> None:
        from .numba_kernel import sweep_documents

        self.kernel, self.collapsed, self.pool = sweep_documents, collapsed, runtime.pool
        self.size, self.memory = counts.shape[0], Memory(counts, components, collapsed, runtime)
        self.counts = counts.offsets.numpy(), counts.words.numpy(), counts.values.numpy(), counts.num_words
        self.rows, self.wide = checked_rows(components, self.size), self.memory.wide
        self.narrow = [index for index in range(len(components)) if index != self.wide]

        # The narrow tables lie end to end.
        self.widths = [components[index].width for index in self.narrow]
        self.narrow_sizes = [components[index].table.numel() for index in self.narrow]
        self.is_own = np.repeat([isinstance(components[index], Own) for index in self.narrow], self.widths)
        self.strides, starts = np.repeat(self.widths, self.widths), []
        for index, width, start in zip(self.narrow, self.widths, accumulate([0, *self.narrow_sizes]), strict=False):
            row_size = 0 if isinstance(components[index], Own) else counts.num_words * width
            starts += [start + column + self.rows[index].numpy() * row_size for column in range(width)]
        self.starts = np.array(starts, np.int64).reshape(len(starts), self.size)
        self.narrow_memory = np.zeros((len(starts), counts.num_entries * collapsed), self.counts[2].dtype)
        for index, part in zip(self.narrow, self._by_component(self.narrow_memory), strict=True):
            self.memory.shares[index] = part

        # Each thread fills a table of its own, so more threads than entries a cell would not pay.
        wide = components[self.wide]
        worthwhile = min(counts.num_entries // _ENTRIES_A_THREAD, counts.num_entries * wide.width // wide.table.numel())
        threads = max(1, min(runtime.threads if runtime.pool else 1, worthwhile))
        bounds = np.searchsorted(self.counts[0], np.arange(threads) * counts.num_entries // threads).tolist()
        self.spans = list(zip(bounds, [*bounds[1:], self.size], strict=True))

    def sweep(self, factors: list[Factors], concentration: Tensor | None, relaxation: float, score: bool) -> Expected:
        main, memory, dtype = factors[self.wide], self.memory, self.counts[2].dtype
        document_counts = np.empty(main.weights.shape, dtype)
        narrow_counts = np.zeros(self.starts.shape, dtype)
        log_likelihood = np.empty(self.size, dtype)
        tensors = self.rows[self.wide], main.weights, main.weight_slopes, main.table, main.table_slopes
        wide = (*map(_array, tensors), memory.shares[self.wide].numpy(), document_counts, main.whole_entries)
        drawing = memory.topics.numpy(), memory.next_salts().numpy(), np.arange(SLOTS, dtype=dtype)
        narrow = self._narrow(factors, narrow_counts) if self.narrow else None
        settings = None if concentration is None else _array(concentration), float(relaxation), self.collapsed, score
        width = (0,) * (SLOTS if memory.is_sparse else memory.width)

        def sweep_part(first: int, last: int) -> list[np.ndarray]:
            tables = [np.empty(main.table.shape, dtype), np.empty(sum(self.narrow_sizes), dtype)]
            sparse = None
            if memory.is_sparse:
                running = np.empty(((memory.width - 1) // SLOTS, SLOTS), dtype)
                sparse = (*drawing, running, *(array.reshape(-1) for array in wide[1:5]))
            self.kernel(width, first, last, self.counts, wide, sparse, narrow, *settings, *tables, log_likelihood)
            return tables

        def work(first: int, last: int) -> list[np.ndarray]:
            tables = sweep_part(first, min(first + MOST_ADDITIONS, last))
            for start in range(first + MOST_ADDITIONS, last, MOST_ADDITIONS):
                _add(tables, sweep_part(start, min(start + MOST_ADDITIONS, last)))
            return tables

        others = [self.pool.submit(work, *span) for span in self.spans[1:]] if self.pool else []
        tables = work(*self.spans[0])
        for other in others:  # in a fixed order, so that a seed gives the same sums
            _add(tables, other.result())
        by_document = self._by_component(narrow_counts)
        pieces = zip(torch.from_numpy(tables[1]).split(self.narrow_sizes), self.widths, strict=False) if narrow else []
        by_cell = [piece.view(-1, columns) for piece, columns in pieces]
        by_document.insert(self.wide, torch.from_numpy(document_counts))
        by_cell.insert(self.wide, torch.from_numpy(tables[0]))
        return Expected(by_document, by_cell, torch.from_numpy(log_likelihood))

    def _by_component(self, rows: np.ndarray) -> list[Tensor]:
        return [part.T for part in torch.from_numpy(rows).split(self.widths)] if self.narrow else []

    def _narrow(self, factors: list[Factors], document_counts: np.ndarray) -> tuple[Any, ...]:
        parts = [factors[index] for index in self.narrow]
        return (
            self.starts,
            self.strides,
            self.is_own,
            _array(torch.cat([part.weights.T for part in parts])),
            _array(torch.cat([part.weight_slopes.T for part in parts])),
            _array(torch.cat([part.table.reshape(-1) for part in parts]) if parts[1:] else parts[0].table.reshape(-1)),
            _array(torch.cat([factors[index].table_slopes[self.rows[index]].T for index in self.narrow])),
            self.narrow_memory,
            document_counts,
        )


def _add(tables: list[np.ndarray], more: list[np.ndarray]) -> None:
    for table, other in zip(tables, more, strict=True):
        table += other


def _array(tensor: Tensor) -> np.ndarray:
    return tensor.contiguous().numpy()
