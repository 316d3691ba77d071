"""The sweep in torch: the reference for other back ends, and what runs on any device."""

from functools import cached_property

import torch
from torch import Tensor

from ...models.core.mixture import log_rising
from .protocol import LEAST_SHARE, TINY, Expected, Factors, Sweep, Sweeper, fresh_draws
from .responsibilities import DRAWS, WORD_STEP, strata
from .sums import MOST_ADDITIONS


class TorchSweeper(Sweeper):
    def sweep(self, factors: list[Factors], concentration: Tensor | None, settings: Sweep) -> Expected:
        counts, self.salts = self.counts, self.responsibilities.next_salts()
        zeros = counts.values.new_zeros
        result = Expected(
            [zeros(f.weights.shape) for f in factors], [zeros(f.table.shape) for f in factors], zeros(self.size)
        )
        # A CPU wants pieces that stay in its cache; a GPU wants few launches.
        piece = max(1, (1 << (18 if counts.values.is_cpu else 25)) // sum(part.width for part in self.components))
        # A document adds to a cell once.
        stretch = max(1, MOST_ADDITIONS * counts.num_entries // max(self.size, 1))
        for first in range(0, counts.num_entries, stretch):
            tables = [zeros(table.shape) if first else table for table in result.table_counts]
            part, end = result._replace(table_counts=tables), min(first + stretch, counts.num_entries)
            for start in range(first, end, piece):
                self._add(part, slice(start, min(start + piece, end)), factors, concentration, settings)
            for table, more in zip(result.table_counts, tables, strict=True) if first else ():
                table += more
        return result

    def _add(
        self, result: Expected, entries: slice, factors: list[Factors], concentration: Tensor | None, settings: Sweep
    ) -> None:
        """Add the expected counts of some entries to the result."""
        documents, values, state = self.counts.documents[entries], self.counts.values[entries], self.responsibilities
        cells = [self.cells[index][entries] for index in range(len(factors))]
        joint = [self._joint(index, f, entries, cells[index], settings) for index, f in enumerate(factors)]
        probability = _total(joint)
        shares = [part / probability for part in joint]
        if self.collapsed:  # overshoot the proposed responsibilities, which takes fewer passes to the same fixed point
            pairs = [(kept[entries], new) for kept, new in zip(state.shares, shares, strict=True)]
            shares = [old.lerp(new, settings.relaxation).maximum(new * LEAST_SHARE) for old, new in pairs]
            total = _total(shares)
            shares = [torch.div(share, total, out=old) for share, (old, _) in zip(shares, pairs, strict=True)]
        mass = None if concentration is None else concentration[documents] * probability[:, 0]
        draws = values if mass is None else fresh_draws(mass, values)
        for index, share in enumerate(shares):
            expected = share * draws[:, None]
            for sums, rows in (result.document_counts[index], documents), (result.table_counts[index], cells[index]):
                if index == self.wide and state.is_sparse:
                    places = rows[:, None] * sums.shape[1] + state.topics[entries]
                    sums.view(-1).index_add_(0, places.view(-1), expected.view(-1))
                else:
                    sums.index_add_(0, rows, expected)
        if settings.score:
            log_likelihood = values * probability[:, 0].log() if mass is None else log_rising(mass, values)
            result.log_likelihood.index_add_(0, documents, log_likelihood)

    @cached_property
    def cells(self) -> list[Tensor]:
        """Each entry's row in each component's table."""
        return [component.cells(self.counts) for component in self.components]

    def _joint(self, index: int, factors: Factors, entries: slice, cells: Tensor, settings: Sweep) -> Tensor:
        """Return the probability of each entry's word and each of a component's sources, or strata of topics."""
        documents, state = self.counts.documents[entries], self.responsibilities
        weights, table = factors.weights.index_select(0, documents), factors.table.index_select(0, cells)
        is_sparse, whole_entries = (state.is_sparse, settings.whole_entries) if index == self.wide else (False, 0)
        if self.collapsed:
            own, slopes = state.shares[index][entries], factors.table_slopes
            if is_sparse:
                own = torch.zeros_like(table).scatter_add_(1, state.topics[entries].long(), own)
            whole = own * self.counts.values[entries, None] if whole_entries else own
            in_weights = whole if whole_entries > 1 else own
            weights.addcmul_(in_weights, factors.weight_slopes.index_select(0, documents), value=-1)
            table.addcmul_(whole, slopes if len(slopes) == 1 else slopes[self.rows[index][documents]], value=-1)
        joint = weights.clamp_min_(TINY).mul_(table.clamp_min_(TINY))
        return self._draw_topics(joint, entries) if is_sparse else joint

    def _draw_topics(self, joint: Tensor, entries: slice) -> Tensor:
        """Return each stratum's joint probability, and record the topic that is drawn to get its responsibility."""
        topics, counted = strata(joint.shape[1], joint.device)
        running = (joint[:, topics] * counted).cumsum(1)
        drawn = (self.counts.words[entries].long() * WORD_STEP + self.salts[self.counts.documents[entries]]) % DRAWS
        threshold = running[:, -1:] * ((drawn.to(joint.dtype) + 0.5) / DRAWS)[:, None, None]
        self.responsibilities.topics[entries] = topics.gather(0, (running[:, :-1] < threshold).sum(1))
        return running[:, -1]


def _total(parts: list[Tensor]) -> Tensor:
    """Sum entries x width tensors to entries x 1."""
    return torch.stack([part.sum(1, keepdim=True) for part in parts]).sum(0)
