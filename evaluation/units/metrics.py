"""The measures of content units: those of Hennig et al., and link F1."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations
from typing import NamedTuple

import numpy as np
from scipy import sparse, special

from ...results.units import Place, links_of
from ..significance import resampled_interval
from .cases import GoldUnit, UnitCase

Link = tuple[Place, Place]


class TopicScore(NamedTuple):
    """A gold topic against the found topic that it was matched with."""

    type: str
    gold: int
    found: int
    divergence: float
    precision: float
    recall: float
    f1: float


class Agreement(NamedTuple):
    """Between two annotators, on the cases that both labelled."""

    first: str
    second: str
    cases: int
    correlation: float | None  # Pearson's, of their numbers of topics; None where it is undefined
    full_matches: float  # the mean share of topics to which both gave exactly the same sentences
    link_f1: float


@dataclass(frozen=True)
class Matching:
    """Gold topics and found ones. `scores` are in order of divergence; unmatched topics have none."""

    divergences: np.ndarray  # gold x found
    scores: list[TopicScore]

    def diagonal(self) -> np.ndarray:
        """The divergences, with the matches along the diagonal: the paper's Figure 2."""
        rows, columns = ([score.gold for score in self.scores], [score.found for score in self.scores])
        rows += sorted(set(range(self.divergences.shape[0])) - set(rows))
        columns += sorted(set(range(self.divergences.shape[1])) - set(columns))
        return self.divergences[rows][:, columns]


def word_distributions(members: np.ndarray, counts: sparse.csr_array) -> np.ndarray:
    """Each topic's relative word frequencies in its sentences. `members` is topics x sentences."""
    totals = members.astype(float) @ counts
    totals[totals.sum(1) == 0] = 1  # sentences of stop words alone: any word is as likely
    return totals / totals.sum(1, keepdims=True)


def jensen_shannon(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """The divergence in bits, from 0 to 1, of every row of `first` with every row of `second`."""
    mixed = np.array([special.entr((row + second) / 2).sum(1) for row in first]).reshape(len(first), len(second))
    apart = (special.entr(first).sum(1)[:, None] + special.entr(second).sum(1)) / 2
    return np.clip((mixed - apart) / np.log(2), 0, 1)


def greedy_matches(divergences: np.ndarray) -> list[tuple[int, int]]:
    """Take the closest pair of topics that are both free, until one side has none left."""
    matches: dict[int, int] = {}
    taken: set[int] = set()
    for cell in np.argsort(divergences, axis=None, kind="stable").tolist():
        row, column = divmod(cell, divergences.shape[1])
        if row not in matches and column not in taken:
            matches[row] = column
            taken.add(column)
    return list(matches.items())


def match_topics(
    gold: np.ndarray, types: Sequence[str], found: np.ndarray, found_words: np.ndarray, counts: sparse.csr_array
) -> Matching:
    """Match by word distributions, then score each match's sentences. `gold` and `found` are topics x sentences."""
    divergences = jensen_shannon(word_distributions(gold, counts), found_words)
    scores = []
    for g, f in greedy_matches(divergences):
        both, wanted, given = (int(row.sum()) for row in (gold[g] & found[f], gold[g], found[f]))
        measures = both / max(given, 1), both / wanted, 2 * both / (wanted + given)
        scores.append(TopicScore(types[g], g, f, float(divergences[g, f]), *measures))
    return Matching(divergences, scores)


def link_counts(found: set[Link], gold: set[Link]) -> tuple[int, int, int]:
    """Right, found and gold links."""
    return len(found & gold), len(found), len(gold)


def link_f1(counts: np.ndarray) -> np.ndarray:
    """F1 pooled over cases, from an array of ... x cases x `link_counts`."""
    right, found, gold = np.moveaxis(counts.sum(-2), -1, 0)
    return np.where(found + gold > 0, 2 * right / np.maximum(found + gold, 1), 1.0)


def link_f1_interval(counts: np.ndarray, baseline: np.ndarray | None = None) -> tuple[float, float]:
    """A 95% bootstrap interval over the cases for link F1, or for its gain over a baseline on the same cases."""

    def statistic(cases: np.ndarray) -> np.ndarray:
        return link_f1(counts[cases]) - (0 if baseline is None else link_f1(baseline[cases]))

    return resampled_interval(np.arange(len(counts)), statistic, level=0.95, resamples=2000)


def agreement(cases: Sequence[UnitCase]) -> list[Agreement]:
    """The paper's two measures and link F1, for every two annotators who have a case in common."""
    result = []
    for first, second in combinations(dict.fromkeys(name for case in cases for name in case.annotations), 2):
        both = [case.annotations for case in cases if {first, second} <= case.annotations.keys()]
        if not both:
            continue
        topics = [(_topics(own[first]), _topics(own[second])) for own in both]
        sizes = np.array([(len(one), len(other)) for one, other in topics]).T
        correlation = float(np.corrcoef(sizes)[0, 1]) if sizes.std(1).all() else None
        matches = float(np.mean([2 * len(one & other) / (len(one) + len(other)) for one, other in topics]))
        links = np.array([link_counts(links_of(one), links_of(other)) for one, other in topics])
        result.append(Agreement(first, second, len(both), correlation, matches, float(link_f1(links))))
    return result


def _topics(units: list[GoldUnit]) -> set[frozenset[Place]]:
    return {unit.sentences for unit in units}
