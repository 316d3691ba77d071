"""How different the groups are: how often a classifier puts a document that it has not seen in the right group."""

import numpy as np
from scipy import sparse

from .arrays import divided, renumbered, summing
from .design import Design

FOLDS = 5
MAX_CLASSES = 100  # their centroids are dense


def held_out_accuracy(
    vectors: sparse.csr_array, design: Design, random: np.random.Generator
) -> tuple[float, float] | tuple[None, None]:
    """Return the cross-validated balanced accuracy of the nearest centroid (Rocchio), and that of guessing.

    A cluster is held out whole. With strata, documents are weighted to hold them equal, and chance is the best that
    the strata alone could do. A group of one unit cannot be learned and tested, and takes no part.
    """
    rows = random.permutation(np.flatnonzero((design.unit_counts[design.group_ids] > 1) & design.matched))
    count = len(np.unique(design.group_ids[rows]))
    if not 2 <= count <= MAX_CLASSES:
        return None, None
    design, vectors = design.subset(rows), vectors[rows]
    groups, folds, right = renumbered(design.group_ids), _folds(design), np.zeros(len(rows))
    for fold in np.unique(folds):
        train, weights = folds != fold, np.zeros(len(rows))
        weights[train] = _balanced(design.subset(train))
        if weights.any():
            right[~train] = _assign(vectors, groups, weights, vectors[~train]) == groups[~train]
    weights = _balanced(design)
    if not weights.any():
        return None, None
    chance = 1 / count
    if design.strata is not None:
        chance = float((summing(design.strata, weights=weights) @ np.eye(count)[groups]).max(1).sum() / weights.sum())
    return float(np.average(right, weights=weights)), chance


def _balanced(design: Design) -> np.ndarray:
    return design.weights * design.matched / np.bincount(design.group_ids)[design.group_ids]


def _folds(design: Design) -> np.ndarray:
    """Deal each group's clusters, or else its documents, to the folds in turn. The documents are in random order."""
    owners = np.arange(len(design.group_ids)) if design.clusters is None else design.clusters
    _, firsts = np.unique(owners, return_index=True)
    strata = np.zeros(len(firsts)) if design.strata is None else design.strata[firsts]
    order = np.lexsort((firsts, strata, design.group_ids[firsts]))
    return (np.argsort(order) % FOLDS)[owners]


def _assign(vectors: sparse.csr_array, groups: np.ndarray, weights: np.ndarray, test: sparse.csr_array) -> np.ndarray:
    """Give each row of `test` the group whose weighted centroid it is nearest in direction, from the overall mean."""
    add, mean = summing(groups, weights=weights), weights @ vectors / weights.sum()
    sums = (add @ vectors).toarray() - np.outer(add.sum(1), mean)
    directions = divided(sums, np.linalg.norm(sums, axis=1, keepdims=True))
    return (test @ directions.T - directions @ mean).argmax(1)
