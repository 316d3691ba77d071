"""Word rates in groups, and intervals for their ratios, with documents as the evidence.

Words come in bursts, so c occurrences are worth c / φ independent ones, where the dispersion φ is read from how
the word's rate varies between the documents of a group. Those effective counts get Jeffreys intervals.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy import sparse, special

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

    @property
    def score(self) -> np.ndarray:
        return np.log(self.events / self.exposure) - np.log(self.other_events / self.other_exposure)

    @property
    def error(self) -> np.ndarray:
        return np.sqrt(1 / self.events + 1 / self.other_events)

    def interval(self) -> tuple[np.ndarray, np.ndarray]:
        # The dispersions are estimates, so the tails are cut where Student's t cuts them.
        tail = special.ndtr(special.stdtrit(self.freedom, (1 - LEVEL) / 2))
        shift = np.log(self.other_exposure / self.exposure)
        low = special.logit(special.betaincinv(self.events, self.other_events, tail))
        high = -special.logit(special.betaincinv(self.other_events, self.events, tail))
        return shift + low, shift + high

    def p_values(self) -> np.ndarray:
        """One-sided, against equal rates."""
        return special.betainc(self.events, self.other_events, self.exposure / (self.exposure + self.other_exposure))


class GroupRates:
    """Per-group sums of a documents x words matrix. They are sparse, so many groups cost what their text costs."""

    def __init__(self, counts: sparse.csr_array, lengths: np.ndarray, group_ids: np.ndarray, num_groups: int) -> None:
        lengths = lengths.astype(np.float64)
        self.totals = np.bincount(group_ids, lengths, num_groups)
        self.sizes = np.bincount(group_ids[lengths > 0], minlength=num_groups)
        self._rows: list[tuple[np.ndarray, Tally]] = []
        self.overall = Tally(*np.zeros((len(Tally._fields), counts.shape[1])))
        for members in split_by_group(group_ids, num_groups):
            used, tally = _tally(counts[members], lengths[members])
            self._rows.append((used, tally))
            for total, part in zip(self.overall, tally, strict=True):
                total[used] += part
        self.typical_dispersion = _typical_dispersion(self.overall)
        self.dispersion = _shrunk_dispersion(self.overall, self.typical_dispersion)

    def used(self, group: int) -> np.ndarray:
        """The words that the group uses, ascending."""
        return self._rows[group][0]

    def tally(self, group: int, words: np.ndarray) -> Tally:
        used, tally = self._rows[group]
        if not len(used):
            return Tally(*np.zeros((len(tally), len(words))))
        places = np.minimum(np.searchsorted(used, words), len(used) - 1)
        found = used[places] == words
        return Tally(*(values[places] * found for values in tally))

    def effective(self, tally: Tally, total: float, words: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Effective counts, with Jeffreys' half added, and the exposure that they stand against."""
        dispersion = _shrunk_dispersion(tally, self.dispersion[words])
        return tally.counts / dispersion + 0.5, max(total, 1.0) / dispersion

    def ratio(self, group: int, words: np.ndarray, against: int | None = None) -> RateRatio:
        own = self.tally(group, words)
        if against is None or against == group:
            other = Tally(*(values[words] for values in self.overall)).less(own)
            other_total = self.totals.sum() - self.totals[group]
        else:
            other, other_total = self.tally(against, words), self.totals[against]
        events, exposure = self.effective(own, self.totals[group], words)
        other_events, other_exposure = self.effective(other, other_total, words)
        variance, other_variance = 1 / events, 1 / other_events
        satterthwaite = (variance + other_variance) ** 2 / (
            variance**2 / (own.freedom + 2 * PRIOR_DOCUMENTS)
            + other_variance**2 / (other.freedom + 2 * PRIOR_DOCUMENTS)
        )
        return RateRatio(events, exposure, other_events, other_exposure, satterthwaite)


def split_by_group(group_ids: np.ndarray, num_groups: int) -> list[np.ndarray]:
    """The positions of each group's members, ascending."""
    order = np.argsort(group_ids, kind="stable")
    return np.split(order, np.cumsum(np.bincount(group_ids, minlength=num_groups))[:-1])


def _tally(counts: sparse.csr_array, lengths: np.ndarray) -> tuple[np.ndarray, Tally]:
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
    freedom = np.minimum(documents, max(int(np.count_nonzero(lengths)) - 1, 0))
    return used, Tally(sums, documents, scatter, poisson, freedom)


def _typical_dispersion(overall: Tally) -> float:
    """The words' mean dispersion. With one document in every group it cannot be seen, and is taken to be 2."""
    weights = np.minimum(overall.freedom, PRIOR_DOCUMENTS)
    if not weights.any():
        return 2.0
    return max(float(np.average(overall.scatter / np.maximum(overall.poisson, 1e-9), weights=weights)), 1.0)


def _shrunk_dispersion(tally: Tally, prior: np.ndarray | float) -> np.ndarray:
    seen = tally.scatter / np.maximum(tally.poisson, 1e-9)
    shrunk = (tally.freedom * seen + PRIOR_DOCUMENTS * prior) / (tally.freedom + PRIOR_DOCUMENTS)
    return np.maximum(shrunk, 1.0)
