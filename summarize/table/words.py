"""The words and phrases that mark a group in one row of the table."""

import itertools
import re

import numpy as np
from scipy import sparse

from ...results.comparison import Word
from ...results.separation import SIGNIFICANCE
from ..statistics.figures import TermStatistics
from ..statistics.rates import split_by_group
from ..task import Task
from ..words.evidence import Evidence
from ..words.on_subject import SubjectEvidence
from ..words.ranking import GATHERS, LEAST_RATIO, concentration, restating, whole_terms

CELL_WORDS = 6
FEW_UNITS = 40  # beyond it, shuffling for each row costs much and finds little more
NAMES_COUNT = 2  # times as much as other words: a name is what a reader can look up
BURSTY = 0.75  # of the typical dispersion. Words that name something recur in a document; "permit" and "kept" do not
ABSORBED = (0.5, 0.8)  # the share of its uses from which a phrase stands for a word, and for a name


def cell_words(
    task: Task, evidence: Evidence, by_row: list[sparse.csr_array], groups_differ: bool
) -> list[list[dict[int, Word]]]:
    """Rows x groups: each cell's terms with their figures. `by_row` has each row's documents x terms counts.

    A term must be used there more than by the other groups, and more than by the same documents elsewhere: what a
    group says everywhere is in no cell. Unless the groups are shown to differ, only firm words are listed.
    With a query, cells take only firm terms that the subject adds.
    """
    size, groups = len(task.corpus.vocabulary), split_by_group(task.corpus.group_ids, len(task.corpus.groups))
    lengths = [counts[:, :size].sum(1) for counts in by_row]
    statistics = [
        TermStatistics(task.design, *each, task.against, seed=task.seed, few=FEW_UNITS)
        for each in zip(by_row, lengths, strict=True)
    ]
    asked = evidence if isinstance(evidence, SubjectEvidence) else None
    at_large, shortlists = evidence if asked is None else asked.whole, []
    for group, documents in enumerate(groups):
        whole, total = at_large.counts[documents], max(at_large.lengths[documents].sum(), 1)
        lifts = (
            concentration(counts[documents], whole, own[documents].sum() / total)
            for counts, own in zip(by_row, lengths, strict=True)
        )
        scores = np.stack(
            [_scores(row, evidence.statistics, group, lift) for row, lift in zip(statistics, lifts, strict=True)]
        )
        scores[:, restating(task, evidence, group)] = 0
        if asked is not None:
            scores *= np.isin(np.arange(scores.shape[1]), asked.ranked[group])
        scores *= scores == scores.max(0)
        best = np.argsort(-scores, axis=1, kind="stable")[:, : 2 * NAMES_COUNT * CELL_WORDS]
        shortlists.append([(terms[own[terms] > 0], own) for terms, own in zip(best, scores, strict=True)])
    evidence.spellings(term for column in shortlists for terms, _ in column for term in terms)
    cells: list[list[dict[int, Word]]] = [[] for _ in by_row]
    for group, column in enumerate(shortlists):
        for row, its, (terms, scores) in zip(cells, statistics, column, strict=True):
            is_name = np.array([spelling.is_name for spelling in evidence.spellings(terms)], bool)
            terms = whole_terms(
                evidence, terms[np.argsort(-scores[terms] * np.where(is_name, NAMES_COUNT, 1), kind="stable")]
            )
            sound = _sound(evidence, its, group, terms, groups_differ and asked is None)
            row.append(_without_overlaps(evidence, sound))
    return cells


def _scores(row: TermStatistics, overall: TermStatistics, group: int, lifts: np.ndarray) -> np.ndarray:
    """√documents x the log ratio to the other groups x how much the term gathers in this row.

    The ratio is the mean of that in the row and that in all sentences, which has more documents behind it.
    """
    terms, scores = row.observed.used(group), np.zeros(len(lifts))
    documents = row.observed.tally(group, terms).documents
    terms, documents = (each[(documents >= 2) & (lifts[terms] >= GATHERS)] for each in (terms, documents))
    if len(terms):
        ratios = [each.ratio(group, terms) for each in (row, overall)]
        here, everywhere = (each.score.clip(0) ** 3 / (each.score**2 + 4 * each.error**2) for each in ratios)
        is_marked = ratios[0].score >= np.log(LEAST_RATIO)
        scores[terms] = is_marked * np.sqrt((documents - 1) * np.log(lifts[terms])) * (here + everywhere)
    return scores


def _sound(
    evidence: Evidence, row: TermStatistics, group: int, terms: np.ndarray, groups_differ: bool
) -> dict[int, Word]:
    """The terms that are firm, in this row or in all sentences, and those that name something rare in other groups."""
    everywhere = evidence.figures(group, terms)
    here = row.figures(group, terms).backed_by(everywhere)
    is_firm, is_likely = here.q_value < SIGNIFICANCE, groups_differ & (everywhere.low >= np.log(LEAST_RATIO))
    spellings, rates = evidence.spellings(terms), evidence.rates
    is_plain = (terms < len(evidence.corpus.vocabulary)) & ~np.array([each.is_name for each in spellings], bool)
    is_likely &= ~is_plain | (rates.dispersion[terms] >= BURSTY * rates.typical_dispersion)
    words = here.words(spelling.written for spelling in spellings)
    return dict(itertools.compress(zip(terms.tolist(), words, strict=True), (here.low > 0) & (is_firm | is_likely)))


def _without_overlaps(evidence: Evidence, words: dict[int, Word]) -> dict[int, Word]:
    """The first few that share no name and are no part of each other. A phrase replaces a word that it mostly holds."""
    parts = {term: set(evidence.phrase(term)) for term in words}
    names = {term: set(re.findall(r"\w*[A-Z]\w*", word.word)) for term, word in words.items()}

    def overlap(one: int, other: int) -> bool:
        is_part = len(parts[one] & parts[other]) >= min(2, len(parts[one]), len(parts[other]))
        return is_part or bool(names[one] and names[one] == names[other])

    kept: dict[int, Word] = {}
    for term, word in words.items():
        longer = [other for other in words if parts[other] > parts[term]]
        least = ABSORBED[word.word != word.word.lower()] * (word.uses or 0)
        term = next((other for other in longer if (words[other].uses or 0) >= least), term)
        if len(kept) < CELL_WORDS and not any(overlap(term, other) for other in kept):
            kept[term] = words[term]
    return kept
