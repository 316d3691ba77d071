"""Analysed documents that wait, a batch at a time, until the whole corpus shows which words and documents count."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from ..storage.spool import Spool
from ..text.batch import BREAK

_MIXER = np.uint64(0x9E3779B97F4A7C15)


class Part(NamedTuple):
    """Some documents. Tokens are as in a `Batch`, with the words numbered across parts."""

    tokens: np.ndarray
    # A value a document:
    groups: np.ndarray
    sentences: np.ndarray
    # A value a sentence:
    sizes: np.ndarray  # its tokens
    start: np.ndarray
    end: np.ndarray
    length: np.ndarray
    is_prose: np.ndarray
    heading: np.ndarray

    @property
    def lengths(self) -> np.ndarray:
        """Each document's number of tokens."""
        return np.diff(offsets(self.sizes)[offsets(self.sentences)])

    def of_documents(self, keep: np.ndarray) -> "Part":
        if keep.all():
            return self
        kept = np.repeat(keep, self.sentences)
        by_sentence = (values[kept] for values in self[3:])
        return Part(self.tokens[np.repeat(kept, self.sizes)], self.groups[keep], self.sentences[keep], *by_sentence)

    def without(self, spans: np.ndarray) -> "Part":
        """Replace these spans of tokens by BREAKs. A sentence that had one can no longer be quoted."""
        if not len(spans):
            return self
        gone = within(spans[:, 0], spans[:, 1], len(self.tokens))
        whole = count_between(gone, offsets(self.sizes)) == 0
        tokens = np.where(gone, BREAK, self.tokens)
        return self._replace(tokens=tokens, is_prose=self.is_prose & whole, length=self.length * whole)

    def unlabelled(self, labels: Sequence[tuple[int, int, int]]) -> "Part":
        """Cut the label from each of some sentences, given as (sentence, its characters, its words)."""
        if not labels:
            return self
        (sentences, characters, words), start, length = np.transpose(labels), self.start.copy(), self.length.copy()
        start[sentences] += characters
        length[sentences] -= words
        bounds, breaks = offsets(self.sizes), np.append(np.flatnonzero(self.tokens == BREAK), len(self.tokens))
        ends = np.minimum(breaks[breaks.searchsorted(bounds[sentences])], bounds[sentences + 1])
        tokens = np.where(within(bounds[sentences], ends, len(self.tokens)), BREAK, self.tokens)
        return self._replace(tokens=tokens, start=start, length=length)


class Parts:
    """Spooled parts, which can be gone through again and again, less what has been taken out of them."""

    def __init__(self, spool: Spool) -> None:
        self._spool = spool
        self.blanks: dict[int, np.ndarray] = {}  # spans of tokens, by part
        self.labels: dict[int, list[tuple[int, int, int]]] = {}  # for `unlabelled`, by part
        self.count = 0
        self.dropped = np.zeros(0, np.int64)  # documents, numbered across parts

    def append(self, part: Part, texts: list[str], records: list[str]) -> None:
        self.count += 1
        for name, values in zip(Part._fields, part, strict=True):
            self._spool.append(f"raw_{name}", values)
        for name, strings in (("texts", texts), ("records", records)):
            encoded = [string.encode("utf-8", "surrogatepass") for string in strings]
            self._spool.append(f"raw_{name}", np.frombuffer(b"".join(encoded), np.uint8))
            self._spool.append(f"raw_{name}_sizes", np.fromiter(map(len, encoded), np.int64, len(encoded)))

    def __iter__(self) -> Iterator[Part]:
        pieces = zip(*(self._spool.pieces(f"raw_{name}") for name in Part._fields), strict=True)
        for number, (arrays, keep) in enumerate(zip(pieces, self._kept(), strict=True)):
            part = Part(*arrays).unlabelled(self.labels.get(number, ()))
            yield part.without(self.blanks.get(number, self.dropped[:0])).of_documents(keep)

    def strings(self, name: str) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        """Yield each part's "texts" or "records", as UTF-8 and each document's number of bytes."""
        pieces = (self._spool.pieces(f"raw_{name}{suffix}") for suffix in ("", "_sizes"))
        for data, sizes, keep in zip(*pieces, self._kept(), strict=True):
            yield (data, sizes) if keep.all() else (data[np.repeat(keep, sizes)], sizes[keep])

    def strings_of(self, name: str, documents: Sequence[int] | np.ndarray) -> Iterator[tuple[int, str]]:
        """Yield the number and the text or record of some documents, in the corpus's order."""
        first, wanted = 0, np.unique(documents).astype(np.int64)
        for data, sizes in self.strings(name) if len(wanted) else ():
            bounds = offsets(sizes)
            for row in (wanted[slice(*wanted.searchsorted([first, first + len(sizes)]))] - first).tolist():
                yield first + row, str(data[bounds[row] : bounds[row + 1]].data, "utf-8", "surrogatepass")
            first += len(sizes)

    def discard(self) -> None:
        for name in (*Part._fields, "texts", "texts_sizes", "records", "records_sizes"):
            self._spool.discard(f"raw_{name}")

    def _kept(self) -> Iterator[np.ndarray]:
        first = 0
        for groups in self._spool.pieces("raw_groups"):
            yield ~np.isin(np.arange(first, first := first + len(groups)), self.dropped)


def offsets(sizes: np.ndarray) -> np.ndarray:
    """Return the cumulative sums, after a 0."""
    sums = np.zeros(len(sizes) + 1, np.int64)
    sums[1:] = sizes
    return sums.cumsum(out=sums)


def count_between(flags: np.ndarray, bounds: np.ndarray) -> np.ndarray:
    """Return how many flags are set between each of the ascending bounds and the next."""
    return np.diff(np.flatnonzero(flags).searchsorted(bounds))


def within(starts: np.ndarray, ends: np.ndarray, size: int) -> np.ndarray:
    """Return a mask of the places, out of `size`, that lie in a span. Spans may overlap."""
    places = np.concatenate([starts, ends])
    order = np.argsort(places, kind="stable")
    is_open = offsets(np.where(order < len(starts), 1, -1)) > 0
    return np.repeat(is_open, np.diff(places[order], prepend=0, append=size))


def shingle_hashes(words: np.ndarray, size: int) -> np.ndarray:
    """Return a 64-bit hash of each run of `size` consecutive words."""
    count = max(len(words) - size + 1, 0)
    wide, hashes = words.astype(np.uint64), np.ones(count, np.uint64)
    for shift in range(size):
        hashes += wide[shift : shift + count]
        hashes *= _MIXER
    hashes ^= hashes >> np.uint64(29)
    hashes *= _MIXER
    return hashes
