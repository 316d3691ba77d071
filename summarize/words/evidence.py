"""The counts behind a comparison, and each word's and phrase's statistics."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np
from scipy import sparse

from ...corpus.corpus import Corpus
from ...results.comparison import Word, WordRates
from ..query import on_subject, subject_counts
from ..quotes import spelling
from ..statistics.q_values import q_values
from ..statistics.rates import GroupRates, split_by_group
from ..tokens import Phrase
from .phrases import occurrences


class Evidence:
    """How often every document uses each term: the vocabulary's words, then the given phrases.

    With a query, only sentences on its subject are counted. `untested` is how many other phrases were looked at.
    """

    def __init__(
        self,
        corpus: Corpus,
        phrases: Sequence[Phrase] = (),
        against: int | None = None,
        query: np.ndarray | None = None,
        untested: int = 0,
    ) -> None:
        self.corpus, self.phrases, self.against, self.untested = corpus, list(phrases), against, untested
        rows = np.arange(len(corpus.sentences)) if query is None else np.flatnonzero(on_subject(corpus, query))
        self.word_counts = corpus.counts if query is None else subject_counts(corpus, rows)
        self.lengths = np.asarray(self.word_counts.sum(1), dtype=np.float64)
        self.counts = self.word_counts
        sentences, which = occurrences(corpus, rows, self.phrases)
        self._sentences = [sentences[found] for found in split_by_group(which, len(phrases))]
        self._names: dict[int, str] = {}
        if phrases:
            cells = (corpus.sentences.document[sentences].astype(np.int32), which.astype(np.int32))
            extra = sparse.csr_array((np.ones(len(which), np.int32), cells), (len(self.lengths), len(phrases)))
            self.counts = sparse.hstack([self.word_counts, extra], format="csr")
        self.rates = GroupRates(self.counts, self.lengths, corpus.group_ids, len(corpus.groups))

    def phrase(self, term: int) -> Phrase:
        size = len(self.corpus.vocabulary)
        return (int(term),) if term < size else self.phrases[term - size]

    def name(self, term: int) -> str:
        size = len(self.corpus.vocabulary)
        if term < size:
            return self.corpus.vocabulary[term]
        if term not in self._names:
            self._names[term] = spelling(self.corpus, self.phrase(term), self._sentences[term - size])
        return self._names[term]

    def describe(self, group: int, terms: np.ndarray) -> list[Word]:
        ratio = self.rates.ratio(group, terms, self.against)
        q = np.ones(self.counts.shape[1])
        q[self.rates.used(group)] = self._q_values[group]
        columns = (ratio.score, *ratio.interval(), q[terms], self.rates.tally(group, terms).documents.astype(int))
        return [Word(*row) for row in zip(map(self.name, terms), *(column.tolist() for column in columns), strict=True)]

    def table(self, terms: np.ndarray) -> WordRates:
        rows = []
        for group, total in enumerate(self.rates.totals):
            tally = self.rates.tally(group, terms)
            events, exposure = self.rates.effective(tally, total, terms)
            rows.append((events / exposure, events**-0.5, tally.documents))
        rates, errors, documents = np.stack(rows, axis=1)
        names = [self.name(term) for term in terms]
        return WordRates(names, rates, errors, documents.astype(np.int64), self.rates.totals.astype(np.int64))

    @cached_property
    def _q_values(self) -> list[np.ndarray]:
        return q_values(self.counts, self.lengths, self.corpus.group_ids, self.rates, self.against, self.untested)


def word_statistics(
    corpus: Corpus, group: str, words: Sequence[str] | None = None, *, against: str | None = None
) -> list[Word]:
    """The score, interval and q-value in `group` of words chosen in advance, or of the whole vocabulary."""
    evidence = Evidence(corpus, against=None if against is None else corpus.group_index(against))
    if words is None:
        return evidence.describe(corpus.group_index(group), np.arange(len(corpus.vocabulary)))
    known = {word: term for term, word in enumerate(corpus.vocabulary)}
    terms = []
    for word in [words] if isinstance(words, str) else words:
        found = [known[word]] if word in known else corpus.word_ids(word)
        if len(found) != 1:
            raise ValueError(f"{word!r} is not one word of the vocabulary")
        terms.append(found[0])
    return evidence.describe(corpus.group_index(group), np.array(terms, dtype=np.int64))
