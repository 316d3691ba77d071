"""With a query: the terms in which a group differs on that subject, beyond those in which it differs anyway."""

from typing import NamedTuple

import numpy as np

from ...results.separation import SIGNIFICANCE
from ..statistics.figures import Figures, TermStatistics
from ..statistics.q_values import benjamini_hochberg, upper_tail
from ..task import Task
from .evidence import Evidence
from .ranking import GATHERS, LEAST_RATIO, concentration, restating, usual_terms

USUAL = 10  # a group's first words, which a reader knows from the comparison without a query
USUAL_GATHERS = 2 * GATHERS  # "summary" goes with "evaluate" a little, as it does with most verbs
LEAST_DOCUMENTS = 3
WITHIN_PHRASE = 0.8  # of a word's uses


class _Gathering(NamedTuple):
    """The terms that some documents use on the subject."""

    terms: np.ndarray
    lifts: np.ndarray  # how many times as densely as off it
    p_values: np.ndarray  # the chance of as much in sentences taken at random


class SubjectEvidence(Evidence):
    """The terms of `whole`, counted only in the sentences on the task's subject.

    Those hold too few uses to test a whole vocabulary. So only the terms that belong to the subject are tested, and
    since they are chosen without looking at the groups, the q-values need allow for no others.
    """

    def __init__(self, task: Task, whole: Evidence) -> None:
        self.by_sentence, self.whole, self._task = whole.by_sentence, whole, task
        super().__init__(task.corpus, whole.phrases, task.against, task.subject, design=task.design, seed=task.seed)
        terms, lifts, p_values = self._gathering(task.design.weights > 0)
        self._tested = terms[(lifts >= GATHERS) & (p_values < SIGNIFICANCE)]
        self._tests = [
            TermStatistics(task.design, each.counts[:, self._tested], each.lengths, task.against, seed=task.seed)
            for each in (self, whole)
        ]
        self.ranked = [self._beyond(group, usual) for group, usual in enumerate(usual_terms(task, whole))]

    def figures(self, group: int, terms: np.ndarray) -> Figures:
        """Of terms in `ranked`."""
        here, everywhere = (test.figures(group, self._tested.searchsorted(terms)) for test in self._tests)
        return here.backed_by(everywhere)

    def _beyond(self, group: int, usual: np.ndarray) -> np.ndarray:
        """The group's terms that gather on the subject and firmly differ there, the most telling first."""
        terms, lifts, p_values = self._gathering((self.corpus.group_ids == group) & (self._task.design.weights > 0))
        # Some of a group's many words gather on any subject by chance, so this test too has a false discovery rate.
        marks = (self.statistics.ratio(group, terms).score > 0) & ~restating(self._task, self, group)[terms]
        terms, lifts, q_values = terms[marks], lifts[marks], benjamini_hochberg(p_values[marks], marks.sum())
        kept = (q_values < SIGNIFICANCE) & (lifts >= GATHERS) & np.isin(terms, self._tested)
        terms, lifts = terms[kept], lifts[kept]
        if not len(terms):
            return terms
        figures = self.figures(group, terms)
        kept = (figures.q_value < SIGNIFICANCE) & (figures.low > 0) & self._are_news(group, terms, lifts, usual)
        order = np.argsort(-np.sqrt(figures.documents) * figures.low * np.log(lifts), kind="stable")
        return self._without_parts({int(terms[place]): figures.uses[place] for place in order[kept[order]]})

    def _without_parts(self, uses: dict[int, int]) -> np.ndarray:
        """A phrase stands for a word that hardly occurs outside it, unless the word is a name such as "MPQA"."""
        pairs = ((word, term) for term in uses for word in self.phrase(term) if word != term and word in uses)
        parts = sorted({word for word, term in pairs if uses[term] >= WITHIN_PHRASE * uses[word]})
        plain = {word for word, its in zip(parts, self.spellings(parts), strict=True) if its.written[1:].islower()}
        return np.array([term for term in uses if term not in plain], np.int64)

    def _are_news(self, group: int, terms: np.ndarray, lifts: np.ndarray, usual: np.ndarray) -> np.ndarray:
        """A usual word must gather strongly. A phrase with one needs another word that differs: not "WSD systems"."""
        words = np.arange(len(self.corpus.vocabulary))
        differing = set(words[self.statistics.ratio(group, words).score >= np.log(LEAST_RATIO)].tolist())
        stale = set(usual[usual < len(words)][:USUAL].tolist()) - set(terms[lifts >= USUAL_GATHERS].tolist())
        parts = (set(self.phrase(term)) for term in terms)
        return np.array([not own & stale or bool((own - stale) & differing) for own in parts], bool)

    def _gathering(self, documents: np.ndarray) -> _Gathering:
        """A document votes with the share of its uses that are on the subject, so one long paper decides nothing."""
        inside, everywhere = self.counts[documents], self.whole.counts[documents]
        share = self.lengths[documents].sum() / max(self.whole.lengths[documents].sum(), 1)
        terms = np.flatnonzero(((inside > 0).sum(0) >= LEAST_DOCUMENTS) & (share < 1))
        inside, everywhere = inside[:, terms], everywhere[:, terms]
        held = concentration(inside, everywhere, share) * share
        each_use, spread = everywhere.astype(np.float64).power(-1), share * (1 - share)
        excess = inside.multiply(each_use).sum(0) - share * (everywhere > 0).sum(0)
        p_values = upper_tail(excess, spread * each_use.sum(0), spread * (1 - 2 * share) * each_use.power(2).sum(0))
        return _Gathering(terms, held / (1 - held) * (1 - share) / max(share, 1e-12), p_values)
