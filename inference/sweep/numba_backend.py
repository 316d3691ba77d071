"""Feeding the CPU's kernel from torch tensors, on several threads."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor

from ...models import Counts
from ...models.core.mixture import Component
from ..runtime import Runtime
from .fused import Fused, can_fuse
from .memory import SLOTS
from .protocol import MOST_ADDITIONS, Expected, Factors

_LEAST_WORK = 100_000  # entries x width; below it torch is done before numba has been imported
_ENTRIES_A_THREAD = 20_000  # below it, waking a thread costs more than it saves


class NumbaSweeper(Fused):
    @staticmethod
    def suits(counts: Counts, components: Sequence[Component], collapsed: bool, runtime: Runtime) -> bool:
        pays = counts.num_entries * sum(component.width for component in components) >= _LEAST_WORK
        return runtime.device.type == "cpu" and pays and can_fuse(counts, components, collapsed, runtime)

    def __init__(self, counts: Counts, components: Sequence[Component], collapsed: bool, runtime: Runtime) -> None:
        from .numba_kernel import sweep_documents

        super().__init__(counts, components, collapsed, runtime)
        self.kernel, self.pool = sweep_documents, runtime.pool
        self.arrays = counts.offsets.numpy(), counts.words.numpy(), counts.values.numpy(), counts.num_words

        # Each thread fills a table of its own, so more threads than entries a cell would not pay.
        wide = components[self.wide]
        worthwhile = min(counts.num_entries // _ENTRIES_A_THREAD, counts.num_entries * wide.width // wide.table.numel())
        threads = max(1, min(runtime.threads if runtime.pool else 1, worthwhile))
        bounds = np.searchsorted(self.arrays[0], np.arange(threads) * counts.num_entries // threads).tolist()
        self.spans = list(zip(bounds, [*bounds[1:], self.size], strict=True))

    def sweep(self, factors: list[Factors], concentration: Tensor | None, relaxation: float, score: bool) -> Expected:
        main, memory, dtype = factors[self.wide], self.memory, self.arrays[2].dtype
        documents = np.empty(main.weights.shape, dtype), np.zeros(self.starts.shape, dtype)
        log_likelihood = np.empty(self.size, dtype)
        inputs = [tensor.numpy() for tensor in self.wide_inputs(factors)]
        wide = (*inputs, documents[0], main.whole_entries)
        narrow = (*(tensor.numpy() for tensor in self.narrow_inputs(factors)), documents[1]) if self.narrow else None
        drawing = memory.topics.numpy(), memory.next_salts().numpy(), np.arange(SLOTS, dtype=dtype)
        bursts = None if concentration is None else concentration.contiguous().numpy()
        settings = bursts, float(relaxation), self.collapsed, score
        width = (0,) * (SLOTS if memory.is_sparse else memory.width)

        def sweep_part(first: int, last: int) -> list[np.ndarray]:
            tables = [np.empty(main.table.shape, dtype), np.empty(sum(self.narrow_sizes), dtype)]
            sparse = None
            if memory.is_sparse:
                running = np.empty(((memory.width - 1) // SLOTS, SLOTS), dtype)
                sparse = (*drawing, running, *(array.reshape(-1) for array in inputs[1:5]))
            self.kernel(width, first, last, self.arrays, wide, sparse, narrow, *settings, *tables, log_likelihood)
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
        by_document, by_cell = ([torch.from_numpy(array) for array in pair] for pair in (documents, tables))
        return self.expected(by_document, by_cell, torch.from_numpy(log_likelihood))


def _add(tables: list[np.ndarray], more: list[np.ndarray]) -> None:
    for table, other in zip(tables, more, strict=True):
        table += other
