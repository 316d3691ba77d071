"""What the groups share: words that all of them use much, and sentences made of such words."""

import numpy as np

from ..task import Limit, Pick
from ..words.evidence import Evidence
from .coverage import Goal, select_one
from .term_values import Weights

SHARE_OF_LIMIT = 0.3
LEAST_WORDS = 35
SAME_GROUP = 0.6  # the factor for each sentence already taken from the same group
MIDDLE = 0.4  # nothing but its place tells a general statement from a detail in common words
MOST_CANDIDATES = 15_000
QUORUM = 0.8  # of the groups must use a common word
UNSHARED = 0.3  # what a word costs that some group never uses, beside the worth of the ten best


def common_words(
    weights: Weights, evidence: Evidence, excluded: np.ndarray, wanted: int
) -> tuple[np.ndarray, np.ndarray]:
    """The words that the groups use much and about equally, with their rates in the group that uses them least."""
    rates, size = evidence.rates, weights.terms.num_words
    groups = np.flatnonzero(rates.totals).tolist()
    present = np.bincount(np.concatenate([rates.used(group) for group in range(len(rates.totals))]), minlength=size)
    words = np.setdiff1d(np.flatnonzero(present[:size] >= max(QUORUM * len(groups), 2)), excluded)
    if not len(words):
        return words, np.zeros(0)
    tallies = [rates.tally(group, words) for group in groups]
    seen = np.stack([tally.counts for tally in tallies]) / rates.totals[groups, None]
    spread = np.stack([tally.documents for tally in tallies]) / rates.sizes[groups, None]
    floor = np.quantile(seen * spread, 0.1, axis=0, method="lower")
    evenness = np.sqrt(floor / (seen * spread).mean(0))
    best = np.argsort(-floor * evenness * _topicality(evidence)[words], kind="stable")[:wanted]
    return words[best], seen.min(0)[best]


def common_sentences(weights: Weights, evidence: Evidence, taken: list[int]) -> list[Pick]:
    """A short summary of the shared subjects, from sentences that no group's summary holds."""
    task = weights.task
    floor, mean = weights.shared()
    topicality = np.zeros(weights.terms.num_tokens)
    topicality[: weights.terms.num_words] = _topicality(evidence)
    first, second = weights.terms.parts(np.arange(len(topicality), len(floor)))
    scale = np.concatenate([topicality, 2 * np.sqrt(topicality[first] * topicality[second])])
    values = scale * (floor - (mean - floor))
    # However rare, a word of only some groups shows that its sentence is about them.
    words = slice(weights.terms.num_words)
    best = np.sort(np.maximum(values[words], 0))[-10:].sum() / 10
    values[words] -= UNSHARED * best * (1 - floor[words] / np.maximum(mean[words], 1e-12))

    def worth(terms: np.ndarray, uses: int) -> np.ndarray:
        # A word that marks out some groups counts against a sentence at every use.
        return np.where(np.arange(uses) == 0, values[terms, None], np.minimum(values[terms, None], 0))

    promise = weights.terms.counts @ values / (weights.terms.sizes + 1)
    places = np.flatnonzero((promise > 0) & ~np.isin(weights.terms.rows, taken))
    places = np.sort(places[np.argsort(-promise[places], kind="stable")[:MOST_CANDIDATES]])
    least = min(LEAST_WORDS, task.limit.size) if task.limit.unit == "words" else 1
    limit = Limit(max(round(SHARE_OF_LIMIT * task.limit.size), least), task.limit.unit)
    groups = task.corpus.group_ids[task.corpus.sentences.document[weights.terms.rows[places]]]
    return select_one(weights, Goal(places, worth, limit, groups, SAME_GROUP, MIDDLE))


def _topicality(evidence: Evidence) -> np.ndarray:
    """Words that name a subject come in bursts; "two" and "different" are spread evenly over every text."""
    dispersion = evidence.rates.dispersion[: len(evidence.corpus.vocabulary)]
    return np.minimum(dispersion / evidence.rates.typical_dispersion, 4) ** 1.5
