"""Text that recurs across documents because it was pasted into them, found from the corpus itself.

Runs of four words that many documents share are the pieces. Stock phrases recur too ("in this paper we"), but the rest
of the corpus predicts their words, and it does not predict a publisher's line. So each piece has a surprise: how
unlikely its word pairs are, with its own occurrences left out. A sentence or a long stretch made of surprising pieces
is boilerplate, whatever names and numbers vary inside it. Idioms ("state of the art") are surprising too, but mostly
stand in sentences of the author's own, and are then no pieces.
"""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from ..text.batch import BREAK
from ..text.tokens import equal_together
from .parts import Part, offsets, run_hashes, within

RUN = 4
SURPRISE = 4.0  # nats a word
MOSTLY = 0.5  # of a sentence
FEW, ALL_BUT = 5, 0.2  # what is in fewer documents must be all but this much of a sentence, or all but a word
LONG = 12  # words, for a stretch inside a sentence
GAP = 3  # words that may vary between two pieces
OWN_WORDS = 10  # a document left with fewer is a copy of others, and keeps all its text
MANY = 10  # as is one that is mostly a text which fewer documents share
SAMPLE_TOKENS = 1_500_000  # the pieces of a larger corpus are learned from a sample of each group
_SMOOTHING = 10.0
_EDGE, _NUMBER = 0, 1  # words of the stream: a sentence's start or end, and any number
_TABLE_BITS = 22


class Pieces(NamedTuple):
    """The recurring runs, by ascending hash."""

    hashes: np.ndarray
    surprise: np.ndarray
    documents: np.ndarray


class Found(NamedTuple):
    """Stretches of boilerplate in a part, each within one sentence."""

    spans: np.ndarray  # of tokens
    sentences: np.ndarray
    pieces: np.ndarray  # the commonest piece of each, which tells what is the same text
    held: np.ndarray  # for each piece, how often it stands in these stretches


class _Stream(NamedTuple):
    """A part's words, with two edges before and after each sentence, so that a line of two words has runs too."""

    words: np.ndarray
    places: np.ndarray  # among the tokens
    sentences: np.ndarray


class _Stretches(NamedTuple):
    """Pieces that overlap or nearly meet, within a sentence."""

    sentence: np.ndarray
    start: np.ndarray  # among the tokens
    end: np.ndarray
    size: np.ndarray  # in pieces
    words: np.ndarray  # that the pieces cover
    numbers: np.ndarray  # among those words
    piece: np.ndarray  # the commonest of the surprising ones
    is_surprising: np.ndarray


def least_documents(documents: np.ndarray) -> np.ndarray:
    """In how many of so many documents a run must be: 3 of 6, 5 of 60, 17 of 1,000."""
    return np.maximum(np.ceil(np.sqrt(documents) / 2) + 1, 3)


def learn(parts: Iterable[Part], is_number: np.ndarray, group_tokens: np.ndarray) -> Pieces:
    """The pieces of the corpus's boilerplate."""
    chances = SAMPLE_TOKENS / np.minimum(group_tokens.sum(), len(group_tokens) * group_tokens).clip(1)
    random = np.random.default_rng(0)
    sample = [part.of_documents(random.random(len(part.groups)) < chances[part.groups]) for part in parts]
    streams = [_stream(part, is_number) for part in sample]
    pieces, uses = _recurring(sample, streams, len(group_tokens))
    for _ in range(3):  # a piece may have leaned on others that go
        table = lookup_table(pieces)
        held = sum(_find(part, stream, pieces, table).held for part, stream in zip(sample, streams, strict=True))
        stays = held >= np.maximum(uses / 2, np.minimum(pieces.documents, FEW))
        pieces, uses = Pieces(*(values[stays] for values in pieces)), uses[stays]
        if stays.all() or not stays.any():
            break
    return pieces


