"""The two selectors of He, Li and Zhuge (2016), section 4."""

import numpy as np
from scipy import sparse, special

from ...results.distributions import Distributions
from ..task import Pick, Task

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


def pick_by_word_scores(
    counts: sparse.csr_array, scores: np.ndarray, costs: np.ndarray, room: int, threshold: float = 0.8
) -> list[Pick]:
    """Rank the rows of `counts` by mean word score (equation 2); skip any with a cosine over `threshold` to a pick."""
    counts = sparse.csr_array(counts, dtype=np.float64)
    sizes = counts.sum(1)
    means = counts @ scores / np.maximum(sizes, 1)
    norms = np.sqrt((counts * counts).sum(1))
    free = sizes > 0
    picks = []
    while (free := free & (costs <= room)).any():
        best = int(np.where(free, means, -np.inf).argmax())
        picks.append(Pick(best, float(means[best])))
        room -= int(costs[best])
        free &= counts @ counts[[best]].toarray()[0] <= threshold * norms * norms[best] + 1e-12
        free[best] = False
    return picks


def pick_by_probability(
    counts: sparse.csr_array,
    group_words: np.ndarray,
    background: np.ndarray,
    costs: np.ndarray,
    room: int,
    balance: float = 0.5,
) -> list[Pick]:
    """Greedily take the row with the highest u log P(s | ϑ_g) - (1 - u) log P(s | θ0) (equations 4 and 5).

    After each pick, its words' probabilities in ϑ_g are squared and ϑ_g is renormalised, in logs.
    """
    if not 0 <= balance <= 1:
        raise ValueError(f"dgp's balance (u) must be between 0 and 1, not {balance}")
    counts = sparse.csr_array(counts, dtype=np.float64)
    log_group = np.log(np.maximum(np.asarray(group_words, dtype=np.float64), TINY))
    from_background = counts @ np.log(np.maximum(np.asarray(background, dtype=np.float64), TINY))
    free = counts.sum(1) > 0
    picks = []
    while (free := free & (costs <= room)).any():
        scores = balance * (counts @ log_group) - (1 - balance) * from_background
        best = int(np.where(free, scores, -np.inf).argmax())
        picks.append(Pick(best, float(scores[best])))
        room -= int(costs[best])
        free[best] = False
        used = counts[[best]].indices
        log_group[used] = np.maximum(2 * log_group[used], -1e300)  # a thousand doublings overflow even a log
        log_group -= special.logsumexp(log_group)
    return picks


def dsw(task: Task, threshold: float = 0.8) -> list[list[Pick]]:
    """Sentences by their mean discriminative word score."""
    scores = word_scores(_fitted(task, "dsw").group_words, task.against)
    return [
        _among(rows, pick_by_word_scores(task.counts[rows], own, task.costs[rows], task.limit.size, threshold))
        for rows, own in zip(task.candidates, scores, strict=True)
    ]


def dgp(task: Task, balance: float = 0.5) -> list[list[Pick]]:
    """Sentences by the difference of generative probabilities. A group named by `against` replaces the background."""
    fitted = _fitted(task, "dgp")
    summaries = []
    for group, rows in enumerate(task.candidates):
        other = fitted.background if task.against in (None, group) else fitted.group_words[task.against]
        own = fitted.group_words[group]
        picks = pick_by_probability(task.counts[rows], own, other, task.costs[rows], task.limit.size, balance)
        summaries.append(_among(rows, picks))
    return summaries


def _fitted(task: Task, method: str) -> Distributions:
    if task.distributions is None:
        raise ValueError(f"{method} needs a fitted model's distributions")
    return task.distributions


def _among(rows: np.ndarray, picks: list[Pick]) -> list[Pick]:
    return [Pick(int(rows[pick.sentence]), pick.score) for pick in picks]
