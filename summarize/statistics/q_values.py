"""Would shuffled documents favour a word as much? Per-word p-values, and the false discovery rate."""

from collections.abc import Iterator

import numpy as np
from scipy import sparse, special

from .design import Design, centred, summing
from .few_units import MOST_UNITS, is_small, shuffled_q_values


def q_values(
    design: Design,
    counts: sparse.csr_array,
    sizes: np.ndarray,
    used: list[np.ndarray],
    by_rates: list[np.ndarray],
    against: int | None = None,
    passed_over: sparse.csr_array | None = None,
    seed: int = 0,
    few: int = MOST_UNITS,
) -> list[np.ndarray]:
    """Benjamini-Hochberg over every word in every group; one array a group, along the words that it has `used`.

    A word's p-value is the larger of two. Shuffling needs no model of bursts, but also reacts to groups whose
    documents only differ in length; the test of rates (`by_rates`) does not. Up to `few` units also have `few_units`.
    """
    by_shuffles = _shuffle_p_values(design, root_rates(counts, sizes), used, against)
    p_values = [np.maximum(*pair) for pair in zip(by_shuffles, by_rates, strict=True)]
    terms = counts.shape[1] + (0 if passed_over is None else passed_over.shape[1])
    flat = benjamini_hochberg(np.concatenate(p_values), design.num_groups * terms)
    found = np.split(flat, np.cumsum([len(p) for p in p_values])[:-1])
    if is_small(design, few):
        every = counts if passed_over is None else sparse.hstack([counts, passed_over], format="csr")
        tested, by_group = shuffled_q_values(design, every, sizes, against, seed)
        for q, words, p, own in zip(found, used, by_rates, by_group, strict=True):
            shuffled = np.ones(terms)
            shuffled[tested] = own
            np.minimum(q, np.maximum(shuffled[words], p), out=q)
    return found


def root_rates(counts: sparse.csr_array, sizes: np.ndarray) -> sparse.csr_array:
    """The square root keeps one document's burst from outweighing many documents' use."""
    values = np.sqrt(counts.data / np.repeat(sizes, np.diff(counts.indptr)))
    return sparse.csr_array((values, counts.indices, counts.indptr), counts.shape)


def upper_tail(excess: np.ndarray, variance: np.ndarray, third_moment: np.ndarray) -> np.ndarray:
    """The chance of lying `excess` above the mean or more, on a gamma curve with these central moments."""
    varies = variance > 0
    variance = np.where(varies, variance, 1)
    z, skewness = excess / np.sqrt(variance), third_moment / variance**1.5
    # A negative skew would end the curve before the true tail ends, so the normal tail stands in for it.
    p = special.ndtr(-z)
    skewed = skewness > 0.01
    shape = 4 / skewness[skewed] ** 2
    p[skewed] = special.gammaincc(shape, np.maximum(shape + z[skewed] * np.sqrt(shape), 0))
    return np.where(varies, p, 1)


def benjamini_hochberg(p_values: np.ndarray, tests: int) -> np.ndarray:
    """q-values, where the tests beyond those given had p = 1.

    This is `scipy.stats.false_discovery_control`, whose import would add a tenth to the time of a small comparison.
    """
    order = np.argsort(p_values)
    scaled = p_values[order] * tests / np.arange(1, len(order) + 1)
    q = np.empty_like(scaled)
    q[order] = np.minimum(np.minimum.accumulate(scaled[::-1])[::-1], 1)
    return q


class Urns:
    """Units x words values in blocks, with the exact moments of a sum of units drawn at random from each block."""

    def __init__(self, values: sparse.csr_array, blocks: np.ndarray) -> None:
        self.sizes, width = np.bincount(blocks), values.shape[1]
        keys = np.repeat(blocks.astype(np.int64) * width, np.diff(values.indptr)) + values.indices
        if len(self.sizes) * width <= 4 * len(keys):  # few blocks: no need to sort
            cells = np.flatnonzero(seen := np.bincount(keys))
            places = (np.cumsum(seen > 0) - 1)[keys]
        else:
            cells, places = np.unique(keys, return_inverse=True)
        self._blocks, self._words, self._width = cells // width, cells % width, width
        data, size = values.data, self.sizes[self._blocks]
        self._users = np.bincount(places, data > 0).astype(np.int64)
        first, second, third = (np.bincount(places, power) for power in (data, data**2, data**2 * data))
        self._squares = second - first**2 / size
        self._squares[self._squares < 1e-10 * second] = 0  # rounding, where all values are the same
        self._cubes = third - 3 * first * second / size + 2 * first**3 / size**2
        self._log_factorial = special.gammaln(np.arange(self.sizes.max(initial=0) + 1) + 1)

    def p_values(self, drawn: np.ndarray, words: np.ndarray, excess: np.ndarray) -> np.ndarray:
        """The chance that `drawn` units of each block sum to `excess` above their expected sum, or more."""
        n, k = self.sizes.astype(np.float64), drawn.astype(np.float64)
        spread = k * (n - k) / np.maximum(n * (n - 1), 1)
        skew = spread * (n - 2 * k) / np.maximum(n - 2, 1)
        # No outcome is rarer than drawing all the largest values.
        size, taken, log = self.sizes[self._blocks], drawn[self._blocks], self._log_factorial
        largest = np.minimum(self._users, taken)
        rarest = log[size - largest] - log[taken - largest] - log[size] + log[taken]
        parts = spread[self._blocks] * self._squares, skew[self._blocks] * self._cubes, rarest
        variance, third, least = (np.bincount(self._words, part, self._width)[words] for part in parts)
        return np.maximum(upper_tail(excess, variance, third), np.exp(least))


def _shuffle_p_values(
    design: Design, values: sparse.csr_array, used: list[np.ndarray], against: int | None
) -> Iterator[np.ndarray]:
    whole = _Shuffling(design, values)
    for group, words in enumerate(used):
        if not len(words):
            yield np.ones(0)
        elif against in (None, group):
            yield whole.p_values(group, words)
        else:
            pool = np.flatnonzero(np.isin(design.group_ids, [group, against]))
            yield _Shuffling(design.subset(pool), values[pool]).p_values(group, words)


class _Shuffling:
    """The test of one group against all the rest of a design."""

    def __init__(self, design: Design, values: sparse.csr_array) -> None:
        self.design, self.values, units = design, values, design.units
        self.by_unit = values if design.clusters is None else units.averaging @ values
        self.by_block = summing(units.blocks) @ self.by_unit
        self.urns = Urns(self.by_unit, units.blocks)

    def p_values(self, group: int, words: np.ndarray) -> np.ndarray:
        units, strata = self.design.units, self.design.strata
        own = units.groups == group
        drawn = np.bincount(units.blocks[own], minlength=len(self.urns.sizes))
        shares = drawn / self.urns.sizes
        if strata is None or not units.span_strata:
            excess = self.by_unit[own].sum(0) - shares @ self.by_block
        else:
            # Only the part of a document's weight that its stratum does not explain counts. That part varies less,
            # by a factor between what holds if a unit's documents are independent and if they are all the same.
            plain = (own - shares[units.blocks]) @ units.averaging
            weights = centred(plain, strata)
            pooled = summing(units.of_document)
            kept = max(_squares_ratio(weights, plain), _squares_ratio(pooled @ weights, pooled @ plain))
            excess = weights @ self.values / np.sqrt(max(kept, 1e-6))
        return self.urns.p_values(drawn, words, excess[words])


def _squares_ratio(first: np.ndarray, second: np.ndarray) -> float:
    return float(first @ first / max(second @ second, 1e-300))
