"""Tf-idf cosines, and with them the choice of a document pair from a cluster in Hennig et al."""

import numpy as np
from scipy import sparse

MOST_SIMILAR = 0.85  # above this, two documents are taken for copies or light revisions of each other


def cosines(counts: sparse.csr_array, idf: bool = True) -> np.ndarray:
    """The cosine of every two rows. Inverse frequencies are smoothed, so that a word in every row still counts."""
    vectors = sparse.csr_array(counts, dtype=float)
    if idf:
        rows_with = np.bincount(vectors.indices, minlength=vectors.shape[1])
        vectors = vectors @ sparse.diags_array(np.log((1 + vectors.shape[0]) / (1 + rows_with)) + 1)
    products = (vectors @ vectors.T).toarray()
    norms = np.sqrt(np.maximum(products.diagonal(), 1e-300))
    return products / norms[:, None] / norms


def closest_pair(counts: sparse.csr_array) -> tuple[int, int, float] | None:
    """The two most similar documents whose cosine is at most 0.85, and that cosine. None if all are closer."""
    first, second = np.triu_indices(counts.shape[0], 1)
    similarity = cosines(counts, idf=False)[first, second]
    if not (allowed := similarity <= MOST_SIMILAR).any():
        return None
    best = np.where(allowed, similarity, -1).argmax()
    return int(first[best]), int(second[best]), float(similarity[best])
