"""The method `coverage`: cover the words and word pairs that are typical of a group and not of the others."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np
from scipy import sparse

from ..query import relevance
from ..task import FactFinder, Limit, Pick, Task
from ..tokens import compact
from .recipe import (
    ALL_EXCHANGES,
    DEFAULT_RECIPE,
    ENOUGH,
    LENGTH_OFFSET,
    MIDDLE,
    MOST_USES,
    OPENING_SENTENCES,
    RARE_WORD,
    SENTENCE_OFFSET,
    SENTENCES_PER_EXCHANGE,
    SHORTLIST,
    SUBSTANCE,
    Recipe,
)
from .search import Shortlist, first_gains, search
from .standalone import DANGLING, standalone_in
from .term_values import Weights


class Goal(NamedTuple):
    """What one summary is to be made of, and for."""

    places: np.ndarray  # its candidates, among the rows of the weights' terms
    worth: Callable[[np.ndarray, int], np.ndarray]  # from terms and a number of uses, to terms x uses
    limit: Limit
    sources: np.ndarray  # for each candidate
    same_source: float
    middle: float = MIDDLE
    alone: Callable[[int], float] | None = None  # in place of `standalone_in`


def coverage(task: Task, recipe: Recipe = DEFAULT_RECIPE, facts: FactFinder | None = None) -> list[list[Pick]]:
    """For each group, the sentences whose words and word pairs are together worth most, in reading order."""
    return select_all(Weights(task, recipe), facts)


def select_all(weights: Weights, facts: FactFinder | None = None) -> list[list[Pick]]:
    return [select_one(weights, goal_of(weights, group), facts) for group in range(len(weights.task.candidates))]


def goal_of(weights: Weights, group: int) -> Goal:
    task = weights.task
    worth, documents = partial(weights.distinctive, group), task.corpus.sentences.document[task.candidates[group]]
    return Goal(weights.terms.places(group), worth, task.limit, documents, weights.recipe.same_document)


def select_one(weights: Weights, goal: Goal, facts: FactFinder | None = None) -> list[Pick]:
    """Shortlist the goal's candidates by what each is worth alone, and search the shortlist."""
    task, recipe, in_words = weights.task, weights.recipe, goal.limit.unit == "words"
    rows, sizes = weights.terms.rows[goal.places], weights.terms.sizes[goal.places]
    counts = weights.terms.counts[goal.places]
    fitness = np.prod(list(sentence_factors(weights, counts, rows, goal.middle).values()), axis=0)
    burdens = (sizes + (LENGTH_OFFSET if in_words else SENTENCE_OFFSET)) / np.maximum(fitness, 1e-9)

    kept = np.flatnonzero((fitness > 0) & (task.costs[rows] <= goal.limit.size))
    if not len(kept):
        return []
    needed = goal.limit.size // 4 if in_words else 4 * goal.limit.size
    if len(kept) > (most := max(SHORTLIST, needed)):
        terms, used = compact(counts[kept])
        promise = first_gains(used, goal.worth(terms, 2)) / burdens[kept]
        kept = np.sort(kept[np.argsort(-promise, kind="stable")[:most]])
    (terms, counts), rows = compact(counts[kept]), rows[kept]

    def quality(sentence: int) -> float:
        alone = goal.alone or partial(standalone_in, task.corpus)
        return alone(int(rows[sentence])) if recipe.standalone else 1.0

    shortlist = Shortlist(
        counts=counts,
        worth=goal.worth(terms, MOST_USES),
        num_words=int(np.searchsorted(terms, weights.terms.num_words)),
        costs=task.costs[rows],
        burdens=burdens[kept],
        quality=quality,
        least_quality=DANGLING,
        sources=goal.sources[kept],
        same_source=goal.same_source,
        facts=None if facts is None else _facts(facts, task, rows),
    )
    exchanges = min(recipe.exchanges, len(kept) // SENTENCES_PER_EXCHANGE, ALL_EXCHANGES // len(task.candidates))
    chosen = search(shortlist, goal.limit.size, ENOUGH if in_words else 1.0, exchanges)
    return reading_order(task, scored(weights, goal, goal.places[kept[chosen]])) if chosen else []


def scored(weights: Weights, goal: Goal, places: np.ndarray) -> list[Pick]:
    """These candidates, each with what it is worth alone for its length: the score that `explain` takes apart."""
    rows, counts = weights.terms.rows[places], weights.terms.counts[places]
    fitness = np.prod(list(sentence_factors(weights, counts, rows, goal.middle).values()), axis=0)
    terms, counts = compact(counts)
    scores = first_gains(counts, goal.worth(terms, MOST_USES)) * fitness / (weights.terms.sizes[places] + LENGTH_OFFSET)
    alone = [standalone_in(weights.task.corpus, row) if weights.recipe.standalone else 1.0 for row in rows.tolist()]
    return list(map(Pick, rows.tolist(), (scores * alone).tolist()))


def sentence_factors(
    weights: Weights, counts: sparse.csr_array, rows: np.ndarray | None, middle: float = MIDDLE
) -> dict[str, np.ndarray]:
    """What marks sentences down, as far as their tokens and their places in the corpus show it."""
    task, words = weights.task, counts[:, : weights.terms.num_words]
    factors = {
        "substance": np.sqrt(np.minimum(words.sum(1) / SUBSTANCE, 1)),
        "rare words": RARE_WORD ** (counts[:, : weights.terms.num_tokens] @ weights.terms.is_rare),
    }
    if rows is not None and weights.recipe.position:
        # Openings and conclusions speak of a whole document, and its middle of details.
        before, after = _neighbours(task, rows)
        factors["position"] = middle + (1 - middle) / (1 + (np.minimum(before, 2 * after) / OPENING_SENTENCES) ** 4)
    if task.query is not None:
        factors["query"] = relevance(words, task.query)
    return factors


def reading_order(task: Task, picks: list[Pick]) -> list[Pick]:
    """Open with a telling, early sentence, then follow the course of a document: from setting to method to findings.

    Sentences of one document keep their order.
    """
    picks = sorted(picks)
    rows = np.array([pick.sentence for pick in picks])
    before, after = _neighbours(task, rows)
    depth = (before + 0.5) / (before + 1 + after)
    may_open = np.flatnonzero(np.diff(rows - before, prepend=-1))
    depth[max(may_open, key=lambda place: picks[place].score * (1 - depth[place] / 2))] = -1
    return [picks[place] for place in np.argsort(depth, kind="stable")]


def _neighbours(task: Task, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """How many sentences of its document stand before each sentence, and how many after."""
    owners = task.corpus.sentences.document
    return rows - owners.searchsorted(owners[rows]), owners.searchsorted(owners[rows], side="right") - 1 - rows


def _facts(finder: FactFinder, task: Task, rows: np.ndarray) -> list[list[int]]:
    facts = [list(own) for own in finder(task.corpus, rows)]
    if len(facts) != len(rows):
        raise ValueError(f"the redundancy control gave facts for {len(facts)} sentences, not for all {len(rows)}")
    return facts
