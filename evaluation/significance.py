"""Paired t-tests and bootstrap intervals."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from scipy import stats

_BATCH_CELLS = 1_000_000  # resamples x items held at once


class Difference(NamedTuple):
    """How far one method's scores lie above another's on the same items. One pair gives no interval or test."""

    mean: float
    low: float | None = None
    high: float | None = None
    p_value: float | None = None  # two-sided


def paired_difference(first: ArrayLike, second: ArrayLike) -> Difference:
    """Return the mean of first - second, with a 95% bootstrap interval and a paired t-test."""
    differences = np.subtract(first, second, dtype=float)
    mean = float(differences.mean())
    if len(differences) < 2:
        return Difference(mean)
    is_constant = np.allclose(differences, mean, rtol=1e-12, atol=0)  # then t is undefined
    p_value = mean == 0 if is_constant else stats.ttest_1samp(differences, 0).pvalue
    return Difference(mean, *resampled_interval(differences, lambda drawn: drawn.mean(-1), 0.95, 5000), float(p_value))


def resampled_interval(
    items: np.ndarray, statistic: Callable[[np.ndarray], np.ndarray], level: float, resamples: int
) -> tuple[float, float]:
    """Return the percentile bootstrap interval of a statistic. It is too narrow for fewer than about ten items.

    Args:
        statistic: From resamples x items to one value a resample.
    """
    if len(items) < 2:
        return float(statistic(items)), float(statistic(items))
    low, high = stats.bootstrap(
        (items,),
        lambda drawn, axis: statistic(drawn),
        n_resamples=resamples,
        batch=max(1, _BATCH_CELLS // len(items)),
        confidence_level=level,
        method="percentile",
        random_state=np.random.default_rng(0),
    ).confidence_interval
    return float(low), float(high)
