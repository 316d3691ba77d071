"""How well a sentence speaks for its group in one aspect. The table's quotes and the default summary both ask this."""

from collections.abc import Iterator
from functools import cache, partial

import numpy as np
from scipy import sparse

from ..statistics.design import summing
from ..task import Task
from .standalone import DANGLING, quotable, standalone_in

ACCOUNT_WORDS = 60  # a document's use of a word counts as the chance that so many of its counted words hold it
ON_SUBJECT = 0.85  # a sentence that has more of its group's words than this share of the others needs no more
RESTATED = 0.1  # for a full paper's abstract and conclusions: its body makes the same claims with their particulars
MAIN_CLAIMS = 8  # a paper makes these first, and then goes into details: after so many of a kind, one counts half
UNCUED = 0.4  # for a sentence with no cue word; one with two or more is not marked down
SOUND = 0.3  # a summary takes only sentences that stand alone better than this; a cell may have no other
_FAINT = 0.05  # a smaller chance of an aspect is not worth counting
_JUDGED = 400  # the most sentences read for one choice


class Claims:
    """Three factors: that a sentence has the aspect, that it is on its group's subject, and that it stands alone."""

    def __init__(self, task: Task) -> None:
        assert task.aspects is not None
        self.task, self.aspects = task, task.aspects
        self.alone = cache(partial(standalone_in, task.corpus, judge=quotable))
        self.group_words = cache(partial(_group_words, task))

    def strengths(self, group: int, aspects: list[int], focus: float) -> np.ndarray:
        """The first two factors, for each of the group's candidates. `focus` is the power of the second."""
        rows, restates = self.task.candidates[group], self.aspects.restates
        sure = np.maximum(self.aspects.log_odds(rows, aspects) + 1, 0) * self.cued(rows, aspects)
        own = self.aspects.probabilities[rows][:, aspects].sum(1, dtype=np.float64) * ~restates[rows]
        documents, earlier = self.task.corpus.sentences.document[rows], np.cumsum(own) - own
        earlier -= earlier[documents.searchsorted(documents)]
        prominence = np.where(restates[rows], RESTATED, 1) / (1 + (earlier / MAIN_CLAIMS) ** 2)
        return sure * prominence * self.on_subject(group, *aspects) ** focus

    def on_subject(self, group: int, *aspects: int) -> np.ndarray:
        """From 0 to 1: how much each candidate holds of the words that mark its group in these aspects, or in any."""
        held = self.group_words(*aspects)[group] + 1e-3
        return np.minimum(held / np.quantile(held, ON_SUBJECT), 1) if len(held) else held

    def cued(self, rows: np.ndarray, aspects: list[int]) -> np.ndarray:
        """A sentence may have an aspect from its neighbours alone. Read by itself, it needs words that say so."""
        return UNCUED ** (1 - np.minimum(self.aspects.cues[rows][:, aspects].max(1), 2) / 2)

    def best(self, rows: np.ndarray, scores: np.ndarray, least: float = DANGLING) -> int | None:
        """The place of the highest score once the third factor is in. Only sentences that could win are read."""
        winner, highest = None, 0.0
        for place in np.argsort(-scores, kind="stable")[:_JUDGED].tolist():
            if scores[place] <= highest:
                break
            if (alone := self.alone(int(rows[place]))) > least and scores[place] * alone > highest:
                winner, highest = place, scores[place] * alone
        return winner


def _group_words(task: Task, *aspects: int) -> list[np.ndarray]:
    """For each group's candidates, the weights of their words, as found in these aspects and on a query's subject."""
    assert task.aspects is not None
    owners = task.corpus.sentences.document
    shares = task.aspects.probabilities[:, aspects].sum(1, dtype=np.float64) if aspects else np.ones(len(owners))
    shares *= shares > _FAINT
    if task.subject is not None:
        shares *= np.bincount(task.subject, minlength=len(owners))
    counts = summing(owners, task.corpus.counts.shape[0], shares) @ task.counts
    return [
        (task.counts[rows] > 0) @ own for rows, own in zip(task.candidates, _word_weights(task, counts), strict=True)
    ]


def _word_weights(task: Task, counts: sparse.csr_array) -> Iterator[np.ndarray]:
    """For each group, every word's part in the divergence of its documents from the others' (p log p/q)."""
    design = task.design
    scale = np.minimum(ACCOUNT_WORDS / np.maximum(counts.sum(1), 1), 2)
    chances = -np.expm1(-counts.data * np.repeat(scale, np.diff(counts.indptr)))
    add = summing(design.group_ids, design.num_groups, design.weights)
    used, squares = (
        add @ sparse.csr_array((x, counts.indices, counts.indptr), counts.shape) for x in (chances, chances**2)
    )
    sizes, overall = np.maximum(add.sum(1), 1), used.sum(0)
    for group, size in enumerate(sizes):
        own, others = used[[group]].sum(0), task.others(group)
        theirs = used[others].sum(0) if len(others) == 1 else (overall - own).clip(0)
        own = (own - squares[[group]].sum(0) / np.maximum(own, 1e-12)).clip(0) / size  # one document is no witness
        yield own * np.log((own + 1 / size) / (theirs / sizes[others].sum() + 1 / size)).clip(0)
