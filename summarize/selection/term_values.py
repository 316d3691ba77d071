"""What each use of a word or word pair is worth to a group's summary.

Picture a short account of one of the group's documents. A summary's k-th use of a term is worth the chance that this
account uses it k times, less the same chance for an account from any of the groups compared.
"""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np
from scipy import sparse

from ...results.distributions import Distributions
from ..task import Task
from ..tokens import compact
from .recipe import (
    ACCOUNT_WORDS,
    BURSTINESS,
    CLOSE,
    CLOSE_SENTENCES,
    EVIDENCE_WORDS,
    LEAD_SENTENCES,
    MODEL_SHARE,
    MOST_USES,
    PAIR_CONTRAST,
    PAIR_POWER,
    PAIR_WORDS,
    SELF_WITNESS,
    SHARPNESS,
    SILENT_GROUP,
    UNCOUNTED,
    UNSEEN_PAIR,
    Recipe,
)
from .terms import Terms


class Profile(NamedTuple):
    """One group's terms, ascending. A word's value is its mean uses in an account; a pair's, its chance of any."""

    terms: np.ndarray
    values: np.ndarray

    def at(self, terms: np.ndarray) -> np.ndarray:
        places = np.searchsorted(self.terms, terms)
        return np.append(self.values, 0)[places] * (np.append(self.terms, -1)[places] == terms)


class _Counted(NamedTuple):
    profile: Profile
    emphasis: np.ndarray  # for each of its counted words: how much more an account uses it than whole texts do
    documents: int


def profiles(task: Task, terms: Terms, recipe: Recipe) -> list[Profile]:
    counted = [_count(task, terms, group, recipe.position) for group in range(len(task.candidates))]
    if task.distributions is not None and task.design.strata is None:  # the model did not hold strata equal
        predicted = partial(_predicted_words, task, task.distributions)
        _apportion(terms, predicted, counted)
    for (own, values), _, documents in counted:
        split = np.searchsorted(own, terms.num_tokens)
        first, second = (values[np.searchsorted(own, part)] for part in terms.parts(own[split:]))
        by_chance = first * second / ACCOUNT_WORDS * documents
        values[split:] += UNSEEN_PAIR * by_chance / (by_chance + 0.5) / max(documents, 1)
    return [group.profile for group in counted]


def _count(task: Task, terms: Terms, group: int, position: bool) -> _Counted:
    """The profile from counts alone. An account is a random choice of sentences that favours a document's ends."""
    corpus, places = task.corpus, terms.places(group)
    own, counts = compact(terms.counts[places])
    if not len(own):
        return _Counted(Profile(own, np.zeros(0)), np.zeros(0), 0)
    documents, firsts, owner = np.unique(corpus.sentences.document[terms.rows[places]], True, True)
    order = np.arange(len(places))
    before, after = order - firsts[owner], np.append(firsts[1:], len(order))[owner] - 1 - order
    telling = 1 / (1 + before / LEAD_SENTENCES) + CLOSE / (1 + (after / CLOSE_SENTENCES) ** 2)
    telling = telling if position else np.ones(len(order))
    lengths = np.maximum(np.bincount(owner, telling * terms.sizes[places]), 1e-9)
    in_account = np.minimum(telling * ACCOUNT_WORDS / lengths[owner], 1)

    hazards = sparse.csr_array((-np.log1p(-np.minimum(in_account, 0.95)), (owner, order))) @ counts
    chances = -np.expm1(-hazards.data)  # of any use, for each document and term
    weights = task.design.weights[documents] / task.design.weights[documents].mean()
    chances *= np.repeat(weights, np.diff(hazards.indptr))
    users = np.bincount(hazards.indices, chances, len(own))
    one_document = np.bincount(hazards.indices, chances**2, len(own)) / users**2
    uses = (in_account * weights[owner]) @ counts
    values = np.where(own < terms.num_tokens, uses, users) * (1 - (1 - SELF_WITNESS) * one_document) / len(documents)

    words = own[own < terms.num_words]
    whole = corpus.counts[documents]
    rates = ((1 / np.maximum(whole.sum(1), 1)) @ whole)[words] / len(documents)
    emphasis = (uses[: len(words)] + 1) / (rates * uses[: len(words)].sum() + 1)
    return _Counted(Profile(own, values), emphasis, len(documents))


