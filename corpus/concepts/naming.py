"""How a concept is written, and what it is called."""

import itertools
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass

import numpy as np

from ..text.tokens import HASH_BASE, distinct
from .expansion import Expansions
from .stream import count_documents
from .tagging import TaggedStream, numbered
from .words import NAME

# If this share of a concept's documents never spell it out, its name shows the abbreviation, or that alone.
_SHOWS_SHORT_FORM, _ONLY_SHORT_FORM = 0.1, 0.75


@dataclass(frozen=True, eq=False)
class ConceptMentions:
    """Mentions of concepts. Positions count the tokens of `tagged.stream`."""

    tagged: TaggedStream
    expansions: Expansions
    concept: np.ndarray  # mentions: numbered from 0
    first: np.ndarray  # mentions: the position of the first token
    last: np.ndarray  # mentions: that of the last
    line: np.ndarray  # mentions: its line of the stream
    term_names: dict[int, str]  # the concepts that were given as terms
    short_forms: dict[int, str]  # the concepts that have an abbreviation, and the commonest

    @property
    def is_short(self) -> np.ndarray:
        """Which mentions are an abbreviation whose long form is known."""
        return self.expansions.is_short[self.first] & (self.first == self.last)

    def spans(self, mentions: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The mentions' character offsets in the stream's text."""
        return self.tagged.stream.start[self.first[mentions]], self.tagged.stream.end[self.last[mentions]]

    def describe(self, concepts: np.ndarray) -> tuple[list[str], list[list[str]]]:
        """A distinct name for each concept, and its written forms, first those that most documents use."""
        stream, size = self.tagged.stream, self.concept.max(initial=0) + 1
        mentions = np.flatnonzero(np.bincount(concepts, minlength=size)[self.concept])
        concept, document = self.concept[mentions], stream.document[self.line[mentions]]
        is_short, (written, form) = self.is_short[mentions], self.forms(mentions)
        _, example, use = np.unique(concept * len(written) + form, return_index=True, return_inverse=True)
        papers = count_documents(use, document, len(example))
        # Of forms that are equally common, the longer one spells more out.
        example = example[np.lexsort((-np.array([*map(len, written)])[form[example]], -papers))]
        forms: dict[int, dict[str, bool]] = defaultdict(dict)  # each with whether it is an abbreviation
        for own, number, short in zip(*(each[example].tolist() for each in (concept, form, is_short)), strict=True):
            forms[own][written[number]] = short
        spelled_out = count_documents(concept[~is_short], document[~is_short], size)
        abbreviated = 1 - spelled_out / count_documents(concept, document, size).clip(1)
        names: dict[str, None] = {}
        for own in concepts.tolist():
            names[next(name for name in self._names(own, forms[own], abbreviated[own]) if name not in names)] = None
        return [*names], [[*forms[own]] for own in concepts.tolist()]

    def forms(self, mentions: np.ndarray) -> tuple[list[str], np.ndarray]:
        """The distinct written forms, and each mention's index into them. Only names keep their capitals."""
        stream, first, last = self.tagged.stream, self.first[mentions], self.last[mentions]
        hashes, has_name = np.zeros(len(first), np.uint64), self.is_short[mentions]
        going, position = np.arange(len(first)), first
        while len(going):
            hashes[going] = (hashes[going] + stream.token[position].astype(np.uint64)) * np.uint64(HASH_BASE) + 1
            has_name[going] |= self.tagged.tag[position] == NAME
            goes_on = position < last[going]
            going, position = going[goes_on], position[goes_on] + 1
        example, alike = distinct((hashes + has_name) * np.uint64(HASH_BASE))
        spans = zip(*(each.tolist() for each in (*self.spans(mentions[example]), has_name[example])), strict=True)
        written, form = numbered(
            [stream.text[a:b] if is_name else _lowered(stream.text[a:b]) for a, b, is_name in spans]
        )
        return [*written], form[alike]

    def _names(self, concept: int, forms: dict[str, bool], abbreviated: float) -> Iterator[str]:
        """Names for a concept, the best first. `abbreviated` is the share of its documents that never spell it out."""
        long = next((form for form, is_short in forms.items() if not is_short), None)
        if concept in self.term_names:
            yield self.term_names[concept]
        if long and concept in self.short_forms:
            if abbreviated > _ONLY_SHORT_FORM:
                yield self.short_forms[concept]
            yield f"{long} ({self.short_forms[concept]})" if abbreviated > _SHOWS_SHORT_FORM else long
        yield from forms
        yield from (f"{next(iter(forms))} ({number})" for number in itertools.count(2))


def _lowered(form: str) -> str:
    """Without the capitals of a sentence's start or a title. Those of "HER2-positive" and "vitamin D" stay."""
    return form if form.islower() else re.sub(r"\b[A-Z][a-z]+\b|\b[A-Z]{5,}\b", lambda word: word[0].lower(), form)


def by_concept(by_key: Mapping[int, str], keys: np.ndarray) -> dict[int, str]:
    """Index these names by the places of their keys among the concepts' `keys`, which are sorted."""
    wanted = np.intersect1d(np.array([*by_key], np.uint64), keys, assume_unique=True)
    return dict(zip(keys.searchsorted(wanted).tolist(), map(by_key.__getitem__, wanted.tolist()), strict=True))
