"""The false discovery rate of small groups, estimated from permutations as in SAM (Tusher, Tibshirani and Chu 2001).

Six documents against six give no p-value under 1/924, which no correction for thousands of words can pass. But few
words are ever used much by all of one random six and by none of the others. So a word's statistic is set against the
largest statistics of all words under permutation.
"""

from collections import Counter

import numpy as np
from scipy import sparse

from .arrays import centred, permutations, renumbered, summing
from .design import Design

MAX_UNITS = 200
MAX_WORDS = 4000  # the most used: a rarer word cannot reach a high statistic
PERMUTATIONS = 1000
EXCERPT = 0.3  # of a short unit
EXPECTED_USES = 2.0  # a frequent word gets shorter excerpts, or every one would hold it
VARIANCE_OFFSET = 0.03  # added to each word's variance, as SAM's s0
MIN_STATISTIC = 1.5
MARGIN, FEW = 1.5, 18  # q-values are raised by this factor at so many units, and by more beyond


def permutation_q_values(
    design: Design, counts: sparse.csr_array, sizes: np.ndarray, against: int | None, seed: int
) -> np.ndarray:
    """Return groups x words q-values.

    A q-value is the mean number of words whose statistic is as high under permutation, over the number observed.
    """
    units, random = design.units, np.random.default_rng(seed)
    words, values = _in_excerpts(design, counts, sizes)

    observed = np.zeros((design.num_groups, len(words)), np.float32)
    contrasts: dict[bytes, _Contrast] = {}  # groups of one kind have the same permutations
    repeats: Counter[bytes] = Counter()
    for group in np.unique(units.groups).tolist():
        pool = (units.groups == group) | (against in (None, group)) | (units.groups == against)
        own, blocks = units.groups[pool] == group, renumbered(units.blocks[pool])
        kind = pool.tobytes() + np.sort(blocks[own]).tobytes()
        if kind not in contrasts:
            contrasts[kind] = _Contrast(values[pool], blocks, own)
        repeats[kind] += 1
        observed[group] = contrasts[kind].statistics(own[None])[0]

    levels = np.sort(observed[observed > MIN_STATISTIC])
    q_values = np.ones((design.num_groups, counts.shape[1]))
    if not len(levels):
        return q_values
    by_chance = np.zeros(len(levels))
    for kind, contrast in contrasts.items():
        permuted = contrast.statistics(contrast.own[permutations(contrast.blocks, PERMUTATIONS, random)])
        high = np.sort(permuted[permuted > MIN_STATISTIC * 0.99])
        by_chance += repeats[kind] * (len(high) - np.searchsorted(high, levels * (1 - 1e-4)))  # a tie counts against
    reached = len(levels) - np.searchsorted(levels, levels)
    # A word has Benjamini-Hochberg's q-value to try as well, so this one may not spend the whole rate, and spends less
    # as more units give the other its power.
    margin = MARGIN * max(len(values) / FEW, 1) ** 0.5
    q = np.minimum.accumulate(np.minimum(margin * (by_chance / reached + 1) / (PERMUTATIONS + 1), 1))
    q_values[:, words] = np.where(observed > MIN_STATISTIC, q[np.searchsorted(levels, observed)], 1)
    return q_values


def _in_excerpts(design: Design, counts: sparse.csr_array, sizes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return the words to test, and units x words: the probability that a random excerpt of the unit holds the word.

    It tames bursts as a square root does, but a word's excerpts are all of one length, so it favours no long unit.
    """
    units, add = design.units, summing(design.units.of_document)
    by_unit, lengths, totals = add @ counts, add @ sizes, counts.sum(0)
    frequencies = np.bincount(by_unit.indices, minlength=len(totals))
    words = np.flatnonzero(frequencies > 2)
    words = words[np.argsort(-(frequencies * totals)[words], kind="stable")[:MAX_WORDS]]
    rates = totals[words] / sizes.sum()
    short = min(np.quantile(lengths[units.groups == group], 0.25) for group in np.flatnonzero(design.unit_counts > 1))
    exposures = lengths[:, None]
    if design.strata is not None and units.span_strata:  # text counts for more in a stratum that uses the word more
        by_stratum = summing(design.strata)
        own_rates = (by_stratum @ counts[:, words]).toarray() / (by_stratum @ sizes)[:, None]
        exposures = np.maximum((summing(units.of_document, weights=sizes) @ by_stratum.T) @ own_rates / rates, 1e-9)
    shares = np.minimum(np.minimum(EXCERPT * short, EXPECTED_USES / rates) / exposures, 1)
    return words, 1 - (1 - shares) ** by_unit[:, words].toarray()


class _Contrast:
    """A t statistic within blocks, moderated so that a word which hardly varies does not win by its tiny variance."""

    def __init__(self, values: np.ndarray, blocks: np.ndarray, own: np.ndarray) -> None:
        self.blocks, self.own, self._values = blocks, own, centred(values, blocks).astype(np.float32)
        sizes, drawn = np.bincount(blocks), np.bincount(blocks, own)
        spread = drawn * (sizes - drawn) / sizes
        self._offset = VARIANCE_OFFSET * max(float(spread.sum()), 1e-9)
        self._freedom = max(float((sizes - 1)[spread > 0].sum()), 2)
        self._variance = ((spread / np.maximum(sizes - 1, 1))[blocks] @ self._values**2).astype(np.float32)

    def statistics(self, own: np.ndarray) -> np.ndarray:
        """Return assignments x words, given assignments x units masks of the group's units."""
        excess = own.astype(np.float32) @ self._values
        return excess / np.sqrt(np.maximum(self._variance - excess**2 / self._freedom, 0) + self._offset)
