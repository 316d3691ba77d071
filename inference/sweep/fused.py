"""How both kernels see a mixture: its widest component in lanes, and each column of the others as a narrow row."""

from collections.abc import Sequence
from itertools import accumulate

import torch
from torch import Tensor

from ...models import Counts, Own
from ...models.core.mixture import Component
from ..runtime import Runtime
from .protocol import Expected, Factors, Sweeper
from .responsibilities import is_sparse

_WIDEST = 512  # lanes; beyond it compiling takes too long


def can_fuse(counts: Counts, components: Sequence[Component], collapsed: bool, runtime: Runtime) -> bool:
    width = max(component.width for component in components)
    is_drawn = collapsed and is_sparse(counts.num_entries, width, runtime.draws_topics)
    return (is_drawn or width <= _WIDEST) and not all(isinstance(component, Own) for component in components)


class Fused(Sweeper):
    """The layout that the two kernels share."""

    def __init__(self, counts: Counts, components: Sequence[Component], collapsed: bool, runtime: Runtime) -> None:
        super().__init__(counts, components, collapsed, runtime)
        # The kernels do not check bounds.
        self.outside = counts.offsets.new_zeros(self.size, dtype=torch.bool)  # documents whose index is out of them
        for rows, component in zip(self.rows, components, strict=True):
            if component.index:
                self.outside |= (rows < 0) | (rows >= component.num_rows)
                rows.clamp_(0, component.num_rows - 1)

        # The narrow tables lie end to end. A row's cell is its start for the document, plus its stride times the word.
        # An `Own` has the stride 0, and a cell for each entry.
        self.narrow = [index for index in range(len(components)) if index != self.wide]
        self.widths = [components[index].width for index in self.narrow]
        self.narrow_sizes = [components[index].table.numel() for index in self.narrow]
        starts, strides = [counts.offsets.new_zeros(0, self.size)], []
        for index, width, first in zip(self.narrow, self.widths, accumulate([0, *self.narrow_sizes]), strict=False):
            strides += [0 if isinstance(components[index], Own) else width] * width
            row_starts = first + self.rows[index] * (counts.num_words * strides[-1])
            starts += [row_starts[None] + column for column in range(width)]
        self.starts, self.strides = torch.cat(starts), counts.offsets.new_tensor(strides)
        self.narrow_shares = counts.values.new_zeros(len(strides), counts.num_entries * collapsed)
        for index, part in zip(self.narrow, self._by_component(self.narrow_shares), strict=True):
            self.responsibilities.shares[index] = part

    def wide_inputs(self, factors: list[Factors]) -> list[Tensor]:
        main = factors[self.wide]
        tensors = self.rows[self.wide], main.weights, main.weight_slopes, main.table, main.table_slopes
        return [*(tensor.contiguous() for tensor in tensors), self.responsibilities.shares[self.wide]]

    def narrow_inputs(self, factors: list[Factors]) -> list[Tensor]:
        parts = [factors[index] for index in self.narrow]
        pieces = (
            [part.weights.T for part in parts],
            [part.weight_slopes.T for part in parts],
            [part.table.reshape(-1) for part in parts],
            [factors[index].table_slopes[self.rows[index]].T for index in self.narrow],
        )
        tensors = (torch.cat(each) if each[1:] else each[0] for each in pieces)
        return [self.starts, self.strides, *(tensor.contiguous() for tensor in tensors), self.narrow_shares]

    def expected(self, documents: Sequence[Tensor], tables: Sequence[Tensor], log_likelihood: Tensor) -> Expected:
        """From a kernel's sums, of which the first is the wide component's and the second the narrow rows'."""
        pieces = zip(tables[1].split(self.narrow_sizes), self.widths, strict=True) if self.narrow else []
        by_document, by_cell = self._by_component(documents[1]), [piece.view(-1, width) for piece, width in pieces]
        by_document.insert(self.wide, documents[0])
        by_cell.insert(self.wide, tables[0])
        return Expected(by_document, by_cell, log_likelihood)

    def _by_component(self, rows: Tensor) -> list[Tensor]:
        return [part.T for part in rows.split(self.widths)] if self.narrow else []
