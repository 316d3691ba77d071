"""Score a summary by how much it states of each content unit, with heavier units counting more.

This automates the modified pyramid score (Nenkova, Passonneau and McKeown, 2007), with partial credit for each word.
"""

from collections import Counter
from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from ...results.units import SummaryScore, Unit
from .assertions import find_unasserted
from .collection import Collection
from .disagreement import find_disputes
from .text import AnalyzedSentence, Token, likeness

LIKE_WORD = 0.7  # the credit for a synonym, or for a word that begins alike
CONTEXT = 0.4  # the part of a word's credit that depends on finding its neighbours in the same sentence
REACH = 3.0  # keywords, over which a neighbour's influence falls by a factor of e
PAIR_WEIGHT = 0.3  # of two adjacent words, beside a keywords's 1
SAME_SENTENCE = 0.75  # the likeness from which one reversed word denies a whole sentence
COVERED = 0.5  # of a unit's weight


class Pyramid:
    """The weight of each word of the documents. A fact that three documents state is there three times."""

    def __init__(self, collection: Collection, units: Sequence[Unit]) -> None:
        self.collection, self.units = collection, units
        uses = Counter(
            (owner, word.stem)
            for owner, sentence in zip(collection.owners, collection.sentences, strict=True)
            for word in sentence.keywords
        )
        # A word that a document repeats is its theme, and says less about any one fact.
        self.weights = [
            np.array(
                [PAIR_WEIGHT * (n > 0) + w.is_keyword / max(uses[owner, w.stem], 1) for n, w in enumerate(s.words)]
            )
            for owner, s in zip(collection.owners, collection.sentences, strict=True)
        ]
        self.parts = [
            [
                (index := collection.index(place), _marked(collection.sentences[index], spans, unit))
                for place, spans in own
            ]
            for unit in units
            for own in [zip(unit.sentences, unit.spans, strict=True)]
        ]
        tiers = [np.ones(len(weights)) for weights in self.weights]
        for unit, parts in zip(units, self.parts, strict=True):
            for index, marked in parts:
                tiers[index][marked] = np.maximum(tiers[index][marked], unit.weight)
        # The ideal summary is as long as the average document, and says the heaviest things once each.
        weights, tier = np.concatenate(self.weights), np.concatenate(tiers)
        order, self.total = np.argsort(-tier), max(float(weights.sum()), 1e-9)
        usual = self.total / (len(collection.offsets) - 1)
        self.ideal = (
            max(float(np.interp(usual, np.cumsum((weights / tier)[order]), np.cumsum(weights[order]))), 1e-9)
            if len(weights)
            else 1
        )

    def score(self, name: str, summary: Sequence[AnalyzedSentence]) -> SummaryScore:
        """Score a summary. Saying a thing twice gains nothing, and one document's wording of a unit counts for all."""
        gains = [_gains(*each, summary) for each in zip(self.collection.sentences, self.weights, strict=True)]
        credits = [
            max(gains[index][marked].sum() / max(self.weights[index][marked].sum(), 1e-9) for index, marked in parts)
            for parts in self.parts
        ]
        for credit, parts in zip(credits, self.parts, strict=True):
            for index, marked in parts:
                if (missing := credit * self.weights[index][marked].sum() - gains[index][marked].sum()) > 1e-9:
                    room = (self.weights[index] - gains[index]) * marked
                    gains[index] += room * missing / room.sum()
        stated = sum(float(gain.sum()) for gain in gains)
        covered = [index for index, credit in enumerate(credits) if credit >= COVERED]
        weight = sum(self.units[index].weight for index in covered)
        return SummaryScore(
            name, covered, weight, round(stated / self.total, 4), round(min(1.0, stated / self.ideal), 4)
        )


def _marked(sentence: AnalyzedSentence, spans: list[tuple[int, int]], unit: Unit) -> np.ndarray:
    """The words that state the unit."""
    is_whole = unit.type != "clause" or not spans
    return np.array(
        [is_whole or any(start <= word.start < end for start, end in spans) for word in sentence.words], bool
    )


def _gains(sentence: AnalyzedSentence, weights: np.ndarray, summary: Sequence[AnalyzedSentence]) -> np.ndarray:
    """Return how much of each word's weight the summary earns."""
    words, gains = sentence.words, np.zeros(len(weights))
    near = [
        other for other in summary if not sentence.features.isdisjoint(other.features) or sentence.senses & other.senses
    ]
    near = [other for other in near if not _denies(other, sentence)]
    if not near:
        return gains
    gains[1:] = [
        PAIR_WEIGHT * any(pair in other.stem_pairs for other in near) for pair in pairwise(w.stem for w in words)
    ]
    if telling := [n for n, word in enumerate(words) if word.is_keyword]:
        found = np.array([[_credit(words[n], other) for n in telling] for other in near])
        own, places = weights[telling] - PAIR_WEIGHT * (np.array(telling) > 0), np.arange(len(telling))
        influence = np.exp(-abs(places[:, None] - places) / REACH) * (places[:, None] != places) * own[:, None] + 1e-9
        gains[telling] += own * (found * (1 - CONTEXT + CONTEXT * found @ influence / influence.sum(0))).max(0)
    return gains


def _credit(word: Token, sentence: AnalyzedSentence) -> float:
    return 1.0 if word.stem in sentence.stems else LIKE_WORD * sentence.has(word)


def _denies(one: AnalyzedSentence, other: AnalyzedSentence) -> bool:
    """Whether it is much the same sentence, but negated, reversed or only supposed."""
    if likeness(one, other) < SAME_SENTENCE:
        return False
    is_reversed = not {"negation", "opposite"}.isdisjoint(find_disputes(one, other))
    return is_reversed or bool(find_unasserted([one, other]))
