"""The counts behind a comparison, and each word's and phrase's statistics."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import cached_property

import numpy as np
from scipy import sparse

from ...corpus.corpus import Corpus
from ...results.comparison import Word, WordRates
from ..statistics.design import Design, summing
from ..statistics.fields import make_design
from ..statistics.figures import Figures, TermStatistics
from ..tokens import Phrase, occurrences
from .spelling import Spelling, spell


class Evidence:
    """How often every document uses each term: the vocabulary's words, then the given phrases.

    With a `subject`, only those sentences are counted. `passed_over` counts all the phrases looked at.
    """

    def __init__(
        self,
        corpus: Corpus,
        phrases: Sequence[Phrase] = (),
        against: int | None = None,
        subject: np.ndarray | None = None,
        passed_over: sparse.csr_array | None = None,
        design: Design | None = None,
        seed: int = 0,
    ) -> None:
        self.corpus, self.phrases, self.subject = corpus, list(phrases), subject
        self._spellings: dict[int, Spelling] = {}
        self.counts = self.counts_in(subject) if self.phrases or subject is not None else corpus.counts
        self.word_counts = corpus.counts if subject is None else self.counts[:, : len(corpus.vocabulary)]
        self.lengths = np.asarray(self.word_counts.sum(1), dtype=np.float64)
        design = make_design(corpus) if design is None else design
        self.statistics = TermStatistics(design, self.counts, self.lengths, against, passed_over, seed)
        self.rates = self.statistics.observed

    @cached_property
    def by_sentence(self) -> sparse.csr_array:
        """Sentences x terms, over the whole corpus."""
        size = len(self.corpus.sentences)
        sentences, which = (ids.astype(np.int32) for ids in occurrences(self.corpus, np.arange(size), self.phrases))
        extra = sparse.csr_array((np.ones(len(which), np.int32), (sentences, which)), (size, len(self.phrases)))
        return sparse.hstack([self.corpus.sentence_counts(), extra], format="csr")

    def counts_in(self, sentences: np.ndarray | None) -> sparse.csr_array:
        """Documents x terms, counting only these sentences, or all."""
        owners = self.corpus.sentences.document
        chosen = None if sentences is None else np.bincount(sentences, minlength=len(owners))
        return (
            summing(owners, self.corpus.counts.shape[0], chosen).astype(np.int32) @ self.by_sentence
        ).sorted_indices()

    def phrase(self, term: int) -> Phrase:
        size = len(self.corpus.vocabulary)
        return (int(term),) if term < size else self.phrases[term - size]

    def counted_words(self, term: int) -> list[int]:
        return [token for token in self.phrase(term) if token < len(self.corpus.vocabulary)]

    def spellings(self, terms: Iterable[int]) -> list[Spelling]:
        """Ask for many at once: each call passes over the corpus."""
        terms = list(map(int, terms))
        if not len(self.corpus.sentences):
            return [Spelling(self.corpus.vocabulary[term], True) for term in terms]
        if new := sorted(set(terms) - self._spellings.keys()):
            users = self.by_sentence[:, new].tocsc()
            found = spell(self.corpus, [self.phrase(term) for term in new], np.split(users.indices, users.indptr[1:-1]))
            self._spellings |= zip(new, found, strict=True)
        return [self._spellings[term] for term in terms]

    def name(self, term: int) -> str:
        """In lower case, and for a single word as the vocabulary has it."""
        is_word = term < len(self.corpus.vocabulary)
        return self.corpus.vocabulary[term] if is_word else self.spellings([term])[0].written.lower()

    def figures(self, group: int, terms: np.ndarray) -> Figures:
        return self.statistics.figures(group, terms)

    def describe(self, group: int, terms: np.ndarray) -> list[Word]:
        return self.figures(group, terms).words(map(self.name, terms))

    def listed(self, group: int, terms: np.ndarray) -> list[Word]:
        """As `describe`, with the names among them also as they are written."""
        pairs = zip(self.describe(group, terms), self.spellings(terms), strict=True)
        return [replace(word, written=its.written if its.is_name else None) for word, its in pairs]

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
