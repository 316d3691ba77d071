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
        starts, shift = np.flatnonzero(may_open & ~self._stops), np.uint64(64 - _FILTER_BITS)
        may_be_wanted = np.zeros(1 << _FILTER_BITS, bool)  # faster than a search for every range
        may_be_wanted[wanted >> shift] = True
        going, value, power = np.arange(len(starts)), self._value[self._unit[starts]], self._power[self._unit[starts]]
        lengths, keys = np.zeros(len(starts), int), value.copy()
        for length in range(1, MOST_TOKENS + 1):
            hits = np.flatnonzero(may_be_wanted[value >> shift])
            hits = hits[np.isin(value[hits], wanted) & ~self._is_empty(starts[going[hits]] + length - 1)]
            lengths[going[hits]], keys[going[hits]] = length, value[hits]
            goes_on = ~self._stops[starts[going] + length]
            going, value, power = going[goes_on], value[goes_on], power[goes_on]
            unit = self._unit[starts[going] + length]
            value, power = value + power * self._value[unit], power * self._power[unit]
        found = np.flatnonzero((lengths > 0) & ~self._is_empty(starts))
        starts, ends, keys = starts[found], starts[found] + lengths[found], keys[found]
        is_clear = starts >= np.append(0, np.maximum.accumulate(ends))[:-1]
        return starts[is_clear], ends[is_clear], keys[is_clear]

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
