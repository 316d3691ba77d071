"""Words that extraction from a page has broken apart or run together, found by how often their parts occur."""

import itertools

import numpy as np

_MAX_FRAGMENT_COUNT, _PER_TOKENS = 25, 330_000  # in more text, a fragment may recur in proportion
_GLUED = ("the", "and", "that", "this", "our", "of", "from", "which")


def split_words(tokens: np.ndarray, is_spaced: np.ndarray, words: list[str]) -> np.ndarray:
    """Mark the tokens that are half of a word, as in "sen timent": the whole is commoner than one half.

    `tokens` index `words`. `is_spaced` says which of them are in small letters and follow a letter and one space.
    """
    counts = np.bincount(tokens, minlength=len(words))
    rarer = np.minimum(counts[tokens[:-1]], counts[tokens[1:]])
    candidates = np.flatnonzero(is_spaced[1:] & (rarer <= _MAX_FRAGMENT_COUNT * max(len(tokens) / _PER_TOKENS, 1)))
    count_of = dict(zip(words, counts.tolist(), strict=True))
    spelled = np.array(words, object)
    joined = spelled[tokens[candidates]] + spelled[tokens[candidates + 1]]
    wholes = np.fromiter(map(count_of.get, joined, itertools.repeat(0)), np.int64, len(joined))
    firsts = candidates[wholes > rarer[candidates]]
    is_half = np.zeros(len(tokens), bool)
    is_half[firsts] = is_half[firsts + 1] = True
    return is_half


def glued_words(tokens: np.ndarray, words: list[str]) -> np.ndarray:
    """Mark the tokens that are a common word with a function word stuck to it, as in "thesemantic"."""
    counts = np.bincount(tokens, minlength=len(words))
    common = {words[index] for index in np.flatnonzero(counts >= 10).tolist() if len(words[index]) > 4}
    is_glued = np.zeros(len(words), bool)
    for index in np.flatnonzero(counts <= 2).tolist():
        if (word := words[index]).startswith(_GLUED) or word.endswith(_GLUED):
            rests = (rest for part in _GLUED for rest in (word.removeprefix(part), word.removesuffix(part)))
            is_glued[index] = not common.isdisjoint(rests)
    return is_glued[tokens]
