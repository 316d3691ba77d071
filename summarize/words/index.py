"""The terms of a comparison, words and phrases alike: where they occur and how they are written."""

import re
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from itertools import pairwise

import numpy as np
from scipy import sparse

from ...corpus.concepts.abbreviations import abbreviations
from ...corpus.corpus import BREAK, Corpus
from ..scope import Scope
from ..statistics import summing
from ..tokens import Phrase, occurrences
from .spelling import Spelling, spell


def index_terms(scope: Scope, phrases: Sequence[Phrase]) -> "TermIndex":
    """Index the words, these phrases, and the abbreviations that the documents define.

    Tokens have no case, so an abbreviation that is also a common word, as "MAP" is, stays apart from its long form.
    """
    corpus, pairs = scope.corpus, {}
    counted = {*corpus.vocabulary, *(word.removesuffix("s") for word in corpus.vocabulary)}
    defined = sorted(abbreviations(corpus).items()) if len(corpus.sentences) else []
    defined = [(short, long) for short, long in defined if short.lower().partition("-")[0] in counted]
    tokens = _tokens_of(corpus, [form for pair in defined for form in pair]) if defined else []
    for (short, _), *forms in zip(defined, tokens[::2], tokens[1::2], strict=True):
        is_name = len(forms[0]) > 1 or short.lower() in corpus.analyzer.names
        if is_name and all(form and 0 <= min(form) < len(corpus.vocabulary) for form in forms):
            pairs[forms[1]] = forms[0]
    return TermIndex(scope, phrases, {short: long for long, short in pairs.items() if short not in pairs})


def _tokens_of(corpus: Corpus, texts: list[str]) -> list[Phrase]:
    """Tokenize many short texts in one call, which is far quicker than one call each."""
    tokens, starts, _ = corpus.token_spans(" ; ".join(texts))
    tokens, starts = tokens[tokens != BREAK], starts[tokens != BREAK]
    bounds = starts.searchsorted(np.cumsum([0, *(len(text) + len(" ; ") for text in texts)]))
    return [tuple(tokens[start:stop].tolist()) for start, stop in pairwise(bounds)]


class TermIndex:
    """Numbers the *terms*: the vocabulary's words, which keep their indices, then phrases, then abbreviations.

    Args:
        scope: The corpus, and the design under which its groups are compared.
        phrases: Each phrase's tokens.
        long_forms: The tokens of each abbreviation's long form, by its own. The two count as one term.

    Attributes:
        forms: Each term's forms, as tokens. An abbreviation has its long form and then its short one.
        is_word: For each term, whether it is a word of the vocabulary.
        is_phrase: Whether it is one of the phrases.
        is_listed: Whether it may be listed. A form of an abbreviation may not, beside the term for both.
    """

    def __init__(self, scope: Scope, phrases: Sequence[Phrase] = (), long_forms: Mapping[Phrase, Phrase] | None = None):
        self.scope, self.corpus, long_forms = scope, scope.corpus, long_forms or {}
        size, merged = len(self.corpus.vocabulary), {*long_forms, *long_forms.values()}
        single = [*zip(range(size)), *(phrase for phrase in phrases if phrase not in merged)]
        self.forms: list[tuple[Phrase, ...]] = [*zip(single), *zip(long_forms.values(), long_forms, strict=True)]
        self.is_word = np.arange(len(self)) < size
        self.is_phrase = ~self.is_word & (np.arange(len(self)) < len(single))
        self.is_listed = np.array([len(own) > 1 or own[0] not in merged for own in self.forms])
        self._spellings: dict[int, Spelling] = {}

    def __len__(self) -> int:
        return len(self.forms)

    @cached_property
    def tokens(self) -> list[Phrase]:
        """Each term's tokens, those of all its forms together."""
        return [sum(own, ()) for own in self.forms]

    @cached_property
    def words(self) -> sparse.csr_array:
        """Terms x vocabulary: the counted words that make up each term."""
        size = len(self.corpus.vocabulary)
        cells = np.array([(term, word) for term, own in enumerate(self.tokens) for word in set(own) if word < size])
        return sparse.csr_array((np.ones(len(cells)), tuple(cells.T)), (len(self), size))

    @cached_property
    def by_sentence(self) -> sparse.csr_array:
        """Sentences x terms: the counts, over the whole corpus. A definition, with both forms, counts once."""
        size, longer = len(self.corpus.sentences), self.forms[len(self.corpus.vocabulary) :]
        forms = [own[0] for own in longer] + [own[1] for own in longer if len(own) > 1]
        sentences, which = (ids.astype(np.int32) for ids in occurrences(self.corpus, np.arange(size), forms))
        is_short = which >= len(longer)
        which[is_short] -= len(forms) - len(longer)
        long, short = (
            sparse.csr_array((np.ones(own.sum(), np.int32), (sentences[own], which[own])), (size, len(longer)))
            for own in (~is_short, is_short)
        )
        return sparse.hstack([self.scope.counts, long.maximum(short)], format="csr")

    @cached_property
    def by_document(self) -> sparse.csr_array:
        """Documents x terms: the counts in all sentences."""
        return self.corpus.counts if self.is_word.all() else self.counts_in(np.arange(len(self.corpus.sentences)))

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
        """Mark those of the terms that have a form with no counted word but these."""
        size, known = len(self.corpus.vocabulary), set(words.tolist())
        forms = (self.forms[term] for term in terms)
        return np.array([any(all(t in known or t >= size for t in form) for form in own) for own in forms], bool)

    def spellings(self, terms: Iterable[int]) -> list[Spelling]:
        """Return how the terms are written. Ask for many at once: sentences are read, and the answers kept."""
        terms = list(map(int, terms))
        if new := sorted(set(terms) - self._spellings.keys()):
            found = spell(self.corpus, [self.forms[term] for term in new], list(map(self.sentences_with, new)))
            self._spellings |= zip(new, found, strict=True)
        return [self._spellings[term] for term in terms]

    def name(self, term: int) -> str:
        """Return a term's commonest form in lower case, and a single word as the vocabulary has it."""
        return self.corpus.vocabulary[term] if self.is_word[term] else self.spellings([term])[0].plain

    def names(self, terms: Iterable[int]) -> dict[Phrase, str]:
        """Return the terms' names by the tokens of their forms, which is how `quote` takes the terms to mark."""
        return {form: self.name(term) for term in terms for form in self.forms[term]}

    def whole(self, terms: np.ndarray) -> np.ndarray:
        """Drop fragments, cited authors, forms of an abbreviation, and the plural of an earlier term."""
        kept: dict[str, int] = {}
        for term, spelling in zip(terms.tolist(), self.spellings(terms), strict=True):
            if spelling.is_whole and self.is_listed[term]:
                kept.setdefault(re.sub(r"s\b|\W", "", spelling.written.lower()), term)
        return np.array(list(kept.values()), np.int64)
