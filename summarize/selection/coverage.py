"""The method `coverage`: cover the words and word pairs that are typical of a group and not of the others."""

from dataclasses import replace
from functools import cache, partial

import numpy as np
from scipy import sparse

from ..query import query_share
from ..task import FactFinder, Limit, Pick, Task
from .greedy import Greedy, Objective
from .recipe import DEFAULT_RECIPE, Recipe
from .reference import ReferenceModel
from .standalone import standalone_in

SLACK = 0.07  # of a limit in words may stay unused, so that no scrap pads a summary


def coverage(task: Task, recipe: Recipe = DEFAULT_RECIPE, facts: FactFinder | None = None) -> list[list[Pick]]:
    """Return for each group the sentences whose unigrams and bigrams are together worth most, in reading order."""
    method = Coverage(task, recipe, facts)
    return [reading_order(task, method.picks(group, method.fill(group))) for group in range(len(task.candidates))]


class Coverage:
    """Scores and selects a task's candidates under the reference summary model."""

    def __init__(self, task: Task, recipe: Recipe, facts: FactFinder | None = None) -> None:
        self.task, self.recipe, self.model, self._facts = task, recipe, ReferenceModel(task, recipe), facts
        self.quality = cache(partial(standalone_in, task.corpus))

    def objective(self, group: int, sentences: np.ndarray, stress: float = 1.0) -> Objective:
        """Return what these sentences are worth to a group's summary, with the contrast multiplied by `stress`."""
        return Objective(self.model.ngrams.counts[sentences], partial(self.model.values, group, stress=stress))

    def greedy(self, group: int, stress: float = 1.0) -> Greedy:
        """Return the selector for a group's summary."""
        task, rows, same_document = self.task, self.task.candidates[group], self.recipe.same_document
        objective = self.objective(group, rows, stress)
        return Greedy(task, rows, objective, task.costs[rows], self.quality, same_document, facts=self._facts)

    def fill(self, group: int) -> list[int]:
        """Fill a group's summary up to the limit. A sentence that depends on its context is better than none."""
        limit, greedy = self.task.limit, self.greedy(group)
        relevance = self.relevance(greedy.sentences)
        chosen = greedy.select(relevance, limit.size, slack=slack(limit))
        return chosen or replace(greedy, least_quality=0).select(relevance, limit.size)[:1]

    def relevance(self, sentences: np.ndarray) -> np.ndarray:
        """Return what multiplies each sentence's marginal gain, its quality aside."""
        return np.prod(list(self.factors(self.task.counts[sentences], self.task.lengths[sentences]).values()), 0)

    def factors(self, counts: sparse.csr_array, lengths: np.ndarray) -> dict[str, np.ndarray]:
        """Return the parts of the relevance by name, from sentences x vocabulary counts and the sentences' lengths."""
        factors = {"length": 1 / (lengths + self.recipe.length_offset)}
        return factors if self.task.query is None else factors | {"query": query_share(counts, self.task.query)}

    def picks(self, group: int, chosen: list[int]) -> list[Pick]:
        """Give each sentence its score in an empty summary, which `explain` takes apart."""
        sentences = np.array(chosen, np.int64)
        scores = self.objective(group, sentences).alone * self.relevance(sentences) * list(map(self.quality, chosen))
        return list(map(Pick, chosen, scores.tolist()))


def slack(limit: Limit) -> float:
    """Return how much of a limit may stay unused."""
    return SLACK * limit.size if limit.unit == "words" else 0


def reading_order(task: Task, picks: list[Pick]) -> list[Pick]:
    """Order sentences by their relative place in their documents: from setting to method to findings."""
    owners = task.corpus.sentences.document

    def depth(pick: Pick) -> float:
        first, last = (owners.searchsorted(owners[pick.sentence], side) for side in ("left", "right"))
        return (pick.sentence - first + 0.5) / (last - first)

    return sorted(picks, key=depth)
