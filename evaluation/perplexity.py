"""Held-out perplexity by document completion, the same for every story."""

from dataclasses import replace

import numpy as np
from scipy import sparse

from ..corpus.corpus import Corpus
from ..inference.posterior.predict import completion_log_likelihood
from ..models import Story
from ..results.posterior import Posterior


def completion_perplexity(
    story: Story, posterior: Posterior, corpus: Corpus, *, training: Corpus, seed: int = 0
) -> float:
    """Half of each document's words, drawn at random, give its mixture; the other half are scored.

    `corpus` holds documents that the fit never saw, in the vocabulary and groups of `training`.
    """
    seen, unseen = split_tokens(corpus.counts, seed)
    if not unseen.nnz:
        raise ValueError("the held-out documents have too few words of the fit's vocabulary to measure perplexity")
    log_likelihood = completion_log_likelihood(story, posterior, corpus, seen, unseen, training=training)
    return float(np.exp(-np.sum(log_likelihood, dtype=float) / unseen.data.sum(dtype=float)))


def split_tokens(counts: sparse.csr_array, seed: int) -> tuple[sparse.csr_array, sparse.csr_array]:
    """Two matrices that sum to `counts`: a fair coin places each token."""
    seen, unseen = counts.copy(), counts.copy()
    seen.data = np.random.default_rng(seed).binomial(counts.data.astype(np.int64), 0.5).astype(counts.dtype)
    unseen.data = counts.data - seen.data
    seen.eliminate_zeros()
    unseen.eliminate_zeros()
    return seen, unseen


def split_corpus(corpus: Corpus, share: float, seed: int) -> tuple[Corpus, Corpus]:
    """Training and held-out documents. As with any new document, words that training lacks are not counted."""
    training, held = map(corpus.subset, hold_out(corpus.group_ids, share, seed))
    counts = held.counts.copy()
    counts.data[training.counts.sum(axis=0)[counts.indices] == 0] = 0
    counts.eliminate_zeros()
    return training, replace(held, counts=counts)


def hold_out(group_ids: np.ndarray, share: float, seed: int) -> tuple[np.ndarray, np.ndarray]:
    """Training and held-out document indices. Each group gives up `share`: at least one, but never its last."""
    generator, held = np.random.default_rng(seed), np.zeros(len(group_ids), bool)
    for group in np.unique(group_ids):
        members = np.flatnonzero(group_ids == group)
        size = min(max(round(share * len(members)), 1), len(members) - 1)
        held[generator.choice(members, size, replace=False)] = True
    return np.flatnonzero(~held), np.flatnonzero(held)
