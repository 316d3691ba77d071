"""Score a summary by how much it states of each content unit, with heavier units counting more.

This automates the modified pyramid score (Nenkova, Passonneau and McKeown, 2007), with partial credit for each word.
"""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from ...results.units import SummaryScore, Unit
from .assertions import find_unasserted
from .collection import Collection
from .disagreement import find_disputes
from .text import AnalyzedSentence, likeness

PAIR_WEIGHT = 0.3  # of two adjacent words, beside a keyword's 1
SAME_SENTENCE = 0.75  # the likeness from which one reversed word denies a whole sentence


class Pyramid:
    """The weight of each word of the documents. A fact that three documents state is there three times."""

    def __init__(self, collection: Collection, units: Sequence[Unit]) -> None:
        self.sentences, self.units = collection.sentences, units
        self.weights = np.array(
            [PAIR_WEIGHT * (n > 0) + w.is_keyword for s in self.sentences for n, w in enumerate(s.words)]
        )
        starts = np.cumsum([0, *(len(sentence.words) for sentence in self.sentences)])
        self.wordings: list[list[np.ndarray]] = []  # for each unit and each of its sentences, the words that state it
        tiers = np.ones(len(self.weights))
        for unit in units:
            self.wordings.append([])
            for index, spans in zip(map(collection.index, unit.sentences), unit.spans, strict=True):
                is_whole, words = unit.type != "clause" or not spans, self.sentences[index].words
                own = starts[index] + np.flatnonzero(
                    [is_whole or any(a <= w.start < b for a, b in spans) for w in words]
                )
                tiers[own] = np.maximum(tiers[own], unit.weight)
                self.wordings[-1].append(own)
        # The ideal summary is as long as the average document, and says the heaviest things once each.
        order, self.total = np.argsort(-tiers), max(self.weights.sum(), 1e-9)
        lengths, earned = (np.cumsum([0, *values[order]]) for values in (self.weights / tiers, self.weights))
        self.ideal = max(np.interp(self.total / (len(collection.offsets) - 1), lengths, earned), 1e-9)

    def score(self, name: str, summary: Sequence[AnalyzedSentence]) -> SummaryScore:
        """Score a summary. Saying a thing twice gains nothing, and one document's wording of a unit counts for all."""
        gains = np.concatenate([_gains(sentence, summary) for sentence in self.sentences])
        shared, covered = np.zeros(len(gains)), []
        for number, wordings in enumerate(self.wordings):
            credit = max(gains[own].sum() / max(self.weights[own].sum(), 1e-9) for own in wordings)
            covered += [number] if credit >= 0.5 else []
            for own in wordings:
                shared[own] = np.maximum(shared[own], credit * self.weights[own])
        stated = np.where(shared > 0, shared, gains).sum()
        coverage, score = (round(float(share), 4) for share in (stated / self.total, min(stated / self.ideal, 1)))
        return SummaryScore(name, covered, sum(self.units[number].weight for number in covered), coverage, score)


def _gains(sentence: AnalyzedSentence, summary: Sequence[AnalyzedSentence]) -> np.ndarray:
    """Return how much of each word's weight the summary earns.

    A keyword earns half for being in one of its sentences, and the rest as far as the other keywords are there too.
    """
    words, gains = sentence.words, np.zeros(len(sentence.words))
    if stating := [other for other in summary if not _denies(other, sentence)]:
        found = np.array([[word.is_keyword and other.has(word) for word in words] for other in stating])
        gains += (found * (1 + found.sum(1, keepdims=True) / max(len(sentence.keywords), 1)) / 2).max(0)
        pairs = pairwise(word.stem for word in words)
        gains[1:] += [PAIR_WEIGHT * any(pair in other.stem_pairs for other in stating) for pair in pairs]
    return gains


def _denies(one: AnalyzedSentence, other: AnalyzedSentence) -> bool:
    """Whether it is much the same sentence, but negated, reversed or only supposed."""
    if likeness(one, other) < SAME_SENTENCE:
        return False
    is_reversed = not {"negation", "opposite"}.isdisjoint(find_disputes(one, other))
    return is_reversed or bool(find_unasserted([one, other]))
