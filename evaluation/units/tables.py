"""The evaluation of content units as tables."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from ...results.units import UNIT_TYPES
from ..significance import resampled_interval
from ..tables import Cell, Figure, Table
from .cases import UnitCase
from .experiment import CLAIMS, COSINE, DEFAULT, Outcome
from .metrics import Matching, TopicScore, agreement, link_f1, link_f1_interval


def unit_tables(cases: Sequence[UnitCase], outcomes: dict[str, Outcome], per_topic: bool = False) -> list[Table]:
    """The tables that have something to show."""
    tables = [_link_table(cases, outcomes), _claim_table(outcomes[DEFAULT]), _topic_table(cases, outcomes)]
    tables += [_agreement_table(cases), *([_match_table(cases, outcomes)] if per_topic else [])]
    return [table for table in tables if table.rows]


def gold_types(cases: Sequence[UnitCase]) -> list[str]:
    """The types in use: the paper's in its order, then any others."""
    used = {unit.type for case in cases for units in case.annotations.values() for unit in units}
    return [*(kind for kind in UNIT_TYPES if kind in used), *sorted(used - set(UNIT_TYPES))]


def type_counts(cases: Sequence[UnitCase]) -> np.ndarray:
    """Cases x `gold_types`: the number of gold topics, averaged over annotators."""
    counted = [Counter(unit.type for units in case.annotations.values() for unit in units) for case in cases]
    counts = np.array([[own[kind] for kind in gold_types(cases)] for own in counted])
    return counts / np.array([len(case.annotations) for case in cases])[:, None]


def case_means(outcome: Outcome) -> np.ndarray:
    """Cases x (precision, recall, F1), averaged over matched topics and then annotators, as in the paper."""
    return np.array([np.mean([_means(matching.scores) for matching in own], axis=0) for own in outcome.matchings])


def type_means(outcome: Outcome, kind: str) -> np.ndarray:
    """Precision, recall and F1 over all matched topics of one type; NaN if there is none."""
    return _means([score for matching in _all(outcome) for score in matching.scores if score.type == kind])


def _all(outcome: Outcome) -> list[Matching]:
    return [matching for own in outcome.matchings for matching in own]


def _means(scores: list[TopicScore]) -> np.ndarray:
    return np.mean([(s.precision, s.recall, s.f1) for s in scores], axis=0) if scores else np.full(3, np.nan)


def _figures(values: np.ndarray) -> list[Cell]:
    return [None if np.isnan(value) else Figure(float(value)) for value in values]


def _link_table(cases: Sequence[UnitCase], outcomes: dict[str, Outcome]) -> Table:
    baseline = outcomes[COSINE].links
    rows: list[list[Cell]] = []
    for name, outcome in outcomes.items():
        (right, found, gold), f1 = outcome.links.sum(0), float(link_f1(outcome.links))
        gain = Figure(f1 - float(link_f1(baseline)), 3, None, *link_f1_interval(outcome.links, baseline))
        measures = np.array([right / max(found, 1), right / max(gold, 1), f1, *link_f1_interval(outcome.links)])
        threshold = None if outcome.threshold is None else Figure(outcome.threshold, 2)
        rows.append([name, *_figures(measures), None if name == COSINE else gain, threshold])
    note = (
        f"{len(cases)} sets of documents, {baseline[:, 2].sum():,} gold links. Low and High bound a 95% bootstrap "
        "interval of F1 over the sets. The paper's method is told the gold number of topics, and each cosine gets "
        "the threshold that is best for these labels."
    )
    columns = ["Method", "Precision", "Recall", "F1", "Low", "High", "Gain over tf-idf", "Threshold"]
    return Table("links", "Links between sentences", columns, rows, note)


def _claim_table(outcome: Outcome) -> Table:
    rows: list[list[Cell]] = []
    for name, counts in zip(CLAIMS, [] if outcome.claims is None else outcome.claims.swapaxes(0, 1), strict=False):

        def share(cases: np.ndarray, counts: np.ndarray = counts) -> np.ndarray:
            return counts[cases, 1].sum(-1) / np.maximum(counts[cases, 0].sum(-1), 1)

        claims, right, confidence = counts.sum(0)
        if claims:
            low, high = resampled_interval(np.arange(len(counts)), share, level=0.95, resamples=2000)
            rows.append([name, int(claims), *(Figure(x, 2) for x in (confidence / claims, right / claims, low, high))])
    note = "The default's claims, by their confidence. A sentence is rightly in one document if no gold link has it."
    columns = ["Claim", "Made", "Confidence", "Right", "Low", "High"]
    return Table("claims", "Confidence against the labels", columns, rows, note)


def _topic_table(cases: Sequence[UnitCase], outcomes: dict[str, Outcome]) -> Table:
    totals = Counter(unit.type for case in cases for units in case.annotations.values() for unit in units)
    rows: list[list[Cell]] = []
    for name, outcome in outcomes.items():
        matched = Counter(score.type for matching in _all(outcome) for score in matching.scores)
        if outcome.matchings:
            rows.append([name, "all", totals.total(), matched.total(), *_figures(case_means(outcome).mean(0))])
            for kind in gold_types(cases):
                rows.append([name, kind, totals[kind], matched[kind], *_figures(type_means(outcome, kind))])
    note = "The paper's measure. It ignores unmatched topics and counts one-sentence topics, so it is above link F1."
    if right := outcomes[DEFAULT].right_types:
        note += f" Of the {len(right)} shared units that the default found exactly, {sum(right)} have the gold type."
    columns = ["Method", "Type", "Gold topics", "Matched", "Precision", "Recall", "F1"]
    return Table("topics", "Topics, matched by Jensen-Shannon divergence", columns, rows, note)


def _agreement_table(cases: Sequence[UnitCase]) -> Table:
    rows: list[list[Cell]] = [
        [first, second, count, *_figures(np.array(measures, float))]
        for first, second, count, *measures in agreement(cases)
    ]
    columns = ["Annotator", "With", "Sets", "Correlation of topic counts", "Full matches", "Link F1"]
    return Table("agreement", "Agreement between annotators", columns, rows)


def _match_table(cases: Sequence[UnitCase], outcomes: dict[str, Outcome]) -> Table:
    rows: list[list[Cell]] = [
        [name, case.name, annotator, score.gold, score.type, *_figures(np.array(score[3:]))]
        for name, outcome in outcomes.items()
        for case, own in zip(cases, outcome.matchings, strict=False)
        for annotator, matching in zip(case.annotations, own, strict=True)
        for score in matching.scores
    ]
    columns = ["Method", "Set", "Annotator", "Gold topic", "Type", "Divergence", "Precision", "Recall", "F1"]
    return Table("matches", "Each matched topic", columns, rows)
