"""Arrays that grow piece by piece, in memory or on disk."""

import contextlib
import tempfile
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import IO

import numpy as np

from .outputs import naming


class Spool:
    """Named one-dimensional arrays.

    With a `target`, the file that is being made, nothing that is appended stays in memory. It goes to files without
    names beside the target, so that even a killed process leaves none behind. (The system's temporary folder is often
    small, or held in memory.)
    """

    def __init__(self, target: Path | None = None) -> None:
        self._target = target
        self._files: dict[str, IO[bytes]] = {}
        self._pieces: dict[str, list[np.ndarray]] = defaultdict(list)
        self._sizes: dict[str, list[int]] = defaultdict(list)
        self._types: dict[str, np.dtype] = {}
        self._totals: dict[str, int] = {}

    def append(self, name: str, piece: np.ndarray) -> None:
        piece = piece.astype(self._types.setdefault(name, piece.dtype), copy=False)
        self._sizes[name].append(len(piece))
        if self._target is None:
            self._pieces[name].append(piece)
            return
        with naming(self._target):
            if name not in self._files:
                self._files[name] = tempfile.TemporaryFile(dir=self._target.parent)  # noqa: SIM115 (see `close`)
            self._files[name].write(np.ascontiguousarray(piece).data)
            self._files[name].flush()

    def append_lengths(self, name: str, lengths: np.ndarray) -> None:
        """Extend an array of offsets, which opens with 0, by rows of these lengths."""
        if name not in self._totals:
            self.append(name, np.zeros(1, np.int64))
        before = self._totals.get(name, 0)
        self.append(name, before + np.cumsum(lengths, dtype=np.int64))
        self._totals[name] = before + int(lengths.sum(dtype=np.int64))

    def pieces(self, name: str) -> Iterator[np.ndarray]:
        """Yield the pieces as they were appended. Nothing may be appended afterwards."""
        if self._target is None:
            yield from self._pieces[name]
            return
        start = 0
        for size in self._sizes[name]:
            self._files[name].seek(start)  # another pass may be under way
            yield (piece := np.fromfile(self._files[name], self._types[name], size))
            start += piece.nbytes

    def take(self, name: str) -> np.ndarray:
        """Return the whole array, which leaves the spool."""
        if not sum(self._sizes[name]):
            whole = np.zeros(0, self._types[name])
        elif self._target is None:
            whole = np.concatenate(self._pieces[name])
        else:
            whole = np.memmap(self._files[name], self._types[name], "r")  # the mapping outlives the open file
        self.discard(name)
        return whole

    def discard(self, name: str) -> None:
        self._pieces.pop(name, None)
        if name in self._files:
            with contextlib.suppress(OSError):  # after a full disk, closing fails too
                self._files.pop(name).close()

    def close(self) -> None:
        for name in list(self._files):
            self.discard(name)
