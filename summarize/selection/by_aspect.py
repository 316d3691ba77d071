"""The default method, `aspects`: what a group found and did, after a few lines on what it is about."""

import math
from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from ..task import FactFinder, Limit, Pick, Task
from ..tokens import compact
from .claims import SOUND, Claims
from .coverage import Goal, goal_of, scored, select_all, select_one
from .recipe import DEFAULT_RECIPE, ENOUGH, LENGTH_OFFSET, MOST_USES, SENTENCE_OFFSET
from .search import repeats_of, unstated
from .term_values import Weights

OPENING = {"words": (120, 0.5), "sentences": (1, 0.34)}  # at most so much, and at most this share of the limit
FILL = {"words": 0.96, "sentences": 1}  # of the limit: the last few words would only be padding
FINDINGS_COUNT = 3.5  # times as much as methods, in dividing the rest by where the group's own words are
FOCUS = 4  # a summary has no words beside it, as a cell has, so each claim must itself name the group's subject
NEWS = 1.5  # the power of what a claim adds to the summary's words, beside its strength
OLD_NEWS = 0.2  # of a typical claim's worth is left to one whose words have all been said
CONTRAST = 1.1  # above `coverage`'s 1, since claims are full of words that all research uses
DEEP_OPENING = 0.7  # for an opening from deep inside a paper, whose problems are those of its own method
OFF_SUBJECT = 0.05  # for an opening that has none of its group's words
SHORTLIST = 200  # sentences of each kind, or more for a long summary
_OFFSET = {"words": LENGTH_OFFSET, "sentences": SENTENCE_OFFSET}


def by_aspect(task: Task, facts: FactFinder | None = None) -> list[list[Pick]]:
    """Each group's problem, methods and results, in that order. Other text than research gets `coverage`."""
    weights = Weights(task, DEFAULT_RECIPE)
    return select_by_aspect(weights, None if task.aspects is None else Claims(task), facts)


def select_by_aspect(weights: Weights, claims: Claims | None, facts: FactFinder | None = None) -> list[list[Pick]]:
    if claims is None or not {"approach", "finding"} <= set(claims.aspects.purposes):
        return select_all(weights, facts)
    # Exchanges gain nothing here, and make the choice turn on trifles.
    recipe = replace(weights.recipe, contrast=CONTRAST * weights.recipe.contrast, exchanges=0)
    choosing, summaries = Weights(weights.task, recipe, weights.terms), []
    for group, rows in enumerate(weights.task.candidates):
        chosen, goal = _summary(choosing, claims, group, facts) if len(rows) else [], goal_of(weights, group)
        summaries.append(scored(weights, goal, goal.places[chosen]) if chosen else [])
    return summaries


def _summary(weights: Weights, claims: Claims, group: int, facts: FactFinder | None) -> list[int]:
    """Places among the group's candidates, in the order of the table's rows."""
    task, aspects = weights.task, claims.aspects
    (most, share), size = OPENING[task.limit.unit], math.ceil(FILL[task.limit.unit] * task.limit.size)
    chosen = _claims(weights, claims, group, size - min(most, int(share * task.limit.size)), facts)
    table_rows = aspects.sentence_rows[task.candidates[group]] % (len(aspects.members) + 1)
    return sorted(_with_opening(weights, claims, group, chosen, size, facts), key=table_rows.__getitem__)


