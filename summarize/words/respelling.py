"""Counts that do not depend on how concepts are spelled.

A group that writes "data set" has the word "set" more often than one that writes "dataset". That is no finding.
"""

from collections.abc import Iterator, Mapping
from functools import cached_property
from itertools import combinations

import numpy as np
from scipy import sparse

from ..tokens import Phrase
from .index import TermIndex
from .terms import Term, segments


class Respelling:
    """Takes the concepts of an index out of its counts, or spells each of them one way."""

    def __init__(self, index: TermIndex) -> None:
        self._index, self._concepts = index, {number: term for number, term in index.terms.items() if term.name}

    def __call__(self, counts: sparse.csr_array, adding: sparse.csr_array) -> tuple[sparse.csr_array, sparse.csr_array]:
        """Return the counts without the uses inside concepts, and as if each concept were always written out one way.

        Args:
            counts: Rows x terms.
            adding: Rows x sentences: what each row is the sum of.
        """
        if not self._concepts:
            return counts, counts
        outside = (counts - adding @ self._inside).maximum(0)
        return outside, outside + outside @ self._written_out

    @cached_property
    def _inside(self) -> sparse.csr_array:
        """Sentences x terms: the uses as part of a concept's form."""
        forms = ((number, form) for number, term in self._concepts.items() for form in term.forms)
        owners = self._index.owners
        return self._index.counts_of([(f.sentences, t) for n, f in forms for t in self._parts(n, f.tokens, owners)])

    @cached_property
    def _written_out(self) -> sparse.csr_array:
        """Terms x terms: the parts of each concept's commonest form that is no abbreviation."""
        forms = {number: min(term.forms, key=lambda form: form.is_short) for number, term in self._concepts.items()}
        cells = np.array([(n, part) for n, form in forms.items() for part in self._parts(n, form.tokens, {})], int)
        return sparse.csr_array((np.ones(len(cells), np.int32), tuple(cells.reshape(-1, 2).T)), (len(self._index),) * 2)

    def _parts(self, concept: int, form: Phrase, whole: Mapping[Phrase, Term]) -> Iterator[int]:
        """Yield the other terms within a form, but none within one of the shorter forms that are to stay `whole`."""
        index, pieces = self._index, list(segments(form, whole, len(form) - 1))
        runs = (sum(pieces[start:end], ()) for start, end in combinations(range(len(pieces) + 1), 2))
        terms = map(index.term_of.get, runs) if form[1:] or form[0] >= len(index.corpus.vocabulary) else form
        return (term for term in terms if term is not None and term != concept)


def is_spelling(difference: np.ndarray, outside: np.ndarray, respelled: np.ndarray) -> np.ndarray:
    """Mark the positive differences of which less than half is left in either of `Respelling`'s counts."""
    return (difference > 0) & (2 * np.maximum(outside, respelled) < difference)
