"""Sub-themes: the fit's topics, with how many of each group's documents take each up."""

import numpy as np
from scipy import special

from ...results.comparison import Subject, Uptake
from ...results.distributions import Distributions, DocumentTopics
from ..statistics.design import summing
from ..statistics.rates import LEVEL
from ..task import Task
from ..words.evidence import Evidence
from ..words.ranking import whole_terms

SUBJECT_WORDS = 6
LEAST_SHARE = 0.2  # of a document's topical words; or, with few topics, half as much again as an even share


def find_subjects(task: Task, evidence: Evidence, fitted: Distributions, topics: DocumentTopics) -> list[Subject]:
    """The subjects that two documents or more take up, those that most divide the groups first."""
    alive = np.setdiff1d(np.arange(len(fitted.topic_words)), topics.unused)
    takes_up = (topics.shares >= max(LEAST_SHARE, 1.5 / max(len(alive), 1))).astype(np.float32)
    taken = alive[takes_up[:, alive].sum(0) >= 2]
    # A subject is named by words that its documents share, and not by one document's jargon.
    words, sharers = fitted.topic_words[taken] + 1e-30, (takes_up[:, taken].T @ (task.corpus.counts > 0) - 1).clip(0)
    tells = np.sqrt(words) * np.log(words / (fitted.background + 1e-30)) * sharers
    best = np.argsort(-tells, axis=1, kind="stable")[:, : 2 * SUBJECT_WORDS]
    evidence.spellings(best.ravel())
    found = []
    for topic, terms, own in zip(taken.tolist(), best, tells, strict=True):
        names = [each.written for each in evidence.spellings(whole_terms(evidence, terms[own[terms] > 0]))]
        found += [Subject(names[:SUBJECT_WORDS], _cells(task, takes_up[:, topic]), topic)] if names else []
    return sorted(found, key=lambda subject: -np.ptp([cell.share for cell in subject.cells]))


def _cells(task: Task, takes_up: np.ndarray) -> list[Uptake]:
    """Jeffreys intervals, on as many documents as the design leaves independent."""
    design = task.design
    add = summing(design.group_ids, design.num_groups, design.weights)
    shares = add @ takes_up / np.maximum(add.sum(1), 1e-12)
    units = np.bincount(design.units.of_document, design.weights)
    sizes = add.sum(1) ** 2 / np.maximum(np.bincount(design.units.groups, units**2, design.num_groups), 1e-12)
    tails = np.array([[(1 - LEVEL) / 2], [(1 + LEVEL) / 2]])
    low, high = special.betaincinv(shares * sizes + 0.5, (1 - shares).clip(0) * sizes + 0.5, tails)
    counts = np.bincount(design.group_ids, takes_up, design.num_groups).astype(int)
    columns = counts, shares, np.minimum(low, shares), np.maximum(high, shares)
    return list(map(Uptake, task.corpus.groups, *(column.tolist() for column in columns)))
