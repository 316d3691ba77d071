"""The written forms that are counted as one word, such as "positive" and "position"."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping
from functools import cache, cached_property

import numpy as np

from ...corpus.corpus import Corpus
from ..statistics import split_by_group
from ..tokens import Phrase
from .spelling import locate

MOST_SENTENCES = 60_000  # of a larger corpus, an even sample is read
_CHUNK = 10_000


class Forms(Mapping[str, dict[str, list[int]]]):
    """For each word, its forms, the commonest first, with the uses seen in each group. Read when first asked for."""

    def __init__(self, corpus: Corpus, words: Mapping[Phrase, str]) -> None:
        self._corpus, self.phrases = corpus, words
        self._words = {word: place for place, word in enumerate(dict.fromkeys(words.values()))}
        self.owners = np.array([self._words[word] for word in words.values()], int)  # each phrase's word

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

    def as_shown(self, word: str) -> np.ndarray:
        """Return sentences that are seen to hold the word in this very form."""
        rows, forms = self._uses[word]
        return rows[forms == word]

    @cached_property
    def _uses(self) -> dict[str, tuple[np.ndarray, np.ndarray]]:
        corpus, words, size = self._corpus, list(self), len(self._corpus.sentences)

        @cache
        def form(which: int, written: str) -> str:
            """Case, hyphens and a possessive make no other form."""
            seen = " ".join(map(corpus.analyzer.normalize, written.split()))
            return words[which] if re.findall(r"\w+", seen) == re.findall(r"\w+", words[which]) else seen

        sample = np.linspace(0, size - 1, min(size, MOST_SENTENCES)).round().astype(int)
        rows, terms, forms = list[int](), list[int](), list[str]()
        for first in range(0, len(sample), _CHUNK):
            text, places = locate(corpus, sample[first : first + _CHUNK], list(self.phrases))
            for row, which, start, end, _ in places:
                rows.append(row)
                terms.append(self.owners[which])
                forms.append(form(terms[-1], text[start:end]))
        all_rows, all_forms = np.array(rows, int), np.array(forms, object)
        own = split_by_group(np.array(terms, int), len(words))
        return {word: (all_rows[at], all_forms[at]) for word, at in zip(words, own, strict=False)}
