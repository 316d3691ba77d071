"""Complementary dominating sets (Shen and Li, 2010).

A sentence dominates itself and its neighbours. Each group first gets a dominating set of its own graph. A group's
summary then dominates what the other groups' sets leave, in the graph of all sentences.
"""

import numpy as np
from scipy import sparse

from ...statistics import unit_vectors
from ...task import Pick, Task
from ..draft import Draft
from .vectors import inverse_frequencies, neighbour_counts


def cds(task: Task) -> list[list[Pick]]:
    idf = inverse_frequencies(task.counts)
    everything = unit_vectors(task.counts[np.concatenate(task.candidates)], idf)
    owners = np.repeat(np.arange(len(task.candidates)), [len(sentences) for sentences in task.candidates])
    own = [everything[np.flatnonzero(owners == group)] for group in range(len(task.candidates))]
    degrees = [neighbour_counts(vectors, vectors) for vectors in own]

    # Complete dominating sets would cover nearly everything, so each stops at the summary's size.
    dominated = []
    for group, vectors in enumerate(own):
        positions = _dominate(Draft(task, group), vectors, vectors, degrees[group])
        dominated.append(neighbour_counts(everything, vectors[positions]) > 0)

    for_groups = []
    for group, vectors in enumerate(own):
        others, draft = task.others(group), Draft(task, group)
        remaining = np.isin(owners, [group, *others])
        for other in others:
            remaining &= ~dominated[other]
        targets = everything[np.flatnonzero(remaining)]
        _dominate(draft, vectors, targets, neighbour_counts(vectors, targets))
        while draft.free.any():
            draft.take(draft.best(degrees[group]), 0)
        for_groups.append(draft.picks)
    return for_groups


def _dominate(draft: Draft, vectors: sparse.csr_array, targets: sparse.csr_array, gains: np.ndarray) -> list[int]:
    """Greedily take the candidate with most uncovered neighbours among `targets`, and return the positions taken."""
    positions, uncovered = [], np.ones(targets.shape[0], bool)
    while draft.free.any() and gains[best := draft.best(gains)] > 0:
        draft.take(best, gains[best])
        positions.append(best)
        reached = uncovered & (neighbour_counts(targets, vectors[[best]]) > 0)
        uncovered &= ~reached
        gains = gains - neighbour_counts(vectors, targets[np.flatnonzero(reached)])
    return positions
