"""The result of testing some terms in one group."""

import math
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from ...results.comparison import Word

LEVEL = 0.9  # of every interval


class Estimates(NamedTuple):
    """One value a term, under the names and in the order of `Word`'s fields."""

    score: np.ndarray  # the smoothed log ratio
    low: np.ndarray
    high: np.ndarray
    q_value: np.ndarray
    documents: np.ndarray
    uses: np.ndarray
    other_documents: np.ndarray
    other_uses: np.ndarray
    ratio: np.ndarray  # NaN where the others never use the term

    def words(self, names: Iterable[str]) -> list[Word]:
        """Return a record for each term."""
        *columns, ratios = (column.tolist() for column in self)
        return [Word(*row) for row in zip(names, *columns, [None if math.isnan(r) else r for r in ratios], strict=True)]


def counted_ratio(rate: np.ndarray, other_rate: np.ndarray) -> np.ndarray:
    """Return the ratio of the rates, with NaN where the other rate is 0."""
    return rate / np.where(other_rate > 0, other_rate, np.nan)


def bounded_score(smoothed: np.ndarray, rate: np.ndarray, other_rate: np.ndarray) -> np.ndarray:
    """Keep a smoothed log ratio between 0 and the counted one, so that smoothing never makes up a difference."""
    counted = np.subtract(*np.log(np.maximum([rate, other_rate], np.finfo(float).tiny)))
    return np.clip(smoothed, np.minimum(counted, 0), np.maximum(counted, 0))


def widened(low: np.ndarray, high: np.ndarray, score: np.ndarray, ratio: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Widen an interval for the log ratio so that it holds both the score and the counted ratio."""
    counted = np.log(np.where(ratio > 0, ratio, np.nan))
    return np.fmin.reduce([low, score, counted]), np.fmax.reduce([high, score, counted])
