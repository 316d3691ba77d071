"""The default method, `aspects`: what a group did and found, after a few lines on what it is about."""

from dataclasses import replace

from ..task import FactFinder, Pick, Task
from .claims import Claims
from .coverage import Coverage, coverage, slack
from .recipe import DEFAULT_RECIPE, Recipe
from .standalone import FLAWED


def has_claims(task: Task) -> bool:
    """Return whether the task's aspects tell approaches from findings, as those of research writing do."""
    return task.aspects is not None and {"approach", "finding"} <= set(task.aspects.purposes)


def by_aspect(task: Task, recipe: Recipe = DEFAULT_RECIPE, facts: FactFinder | None = None) -> list[list[Pick]]:
    """Return each group's context, approaches and findings, in that order. Other text gets `coverage`."""
    if task.aspects is None or not has_claims(task):
        return coverage(task, recipe, facts)
    method, claims = Coverage(task, recipe, facts), Claims(task, recipe)
    table_rows = task.aspects.sentence_rows % (len(task.aspects.members) + 1)  # those in no row come last
    return [
        method.picks(group, sorted(_summary(method, claims, group), key=table_rows.__getitem__) if len(own) else [])
        for group, own in enumerate(task.candidates)
    ]


def _summary(method: Coverage, claims: Claims, group: int) -> list[int]:
    """Spend the budget on approaches, then on findings, then on any of the three, and what is left on any sentence."""
    task, recipe, aspects = method.task, method.recipe, claims.aspects
    rows, limit = task.candidates[group], task.limit
    context, approach, finding = map(aspects.with_purpose, ("context", "approach", "finding"))
    methods = [aspect for aspect, row in enumerate(aspects.rows) if row == aspects.rows[approach[0]]]
    on_methods, on_findings = (float(aspects.probabilities[rows][:, each].sum()) + 1e-9 for each in (methods, finding))
    opening = min(recipe.opening_words, limit.size // 2) if limit.unit == "words" else int(limit.size > 2)
    room = limit.size - opening
    for_approaches = round(room * on_methods / (on_methods + recipe.findings * on_findings))

    greedy = replace(method.greedy(group, recipe.stress), quality=claims.quality, least_quality=FLAWED)
    for_claim = replace(greedy, base=recipe.claim_gain)
    relevance, chosen = method.relevance(rows), list[int]()
    for own, budget in (approach, for_approaches), (finding, room):
        strength = claims.relevance(group, own, recipe.focus, recipe.confidence)
        chosen = for_claim.select(relevance * strength, budget, chosen)
    for weights in aspects.log_odds(rows, context + approach + finding) > 0, 1:
        chosen = greedy.select(relevance * weights, limit.size, chosen, slack(limit))
    return chosen or method.fill(group)
