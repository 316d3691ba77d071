"""The terms that can have a trend: their counts, their names, and sentences that show them."""

from collections.abc import Iterator, Sequence

import numpy as np
from scipy import sparse

from ...corpus.corpus import Corpus
from ...results.comparison import Sentence
from ..quotes import CONTEXT_WORDS, quote
from ..selection.standalone import standalone
from ..tokens import occurrences
from ..words.phrases import discover
from ..words.spelling import Spelling, spell

LEAST_DOCUMENTS = 4  # that use a term
MOST_SENTENCES = 200_000  # in which phrases are sought
SAME = 0.6  # of a term's documents use a longer one, which then takes its place; half that if it is listed already
NEAR = 10  # places in a ranking
SHORTLIST = 12  # sentences that are read, beyond those wanted
DISTANT = 0.5  # what a sentence loses for each period between it and the one that is to be shown


class Terms:
    """The words and phrases that several documents use."""

    def __init__(self, corpus: Corpus) -> None:
        self._corpus, rows = corpus, np.arange(len(corpus.sentences))
        counts = corpus.counts
        self._phrases: list[tuple[int, ...]] = [(word,) for word in range(len(corpus.vocabulary))]
        if len(rows):
            found = discover(corpus, rows[:: len(rows) // MOST_SENTENCES + 1], parts=True)
            phrases = list(map(found.phrase, np.flatnonzero(_users(found.counts) >= LEAST_DOCUMENTS).tolist()))
            sentences, which = occurrences(corpus, rows, phrases)
            cells = corpus.sentences.document[sentences], which.astype(np.int32)
            extra = sparse.csr_array((np.ones(len(which), np.int32), cells), (counts.shape[0], len(phrases)))
            counts, self._phrases = sparse.hstack([counts, extra], format="csr"), self._phrases + phrases
        kept = np.flatnonzero(_users(counts) >= LEAST_DOCUMENTS)
        self.counts, self._phrases = counts[:, kept], [self._phrases[term] for term in kept]
        self._by_term, self._spellings, self._quoted = self.counts.tocsc(), dict[int, Spelling](), list[int]()

    def __len__(self) -> int:
        return len(self._phrases)

    def users(self, term: int) -> np.ndarray:
        return self._by_term.indices[self._by_term.indptr[term] : self._by_term.indptr[term + 1]]

    def name(self, term: int) -> str:
        phrase = self._phrases[term]
        return self._corpus.vocabulary[phrase[0]] if len(phrase) == 1 else self._spelling(term).written.lower()

    def written(self, term: int) -> str:
        return spelling.written if (spelling := self._spelling(term)).is_name else self.name(term)

    def _spelling(self, term: int) -> Spelling:
        if term not in self._spellings:
            sentences = np.unique(self._occurrences([term], self.users(term))[0])
            (self._spellings[term],) = spell(self._corpus, [self._phrases[term]], [sentences])
        return self._spellings[term]

    def distinct(self, ranked: Sequence[int]) -> Iterator[int]:
        """The terms in order, with one standing for all that share its words and much of its use."""
        words, given = {term: set(self._phrases[term]) for term in ranked}, list[int]()

        def share(term: int, other: int) -> float:
            return float(np.isin(self.users(term), self.users(other)).mean())

        for place, term in enumerate(ranked):
            while longer := [other for other in ranked if words[term] < words[other] and share(term, other) >= SAME]:
                term = longer[0]
            cores = (other for other in ranked[: place + NEAR] if len(words[other]) > 1 and words[other] < words[term])
            term = next((core for core in cores if share(core, term) < SAME), term)  # "low-resource", not its languages
            is_new = not any(words[term] & words[other] and share(term, other) >= SAME / 2 for other in given)
            if is_new and self._spelling(term).is_whole:
                given.append(term)
                yield term

    def typical(self, documents: np.ndarray) -> Iterator[int]:
        """The terms that these documents use most in excess of all."""
        own, usual = (
            _users(self.counts[documents]) / len(documents),
            np.diff(self._by_term.indptr) / self.counts.shape[0],
        )
        return self.distinct(np.argsort(-own * np.log(np.maximum(own / usual, 1)), kind="stable")[:100].tolist())

    def sentences(
        self, terms: Sequence[int], documents: np.ndarray, distance: np.ndarray, wanted: int
    ) -> list[Sentence]:
        """Prose of these documents that holds the terms and stands alone, from periods at a small `distance`.

        Each is from another document, and is not quoted twice while there are others.
        """
        corpus, all_sentences = self._corpus, self._corpus.sentences
        pairs = np.unique(np.column_stack(self._occurrences(terms, documents)), axis=0)
        rows, owners = np.unique(pairs[:, 0], return_inverse=True)
        worth = np.bincount(owners, 1 / (3 + pairs[:, 1])) / (1 + DISTANT * distance[all_sentences.document[rows]])
        worth = worth / (CONTEXT_WORDS + np.abs(all_sentences.length[rows] - CONTEXT_WORDS))
        rows = rows[np.lexsort((-worth, np.isin(rows, self._quoted)))]
        prose = all_sentences.is_prose[rows]
        rows = rows[prose if prose.any() else all_sentences.length[rows] > 1]
        _, firsts = np.unique(all_sentences.document[rows], return_index=True)
        few = rows[np.sort(firsts)[: wanted + SHORTLIST]].tolist() if wanted else []
        best = sorted(few, key=lambda row: (row in self._quoted, -round(standalone(corpus.sentence_text(row)), 1)))[
            :wanted
        ]
        self._quoted += best
        return [quote(corpus, row, 0.0, {self._phrases[term]: self.name(term) for term in terms}) for row in best]

    def _occurrences(self, terms: Sequence[int], documents: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        rows = np.flatnonzero(np.isin(self._corpus.sentences.document, documents))
        return occurrences(self._corpus, rows, [self._phrases[term] for term in terms])


def _users(counts: sparse.csr_array) -> np.ndarray:
    return np.bincount(counts.indices, minlength=counts.shape[1])
