"""Sentences as people see them: their sources, the listed words marked in them, and each word in context."""

from collections.abc import Iterator, Mapping
from functools import cached_property

import numpy as np

from ..corpus.corpus import Corpus
from ..results.comparison import Mark, Sentence
from .selection.standalone import standalone
from .statistics.rates import split_by_group
from .tokens import Phrase, occurrences
from .words.phrases import LONGEST

CITATION_FIELDS = ("authors", "year", "doi", "pmid")
LISTED_GROUPS = 12  # the most groups that show a listed word in context
OTHER_GROUPS = 3  # and a word that is only plotted
ALL_CONTEXTS = 10_000
CONTEXT_WORDS = 22  # the sentence length that shows a word best


def quote(corpus: Corpus, index: int, score: float, listed: Mapping[Phrase, str]) -> Sentence:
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
        marks=marks(corpus, text, listed),
        metadata={key: metadata[key] for key in CITATION_FIELDS if metadata.get(key)},
    )


def marks(corpus: Corpus, text: str, listed: Mapping[Phrase, str]) -> tuple[Mark, ...]:
    """Where the listed words and phrases stand. The longest match at the earliest place wins."""
    tokens, starts, ends = (values.tolist() for values in corpus.token_spans(text))
    found: list[Mark] = []
    for place, start in enumerate(starts):
        if found and start < found[-1].end:
            continue
        for stop in range(min(place + LONGEST, len(tokens)), place, -1):
            if (word := listed.get(tuple(tokens[place:stop]))) and start < ends[stop - 1]:
                found.append(Mark(start, ends[stop - 1], word))
                break
    return tuple(found)


class Contexts(Mapping[str, list[Sentence]]):
    """For each plotted word, sentences from the groups that use it most. Found when asked for: only reports ask."""

    def __init__(self, corpus: Corpus, rows: np.ndarray, words: Mapping[Phrase, str], listed: set[str]) -> None:
        self._corpus, self._rows, self._listed = corpus, rows, listed
        self._phrases = {word: phrase for phrase, word in words.items()}

    def __iter__(self) -> Iterator[str]:
        return iter(self._phrases)

    def __contains__(self, word: object) -> bool:
        return word in self._phrases

    def __len__(self) -> int:
        return len(self._phrases)

    def __getitem__(self, word: str) -> list[Sentence]:
        corpus, rows = self._corpus, np.unique(self._sentences[word])
        owners = corpus.group_ids[corpus.sentences.document[rows]]
        shares = np.bincount(owners, minlength=len(corpus.groups)) / np.maximum(self._group_sizes, 1)
        most, each = (LISTED_GROUPS, 2) if word in self._listed else (OTHER_GROUPS, 1)
        most = max(min(most, ALL_CONTEXTS // (each * max(len(self._listed), 1))), 1)
        groups = np.sort(np.argsort(-shares, kind="stable")[:most])
        chosen = [index for group in groups for index in self._clearest(rows[owners == group], each)]
        return [quote(corpus, index, 0.0, {self._phrases[word]: word}) for index in chosen]

    def _clearest(self, rows: np.ndarray, wanted: int) -> list[int]:
        """Sentences of a readable length that stand alone, each from another document."""
        sentences = self._corpus.sentences
        rows = rows[np.argsort(np.abs(sentences.length[rows] - CONTEXT_WORDS), kind="stable")]
        _, firsts = np.unique(sentences.document[rows], return_index=True)
        few = rows[np.sort(firsts)[: 2 * wanted]].tolist()
        return sorted(few, key=lambda index: -standalone(self._corpus.sentence_text(index)))[:wanted]

    @cached_property
    def _group_sizes(self) -> np.ndarray:
        corpus = self._corpus
        return np.bincount(corpus.group_ids[corpus.sentences.document[self._rows]], minlength=len(corpus.groups))

    @cached_property
    def _sentences(self) -> dict[str, np.ndarray]:
        sentences, which = occurrences(self._corpus, self._rows, list(self._phrases.values()))
        return {word: sentences[found] for word, found in zip(self, split_by_group(which, len(self)), strict=False)}
