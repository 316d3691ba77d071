"""Runs of sentence tokens, and the words, word pairs and phrases in them."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import zip_longest

import numpy as np
from scipy import sparse

from ..corpus.corpus import BREAK, Corpus

Phrase = tuple[int, ...]  # tokens, mostly vocabulary indices; a single word is a phrase of one

CHUNK_SENTENCES = 100_000


@dataclass(frozen=True)
class Stream:
    """Some sentences' tokens end to end, with a BREAK after each sentence."""

    tokens: np.ndarray
    sentence: np.ndarray  # for each token, its sentence's place among the gathered rows


def gather(corpus: Corpus, rows: np.ndarray) -> Stream:
    """Return the tokens of these sentences."""
    offsets = corpus.sentences.token_offsets
    starts = offsets[rows].astype(np.int64)
    sizes = offsets[rows + 1] - starts + 1
    ends = np.cumsum(sizes)
    sentence = np.repeat(np.arange(len(rows), dtype=np.int32), sizes)
    places = np.arange(len(sentence)) + (starts - (ends - sizes))[sentence]
    tokens = np.full(len(places), BREAK, dtype=np.int32)
    if len(corpus.sentences.tokens):
        tokens[:] = corpus.sentences.tokens.take(places, mode="clip")
        tokens[ends - 1] = BREAK
    return Stream(tokens, sentence)


def find(tokens: np.ndarray, phrases: Sequence[Phrase], num_words: int) -> tuple[np.ndarray, np.ndarray]:
    """Return every occurrence of the distinct `phrases`: where it starts, and which phrase it is."""
    found_at, found_which = [np.zeros(0, np.int64)], [np.zeros(0, np.int64)]
    words = np.append(np.where((tokens >= 0) & (tokens < num_words), tokens, num_words), num_words)
    lengths = np.array(list(map(len, phrases)))
    starts = np.flatnonzero(np.isin(words, [phrase[0] for phrase in phrases], kind="table") if phrases else [])
    # The prefixes of each length are numbered. These are the numbers of what each phrase and each start has so far.
    own, matched = np.zeros(len(phrases), np.int64), np.zeros(len(starts), np.int64)
    for size, column in enumerate(zip_longest(*phrases, fillvalue=0), 1):
        keys, own = np.unique(np.where(lengths < size, -1, own * (num_words + 1) + column), return_inverse=True)
        seen = matched * (num_words + 1) + words[starts + size - 1]
        matched = _places(keys, seen)
        goes_on = keys[matched] == seen
        starts, matched, whole = starts[goes_on], matched[goes_on], np.full(len(keys), -1)
        whole[own[lengths == size]] = np.flatnonzero(lengths == size)
        found_at.append(starts[whole[matched] >= 0])
        found_which.append(whole[matched][whole[matched] >= 0])
    return np.concatenate(found_at), np.concatenate(found_which)


def _places(keys: np.ndarray, values: np.ndarray) -> np.ndarray:
    """Return each value's place among the ascending keys, or any place if it has none. Few need a binary search."""
    size = 16 * len(keys) + 1
    slots, table = keys % size, np.zeros(size, np.int64)
    table[slots] = np.where(np.bincount(slots)[slots] > 1, -1, np.arange(len(keys)))
    places = table.take(values % size)
    collided = np.flatnonzero(places < 0)
    places[collided] = np.minimum(keys.searchsorted(values[collided]), len(keys) - 1)
    return places


def compact(counts: sparse.csr_array) -> tuple[np.ndarray, sparse.csr_array]:
    """Return the columns in use, and the matrix with only those."""
    in_use = np.zeros(counts.shape[1], dtype=bool)
    in_use[counts.indices] = True
    terms = np.flatnonzero(in_use)
    renumbered = np.empty(len(in_use), dtype=counts.indices.dtype)
    renumbered[terms] = np.arange(len(terms))
    columns = renumbered[counts.indices]
    return terms, sparse.csr_array((counts.data, columns, counts.indptr), (counts.shape[0], len(terms)))


def occurrences(corpus: Corpus, rows: np.ndarray, phrases: list[Phrase]) -> tuple[np.ndarray, np.ndarray]:
    """Return the sentence and the phrase of every occurrence in the given sentences."""
    sentences, which = [np.zeros(0, dtype=np.int64)], [np.zeros(0, dtype=np.int64)]
    for start in range(0, len(rows) if phrases else 0, CHUNK_SENTENCES):
        chunk = rows[start : start + CHUNK_SENTENCES]
        stream = gather(corpus, chunk)
        places, found = find(stream.tokens, phrases, num_tokens(corpus))
        sentences.append(chunk[stream.sentence[places]])
        which.append(found)
    return np.concatenate(sentences), np.concatenate(which)


def counted_words(corpus: Corpus, text: str) -> np.ndarray:
    """As `Corpus.word_ids`, for names that the corpus itself gives. A saved one can do this without its tokenizer."""
    if not corpus.analyzer.lacks_tokenizer:
        return corpus.word_ids(text)
    tokens = corpus.token_spans(text)[0]
    return tokens[(tokens >= 0) & (tokens < len(corpus.vocabulary))]


def num_tokens(corpus: Corpus) -> int:
    """Return the number of distinct tokens: the vocabulary, and then the words that are not counted."""
    return len(corpus.vocabulary) + len(corpus.other_words)
