"""How far each collapsed sweep of a step moves. None of this changes the fixed point, only the way to it."""

from itertools import pairwise

SWEEPS = 5  # in one step over all documents

# Added to the documents' priors in the first steps, so that they do not settle on topics that are still noise.
SMOOTHING = (1.0, 0.6, 0.3, 0.1)

# One over the Chebyshev nodes on [0.02, 1.1]. Together they carry slow changes about 30 plain sweeps ahead, and
# damp the fast ones that the first, alone, would blow up.
_LEAPS = (21.5, 0.93, 4.1, 1.8, 1.14)
_STEPS_BEFORE_LEAPS = 3
_STEADY = (1.8, 1.4, 1.0, 0.6)  # after 0, 1, 2 and more falls


def smoothing(step: int) -> float:
    return SMOOTHING[step] if step < len(SMOOTHING) else 0


def relaxations(history: list[float]) -> tuple[float, ...]:
    """The factor by which each sweep overshoots. That can end in a cycle, and a fall of the objective is its sign."""
    falls = sum(after < before for before, after in pairwise(history))
    if not falls and len(history) >= _STEPS_BEFORE_LEAPS:
        return _LEAPS
    return (_STEADY[min(falls, len(_STEADY) - 1)],) * SWEEPS
