"""A query narrows a comparison to the sentences on one subject."""

import re

import numpy as np
from scipy import sparse

from ..corpus.corpus import Corpus
from ..corpus.errors import InputError
from .tokens import occurrences

_QUOTED = re.compile(r'["“”]([^"“”]+)["“”]')


def on_subject(corpus: Corpus, query: str) -> tuple[np.ndarray, np.ndarray]:
    """Return the query's counted words, and the sentences that hold at least half as much of it as the best one.

    A sentence must hold each phrase that is in quotation marks.
    """
    if not len(corpus.sentences):
        raise InputError("a query needs sentences, and this corpus holds only counts")
    words = np.unique(corpus.word_ids(query))
    if not len(words):
        raise InputError(f"no word of the query {query!r} is in the vocabulary: each is absent, rare or a stop word")
    rows = np.arange(len(corpus.sentences))
    for quoted in _QUOTED.findall(query):
        tokens = tuple(corpus.token_spans(quoted)[0].tolist())
        is_known = tokens and min(tokens) >= 0
        rows = np.unique(occurrences(corpus, rows, [tokens])[0]) if is_known else rows[:0]
        if not len(rows):
            raise InputError(f"no sentence has the phrase {quoted!r} and every phrase before it; try it without quotes")
    held = query_share(corpus.sentence_counts(), words)[rows]
    return words, rows[(held > 0) & (held >= held.max() / 2 - 1e-9)]


def query_share(counts: sparse.csr_array, words: np.ndarray) -> np.ndarray:
    """Return for each sentence the share of the query that it holds; rarer words count for more."""
    holds = (counts[:, words] > 0).astype(np.float64)
    weights = np.log1p(counts.shape[0] / np.maximum(holds.sum(0), 1))
    return holds @ weights / weights.sum()
