"""Keys of phrases: equal for all the ways to write one concept.

A key is a polynomial hash of the letters of a phrase's lemmas, without spaces or hyphens, so "data sets" and "dataset"
have the same key. The hash of a phrase follows from those of its tokens, and no string is made for it.
"""

from collections.abc import Sequence

import numpy as np

from ..text.characters import code_points
from ..text.tokens import HASH_BASE, span_hashes
from .tagging import TaggedStream
from .words import ACRONYM, MARK, NAME

MOST_TOKENS = 10  # of a concept
_FILTER_BITS = 22


def hash_strings(strings: Sequence[str]) -> tuple[np.ndarray, np.ndarray]:
    """Each string's hash, and the factor by which it shifts the hash of what follows it."""
    lengths = np.fromiter(map(len, strings), int, len(strings))
    ends = np.cumsum(lengths)
    powers = np.append(np.uint64(1), np.full(lengths.max(initial=0), HASH_BASE, np.uint64).cumprod())
    return span_hashes(code_points("".join(strings) + " "), ends - lengths, ends), powers[lengths]


def replaced(keys: np.ndarray, old: np.ndarray, new: np.ndarray) -> np.ndarray:
    """The keys, where each that is among `old` gives way to its counterpart in `new`."""
    if not len(old):
        return keys
    order = np.argsort(old)
    place = order[old[order].searchsorted(keys).clip(max=len(old) - 1)]
    return np.where(old[place] == keys, new[place], keys)


class Keys:
    """The keys of a stream's ranges of tokens."""

    def __init__(self, tagged: TaggedStream) -> None:
        stream, lemmas = tagged.stream, np.array([*tagged.lemmas], object)[tagged.lemma]
        # "MAP" is no map, unless the corpus hardly has the word in lower case.
        self.capitals = set[str]()
        as_name = np.bincount(stream.token[tagged.tag == NAME], minlength=len(lemmas))
        for word in np.flatnonzero((tagged.case == ACRONYM) & (as_name > 0) & tagged.is_known & ~tagged.is_compound):
            if lemmas[word] in stream.numbers and 10 * stream.counts[stream.numbers[lemmas[word]]] > as_name[word]:
                lemmas[word] = lemmas[word].upper()
                self.capitals.add(lemmas[word])
        self._value, self._power = hash_strings(lemmas.tolist())
        self._unit = stream.token.astype(np.int32)  # each token's index into those two
        self._stops = (tagged.tag == MARK) & ~stream.among("/-")

    def __call__(self, starts: np.ndarray, ends: np.ndarray) -> np.ndarray:
        """The key of each half-open range."""
        return self._hashes(starts, ends)[0]

    def stand_for(self, tokens: np.ndarray, which: np.ndarray, starts: np.ndarray, ends: np.ndarray) -> None:
        """From now on, let each of the tokens count as the range that `which` gives for it."""
        value, power = self._hashes(starts, ends)
        self._unit[tokens] = len(self._value) + which
        self._value, self._power = np.append(self._value, value), np.append(self._power, power)

    def find(self, wanted: np.ndarray, may_open: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The starts, ends and keys of the longest ranges with a wanted key. None overlap, or cross punctuation."""
        starts, ends, keys = self.find_all(wanted, may_open)
        is_clear = np.append(starts[1:] > starts[:-1], True)[: len(starts)]  # the longest from its start
        starts, ends, keys = starts[is_clear], ends[is_clear], keys[is_clear]
        is_clear = starts >= np.append(0, np.maximum.accumulate(ends))[:-1]
        return starts[is_clear], ends[is_clear], keys[is_clear]

    def find_all(
        self, wanted: np.ndarray, may_open: np.ndarray, may_hold: np.ndarray | bool = True
    ) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """As `find`, with the ranges that overlap too, in order. `may_hold` marks the tokens that one may run over."""
        may_hold, shift = may_hold & ~self._stops, np.uint64(64 - _FILTER_BITS)
        may_be_wanted = np.zeros(1 << _FILTER_BITS, bool)  # faster than a search for every range
        may_be_wanted[wanted >> shift] = True
        wanted = np.sort(wanted)
        starts = np.flatnonzero(may_open & may_hold)
        starts = starts[~self._is_empty(starts)]
        unit = self._unit[starts]
        value, power = self._value[unit], self._power[unit]
        hits = np.flatnonzero(np.isin(self._value, wanted)[unit])
        found = [(starts[hits], starts[hits] + 1, value[hits])]
        for length in range(1, MOST_TOKENS):
            going = np.flatnonzero(may_hold[starts + length])
            starts, value, power = starts[going], value[going], power[going]
            unit = self._unit[starts + length]
            value += power * self._value[unit]
            power *= self._power[unit]
            hits = np.flatnonzero(may_be_wanted[(value >> shift).view(np.int64)])
            is_wanted = wanted.take(wanted.searchsorted(value[hits]), mode="clip") == value[hits]
            hits = hits[is_wanted & ~self._is_empty(starts[hits] + length)]
            found.append((starts[hits], starts[hits] + length + 1, value[hits]))
        starts, ends, keys = map(np.concatenate, zip(*found, strict=True))
        order = np.argsort(starts, kind="stable")  # quick on runs that are sorted already
        return starts[order], ends[order], keys[order]

    def _is_empty(self, tokens: np.ndarray) -> np.ndarray:
        return self._power[self._unit[tokens]] == 1

    def _hashes(self, starts: np.ndarray, ends: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        value, power, going = self._value[self._unit[starts]], self._power[self._unit[starts]], np.arange(len(starts))
        for offset in range(1, MOST_TOKENS):
            going = going[starts[going] + offset < ends[going]]
            unit = self._unit[starts[going] + offset]
            value[going] += power[going] * self._value[unit]
            power[going] *= self._power[unit]
        return value, power
