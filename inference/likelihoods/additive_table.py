"""The expected counts of an `Additive` table, which cost what its parts and the batch's entries do."""

from typing import Any

import torch
from torch import Tensor

from ...models import Counts, Own, Rows
from ...models.core.mixture import Component
from ..analysis.additive import Additive, positions
from ..svi.curvature import flat, unflat
from ..sweep.sums import sum_by_index
from .statistics import WordTable


def is_additive(component: Component) -> bool:
    return isinstance(component, Rows) and isinstance(component.table, Additive) and component.table.normalised


class AdditiveTable(WordTable):
    """A sweep sees one probability an entry. `counts` has each part's counts and each row's total, end to end."""

    def __init__(self, component: Any, counts: Counts, earlier: WordTable | None) -> None:
        totals = counts.values.new_empty(*component.table.shape[:-1], 1)
        self._shapes = [*(part.detach() for part in component.table.parts), totals]
        index = [*(ids[counts.documents] for ids in component.index), counts.words.long()]
        self._cells = [positions(index, part.shape) for part in self._shapes]
        self.read(component, None)
        self.layout = Own(component.weight, self.base[:, 0])
        self._factors = {}
        self.counts = earlier.counts if earlier else self.summed(torch.zeros_like(self.base))

    def read(self, component: Any, site: Any) -> None:
        parts = zip([*component.table.parts, -component.table.log_normalisers()], self._cells, strict=True)
        self.base = torch.stack([part.detach().reshape(-1)[cells] for part, cells in parts]).sum(0).exp()[:, None]

    def set_counts(self, counts: Tensor, rate: float = 1) -> None:
        if counts.dim() > 1:  # from a checkpoint that was written when the table was built whole
            whole = counts.view(*self._shapes[-1].shape[:-1], -1)
            counts = flat([whole.sum_to_size(part.shape) for part in self._shapes])
        super().set_counts(counts, rate)

    def summed(self, by_cell: Tensor) -> Tensor:
        pairs = zip(self._shapes, self._cells, strict=True)
        return flat([sum_by_index(by_cell[:, 0], cells, part.numel()) for part, cells in pairs])

    def log_likelihood(self, component: Any) -> Tensor:
        *counts, totals = unflat(self.counts, self._shapes)
        terms = [(count * part).sum() for count, part in zip(counts, component.table.parts, strict=True)]
        return torch.stack(terms).sum() - (totals[..., 0] * component.table.log_normalisers()).sum()
