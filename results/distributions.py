"""What a fitted story has learned about words: all that scoring and selection may see."""

from collections.abc import Sequence
from dataclasses import dataclass
from statistics import NormalDist

import numpy as np

from .comparison import Credible

Terms = Sequence[Sequence[int]]  # each as the vocabulary ids of its words

_REACH = NormalDist().inv_cdf(0.95)  # of a 90% interval, in standard deviations
_LEAST_DIFFERENCE = np.log(1.1)  # rates within 10% of each other are practically equal


@dataclass(frozen=True)
class Distributions:
    """Word probabilities, whose rows sum to 1, and the posterior of each word's rate in each group.

    The last four fields are None in fits of formats 1 and 2.
    """

    group_words: np.ndarray  # groups x words
    background: np.ndarray  # words
    topic_words: np.ndarray  # topics x words
    shared_share: np.ndarray  # a document's probability of a shared-topic word (λ)
    group_topics: np.ndarray  # groups x topics: how each group's shared-topic words divide among the topics
    log_rates: np.ndarray | None = None  # groups x words, with the story's side data held equal across groups
    log_rate_variances: np.ndarray | None = None  # groups x words; the groups' errors count as independent
    side_effects: np.ndarray | None = None  # groups x words: what side data adds to a log rate. None without any
    group_sizes: np.ndarray | None = None  # counted words

    def credible(self, terms: Terms, group: int, others: Sequence[int] | None = None) -> list[Credible | None]:
        """Return the posterior of each term's log rate ratio between `group` and `others` (by default, the rest).

        Stories model single words, so a phrase is judged by its rarest word. `probability` is that of a difference of
        at least 10% in the likelier direction. A term with no word in the vocabulary gets None.
        """
        if self.log_rates is None:
            return [None] * len(terms)
        words = self._rarest_words(terms)
        mean, deviation, _ = self.log_ratios(words, group, others)
        probability = np.vectorize(NormalDist().cdf, [float])((abs(mean) - _LEAST_DIFFERENCE) / deviation)
        rows = np.stack([mean - _REACH * deviation, mean + _REACH * deviation, probability], 1).tolist()
        return [Credible(*row) if word >= 0 else None for word, row in zip(words, rows, strict=True)]

    def explains_away(self, terms: Terms, group: int, others: Sequence[int] | None = None) -> np.ndarray:
        """Return, for each term, whether the story's side data accounts for its difference.

        It does if it makes up a credible part of the log ratio, larger than the part that is left to the group.
        """
        if self.side_effects is None:
            return np.zeros(len(terms), bool)
        words = self._rarest_words(terms)
        own, deviation, side = self.log_ratios(words, group, others)
        left = own * np.sign(side)
        is_unsure = left < _REACH * deviation
        return (words >= 0) & (abs(side) > np.maximum(left, _LEAST_DIFFERENCE)) & (is_unsure | (left < abs(side) / 2))

    def log_ratios(
        self, words: np.ndarray, group: int, others: Sequence[int] | None = None
    ) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Return the words' posterior mean log ratios, their standard deviations, and what side data adds to them."""
        assert self.log_rates is not None and self.log_rate_variances is not None and self.group_sizes is not None
        rest = [g for g in range(len(self.log_rates)) if g != group] if others is None else list(others)
        sizes = self.group_sizes[rest, None].clip(1)
        logs, variances = self.log_rates[:, words].astype(float), self.log_rate_variances[:, words]
        parts = np.exp(logs[rest]) * sizes / sizes.sum()
        shares, mean = parts / parts.sum(0), logs[group] - np.log(parts.sum(0))
        deviation = np.sqrt(variances[group] + (shares**2 * variances[rest]).sum(0)).clip(1e-6)
        side = np.zeros_like(logs) if self.side_effects is None else self.side_effects[:, words]
        return mean, deviation, side[group] - np.log((shares * np.exp(side[rest])).sum(0))

    def _rarest_words(self, terms: Terms) -> np.ndarray:
        """Return each term's rarest word, or -1."""
        known = [[word for word in term if 0 <= word < len(self.background)] for term in terms]
        compared = list({word for words in known if len(words) > 1 for word in words})
        rates = dict(zip(compared, self.group_words[:, compared].mean(0).tolist(), strict=True))
        return np.array([min(words, key=lambda word: rates.get(word, 0), default=-1) for words in known], np.int64)


@dataclass(frozen=True)
class DocumentTopics:
    """How the documents use the shared topics."""

    shares: np.ndarray  # documents x topics (γ)
    unused: list[int]  # dead topics, and twins of others
