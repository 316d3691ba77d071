"""How fast a term's use changes: a logistic regression on time and the document's length."""

import numpy as np
from scipy import special

from ..statistics import LEVEL, Design, centred
from .significance import effective_freedom

# Weak normal priors for the level, the change over one standard deviation of time, and the power of the length. They
# keep a word of only the last period finite, and tell time from length where the two go hand in hand.
PRECISIONS = np.array([1e-3, 0.1, 2.0])
STEPS = 50


def slope(
    used: np.ndarray, times: np.ndarray, lengths: np.ndarray, design: Design, power: float = 1.0
) -> tuple[float, float, float]:
    """Return the change in log odds per unit of time, and the ends of its interval, by Newton's method.

    Args:
        used, times, lengths: For each document, whether it has the term, its time and its length.
        design: Each stratum's own log odds is an offset. With clusters, the interval is at least a jackknife's.
        power: The prior mean of the exponent with which the odds grow with length.
    """
    strata = np.zeros(len(used), int) if design.strata is None else design.strata
    time, share = centred(times.astype(float), strata), (used.sum() + 0.5) / (len(used) + 1)
    scale = time.std() or 1.0
    offset = special.logit((np.bincount(strata, used) + share) / (np.bincount(strata) + 1))[strata]
    x = np.column_stack([np.ones(len(used)), time / scale, centred(np.log(lengths), strata)])
    prior = np.array([0.0, 0.0, power])
    estimate = prior.copy()
    for _ in range(STEPS):
        fitted = special.expit(offset + x @ estimate)
        weighted = x * (fitted * (1 - fitted))[:, None]
        curvature = weighted.T @ x + np.diag(PRECISIONS)
        step = np.linalg.solve(curvature, x.T @ (used - fitted) - PRECISIONS * (estimate - prior))
        estimate += step / max(np.abs(step).max(), 1)
        if np.abs(step).max() < 1e-6:
            break
    variance, freedom = np.linalg.inv(curvature)[1, 1], np.inf
    if design.cluster and (clusters := design.clusters) is not None:  # one Newton step for each cluster left out
        scores, own = np.zeros((clusters.max() + 1, 3, 1)), np.zeros((clusters.max() + 1, 3, 3))
        np.add.at(scores[:, :, 0], clusters, x * (used - fitted)[:, None])
        np.add.at(own, clusters, weighted[:, :, None] * x[:, None])
        variance = max(variance, (np.linalg.solve(curvature - own, scores)[:, 1] ** 2).sum())
        freedom = effective_freedom(np.bincount(clusters, x[:, 1] ** 2))
    margin = special.stdtrit(freedom, (1 + LEVEL) / 2) * np.sqrt(variance)
    return float(estimate[1] / scale), float((estimate[1] - margin) / scale), float((estimate[1] + margin) / scale)
