"""Find the lines that publishers and databases add to many documents.

A line is boilerplate if it recurs and speaks of publishing. Recurrence is judged by four-word shingles, so names and
numbers may vary. What authors repeat, such as a finding or the description of a data set, stays.
"""

import functools
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from ..text import Analyzer
from ..text.batch import BREAK
from ..text.tokens import equal_together
from .parts import Part, offsets, shingle_hashes, within
from .publishing import speaks_of_publishing

SHINGLE = 4
GAP = 3  # words that may vary between two shingles of one passage
LONG = 12  # words, for a passage inside a sentence
OWN_WORDS = 10  # a document that would be left with fewer is about publishing, and keeps all its text
SAMPLE_TOKENS = 1_500_000  # a larger corpus's recurring shingles are learned from a sample of each group
_EDGE, _NUMBER, _FIRST_WORD = range(3)  # codes in a stream: a sentence's start or end, any number, and the words


class Found(NamedTuple):
    """Passages of boilerplate in a part, each within one sentence."""

    spans: np.ndarray  # passages x 2, among the tokens
    sentences: np.ndarray
    shingles: np.ndarray  # the hash of each one's first shingle, which tells what is the same line


class _Stream(NamedTuple):
    """A part's words, with two edges before and after each sentence, so that a line of two words has shingles too."""

    words: np.ndarray
    places: np.ndarray  # among the tokens
    sentences: np.ndarray


class _Passages(NamedTuple):
    """Recurring shingles that overlap or nearly meet, within a sentence."""

    sentence: np.ndarray
    start: np.ndarray  # in the stream
    end: np.ndarray
    words: np.ndarray  # how many the shingles cover
    shingle: np.ndarray  # the first


def min_documents(documents: np.ndarray) -> np.ndarray:
    """Return in how many of so many documents a text must be to recur: 3 of 6, 5 of 60, 17 of 1,000."""
    return np.maximum(np.ceil(np.sqrt(documents) / 2) + 1, 3)


