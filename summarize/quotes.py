"""Sentences as people see them: their sources, the listed words marked in them, and each word in context."""

from collections.abc import Iterator, Mapping
from functools import cache, cached_property, partial

import numpy as np

from ..corpus.corpus import Corpus
from ..results.comparison import Mark, Sentence
from .selection.standalone import FLAWED, standalone_in
from .tokens import Phrase
from .words.forms import Forms

CITATION_FIELDS = ("authors", "year", "doi", "pmid", "key")
_JUDGED = 4  # sentences read for each context
ALL_CONTEXTS = 30_000  # pairs of a word and a group
CONTEXT_WORDS = 22  # the sentence length that shows a word best


def quote(corpus: Corpus, index: int, score: float, listed: Mapping[Phrase, str]) -> Sentence:
    """Return a sentence with its source, and with the `listed` terms marked in it."""
    document = int(corpus.sentences.document[index])
    name, title, _, metadata, _ = corpus.documents.description(document)
    text = corpus.sentence_text(index)
    return Sentence(
        text=text,
        document=name,
        title=title,
        page=corpus.sentence_page(index),
        printed_page=corpus.printed_page(index),
        start=int(corpus.sentences.start[index]),
        end=int(corpus.sentences.end[index]),
        score=float(score),
        group=corpus.groups[corpus.group_ids[document]],
        index=int(index),
        marks=marks(corpus, text, listed) if listed else (),
        metadata={key: metadata[key] for key in CITATION_FIELDS if metadata.get(key)},
    )


def marks(corpus: Corpus, text: str, listed: Mapping[Phrase, str]) -> tuple[Mark, ...]:
    """Return where the listed terms stand in a sentence. The longest match at the earliest place wins."""
    tokens, starts, ends = (values.tolist() for values in corpus.token_spans(text))
    found: list[Mark] = []
    longest = max(map(len, listed))
    for place, start in enumerate(starts):
        for stop in range(min(place + longest, len(tokens)), place, -1):
            is_free = (not found or start >= found[-1].end) and start < ends[stop - 1]
            if is_free and (word := listed.get(tuple(tokens[place:stop]))):
                found.append(Mark(start, ends[stop - 1], word))
    return tuple(found)


class Contexts(Mapping[str, list[Sentence]]):
    """For each plotted term, a sentence from each of the groups that use it most. Found when a report asks.

    Args:
        corpus: The documents.
        rows: The sentences that may be quoted.
        forms: The terms. A sentence that has a term in the form that is shown is preferred.
    """

    def __init__(self, corpus: Corpus, rows: np.ndarray, forms: Forms) -> None:
        self._corpus, self._rows, self._forms = corpus, rows, forms

    def __iter__(self) -> Iterator[str]:
        return iter(self._forms)

    def __len__(self) -> int:
        return len(self._forms)

    def __getitem__(self, word: str) -> list[Sentence]:
        return [quote(self._corpus, row, 0.0, {}) for row in self._chosen[word]]

    def __contains__(self, word: object) -> bool:
        return word in self._chosen

    @cached_property
    def _chosen(self) -> dict[str, list[int]]:
        """A sentence serves several terms where it can, so that a small page has each term in each group."""
        corpus, text, chosen = self._corpus, self._corpus.sentences, {}
        may_quote = np.bincount(self._rows, minlength=len(text)) > 0
        by_word = {word: rows[may_quote[rows]] for word in self for rows in [self._forms.sentences_with(word)]}
        sizes = np.bincount(corpus.group_ids[text.document[self._rows]], minlength=len(corpus.groups))
        is_taken, quality = np.zeros(len(text), bool), cache(partial(standalone_in, corpus))
        # Rare terms come first, since common ones turn up in their sentences.
        for word in sorted(by_word, key=lambda word: len(by_word[word])):
            rows = by_word[word]
            is_other_form = ~np.isin(rows, self._forms.as_shown(word))
            rows = rows[np.lexsort((abs(text.length[rows] - CONTEXT_WORDS), ~is_taken[rows], is_other_form))]
            groups = corpus.group_ids[text.document[rows]]
            used, counts = np.unique(groups, return_counts=True)
            leading = used[np.argsort(-counts / sizes[used], kind="stable")[: max(ALL_CONTEXTS // len(self), 1)]]
            few = (rows[groups == group][:_JUDGED].tolist() for group in leading)
            chosen[word] = [next((row for row in own if quality(row) > FLAWED), own[0]) for own in few]
            is_taken[chosen[word]] = True
        return chosen
