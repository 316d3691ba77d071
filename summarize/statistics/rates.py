"""Word rates in groups, and intervals for their ratios, with documents as the evidence.

The model is quasi-Poisson. Words come in bursts, so c occurrences are worth c / φ independent ones, where the
dispersion φ is estimated from how the rate varies between a group's documents. Effective counts get Jeffreys intervals.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy import sparse, special

from .arrays import divided, split_by_group, summing
from .design import Design
from .estimates import LEVEL, bounded_score, counted_ratio, widened

PRIOR_DOCUMENTS = 4.0  # a dispersion borrowed from elsewhere weighs as much as this many documents that use the word


class Tally(NamedTuple):
    """Sums over some documents, one value a word."""

    counts: np.ndarray
    documents: np.ndarray  # how many use the word
    scatter: np.ndarray  # squared residuals about each group's own rate
    poisson: np.ndarray  # what `scatter` would be if words came one at a time
    freedom: np.ndarray  # how many documents stand behind `scatter`

    @property
    def dispersion(self) -> np.ndarray:
        return self.scatter / np.maximum(self.poisson, 1e-9)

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
        return counted_ratio(self.rate, self.other_rate)

    @property
    def score(self) -> np.ndarray:
        """The smoothed log ratio."""
        smoothed = np.log(self.events / self.exposure) - np.log(self.other_events / self.other_exposure)
        return bounded_score(smoothed, self.rate, self.other_rate)

    @property
    def error(self) -> np.ndarray:
        return np.sqrt(1 / self.events + 1 / self.other_events)

    def interval(self) -> tuple[np.ndarray, np.ndarray]:
        # The dispersions are estimates, so the tails are cut where Student's t cuts them.
        tail = special.ndtr(special.stdtrit(self.freedom, (1 - LEVEL) / 2))
        shift = np.log(self.other_exposure / self.exposure)
        low = special.logit(special.betaincinv(self.events, self.other_events, tail))
        high = -special.logit(special.betaincinv(self.other_events, self.events, tail))
        return widened(shift + low, shift + high, self.score, self.observed)

    def p_values(self) -> np.ndarray:
        """Return one-sided p-values of the conditional binomial test of equal rates."""
        return special.betainc(self.events, self.other_events, self.exposure / (self.exposure + self.other_exposure))


class GroupRates:
    """Per-group sums of a documents x words matrix. They are sparse, so many groups cost what their text costs.

    Args:
        lengths: Each row's number of words.
        groups: Each row's group, of which there are `size`.
        clustered: Whether each row is the sum of several documents.
    """

    def __init__(
        self, counts: sparse.csr_array, lengths: np.ndarray, groups: np.ndarray, size: int, clustered: bool = False
    ) -> None:
        lengths, self.clustered = lengths.astype(np.float64), clustered
        self.totals = np.bincount(groups, lengths, size)
        self.sizes = np.bincount(groups[lengths > 0], minlength=size)
        self._rows: list[tuple[np.ndarray, Tally]] = []
        self.overall = Tally(*np.zeros((len(Tally._fields), counts.shape[1])))
        for members in split_by_group(groups, size):
            used, tally = _tally(counts[members], lengths[members], clustered)
            self._rows.append((used, tally))
            for total, part in zip(self.overall, tally, strict=True):
                total[used] += part
        self.dispersion = _shrunk_dispersion(self.overall, _prior_dispersion(self.overall, clustered))

    def used(self, group: int) -> np.ndarray:
        """Return the words that the group uses, ascending."""
        return self._rows[group][0]

    def tally(self, group: int, words: np.ndarray) -> Tally:
        """Return the group's sums for these words."""
        return _at(*self._rows[group], words)

    def effective(self, tally: Tally, total: float, words: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Return effective counts, with Jeffreys' half added, and the exposure that they stand against."""
        dispersion = _shrunk_dispersion(tally, self.dispersion[words])
        return tally.counts / dispersion + 0.5, max(total, 1.0) / dispersion

    def sides(self, group: int, words: np.ndarray, against: int | None = None) -> tuple[Tally, Tally]:
        """Return the sums of the group, and of those that it is compared with."""
        own = self.tally(group, words)
        if against is None or against == group:
            return own, Tally(*(values[words] for values in self.overall)).less(own)
        return own, self.tally(against, words)

    def ratio(self, group: int, words: np.ndarray, against: int | None = None) -> RateRatio:
        """Return the words' rates in the group, against those in another or in all the rest."""
        own, other = self.sides(group, words, against)
        rivals = self.totals.sum() - self.totals[group] if against in (None, group) else self.totals[against]
        return self.ratio_of(own, float(self.totals[group]), other, float(rivals), words)

    def ratio_of(self, own: Tally, total: float, other: Tally, other_total: float, words: np.ndarray) -> RateRatio:
        """Return the ratios between two sides, each given by its sums and its number of words."""
        events, exposure = self.effective(own, total, words)
        other_events, other_exposure = self.effective(other, other_total, words)
        variance, other_variance = 1 / events, 1 / other_events
        satterthwaite = (variance + other_variance) ** 2 / (
            variance**2 / (own.freedom + 2 * PRIOR_DOCUMENTS)
            + other_variance**2 / (other.freedom + 2 * PRIOR_DOCUMENTS)
        )
        rates = divided(own.counts, total), divided(other.counts, other_total)
        return RateRatio(events, exposure, other_events, other_exposure, satterthwaite, *rates)


def unit_rates(
    design: Design, counts: sparse.csr_array, lengths: np.ndarray, weights: np.ndarray | None = None
) -> GroupRates:
    """Return the groups' sums of documents x words `counts`, with the design's sampling units as the rows."""
    add, units = summing(design.units.of_document, weights=weights), design.units
    return GroupRates(add @ counts, add @ lengths, units.groups, design.num_groups, design.clusters is not None)


class AdjustedRates:
    """Ratios of rates with the strata held equal: each side's documents are weighted, then summed by unit."""

    def __init__(self, counts: sparse.csr_array, lengths: np.ndarray, design: Design, by_unit: GroupRates) -> None:
        self._counts, self._lengths, self._design, self._by_unit = counts, lengths, design, by_unit
        self._sides: dict[tuple[int, int | None], list[tuple[Tally, float]]] = {}  # for the words that a group uses

    def ratio(self, group: int, words: np.ndarray, against: int | None = None) -> RateRatio:
        """Return the words' Mantel-Haenszel rate ratios. Weighting reads all the counts, so its sums are kept."""
        used = self._by_unit.used(group)
        if not np.isin(words, used).all():
            sides = self._weighted_sides(group, words, against)
        else:
            if (group, against) not in self._sides:
                self._sides[group, against] = self._weighted_sides(group, used, against)
            sides = [(_at(used, tally, words), total) for tally, total in self._sides[group, against]]
        return self._by_unit.ratio_of(*sides[0], *sides[1], words)

    def _weighted_sides(self, group: int, words: np.ndarray, against: int | None) -> list[tuple[Tally, float]]:
        design, lengths, counts, sides = self._design, self._lengths, self._counts, []
        owners = np.arange(len(lengths)) if design.clusters is None else design.clusters
        for weights in design.sides(group, lengths, against):
            # At this scale a weighted count varies about as much as a plain count of its size.
            add = summing(owners, weights=divided(weights * (weights @ lengths), weights**2 @ lengths))
            sizes = add @ lengths
            used, tally = _tally(add @ counts, sizes, self._by_unit.clustered)
            sides.append((_at(used, tally, words), float(sizes.sum())))
        return sides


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


def _prior_dispersion(overall: Tally, by_frequency: bool) -> np.ndarray | float:
    """Return the words' mean dispersion. With one document in every group it cannot be seen, and is taken to be 2.

    A cluster's habits show most in its frequent words, so `by_frequency` takes the mean of words about as frequent.
    """
    weights, octaves = np.minimum(overall.freedom, PRIOR_DOCUMENTS), np.log2(np.maximum(overall.counts, 1))
    if not weights.any():
        return 2.0
    if not by_frequency:
        return max(float(np.average(overall.dispersion, weights=weights)), 1.0)
    totals, *sums = (np.bincount(octaves.astype(int), weights * each) for each in (1, octaves, overall.dispersion))
    centres, means = (each[totals > 0] / totals[totals > 0] for each in sums)
    return np.interp(octaves, centres, np.maximum.accumulate(means))


def _shrunk_dispersion(tally: Tally, prior: np.ndarray | float) -> np.ndarray:
    shrunk = (tally.freedom * tally.dispersion + PRIOR_DOCUMENTS * prior) / (tally.freedom + PRIOR_DOCUMENTS)
    return np.maximum(shrunk, 1.0)
