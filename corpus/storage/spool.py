"""Arrays that grow piece by piece, in memory or on disk."""

from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from .outputs import naming


class Spool:
    """Named one-dimensional arrays. With a folder, nothing that is appended stays in memory."""

    def __init__(self, folder: Path | None = None, target: Path | None = None) -> None:
        self._folder, self._target = folder, target  # a full disk's error names the file that is being made
        self._pieces: dict[str, list[np.ndarray]] = defaultdict(list)
        self._sizes: dict[str, list[int]] = defaultdict(list)
        self._types: dict[str, np.dtype] = {}
        self._totals: dict[str, int] = {}

    def append(self, name: str, piece: np.ndarray) -> None:
        piece = piece.astype(self._types.setdefault(name, piece.dtype), copy=False)
        self._sizes[name].append(len(piece))
        if self._folder is None:
            self._pieces[name].append(piece)
        else:
            with naming(self._target or self._folder), (self._folder / name).open("ab") as file:
                file.write(np.ascontiguousarray(piece).data)

    def append_lengths(self, name: str, lengths: np.ndarray) -> None:
        """Extend an array of offsets, which opens with 0, by rows of these lengths."""
        if name not in self._totals:
            self.append(name, np.zeros(1, np.int64))
        before = self._totals.get(name, 0)
        self.append(name, before + np.cumsum(lengths, dtype=np.int64))
        self._totals[name] = before + int(lengths.sum(dtype=np.int64))

    def pieces(self, name: str) -> Iterator[np.ndarray]:
        """The pieces as they were appended."""
        if self._folder is None:
            yield from self._pieces[name]
        else:
            with (self._folder / name).open("rb") as file:
                for size in self._sizes[name]:
                    yield np.fromfile(file, self._types[name], size)

    def discard(self, name: str) -> None:
        self._pieces.pop(name, None)
        if self._folder is not None:
            (self._folder / name).unlink()

    def take(self, name: str) -> np.ndarray:
        """The whole array, which leaves the spool."""
        if not sum(self._sizes.pop(name)):
            return np.zeros(0, self._types[name])
        if self._folder is None:
            return np.concatenate(self._pieces.pop(name))
        return np.memmap(self._folder / name, self._types[name], "r")
