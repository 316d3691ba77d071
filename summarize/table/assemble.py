"""Put the comparison table together."""

from concurrent.futures import Future
from dataclasses import dataclass, replace

import numpy as np

from ...results.comparison import Aspect, Sentence
from ...results.evidence import EvidenceMatrix
from ...results.learned import Learned
from ..evidence.cells import concept_rows
from ..selection.claims import Claims
from ..selection.recipe import DEFAULT_RECIPE
from ..task import Task
from ..tokens import counted_words
from ..words.lists import Ranking
from ..words.scoring import TermScorer
from .rows import describe_rows, fill_rows


@dataclass(frozen=True)
class ComparisonTable:
    """The table's rows, with what the rest of a comparison needs to know of them."""

    rows: list[Aspect]
    matrix: EvidenceMatrix
    sentence_rows: np.ndarray | None  # for each of the corpus's sentences, an index into `row_names`, or -1
    row_names: list[str]  # those of `rows`, then those of any rows of sentences that concepts have displaced
    terms: list[np.ndarray]  # of each cell in a row of sentences
    notices: list[str]

    def labelled(self, sentence: Sentence) -> Sentence:
        """Return the sentence with the name of its row."""
        row = -1 if self.sentence_rows is None else self.sentence_rows[sentence.index]
        return replace(sentence, aspect=self.row_names[row] if row >= 0 else None)


def make_table(task: Task, learned: Learned, scoring: Future[tuple[TermScorer, list[Ranking]]]) -> ComparisonTable:
    """Make the rows of concepts and of sentences. Beside concepts, sentences fill the findings and any empty row.

    Args:
        task: The data to compare, and the candidates for quotes.
        learned: The sentences' aspects and the concepts' kinds.
        scoring: The terms' scorer, and each group's terms that may be listed. Rows of concepts need not wait for it.
    """
    corpus, aspects = task.corpus, learned.aspects
    claims = Claims(task, DEFAULT_RECIPE)
    rows, matrix = concept_rows(corpus, learned, task.design, task.against, task.subject, claims.quotes)
    if aspects is None:
        return ComparisonTable(rows, matrix, None, [], [], [])
    scorer, rankings = scoring.result()
    described, notices = describe_rows(scorer.index, aspects)
    order = [] if learned.kinds is None else learned.kinds.rows
    findings, without_entries = set(aspects.with_purpose("finding")), set(order) - {row.name for row in rows}
    shown = {
        row: aspect
        for row, aspect in described.items()
        if not rows or aspect.name in without_entries or findings & set(aspects.members[row])
    }
    # Beside concepts, these rows only quote: their words would be "median" and "improved", or other rows' entries.
    eligible = [
        terms[:0] if rows else terms[~scorer.index.made_of(terms, counted_words(corpus, name))]
        for name, (terms, _) in zip(corpus.groups, rankings, strict=True)
    ]
    filled, listed = fill_rows(shown, scorer, eligible, claims)
    table = sorted(rows + filled, key=lambda row: order.index(row.name) if row.name in order else len(order))
    names = list(dict.fromkeys(row.name for row in [*table, *described.values()]))
    places = np.full(len(aspects.members) + 1, -1)
    places[list(described)] = [names.index(row.name) for row in described.values()]
    return ComparisonTable(table, matrix, places[aspects.sentence_rows], names, listed, [] if rows else notices)
