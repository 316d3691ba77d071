"""A permutation test of the groups: are documents more alike within groups than within shuffled ones?"""

import math
from collections import Counter

import numpy as np
from scipy import sparse

from ...results.comparison import Separation
from .rates import split_by_group

PERMUTATIONS = 999
MOST_WORDS = 5000
MOST_BUNDLES = 1200
MOST_PAIRS = 40_000  # within groups: the work of one permutation


def separation(counts: sparse.csr_array, group_ids: np.ndarray, num_groups: int, seed: int = 0) -> Separation:
    """Rank the true grouping's mean within-group similarity among those of random groupings of the same sizes."""
    random = np.random.default_rng(seed)
    present = np.flatnonzero(np.diff(counts.indptr))
    groups = [present[members] for members in split_by_group(group_ids[present], num_groups) if len(members)]
    if len(groups) < 2:
        return Separation(1.0, 0, 1.0)
    bundles = _bundle(groups, random)
    sizes = [len(group) for group in bundles]
    similarity = _similarities(counts, np.concatenate(bundles))

    starts = np.cumsum([0, *sizes])
    pairs = [np.array(np.triu_indices(size, 1)) + start for size, start in zip(sizes, starts, strict=False)]
    first, second = np.concatenate(pairs, axis=1)
    weights = np.repeat([1 / max(size - 1, 1) for size in sizes], [pair.shape[1] for pair in pairs])
    flat, size = similarity.ravel(), len(similarity)

    def likeness(order: np.ndarray) -> float:
        return float(flat.take((order * size).take(first) + order.take(second)) @ weights)

    observed = likeness(np.arange(size)) - 1e-9  # a tie counts against the groups
    as_alike = sum(likeness(random.permutation(size)) >= observed for _ in range(PERMUTATIONS))
    least = _least_p_value(sizes)
    return Separation(max((1 + as_alike) / (1 + PERMUTATIONS), least), PERMUTATIONS, least)


def _bundle(groups: list[np.ndarray], random: np.random.Generator) -> list[np.ndarray]:
    """Each group's documents as bundles x documents. All bundles are of one size, so they are exchangeable if the
    documents are: the test stays exact, and large groups use their documents at the cost of a few bundles."""
    if len(groups) > MOST_BUNDLES // 2:
        groups = [groups[i] for i in random.choice(len(groups), MOST_BUNDLES // 2, replace=False)]
    most = min(math.isqrt(2 * MOST_PAIRS // len(groups)), MOST_BUNDLES // len(groups))
    sizes = [len(group) for group in groups]
    width = max(min(math.ceil(max(sizes) / most), min(sizes) // 2), 1)
    return [random.permutation(group)[: min(len(group) // width, most) * width].reshape(-1, width) for group in groups]


def _similarities(counts: sparse.csr_array, bundles: np.ndarray) -> np.ndarray:
    """Centred inner products of the bundles' summed document vectors (square-root counts x idf, of unit length)."""
    vectors = counts[bundles.ravel()].astype(np.float32)
    users = np.bincount(vectors.indices, minlength=counts.shape[1])
    idf = np.log1p(bundles.size / np.maximum(users, 1)).astype(np.float32)
    vectors.data = np.sqrt(vectors.data) * idf[vectors.indices]
    norms = np.sqrt(np.add.reduceat(vectors.data**2, vectors.indptr[:-1]))
    rows = np.arange(0, bundles.size + 1, bundles.shape[1])
    summing = sparse.csr_array((1 / np.maximum(norms, 1e-9), np.arange(bundles.size), rows))
    commonest = np.argsort(-users, kind="stable")[:MOST_WORDS]
    summed = (summing @ vectors)[:, commonest].toarray().astype(np.float64)
    summed -= summed.mean(0)
    return summed @ summed.T


def _least_p_value(sizes: list[int]) -> float:
    """One over the number of different ways to part the documents into groups of these sizes."""
    repeats = [*sizes, *Counter(sizes).values()]
    log_ways = math.lgamma(sum(sizes) + 1) - sum(math.lgamma(count + 1) for count in repeats)
    return max(round(math.exp(-log_ways), 12), 1 / (1 + PERMUTATIONS))
