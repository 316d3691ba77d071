"""How much a short account of one of a group's documents would use each word and word pair."""

from typing import NamedTuple

import numpy as np
from scipy import sparse

from ...results.distributions import Distributions
from ..task import Task
from ..tokens import Terms, compact

ACCOUNT_WORDS = 135
LEAD_SENTENCES = 15  # a document says what it is about early: this sentence counts half as much as the first
CLOSE_SENTENCES, CLOSE = 8, 0.4  # and again in about this many last sentences, which count this much more
SELF_WITNESS = 0.05  # a sentence is no witness for its own terms, so one document's evidence keeps only this share
MODEL_SHARE = 0.7  # the rest of a value comes straight from the group's counts
SHARPNESS = 1.5  # a model of bursts damps a group's own words, and an account dwells on them
UNSEEN_PAIR = 1.0  # a pair of the group's commonest words counts as used by this many more documents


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


def profiles(task: Task, terms: Terms, position: bool = True) -> list[Profile]:
    counted = [_count(task, terms, group, position) for group in range(len(task.candidates))]
    if task.distributions is not None:
        _apportion(task, terms, task.distributions, counted)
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
    users = np.bincount(hazards.indices, chances, len(own))
    one_document = np.bincount(hazards.indices, chances**2, len(own)) / users**2
    uses = in_account @ counts
    values = np.where(own < terms.num_tokens, uses, users) * (1 - (1 - SELF_WITNESS) * one_document) / len(documents)

    words = own[own < terms.num_words]
    whole = corpus.counts[documents]
    rates = ((1 / np.maximum(whole.sum(1), 1)) @ whole)[words] / len(documents)
    emphasis = (uses[: len(words)] + 1) / (rates * uses[: len(words)].sum() + 1)
    return _Counted(Profile(own, values), emphasis, len(documents))


def _apportion(task: Task, terms: Terms, fitted: Distributions, counted: list[_Counted]) -> None:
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
        chances[: terms.num_words] = _predicted_words(task, fitted, group) + 1e-30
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
    """The group's own distribution mixed with the shared topics, as much as its documents use them."""
    own = fitted.group_words[group].astype(np.float64)
    shares = fitted.shared_share[task.corpus.group_ids == group]
    if not len(fitted.topic_words) or not len(shares):
        return own
    return (1 - shares.mean()) * own + shares.mean() * (fitted.group_topics[group] @ fitted.topic_words)
