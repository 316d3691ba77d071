"""Sentences as unit tf-idf vectors, and their similarity graph in blocks."""

from collections.abc import Iterator

import numpy as np
from scipy import sparse

BLOCK_CELLS = 2_000_000  # the most similarities held at once
EDGE_COSINE = 0.1  # two sentences more alike than this are neighbours


def inverse_frequencies(sentence_counts: sparse.csr_array) -> np.ndarray:
    """ln(sentences / sentences with the word)."""
    sentences, words = sentence_counts.shape
    containing = np.bincount(sentence_counts.indices, minlength=words)
    return np.log(max(sentences, 1) / np.maximum(containing, 1))


def cosines(vectors: sparse.csr_array, row: int) -> np.ndarray:
    """One row's cosine with every row."""
    return vectors @ vectors[[row]].toarray()[0]


def edge_blocks(rows: sparse.csr_array, columns: sparse.csr_array) -> Iterator[sparse.csr_array]:
    """The boolean adjacency of `rows` to `columns`, a few rows at a time."""
    transposed = columns.T.tocsr()
    step = max(1, BLOCK_CELLS // max(columns.shape[0], 1))
    for start in range(0, rows.shape[0], step):
        block = rows[start : start + step] @ transposed
        block.data = block.data > EDGE_COSINE  # SciPy's own comparison would first sort every row
        block.eliminate_zeros()
        yield block.copy()  # frees the buffers of the dropped entries


def neighbour_counts(rows: sparse.csr_array, columns: sparse.csr_array) -> np.ndarray:
    """For each row, its number of neighbours among `columns`."""
    return np.concatenate([np.zeros(0, int), *(np.diff(block.indptr) for block in edge_blocks(rows, columns))])
