"""Score a summary by the weight of the content units that it covers."""

from collections.abc import Sequence

import numpy as np

from ...results.units import SummaryScore, Unit
from .assemble import Collection
from .clusters import THRESHOLD, have_words_in_common
from .text import AnalyzedSentence

COVERING_SHARE = 0.4  # of a unit's marked pieces, that a summary's sentence must have


def score_summary(
    name: str, summary: Sequence[AnalyzedSentence], chances: np.ndarray, units: Sequence[Unit], collection: Collection
) -> SummaryScore:
    """`chances` links the summary's sentences (rows) to the collection's. A unit counts once, however often it is said.

    The score is the modified pyramid score: the ideal summary has as many units as the average document.
    """
    covered = [index for index, unit in enumerate(units) if _is_covered(unit, summary, chances, collection)]
    weights = np.sort([unit.weight for unit in units])[::-1]
    weight, total = sum(units[index].weight for index in covered), max(int(weights.sum()), 1)
    usual_size = total / (len(collection.offsets) - 1)
    ideal = np.interp(usual_size, np.arange(len(weights) + 1), np.cumsum([0, *weights]))
    return SummaryScore(name, covered, weight, round(weight / total, 4), round(min(1.0, weight / max(ideal, 1)), 4))


def _is_covered(unit: Unit, summary: Sequence[AnalyzedSentence], chances: np.ndarray, collection: Collection) -> bool:
    members = [collection.offsets[document] + sentence for document, sentence in unit.sentences]
    for row in np.flatnonzero(chances[:, members].mean(1) >= THRESHOLD).tolist():
        for member, spans in zip(members, unit.spans, strict=True):
            # A sentence may carry several units, so a link to it is not yet a link to this one.
            sentence = collection.sentences[member]
            words = [w for w in sentence.words if not spans or any(start <= w.start < end for start, end in spans)]
            pieces = set().union(*(word.pieces for word in words if word.is_telling))
            has_enough = len(pieces & summary[row].pieces) >= COVERING_SHARE * len(pieces)
            if has_enough and have_words_in_common(sentence, summary[row]):
                return True
    return False
