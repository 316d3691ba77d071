"""Which words and phrases to list for each group."""

import re

import numpy as np
from scipy import sparse

from ..statistics.design import summing
from ..task import Task
from ..tokens import Phrase
from .evidence import Evidence
from .phrases import Phrases

SMALL_GROUP = 3  # up to this many documents, a word that only one of them uses may fill the list
SPARE = 3  # times as many terms are looked at as are wanted, since some turn out to be fragments
GATHERS = 1.5  # times as dense as in its documents at large, a term belongs to a subject or a row
LEAST_RATIO = 2  # a smaller difference is not worth a place in a cell, however sure
RARITY = 0.5  # the power of a term's rate in how much it tells


def shortlist_phrases(task: Task, found: Phrases, wanted: int) -> list[Phrase]:
    """For each group, the `wanted` phrases that its documents use most in excess of the others' documents."""
    design, documents = task.design, task.corpus.sentences.document[np.concatenate(task.candidates)]
    sampled = design.weights * (np.bincount(documents, minlength=len(design.weights)) > 0)
    damped = sparse.csr_array(found.counts, dtype=np.float64).log1p()
    add = summing(design.group_ids, design.num_groups, sampled)
    sums, sizes = add @ damped, add.sum(1)
    overall = sums.sum(0)
    named = None if task.against is None else sums[[task.against]].sum(0)
    chosen: set[int] = set()
    for group in range(design.num_groups):
        own = sums[[group]].sum(0)
        used = np.flatnonzero(own)
        other = overall[used] - own[used] if named is None or group == task.against else named[used]
        ratio = (own[used] + 0.5) / max(sizes[group], 1) * max(sizes[task.others(group)].sum(), 1) / (other + 0.5)
        tells = own[used] * np.log(ratio)
        best = np.argsort(-tells, kind="stable")[:wanted]
        chosen.update(used[best[tells[best] > 0]].tolist())
    return [found.phrase(index) for index in sorted(chosen)]


def usual_terms(task: Task, evidence: Evidence) -> list[np.ndarray]:
    """For each group, the terms that mark it in all its sentences, the most telling first."""
    overall = None if task.distributions is None else task.distributions.group_words.sum(0, dtype=np.float64)
    return [_ranked(task, evidence, group, overall) for group in range(len(task.corpus.groups))]


def listed_terms(evidence: Evidence, ranked: list[np.ndarray], words: int, phrases: int) -> list[np.ndarray]:
    """The first whole terms of each ranking. Phrases have places of their own, so displace no word."""
    size = len(evidence.corpus.vocabulary)
    ranked = [terms[_first(terms < size, SPARE * words) | _first(terms >= size, SPARE * phrases)] for terms in ranked]
    evidence.spellings(np.concatenate(ranked))
    lists = []
    for terms in (whole_terms(evidence, terms) for terms in ranked):
        listed = _first(terms < size, words)
        taken: list[set[int]] = []
        for place in np.flatnonzero(terms >= size):
            parts = set(evidence.counted_words(terms[place]))
            if len(taken) < phrases and all(len(parts & other) < 2 for other in taken):
                taken.append(parts)
                listed[place] = True
        lists.append(terms[listed])
    return lists


def whole_terms(evidence: Evidence, terms: np.ndarray) -> np.ndarray:
    """Without fragments, cited authors, and the plural of an earlier term that the stemmer has kept apart."""
    kept: dict[str, int] = {}
    for term, spelling in zip(terms.tolist(), evidence.spellings(terms), strict=True):
        if spelling.is_whole:
            kept.setdefault(re.sub(r"s\b|\W", "", spelling.written.lower()), term)
    return np.array(list(kept.values()), np.int64)


def concentration(within: sparse.csr_array, whole: sparse.csr_array, share: float) -> np.ndarray:
    """How many times as dense each term is in a part of some documents as in all of them, which it makes up `share` of.

    Each document that uses a term has one vote, and one more vote is for no difference.
    """
    votes = within.multiply(whole.astype(np.float64).power(-1)).sum(0)
    return (votes + share) / (np.bincount(whole.indices, minlength=len(votes)) + 1) / max(share, 1e-12)


def restating(task: Task, evidence: Evidence, group: int) -> np.ndarray:
    """Marks the terms that only repeat the group's name or the query."""
    corpus = task.corpus
    known = {*corpus.word_ids(corpus.groups[group]).tolist(), *(() if task.query is None else task.query)}
    marks = np.zeros(evidence.counts.shape[1], bool)
    marks[list(known)] = True
    marks[len(corpus.vocabulary) :] = [known.issuperset(phrase) for phrase in evidence.phrases]
    return marks


def _first(marked: np.ndarray, count: int) -> np.ndarray:
    return marked & (np.cumsum(marked) <= count)


def _ranked(task: Task, evidence: Evidence, group: int, overall: np.ndarray | None) -> np.ndarray:
    """The terms that the group uses more than the others do, by rate^RARITY x log ratio x certainty."""
    rates, size = evidence.rates, len(task.corpus.vocabulary)
    terms = rates.used(group)
    tally, ratio = rates.tally(group, terms), evidence.statistics.ratio(group, terms)
    rate, log_ratio = ratio.rate.copy(), ratio.score
    # The counts speak alone for a small group, whose words a topic can take whole,
    # and with strata, which the model did not hold equal.
    small = rates.sizes[group] <= SMALL_GROUP
    alone = small or task.design.strata is not None
    if task.distributions is not None and overall is not None and not alone:
        is_word, others = terms < size, task.others(group)
        fitted = task.distributions.group_words
        own = np.maximum(fitted[group, terms[is_word]].astype(np.float64), 1e-30)
        rival = fitted[others[0], terms[is_word]] if len(others) == 1 else (overall[terms[is_word]] - own) / len(others)
        lift = np.ones(size)
        lift[terms[is_word]] = own / rate[is_word]
        rate[is_word], log_ratio[is_word] = own, np.log(own / np.maximum(rival, 1e-30))
        rate[~is_word] *= [lift[evidence.counted_words(term)].min() for term in terms[~is_word]]
    certainty = ratio.score**2 / (ratio.score**2 + 4 * ratio.error**2)
    tells = rate**RARITY * np.minimum(log_ratio, ratio.score) * certainty
    # A phrase comes after the most telling of its words, and is not listed if none of them tells.
    by_word = np.zeros(size)
    by_word[terms[terms < size]] = tells[terms < size]
    capped = tells.copy()
    for place in np.flatnonzero(terms >= size):
        capped[place] = min(tells[place], by_word[evidence.counted_words(terms[place])].max())
    witnessed = tally.documents >= np.where((terms < size) | small, 2, 3)
    eligible = (capped > 0) & (witnessed | (small & (terms < size)))
    order = np.lexsort((-tells, terms >= size, -capped, ~witnessed))
    return terms[order[eligible[order]]]
