"""Paired t-tests and bootstrap intervals."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike


@dataclass(frozen=True)
class Difference:
    """How far one method's scores lie above another's on the same items. One pair gives no interval or test."""

    mean: float
    low: float | None
    high: float | None
    p_value: float | None  # two-sided
    pairs: int


def paired_difference(first: ArrayLike, second: ArrayLike, *, level: float = 0.95, seed: int = 0) -> Difference:
    """The mean of first - second, with a bootstrap interval and a paired t-test."""
    from scipy import stats  # slow to import, and every command loads this module

    first, second = _scores(first), _scores(second)
    if len(first) != len(second):
        raise ValueError(f"paired scores must be equally many, not {len(first)} and {len(second)}")
    differences = first - second
    mean, pairs = float(differences.mean()), len(differences)
    if pairs < 2:
        return Difference(mean, None, None, None, pairs)
    constant = np.allclose(differences, mean, rtol=1e-12, atol=0)  # where t is undefined
    p_value = mean == 0 if constant else stats.ttest_1samp(differences, 0).pvalue
    return Difference(mean, *bootstrap_interval(differences, level=level, seed=seed), float(p_value), pairs)


def bootstrap_interval(
    scores: ArrayLike, *, level: float = 0.95, resamples: int = 5000, seed: int = 0
) -> tuple[float, float]:
    """The percentile interval of the mean. It is too narrow for fewer than about ten scores."""
    return resampled_interval(_scores(scores), lambda drawn: drawn.mean(-1), level, resamples, seed)


def resampled_interval(
    items: np.ndarray, statistic: Callable[[np.ndarray], np.ndarray], level: float, resamples: int, seed: int = 0
) -> tuple[float, float]:
    """The percentile interval of a statistic, which takes resamples x items and gives one value a resample."""
    from scipy import stats

    if not 0 < level < 1:
        raise ValueError(f"the level must lie between 0 and 1, not {level}")
    if len(items) < 2:
        return float(statistic(items)), float(statistic(items))
    found = stats.bootstrap(
        (items,),
        lambda drawn, axis: statistic(drawn),
        n_resamples=resamples,
        batch=max(1, 1_000_000 // len(items)),
        confidence_level=level,
        method="percentile",
        random_state=np.random.default_rng(seed),
    )
    return float(found.confidence_interval.low), float(found.confidence_interval.high)


def _scores(values: ArrayLike) -> np.ndarray:
    scores = np.asarray(values, dtype=float)
    if scores.ndim != 1 or not len(scores) or not np.isfinite(scores).all():
        raise ValueError("scores must be a non-empty list of finite numbers")
    return scores
