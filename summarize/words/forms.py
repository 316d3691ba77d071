"""The written forms that are counted as one word, such as "positive" and "position"."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from functools import cache, cached_property

import numpy as np
from scipy import sparse

from ...corpus.corpus import Corpus
from ..statistics import split_by_group
from ..tokens import Phrase
from .index import TermIndex
from .spelling import locate

MOST_SENTENCES = 60_000  # of a larger corpus, an even sample is read
_CHUNK = 10_000


def written_uses(
    corpus: Corpus, forms: Sequence[Sequence[Phrase]], counts: sparse.csc_array
) -> Iterator[tuple[int, int, str]]:
    """Yield the sentence, the term and the text of each use.

    Args:
        forms: Each term's.
        counts: Sentences x these terms. They tell where a form such as "CNN" means the term.
    """
    owners, held = defaultdict[Phrase, list[int]](list), counts.tocsr()
    for term, own in enumerate(forms):
        for form in own:
            owners[form].append(term)
    rows, terms_of = np.flatnonzero(np.diff(held.indptr)), list(owners.values())
    rows = rows[np.linspace(0, len(rows) - 1, min(len(rows), MOST_SENTENCES)).round().astype(int)]
    for first in range(0, len(rows), _CHUNK):
        chunk = rows[first : first + _CHUNK]
        text, places = locate(corpus, chunk, list(owners))
        terms_in = {row: set(held.indices[held.indptr[row] : held.indptr[row + 1]].tolist()) for row in chunk.tolist()}
        for row, which, start, end, _ in places:
            yield from ((row, term, text[start:end]) for term in terms_of[which] if term in terms_in[row])


class Forms(Mapping[str, dict[str, list[int]]]):
    """For each word, its forms, the commonest first, with the uses seen in each group. Read when first asked for."""

    def __init__(self, index: TermIndex, terms: np.ndarray) -> None:
        self._corpus, named = index.corpus, dict(zip(map(index.name, terms), terms.tolist(), strict=True))
        self._words = {word: place for place, word in enumerate(named)}
        self._forms, self._counts = [index.forms[term] for term in named.values()], index.by_term[:, [*named.values()]]

    def __iter__(self) -> Iterator[str]:
        return iter(self._words)

    def __len__(self) -> int:
        return len(self._words)

    def __getitem__(self, word: str) -> dict[str, list[int]]:
        corpus, (rows, forms) = self._corpus, self._uses[word]
        groups = corpus.group_ids[corpus.sentences.document[rows]]
        return {
            form: np.bincount(groups[forms == form], minlength=len(corpus.groups)).tolist()
            for form, _ in Counter(forms).most_common()
        }

    def sentences_with(self, word: str) -> np.ndarray:
        """Return the sentences that hold the word in any form, ascending."""
        place = self._words[word]
        return self._counts.indices[self._counts.indptr[place] : self._counts.indptr[place + 1]]

    def as_shown(self, word: str) -> np.ndarray:
        """Return sentences that are seen to hold the word in this very form."""
        rows, forms = self._uses[word]
        return rows[forms == word]

    @cached_property
    def _uses(self) -> dict[str, tuple[np.ndarray, np.ndarray]]:
        corpus, words = self._corpus, list(self)

        @cache
        def form(which: int, written: str) -> str:
            """Case, hyphens and a possessive make no other form."""
            seen = " ".join(map(corpus.analyzer.normalize, written.split()))
            return words[which] if re.findall(r"\w+", seen) == re.findall(r"\w+", words[which]) else seen

        rows, terms, forms = list[int](), list[int](), list[str]()
        for row, term, written in written_uses(corpus, self._forms, self._counts):
            rows.append(row)
            terms.append(term)
            forms.append(form(term, written))
        all_rows, all_forms = np.array(rows, int), np.array(forms, object)
        own = split_by_group(np.array(terms, int), len(words))
        return {word: (all_rows[at], all_forms[at]) for word, at in zip(words, own, strict=False)}
