"""What the groups share: sentences made of the words that all of them use."""

from functools import partial

import numpy as np

from ..task import Pick, Task
from .coverage import reading_order
from .greedy import Greedy, Objective
from .standalone import quotable, standalone_in

SHARE_OF_LIMIT = 0.3
LEAST_WORDS = 35
PURITY = 4  # the power of the share of a sentence's words that the groups have in common
SAME_GROUP = 0.5  # the factor for each sentence that was already taken from the same group


def shared_sentences(task: Task, words: np.ndarray, scores: np.ndarray, taken: list[int]) -> list[Pick]:
    """Return a short summary that covers the shared words.

    Args:
        task: The groups' candidates and limit.
        words: The shared words, as vocabulary indices.
        scores: What each of them is worth.
        taken: The sentences of the groups' own summaries, which are left out.
    """
    corpus, limit, rows = task.corpus, task.limit, np.sort(np.concatenate(task.candidates))
    rows = rows[~np.isin(rows, taken)]
    values = np.zeros(len(corpus.vocabulary))
    values[words] = np.sqrt(scores)
    counts = task.counts[rows]
    relevance = (counts @ (values > 0) / counts.sum(1).clip(1)) ** PURITY / (task.lengths[rows] + LEAST_WORDS)
    # Nothing but its place tells a general statement from a detail in common words.
    owners = corpus.sentences.document
    relevance /= np.sqrt(1 + rows - owners.searchsorted(owners[rows]))
    objective = Objective(counts, lambda used: values[used, None])
    quality = partial(standalone_in, corpus, judge=quotable)
    greedy = Greedy(task, rows, objective, task.costs[rows], quality, SAME_GROUP, corpus.group_ids)
    budget = max(round(SHARE_OF_LIMIT * limit.size), min(LEAST_WORDS, limit.size) if limit.unit == "words" else 1)
    chosen = greedy.select(relevance, budget, slack=(budget - 1) / 5 * (limit.unit == "words"))
    scores = (objective.alone * relevance)[rows.searchsorted(chosen)]
    return reading_order(task, list(map(Pick, chosen, scores.tolist())))