class BoilerplateFinder:
    """Learns which shingles recur in some group or in the whole corpus, and then finds boilerplate part by part.

    Args:
        words: The words that the parts' tokens number.
        group_tokens: Each group's number of counted words.
    """

    def __init__(self, parts: Iterable[Part], words: list[str], group_tokens: np.ndarray, analyzer: Analyzer) -> None:
        self._is_number = np.array([not word.isalpha() and any(map(str.isdigit, word)) for word in words], bool)
        names = ["", "0", *words]

        @functools.lru_cache(maxsize=100_000)
        def judge(codes: tuple[int, ...], is_sentence: bool) -> tuple[bool, bool]:
            return speaks_of_publishing([names[code] for code in codes], is_sentence, analyzer.is_content)

        self._judge, random = judge, np.random.default_rng(0)
        shares = SAMPLE_TOKENS / np.minimum(group_tokens.sum(), len(group_tokens) * group_tokens).clip(1)
        sample = [part.of_documents(random.random(len(part.groups)) < shares[part.groups]) for part in parts]
        self._hashes = self._recurring(sample, len(group_tokens))

    def find(self, part: Part) -> Found:
        stream = self._stream(part)
        passages = self._passages(stream)
        owners, bounds = passages.sentence, offsets(part.sizes)
        documents = np.repeat(np.arange(len(part.groups)), part.sentences)
        words = np.bincount(stream.sentences, stream.words != _EDGE, len(documents))
        covered = np.bincount(owners, passages.words, len(documents))
        starts, ends = stream.places[passages.start], stream.places[passages.end - 1] + 1
        is_whole = (2 * covered >= words)[owners]
        # A line can be glued to the end of a text, as in "…was found (TEXT CUT HERE)".
        is_last = (np.diff(documents, append=-1) != 0)[owners] & (ends == bounds[owners + 1])
        is_tail = is_last & (part.tokens[starts - 1] == BREAK)
        suspects = np.flatnonzero(is_whole | (passages.words >= np.where(is_tail, SHINGLE, LONG)))

        chosen = np.zeros(len(owners), bool)
        chosen[suspects] = self._are_added(stream, passages, suspects, documents)
        is_whole &= 2 * np.bincount(owners, passages.words * chosen, len(words))[owners] >= words[owners]
        spans = np.where(is_whole, [bounds[owners], bounds[owners + 1]], [starts, ends])
        gone = within(spans[0, chosen], spans[1, chosen], len(part.tokens))[stream.places] & (stream.words != _EDGE)
        total, lost = np.bincount(documents, words), np.bincount(documents[stream.sentences], gone)
        chosen &= (total - lost >= np.minimum(OWN_WORDS, total / 3))[documents[owners]]
        return Found(spans.T[chosen], owners[chosen], passages.shingle[chosen])

    def _are_added(self, stream: _Stream, found: _Passages, rows: np.ndarray, documents: np.ndarray) -> np.ndarray:
        """Return which of some passages speak of publishing. Two sentences that do take their neighbours along."""
        starts, ends, sentences = found.start[rows], found.end[rows], found.sentence[rows]
        lines = (tuple(stream.words[start:end].tolist()) for start, end in zip(starts, ends, strict=True))
        are_sentences = (stream.words[starts - 1] == _EDGE) & (stream.words[ends] == _EDGE)
        speaks, has_cue = np.array(list(map(self._judge, lines, are_sentences)), bool).reshape(-1, 2).T
        follows = (np.diff(sentences, prepend=-2) <= 1) & (np.diff(documents[sentences], prepend=-1) == 0)
        notices = np.cumsum(~(follows & has_cue & np.roll(has_cue, 1)))
        return speaks | (np.bincount(notices, speaks)[notices] > 1)

    def _recurring(self, sample: list[Part], num_groups: int) -> np.ndarray:
        """Return the hashes of the shingles that recur, ascending."""
        sampled = [
            (stream.words, np.diff(stream.sentences.searchsorted(offsets(part.sentences))), part.groups)
            for part, stream in zip(sample, map(self._stream, sample), strict=True)
        ]
        words, lengths, groups = (np.concatenate(arrays) for arrays in zip(*sampled, strict=True))
        hashes, words_before = shingle_hashes(words, SHINGLE), offsets(words != _EDGE)
        sizes, ordered = np.bincount(groups, minlength=num_groups), np.sort(hashes)
        later = ordered[int(min_documents(sizes).min()) - 1 :]  # a shingle must at least occur this often
        starts = _places_of(np.unique(later[later == ordered[: len(later)]]), hashes)
        order, is_first = equal_together(hashes[starts])
        starts = starts[order]
        shingles, owners = np.cumsum(is_first) - 1, np.repeat(np.arange(len(lengths)), lengths)[starts]
        is_new = is_first | (np.diff(owners, prepend=-1) != 0)
        recurs = np.bincount(shingles[is_new]) >= min_documents(sizes.sum())
        cells, in_group = np.unique(shingles[is_new] * num_groups + groups[owners[is_new]], return_counts=True)
        recurs[cells[in_group >= min_documents(sizes)[cells % num_groups]] // num_groups] = True
        firsts = starts[is_first]
        recurs &= words_before[firsts + SHINGLE] - words_before[firsts] >= 2
        return np.sort(hashes[firsts][recurs])

    def _passages(self, stream: _Stream) -> _Passages:
        hashes = shingle_hashes(stream.words, SHINGLE)
        starts = _places_of(self._hashes, hashes)
        sentences, is_edge = stream.sentences[starts], stream.words == _EDGE
        opens = np.flatnonzero((np.diff(starts, prepend=0) > SHINGLE + GAP) | (np.diff(sentences, prepend=-1) != 0))
        edges, lasts = offsets(is_edge), opens + np.diff(opens, append=len(starts)) - 1
        first, end = starts[opens], starts[lasts] + SHINGLE
        first, end = first + (edges[first + 2] - edges[first]), end - (edges[end] - edges[end - 2])
        covered = offsets(within(starts, starts + SHINGLE, len(is_edge)) & ~is_edge)
        return _Passages(sentences[opens], first, end, covered[end] - covered[first], hashes[starts[opens]])

    def _stream(self, part: Part) -> _Stream:
        places = np.flatnonzero(part.tokens != BREAK)
        sizes = np.diff(places.searchsorted(offsets(part.sizes)))
        sentences = np.arange(len(sizes), dtype=np.int32)
        at, own = np.arange(len(places)) + np.repeat(4 * sentences + 2, sizes), part.tokens[places] >> 1
        words, origins = np.zeros((2, len(places) + 4 * len(sizes)), np.int32)
        words[at], origins[at] = np.where(self._is_number[own], _NUMBER, own + _FIRST_WORD), places
        return _Stream(words, origins, np.repeat(sentences, sizes + 4))


def _places_of(wanted: np.ndarray, hashes: np.ndarray) -> np.ndarray:
    """Return where `hashes` has one of the sorted `wanted`. A table of their top bits rules out most others."""
    table, shift = np.zeros(1 << 20, bool), np.uint64(44)
    table[(wanted >> shift).view(np.int64)] = True
    places = np.flatnonzero(table[(hashes >> shift).view(np.int64)])
    return places[wanted.take(wanted.searchsorted(hashes[places]), mode="clip") == hashes[places]]
