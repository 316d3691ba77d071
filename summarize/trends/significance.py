"""Test every term for a rise, a fall and a peak in the share of documents that use it.

The statistic is the covariance of use with time, as in the Cochran-Armitage test and Mantel's (1963) stratified form
of it. A term must pass twice: in the share of documents that use it, and in its rate among their words. Documents that
only grow longer raise the first alone, and padding lowers the second alone.
"""

from typing import NamedTuple

import numpy as np
from scipy import sparse, special

from ..statistics import Design, benjamini_hochberg, centred, renumbered, summing, upper_tail

FALLEN = 0.6  # a peak's first and last periods have at most this much of its share
ALPHA_SHARES = {"rising": 0.45, "falling": 0.45, "peaked": 0.1}  # a peak must pass two tests, so it is rarely chance
MODERATED_TERMS = 200  # the fewest terms from which the effect of clustering is estimated
MOST_PRIOR_FREEDOM = 30.0


class TrendTests(NamedTuple):
    """The results, with one value a term."""

    q_values: dict[str, np.ndarray]  # for "rising", "falling" and "peaked"
    peak: np.ndarray  # the period in which its share is highest


def find_changes(counts: sparse.csr_array, lengths: np.ndarray, design: Design, times: np.ndarray) -> TrendTests:
    """Test the columns of documents x terms `counts`, and correct for all terms and directions together.

    The correction is a weighted Benjamini-Hochberg procedure (Genovese, Roeder and Wasserman, 2006). Each doubling of
    document frequency gets an equal part of the error rate, so thousands of rare terms do not cost the others their
    power. The weights ignore time, which keeps the procedure valid.

    Args:
        lengths: Each document's number of counted words.
        design: Its groups are the periods. Documents are compared within its strata.
        times: Each period's time.
    """
    rows = _independent_rows(design)
    counts, design, lengths = sparse.csr_array(counts)[rows], design.subset(rows), lengths[rows]
    periods, last = design.group_ids, len(times) - 1
    # Dividing by each document's own length would let the shortest ones dominate.
    cells = periods if design.strata is None else renumbered(periods, design.strata)
    usual_length = lengths - centred(lengths.astype(float), renumbered(cells))
    uses, rates = sparse.csc_array(counts > 0, dtype=float), sparse.csc_array(counts / usual_length[:, None])

    def p_values(terms: np.ndarray, first: int, final: int) -> np.ndarray:
        span = np.flatnonzero((periods >= first) & (periods <= final))
        if len(span) < 3 or not len(terms):
            return np.ones((2, len(terms)))
        parts = (values[:, terms].tocsr()[span] for values in (uses, rates))
        return np.maximum(*(trend_p_values(part, times[periods[span]], design.subset(span)) for part in parts))

    documents, sizes = (summing(periods, last + 1) @ uses).toarray(), np.bincount(periods, minlength=last + 1).clip(1)
    every, shares, peak = np.arange(uses.shape[1]), documents / sizes[:, None], peak_periods(documents, sizes)
    has_fallen, peaked = np.maximum(shares[0], shares[-1]) <= FALLEN * shares[peak, every], np.ones(len(peak))
    for top in range(1, last):
        terms = np.flatnonzero(has_fallen & (peak == top))
        # Both the rise and the fall must be real, and the peak was chosen among all the inner periods.
        peaked[terms] = np.maximum(p_values(terms, 0, top)[0], p_values(terms, top, last)[1]) * (last - 1)
    bands = renumbered(np.log2(documents.sum(0).clip(1)).astype(int))
    tests = np.bincount(bands)[bands] * len(np.unique(bands))
    p = np.concatenate([*p_values(every, 0, last), peaked])
    q = benjamini_hochberg(p, np.concatenate([tests / share for share in ALPHA_SHARES.values()]))
    return TrendTests(dict(zip(ALPHA_SHARES, np.split(q, 3), strict=True)), peak)


def peak_periods(documents: np.ndarray, sizes: np.ndarray) -> np.ndarray:
    """Return where each column of periods x terms `documents` has its highest share, less one standard error."""
    return ((documents - np.sqrt(documents)) / sizes[:, None]).argmax(0)