def _apportion(terms: Terms, predicted: Callable[[int], np.ndarray], counted: list[_Counted]) -> None:
    """Pool each term's values, and let the fitted model divide the pool among the groups."""
    pooled = np.zeros(terms.counts.shape[1])
    for profile, _, _ in counted:
        pooled[profile.terms] += profile.values
    # Most pairs occur once, have next to nothing to divide, and are left alone.
    repeated = np.bincount(terms.counts.indices, minlength=len(pooled)) > 1
    pairs = terms.num_tokens + np.flatnonzero(repeated[terms.num_tokens :])
    first, second = terms.parts(pairs)
    divided = np.concatenate([np.arange(terms.num_words), pairs])
    is_divided = np.zeros(len(pooled), dtype=bool)
    is_divided[divided] = True

    claimed, claims = np.zeros(len(divided)), []
    for group, ((own, _), emphasis, documents) in enumerate(counted):
        chances = np.ones(terms.num_tokens)
        chances[: terms.num_words] = predicted(group) + 1e-30
        claim = chances[: terms.num_words] ** SHARPNESS
        claim /= claim.sum()
        claim[own[: len(emphasis)]] *= emphasis
        claim = np.concatenate([claim, chances[first] * chances[second]])
        claimed += claim * (documents > 0)
        places = np.searchsorted(divided, own[is_divided[own]])
        claims.append((places, claim[places]))
    for ((own, values), _, _), (places, claim) in zip(counted, claims, strict=True):
        which = is_divided[own]
        values[which] += MODEL_SHARE * (pooled[own[which]] * claim / claimed[places] - values[which])


def _predicted_words(task: Task, fitted: Distributions, group: int) -> np.ndarray:
    """The group's own distribution mixed with the shared topics, as much as its documents use them.

    Topics vary with the seed and aspects do not, so the mean of the two stories' predictions is the steadier.
    """
    words = fitted.group_words[group].astype(np.float64)
    shares = fitted.shared_share[task.corpus.group_ids == group]
    if len(fitted.topic_words) and len(shares):
        words = (1 - shares.mean()) * words + shares.mean() * (fitted.group_topics[group] @ fitted.topic_words)
    return words


class Weights:
    """The terms of a task's candidates, and their worth to each group."""

    def __init__(self, task: Task, recipe: Recipe, terms: Terms | None = None) -> None:
        self.task, self.recipe = task, recipe
        self.terms = terms or Terms(task.corpus, task.candidates)
        self._profiles = profiles(task, self.terms, recipe)
        self._groups = max(sum(len(profile.terms) > 0 for profile in self._profiles), 2)
        self._word_sums = np.zeros((self.terms.num_tokens, MOST_USES))
        self._sums = np.zeros(self.terms.counts.shape[1])
        for own, values in self._profiles:
            words = own[own < self.terms.num_tokens]
            self._word_sums[words] += self._chances(words, values[: len(words)], MOST_USES)
            self._sums[own] += values

    def distinctive(self, group: int, terms: np.ndarray, uses: int = MOST_USES) -> np.ndarray:
        """Terms x uses: what the first, second, ... use of the ascending `terms` adds to the group's summary."""
        words, pairs = np.split(terms, [np.searchsorted(terms, self.terms.num_tokens)])
        word_chances = self._chances(words, self._profiles[group].at(words), uses)
        pair_chances = self._profiles[group].at(pairs)
        if (against := self.task.against) is None or against == group:
            groups, word_sums, pair_sums = self._groups, self._word_sums[words, :uses], self._sums[pairs]
        else:
            groups, pair_sums = 2, pair_chances + self._profiles[against].at(pairs)
            word_sums = word_chances + self._chances(words, self._profiles[against].at(words), uses)
        usual_words, usual_pairs = word_sums / (groups + SILENT_GROUP), pair_sums / (groups + SILENT_GROUP)
        evidence = int(self.terms.sizes[self.terms.places(group)].sum())
        pair_scale = self.recipe.pairs * np.clip((PAIR_WORDS / max(evidence, 1)) ** PAIR_POWER, 0.85, 1.8)
        worth = np.zeros((len(terms), uses))
        word_worth, pair_worth = worth[: len(words)], worth[len(words) :]
        word_worth[:] = word_chances - self.recipe.contrast * evidence / (evidence + EVIDENCE_WORDS) * usual_words
        pair_worth[:, 0] = pair_scale * (pair_chances - self.recipe.contrast * PAIR_CONTRAST * usual_pairs)
        pair_worth[:, 1] = pair_worth[:, 0] * pair_chances
        worth[np.concatenate([words, np.minimum(*self.terms.parts(pairs))]) >= self.terms.num_words] *= UNCOUNTED
        return worth

    def shared(self) -> tuple[np.ndarray, np.ndarray]:
        """Every term's chance in the groups that use it least (a soft minimum), and its mean chance."""
        roots, sums = np.zeros((2, len(self._sums)))
        for terms, values in self._profiles:
            chances = -np.expm1(-values)
            roots[terms] += chances**0.25
            sums[terms] += chances
        return (roots / self._groups) ** 4, sums / self._groups

    def _chances(self, words: np.ndarray, means: np.ndarray, uses: int) -> np.ndarray:
        """The negative binomial chances of at least 1, 2, ... uses."""
        shape = 1 / np.where(words < self.terms.num_words, *BURSTINESS)
        again = means / (means + shape)
        mass = (1 - again) ** shape
        chances, left = np.empty((uses, len(words))), np.ones(len(words))
        for use in range(uses):
            chances[use] = left = np.maximum(left - mass, 0)
            mass = mass * (shape + use) / (use + 1) * again
        return chances.T
