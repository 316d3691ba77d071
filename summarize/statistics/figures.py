"""Every term's figures for a group against the others, under a design."""

import math
from collections.abc import Iterable
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy import sparse

from ...results.comparison import Word
from .design import Design, summing
from .few_units import MOST_UNITS
from .q_values import q_values
from .rates import AdjustedRates, GroupRates, RateRatio


class Figures(NamedTuple):
    """One value a term, under the names and in the order of `Word`'s fields."""

    score: np.ndarray
    low: np.ndarray
    high: np.ndarray
    q_value: np.ndarray
    documents: np.ndarray
    uses: np.ndarray
    other_documents: np.ndarray
    other_uses: np.ndarray
    ratio: np.ndarray  # NaN where the others never use the term

    def backed_by(self, whole: "Figures") -> "Figures":
        """A part of the text has few uses to test, so the whole may confirm what the part's interval shows."""
        q_values = np.where(self.low > 0, np.minimum(self.q_value, whole.q_value), self.q_value)
        return self._replace(q_value=np.minimum(2 * q_values, 1))  # two tests

    def words(self, names: Iterable[str]) -> list[Word]:
        *columns, ratios = (column.tolist() for column in self)
        return [Word(*row) for row in zip(names, *columns, [None if math.isnan(r) else r for r in ratios], strict=True)]


class TermStatistics:
    """The statistics of any documents x terms matrix. A term's rate is its count over the documents' `sizes`.

    Documents of size 0 take no part. If the terms were chosen for telling the groups apart, `passed_over` holds the
    counts of those that they were chosen from, so that the q-values allow for the choice.
    """

    def __init__(
        self,
        design: Design,
        counts: sparse.csr_array,
        sizes: np.ndarray,
        against: int | None = None,
        passed_over: sparse.csr_array | None = None,
        seed: int = 0,
        few: int = MOST_UNITS,
    ) -> None:
        if not (present := sizes > 0).all():
            design, counts, sizes = design.subset(present), counts[present], sizes[present]
            passed_over = None if passed_over is None else passed_over[present]
        self.design, self.counts, self.sizes = design, counts, sizes.astype(np.float64)
        self.against, self._passed_over, self._seed, self._few = against, passed_over, seed, few
        self.observed = GroupRates(counts, self.sizes, design.group_ids, design.num_groups)
        self.by_unit = self.observed
        if design.clusters is not None:
            add, groups = summing(design.units.of_document), design.units.groups
            self.by_unit = GroupRates(add @ counts, add @ self.sizes, groups, design.num_groups, clustered=True)
        self._rates = self.by_unit if design.strata is None else AdjustedRates(counts, self.sizes, design, self.by_unit)

    def ratio(self, group: int, terms: np.ndarray) -> RateRatio:
        """The smoothed log ratio (`score`) and its `error`: cheap, and what a ranking needs."""
        return self._rates.ratio(group, terms, self.against)

    def figures(self, group: int, terms: np.ndarray) -> Figures:
        ratio, q = self.ratio(group, terms), np.ones(self.counts.shape[1])
        q[self.observed.used(group)] = self._q_values[group]
        own, other = self.observed.sides(group, terms, self.against)
        seen = (np.rint(values).astype(np.int64) for side in (own, other) for values in (side.documents, side.counts))
        documents, uses, other_documents, other_uses = seen
        low, high = ratio.interval()
        return Figures(ratio.score, low, high, q[terms], documents, uses, other_documents, other_uses, ratio.observed)

    def rates(self, terms: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Groups x terms: the counted rates, with any strata held equal, and the standard errors of their logs."""
        groups = range(self.design.num_groups)
        add = summing(self.design.group_ids, len(groups), self.design.weights)
        rates = (add @ self.counts[:, terms]).toarray() / np.maximum(add @ self.sizes, 1e-9)[:, None]
        events = [self.by_unit.effective(self.by_unit.tally(group, terms), 1, terms)[0] for group in groups]
        sizes, squares = add.sum(1), (add**2).sum(1)  # unequal weights waste some of the documents
        waste = np.maximum(self.observed.sizes * squares / np.maximum(sizes**2, 1e-9), 1)
        return rates, np.sqrt(waste[:, None] / np.stack(events))

    @cached_property
    def _q_values(self) -> list[np.ndarray]:
        used = [self.observed.used(group) for group in range(self.design.num_groups)]
        by_rates = [self.ratio(group, terms).p_values() for group, terms in enumerate(used)]
        return q_values(
            self.design, self.counts, self.sizes, used, by_rates, self.against, self._passed_over, self._seed, self._few
        )