def trend_p_values(values: sparse.csr_array, times: np.ndarray, design: Design) -> np.ndarray:
    """Return 2 x terms: the one-sided p-values of a rise and of a fall in documents x terms `values`.

    They are permutation p-values within the strata, from the statistic's exact first three moments. With a cluster
    field, a jackknife over the clusters must agree.
    """
    strata = np.zeros(len(times), int) if design.strata is None else design.strata
    time, width = centred(times.astype(float), strata), values.shape[1]
    # Each is strata x terms with the same non-zero places, so their data line up.
    one, two, three = ((summing(strata) @ values**power).tocsc().tocoo() for power in (1, 2, 3))
    n = np.bincount(strata)[one.row].astype(float)
    squares = (two.data - one.data**2 / n) * (two.data - one.data**2 / n > 1e-10 * two.data)
    cubes = three.data - 3 * one.data * two.data / n + 2 * one.data**3 / n**2
    variance = np.bincount(one.col, np.bincount(strata, time**2)[one.row] * squares / (n - 1).clip(1), width)
    third = np.bincount(one.col, np.bincount(strata, time**3)[one.row] * cubes * n / ((n - 1) * (n - 2)).clip(1), width)
    excess, spread = time @ values, time @ time
    p = np.array([upper_tail(sign * excess, variance, sign * third) for sign in (1, -1)])
    if design.cluster is None or design.clusters is None or not spread:
        return p
    frequencies = np.bincount(values.indices, minlength=width)
    clustered, freedom = _moderated(
        *jackknife_variance(values, time, design.clusters), variance / spread**2, frequencies
    )
    t = excess / spread / np.sqrt(np.maximum(clustered, 1e-300))
    return np.maximum(p, special.stdtr(freedom, [-t, t]))


def _independent_rows(design: Design) -> np.ndarray:
    """Return the documents to test. Without a cluster field, the middle one stands for each set of similar texts."""
    rows = np.flatnonzero(design.matched)
    if design.cluster is not None or design.clusters is None:
        return rows
    rows = rows[np.lexsort((design.group_ids[rows], design.clusters[rows]))]
    _, firsts, sizes = np.unique(design.clusters[rows], return_index=True, return_counts=True)
    return np.sort(rows[firsts + sizes // 2])


def _moderated(
    variance: np.ndarray, freedom: float, plain: np.ndarray, frequencies: np.ndarray
) -> tuple[np.ndarray, float]:
    """Shrink each term's clustered variance towards that of terms as frequent, as in Smyth's (2004) moderated t.

    A few clusters say little of one term, but much of how far clustering inflates the `plain` variance of all. A
    variance is only ever raised, so that one cluster's favourite word is not taken for a trend.

    Returns:
        The variances, and their degrees of freedom.
    """
    known = (plain > 0) & (variance > 0) & np.isfinite(variance)
    if known.sum() < MODERATED_TERMS:
        return variance, freedom
    ratios, bands = variance[known] / plain[known], renumbered(np.log2(frequencies[known]).astype(np.int64))
    unexplained = centred(np.log(ratios), bands).var() - special.polygamma(1, freedom / 2)
    prior = min(2 / max(float(unexplained), 1e-9), MOST_PRIOR_FREEDOM)
    usual = (np.bincount(bands, ratios) / np.bincount(bands))[bands]
    raised = variance.copy()
    raised[known] = plain[known] * np.maximum(ratios, (freedom * ratios + prior * usual) / (freedom + prior))
    return raised, freedom + prior


def jackknife_variance(values: sparse.csr_array, x: np.ndarray, clusters: np.ndarray) -> tuple[np.ndarray, float]:
    """Return the leave-one-cluster-out variance of each column's slope on the centred `x`, and its freedom."""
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
    """Return Satterthwaite's degrees of freedom, which fall when a few clusters carry most of the weight."""
    return max(float(leverages.sum() ** 2 / (leverages**2).sum()) - 1, 1.0)
