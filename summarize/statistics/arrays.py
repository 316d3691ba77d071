"""Operations on the rows of an array that belong to numbered owners, such as groups or clusters."""

import numpy as np
from scipy import sparse


def renumbered(*columns: np.ndarray) -> np.ndarray:
    """Return a number from 0 up for each distinct combination of the columns' values."""
    ids = np.zeros(len(columns[0]), np.int64)
    for column in columns:
        values, codes = np.unique(column, return_inverse=True)
        ids = np.unique(ids * len(values) + codes, return_inverse=True)[1]
    return ids


def ranks(owners: np.ndarray) -> np.ndarray:
    """Return for each row how many earlier rows have the same owner."""
    order = np.argsort(owners, kind="stable")
    places = np.empty(len(owners), np.int64)
    places[order] = np.arange(len(owners)) - np.searchsorted(owners[order], owners[order])
    return places


def split_by_group(group_ids: np.ndarray, num_groups: int) -> list[np.ndarray]:
    """Return the positions of each group's members, ascending."""
    order = np.argsort(group_ids, kind="stable")
    return np.split(order, np.cumsum(np.bincount(group_ids, minlength=num_groups))[:-1])


def summing(owners: np.ndarray, size: int | None = None, weights: np.ndarray | None = None) -> sparse.csr_array:
    """Return the owners x rows matrix that adds up each owner's rows, weighted."""
    weights = np.ones(len(owners)) if weights is None else weights
    rows = np.flatnonzero(weights)
    shape = (int(owners.max(initial=-1)) + 1 if size is None else size, len(owners))
    return sparse.csr_array((weights[rows], (owners[rows].astype(np.int32), rows.astype(np.int32))), shape)


def centred(values: np.ndarray, owners: np.ndarray) -> np.ndarray:
    """Return each row less the mean of its owner's rows."""
    means = summing(owners, weights=1 / np.bincount(owners)[owners]) @ values
    return values - means[owners].astype(values.dtype)


def permutations(blocks: np.ndarray, times: int, random: np.random.Generator) -> np.ndarray:
    """Return times x rows: random orders of the rows, in which each row stays in its block."""
    orders = np.empty((times, len(blocks)), np.int64)
    orders[:, np.argsort(blocks, kind="stable")] = np.argsort(blocks + random.random(orders.shape), axis=1)
    return orders


def divided(numerator: np.ndarray, denominator: np.ndarray | float) -> np.ndarray:
    """Return the quotients, with 0 where the denominator is not positive."""
    return numerator / np.where(np.greater(denominator, 0), denominator, np.inf)


def unit_vectors(counts: sparse.csr_array, idf: np.ndarray) -> sparse.csr_array:
    """Return the rows as tf-idf vectors of length 1. A row with no weighted word stays 0."""
    vectors = sparse.csr_array((counts.data * idf[counts.indices], counts.indices, counts.indptr), counts.shape)
    vectors.data = divided(vectors.data, np.repeat(np.sqrt(vectors.power(2).sum(1)), np.diff(vectors.indptr)))
    return vectors
