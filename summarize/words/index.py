"""The terms of a comparison, words and phrases alike: where they occur and how they are written."""

import re
from collections.abc import Iterable, Sequence
from functools import cached_property

import numpy as np
from scipy import sparse

from ..scope import Scope
from ..statistics import summing
from ..tokens import Phrase, occurrences
from .spelling import Spelling, spell


class TermIndex:
    """Numbers the vocabulary's words and some phrases as *terms*. A word keeps its index in the vocabulary.

    Attributes:
        tokens: Each term's tokens.
        is_phrase: For each term, whether it has several.
    """

    def __init__(self, scope: Scope, phrases: Sequence[Phrase] = ()) -> None:
        self.scope, self.corpus, self._phrases = scope, scope.corpus, list(phrases)
        self.tokens: list[Phrase] = [*zip(range(len(self.corpus.vocabulary))), *phrases]
        self.is_phrase = np.arange(len(self.tokens)) >= len(self.corpus.vocabulary)
        self._spellings: dict[int, Spelling] = {}

    def __len__(self) -> int:
        return len(self.tokens)

    @cached_property
    def words(self) -> sparse.csr_array:
        """Terms x vocabulary: the counted words that make up each term."""
        size = len(self.corpus.vocabulary)
        cells = np.array([(term, word) for term, own in enumerate(self.tokens) for word in set(own) if word < size])
        return sparse.csr_array((np.ones(len(cells)), tuple(cells.T)), (len(self), size))

    @cached_property
    def by_sentence(self) -> sparse.csr_array:
        """Sentences x terms: the counts, over the whole corpus."""
        size = len(self.corpus.sentences)
        cells = tuple(ids.astype(np.int32) for ids in occurrences(self.corpus, np.arange(size), self._phrases))
        phrases = sparse.csr_array((np.ones(len(cells[0]), np.int32), cells), (size, len(self._phrases)))
        return sparse.hstack([self.scope.counts, phrases], format="csr")

    @cached_property
    def by_document(self) -> sparse.csr_array:
        """Documents x terms: the counts in all sentences."""
        return self.counts_in(np.arange(len(self.corpus.sentences))) if self._phrases else self.corpus.counts

    def counts_in(self, sentences: np.ndarray) -> sparse.csr_array:
        """Return documents x terms: the counts in these sentences."""
        owners = self.corpus.sentences.document
        add = summing(owners, self.corpus.counts.shape[0], np.bincount(sentences, minlength=len(owners)))
        return (add.astype(np.int32) @ self.by_sentence).sorted_indices()

    def sentences_with(self, term: int) -> np.ndarray:
        """Return the sentences that hold a term, ascending."""
        return self._by_term.indices[self._by_term.indptr[term] : self._by_term.indptr[term + 1]]

    @cached_property
    def _by_term(self) -> sparse.csc_array:
        return self.by_sentence.tocsc()

    def made_of(self, terms: np.ndarray, words: np.ndarray) -> np.ndarray:
        """Mark those of the terms that have no counted word but these."""
        own = self.words[terms]
        return own[:, np.unique(words)].sum(1) == own.sum(1)

    def spellings(self, terms: Iterable[int]) -> list[Spelling]:
        """Return how the terms are written. Ask for many at once: sentences are read, and the answers kept."""
        terms = list(map(int, terms))
        if new := sorted(set(terms) - self._spellings.keys()):
            found = spell(self.corpus, [self.tokens[term] for term in new], list(map(self.sentences_with, new)))
            self._spellings |= zip(new, found, strict=True)
        return [self._spellings[term] for term in terms]

    def name(self, term: int) -> str:
        """Return a term in lower case, and a single word as the vocabulary has it."""
        return self.spellings([term])[0].written.lower() if self.is_phrase[term] else self.corpus.vocabulary[term]

    def names(self, terms: Iterable[int]) -> dict[Phrase, str]:
        """Return the terms' names by their tokens, which is how `quote` takes the terms to mark."""
        return {self.tokens[term]: self.name(term) for term in terms}

    def whole(self, terms: np.ndarray) -> np.ndarray:
        """Drop fragments, cited authors, and the plural of an earlier term that the stemmer has kept apart."""
        kept: dict[str, int] = {}
        for term, spelling in zip(terms.tolist(), self.spellings(terms), strict=True):
            if spelling.is_whole:
                kept.setdefault(re.sub(r"s\b|\W", "", spelling.written.lower()), term)
        return np.array(list(kept.values()), np.int64)
