"""Sentences as people see them: their sources, the listed words marked in them, and each word in context."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from functools import cache, cached_property

import numpy as np

from ..corpus.corpus import Corpus
from ..results.comparison import Mark, Sentence
from .selection.standalone import standalone
from .statistics import split_by_group
from .tokens import Phrase, occurrences
from .words.forms import Forms
from .words.phrases import LONGEST

CITATION_FIELDS = ("authors", "year", "doi", "pmid", "key")
LEADING_GROUPS = 3  # those that use a listed word most show it twice, and in their clearest sentences
ALL_CONTEXTS = 30_000  # pairs of a word and a group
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
        marks=marks(corpus, text, listed) if listed else (),
        metadata={key: metadata[key] for key in CITATION_FIELDS if metadata.get(key)},
    )


def marks(corpus: Corpus, text: str, listed: Mapping[Phrase, str]) -> tuple[Mark, ...]:
    """Where the listed words and phrases stand. The longest match at the earliest place wins."""
    return _marks(corpus.token_spans(text), listed)


def _marks(spans: tuple[np.ndarray, ...], listed: Mapping[Phrase, str]) -> tuple[Mark, ...]:
    tokens, starts, ends = (values.tolist() for values in spans)
    opening = {phrase[0] for phrase in listed}
    found: list[Mark] = []
    for place, start in enumerate(starts):
        if tokens[place] not in opening or (found and start < found[-1].end):
            continue
        for stop in range(min(place + LONGEST, len(tokens)), place, -1):
            if (word := listed.get(tuple(tokens[place:stop]))) and start < ends[stop - 1]:
                found.append(Mark(start, ends[stop - 1], word))
                break
    return tuple(found)


class Contexts(Mapping[str, list[Sentence]]):
    """For each plotted word, sentences from the groups that use it. Found when asked for: only reports ask."""

    def __init__(self, corpus: Corpus, rows: np.ndarray, words: Mapping[Phrase, str], listed: set[str]) -> None:
        self._corpus, self._rows, self._listed = corpus, rows, listed
        self._phrases = {word: phrase for phrase, word in words.items()}
        self.forms = Forms(corpus, words)

    def __iter__(self) -> Iterator[str]:
        return iter(self._phrases)

    def __contains__(self, word: object) -> bool:
        return word in self._phrases

    def __len__(self) -> int:
        return len(self._phrases)

    def __getitem__(self, word: str) -> list[Sentence]:
        return self._quotes[word]

    @cached_property
    def _quotes(self) -> dict[str, list[Sentence]]:
        """Sentences serve several words where they can, so that a small page has each word in each group."""
        corpus, taken = self._corpus, np.zeros(len(self._corpus.sentences), bool)
        pairs = [(word, *own) for word in self for own in self._by_group(word)]
        chosen: dict[str, list[int]] = {word: [] for word in self}
        # Rare words choose first, since common ones will be found in their sentences.
        for word, leads, rows in sorted(pairs, key=lambda pair: (not pair[1], len(pair[2]))):
            picks = self._clearest(rows, 2) if leads else rows[taken[rows]][:1].tolist() or self._clearest(rows, 1)
            taken[picks] = True
            chosen[word] += picks

        @cache
        def read(index: int) -> tuple[Sentence, tuple[np.ndarray, ...]]:
            sentence = quote(corpus, index, 0.0, {})
            return sentence, corpus.token_spans(sentence.text)

        return {
            word: [replace(s, marks=_marks(spans, {self._phrases[word]: word})) for s, spans in map(read, picks)]
            for word, picks in chosen.items()
        }

    def _by_group(self, word: str) -> Iterator[tuple[bool, np.ndarray]]:
        """Whether a group leads in a listed word, and its sentences with the word: in that very form, if it has any."""
        corpus, rows = self._corpus, np.unique(self._sentences[word])
        owners, is_own = corpus.group_ids[corpus.sentences.document[rows]], np.isin(rows, self.forms.as_shown(word))
        shares = np.bincount(owners, minlength=len(corpus.groups)) / np.maximum(self._group_sizes, 1)
        most = min(max(ALL_CONTEXTS // len(self), 1), np.count_nonzero(shares))
        for rank, group in enumerate(np.argsort(-shares, kind="stable")[:most]):
            inside = owners == group
            preferred = inside & is_own
            yield word in self._listed and rank < LEADING_GROUPS, rows[preferred if preferred.any() else inside]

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
