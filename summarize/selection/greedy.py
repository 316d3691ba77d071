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


@dataclass(frozen=True, eq=False)
class Greedy:
    """Takes, again and again, the sentence with the highest relevance x marginal gain x quality x source penalty.

    A sentence that repeats a chosen one is left out, and so is one whose facts have all been stated.

    Attributes:
        task: Gives the sentences' words and documents.
        counts: From some sentences to their counts of the features to cover, as sentences x features.
        values: From ascending features to features x uses: what the first, second, ... use of each one adds.
        costs: How much of the budget each of the corpus's sentences takes.
        quality: From a sentence to a factor between 0 and 1. It reads the text, so only likely winners are asked.
        same_source: The factor for each sentence that was already taken from the same source.
        sources: Each document's source. By default it is its own.
        least_quality: A sentence whose quality is no higher is left out.
        base: Added to every marginal gain.
        facts: Finds the facts that sentences state.
    """

    task: Task
    counts: Callable[[np.ndarray], sparse.csr_array]
    values: Callable[[np.ndarray], np.ndarray]
    costs: np.ndarray
    quality: Callable[[int], float]
    same_source: float
    sources: np.ndarray | None = None
    least_quality: float = DANGLING
    base: float = 0.0
    facts: FactFinder | None = None

    def select(
        self,
        sentences: np.ndarray,
        relevance: np.ndarray,
        budget: float,
        chosen: Sequence[int] = (),
        slack: float = 0,
    ) -> list[int]:
        """Add sentences to a summary while they fit.

        Args:
            sentences: The candidates, as indices into the corpus's sentences.
            relevance: One weight a candidate. A candidate with none is left out.
            budget: The most that the summary may cost, with the sentences that it already has.
            chosen: Those sentences.
            slack: Stop when no more than this is left of the budget, since the rest would be padding.

        Returns:
            `chosen`, and then the new sentences in the order in which they were taken.
        """
        room = budget - self.costs[list(chosen)].sum()
        fits = (relevance > 0) & (self.costs[sentences] <= room)
        if room <= slack or not fits.any():
            return list(chosen)
        sentences, relevance = self._shortlist(sentences[fits], relevance[fits], budget)
        sentences = np.concatenate([np.array(chosen, np.int64), sentences])
        summary = _Summary(self, sentences, np.append(np.zeros(len(chosen)), relevance))
        for place in range(len(chosen)):
            summary.take(place)
        while room > slack and (best := summary.best(room)) is not None:
            summary.take(best)
            room -= self.costs[sentences[best]]
        return sentences[summary.chosen].tolist()

    def gains(self, sentences: np.ndarray) -> np.ndarray:
        """Return what each sentence would add to an empty summary."""
        return _Coverage(self, sentences).gains()

    def _shortlist(self, sentences: np.ndarray, relevance: np.ndarray, budget: float) -> tuple[np.ndarray, np.ndarray]:
        most = max(SHORTLIST, int(4 * budget / self.costs[sentences].mean()))
        if len(sentences) <= most:
            return sentences, relevance
        kept = np.sort(np.argsort(-relevance * (self.gains(sentences) + self.base), kind="stable")[:most])
        return sentences[kept], relevance[kept]


class _Coverage:
    """How often a summary has used each feature of some sentences."""

    def __init__(self, greedy: Greedy, sentences: np.ndarray) -> None:
        features, self._counts = compact(greedy.counts(sentences))
        self._totals = np.pad(greedy.values(features), ((0, 0), (1, 0))).cumsum(1)  # of 0, 1, 2, ... uses
        self._uses = np.zeros(len(features), np.int64)

    def add(self, place: int) -> None:
        own = slice(*self._counts.indptr[place : place + 2])
        self._uses[self._counts.indices[own]] += self._counts.data[own]

    def gains(self) -> np.ndarray:
        counts, most = self._counts, self._totals.shape[1] - 1
        before = self._uses[counts.indices].clip(max=most)
        after = (before + counts.data).clip(max=most)
        gains = self._totals[counts.indices, after] - self._totals[counts.indices, before]
        return sparse.csr_array((gains, counts.indices, counts.indptr), counts.shape).sum(1)


class _Summary:
    """A summary in the making. Sentences are known by their places in the shortlist."""

    def __init__(self, greedy: Greedy, sentences: np.ndarray, relevance: np.ndarray) -> None:
        task = greedy.task
        self.chosen: list[int] = []
        self._greedy, self._sentences, self._weights = greedy, sentences, relevance
        self._coverage = _Coverage(greedy, sentences)
        self._words = compact(task.counts[sentences].sign())[1]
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
        gains = (self._coverage.gains() + greedy.base).clip(1e-9) * (greedy.costs[self._sentences] <= room)
        while (scores := gains * self._weights).any():
            best = int(scores.argmax())
            if self._is_judged[best]:
                return best
            quality = greedy.quality(int(self._sentences[best]))
            self._weights[best] *= quality * (quality > greedy.least_quality)
            self._is_judged[best] = True
        return None

    def take(self, place: int) -> None:
        self.chosen.append(place)
        self._coverage.add(place)
        self._weights[self._sources == self._sources[place]] *= self._greedy.same_source
        sizes = np.diff(self._words.indptr)
        in_common = self._words @ self._words[[place]].toarray()[0]
        # A long sentence may hold a very short one's few words and still say much else.
        self._weights[in_common >= REPEAT * np.clip(sizes, 1, max(sizes[place], 5))] = 0
        self._weights[place] = 0
        if self._facts:
            stated = set().union(*(self._facts[each] for each in self.chosen))
            self._weights[[bool(own) and own <= stated for own in self._facts]] = 0
