"""The table's rows: their names, and in each cell the group's share, words and quotes."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from ...results.aspects import SentenceAspects
from ...results.comparison import Aspect, Cell, Word
from ..quotes import quote
from ..selection.claims import Claims
from ..selection.search import repeats_of
from ..task import Task
from ..words.evidence import Evidence
from .words import cell_words

CELL_QUOTES = 2
ROW_WORDS, NAMING_WORDS = 8, 3
LEAST_SENTENCES = 2  # a group, on average; a row with fewer is left out
CUED_SHARE = 0.1  # of a named row's sentences
LEARNED_SHARE = 0.25  # of an even share
BEST_LENGTH = 25  # words; a cell is small, and a short sentence says little
ILLUSTRATES = 1.0  # what a quote gains by holding the cell's first word; later words add less


@dataclass(frozen=True)
class Table:
    rows: list[Aspect]
    sentence_rows: np.ndarray | None  # for each of the corpus's sentences, an index into `rows`, or -1
    terms: dict[int, str]  # all that its cells list
    notices: list[str]


def make_table(task: Task, evidence: Evidence, claims: Claims, groups_differ: bool) -> Table:
    corpus, aspects = task.corpus, claims.aspects
    counted = np.arange(len(corpus.sentences)) if task.subject is None else task.subject
    members = [counted[aspects.sentence_rows[counted] == row] for row in range(len(aspects.members))]
    by_row = [evidence.counts_in(sentences) for sentences in members]
    whole_rows = (evidence.counts_in(np.flatnonzero(aspects.sentence_rows == row)) for row in range(len(members)))
    about = _row_words(evidence, by_row if task.subject is None else list(whole_rows))  # a query renames no row
    names = [
        aspects.rows[own[0]] or ", ".join(words[:NAMING_WORDS])
        for own, words in zip(aspects.members, about, strict=True)
    ]
    kept = [row for row, own in enumerate(members) if names[row] and _is_there(task, aspects, row, own)]
    if not any(aspects.rows):
        kept.sort(key=lambda row: -len(members[row]))
    thin = [name or "a learned one" for row, name in enumerate(names) if row not in kept]
    notices = [f"The table leaves out rows of which these documents say too little: {'; '.join(thin)}."] if thin else []
    places = np.full(len(members) + 1, -1)
    places[kept] = np.arange(len(kept))
    if not kept:
        return Table([], places[aspects.sentence_rows], {}, notices)

    listed = cell_words(task, evidence, [by_row[row] for row in kept], groups_differ)
    documents, weights = corpus.sentences.document, task.design.weights

    def by_group(sentences: np.ndarray) -> np.ndarray:
        return np.bincount(corpus.group_ids[documents[sentences]], weights[documents[sentences]], len(corpus.groups))

    rows = []
    for row, row_words in zip(kept, listed, strict=True):
        shares = by_group(members[row]) / np.maximum(by_group(counted), 1e-12)
        users = np.bincount(corpus.group_ids[np.unique(documents[members[row]])], minlength=len(corpus.groups))
        cells = []
        for group, (name, words) in enumerate(zip(corpus.groups, row_words, strict=True)):
            marked = {evidence.phrase(term): word.word for term, word in words.items()}
            quotes = [quote(corpus, *pick, marked) for pick in _quotes(evidence, claims, row, group, words)]
            cells.append(Cell(name, float(shares[group]), int(users[group]), list(words.values()), quotes))
        rows.append(Aspect(names[row], about[row], cells))
    terms = {term: word.word for row_words in listed for words in row_words for term, word in words.items()}
    return Table(rows, places[aspects.sentence_rows], terms, notices)


def _is_there(task: Task, aspects: SentenceAspects, row: int, sentences: np.ndarray) -> bool:
    """Every aspect takes some sentences, so a named row must also show its cue words, and a learned one be no scrap."""
    own = aspects.members[row]
    is_cued = aspects.cues[sentences][:, own].any(1)
    if aspects.rows[own[0]]:
        is_shown = not aspects.cues[:, own].any() or is_cued.sum() >= CUED_SHARE * len(sentences)
    else:
        is_shown = (aspects.sentence_rows == row).mean() >= LEARNED_SHARE / len(aspects.members)
    return bool(is_shown) and len(sentences) >= LEAST_SENTENCES * len(task.corpus.groups)


def _row_words(evidence: Evidence, by_row: list[sparse.csr_array]) -> list[list[str]]:
    """The words that most set each row apart from the rest of the text. A document counts once for each."""
    size = len(evidence.corpus.vocabulary)
    users = np.array([np.bincount(counts.indices, minlength=size)[:size] for counts in by_row], float)
    uses = np.array([counts.sum(0)[:size] for counts in by_row]) + 0.5
    overall = evidence.corpus.counts.sum(0) + 0.5
    tells = users * np.log(uses / uses.sum(1, keepdims=True) * overall.sum() / overall)
    best = np.argsort(-tells, axis=1, kind="stable")[:, : 2 * ROW_WORDS]
    evidence.spellings(best.ravel())
    found = [evidence.spellings(terms[own[terms] > 0]) for terms, own in zip(best, tells, strict=True)]
    return [[each.written for each in row if each.is_whole][:ROW_WORDS] for row in found]


def _quotes(
    evidence: Evidence, claims: Claims, row: int, group: int, words: dict[int, Word]
) -> list[tuple[int, float]]:
    """The strongest claims that show the cell's words, from different documents."""
    task, aspects = claims.task, claims.aspects
    members = aspects.members[row]
    stating = members[:1] if aspects.rows[members[0]] == "method" else members  # not the details of a procedure
    inside = aspects.sentence_rows[task.candidates[group]] == row
    rows = task.candidates[group][inside]
    scores = (claims.strengths(group, stating, 1) + 1e-3 * claims.strengths(group, members, 1))[inside] + 1e-9
    scores *= claims.cued(rows, members) * np.minimum(
        task.lengths[rows] / BEST_LENGTH, (BEST_LENGTH / task.lengths[rows].clip(1)) ** 2
    )
    holds, gains = evidence.by_sentence[rows][:, list(words)] > 0, ILLUSTRATES / np.sqrt(np.arange(1, len(words) + 1))
    documents, content = task.corpus.sentences.document[rows], (task.counts[rows] > 0).astype(np.float64)
    picks: list[tuple[int, float]] = []
    while len(picks) < CELL_QUOTES and (best := claims.best(rows, scores * (1 + np.sqrt(holds @ gains)))) is not None:
        picks.append((int(rows[best]), float(scores[best])))
        gains = gains * ~holds[[best]].toarray()[0]
        scores = scores * (documents != documents[best]) * ~repeats_of(content, best)
    return picks
