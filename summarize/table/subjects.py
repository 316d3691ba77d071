"""Sub-themes: the fit's topics, with how many of each group's documents take each up."""

import numpy as np
from scipy import sparse

from ...results.comparison import Subject, Uptake
from ...results.distributions import Distributions, DocumentTopics
from ..statistics import Design, jeffreys_interval, split_by_group, weighted_share
from ..words.index import TermIndex
from ..words.lists import best_words

SUBJECT_WORDS = 6
LEAST_SHARE = 0.2  # of a document's topical words; or, with few topics, half as much again as an even share


def find_subjects(index: TermIndex, fitted: Distributions, topics: DocumentTopics) -> list[Subject]:
    """Return the topics that two documents or more take up, those that most divide the groups first."""
    corpus, design, subjects = index.corpus, index.scope.design, []
    alive = np.setdiff1d(np.arange(len(fitted.topic_words)), topics.unused)
    takes_up = topics.shares[:, alive] >= max(LEAST_SHARE, 1.5 / max(len(alive), 1))
    uptakes = np.stack([_uptake(design, sparse.csc_array(takes_up * 1.0), g) for g in range(design.num_groups)], 2)
    for topic, documents, figures in zip(alive.tolist(), takes_up.T, uptakes.tolist(), strict=True):
        # A subject is named by words that its documents share, and not by one document's jargon.
        words, sharers = fitted.topic_words[topic] + 1e-30, ((corpus.counts[documents] > 0).sum(0) - 1).clip(0)
        scores = np.sqrt(words) * np.log(words / (fitted.background + 1e-30)) * sharers
        if len(terms := best_words(index, scores, SUBJECT_WORDS)):
            counts = np.bincount(corpus.group_ids[documents], minlength=design.num_groups).tolist()
            cells = list(map(Uptake, corpus.groups, counts, *figures, _evidence(index, documents, terms)))
            subjects.append(Subject([spelling.written for spelling in index.spellings(terms)], cells, topic))
    return sorted(subjects, key=lambda subject: -np.ptp([cell.share for cell in subject.cells]))


def _uptake(design: Design, takes_up: sparse.csc_array, group: int) -> np.ndarray:
    """Return topics x 3: the share of the group's documents that take each up, and the ends of its interval."""
    share, size = weighted_share(design, takes_up, design.weights * (design.group_ids == group))
    low, high = jeffreys_interval(share, size)
    return np.column_stack([share, np.minimum(low, share), np.maximum(high, share)])


def _evidence(index: TermIndex, takes_up: np.ndarray, terms: np.ndarray) -> list[tuple[int, ...]]:
    """Return for each group a sentence from each document that takes the subject up: that with most of its words."""
    text = index.corpus.sentences
    held = np.bincount(np.concatenate(list(map(index.sentences_with, terms))), minlength=len(text))
    rows = np.flatnonzero(takes_up[text.document])
    rows = rows[np.lexsort((-held[rows], ~text.is_prose[rows]))]
    rows = rows[np.unique(text.document[rows], return_index=True)[1]]
    return [tuple(rows[own].tolist()) for own in split_by_group(index.scope.groups_of(rows), len(index.corpus.groups))]
