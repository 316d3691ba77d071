"""Which terms rise, fall or peak beyond chance.

A term must move in two ways at once: in the share of documents that use it, and in its rate among their words.
Documents that only grow longer raise the first and not the second, and padding lowers the second and not the first.
"""

from typing import NamedTuple

import numpy as np
from scipy import sparse, special

from ..statistics.design import centred, renumbered, summing
from ..statistics.q_values import benjamini_hochberg, upper_tail

FALLEN = 0.6  # a peak's first and last periods have at most this much of its share
LEAST_TERMS, MOST_LENT = 200, 30.0  # that lend each other degrees of freedom, and how many


class Tested(NamedTuple):
    """One value a term."""

    documents: np.ndarray  # periods x terms
    q_values: dict[str, np.ndarray]  # for "rising", "falling" and "peaked"
    peak: np.ndarray  # the period


def find_changes(
    counts: sparse.csr_array,
    rates: sparse.csr_array,
    periods: np.ndarray,
    times: np.ndarray,
    clusters: np.ndarray | None = None,
) -> Tested:
    """Test documents x terms `counts` and `rates`, given each document's period and each period's time."""
    uses = sparse.csr_array(counts > 0, dtype=np.float64)
    series = [_Series(values, periods, times, clusters) for values in (uses, rates)]
    documents, sizes = series[0].sums[0], np.bincount(periods)[:, None]

    def p_values(terms: np.ndarray, first: int, last: int) -> np.ndarray:
        return np.maximum(*(each.p_values(terms, first, last) for each in series))

    last = len(times) - 1
    rising, falling = p_values(np.arange(counts.shape[1]), 0, last)
    shares = documents / sizes
    peak = (shares - np.sqrt(documents) / sizes).argmax(0)  # a small period's share is less sure
    has_fallen = np.maximum(shares[0], shares[-1]) <= FALLEN * shares[peak, np.arange(len(peak))]
    peaked = np.ones(len(peak))
    for top in range(1, last):
        terms = np.flatnonzero(has_fallen & (peak == top))
        # Both the rise and the fall must be real, and the peak was chosen among all the inner periods.
        peaked[terms] = np.maximum(p_values(terms, 0, top)[0], p_values(terms, top, last)[1]) * (last - 1)
    q = benjamini_hochberg(np.concatenate([rising, falling, peaked]), (2 + (last > 1)) * len(peak))
    by_direction = dict(zip(("rising", "falling", "peaked"), np.split(q, 3), strict=True))
    return Tested(np.rint(documents).astype(np.int64), by_direction, peak)


class _Series:
    """Documents x terms values along time."""

    def __init__(
        self, values: sparse.csr_array, periods: np.ndarray, times: np.ndarray, clusters: np.ndarray | None
    ) -> None:
        self.values, self.periods, self.times, self.clusters = values, periods, times, clusters
        self.sizes = np.bincount(periods)
        self.sums = [(summing(periods) @ values**power).toarray() for power in (1, 2, 3)]

    def p_values(self, terms: np.ndarray, first: int, last: int) -> np.ndarray:
        """Those of a rise and of a fall between two periods: the covariance with time, against shuffled documents."""
        span = slice(first, last + 1)
        sizes, n = self.sizes[span], self.sizes[span].sum()
        if n < 3 or not len(terms):
            return np.ones((2, len(terms)))
        x = self.times[span] - sizes @ self.times[span] / n
        one, two, three = (sums[span, terms].sum(0) for sums in self.sums)
        squares, cubes = two - one**2 / n, three - 3 * one * two / n + 2 * one**3 / n**2
        variance = sizes @ x**2 * np.where(squares > 1e-10 * two, squares, 0) / (n - 1)
        excess, third = x @ self.sums[0][span, terms], sizes @ x**3 * cubes * n / (n - 1) / (n - 2)
        p = np.array([upper_tail(sign * excess, variance, sign * third) for sign in (1, -1)])
        if self.clusters is None:
            return p
        rows = np.flatnonzero((self.periods >= first) & (self.periods <= last))
        values, offsets = self.values[rows][:, terms], x[self.periods[rows] - first]
        by_clusters, freedom = jackknife_variance(values, offsets, renumbered(self.clusters[rows]))
        spread = offsets @ offsets
        by_clusters, freedom = _steadied(
            by_clusters, freedom, variance / spread**2, np.bincount(values.indices, minlength=len(terms))
        )
        t = excess / spread / np.sqrt(np.maximum(by_clusters, 1e-300))
        return np.maximum(p, special.stdtr(freedom, [-t, t]))


def _steadied(variance: np.ndarray, freedom: float, plain: np.ndarray, users: np.ndarray) -> tuple[np.ndarray, float]:
    """A few clusters say little of one term's variance, but much of how far clustering inflates all terms' `plain` one.

    The less the terms differ in that, the more degrees of freedom they lend each other (as in Smyth's moderated t). A
    variance is only ever raised, so that one cluster's pet word is not taken for a trend.
    """
    known = (plain > 0) & (variance > 0) & np.isfinite(variance)
    if known.sum() < LEAST_TERMS:
        return variance, freedom
    ratios, bands = variance[known] / plain[known], renumbered(np.log2(users[known]).astype(np.int64))
    unexplained = centred(np.log(ratios), bands).var() - special.polygamma(1, freedom / 2)
    lent = min(2 / max(float(unexplained), 1e-9), MOST_LENT)
    usual = (np.bincount(bands, ratios) / np.bincount(bands))[bands]
    raised = variance.copy()
    raised[known] = plain[known] * np.maximum(ratios, (freedom * ratios + lent * usual) / (freedom + lent))
    return raised, freedom + lent


def jackknife_variance(values: sparse.csr_array, x: np.ndarray, clusters: np.ndarray) -> tuple[np.ndarray, float]:
    """That of each column's least-squares slope on the centred `x`, as one cluster at a time is left out."""
    n, sum_x, sum_xx = (np.bincount(clusters, x**power) for power in (0, 1, 2))
    rest_n, rest_x, rest_xx = n.sum() - n, -sum_x, sum_xx.sum() - sum_xx
    determinant = rest_n * rest_xx - rest_x**2
    if len(n) < 3 or determinant.min() <= 1e-9 * n.sum() * sum_xx.sum():  # the trend rests on one cluster
        return np.full(values.shape[1], np.inf), 1.0
    level, slope = values.sum(0) / n.sum(), x @ values / sum_xx.sum()
    # Leaving a cluster out moves the slope by a weighted sum of its residuals. The values' part of that is sparse, and
    # the fitted line's part has rank two.
    weights = (rest_n[clusters] * x - rest_x[clusters]) / determinant[clusters]
    moved, line = summing(clusters, len(n), weights) @ values, np.stack([level, slope])
    by_line = np.stack([np.bincount(clusters, weights * x**power) for power in (0, 1)])
    squares = (moved**2).sum(0) - 2 * (line * (by_line @ moved)).sum(0) + (line * (by_line @ by_line.T @ line)).sum(0)
    return np.maximum(squares, 0) * (len(n) - 1) / len(n), effective_freedom(sum_xx)


def effective_freedom(leverages: np.ndarray) -> float:
    """Clusters that are large, or far from the middle in time, count for many; then there are fewer of them."""
    return max(float(leverages.sum() ** 2 / (leverages**2).sum()) - 1, 1.0)
