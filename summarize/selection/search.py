"""Search a shortlist for the set of sentences that is worth most for its length."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from scipy import sparse

from ..tokens import compact
from .recipe import FACT_REPEAT, OVERHEAD, REPEAT


@dataclass(frozen=True, eq=False)
class Shortlist:
    """The sentences that compete for one summary."""

    counts: sparse.csr_array  # sentences x terms
    worth: np.ndarray  # terms x uses: what a term's first, second, ... use adds
    num_words: int  # the first terms are counted words
    costs: np.ndarray  # how much of the limit each sentence takes
    burdens: np.ndarray  # its length as the reader feels it, before `quality`
    quality: Callable[[int], float]  # from 0 to 1; slow, so asked only about a sentence that is about to win
    sources: np.ndarray  # sentences of one source are marked down by `same_source` for each other
    same_source: float
    least_quality: float = 0.0  # a sentence that is no better is taken only if the summary would be empty
    facts: Sequence[Sequence[int]] | None = None


def search(shortlist: Shortlist, room: int, enough: float, exchanges: int) -> list[int]:
    """Fill `room` greedily, then try replacing one, two and three sentences at a time.

    Past the share `enough` of the room, a sentence is added only if it makes the summary better for its length.
    """
    draft = _Draft(shortlist, room, enough)
    draft.fill()
    best, best_merit, least_fill = list(draft.chosen), draft.merit(), min(draft.used_room, enough * room)
    failures = 0
    for attempt in range(exchanges):
        if failures >= 3 * len(best):
            break
        start, width = attempt // 3, min(1 + attempt % 3, len(best))
        dropped = [best[(start + step * (1 + attempt // 7)) % len(best)] for step in range(width)]
        draft.become([sentence for sentence in best if sentence not in dropped])
        draft.fill(barred=dropped[0])
        failures += 1
        if draft.used_room >= least_fill and (merit := draft.merit()) > best_merit * (1 + 1e-9):
            best, best_merit, failures = list(draft.chosen), merit, 0
    return best


def first_gains(counts: sparse.csr_array, worth: np.ndarray) -> np.ndarray:
    """What each sentence would add to an empty summary."""
    totals = np.cumsum(worth, axis=1)[counts.indices, np.minimum(counts.data, worth.shape[1]) - 1]
    return sparse.csr_array((totals, counts.indices, counts.indptr), counts.shape).sum(1)


def repeats_of(words: sparse.csr_array, sentence: int) -> np.ndarray:
    """Which sentences say the same as this one, itself included. `words` has a 1 for each of their counted words."""
    sizes, own = np.diff(words.indptr), np.zeros(words.shape[1])
    own[words.indices[words.indptr[sentence] : words.indptr[sentence + 1]]] = 1
    # A long sentence may hold a very short one's few words and still say much else.
    repeats = words @ own >= REPEAT * np.clip(sizes, 1, max(sizes[sentence], 5))
    repeats[sentence] = True
    return repeats


class _Draft:
    """A summary in the making, with what each other sentence would add to it."""

    def __init__(self, shortlist: Shortlist, room: int, enough: float) -> None:
        self.shortlist, self.room, self.enough = shortlist, room, enough
        counts, (num_terms, self._most) = shortlist.counts, shortlist.worth.shape
        self.chosen: list[int] = []
        self.used_room = 0
        self._totals = np.cumsum(np.pad(shortlist.worth, ((0, 0), (1, 0))), axis=1)
        self._uses = np.zeros(num_terms, dtype=np.int64)
        # One column for each term and number of uses that occurs, so that all gains are one product.
        columns = np.minimum(counts.data, self._most) * num_terms + counts.indices
        shape = (counts.shape[0], (self._most + 1) * num_terms)
        cells, self._cells = compact(sparse.csr_array((np.ones(counts.nnz), columns, counts.indptr), shape))
        self._cell_uses, self._cell_terms = np.divmod(cells, max(num_terms, 1))
        self._cell_gains = self._totals[self._cell_terms, self._cell_uses]
        self._words = (counts[:, : shortlist.num_words] > 0).astype(np.float64)
        self._repeats: dict[int, np.ndarray] = {}
        self._repeated = np.zeros(counts.shape[0], dtype=np.int64)
        self._siblings = np.zeros(counts.shape[0], dtype=np.int64)
        self._quality = np.ones(counts.shape[0])
        self._judged = np.zeros(counts.shape[0], dtype=bool)

    def fill(self, barred: int | None = None) -> None:
        while (best := self._next(barred)) is not None:
            before = self.merit() if self.used_room >= self.enough * self.room else -1.0
            self._count(best, 1)
            self.chosen.append(best)
            if before >= 0 and self.merit() <= before:
                self.become(self.chosen[:-1])
                return

    def _next(self, barred: int | None) -> int | None:
        """The sentence that fits and adds most for its length."""
        shortlist = self.shortlist
        free = (self._repeated == 0) & (shortlist.costs <= self.room - self.used_room)
        if barred is not None:
            free[barred] = False
        if not free.any():
            return None
        factors = shortlist.same_source**self._siblings * self._novelty() / shortlist.burdens
        scores = np.maximum(self._gains(), 1e-9) * factors
        while (sound := free & (self._quality > shortlist.least_quality)).any():
            best = int(np.where(sound, scores * self._quality, -1).argmax())
            if self._judged[best]:
                return best
            self._judged[best], self._quality[best] = True, max(shortlist.quality(best), 1e-6)
        return None if self.chosen or barred is not None else int(np.where(free, scores * self._quality, -1).argmax())

    def become(self, sentences: list[int]) -> None:
        for sentence in set(self.chosen) ^ set(sentences):
            self._count(sentence, 1 if sentence in sentences else -1)
        self.chosen = list(sentences)

    def merit(self) -> float:
        """The summary's worth for its length, times its sentences' mean factor for flaws and repeats."""
        shortlist, length, marked_down = self.shortlist, 1e-9, 1e-9
        sources: Counter[int] = Counter()
        stated: set[int] = set()
        for sentence in self.chosen:
            factor = self._quality[sentence] * shortlist.same_source ** sources[shortlist.sources[sentence]]
            sources[shortlist.sources[sentence]] += 1
            if shortlist.facts is not None:
                factor *= unstated(shortlist.facts[sentence], stated)
                stated.update(shortlist.facts[sentence])
            length += shortlist.burdens[sentence]
            marked_down += shortlist.burdens[sentence] * factor
        used = np.flatnonzero(self._uses)
        worth = max(float(self._totals[used, np.minimum(self._uses[used], self._most)].sum()), 0)
        return worth / (length + OVERHEAD) * marked_down / length

    def _gains(self) -> np.ndarray:
        gains = self._cell_gains.copy()
        touched = np.flatnonzero(self._uses[self._cell_terms] > 0)
        terms = self._cell_terms[touched]
        before = np.minimum(self._uses[terms], self._most)
        after = np.minimum(before + self._cell_uses[touched], self._most)
        gains[touched] = self._totals[terms, after] - self._totals[terms, before]
        return self._cells @ gains

    def _novelty(self) -> np.ndarray | float:
        if (facts := self.shortlist.facts) is None:
            return 1.0
        stated = {fact for sentence in self.chosen for fact in facts[sentence]}
        return np.array([unstated(own, stated) for own in facts])

    def _count(self, sentence: int, sign: int) -> None:
        counts = self.shortlist.counts
        own = slice(counts.indptr[sentence], counts.indptr[sentence + 1])
        terms = counts.indices[own]
        if sentence not in self._repeats:
            self._repeats[sentence] = repeats_of(self._words, sentence)
        self._uses[terms] += sign * counts.data[own]
        self._repeated += sign * self._repeats[sentence]
        self._siblings += sign * (self.shortlist.sources == self.shortlist.sources[sentence])
        self.used_room += sign * int(self.shortlist.costs[sentence])


def unstated(facts: Sequence[int], stated: set[int]) -> float:
    return 1 - (1 - FACT_REPEAT) * sum(fact in stated for fact in facts) / max(len(facts), 1)
