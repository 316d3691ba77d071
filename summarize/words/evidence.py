"""The counts behind a comparison, and each word's and phrase's statistics."""

from collections.abc import Sequence

import numpy as np
from scipy import sparse

from ...corpus.corpus import Corpus
from ...results.comparison import Word, WordRates
from ..query import on_subject, subject_counts
from ..quotes import spelling
from ..statistics.design import Design
from ..statistics.fields import make_design
from ..statistics.figures import TermStatistics
from ..statistics.rates import split_by_group
from ..tokens import Phrase
from .phrases import occurrences


class Evidence:
    """How often every document uses each term: the vocabulary's words, then the given phrases.

    With a query, only sentences on its subject are counted. `passed_over` counts all the phrases looked at.
    """

    def __init__(
        self,
        corpus: Corpus,
        phrases: Sequence[Phrase] = (),
        against: int | None = None,
        query: np.ndarray | None = None,
        passed_over: sparse.csr_array | None = None,
        design: Design | None = None,
        seed: int = 0,
    ) -> None:
        self.corpus, self.phrases = corpus, list(phrases)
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
        design = make_design(corpus) if design is None else design
        self.statistics = TermStatistics(design, self.counts, self.lengths, against, passed_over, seed)
        self.rates = self.statistics.observed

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
        return self.statistics.figures(group, terms).words(map(self.name, terms))

    def table(self, terms: np.ndarray) -> WordRates:
        counted, errors = self.statistics.rates(terms)
        tallies = [self.rates.tally(group, terms) for group in range(len(counted))]
        documents, uses = np.array([(tally.documents, tally.counts) for tally in tallies], np.int64).swapaxes(0, 1)
        rates = np.where(counted > 0, counted, 0.5 / np.maximum(self.rates.totals, 1)[:, None])
        return WordRates(
            [self.name(term) for term in terms],
            rates,
            errors,
            documents,
            self.rates.totals.astype(np.int64),
            uses,
            counted,
        )


def word_statistics(
    corpus: Corpus,
    group: str,
    words: Sequence[str] | None = None,
    *,
    against: str | None = None,
    cluster: str | None = None,
    adjust: str | Sequence[str] | None = None,
) -> list[Word]:
    """The score, interval and q-value in `group` of words chosen in advance, or of the whole vocabulary."""
    reference = None if against is None else corpus.group_index(against)
    evidence = Evidence(corpus, against=reference, design=make_design(corpus, cluster, adjust, reference))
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
