"""Sub-themes: the fit's topics, with how many of each group's documents take each up."""

import numpy as np
from scipy import special

from ...results.comparison import Subject, Uptake
from ...results.distributions import Distributions, DocumentTopics
from ..scope import Scope
from ..statistics import LEVEL, split_by_group, summing
from ..words.index import TermIndex
from ..words.lists import SPARE

SUBJECT_WORDS = 6
LEAST_SHARE = 0.2  # of a document's topical words; or, with few topics, half as much again as an even share


def find_subjects(index: TermIndex, fitted: Distributions, topics: DocumentTopics) -> list[Subject]:
    """Return the topics that two documents or more take up, those that most divide the groups first."""
    scope, subjects = index.scope, []
    alive = np.setdiff1d(np.arange(len(fitted.topic_words)), topics.unused)
    for topic in alive.tolist():
        takes_up = topics.shares[:, topic] >= max(LEAST_SHARE, 1.5 / len(alive))
        # A subject is named by words that its documents share, and not by one document's jargon.
        words, sharers = fitted.topic_words[topic] + 1e-30, ((scope.corpus.counts[takes_up] > 0).sum(0) - 1).clip(0)
        scores = np.sqrt(words) * np.log(words / (fitted.background + 1e-30)) * sharers
        best = np.argsort(-scores, kind="stable")[: SPARE * SUBJECT_WORDS]
        if len(terms := index.whole(best[scores[best] > 0])[:SUBJECT_WORDS]):
            names = [spelling.written for spelling in index.spellings(terms)]
            subjects.append(Subject(names, _cells(scope, takes_up, _evidence(index, takes_up, terms)), topic))
    return sorted(subjects, key=lambda subject: -np.ptp([cell.share for cell in subject.cells]))


def _cells(scope: Scope, takes_up: np.ndarray, evidence: list[tuple[int, ...]]) -> list[Uptake]:
    """Return each group's share with a Jeffreys interval, on Kish's effective number of sampling units."""
    design = scope.design
    add = summing(design.group_ids, design.num_groups, design.weights)
    shares = add @ takes_up / np.maximum(add.sum(1), 1e-12)
    units = np.bincount(design.units.of_document, design.weights)
    sizes = add.sum(1) ** 2 / np.maximum(np.bincount(design.units.groups, units**2, design.num_groups), 1e-12)
    tails = np.array([[(1 - LEVEL) / 2], [(1 + LEVEL) / 2]])
    low, high = special.betaincinv(shares * sizes + 0.5, (1 - shares).clip(0) * sizes + 0.5, tails)
    counts = np.bincount(design.group_ids, takes_up, design.num_groups).astype(int)
    columns = counts, shares, np.minimum(low, shares), np.maximum(high, shares)
    return list(map(Uptake, scope.corpus.groups, *(column.tolist() for column in columns), evidence))


def _evidence(index: TermIndex, takes_up: np.ndarray, terms: np.ndarray) -> list[tuple[int, ...]]:
    """Return for each group a sentence from each document that takes the subject up: that with most of its words."""
    text = index.corpus.sentences
    held = np.bincount(np.concatenate(list(map(index.sentences_with, terms))), minlength=len(text))
    rows = np.flatnonzero(takes_up[text.document])
    rows = rows[np.lexsort((-held[rows], ~text.is_prose[rows]))]
    rows = rows[np.unique(text.document[rows], return_index=True)[1]]
    return [tuple(rows[own].tolist()) for own in split_by_group(index.scope.groups_of(rows), len(index.corpus.groups))]
