"""A query narrows a comparison to the sentences on one subject."""

import numpy as np
from scipy import sparse

from ..corpus.corpus import Corpus
from ..corpus.errors import InputError


def query_words(corpus: Corpus, query: str) -> np.ndarray:
    if not len(corpus.sentences):
        raise InputError("a query needs sentences, and this corpus holds only counts")
    words = np.unique(corpus.word_ids(query))
    if not len(words):
        raise InputError(f"no word of the query {query!r} is in the vocabulary: each is absent, rare or a stop word")
    return words


def relevance(counts: sparse.csr_array, words: np.ndarray) -> np.ndarray:
    """For each sentence, the share of the query that it holds; rarer words count for more."""
    holds = (counts[:, words] > 0).astype(np.float64)
    weights = np.log1p(counts.shape[0] / np.maximum(holds.sum(0), 1))
    return holds @ weights / weights.sum()


def on_subject(corpus: Corpus, words: np.ndarray) -> np.ndarray:
    """Which sentences hold at least half of the query, or half as much as the best one."""
    held = relevance(corpus.sentence_counts(), words)
    return (held > 0) & (held >= held.max() / 2 - 1e-9)


def subject_counts(corpus: Corpus, rows: np.ndarray) -> sparse.csr_array:
    """Documents x vocabulary, counting only the given sentences."""
    shape = (corpus.counts.shape[0], len(corpus.sentences))
    membership = sparse.csr_array((np.ones(len(rows), np.int32), (corpus.sentences.document[rows], rows)), shape)
    return membership @ corpus.sentence_counts()
