"""How often some words occur together, counted over a batch of documents."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from scipy import sparse


@dataclass(frozen=True)
class Occurrences:
    """Where the words stand in a batch of documents laid end to end."""

    positions: np.ndarray  # ascending
    words: np.ndarray  # numbered from 0
    lengths: np.ndarray  # each document's tokens
    num_words: int


def sliding_counts(found: Occurrences, width: int) -> tuple[sparse.csr_array, int]:
    """Return the windows that hold each pair of words (each word, on the diagonal), and the number of windows.

    The counts are words x words, upper triangular.
    A window moves one token at a time within a document; a document shorter than the window is one window.
    """
    windows = np.maximum(found.lengths - width + 1, 1) * (found.lengths > 0)
    starts = np.cumsum(found.lengths) - found.lengths
    documents = np.searchsorted(starts, found.positions, side="right") - 1
    # An occurrence owns the windows, named by their first token, that hold it and no earlier copy of its word.
    first = np.maximum(np.maximum(found.positions - width + 1, starts[documents]), _previous_copies(found) + 1)
    stop = np.minimum(found.positions + 1, (starts + windows)[documents])
    owners = stop > first
    positions, words, first, stop = (values[owners] for values in (found.positions, found.words, first, stop))

    counts = _tally(words, words, stop - first, found.num_words)
    for left, right in _pairs_within(positions, width - 1):
        shared = np.maximum(stop[left] - np.maximum(first[left], first[right]), 0)
        counts += _tally(words[left], words[right], shared, found.num_words)
    return counts, int(windows.sum())


def context_counts(found: Occurrences, reach: int) -> tuple[sparse.csr_array, int]:
    """Return the pairs of occurrences at most `reach` apart (occurrences, on the diagonal), and Palmetto's divisor."""
    documents = np.searchsorted(np.cumsum(found.lengths), found.positions, side="right")
    words = found.words
    counts = _tally(words, words, np.ones(len(words)), found.num_words)
    for left, right in _pairs_within(found.positions, reach):
        is_pair = (documents[left] == documents[right]) & (words[left] != words[right])
        counts += _tally(words[left], words[right], is_pair, found.num_words)
    return counts, int(np.maximum(found.lengths[found.lengths > 0] - reach + 1, 1).sum())


def _previous_copies(found: Occurrences) -> np.ndarray:
    """Return the position of each occurrence's word just before it, or -1."""
    order = np.argsort(found.words, kind="stable")
    repeats = found.words[order[1:]] == found.words[order[:-1]]
    previous = np.full(len(order), -1)
    previous[order[1:][repeats]] = found.positions[order[:-1][repeats]]
    return previous


def _pairs_within(positions: np.ndarray, distance: int) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """Yield index pairs of positions at most `distance` apart: first the adjacent ones, then those two apart, ..."""
    followers = np.searchsorted(positions, positions + distance, side="right") - np.arange(len(positions)) - 1
    left = np.arange(len(positions))
    for lag in range(1, followers.max(initial=0) + 1):
        left = left[followers[left] >= lag]
        yield left, left + lag


def _tally(rows: np.ndarray, columns: np.ndarray, weights: np.ndarray, size: int) -> sparse.csr_array:
    """Return words x words with each pair's weights added up, in the upper triangle."""
    return sparse.csr_array((weights, (np.minimum(rows, columns), np.maximum(rows, columns))), (size, size), float)
