"""The sweep in torch: the reference for other back ends, and what runs on any device."""

from collections.abc import Sequence
from dataclasses import replace

import torch
from torch import Tensor

from ...models import Counts, Own
from ...models.core.mixture import Component, log_rising
from ..runtime import Runtime
from .protocol import LEAST_SHARE, TINY, Expected, Factors
from .responsibilities import DRAWS, WORD_STEP, Responsibilities, strata
from .sums import MOST_ADDITIONS


class TorchSweeper:
    @staticmethod
    def suits(counts: Counts, components: Sequence[Component], collapsed: bool, runtime: Runtime) -> bool:
        return True

    def __init__(self, counts: Counts, components: Sequence[Component], collapsed: bool, runtime: Runtime) -> None:
        self.counts, self.collapsed = counts, collapsed
        self.rows = [component.rows(counts.shape[0]) for component in components]
        self.responsibilities = Responsibilities(counts, components, collapsed, runtime)
        self.is_own = [isinstance(component, Own) for component in components]
        self.sparse = self.responsibilities.wide if self.responsibilities.is_sparse else None
        if self.responsibilities.is_sparse:
            self.strata = strata(self.responsibilities.width, counts.values.device)
        # A CPU wants pieces that stay in its cache; a GPU wants few launches.
        numbers = 1 << (18 if counts.values.device.type == "cpu" else 25)
        self.piece = max(1, numbers // sum(component.width for component in components))

    def sweep(
        self, factors: list[Factors], concentration: Tensor | None, relaxation: Tensor | float, score: bool
    ) -> Expected:
        counts, self.salts = self.counts, self.responsibilities.next_salts()
        result = Expected(
            [_zeros_like(f.weights) for f in factors],
            [_zeros_like(f.table) for f in factors],
            counts.values.new_zeros(counts.shape[0]),
        )
        # A document adds to a cell once.
        stretch = max(1, MOST_ADDITIONS * counts.num_entries // max(counts.shape[0], 1))
        for first in range(0, counts.num_entries, stretch):
            tables = [_zeros_like(table) if first else table for table in result.table_counts]
            part, end = replace(result, table_counts=tables), min(first + stretch, counts.num_entries)
            for start in range(first, end, self.piece):
                self._add(part, slice(start, min(start + self.piece, end)), factors, concentration, relaxation, score)
            for table, more in zip(result.table_counts, tables, strict=True) if first else ():
                table += more
        return result

    def _add(
        self,
        result: Expected,
        entries: slice,
        factors: list[Factors],
        concentration: Tensor | None,
        relaxation: Tensor | float,
        score: bool,
    ) -> None:
        documents, values = self.counts.documents[entries], self.counts.values[entries]
        cells = [self._cells(index, entries) for index in range(len(factors))]
        joint = [self._joint(index, f, entries, cells[index]) for index, f in enumerate(factors)]
        if self.sparse is not None:
            joint[self.sparse] = self._draw_topics(joint[self.sparse], entries)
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
            for sums, rows in (result.document_counts[index], documents), (result.table_counts[index], cells[index]):
                if index == self.sparse:
                    places = rows[:, None] * sums.shape[1] + self.responsibilities.topics[entries]
                    sums.view(-1).index_add_(0, places.view(-1), expected.view(-1))
                else:
                    sums.index_add_(0, rows, expected)
        if score:
            log_likelihood = values * probability.log() if concentration is None else log_rising(mass, values)
            result.log_likelihood.index_add_(0, documents, log_likelihood)

    def _cells(self, index: int, entries: slice) -> Tensor:
        counts = self.counts
        if self.is_own[index]:
            return torch.arange(entries.start, entries.stop, device=counts.words.device)
        return self.rows[index][counts.documents[entries]] * counts.num_words + counts.words[entries]

    def _joint(self, index: int, factors: Factors, entries: slice, cells: Tensor) -> Tensor:
        documents = self.counts.documents[entries]
        weights, table = factors.weights.index_select(0, documents), factors.table.index_select(0, cells)
        if self.collapsed:
            own, slopes = self.responsibilities.shares[index][entries], factors.table_slopes
            if index == self.sparse:
                own = torch.zeros_like(table).scatter_add_(1, self.responsibilities.topics[entries].long(), own)
            whole = own * self.counts.values[entries, None] if factors.whole_entries else own
            in_weights = whole if factors.whole_entries > 1 else own
            weights.addcmul_(in_weights, factors.weight_slopes.index_select(0, documents), value=-1)
            table.addcmul_(whole, slopes if len(slopes) == 1 else slopes[self.rows[index][documents]], value=-1)
        return weights.clamp_min_(TINY).mul_(table.clamp_min_(TINY))

    def _draw_topics(self, joint: Tensor, entries: slice) -> Tensor:
        """Each stratum's joint probability. Records the topic that is drawn to get its responsibility."""
        topics, counted = self.strata
        running = (joint[:, topics] * counted).cumsum(1)
        drawn = (self.counts.words[entries].long() * WORD_STEP + self.salts[self.counts.documents[entries]]) % DRAWS
        threshold = running[:, -1:] * ((drawn.to(joint.dtype) + 0.5) / DRAWS)[:, None, None]
        self.responsibilities.topics[entries] = topics.gather(0, (running[:, :-1] < threshold).sum(1))
        return running[:, -1]

    def _remember(self, shares: list[Tensor], entries: slice, relaxation: Tensor | float) -> list[Tensor]:
        """Overshoot the proposed responsibilities, which takes fewer passes to the same fixed point."""
        state = [kept[entries] for kept in self.responsibilities.shares]
        shares = [old.lerp(new, relaxation).maximum(new * LEAST_SHARE) for old, new in zip(state, shares, strict=True)]
        total = _total(shares)[:, None]
        return [torch.div(share, total, out=old) for old, share in zip(state, shares, strict=True)]


def _zeros_like(tensor: Tensor) -> Tensor:
    return torch.zeros_like(tensor, memory_format=torch.contiguous_format)


def _total(parts: list[Tensor]) -> Tensor:
    return torch.stack([part.sum(1) for part in parts]).sum(0)
