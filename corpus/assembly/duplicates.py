"""Documents that are there twice."""

import hashlib
import re

import numpy as np

from ..documents import Document

_SKETCH_SIZE = 24
_SAME_SHARE = 0.6  # of word pairs, for two versions of one paper
_MAX_VERSIONS = 8  # a title that many different texts share names a book or a forum, not a paper
_MIXERS = np.uint64(0x9E3779B97F4A7C15), np.uint64(0xC2B2AE3D27D4EB4F)
_NOT_ALPHANUMERIC = re.compile(r"[\W_]+")


class DuplicateFinder:
    """A repeat has the same words in the same order, or the same DOI or title and mostly the same word pairs."""

    def __init__(self) -> None:
        self._by_words: dict[bytes, int] = {}
        self._by_name: dict[int, list[tuple[int, bytes]]] = {}

    def first_copy(self, number: int, document: Document, words: np.ndarray, pairs: np.ndarray) -> int:
        """The number of the first document that this one repeats, or else its own. `pairs` is from `pair_hashes`."""
        first = self._by_words.setdefault(digest := hashlib.sha256(words.data).digest()[:16], number)
        if first != number or not (names := _names(document)):
            return first
        sketch = np.sort(pairs)[: 2 * _SKETCH_SIZE]  # the smallest hashes: a sample that two documents draw alike
        for name in names:
            for other, other_sketch in self._by_name.get(name, ()):
                if _shared_share(sketch, np.frombuffer(other_sketch, np.uint32)) >= _SAME_SHARE:
                    self._by_words[digest] = other
                    return other
        for name in names:
            versions = self._by_name.setdefault(name, [])
            if len(versions) < _MAX_VERSIONS:
                versions.append((number, sketch.tobytes()))
        return number


def _names(document: Document) -> list[int]:
    title = _NOT_ALPHANUMERIC.sub("", (document.title or "").lower().replace(" ", ""))
    doi = document.metadata.get("doi", "").lower().rpartition("doi.org/")[2]
    return [hash(name) for name in (title, doi) if len(name) >= 10]


def pair_hashes(words: np.ndarray) -> np.ndarray:
    """A hash of each word with the one before it."""
    wide = words.astype(np.uint64)
    return (((np.roll(wide, 1) * _MIXERS[0] + wide) * _MIXERS[1]) >> np.uint64(32)).astype(np.uint32)


def _shared_share(one: np.ndarray, other: np.ndarray) -> float:
    first, second = set(one.tolist()), set(other.tolist())
    sample = sorted(first | second)[:_SKETCH_SIZE]
    return len(first.intersection(second, sample)) / _SKETCH_SIZE
