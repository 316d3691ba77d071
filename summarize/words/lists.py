"""Which terms to list for each group, and which words the groups share."""

from typing import NamedTuple

import numpy as np

from .index import TermIndex
from .scoring import ENRICHMENT, TermScorer

SPARE = 3  # times as many terms are read as are wanted, since some turn out to be fragments
FEW_UNITS = 10  # with fewer documents or clusters on a side, a test that finds nothing says little
WITHIN_PHRASE = 0.8  # a phrase replaces a word that has this share of its uses in it
USUAL_WORDS = 10  # a group's first words, which a reader knows from the comparison without a query
QUORUM = 0.8  # of the groups must use a shared word


class Ranking(NamedTuple):
    """The terms that may be put forward for a group, the highest score first."""

    terms: np.ndarray
    is_description: bool  # the group is too small to test, so they are not shown to differ


def rank_terms(scorer: TermScorer) -> list[Ranking]:
    """Return each group's significant terms. A group that is too small to have any is described instead."""
    scope, rankings = scorer.scope, []
    units = scope.design.unit_counts * scope.design.tested.any()
    for group in range(len(units)):
        terms = scorer.ranked(group)
        significant = scorer.significant(group, terms)
        if len(significant) or min(units[group], units[scope.others(group)].sum()) >= FEW_UNITS:
            rankings.append(Ranking(significant, False))
        else:
            is_alone = scorer.statistics.observed.tally(group, terms).documents < 2
            rankings.append(Ranking(terms[np.argsort(is_alone, kind="stable")], True))
    return rankings


def rank_on_subject(scorer: TermScorer, whole: TermScorer) -> list[Ranking]:
    """Return each group's significant terms on a query's subject, beyond those in which it differs anyway.

    Args:
        scorer: Counts the sentences on the subject.
        whole: Counts all sentences.
    """
    index, rankings = scorer.index, []
    assert scorer.scope.query is not None
    for group in range(len(index.corpus.groups)):
        terms = scorer.ranked(group)
        terms = scorer.enriched(group, scorer.significant(group, terms[~index.made_of(terms, scorer.scope.query)]))
        # A group's main words go with any subject a little, as "summary" does with "evaluate".
        usual = whole.ranked(group)
        usual = usual[~index.is_phrase[usual]][:USUAL_WORDS]
        usual = np.setdiff1d(usual, scorer.enriched(group, usual, 2 * ENRICHMENT))
        known = [set(form) for term in usual for form in index.forms[term]]
        is_new = [not any(form <= set(index.tokens[term]) for form in known) for term in terms]
        rankings.append(Ranking(terms[np.array(is_new, bool)], False))
    return rankings


def first_terms(scorer: TermScorer, ranked: list[np.ndarray], words: int, phrases: int) -> list[np.ndarray]:
    """Return the head of each group's ranking, without fragments and without terms that say the same.

    Phrases and abbreviations have places of their own. One that replaces a word, as "air conditioning" does
    "conditioning", takes the word's place. A name gives way to no further word: "CoNLL-2003" replaces "CoNLL", but
    "MPQA corpus" does not replace "MPQA".
    """
    index, size, lists = scorer.index, len(scorer.index.corpus.vocabulary), []
    is_long = np.array([len(own) > 1 and (term >= size or term not in own) for term, own in enumerate(index.tokens)])
    heads = [
        terms[np.where(is_phrase, is_phrase.cumsum() <= SPARE * phrases, (~is_phrase).cumsum() <= SPARE * words)]
        for terms, is_phrase in ((terms, is_long[terms]) for terms in ranked)
    ]
    index.spellings(np.concatenate(heads))
    rows = np.arange(len(index.corpus.sentences)) if scorer.sentences is None else scorer.sentences
    rows = rows[scorer.scope.design.weights[index.corpus.sentences.document[rows]] > 0]
    counted_for = np.full(len(index.corpus.sentences), -1)  # each sentence's group, if it is counted
    counted_for[rows] = scorer.scope.groups_of(rows)
    for group, terms in enumerate(map(index.whole, heads)):
        uses = dict(zip(terms.tolist(), scorer.statistics.observed.tally(group, terms).counts, strict=True))
        parts = {term: set(index.tokens[term]) for term in uses}
        room, kept = [words, phrases], list[int]()
        for term, spelling in zip(uses, index.spellings(terms), strict=True):
            kind = int(is_long[term])
            for other in (other for other in uses if other in index.terms and parts[other] > parts[term]):
                around = _sentences_around(index, term, other, is_name=spelling.is_name and not kind)
                if np.sum(counted_for[around] == group) >= WITHIN_PHRASE * uses[term]:
                    term = other
                    break
            if room[kind] and all(term != other and len(parts[term] & parts[other]) < 2 for other in kept):
                kept.append(term)
                room[kind] -= 1
        lists.append(np.array(kept, np.int64))
    return lists


def _sentences_around(index: TermIndex, term: int, longer: int, is_name: bool) -> np.ndarray:
    """Return a sentence for each use of a term inside a longer one. "LLM" does not hold the word "language"."""
    forms, size, found = index.terms[longer].forms, len(index.corpus.vocabulary), [np.zeros(0, int)]
    may_add_words = not is_name or any(form.is_short for form in forms)
    for form in forms:
        added = [set(form.tokens).difference(own) for own in index.forms[term] if set(own) < set(form.tokens)]
        if any(may_add_words or min(tokens) >= size for tokens in added):
            found.append(form.sentences)
    return np.concatenate(found)


def best_words(index: TermIndex, scores: np.ndarray, wanted: int) -> np.ndarray:
    """Return the whole words with the highest positive scores."""
    best = np.argsort(-scores, kind="stable")[: SPARE * wanted]
    return index.whole(best[scores[best] > 0])[:wanted]


def shared_words(scorer: TermScorer, excluded: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Score the words that the groups use much and about equally.

    Words that name a subject come in bursts, whereas "two" and "different" are spread evenly over every text. So a
    word's use in the groups that use it least is weighted by its dispersion.

    Returns:
        The words, the highest score first; their scores; and their rates in the group that uses them least.
    """
    rates, index = scorer.statistics.observed, scorer.index
    groups, is_word = np.flatnonzero(rates.totals), index.is_word & index.is_listed & ~index.is_phrase
    present = np.bincount(np.concatenate([rates.used(g) for g in range(len(rates.totals))]), minlength=len(index))
    words = np.setdiff1d(np.flatnonzero((present >= max(QUORUM * len(groups), 2)) & is_word), excluded)
    if not len(words):
        return words, np.zeros(0), np.zeros(0)
    tallies = [rates.tally(group, words) for group in groups.tolist()]
    seen = np.stack([tally.counts for tally in tallies]) / rates.totals[groups, None]
    use = seen * np.stack([tally.documents for tally in tallies]) / rates.sizes[groups, None]
    least = np.quantile(use, 1 - QUORUM, axis=0, method="lower")
    scores = least * np.sqrt(least / use.mean(0)) * rates.dispersion[words] ** 1.5
    order = np.argsort(-scores, kind="stable")
    return words[order], scores[order], seen.min(0)[order]
