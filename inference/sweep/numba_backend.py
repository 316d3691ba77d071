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
from .protocol import Expected, Factors

_LEAST_WORK = 100_000  # entries x width; below it torch is done before numba has been imported
_WIDEST = 512  # lanes; beyond it compiling takes too long
_ENTRIES_A_THREAD = 20_000  # below it, waking a thread costs more than it saves


class NumbaSweeper:
    @staticmethod
    def suits(counts: Counts, components: Sequence[Component], runtime: Runtime) -> bool:
        """On a CPU, for at most one set of topics beside any number of rows."""
        widths = sorted(component.width for component in components)
        fits = widths[-1] <= _WIDEST and all(width == 1 for width in widths[:-1])
        fits &= not all(isinstance(component, Own) for component in components)
        return runtime.device.type == "cpu" and fits and counts.num_entries * sum(widths) >= _LEAST_WORK

    def __init__(self, counts: Counts, components: Sequence[Component], collapsed: bool, runtime: Runtime) -> None:
        from .numba_kernel import sweep_documents

        self.kernel, self.collapsed, self.pool = sweep_documents, collapsed, runtime.pool
        self.size, entries = counts.shape[0], counts.num_entries if collapsed else 0
        self.counts = counts.offsets.numpy(), counts.words.numpy(), counts.values.numpy(), counts.num_words
        self.wide = max(range(len(components)), key=lambda i: (components[i].width, not isinstance(components[i], Own)))
        self.narrow = [index for index in range(len(components)) if index != self.wide]
        self.rows = [component.rows(self.size) for component in components]
        wide = components[self.wide]
        for component, rows in zip(components, self.rows, strict=True):  # the kernel does not check bounds
            if not isinstance(component, Own) and (rows.min() < 0 or rows.max() >= component.num_rows):
                raise ValueError("the word mixture has an index that lies outside its table")

        # numpy asks the system for zeroed pages, and large ones, so this costs nothing until it is used.
        dtype = self.counts[2].dtype
        self.memory = np.zeros((entries, wide.width), dtype)
        self.narrow_memory = np.zeros((len(self.narrow), entries), dtype)
        self.responsibilities = [torch.from_numpy(row)[:, None] for row in self.narrow_memory]
        self.responsibilities.insert(self.wide, torch.from_numpy(self.memory))

        # The narrow tables lie end to end.
        self.narrow_sizes = [components[index].table.numel() for index in self.narrow]
        self.is_own = np.array([isinstance(components[index], Own) for index in self.narrow])
        self.starts = np.zeros((len(self.narrow), self.size), np.int64)
        for m, (index, start) in enumerate(zip(self.narrow, accumulate([0, *self.narrow_sizes]), strict=False)):
            self.starts[m] = start + (0 if self.is_own[m] else self.rows[index].numpy() * counts.num_words)

        # Each thread fills a table of its own, so more threads than entries a cell would not pay.
        worthwhile = min(counts.num_entries // _ENTRIES_A_THREAD, counts.num_entries * wide.width // wide.table.numel())
        threads = max(1, min(runtime.threads if runtime.pool else 1, worthwhile))
        bounds = np.searchsorted(self.counts[0], np.arange(threads) * counts.num_entries // threads).tolist()
        self.spans = list(zip(bounds, [*bounds[1:], self.size], strict=True))

    def sweep(self, factors: list[Factors], concentration: Tensor | None, relaxation: float, score: bool) -> Expected:
        main, dtype = factors[self.wide], self.memory.dtype
        document_counts = np.empty(main.weights.shape, dtype)
        narrow_counts = np.zeros(self.starts.shape, dtype)
        log_likelihood = np.empty(self.size, dtype)
        tensors = self.rows[self.wide], main.weights, main.weight_slopes, main.table, main.table_slopes
        wide = (*map(_array, tensors), self.memory, document_counts)
        narrow = self._narrow(factors, narrow_counts) if self.narrow else None
        bursts = None if concentration is None else _array(concentration)
        width = (0,) * main.table.shape[1]

        def work(span: tuple[int, int]) -> tuple[np.ndarray, np.ndarray]:
            tables = np.empty(main.table.shape, dtype), np.empty(sum(self.narrow_sizes), dtype)
            settings = float(relaxation), self.collapsed, score
            self.kernel(width, *span, self.counts, wide, narrow, bursts, *settings, *tables, log_likelihood)
            return tables

        others = [self.pool.submit(work, span) for span in self.spans[1:]] if self.pool else []
        table_counts, narrow_table_counts = work(self.spans[0])
        for other in others:  # in a fixed order, so that a seed gives the same sums
            more, narrow_more = other.result()
            table_counts += more
            narrow_table_counts += narrow_more
        by_document = [torch.from_numpy(row)[:, None] for row in narrow_counts]
        by_cell = list(torch.from_numpy(narrow_table_counts)[:, None].split(self.narrow_sizes)) if narrow else []
        by_document.insert(self.wide, torch.from_numpy(document_counts))
        by_cell.insert(self.wide, torch.from_numpy(table_counts))
        return Expected(by_document, by_cell, torch.from_numpy(log_likelihood))

    def _narrow(self, factors: list[Factors], document_counts: np.ndarray) -> tuple[Any, ...]:
        parts = [factors[index] for index in self.narrow]
        return (
            self.starts,
            self.is_own,
            _array(torch.stack([part.weights[:, 0] for part in parts])),
            _array(torch.stack([part.weight_slopes[:, 0] for part in parts])),
            _array(torch.cat([part.table[:, 0] for part in parts]) if parts[1:] else parts[0].table[:, 0]),
            _array(torch.stack([factors[index].table_slopes[:, 0][self.rows[index]] for index in self.narrow])),
            self.narrow_memory,
            document_counts,
        )


def _array(tensor: Tensor) -> np.ndarray:
    return tensor.contiguous().numpy()
