"""Would shuffled documents favour a word as much? Per-word p-values, and the false discovery rate."""

import numpy as np
from scipy import sparse, special

from .rates import GroupRates, split_by_group


def q_values(
    counts: sparse.csr_array,
    lengths: np.ndarray,
    group_ids: np.ndarray,
    rates: GroupRates,
    against: int | None = None,
    untested: int = 0,
) -> list[np.ndarray]:
    """Benjamini-Hochberg over every word in every group; one array a group, along `rates.used(group)`.

    A word's p-value is the larger of two. Shuffling documents needs no model of bursts, but also reacts to groups
    whose documents only differ in length; the test of rates does not. `untested` counts further terms that were
    looked at in choosing these.
    """
    num_groups = len(rates.totals)
    sums = [_power_sums(counts[members], lengths[members]) for members in split_by_group(group_ids, num_groups)]
    overall = np.zeros((4, counts.shape[1]))
    for used, values in sums:
        overall[:, used] += values
    p_values = []
    for group, (used, own) in enumerate(sums):
        pool, size = overall, rates.sizes.sum()
        if against is not None and against != group:
            pool, size = np.zeros_like(overall), rates.sizes[group] + rates.sizes[against]
            pool[:, used] += own
            pool[:, sums[against][0]] += sums[against][1]
        p = shuffle_p_values(own[1], pool[:, used], int(rates.sizes[group]), int(size))
        p_values.append(np.maximum(p, rates.ratio(group, used, against).p_values()))
    flat = benjamini_hochberg(np.concatenate(p_values), num_groups * (counts.shape[1] + untested))
    return np.split(flat, np.cumsum([len(p) for p in p_values])[:-1])


def shuffle_p_values(observed: np.ndarray, power_sums: np.ndarray, drawn: int, size: int) -> np.ndarray:
    """The chance that `drawn` of `size` documents sum to `observed` or more.

    `power_sums` holds, for each word, the documents that use it and the sums of their values, squares and cubes.
    The tail is that of a gamma curve with the exact mean, variance and skewness of sampling without replacement.
    """
    if not 0 < drawn < size or size < 3:
        return np.ones_like(observed)
    users, first, second, third = power_sums
    mean = first / size
    spread = np.maximum(second / size - mean**2, 1e-12 * mean**2)
    variance = drawn * (size - drawn) / (size - 1) * spread
    lopsided = third / size - 3 * mean * spread - mean**3
    skewness = drawn * (size - drawn) * (size - 2 * drawn) / ((size - 1) * (size - 2)) * lopsided / variance**1.5
    z = (observed - drawn * mean) / np.sqrt(variance)
    # A negative skew would end the curve before the true tail ends, so the normal tail stands in for it.
    p = special.ndtr(-z)
    skewed = skewness > 0.01
    shape = 4 / skewness[skewed] ** 2
    p[skewed] = special.gammaincc(shape, np.maximum(shape + z[skewed] * np.sqrt(shape), 0))
    # No outcome is rarer than drawing all the largest values.
    largest = np.minimum(users, drawn)
    return np.maximum(p, np.exp(_log_choose(size - largest, drawn - largest) - _log_choose(size, drawn)))


def benjamini_hochberg(p_values: np.ndarray, tests: int) -> np.ndarray:
    """q-values, where the tests beyond those given had p = 1.

    This is `scipy.stats.false_discovery_control`, whose import would add a quarter to the time of a small comparison.
    """
    order = np.argsort(p_values)
    scaled = p_values[order] * tests / np.arange(1, len(order) + 1)
    q = np.empty_like(scaled)
    q[order] = np.minimum(np.minimum.accumulate(scaled[::-1])[::-1], 1)
    return q


def _power_sums(counts: sparse.csr_array, lengths: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    # The square root keeps one document's burst from outweighing many documents' use.
    values = np.sqrt(counts.data / np.repeat(np.maximum(lengths, 1e-9), np.diff(counts.indptr)))
    powers = (values > 0, values, values**2, values**2 * values)
    sums = np.stack([np.bincount(counts.indices, power, counts.shape[1]) for power in powers])
    used = np.flatnonzero(sums[0])
    return used, sums[:, used]


def _log_choose(n: np.ndarray | int, k: np.ndarray | int) -> np.ndarray:
    return special.gammaln(n + 1) - special.gammaln(k + 1) - special.gammaln(n - k + 1)
