"""Find documents whose texts are nearly the same, in about linear time.

Each document gets a sketch of its three-word shingles, by one-permutation MinHash (Li, Owen and Zhang 2012).
Documents that agree in a band of their sketches are candidates, and their whole sketches are then compared.
"""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
from scipy import sparse
from scipy.sparse import csgraph

from ..text.batch import BREAK
from .parts import Part, offsets, shingle_hashes

SHINGLE = 3
SIMILAR = 0.5  # Jaccard index
MIN_WORDS = 20  # different people write the same shorter text, or differ in the one word that matters
_BINS = 64  # in bands of two


class Similarity(NamedTuple):
    """One value a document."""

    digests: np.ndarray  # equal for the same words in the same order
    families: np.ndarray  # equal for documents that are linked by a chain of similar pairs
    is_long: np.ndarray  # whether it has enough words to be compared


def similarity(parts: Iterable[Part]) -> Similarity:
    """Compare all the documents of `parts`."""
    digests, sketches, is_long = (np.concatenate(arrays) for arrays in zip(*map(_fingerprints, parts), strict=True))
    pairs = _similar_pairs(sketches * is_long[:, None])
    links = sparse.coo_array((np.ones(pairs.shape[1]), pairs), (len(digests),) * 2)
    return Similarity(digests, csgraph.connected_components(links, directed=False)[1], is_long)


def _fingerprints(part: Part) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Return each document's digest, its sketch, and whether it is long.

    A sketch has for each bin 16 bits of the least hash that falls in it, or 0 if none does.
    """
    size, is_word = len(part.groups), part.tokens != BREAK
    words, owners = part.tokens[is_word] >> 1, np.repeat(np.arange(size, dtype=np.int32), part.lengths)[is_word]
    lengths, digests = np.bincount(owners, minlength=size), np.zeros(size, np.uint64)
    places = np.arange(len(words)) - offsets(lengths)[owners]
    np.add.at(digests, owners, shingle_hashes((places << 32) + words, 1))

    hashes = (shingle_hashes(words, SHINGLE) >> np.uint64(32)).astype(np.uint32)
    is_whole = owners[: len(hashes)] == owners[SHINGLE - 1 :]
    hashes, owners = hashes[is_whole], owners[: len(hashes)][is_whole]
    empty = np.iinfo(np.uint32).max
    least = np.full(size * _BINS, empty, np.uint32)
    np.minimum.at(least, owners * _BINS + hashes % _BINS, hashes)
    sketches = np.where(least == empty, 0, least // _BINS % np.iinfo(np.uint16).max + 1).astype(np.uint16)
    return digests, sketches.reshape(-1, _BINS), lengths >= MIN_WORDS


def _similar_pairs(sketches: np.ndarray) -> np.ndarray:
    """Return 2 x pairs. In a band, a document is compared only with the first and the last before it that match."""
    found = [np.zeros(0, np.int64)]
    for band in sketches.view(np.uint32).T:
        order = np.argsort(band, kind="stable")
        keys = band[order]
        places = np.flatnonzero((keys[1:] == keys[:-1]) & (keys[1:] > 0)) + 1
        later = sketches[order[places]]
        for earlier in (order[places - 1], order[np.searchsorted(keys, keys[places])]):
            filled = (sketches[earlier] | later) > 0
            is_similar = (filled & (sketches[earlier] == later)).sum(1) >= SIMILAR * filled.sum(1)
            found.append(earlier[is_similar] * len(sketches) + order[places[is_similar]])
        found = [np.unique(np.concatenate(found))]
    return np.array(np.divmod(found[0], len(sketches)))
