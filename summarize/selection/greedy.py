"""The one greedy selector: budgeted maximum coverage, weighted by each sentence's relevance."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from scipy import sparse

from ..task import FactFinder, Task
from ..tokens import compact
from .standalone import DANGLING

SHORTLIST = 600  # sentences that compete, or four times as many as fit if that is more
REPEAT = 0.7  # two sentences say the same if this share of the shorter one's counted words is in the other


class Objective:
    """What a set of sentences is worth: the sum of the values of its features' uses.

    Args:
        counts: Sentences x features.
        values: From ascending features to features x uses: what the first, second, ... use of each one adds.

    Attributes:
        alone: What each sentence adds to an empty summary.
    """

    def __init__(self, counts: sparse.csr_array, values: Callable[[np.ndarray], np.ndarray]) -> None:
        features, self.counts = compact(counts)
        added = values(features).T
        self._totals = np.zeros((len(added) + 1, len(features)))  # of 0, 1, 2, ... uses
        for uses, value in enumerate(added):
            np.add(self._totals[uses], value, out=self._totals[uses + 1])
        self.alone = self.gains(self.counts, np.zeros(len(features), np.int32))

    def gains(self, counts: sparse.csr_array, uses: np.ndarray) -> np.ndarray:
        """Return what some rows of `self.counts` would each add to a summary with these uses of every feature."""
        (most, size), before = np.subtract(self._totals.shape, (1, 0)), uses.take(counts.indices)
        total, so_far = (  # a flat index is much quicker than a pair of them
            self._totals.take(np.minimum(n, most) * size + counts.indices) for n in (before + counts.data, before)
        )
        rows = np.arange(counts.shape[0])
        return np.bincount(np.repeat(rows, np.diff(counts.indptr)), total - so_far, len(rows))


@dataclass(frozen=True, eq=False)
class Greedy:
    """Takes, again and again, the sentence with the highest relevance x marginal gain x quality x source penalty.

    A sentence that repeats a chosen one is left out, and so is one whose facts have all been stated.

    Attributes:
        task: Gives the sentences' words and documents.
        sentences: The candidates, as ascending indices into the corpus's sentences.
        objective: Has a row for each candidate.
        costs: How much of the budget each candidate takes.
        quality: From a sentence to a factor between 0 and 1. It reads the text, so only likely winners are asked.
        same_source: The factor for each sentence that was already taken from the same source.
        sources: Each document's source. By default it is its own.
        least_quality: A sentence whose quality is no higher is left out.
        base: Added to every marginal gain.
        facts: Finds the facts that sentences state.
    """

    task: Task
    sentences: np.ndarray
    objective: Objective
    costs: np.ndarray
    quality: Callable[[int], float]
    same_source: float
    sources: np.ndarray | None = None
    least_quality: float = DANGLING
    base: float = 0.0
    facts: FactFinder | None = None

    def select(self, relevance: np.ndarray, budget: float, chosen: Sequence[int] = (), slack: float = 0) -> list[int]:
        """Add sentences to a summary while they fit.

        Args:
            relevance: One weight a candidate. A candidate with none is left out.
            budget: The most that the summary may cost, with the sentences that it already has.
            chosen: Those sentences, as indices into the corpus's.
            slack: Stop when no more than this is left of the budget, since the rest would be padding.

        Returns:
            `chosen`, and then the new sentences in the order in which they were taken.
        """
        earlier = self.sentences.searchsorted(chosen)
        room = budget - self.costs[earlier].sum()
        fitting = np.flatnonzero((relevance > 0) & (self.costs <= room))
        if room <= slack or not len(fitting):
            return list(chosen)
        most = max(SHORTLIST, int(4 * budget / self.costs[fitting].mean()))
        promise = (relevance * (self.objective.alone + self.base))[fitting]
        shortlist = np.append(earlier, np.sort(fitting[np.argsort(-promise, kind="stable")[:most]]))
        summary = _Summary(self, shortlist, relevance[shortlist])
        for place in range(len(earlier)):
            summary.take(place)
        while room > slack and (best := summary.best(room)) is not None:
            summary.take(best)
            room -= self.costs[shortlist[best]]
        return self.sentences[shortlist[summary.chosen]].tolist()


class _Summary:
    """A summary in the making. Sentences are known by their places in the shortlist."""

    def __init__(self, greedy: Greedy, shortlist: np.ndarray, relevance: np.ndarray) -> None:
        task, sentences = greedy.task, greedy.sentences[shortlist]
        self.chosen: list[int] = []
        self._greedy, self._sentences, self._weights = greedy, sentences, relevance.astype(np.float64)
        self._costs, self._counts = greedy.costs[shortlist], greedy.objective.counts[shortlist]
        self._uses = np.zeros(self._counts.shape[1], np.int32)
        self._words = task.counts[sentences].sign()
        documents = task.corpus.sentences.document[sentences]
        self._sources = documents if greedy.sources is None else greedy.sources[documents]
        self._is_judged = np.zeros(len(sentences), bool)
        self._facts = [] if greedy.facts is None else [set(own) for own in greedy.facts(task.corpus, sentences)]
        if greedy.facts is not None and len(self._facts) != len(sentences):
            raise ValueError(
                f"the redundancy control gave facts for {len(self._facts)} sentences, not for all {len(sentences)}"
            )

    def best(self, room: float) -> int | None:
        """Return the best sentence that fits, if any. Quality only lowers a score, so it is judged lazily."""
        greedy = self._greedy
        gains = (greedy.objective.gains(self._counts, self._uses) + greedy.base).clip(1e-9) * (self._costs <= room)
        while (scores := gains * self._weights).any():
            best = int(scores.argmax())
            if self._is_judged[best]:
                return best
            quality = greedy.quality(int(self._sentences[best]))
            self._weights[best] *= quality * (quality > greedy.least_quality)
            self._is_judged[best] = True
        return None

    def take(self, place: int) -> None:
        """Add a sentence, and mark down or leave out those that it makes redundant."""
        self.chosen.append(place)
        self._uses += _row(self._counts, place)
        self._weights[self._sources == self._sources[place]] *= self._greedy.same_source
        sizes, in_common = np.diff(self._words.indptr), self._words @ _row(self._words, place)
        # A long sentence may hold a very short one's few words and still say much else.
        self._weights[in_common >= REPEAT * np.clip(sizes, 1, max(sizes[place], 5))] = 0
        self._weights[place] = 0
        if self._facts:
            stated = set().union(*(self._facts[each] for each in self.chosen))
            self._weights[[bool(own) and own <= stated for own in self._facts]] = 0


def _row(counts: sparse.csr_array, row: int) -> np.ndarray:
    """Return one row as a dense vector, many times faster than indexing does."""
    dense, own = np.zeros(counts.shape[1], np.int32), slice(*counts.indptr[row : row + 2])
    dense[counts.indices[own]] = counts.data[own]
    return dense
