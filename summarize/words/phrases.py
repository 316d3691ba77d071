"""Phrases that several documents use: runs of two to four counted words, and the likes of "part of speech"."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np
from scipy import sparse

from ...corpus.corpus import Corpus
from ..tokens import Phrase, gather

LONGEST = 4
MOST_PHRASES = 8000
LEAST_COHESION = 4.0  # how much likelier than by chance two words must be to follow each other
FIXED = 0.25  # the share of its rarer word's uses that a phrase with uncounted words must have
OPEN_START = 0.2  # the share of its uses that must follow no counted word: "based summarization" always follows one
LINKS = ("of", "to", "of the")
PREFIXES = ("non", "pre", "co", "re")
ABSORBED = 0.2  # a phrase is only part of a longer one whose shares of its uses and documents multiply to this


@dataclass(frozen=True)
class Phrases:
    """The phrases of some sentences."""

    words: np.ndarray  # phrases x LONGEST tokens, padded with -1
    counts: sparse.csr_array  # documents x phrases, in those sentences

    def phrase(self, index: int) -> Phrase:
        return tuple(word for word in self.words[index].tolist() if word >= 0)


def commonest_phrases(corpus: Corpus, rows: np.ndarray) -> list[Phrase]:
    """Return the phrases that most of these sentences' documents use, whatever their groups."""
    found = discover(corpus, rows)
    documents = np.bincount(found.counts.indices, minlength=len(found.words))
    return list(map(found.phrase, np.sort(np.argsort(-documents, kind="stable")[:MOST_PHRASES]).tolist()))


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
        opens = np.bincount(longer, ~counted[starts[joins] - 1], len(keys))[kept] >= OPEN_START * frequency
        levels.append((words, counts[kept], opens))
        starts, runs = starts[joins][kept[longer]], (np.cumsum(kept) - 1)[longer[kept[longer]]]
    levels += _with_uncounted_words(corpus, tokens, documents)
    padded = [np.pad(w[whole], ((0, 0), (0, LONGEST - w.shape[1])), constant_values=-1) for w, _, whole in levels]
    return Phrases(np.concatenate(padded), sparse.vstack([c[whole] for _, c, whole in levels]).T.tocsr())


def _with_uncounted_words(
    corpus: Corpus, tokens: np.ndarray, documents: np.ndarray
) -> Iterator[tuple[np.ndarray, sparse.csr_array, np.ndarray]]:
    """Two counted words with a link between them; or one with a number after it, or a letter or prefix before it."""
    size, others = len(corpus.vocabulary), corpus.other_words
    frequency = np.bincount(tokens[tokens >= 0], minlength=size + len(others))
    known = {word: token for token, word in enumerate(others, size)}

    def among(test: Callable[[str], bool]) -> np.ndarray:
        return np.array([False] * size + [test(word) for word in others] + [False])[tokens]

    counted, stop_words = (tokens >= 0) & (tokens < size), corpus.analyzer.stop_words
    shapes = [[counted, *(tokens == known.get(word, -2) for word in link.split()), counted] for link in LINKS]
    shapes.append([counted, among(str.isdecimal)])
    shapes.append([among(lambda w: w in PREFIXES or (len(w) == 1 and w.isalpha() and w not in stop_words)), counted])
    for shape in shapes:
        last = max(len(tokens) - len(shape), 0)
        starts = np.flatnonzero(np.all([holds[at : at + last] for at, holds in enumerate(shape)], 0))
        runs = tokens[starts[:, None] + np.arange(len(shape))]
        _, firsts, which, totals = np.unique(runs[:, 0] * len(frequency) + runs[:, -1], True, True, True)
        runs, cells = runs[firsts], (which, documents[starts])
        counts = sparse.csr_array((np.ones(len(starts), np.int32), cells), (len(runs), corpus.counts.shape[0]))
        ends = runs[:, :1] if shape is shapes[-2] else runs[:, [0, -1]]  # a rare number is no sign of a name
        yield runs, counts, (np.diff(counts.indptr) >= 2) & (totals >= FIXED * frequency[ends].min(1))
