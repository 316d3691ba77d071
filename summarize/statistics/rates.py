"""Word rates in groups, and intervals for their ratios, with documents as the evidence.

Words come in bursts, so c occurrences are worth c / φ independent ones, where the dispersion φ is read from how
the word's rate varies between the documents of a group. Those effective counts get Jeffreys intervals.
"""

from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from scipy import sparse, special

from .design import Design, summing

LEVEL = 0.9
PRIOR_DOCUMENTS = 4.0  # a dispersion borrowed from elsewhere weighs as much as this many documents that use the word


class Tally(NamedTuple):
    """Sums over some documents, one value a word."""

    counts: np.ndarray
    documents: np.ndarray  # how many use the word
    scatter: np.ndarray  # squared residuals about each group's own rate
    poisson: np.ndarray  # what `scatter` would be if words came one at a time
    freedom: np.ndarray  # how many documents stand behind `scatter`

    def less(self, other: "Tally") -> "Tally":
        return Tally(*(np.maximum(ours - theirs, 0) for ours, theirs in zip(self, other, strict=True)))


@dataclass(frozen=True)
class RateRatio:
    """Some words' rates in one group against their rates in others, as effective counts and exposures."""

    events: np.ndarray
    exposure: np.ndarray
    other_events: np.ndarray
    other_exposure: np.ndarray
    freedom: np.ndarray
    rate: np.ndarray  # as counted, with no smoothing
    other_rate: np.ndarray

    @property
    def observed(self) -> np.ndarray:
        """The ratio of the counted rates; NaN where the others never use the word."""
        return self.rate / np.where(self.other_rate > 0, self.other_rate, np.nan)

    @property
    def score(self) -> np.ndarray:
        """The smoothed log ratio. It lies between 0 and the counted one, so smoothing never makes up a difference."""
        smoothed = np.log(self.events / self.exposure) - np.log(self.other_events / self.other_exposure)
        counted = np.log(np.maximum(self.rate, 1e-300)) - np.log(np.maximum(self.other_rate, 1e-300))
        return np.clip(smoothed, np.minimum(counted, 0), np.maximum(counted, 0))

    @property
    def error(self) -> np.ndarray:
        return np.sqrt(1 / self.events + 1 / self.other_events)

    def interval(self) -> tuple[np.ndarray, np.ndarray]:
        # The dispersions are estimates, so the tails are cut where Student's t cuts them.
        tail = special.ndtr(special.stdtrit(self.freedom, (1 - LEVEL) / 2))
        shift = np.log(self.other_exposure / self.exposure)
        low = special.logit(special.betaincinv(self.events, self.other_events, tail))
        high = -special.logit(special.betaincinv(self.other_events, self.events, tail))
        counted = np.log(np.where(self.observed > 0, self.observed, np.nan))
        return np.fmin.reduce([shift + low, self.score, counted]), np.fmax.reduce([shift + high, self.score, counted])

    def p_values(self) -> np.ndarray:
        """One-sided, against equal rates."""
        return special.betainc(self.events, self.other_events, self.exposure / (self.exposure + self.other_exposure))


