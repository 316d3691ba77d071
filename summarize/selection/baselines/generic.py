"""Baselines that summarize each group without looking at the others: Centroid, LexPageRank and MMR."""

from collections.abc import Iterator

import numpy as np
from scipy import sparse

from ...statistics import unit_vectors
from ...task import Pick, Task
from ..draft import Draft
from .vectors import cosines, edge_blocks, inverse_frequencies

# MEAD's defaults
CENTROID_THRESHOLD = 3.0
CENTROID_WORDS_PER_DOCUMENT = 8
MIN_WORDS = 9
REDUNDANT_COSINE = 0.7

DAMPING = 0.85
MMR_RELEVANCE = 0.7


def centroid(task: Task) -> list[list[Pick]]:
    """Radev et al. (2000): the weight of a sentence's words in the group's centroid, plus its position."""
    idf, positions = inverse_frequencies(task.counts), _positions(task)
    for_groups = []
    for group, (draft, vectors) in enumerate(_groups(task)):
        documents = task.corpus.counts[np.flatnonzero(task.corpus.group_ids == group)]
        weights = documents.sum(axis=0) / max(documents.shape[0], 1) * idf
        kept = max(np.count_nonzero(weights > CENTROID_THRESHOLD), CENTROID_WORDS_PER_DOCUMENT * documents.shape[0])
        weights[np.argsort(-weights, kind="stable")[kept:]] = 0
        scores = _scaled(task.counts[draft.sentences] @ weights) + positions[draft.sentences] ** -0.5
        for_groups.append(_rerank(task, draft, vectors, scores))
    return for_groups


def lexrank(task: Task) -> list[list[Pick]]:
    """Erkan and Radev (2004): PageRank on the graph of similar sentences.

    Their runs on news add MEAD's position feature. That lowers ROUGE-1 on papers and on reviews, so it is left out.
    """
    return [_rerank(task, draft, vectors, _scaled(page_rank(vectors))) for draft, vectors in _groups(task)]


def mmr(task: Task) -> list[list[Pick]]:
    """Carbonell and Goldstein (1998): near the group's mean vector, and far from the sentences already taken."""
    for_groups = []
    for draft, vectors in _groups(task):
        centre = vectors.sum(axis=0)
        relevance = vectors @ centre / (np.linalg.norm(centre) or 1)
        overlap = np.zeros_like(relevance)
        while draft.free.any():
            scores = MMR_RELEVANCE * relevance - (1 - MMR_RELEVANCE) * overlap
            best = draft.best(scores)
            draft.take(best, scores[best])
            overlap = np.maximum(overlap, cosines(vectors, best))
        for_groups.append(draft.picks)
    return for_groups


def page_rank(vectors: sparse.csr_array) -> np.ndarray:
    """The stationary distribution of a damped walk between neighbours. A sentence is its own neighbour."""
    size = vectors.shape[0]
    if not size:
        return np.zeros(0)
    blocks = list(edge_blocks(vectors, vectors))
    degrees = np.concatenate([np.diff(block.indptr) for block in blocks])
    isolated = degrees == 0  # no weighted word, so not even the edge to itself
    rank, change = np.full(size, 1 / size), 1.0
    while change >= 1e-8:
        share = rank / np.maximum(degrees, 1)
        votes = np.concatenate([block @ share for block in blocks]) + rank[isolated].sum() / size
        updated = (1 - DAMPING) / size + DAMPING * votes
        rank, change = updated, np.abs(updated - rank).sum()
    return rank


def _groups(task: Task) -> Iterator[tuple[Draft, sparse.csr_array]]:
    idf = inverse_frequencies(task.counts)
    for group, sentences in enumerate(task.candidates):
        yield Draft(task, group), unit_vectors(task.counts[sentences], idf)


def _positions(task: Task) -> np.ndarray:
    """Each sentence's place among its document's well-formed sentences, from 1, so headings push nothing down."""
    sentences = task.corpus.sentences
    before = np.cumsum(sentences.is_prose) - sentences.is_prose
    return before - before[np.searchsorted(sentences.document, sentences.document)] + 1.0


def _scaled(scores: np.ndarray) -> np.ndarray:
    return scores / (scores.max(initial=0) or 1)


def _rerank(task: Task, draft: Draft, vectors: sparse.csr_array, scores: np.ndarray) -> list[Pick]:
    """MEAD's selection: by score, short sentences last, and none too like an earlier pick."""
    order = scores - scores.max(initial=0) * (task.lengths[draft.sentences] < MIN_WORDS)
    while draft.free.any():
        best = draft.best(order)
        draft.take(best, scores[best])
        draft.free &= cosines(vectors, best) < REDUNDANT_COSINE
    return draft.picks
