"""Documents that are mostly the same text, found from the text alone in about linear time.

Each document gets a sketch of its runs of three words (one-permutation MinHash). Documents that agree in a band of
their sketches are candidates, and the candidates' runs are then compared exactly.
"""

from collections.abc import Iterable, Iterator

import numpy as np

from ..text.batch import BREAK
from .parts import Part, offsets, run_hashes

RUN = 3
SAME_SHARE = 0.5  # of two documents' runs, beyond what documents of one group usually share
LEAST_SHARED = 15  # runs; two short texts can be alike by chance, or differ in the one word that matters
_BINS = 48  # in bands of two, which meet for 999 in 1,000 pairs that share half of their runs
_LOOSELY = 0.25  # of their bins, for candidates


def near_copies(parts: Iterable[Part]) -> dict[int, int]:
    """For each document that nearly repeats an earlier one, the first of its family. `parts` is gone through twice."""
    sketched = [(_sketches(part), part.groups) for part in parts]
    sketches, groups = (np.concatenate(arrays) for arrays in zip(*sketched, strict=True))
    needed, pairs = SAME_SHARE + _usual_share(sketches, groups), _candidates(sketches)
    runs = dict(_runs_of(parts, np.unique(pairs))) if len(pairs) and needed < 1 else {}
    first: dict[int, int] = {}

    def family(document: int) -> int:
        while document in first:
            document = first[document]
        return document

    for one, other in pairs.tolist() if runs else ():
        earlier, later = sorted((family(one), family(other)))
        if earlier != later:
            shared = len(np.intersect1d(runs[one], runs[other], assume_unique=True))
            if shared >= max(LEAST_SHARED, needed * (len(runs[one]) + len(runs[other]) - shared)):
                first[later] = earlier
    return {document: family(document) for document in sorted(first)}


def _runs(part: Part) -> tuple[np.ndarray, np.ndarray]:
    """The hash of every run, and its document."""
    is_word = part.tokens != BREAK
    owners = np.repeat(np.arange(len(part.groups), dtype=np.int32), part.lengths)[is_word]
    hashes = run_hashes(part.tokens[is_word] >> 1, RUN)
    whole = owners[: len(hashes)] == owners[RUN - 1 :]
    return (hashes[whole] >> np.uint64(32)).astype(np.uint32), owners[: len(hashes)][whole]


def _sketches(part: Part) -> np.ndarray:
    """Documents x bins: 16 bits of the least hash that falls in the bin, or 0 if none does."""
    hashes, owners = _runs(part)
    least = np.full(len(part.groups) * _BINS, 2**32 - 1, np.uint32)
    np.minimum.at(least, owners * _BINS + hashes % _BINS, hashes)
    return np.where(least == 2**32 - 1, 0, (least >> 4) % 65535 + 1).astype(np.uint16).reshape(-1, _BINS)


def _agreement(sketches: np.ndarray, one: np.ndarray, other: np.ndarray) -> np.ndarray:
    first, second = sketches[one], sketches[other]
    return ((first == second) & (first > 0)).sum(1) / np.maximum(((first | second) > 0).sum(1), 1)


def _usual_share(sketches: np.ndarray, groups: np.ndarray) -> float:
    """What most pairs within a group share: nothing in prose, and much where a form or a template made the texts."""
    order = np.lexsort((np.random.default_rng(0).random(len(groups)), groups))
    places = np.flatnonzero(np.diff(groups[order]) == 0)[:: len(groups) // 2000 + 1]
    shares = _agreement(sketches, order[places], order[places + 1])
    return float(np.quantile(shares, 0.25, method="lower")) if len(shares) > 1 else 0.0


def _candidates(sketches: np.ndarray) -> np.ndarray:
    """Pairs of an earlier and a later document. In a band, each meets only the first and the last before it."""
    found = [np.zeros(0, np.int64)]
    for band in sketches.view(np.uint32).T:
        order = np.argsort(band, kind="stable")
        keys = band[order]
        places = np.flatnonzero((keys[1:] == keys[:-1]) & (keys[1:] > 0)) + 1
        for earlier in (order[places - 1], order[np.searchsorted(keys, keys[places])]):
            close = _agreement(sketches, earlier, order[places]) >= _LOOSELY
            found.append(earlier[close] * len(sketches) + order[places[close]])
    return np.column_stack(np.divmod(np.unique(np.concatenate(found)), len(sketches)))


def _runs_of(parts: Iterable[Part], documents: np.ndarray) -> Iterator[tuple[int, np.ndarray]]:
    first = 0
    for part in parts:
        numbers = np.arange(first, first := first + len(part.groups))
        wanted = np.isin(numbers, documents)
        hashes, owners = _runs(part.of_documents(wanted))
        bounds = offsets(np.bincount(owners, minlength=wanted.sum())).tolist()
        for number, start, end in zip(numbers[wanted].tolist(), bounds, bounds[1:], strict=False):
            yield number, np.unique(hashes[start:end])
