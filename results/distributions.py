"""What a fitted story has learned about words: all that scoring and selection may see."""

from dataclasses import dataclass

import numpy as np


@dataclass(frozen=True)
class Distributions:
    """Word probabilities. Every row sums to 1."""

    group_words: np.ndarray  # groups x words
    background: np.ndarray  # words
    topic_words: np.ndarray  # topics x words
    shared_share: np.ndarray  # a document's chance of a shared-topic word (λ)
    group_topics: np.ndarray  # groups x topics: how each group's shared-topic words divide among the topics


@dataclass(frozen=True)
class DocumentTopics:
    """How the documents use the shared topics."""

    shares: np.ndarray  # documents x topics (γ)
    unused: list[int]  # dead topics, and twins of others
