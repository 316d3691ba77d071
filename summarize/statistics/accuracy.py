"""How different the groups are: how often a classifier puts a document that it has not seen in the right group."""

import numpy as np
from scipy import sparse
from scipy.sparse import linalg

from .arrays import ranks, renumbered, summing
from .design import Design

FOLDS = 5
MAX_WORK = 4_000_000  # nonzero counts x groups; a larger corpus gives a sample of each group
MIN_DOCUMENTS = 10  # of a group, in that sample
MAX_CLASSES = 100
STEPS = 8  # of conjugate gradients, after which the assignments hardly change


def held_out_accuracy(
    vectors: sparse.csr_array, design: Design, random: np.random.Generator
) -> tuple[float, float] | tuple[None, None]:
    """Return the cross-validated balanced accuracy of ridge regression, and that of guessing.

    A cluster is held out whole. With strata, documents are weighted to hold them equal, and chance is the best that
    the strata alone could do. A group of one unit cannot be learned and tested, and takes no part.
    """
    rows = random.permutation(np.flatnonzero((design.unit_counts[design.group_ids] > 1) & design.matched))
    count = len(np.unique(design.group_ids[rows]))
    if not 2 <= count <= MAX_CLASSES:
        return None, None
    each = max(MAX_WORK * vectors.shape[0] // (vectors.nnz * count**2), MIN_DOCUMENTS)
    rows = rows[ranks(design.group_ids[rows]) < each]
    design, vectors = design.subset(rows), vectors[rows].astype(np.float32)
    groups, folds = renumbered(design.group_ids), _folds(design)
    right, vectors = np.zeros(len(rows)), vectors[:, np.unique(vectors.indices)]
    for fold in np.unique(folds):
        train = folds != fold
        weights = _balanced(design.subset(train))
        if weights.any():
            right[~train] = _assign(vectors[train], groups[train], weights, vectors[~train]) == groups[~train]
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


def _assign(train: sparse.csr_array, groups: np.ndarray, weights: np.ndarray, test: sparse.csr_array) -> np.ndarray:
    """Predict the groups of `test` by weighted ridge regression, solved in its dual by conjugate gradients."""
    shares = (weights / weights.sum()).astype(np.float32)
    roots, mean = np.sqrt(shares * len(shares))[:, None], shares @ train
    ridge = max(1 - float(mean @ mean), 1e-4)  # the mean squared length of a centred vector

    targets = np.eye(groups.max() + 1, dtype=np.float32)[groups]

    def slopes(duals: np.ndarray) -> np.ndarray:
        weighted = roots * duals.reshape(targets.shape)
        return train.T @ weighted - np.outer(mean, weighted.sum(0))

    def image(duals: np.ndarray) -> np.ndarray:
        found = slopes(duals)
        return (roots * (train @ found - mean @ found)).ravel() + ridge * duals

    system = linalg.LinearOperator((targets.size, targets.size), image, dtype=np.float32)
    found = slopes(linalg.cg(system, (roots * (targets - shares @ targets)).ravel(), maxiter=STEPS)[0])
    return (test @ found - mean @ found).argmax(1)