def _with_opening(
    weights: Weights, claims: Claims, group: int, chosen: list[int], size: int, facts: FactFinder | None
) -> list[int]:
    """The opening covers what the claims have left unsaid. If that leaves much room, any sentence will do."""
    task, about = weights.task, [_aspects_in(claims, "problem"), _aspects_in(claims, "method")[:1]]
    rows, goal, on_subject = task.candidates[group], goal_of(weights, group), claims.on_subject(group)
    is_about = np.any([claims.aspects.log_odds(rows, each) > 0 for each in about], 0)
    words = (task.counts[rows] > 0).astype(np.float64)

    def quality(row: int) -> float:
        return (
            claims.alone(row)
            * (claims.alone(row) > SOUND)
            * max(on_subject[rows.searchsorted(row)] ** 0.5, OFF_SUBJECT)
        )

    for allowed in (is_about, np.ones_like(is_about)):
        used = int(task.costs[rows[chosen]].sum())
        if used >= (ENOUGH if task.limit.unit == "words" else 1) * task.limit.size:
            break
        free = allowed & ~np.any([np.zeros_like(allowed), *(repeats_of(words, place) for place in chosen)], 0)
        room = (size if allowed is is_about else task.limit.size) - used
        rest = Goal(
            goal.places[free],
            partial(_worth_after, goal, weights.terms.counts[goal.places[chosen]].sum(0)),
            Limit(room, task.limit.unit),
            goal.sources[free],
            goal.same_source,
            middle=DEEP_OPENING,
            alone=quality,
        )
        found = [pick.sentence for pick in select_one(weights, rest, facts)]
        is_last_resort = not chosen and allowed is not is_about
        chosen += [int(rows.searchsorted(row)) for row in found if is_last_resort or claims.alone(row) > SOUND]
    return chosen


def _claims(weights: Weights, claims: Claims, group: int, room: int, facts: FactFinder | None) -> list[int]:
    """Methods and results in turn, each the strongest claim for its length that also adds the group's words."""
    task, rows = weights.task, weights.task.candidates[group]
    methods, results = _aspects_in(claims, "method"), _aspects_in(claims, "results")
    dues = np.array(
        [
            claims.group_words()[group] @ claims.aspects.probabilities[rows][:, each].sum(1)
            for each in (methods, results)
        ]
    )
    dues = (dues + 1e-9) * (1, FINDINGS_COUNT)
    burdens = task.lengths[rows] + _OFFSET[task.limit.unit]
    kinds = np.stack([claims.strengths(group, each, FOCUS) for each in (methods[:1], results)]) / burdens
    most = max(SHORTLIST, room // 4 if task.limit.unit == "words" else 4 * room)
    kept = np.unique(np.argsort(-kinds, axis=1, kind="stable")[:, :most])
    rows, kinds = rows[kept], kinds[:, kept] * (kinds[:, kept] == kinds[:, kept].max(0))
    terms, counts = compact(weights.terms.counts[weights.terms.places(group)[kept]])
    worth, said = weights.distinctive(group, terms), np.zeros(len(terms), np.int64)
    holds, words = (counts > 0).astype(np.float64), (task.counts[rows] > 0).astype(np.float64)
    stated: set[int] = set()
    states: Sequence[Sequence[int]] = [] if facts is None else facts(task.corpus, rows)
    chosen: list[int] = []
    taken, documents = np.zeros(2), task.corpus.sentences.document[rows]
    floor = OLD_NEWS * np.median(holds @ worth[:, 0])
    while True:
        gains = np.maximum(holds @ _next_uses(worth, said, 1)[:, 0] + floor, 1e-6) ** NEWS * (task.costs[rows] <= room)
        gains *= [unstated(own, stated) for own in states] or 1
        for kind in np.argsort(-dues / (taken + 0.5), kind="stable"):  # seats by the rule of Sainte-Laguë
            if (best := claims.best(rows, kinds[kind] * gains, SOUND)) is not None:
                break
        else:
            return kept[chosen].tolist()
        chosen.append(best)
        taken[kind] += 1
        room -= task.costs[rows[best]]
        said += counts[[best]].sum(0)
        stated.update(states[best] if states else ())
        kinds *= ~repeats_of(words, best) * np.where(documents == documents[best], weights.recipe.same_document, 1)


def _aspects_in(claims: Claims, row: str) -> list[int]:
    """The first aspect of "method" states an approach, and the others give its details."""
    return [aspect for aspect, its in enumerate(claims.aspects.rows) if its == row]


def _worth_after(goal: Goal, said: np.ndarray, terms: np.ndarray, uses: int) -> np.ndarray:
    return _next_uses(goal.worth(terms, MOST_USES), said[terms], uses)


def _next_uses(worth: np.ndarray, said: np.ndarray, uses: int) -> np.ndarray:
    """Terms x uses: the worth of each term's next uses, after those already made."""
    columns = np.minimum(said[:, None] + np.arange(uses), worth.shape[1])
    return np.take_along_axis(np.pad(worth, ((0, 0), (0, 1))), columns, 1)
