"""How fast a term's use changes: a logistic regression on time and the document's length."""

import numpy as np
from scipy import special

from ..statistics.design import renumbered
from ..statistics.rates import LEVEL
from .significance import effective_freedom

# Weak normal priors for the level, the change over one standard deviation of time, and the power of the length. They
# keep a word of only the last period finite, and tell time from length where the two go hand in hand.
PRECISIONS = np.array([1e-3, 0.1, 2.0])
STEPS = 50


def slope(
    used: np.ndarray, times: np.ndarray, lengths: np.ndarray, clusters: np.ndarray | None = None, power: float = 1.0
) -> tuple[float, float, float]:
    """The change in log odds per unit of time, with its interval. The odds are expected to grow as length^`power`."""
    scale, logs = times.std(), np.log(lengths)
    x = np.column_stack([np.ones(len(times)), (times - times.mean()) / scale, logs - logs.mean()])
    prior = np.array([special.logit((used.sum() + 0.5) / (len(used) + 1)), 0, power])
    estimate = prior.copy()
    for _ in range(STEPS):
        chances = special.expit(x @ estimate)
        weighted = x * (chances * (1 - chances))[:, None]
        curvature = weighted.T @ x + np.diag(PRECISIONS)
        step = np.linalg.solve(curvature, x.T @ (used - chances) - PRECISIONS * (estimate - prior))
        estimate += step / max(np.abs(step).max(), 1)
        if np.abs(step).max() < 1e-6:
            break
    variance, freedom = np.linalg.inv(curvature)[1, 1], np.inf
    if clusters is not None:  # a jackknife, with one Newton step for each cluster that is left out
        clusters = renumbered(clusters)
        scores, own = np.zeros((clusters.max() + 1, 3, 1)), np.zeros((clusters.max() + 1, 3, 3))
        np.add.at(scores[:, :, 0], clusters, x * (used - chances)[:, None])
        np.add.at(own, clusters, weighted[:, :, None] * x[:, None])
        variance = max(variance, (np.linalg.solve(curvature - own, scores)[:, 1] ** 2).sum())
        freedom = effective_freedom(np.bincount(clusters, x[:, 1] ** 2))
    margin = special.stdtrit(freedom, (1 + LEVEL) / 2) * np.sqrt(variance)
    return float(estimate[1] / scale), float((estimate[1] - margin) / scale), float((estimate[1] + margin) / scale)
