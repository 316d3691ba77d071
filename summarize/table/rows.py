"""The table's rows of sentences: their names, and in each cell the group's share, terms and quotes."""

from dataclasses import replace

import numpy as np

from ...corpus.research import is_research
from ...results.aspects import SentenceAspects
from ...results.comparison import Aspect, Cell
from ..quotes import quote
from ..selection.claims import Claims
from ..words.index import TermIndex
from ..words.lists import best_words, first_terms
from ..words.scoring import TermScorer

CELL_WORDS, CELL_PHRASES = 4, 2
ROW_WORDS, NAMING_WORDS = 8, 3
LEAST_SENTENCES = 2  # a group, on average; a row with fewer is left out
CUED_SHARE = 0.1  # of a named row's sentences must hold one of its cue words
LEARNED_SHARE = 0.25  # of an even share of the sentences; a learned row with less is a scrap
MEANINGFUL = 0.25  # the share of a learned row's sentences with one of its words, less that of other sentences


def describe_rows(index: TermIndex, aspects: SentenceAspects) -> tuple[dict[int, Aspect], list[str]]:
    """Name each row of sentences, and leave out those that mean nothing.

    Every aspect takes some sentences, whatever the text. So a named row must show its cue words. A learned row must be
    described by its typical words: having one of them must tell its sentences from the others (Youden's J).
    That is not asked in research writing, where rows are roles that show in function words and position too.

    Returns:
        The rows to show, as yet without cells, by their index into `aspects.members`; and notices.
    """
    scope, shown, dropped = index.scope, {}, []
    least = 0 if is_research(scope.corpus) else MEANINGFUL
    for row, members in enumerate(aspects.members):
        sentences, name = np.flatnonzero(aspects.sentence_rows == row), aspects.rows[members[0]]
        typical = _typical_words(index, sentences)
        words = [spelling.written for spelling in index.spellings(typical)]
        if name:
            is_cued = aspects.cues[:, members].sum(1) > 0
            is_meaningful = not is_cued.any() or is_cued[sentences].sum() >= CUED_SHARE * len(sentences)
        else:
            is_scrap = len(sentences) < LEARNED_SHARE * len(aspects.sentence_rows) / len(aspects.members)
            holds = scope.counts[:, typical].sum(1) > 0
            inside, outside = holds[sentences], np.delete(holds, sentences)
            is_meaningful = not is_scrap and inside.mean() - outside.sum() / max(len(outside), 1) > least
        size = np.count_nonzero(aspects.sentence_rows[scope.sentences] == row)
        if is_meaningful and size >= LEAST_SENTENCES * len(scope.corpus.groups):
            shown[row] = Aspect(name or ", ".join(words[:NAMING_WORDS]), words, [])
        else:
            dropped.append(name)
    notices = []
    if named_rows := [name for name in dropped if name]:
        notices.append(f"The table leaves out rows of which these documents say too little: {'; '.join(named_rows)}.")
    if learned := dropped.count(""):
        notices.append(
            f"The table leaves out {learned} of its {len(aspects.members)} learned rows, whose sentences have too "
            "little in common. --aspects can name rows by cue words."
        )
    if not any(aspects.rows):
        shown = dict(sorted(shown.items(), key=lambda item: -np.count_nonzero(aspects.sentence_rows == item[0])))
    return shown, notices


def fill_rows(
    rows: dict[int, Aspect], scorer: TermScorer, eligible: list[np.ndarray], claims: Claims
) -> tuple[list[Aspect], list[np.ndarray]]:
    """Give the rows their cells.

    A cell lists terms that mark the group and are enriched in the row, each in the row where it scores highest. They
    keep the counts and tests of `scorer`, so a term has the same numbers in a cell as in the group's word list.

    Args:
        rows: From `describe_rows`.
        scorer: Counts all the sentences that are compared.
        eligible: For each group, the terms that may be listed.
        claims: Gives each sentence its row, and chooses the quotes.

    Returns:
        The rows, and the terms of each cell.
    """
    index, scope, filled, listed = scorer.index, scorer.scope, [], []
    members = [scope.sentences[claims.aspects.sentence_rows[scope.sentences] == row] for row in rows]
    by_row = [TermScorer(index, sentences) for sentences in members]
    by_group = [_ranked_by_row(by_row, group, terms) for group, terms in enumerate(eligible if rows else [])]
    for (row, aspect), sentences, ranked in zip(rows.items(), members, zip(*by_group, strict=True), strict=True):
        shares, documents = scope.shares(sentences)
        cells = []
        for group, terms in enumerate(first_terms(scorer, list(ranked), CELL_WORDS, CELL_PHRASES)):
            words = [replace(word, word=word.shown, written=None) for word in scorer.words(group, terms)]
            marked = {form: word.word for term, word in zip(terms, words, strict=True) for form in index.forms[term]}
            picks = claims.quotes(group, row, list(map(index.sentences_with, terms)))
            quotes = [replace(quote(scope.corpus, *pick, marked), aspect=aspect.name) for pick in picks]
            cells.append(Cell(scope.corpus.groups[group], shares[group], documents[group], words, quotes))
            listed.append(terms)
        filled.append(replace(aspect, cells=cells))
    return filled, listed


def _ranked_by_row(by_row: list[TermScorer], group: int, terms: np.ndarray) -> list[np.ndarray]:
    """Deal a group's terms out among the rows, and rank each row's."""
    if not len(terms):
        return [terms] * len(by_row)
    scores = np.stack([row.scores(group)[terms] * np.isin(terms, row.enriched(group, terms)) for row in by_row])
    scores *= scores.argmax(0) == np.arange(len(by_row))[:, None]
    return [terms[np.argsort(-own, kind="stable")[: np.count_nonzero(own)]] for own in scores]


def _typical_words(index: TermIndex, sentences: np.ndarray) -> np.ndarray:
    """Return the words that most set some sentences apart from all text, by document frequency x log rate ratio."""
    counts = index.counts_in(sentences)[:, index.is_word]
    own, overall = counts.sum(0) + 0.5, index.by_document.sum(0)[index.is_word] + 0.5
    return best_words(index, (counts > 0).sum(0) * np.log(own / own.sum() * overall.sum() / overall), ROW_WORDS)
