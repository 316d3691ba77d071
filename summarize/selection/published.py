"""The two selectors of He, Li and Zhuge (2016), section 4."""

import numpy as np
from scipy import sparse, special

from ...results.distributions import Distributions
from ..statistics import unit_vectors
from ..task import Pick, Task
from .baselines.vectors import cosines
from .draft import Draft

EPSILON = 0.05
TINY = np.finfo(np.float64).tiny


def word_scores(group_words: np.ndarray, against: int | None = None) -> np.ndarray:
    """DSW(v, g) = Σ_g' (ϑ_gv - ϑ_g'v) / (√Σ_g ϑ_gv² + ε), as groups x words."""
    words = np.asarray(group_words, dtype=np.float64)
    scores = (len(words) * words - words.sum(0)) / (np.linalg.norm(words, axis=0) + EPSILON)
    if against is not None:
        rest = np.arange(len(words)) != against
        scores[rest] = (words[rest] - words[against]) / (np.hypot(words[rest], words[against]) + EPSILON)
    return scores


def pick_by_word_scores(draft: Draft, counts: sparse.csr_array, scores: np.ndarray, threshold: float) -> list[Pick]:
    """Rank the rows of `counts` by mean word score (equation 2); skip any with a cosine over `threshold` to a pick."""
    sizes, vectors = counts.sum(1), unit_vectors(counts, np.ones(counts.shape[1]))
    means = counts @ scores / np.maximum(sizes, 1)
    draft.free &= sizes > 0
    while draft.free.any():
        best = draft.best(means)
        draft.take(best, means[best])
        draft.free &= cosines(vectors, best) <= threshold + 1e-12
    return draft.picks


def pick_by_probability(
    draft: Draft, counts: sparse.csr_array, group_words: np.ndarray, background: np.ndarray, balance: float
) -> list[Pick]:
    """Greedily take the row with the highest u log P(s | ϑ_g) - (1 - u) log P(s | θ0) (equations 4 and 5).

    After each pick, its words' probabilities in ϑ_g are squared and ϑ_g is renormalised, in logs.
    """
    if not 0 <= balance <= 1:
        raise ValueError(f"dgp's balance (u) must be between 0 and 1, not {balance}")
    log_group, log_background = np.log(np.array([group_words, background], np.float64).clip(TINY))
    from_background = counts @ log_background
    draft.free &= counts.sum(1) > 0
    while draft.free.any():
        scores = balance * (counts @ log_group) - (1 - balance) * from_background
        best = draft.best(scores)
        draft.take(best, scores[best])
        used = counts[[best]].indices
        log_group[used] = np.maximum(2 * log_group[used], -1e300)  # a thousand doublings overflow even a log
        log_group -= special.logsumexp(log_group)
    return draft.picks


def dsw(task: Task, threshold: float = 0.8) -> list[list[Pick]]:
    """Choose sentences by their mean discriminative word score."""
    scores = word_scores(_fitted(task, "dsw").group_words, task.against)
    return [
        pick_by_word_scores(Draft(task, group), task.counts[rows], scores[group], threshold)
        for group, rows in enumerate(task.candidates)
    ]


def dgp(task: Task, balance: float = 0.5) -> list[list[Pick]]:
    """Choose sentences by the difference of generative probabilities. The group `against` replaces the background."""
    fitted, summaries = _fitted(task, "dgp"), []
    for group, (rows, own) in enumerate(zip(task.candidates, fitted.group_words, strict=True)):
        other = fitted.background if task.against in (None, group) else fitted.group_words[task.against]
        summaries.append(pick_by_probability(Draft(task, group), task.counts[rows], own, other, balance))
    return summaries


def _fitted(task: Task, method: str) -> Distributions:
    if task.distributions is None:
        raise ValueError(f"{method} needs a fitted model's distributions")
    return task.distributions