def _recurring(sample: list[Part], streams: list[_Stream], num_groups: int) -> tuple[Pieces, np.ndarray]:
    """The runs that recur in some group, or in the corpus as a whole, and how often each is used."""
    sampled = [
        (stream.words, np.diff(stream.sentences.searchsorted(offsets(part.sentences))), part.groups)
        for part, stream in zip(sample, streams, strict=True)
    ]
    words, lengths, groups = (np.concatenate(arrays) for arrays in zip(*sampled, strict=True))
    hashes = run_hashes(words, RUN)
    starts, is_first = equal_together(hashes)
    repeats = np.diff(np.flatnonzero(is_first), append=len(starts))
    is_kept = np.repeat(repeats >= 3, repeats) & _has_two_words(words)[starts]
    starts, is_first = starts[is_kept], is_first[is_kept]
    runs, owners = np.cumsum(is_first) - 1, np.repeat(np.arange(len(lengths)), lengths)[starts]
    is_new = is_first | (np.diff(owners, prepend=-1) != 0)
    documents = np.bincount(runs[is_new])
    recurs = documents >= least_documents(np.array(len(groups)))
    cells, in_group = np.unique(runs[is_new] * num_groups + groups[owners[is_new]], return_counts=True)
    sizes = np.bincount(groups, minlength=num_groups)
    recurs[cells[in_group >= least_documents(sizes)[cells % len(sizes)]] // len(sizes)] = True
    examples, uses = starts[is_first][recurs], np.bincount(runs)[recurs]
    return Pieces(hashes[examples], _surprise(words, examples, uses), documents[recurs]), uses


def find(part: Part, is_number: np.ndarray, pieces: Pieces, table: np.ndarray) -> Found:
    """`table` is `lookup_table(pieces)`."""
    return _find(part, _stream(part, is_number), pieces, table)


def _find(part: Part, stream: _Stream, pieces: Pieces, table: np.ndarray) -> Found:
    hashes = run_hashes(stream.words, RUN)
    starts = np.flatnonzero(table[_slots(hashes)])
    which = np.minimum(np.searchsorted(pieces.hashes, hashes[starts]), len(pieces.hashes) - 1)
    known = pieces.hashes[which] == hashes[starts]
    if not known.any():
        return Found(np.zeros((0, 2), np.int64), which[:0], which[:0], np.zeros(len(pieces.hashes), np.int64))
    found = _stretches(stream, starts[known], which[known], pieces)
    owners, bounds, support = found.sentence, offsets(part.sizes), pieces.documents[found.piece]
    documents = np.repeat(np.arange(len(part.groups)), part.sentences)
    words = np.bincount(stream.sentences, minlength=len(documents)) - 4
    is_last = np.diff(documents, append=-1) != 0

    def by_sentence(values: np.ndarray) -> np.ndarray:
        return np.bincount(owners, values * found.is_surprising, len(words))

    free = np.where(by_sentence(support >= FEW) > 0, (1 - MOSTLY) * words, np.maximum(ALL_BUT * words, 1))
    # Two words are a heading, except at the end.
    is_whole = (words - by_sentence(found.words) <= free) & (by_sentence(found.words - found.numbers) >= 3 - is_last)
    is_whole &= _ordinary_words(stream, starts[known], is_whole) <= np.maximum(ALL_BUT * words, 1)
    # A line can be glued to the end of a text, as in "…was found (TEXT CUT HERE)".
    is_tail = is_last[owners] & (found.end == bounds[owners + 1]) & (part.tokens[found.start - 1] == BREAK)
    chosen = found.is_surprising & (is_whole[owners] | (found.words >= np.where(is_tail, RUN, LONG)))

    gone = np.where(is_whole, words, by_sentence(found.words * chosen))
    in_few = gone * (by_sentence(chosen & (support < MANY)) > 0)
    total, lost, rare = (np.bincount(documents, each) for each in (words, gone, in_few))
    chosen &= ((total - lost >= np.minimum(OWN_WORDS, total / 3)) & (rare <= total / 2))[documents[owners]]
    spans = np.where(is_whole[owners], [bounds[owners], bounds[owners + 1]], [found.start, found.end]).T
    held = np.bincount(which[known][np.repeat(chosen, found.size)], minlength=len(pieces.hashes))
    return Found(spans[chosen], owners[chosen], found.piece[chosen], held)


def _ordinary_words(stream: _Stream, starts: np.ndarray, suspect: np.ndarray) -> np.ndarray:
    """How many words of each suspect sentence are in no piece, and mostly in other sentences.

    What varies in boilerplate is names and numbers. Ordinary words around a fixed phrase are the author's own.
    """
    places = np.flatnonzero(suspect[stream.sentences] & (stream.words > _NUMBER))
    words = stream.words[places]
    is_free = np.append(-RUN, starts)[np.searchsorted(starts, places, "right")] + RUN <= places
    is_ordinary = 2 * np.bincount(words)[words] < np.bincount(stream.words)[words]
    return np.bincount(stream.sentences[places], is_free & is_ordinary, len(suspect))


def _stretches(stream: _Stream, starts: np.ndarray, which: np.ndarray, pieces: Pieces) -> _Stretches:
    """Join the pieces `which`, found at `starts`."""
    sentences, is_edge = stream.sentences[starts], stream.words == _EDGE
    opens = np.flatnonzero((np.diff(starts, prepend=0) > RUN + GAP) | (np.diff(sentences, prepend=-1) != 0))
    size, edges = np.diff(opens, append=len(starts)), offsets(is_edge)
    first, end = starts[opens], starts[opens + size - 1] + RUN
    first, end = first + (edges[first + 2] - edges[first]), end - (edges[end] - edges[end - 2])
    covered = within(starts, starts + RUN, len(is_edge)) & ~is_edge
    words, numbers = (sums[end] - sums[first] for sums in map(offsets, (covered, covered & (stream.words == _NUMBER))))
    surprise, count = pieces.surprise[which], len(pieces.hashes)
    piece = np.maximum.reduceat((surprise >= SURPRISE) * pieces.documents[which] * count + which, opens) % count
    is_surprising = np.add.reduceat(surprise, opens) >= SURPRISE * size
    span = stream.places[first], stream.places[end - 1] + 1
    return _Stretches(sentences[opens], *span, size, words, numbers, piece, is_surprising)


def lookup_table(pieces: Pieces) -> np.ndarray:
    table = np.zeros(1 << _TABLE_BITS, bool)
    table[_slots(pieces.hashes)] = True
    return table


def _slots(hashes: np.ndarray) -> np.ndarray:
    return (hashes >> np.uint64(64 - _TABLE_BITS)).view(np.int64)


def _has_two_words(words: np.ndarray) -> np.ndarray:
    is_word, count = (words != _EDGE).view(np.uint8), max(len(words) - RUN + 1, 0)
    return np.add.reduce([is_word[shift : shift + count] for shift in range(RUN)], dtype=np.uint8) >= 2


def _stream(part: Part, is_number: np.ndarray) -> _Stream:
    places = np.flatnonzero(part.tokens != BREAK)
    sizes = np.diff(places.searchsorted(offsets(part.sizes)))
    sentences = np.arange(len(sizes), dtype=np.int32)
    at, own = np.arange(len(places)) + np.repeat(4 * sentences + 2, sizes), part.tokens[places] >> 1
    words, origins = np.zeros((2, len(places) + 4 * len(sizes)), np.int32)
    words[at], origins[at] = np.where(is_number[own], _NUMBER, own + 2), places
    return _Stream(words, origins, np.repeat(sentences, sizes + 4))


def _surprise(words: np.ndarray, starts: np.ndarray, uses: np.ndarray) -> np.ndarray:
    """For the runs at `starts`, the mean -log chance of each word after the one before, in the rest of the text."""
    singles, all_pairs = np.bincount(words), np.sort((words[:-1].astype(np.int64) << 32) + words[1:])
    runs = words[starts[:, None] + np.arange(RUN)]
    pairs, which = np.unique((runs[:, :-1].astype(np.int64) << 32) + runs[:, 1:], return_inverse=True)
    which, own = which.reshape(-1, RUN - 1), np.zeros(len(pairs), np.int64)
    np.maximum.at(own, which, uses[:, None])
    together = all_pairs.searchsorted(pairs, "right") - all_pairs.searchsorted(pairs) - own
    first, second = (np.maximum(singles[word] - own, 0) for word in (pairs >> 32, pairs & 0xFFFFFFFF))
    chances = (together + _SMOOTHING * (second + 0.5) / max(len(words), 1)) / (first + _SMOOTHING)
    # Pairs of numbers and edges say nothing either way.
    is_blank = (pairs >> 32 <= _NUMBER) & (pairs & 0xFFFFFFFF <= _NUMBER)
    return np.where(is_blank, 0.99 * SURPRISE, -np.log(chances))[which].mean(1)
