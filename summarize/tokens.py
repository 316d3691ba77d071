"""Runs of sentence tokens, and the words, word pairs and phrases in them."""

from collections.abc import Sequence
from dataclasses import dataclass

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
    """Every occurrence of the distinct `phrases`: where it starts, and which phrase it is."""
    found_at, found_which = [np.zeros(0, dtype=np.int64)], [np.zeros(0, dtype=np.int64)]
    opens = np.zeros(num_words + 1, dtype=bool)
    opens[[phrase[0] for phrase in phrases]] = True
    words = np.append(np.where((tokens >= 0) & (tokens < num_words), tokens, num_words), num_words)
    starts = np.flatnonzero(opens[words])
    prefix = np.zeros(len(starts), dtype=np.int64)  # which prefix of some phrase each start has matched so far
    prefixes: dict[Phrase, int] = {(): 0}
    whole = {phrase: which for which, phrase in enumerate(phrases)}
    for size in range(1, max(map(len, phrases), default=0) + 1):
        longer = sorted({phrase[:size] for phrase in phrases if len(phrase) >= size})
        keys = np.array([prefixes[part[:-1]] * (num_words + 1) + part[-1] for part in longer])
        seen = prefix * (num_words + 1) + words[starts + size - 1]
        prefix = np.minimum(np.searchsorted(keys, seen), len(keys) - 1)
        matched = keys[prefix] == seen
        starts, prefix = starts[matched], prefix[matched]
        which = np.array([whole.get(part, -1) for part in longer])[prefix]
        found_at.append(starts[which >= 0])
        found_which.append(which[which >= 0])
        prefixes = {part: place for place, part in enumerate(longer)}
    return np.concatenate(found_at), np.concatenate(found_which)


def compact(counts: sparse.csr_array) -> tuple[np.ndarray, sparse.csr_array]:
    """The columns in use, and the matrix with only those."""
    in_use = np.zeros(counts.shape[1], dtype=bool)
    in_use[counts.indices] = True
    terms = np.flatnonzero(in_use)
    renumbered = np.empty(len(in_use), dtype=counts.indices.dtype)
    renumbered[terms] = np.arange(len(terms))
    columns = renumbered[counts.indices]
    return terms, sparse.csr_array((counts.data, columns, counts.indptr), (counts.shape[0], len(terms)))


def occurrences(corpus: Corpus, rows: np.ndarray, phrases: list[Phrase]) -> tuple[np.ndarray, np.ndarray]:
    """The sentence and the phrase of every occurrence in the given sentences."""
    sentences, which = [np.zeros(0, dtype=np.int64)], [np.zeros(0, dtype=np.int64)]
    for start in range(0, len(rows) if phrases else 0, CHUNK_SENTENCES):
        chunk = rows[start : start + CHUNK_SENTENCES]
        stream = gather(corpus, chunk)
        places, found = find(stream.tokens, phrases, num_tokens(corpus))
        sentences.append(chunk[stream.sentence[places]])
        which.append(found)
    return np.concatenate(sentences), np.concatenate(which)


def num_tokens(corpus: Corpus) -> int:
    return len(corpus.vocabulary) + len(corpus.other_words)
