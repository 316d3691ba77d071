"""The coherence of word lists in a reference corpus: C_A, C_V, C_UCI and C_NPMI, counted as Palmetto counts them."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice

import numpy as np
from scipy import sparse

from .cooccurrence import Occurrences, context_counts, sliding_counts

MEASURES = ("C_A", "C_V", "C_UCI", "C_NPMI")
EPSILON = 1e-12
BATCH_DOCUMENTS = 500
_COUNTERS = ((context_counts, 5), (sliding_counts, 110), (sliding_counts, 10))  # for C_A; C_V; C_UCI and C_NPMI


@dataclass(frozen=True)
class Coherence:
    """One list's score under each of MEASURES, and its words that the reference corpus lacks."""

    scores: dict[str, float]
    absent: list[str]


def coherence(
    word_lists: Sequence[Sequence[str]], documents: Iterable[Sequence[str]], *, gamma: int = 1, min_count: int = 0
) -> list[Coherence]:
    """Score every list in one pass over `documents`, which are token lists and are never all held.

    A pair with an absent word has PMI 0, a zero vector has cosine 0, and both stay in the mean, so no score is NaN.
    `gamma` is the power of NPMI in C_A and C_V: 1 by default, as in today's Palmetto, and 2 in its older releases.
    Counts below `min_count` are taken as 0; Palmetto's cutoffs suit Wikipedia, and would empty a small corpus.
    """
    keys = [tuple(dict.fromkeys(words)) for words in word_lists]
    if any(len(words) < 2 for words in keys):
        raise ValueError("coherence needs at least two different words in every list")
    if gamma < 1 or gamma % 1:
        raise ValueError(f"gamma must be a positive whole number, not {gamma}")
    index = {word: i for i, word in enumerate(dict.fromkeys(word for words in keys for word in words))}
    counts, totals = [sparse.csr_array((len(index), len(index))) for _ in _COUNTERS], np.zeros(len(_COUNTERS))
    for found in _batches(documents, index):
        for i, (counter, width) in enumerate(_COUNTERS):
            together, total = counter(found, width)
            counts[i] += together
            totals[i] += total
    results = []
    for words in keys:
        cells = np.ix_(*2 * [[index[word] for word in words]])
        own = np.stack([each[cells].toarray() for each in counts])
        own = np.maximum(own, own.swapaxes(1, 2))
        absent = [word for word, count in zip(words, own[0].diagonal(), strict=True) if not count]
        joint = own * (own >= min_count) / np.maximum(totals, 1)[:, None, None]
        results.append(Coherence(_scores(joint, gamma), absent))
    return results


def pmi(joint: np.ndarray) -> np.ndarray:
    """Pointwise mutual information, from joint probabilities with the single words' on the diagonal."""
    expected = np.outer(joint.diagonal(), joint.diagonal())
    return np.log(np.divide(joint + EPSILON, expected, out=np.ones_like(joint), where=expected > 0))


def npmi(joint: np.ndarray) -> np.ndarray:
    """PMI scaled to [-1, 1]. Words that are together in every window get 1, the limit of 0 / 0."""
    scaled = np.divide(pmi(joint), -np.log(joint + EPSILON), out=np.ones_like(joint), where=joint + EPSILON < 1)
    return scaled.clip(-1, 1)  # context counts are not true probabilities, and may overshoot in a tiny corpus


def mean_of_pairs(matrix: np.ndarray) -> float:
    return float(matrix[~np.eye(len(matrix), dtype=bool)].mean())


def cosine_with_sum(vectors: np.ndarray) -> float:
    """C_V's aggregate: the mean cosine of each word's vector with the sum of them all."""
    return float((_unit(vectors) @ _unit(vectors.sum(axis=0))).mean())


def cosine_of_pairs(vectors: np.ndarray) -> float:
    """C_A's aggregate: the mean cosine of two different words' vectors."""
    return mean_of_pairs(_unit(vectors) @ _unit(vectors).T)


def _unit(vectors: np.ndarray) -> np.ndarray:
    norms = np.linalg.norm(vectors, axis=-1, keepdims=True)
    return vectors / np.where(norms > 0, norms, 1)


def _scores(joint: np.ndarray, gamma: int) -> dict[str, float]:
    """Return the measures, from counters x words x words joint probabilities."""
    context, wide, narrow = joint
    return {
        "C_A": cosine_of_pairs(npmi(context) ** gamma),
        "C_V": cosine_with_sum(npmi(wide) ** gamma),
        "C_UCI": mean_of_pairs(pmi(narrow)),
        "C_NPMI": mean_of_pairs(npmi(narrow)),
    }


def _batches(documents: Iterable[Sequence[str]], index: dict[str, int]) -> Iterator[Occurrences]:
    """Yield where the indexed words stand, in a few documents at a time."""
    documents = iter(documents)
    while batch := list(islice(documents, BATCH_DOCUMENTS)):
        if any(isinstance(document, str) for document in batch):
            raise TypeError("each reference document must be a list of tokens, not a string")
        tokens = np.array([index.get(token, -1) for document in batch for token in document], int)
        yield Occurrences(np.flatnonzero(tokens >= 0), tokens[tokens >= 0], np.array(list(map(len, batch))), len(index))
