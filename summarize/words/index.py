"""The terms of a comparison, words and phrases alike: where they occur and how they are written."""

import re
from collections.abc import Iterable, Sequence
from functools import cached_property

import numpy as np
from scipy import sparse

from ..scope import Scope
from ..tokens import Phrase
from .spelling import Spelling, spell
from .terms import join_terms


class TermIndex:
    """Numbers the *terms*: the vocabulary's words, which keep their indices, and then all others.

    Args:
        scope: The corpus, and the design under which its groups are compared.
        phrases: Each phrase's tokens. With these, every concept is one term in all its variants. With None, the terms
            are the vocabulary's words as the story counts them.

    Attributes:
        terms: Those that are more than a word of the vocabulary, by their numbers.
        owners: The concept that some tokens mostly stand for.
        forms: Each term's forms, as tokens, the commonest first.
        tokens: The tokens of its usual forms together.
        is_word: For each term, whether it is a word of the vocabulary, perhaps with more forms.
        is_plain: Whether it is such a word, with no other usual form.
        is_phrase: Whether none of its usual forms is a word or an abbreviation.
        is_listed: Whether it may be listed. A word may not if it is a form of another term.
        term_of: The term that some tokens mostly mean.
    """

    def __init__(self, scope: Scope, phrases: Sequence[Phrase] | None = None):
        self.scope, self.corpus, size = scope, scope.corpus, len(scope.corpus.vocabulary)
        joined, self.owners = ([], {}) if phrases is None else join_terms(self.corpus, phrases)
        self.terms = dict(enumerate((term for term in joined if term.word is None), size))
        total = size + len(self.terms)
        self.terms |= {term.word: term for term in joined if term.word is not None}
        self.tokens: list[Phrase] = [*zip(range(total))]
        self.forms: list[tuple[Phrase, ...]] = [*zip(self.tokens)]
        self.term_of = dict(zip(self.tokens, range(size), strict=False))
        self.is_word, self.is_listed = np.arange(total) < size, np.ones(total, bool)
        self.is_plain, self.is_phrase = self.is_word.copy(), ~self.is_word
        for number, term in self.terms.items():
            self.forms[number], self.tokens[number] = tuple(form.tokens for form in term.forms), sum(term.usual, ())
            self.term_of |= {f: number for f in self.forms[number] if not term.name or self.owners.get(f) is term}
            self.is_plain[number] &= term.usual == [(number,)]
            self.is_phrase[number] = all(f.tokens[1:] and not f.is_short for f in term.forms if f.tokens in term.usual)
        self.is_listed[:size] = [self.term_of[(word,)] == word for word in range(size)]
        self._spellings: dict[int, Spelling] = {}

    def __len__(self) -> int:
        return len(self.forms)

    @cached_property
    def words(self) -> sparse.csr_array:
        """Terms x vocabulary: the counted words that make up each term."""
        size = len(self.corpus.vocabulary)
        cells = np.array([(term, word) for term, own in enumerate(self.tokens) for word in set(own) if word < size])
        return sparse.csr_array((np.ones(len(cells)), tuple(cells.T)), (len(self), size))

    @cached_property
    def by_sentence(self) -> sparse.csr_array:
        """Sentences x terms: the counts, over the whole corpus. A definition, with both forms, counts once."""
        words, forms = self.scope.counts, [(form, n) for n, term in self.terms.items() for form in term.forms]
        if not forms:
            return words
        long, short = (
            self.counts_of([(form.sentences, term) for form, term in forms if form.is_short == is_short])
            for is_short in (False, True)
        )
        return (sparse.csr_array((words.data, words.indices, words.indptr), long.shape) + long).maximum(short)

    def counts_of(self, uses: list[tuple[np.ndarray, int]]) -> sparse.csr_array:
        """Return sentences x terms, from pairs of some sentences and a term that each of them holds."""
        rows = np.concatenate([np.zeros(0, np.int32), *(sentences for sentences, _ in uses)])
        columns = np.repeat(np.array([term for _, term in uses], np.int32), [len(sentences) for sentences, _ in uses])
        return sparse.csr_array(
            (np.ones(len(rows), np.int32), (rows, columns)), (len(self.corpus.sentences), len(self))
        )

    @cached_property
    def by_document(self) -> sparse.csr_array:
        """Documents x terms: the counts in all sentences."""
        return self.counts_in(None) if self.terms else self.corpus.counts

    def counts_in(self, sentences: np.ndarray | None) -> sparse.csr_array:
        """Return documents x terms: the counts in these sentences, or in all."""
        return (self.scope.adding(sentences) @ self.by_sentence).sorted_indices()

    def sentences_with(self, term: int) -> np.ndarray:
        """Return the sentences that hold a term, ascending."""
        return self.by_term.indices[self.by_term.indptr[term] : self.by_term.indptr[term + 1]]

    @cached_property
    def by_term(self) -> sparse.csc_array:
        """`by_sentence`, for reading columns."""
        return self.by_sentence.tocsc()

    def abbreviated_as(self, tokens: Phrase) -> list[int]:
        """Return the terms that have this abbreviation, first that for which it stands most often."""
        forms = ((form, number) for number, term in self.terms.items() for form in term.forms if form.is_short)
        return [
            number for _, number in sorted((-len(f.sentences), number) for f, number in forms if f.tokens == tokens)
        ]

    def made_of(self, terms: np.ndarray, words: np.ndarray) -> np.ndarray:
        """Mark those of the terms that have a form whose counted words are some of these."""
        size, known = len(self.corpus.vocabulary), set(words.tolist())
        counted = ([{token for token in form if token < size} for form in self.forms[term]] for term in terms)
        return np.array([any(form and form <= known for form in own) for own in counted], bool)

    def spellings(self, terms: Iterable[int]) -> list[Spelling]:
        """Return how the terms are written. Ask for many at once: sentences are read, and the answers kept."""
        terms = list(map(int, terms))
        if new := sorted(set(terms) - self._spellings.keys()):
            found = spell(self.corpus, [self.forms[term] for term in new], list(map(self.sentences_with, new)))
            for number, spelling in zip(new, found, strict=True):
                term = self.terms.get(number)
                if term and term.name and (not self.is_plain[number] or term.name in self.corpus.analyzer.synonyms):
                    spelling = Spelling(term.name, spelling.is_whole or len(term.usual) > 1, term.plain)
                self._spellings[number] = spelling
        return [self._spellings[term] for term in terms]

    def name(self, term: int) -> str:
        """Return a term's commonest form in lower case, and a single word as the vocabulary has it."""
        return self.corpus.vocabulary[term] if self.is_plain[term] else self.spellings([term])[0].plain

    def names(self, terms: Iterable[int]) -> dict[Phrase, str]:
        """Return the terms' names by the tokens of their forms, which is how `quote` takes the terms to mark."""
        return {form: self.name(term) for term in terms for form in self.forms[term]}

    def whole(self, terms: np.ndarray) -> np.ndarray:
        """Drop fragments, cited authors, a term's other spellings, and the plural of an earlier term."""
        kept: dict[str, int] = {}
        for term, spelling in zip(terms.tolist(), self.spellings(terms), strict=True):
            if spelling.is_whole and (self.is_listed[term] or spelling.is_name):
                kept.setdefault(re.sub(r"s\b|\W", "", spelling.written.lower()), term)
        return np.array(list(kept.values()), np.int64)
