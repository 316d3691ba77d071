"""The sweep in torch: the reference for other back ends, and what runs on any device."""

from collections.abc import Sequence

import torch
from torch import Tensor

from ...models import Counts
from ...models.core.mixture import Component, log_rising
from ..runtime import Runtime
from .protocol import LEAST_SHARE, TINY, Expected, Factors


class TorchSweeper:
    @staticmethod
    def suits(counts: Counts, components: Sequence[Component], runtime: Runtime) -> bool:
        return True

    def __init__(self, counts: Counts, components: Sequence[Component], collapsed: bool, runtime: Runtime) -> None:
        self.counts, self.collapsed = counts, collapsed
        self.rows = [component.rows(counts.shape[0]) for component in components]
        self.cells = [component.cells(counts).long() for component in components]
        entries = counts.num_entries if collapsed else 0
        self.responsibilities = [counts.values.new_zeros(entries, component.width) for component in components]
        # A CPU wants pieces that stay in its cache; a GPU wants few launches.
        numbers = 1 << (18 if counts.values.device.type == "cpu" else 25)
        self.piece = max(1, numbers // sum(component.width for component in components))

    def sweep(self, factors: list[Factors], concentration: Tensor | None, relaxation: float, score: bool) -> Expected:
        counts = self.counts
        result = Expected(
            [torch.zeros_like(f.weights, memory_format=torch.contiguous_format) for f in factors],
            [torch.zeros_like(f.table, memory_format=torch.contiguous_format) for f in factors],
            counts.values.new_zeros(counts.shape[0]),
        )
        for start in range(0, counts.num_entries, self.piece):
            entries = slice(start, start + self.piece)
            documents, values = counts.documents[entries], counts.values[entries]
            joint = [self._joint(index, f, entries) for index, f in enumerate(factors)]
            probability = _total(joint)
            shares = [part / probability[:, None] for part in joint]
            if self.collapsed:
                shares = self._remember(shares, entries, relaxation)
            draws = values
            if concentration is not None:
                # A repeated word is mostly a copy of itself. Only the expected fresh draws speak for the mixture.
                mass = concentration[documents] * probability
                repeats = mass * ((mass + values).digamma() - (mass + 1).digamma())
                draws = torch.where(values > 0, 1 + repeats, 0)
            for index, share in enumerate(shares):
                expected = share * draws[:, None]
                result.document_counts[index].index_add_(0, documents, expected)
                result.table_counts[index].index_add_(0, self.cells[index][entries], expected)
            if score:
                log_likelihood = values * probability.log() if concentration is None else log_rising(mass, values)
                result.log_likelihood.index_add_(0, documents, log_likelihood)
        return result

    def _joint(self, index: int, factors: Factors, entries: slice) -> Tensor:
        documents = self.counts.documents[entries]
        weights = factors.weights.index_select(0, documents)
        table = factors.table.index_select(0, self.cells[index][entries])
        if self.collapsed:
            own = self.responsibilities[index][entries]
            slopes = factors.table_slopes
            weights.addcmul_(own, factors.weight_slopes.index_select(0, documents), value=-1)
            table.addcmul_(own, slopes if len(slopes) == 1 else slopes[self.rows[index][documents]], value=-1)
        return weights.clamp_min_(TINY).mul_(table.clamp_min_(TINY))

    def _remember(self, shares: list[Tensor], entries: slice, relaxation: float) -> list[Tensor]:
        """Overshoot the proposed responsibilities, which takes fewer passes to the same fixed point."""
        memory = [responsibilities[entries] for responsibilities in self.responsibilities]
        shares = [old.lerp(new, relaxation).maximum(new * LEAST_SHARE) for old, new in zip(memory, shares, strict=True)]
        total = _total(shares)[:, None]
        return [torch.div(share, total, out=old) for old, share in zip(memory, shares, strict=True)]


def _total(parts: list[Tensor]) -> Tensor:
    return torch.stack([part.sum(1) for part in parts]).sum(0)
