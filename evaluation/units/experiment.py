"""Run the ways of finding content units on labelled documents."""

from bisect import bisect
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
from scipy import sparse

from ...corpus.errors import InputError
from ...corpus.text import Analyzer
from ...inference.units.gibbs import sample_as_published
from ...inference.units.links import fit_links
from ...results.units import Place, Unit, links_of
from ...summarize.units.assemble import read_links, topic_members
from ...summarize.units.closest_pair import cosines
from ...summarize.units.collection import Collection
from ...summarize.units.text import feature_matrix, term_matrix
from .cases import GoldUnit, UnitCase
from .metrics import Link, Matching, link_counts, link_f1, match_topics, word_distributions

DEFAULT, PAPER, COSINE = "default", "paper", "tf-idf cosine"
THRESHOLDS = np.arange(1, 100) / 100
BANDS = (0.5, 0.7, 0.9)  # of a link's confidence
CLAIMS = ("link, under 0.5", "link, 0.5 to 0.7", "link, 0.7 to 0.9", "link, 0.9 or more", "only in", "perhaps only in")


@dataclass
class Outcome:
    """What one method found. A baseline has links only."""

    links: np.ndarray  # cases x (right, found, gold)
    matchings: list[list[Matching]] = field(default_factory=list)  # for each case, one an annotator
    threshold: float | None = None
    right_types: list[bool] = field(default_factory=list)  # for the units found with exactly the gold sentences
    # Cases x `CLAIMS` x (claims, those that the labels bear out, the sum of their confidences).
    claims: np.ndarray | None = None


class _Prepared:
    """A case's text, analysed once for all the methods."""

    def __init__(self, case: UnitCase, language: str, against_first: bool) -> None:
        self.case, self.against_first = case, against_first
        self.analyzer = Analyzer(language, "porter" if Analyzer(language).language == "en" else "snowball")
        self.collection = Collection(case.documents, self.analyzer)
        self.places = [(d, i) for d, document in enumerate(case.documents) for i in range(len(document))]
        self.gold_links = self.judged(links_of(unit.sentences for unit in case.gold))
        self.counts = term_matrix((text for document in case.documents for text in document), self.analyzer)
        if not self.counts.nnz:
            raise InputError(f"the documents of {case.name} have only stop words")

    @cached_property
    def pieces(self) -> sparse.csr_array:
        return feature_matrix(self.collection.sentences)

    def members(self, units: Iterable[Iterable[Place]]) -> np.ndarray:
        return np.array([[place in unit for place in self.places] for unit in map(set, units)])

    def match(self, gold: list[GoldUnit], found: np.ndarray, found_words: np.ndarray) -> Matching:
        members = self.members(unit.sentences for unit in gold)
        return match_topics(members, [unit.type for unit in gold], found, found_words, self.counts)

    def count(self, links: set[Link]) -> tuple[int, int, int]:
        return link_counts(self.judged(links), self.gold_links)

    def judged(self, links: set[Link]) -> set[Link]:
        return {link for link in links if not self.against_first or link[0][0] == 0}

    def claims(self, units: list[Unit]) -> np.ndarray:
        """`CLAIMS` x (claims, those that the labels bear out, the sum of their confidences)."""
        table, linked = np.zeros((len(CLAIMS), 3)), {place for link in self.gold_links for place in link}
        for unit in units:
            if unit.weight > 1:
                row = bisect(BANDS, unit.confidence)
                right = [link in self.gold_links for link in self.judged(links_of([unit.sentences]))]
            else:
                row, right = len(BANDS) + 1 + bool(unit.maybe), [place not in linked for place in unit.sentences]
            table[row] += len(right), sum(right), len(right) * unit.confidence
        return table


def evaluate_units(
    cases: Sequence[UnitCase], *, language: str = "en", seed: int = 0, against_first: bool = False
) -> dict[str, Outcome]:
    """The default, the published method with the gold number of topics, the baseline, and the ablations.

    With `against_first`, only links to each case's first document count, as where a summary was linked to its sources.
    """
    prepared = [_Prepared(case, language, against_first) for case in cases]
    return {
        DEFAULT: _default(prepared),
        PAPER: _published(prepared, seed),
        COSINE: _best_cosine(prepared, lambda case: case.counts),
        "word pieces, no model": _best_cosine(prepared, lambda case: case.pieces >= 1),
        "default, rates not learned": Outcome(_default(prepared, spread=0).links),
        "that without order": Outcome(_default(prepared, spread=0, order_prior=0, opening=1, context=0).links),
    }


def _default(cases: list[_Prepared], **arguments: Any) -> Outcome:
    links, matchings, right_types, claims = [], [], [], []
    for case in cases:
        fitted = fit_links(case.pieces, case.collection.offsets, arguments=arguments)
        units = read_links(case.collection, fitted.shared, fitted.whole).units
        links.append(case.count(links_of(unit.sentences for unit in units)))
        found = case.members(unit.sentences for unit in units)
        words = word_distributions(found, case.counts)
        matchings.append([case.match(gold, found, words) for gold in case.case.annotations.values()])
        claims.append(case.claims(units))
        right_types += _right_types(units, case.case.gold)
    return Outcome(np.array(links), matchings, right_types=right_types, claims=np.array(claims))


def _right_types(units: list[Unit], gold: list[GoldUnit]) -> list[bool]:
    types = {unit.sentences: unit.type for unit in gold if unit.type in ("copy", "similar", "clause")}
    return [types[places] == unit.type for unit in units if (places := frozenset(unit.sentences)) in types]


def _published(cases: list[_Prepared], seed: int) -> Outcome:
    links, matchings = [], []
    for case in cases:
        matchings.append(list[Matching]())
        for gold in case.case.annotations.values():
            sample = sample_as_published(case.counts, len(gold), seed)
            found = topic_members(sample.topic_shares, sample.topic_counts)
            matchings[-1].append(case.match(gold, found, sample.topic_words))
            if gold is case.case.gold:
                links.append(case.count(links_of([case.places[s] for s in np.flatnonzero(row)] for row in found)))
    return Outcome(np.array(links), matchings)


def _best_cosine(cases: list[_Prepared], features: Callable[[_Prepared], sparse.csr_array]) -> Outcome:
    """Link sentences whose cosine exceeds the threshold that is best for these very labels."""
    counts = np.zeros((len(THRESHOLDS), len(cases), 3), int)
    for number, case in enumerate(cases):
        owners, offsets = case.collection.owners, case.collection.offsets
        table = cosines(features(case))
        right = np.array([table[offsets[d] + i, offsets[e] + j] for (d, i), (e, j) in case.gold_links])
        is_judged = (owners[:, None] < owners) & ((owners[:, None] == 0) | (not case.against_first))
        for column, values in enumerate([right, table[is_judged]]):
            counts[:, number, column] = len(values) - np.sort(values).searchsorted(THRESHOLDS, side="right")
        counts[:, number, 2] = len(right)
    best = int(link_f1(counts).argmax())
    return Outcome(counts[best], threshold=float(THRESHOLDS[best]))
