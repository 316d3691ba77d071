"""Permutation p-values for many terms at once, from exact moments, and the false discovery rate."""

from functools import cached_property

import numpy as np
from scipy import sparse, special, stats

from ...results.separation import SIGNIFICANCE
from .arrays import centred, divided, split_by_group, summing
from .design import Design


def benjamini_hochberg(p_values: np.ndarray, tests: int | np.ndarray) -> np.ndarray:
    """Return q-values for a family of `tests` tests, of which those not given had p = 1."""
    if not len(p_values):
        return p_values
    return np.atleast_1d(stats.false_discovery_control(np.minimum(p_values * np.maximum(tests, 1) / len(p_values), 1)))


def ranks_differ(values: np.ndarray, groups: np.ndarray, level: float = SIGNIFICANCE) -> bool:
    """Return whether the values differ between the groups beyond chance, by the Kruskal-Wallis test."""
    samples = [values[rows] for rows in split_by_group(groups, 0) if len(rows)]
    return bool(len(samples) > 1 and np.ptp(values) > 0 and stats.kruskal(*samples).pvalue < level)


def upper_tail(excess: np.ndarray, variance: np.ndarray, third_moment: np.ndarray) -> np.ndarray:
    """Return the probability of lying `excess` or more above the mean, by Pearson's type III approximation."""
    varies = variance > 0
    variance = np.where(varies, variance, 1)
    z, skewness = excess / np.sqrt(variance), third_moment / variance**1.5
    # A negative skew would end the curve before the true tail ends, so the normal tail stands in for it.
    p = special.ndtr(-z)
    skewed = skewness > 0.01
    shape = 4 / skewness[skewed] ** 2
    p[skewed] = special.gammaincc(shape, np.maximum(shape + z[skewed] * np.sqrt(shape), 0))
    return np.where(varies, p, 1)


class Urns:
    """The null distribution of a sum of units that are drawn from each block without replacement.

    Args:
        values: Units x terms, not negative.
        blocks: Each unit's block.
    """

    def __init__(self, values: sparse.csr_array, blocks: np.ndarray) -> None:
        self.sizes, add = np.bincount(blocks), summing(blocks)
        # Each is blocks x terms with the same non-zero places, so their data line up.
        users, first, second, third = (
            (add @ each).tocsc() for each in ((values > 0).astype(np.float64), values, values**2, values**3)
        )
        self._blocks, self._width = first.indices, values.shape[1]
        self._terms = np.repeat(np.arange(self._width), np.diff(first.indptr))
        self._users, size = users.data.astype(np.int64), self.sizes[self._blocks]
        self._squares = second.data - first.data**2 / size
        self._squares[self._squares < 1e-10 * second.data] = 0  # rounding, where all values are the same
        self._cubes = third.data - 3 * first.data * second.data / size + 2 * first.data**3 / size**2
        self._log_factorial = special.gammaln(np.arange(self.sizes.max(initial=0) + 1) + 1)

    def p_values(self, drawn: np.ndarray, terms: np.ndarray, excess: np.ndarray) -> np.ndarray:
        """Return the probability that `drawn` units of each block sum to `excess` or more above their expectation."""
        n, k = self.sizes.astype(np.float64), drawn.astype(np.float64)
        spread = divided(k * (n - k), n * (n - 1))
        skew = spread * divided(n - 2 * k, n - 2)
        variance = self._by_term(spread[self._blocks] * self._squares)[terms]
        third_moment = self._by_term(skew[self._blocks] * self._cubes)[terms]
        return np.maximum(upper_tail(excess, variance, third_moment), self.smallest_p_values(drawn, terms))

    def smallest_p_values(self, drawn: np.ndarray, terms: np.ndarray) -> np.ndarray:
        """Return the probability of drawing all the largest values, than which no outcome is rarer."""
        size, taken, log = self.sizes[self._blocks], drawn[self._blocks], self._log_factorial
        largest = np.minimum(self._users, taken)
        return np.exp(self._by_term(log[size - largest] - log[taken - largest] - log[size] + log[taken])[terms])

    def _by_term(self, values: np.ndarray) -> np.ndarray:
        return np.bincount(self._terms, values, self._width)


class PermutationTests:
    """Tests each column of documents x terms `values` for a higher mean in one group than in the rest of a design."""

    def __init__(self, design: Design, values: sparse.csr_array) -> None:
        self.design, self.values = design, values
        self._by_unit = values if design.clusters is None else design.units.averaging @ values

    @cached_property
    def urns(self) -> Urns:
        return Urns(self._by_unit, self.design.units.blocks)

    @cached_property
    def _by_block(self) -> sparse.csr_array:
        return summing(self.design.units.blocks) @ self._by_unit

    def against(self, group: int, other: int | None) -> "PermutationTests":
        """Return the tests within these two groups alone, or these tests if there is no other."""
        if other in (None, group):
            return self
        pool = np.flatnonzero(np.isin(self.design.group_ids, [group, other]))
        return PermutationTests(self.design.subset(pool), self.values[pool])

    def p_values(self, group: int, terms: np.ndarray) -> np.ndarray:
        """Return one-sided p-values."""
        drawn, excess = self.observed(group)
        return self.urns.p_values(drawn, terms, excess[terms])

    def observed(self, group: int) -> tuple[np.ndarray, np.ndarray]:
        """Return the group's number of units in each block, and each term's sum over them less its expectation."""
        units = self.design.units
        own = units.groups == group
        drawn = np.bincount(units.blocks[own], minlength=len(self.urns.sizes))
        if units.span_strata:
            return drawn, self.contrast(group) @ self.values
        return drawn, self._by_unit[own].sum(0) - drawn / self.urns.sizes @ self._by_block

    def contrast(self, group: int) -> np.ndarray:
        """Return the weight of each document in that excess."""
        units, strata = self.design.units, self.design.strata
        plain = centred((units.groups == group) * 1.0, units.blocks) @ units.averaging
        if strata is None or not units.span_strata:
            return plain
        # Only the part of a document's weight that its stratum does not explain counts. That part varies less,
        # by a factor between what holds if a unit's documents are independent and if they are all the same.
        weights, pooled = centred(plain, strata), summing(units.of_document)
        pairs = (weights, plain), (pooled @ weights, pooled @ plain)
        kept = max(float(divided(part @ part, whole @ whole)) for part, whole in pairs)
        return weights / np.sqrt(max(kept, 1e-6))