class GroupRates:
    """Per-group sums of a documents x words matrix. They are sparse, so many groups cost what their text costs.

    If `clustered`, each row is the sum of several documents.
    """

    def __init__(
        self,
        counts: sparse.csr_array,
        lengths: np.ndarray,
        group_ids: np.ndarray,
        num_groups: int,
        clustered: bool = False,
    ) -> None:
        lengths, self.clustered = lengths.astype(np.float64), clustered
        self.totals = np.bincount(group_ids, lengths, num_groups)
        self.sizes = np.bincount(group_ids[lengths > 0], minlength=num_groups)
        self._rows: list[tuple[np.ndarray, Tally]] = []
        self.overall = Tally(*np.zeros((len(Tally._fields), counts.shape[1])))
        for members in split_by_group(group_ids, num_groups):
            used, tally = _tally(counts[members], lengths[members], clustered)
            self._rows.append((used, tally))
            for total, part in zip(self.overall, tally, strict=True):
                total[used] += part
        self.typical_dispersion = _typical_dispersion(self.overall)
        usual = (
            _dispersion_by_frequency(self.overall, self.typical_dispersion) if clustered else self.typical_dispersion
        )
        self.dispersion = _shrunk_dispersion(self.overall, usual)

    def used(self, group: int) -> np.ndarray:
        """The words that the group uses, ascending."""
        return self._rows[group][0]

    def tally(self, group: int, words: np.ndarray) -> Tally:
        return _at(*self._rows[group], words)

    def effective(self, tally: Tally, total: float, words: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Effective counts, with Jeffreys' half added, and the exposure that they stand against."""
        dispersion = _shrunk_dispersion(tally, self.dispersion[words])
        return tally.counts / dispersion + 0.5, max(total, 1.0) / dispersion

    def sides(self, group: int, words: np.ndarray, against: int | None = None) -> tuple[Tally, Tally]:
        """The sums of the group, and of those that it is compared with."""
        own = self.tally(group, words)
        if against is None or against == group:
            return own, Tally(*(values[words] for values in self.overall)).less(own)
        return own, self.tally(against, words)

    def ratio(self, group: int, words: np.ndarray, against: int | None = None) -> RateRatio:
        own, other = self.sides(group, words, against)
        rivals = self.totals.sum() - self.totals[group] if against in (None, group) else self.totals[against]
        return self.ratio_of(own, float(self.totals[group]), other, float(rivals), words)

    def ratio_of(self, own: Tally, total: float, other: Tally, other_total: float, words: np.ndarray) -> RateRatio:
        events, exposure = self.effective(own, total, words)
        other_events, other_exposure = self.effective(other, other_total, words)
        variance, other_variance = 1 / events, 1 / other_events
        satterthwaite = (variance + other_variance) ** 2 / (
            variance**2 / (own.freedom + 2 * PRIOR_DOCUMENTS)
            + other_variance**2 / (other.freedom + 2 * PRIOR_DOCUMENTS)
        )
        rates = own.counts / max(total, 1e-9), other.counts / max(other_total, 1e-9)
        return RateRatio(events, exposure, other_events, other_exposure, satterthwaite, *rates)


class AdjustedRates:
    """Ratios of rates with the strata held equal: each side's documents are weighted, then summed by unit."""

    def __init__(self, counts: sparse.csr_array, lengths: np.ndarray, design: Design, by_unit: GroupRates) -> None:
        self._counts, self._lengths, self._design, self._by_unit = counts, lengths, design, by_unit
        self._sides = lru_cache(maxsize=32)(self._weighted_sides)

    def ratio(self, group: int, words: np.ndarray, against: int | None = None) -> RateRatio:
        (own, total), (other, other_total) = self._sides(group, against)
        return self._by_unit.ratio_of(_at(*own, words), total, _at(*other, words), other_total, words)

    def _weighted_sides(self, group: int, against: int | None) -> list[tuple[tuple[np.ndarray, Tally], float]]:
        design, lengths, sides = self._design, self._lengths, []
        owners = np.arange(len(lengths)) if design.clusters is None else design.clusters
        for weights in design.sides(group, lengths, against):
            # At this scale a weighted count varies about as much as a plain count of its size.
            add = summing(owners, weights=weights * (weights @ lengths) / max(weights**2 @ lengths, 1e-300))
            sizes = add @ lengths
            sides.append((_tally(add @ self._counts, sizes, self._by_unit.clustered), float(sizes.sum())))
        return sides


def split_by_group(group_ids: np.ndarray, num_groups: int) -> list[np.ndarray]:
    """The positions of each group's members, ascending."""
    order = np.argsort(group_ids, kind="stable")
    return np.split(order, np.cumsum(np.bincount(group_ids, minlength=num_groups))[:-1])


def _at(used: np.ndarray, tally: Tally, words: np.ndarray) -> Tally:
    if not len(used):
        return Tally(*np.zeros((len(tally), len(words))))
    places = np.minimum(np.searchsorted(used, words), len(used) - 1)
    found = used[places] == words
    return Tally(*(values[places] * found for values in tally))


def _tally(counts: sparse.csr_array, lengths: np.ndarray, clustered: bool) -> tuple[np.ndarray, Tally]:
    values = counts.data.astype(np.float64)
    size = counts.shape[1]
    sums = np.bincount(counts.indices, values, size)
    used = np.flatnonzero(sums)
    sums = sums[used]
    documents = np.bincount(counts.indices, values > 0, size)[used]
    squares = np.bincount(counts.indices, values**2, size)[used]
    with_length = np.bincount(counts.indices, values * np.repeat(lengths, np.diff(counts.indptr)), size)[used]
    total = max(lengths.sum(), 1.0)
    rates = sums / total
    scatter = np.maximum(squares - 2 * rates * with_length + rates**2 * (lengths @ lengths), 0)
    poisson = sums * max(1 - lengths @ lengths / total**2, 0)
    # Clusters differ so much in size that a few may hold most of the text.
    rows = total**2 / max(lengths @ lengths, 1.0) if clustered else np.count_nonzero(lengths)
    freedom = np.minimum(documents, max(rows - 1, 0))
    return used, Tally(sums, documents, scatter, poisson, freedom)


def _typical_dispersion(overall: Tally) -> float:
    """The words' mean dispersion. With one document in every group it cannot be seen, and is taken to be 2."""
    weights = np.minimum(overall.freedom, PRIOR_DOCUMENTS)
    if not weights.any():
        return 2.0
    return max(float(np.average(overall.scatter / np.maximum(overall.poisson, 1e-9), weights=weights)), 1.0)


def _dispersion_by_frequency(overall: Tally, typical: float) -> np.ndarray:
    """The mean dispersion of words about as frequent. A cluster's habits show far more in its frequent words."""
    octaves = np.log2(np.maximum(overall.counts, 1))
    bands, weights = octaves.astype(np.int64), np.minimum(overall.freedom, PRIOR_DOCUMENTS)
    totals = np.bincount(bands, weights)
    if not (seen := totals > 0).any():
        return np.full(len(bands), typical)
    dispersions = overall.scatter / np.maximum(overall.poisson, 1e-9)
    centres, means = (np.bincount(bands, weights * values)[seen] / totals[seen] for values in (octaves, dispersions))
    return np.interp(octaves, centres, np.maximum.accumulate(means))


def _shrunk_dispersion(tally: Tally, prior: np.ndarray | float) -> np.ndarray:
    seen = tally.scatter / np.maximum(tally.poisson, 1e-9)
    shrunk = (tally.freedom * seen + PRIOR_DOCUMENTS * prior) / (tally.freedom + PRIOR_DOCUMENTS)
    return np.maximum(shrunk, 1.0)
