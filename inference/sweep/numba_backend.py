"""Feeding the CPU's kernel from torch tensors, on several threads.

A plain sweep is a Jacobi update. With Gauss-Seidel updates, a short document's weights follow its entries, and a
table of many topics follows each of a few rounds of documents. Neither depends on the threads.
"""

from collections.abc import Sequence
from functools import reduce
from itertools import chain, pairwise

import numpy as np
import torch
from torch import Tensor

from ...models import Counts
from ...models.core.mixture import Component
from ..runtime import Runtime
from .fused import Fused
from .protocol import Expected, Factors, Sweep
from .responsibilities import MANY_TOPICS, SLOTS
from .sums import MOST_ADDITIONS

_LEAST_WORK = 100_000  # entries x width; below it torch is done before numba has been imported
_WORK_A_THREAD = 400_000  # below it, waking a thread costs more than it saves
_ROUNDS = 4


class NumbaSweeper(Fused):
    @staticmethod
    def suits(counts: Counts, components: Sequence[Component], collapsed: bool, runtime: Runtime) -> bool:
        work = counts.num_entries * sum(component.width for component in components)
        return runtime.device.type == "cpu" and work >= _LEAST_WORK

    def __init__(self, counts: Counts, components: Sequence[Component], collapsed: bool, runtime: Runtime) -> None:
        from .numba_kernel import sweep_documents

        super().__init__(counts, components, collapsed, runtime)
        if self.outside.any():
            raise ValueError("the word mixture has an index that lies outside its table")
        self.kernel, self.runtime = sweep_documents, runtime
        self.arrays = counts.offsets.numpy(), counts.words.numpy(), counts.values.numpy(), counts.num_words
        self.spans = {rounds: self._spans(rounds) for rounds in (1, _ROUNDS)}

    def _spans(self, rounds: int) -> list[list[tuple[int, int]]]:
        """Return, for each round, the spans of documents that threads take."""
        entries, main = self.counts.num_entries, self.components[self.wide]
        # Each thread fills a table of its own, so more threads than entries a cell would not pay.
        most = entries // rounds * main.width // max(_WORK_A_THREAD, main.table.numel())
        threads = max(1, min(self.runtime.threads, most))
        starts = np.arange(rounds * threads) * entries // (rounds * threads)
        bounds = [*np.searchsorted(self.arrays[0], starts).tolist(), self.size]
        # A span's sums are in single precision, and a document adds to a cell once.
        spans = [[*pairwise([*range(first, last, MOST_ADDITIONS), last])] for first, last in pairwise(bounds)]
        return [[*chain(*spans[first : first + threads])] or [(0, 0)] for first in range(0, len(spans), threads)]

    def sweep(self, factors: list[Factors], concentration: Tensor | None, settings: Sweep) -> Expected:
        main, state, dtype = factors[self.wide], self.responsibilities, self.arrays[2].dtype
        documents = np.empty(main.weights.shape, dtype), np.zeros(self.starts.shape, dtype)
        log_likelihood = np.empty(self.size, dtype)
        inputs, gauss_seidel = self.wide_inputs(factors), settings.gauss_seidel and self.collapsed
        narrow = (*(tensor.numpy() for tensor in self.narrow_inputs(factors)), documents[1]) if self.narrow else None
        drawing = state.topics.numpy(), state.next_salts().numpy(), np.arange(SLOTS, dtype=dtype)
        bursts = None if concentration is None else concentration.contiguous().numpy()
        flags = bursts, float(np.asarray(settings.relaxation)), self.collapsed, settings.score
        width = (0,) * (SLOTS if state.is_sparse else state.width)

        def sweep_span(span: tuple[int, int]) -> list[np.ndarray]:
            tables = [np.empty(main.table.shape, dtype), np.empty(sum(self.narrow_sizes), dtype)]
            arrays, sparse = [tensor.numpy() for tensor in inputs], None
            if state.is_sparse:
                running = np.empty(((state.width - 1) // SLOTS, SLOTS), dtype)
                sparse = (*drawing, running, *(array.reshape(-1) for array in arrays[2:5]))
            wide = (*arrays, documents[0], int(settings.whole_entries), gauss_seidel)
            self.kernel(width, *span, self.arrays, wide, sparse, narrow, *flags, *tables, log_likelihood)
            return tables

        # Processes that each followed their own documents alone would drift apart.
        follows = gauss_seidel and state.width > MANY_TOPICS and self.runtime.processes.size == 1
        rounds = self.spans[_ROUNDS if follows and main.table_slopes.any() else 1]
        earlier, found = state.rounds if rounds[1:] else [], []
        for spans in rounds:
            others = self.runtime.pool.map(sweep_span, spans[1:])
            found.append(reduce(_add, others, sweep_span(spans[0])))  # in a fixed order, so that a seed repeats
            if earlier:
                inputs[3:5] = _followed(inputs[3], inputs[4], earlier.pop(0), torch.from_numpy(found[-1][0]))
        state.rounds = [torch.from_numpy(tables[0]) for tables in found[:-1]]
        tables = reduce(_add, found[:-1], found[-1])
        by_document, by_cell = ([torch.from_numpy(array) for array in pair] for pair in (documents, tables))
        return self.expected(by_document, by_cell, torch.from_numpy(log_likelihood))


def _followed(table: Tensor, slopes: Tensor, before: Tensor, now: Tensor) -> tuple[Tensor, Tensor]:
    """The table and its slopes when some of its counts have changed. `before` is overwritten."""
    shape = len(slopes), -1, slopes.shape[1]
    moved = before.sub_(now).view(shape)
    torch.addcmul(table.view(shape), moved, slopes[:, None], value=-1, out=moved)
    scales = 1 / moved.sum(1, keepdim=True)
    return moved.mul_(scales).view(table.shape), slopes * scales[:, 0]


def _add(tables: list[np.ndarray], more: list[np.ndarray]) -> list[np.ndarray]:
    """Add in place."""
    return [np.add(table, other, out=table) for table, other in zip(tables, more, strict=True)]
