"""Phrases: runs of two to four counted words that several documents use."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from ...corpus.corpus import Corpus
from ..tokens import Phrase, find, gather

LONGEST = 4
LEAST_COHESION = 4.0  # how much likelier than by chance two words must be to follow each other
ABSORBED = 0.2  # a phrase is only part of a longer one whose shares of its uses and documents multiply to this
CHUNK_SENTENCES = 100_000


@dataclass(frozen=True)
class Phrases:
    """The phrases of some sentences."""

    words: np.ndarray  # phrases x LONGEST vocabulary indices, padded with -1
    counts: sparse.csr_array  # documents x phrases, in those sentences

    def phrase(self, index: int) -> Phrase:
        return tuple(word for word in self.words[index].tolist() if word >= 0)


def discover(corpus: Corpus, rows: np.ndarray, parts: bool = False) -> Phrases:
    """Find the phrases of the given sentences, without looking at their groups. `parts` keeps absorbed ones too."""
    stream, size = gather(corpus, rows), len(corpus.vocabulary)
    tokens = stream.tokens.astype(np.int64)
    counted = (tokens >= 0) & (tokens < size)
    documents = corpus.sentences.document[rows][stream.sentence]
    frequency = np.bincount(tokens[counted], minlength=size)

    starts = np.flatnonzero(counted)  # where each run of the present length starts, and which run it is
    runs, words = tokens[starts], np.arange(size)[:, None]
    levels: list[tuple[np.ndarray, sparse.csr_array, np.ndarray]] = []
    for length in range(2, LONGEST + 1):
        joins = np.flatnonzero(np.diff(starts) == 1)  # a run grows only where the next run overlaps it
        keys, longer, totals = np.unique(runs[joins] * len(words) + runs[joins + 1], False, True, True)
        heads, tails = np.divmod(keys, max(len(words), 1))
        shape = (len(keys), corpus.counts.shape[0])
        counts = sparse.csr_array((np.ones(len(joins), np.int32), (longer, documents[starts[joins]])), shape)
        kept = (np.diff(counts.indptr) >= 2) & (words[heads, -1] != words[tails, -1])
        if length == 2:
            kept &= totals * len(tokens) >= LEAST_COHESION * frequency[heads] * frequency[tails]
        elif not parts:
            for part in (heads[kept], tails[kept]):
                _, shorter, whole = levels[-1]
                share = totals[kept] / frequency[part] * np.diff(counts.indptr)[kept] / np.diff(shorter.indptr)[part]
                whole[part[(share >= ABSORBED) & (np.diff(counts.indptr)[kept] >= 3) | (share > 0.9)]] = False
        words, frequency = np.column_stack([words[heads[kept]], words[tails[kept], -1]]), totals[kept]
        levels.append((words, counts[kept], np.ones(len(words), dtype=bool)))
        starts, runs = starts[joins][kept[longer]], (np.cumsum(kept) - 1)[longer[kept[longer]]]
    padded = [np.pad(w[whole], ((0, 0), (0, LONGEST - w.shape[1])), constant_values=-1) for w, _, whole in levels]
    return Phrases(np.concatenate(padded), sparse.vstack([c[whole] for _, c, whole in levels]).T.tocsr())


def occurrences(corpus: Corpus, rows: np.ndarray, phrases: list[Phrase]) -> tuple[np.ndarray, np.ndarray]:
    """The sentence and the phrase of every occurrence in the given sentences."""
    sentences, which = [np.zeros(0, dtype=np.int64)], [np.zeros(0, dtype=np.int64)]
    for start in range(0, len(rows) if phrases else 0, CHUNK_SENTENCES):
        chunk = rows[start : start + CHUNK_SENTENCES]
        stream = gather(corpus, chunk)
        places, found = find(stream.tokens, phrases, len(corpus.vocabulary))
        sentences.append(chunk[stream.sentence[places]])
        which.append(found)
    return np.concatenate(sentences), np.concatenate(which)
