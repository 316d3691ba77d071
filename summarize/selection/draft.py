"""One group's summary while a published method or a baseline fills it."""

import numpy as np

from ..task import Pick, Task


class Draft:
    """Positions count within the group's candidates. `free` marks those not yet taken that still fit the limit."""

    def __init__(self, task: Task, group: int) -> None:
        self.sentences = task.candidates[group]
        self.picks: list[Pick] = []
        self._costs, self._room = task.costs[self.sentences], task.limit.size
        self.free = self._costs <= self._room

    def best(self, scores: np.ndarray) -> int:
        """Return the free position with the highest score; the earliest of equals."""
        positions = np.flatnonzero(self.free)
        return int(positions[np.argmax(scores[positions])])

    def take(self, position: int, score: float) -> None:
        """Add the candidate at this position."""
        self.picks.append(Pick(int(self.sentences[position]), float(score)))
        self._room -= int(self._costs[position])
        self.free &= self._costs <= self._room
        self.free[position] = False
