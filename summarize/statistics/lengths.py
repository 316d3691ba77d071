"""Hold the length of documents equal between groups, by rarefaction."""

import numpy as np
from scipy import sparse

from .arrays import split_by_group
from .design import Design


def matched_lengths(lengths: np.ndarray, design: Design, random: np.random.Generator) -> np.ndarray:
    """Return for each document the least length that any group has at the document's own quantile.

    Cut to these lengths, all groups have one distribution of length.
    """
    order = np.lexsort((random.random(len(lengths)), lengths))
    members = [order[rows] for rows in split_by_group(design.group_ids[order], design.num_groups) if len(rows)]
    quantiles, matched = np.zeros(len(lengths)), lengths
    for rows in members:
        weights = design.weights[rows] / design.weights[rows].sum()
        quantiles[rows] = weights.cumsum() - weights / 2
    for rows in members:
        matched = np.minimum(matched, np.interp(quantiles, quantiles[rows], lengths[rows]))
    return np.rint(matched).astype(np.int64)


def rarefied(counts: sparse.csr_array, lengths: np.ndarray, random: np.random.Generator) -> sparse.csr_array:
    """Return documents x words with `lengths` words drawn from each document without replacement."""
    result, left, wanted = counts.astype(np.int64), counts.sum(1).astype(np.int64), lengths.astype(np.int64)
    rows = np.flatnonzero(wanted < left)
    places = counts.indptr[rows]
    while len(rows):  # each document's next word is hypergeometric, given the draws of its earlier ones
        left[rows] -= result.data[places]
        result.data[places] = random.hypergeometric(result.data[places], left[rows], wanted[rows])
        wanted[rows] -= result.data[places]
        goes_on = places + 1 < counts.indptr[rows + 1]
        rows, places = rows[goes_on], places[goes_on] + 1
    result.eliminate_zeros()
    return result
