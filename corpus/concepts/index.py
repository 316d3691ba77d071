"""The concepts of a corpus, and their mentions."""

import re
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from ..corpus import Corpus
from .expansion import Expansions, expand_abbreviations
from .keys import Keys, hash_strings
from .phrases import Phrases, find_phrases
from .stream import read_stream
from .tagging import TaggedStream
from .words import ACRONYM, NAME, WordReader

_TOKEN = re.compile(r"\w+(?:[-'’.]\w+)*|\S")
# The share of a concept's mentions that are abbreviated, above which its name shows the abbreviation, or that alone.
_SHOWS_SHORT_FORM, _ONLY_SHORT_FORM = 0.3, 0.9


@dataclass(frozen=True, eq=False)
class ConceptIndex:
    """Every mention of a concept, in the order of the text. Positions count the tokens of `tagged.stream`."""

    tagged: TaggedStream
    expansions: Expansions
    phrases: Phrases  # the mentions, and the vague phrases between them
    phrase: np.ndarray  # mentions: an index into `phrases`
    concept: np.ndarray  # mentions: numbered from 0
    first: np.ndarray  # mentions: the position of the first token
    last: np.ndarray  # mentions: that of the last
    head: np.ndarray  # mentions: that of the last, or for an abbreviation its long form's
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
        """A distinct name for each concept, and its written forms, the commonest first."""
        mentions, text = np.flatnonzero(np.isin(self.concept, concepts)), self.tagged.stream.text
        names_so_far = np.cumsum(self.tagged.tag == NAME, dtype=np.int32)
        has_name = names_so_far[self.last[mentions]] > names_so_far[self.first[mentions] - 1]
        columns = self.concept[mentions], *self.spans(mentions), has_name, self.is_short[mentions]
        seen = Counter(
            (concept, text[start:end] if keeps_case else _lowered(text[start:end]), is_short)
            for concept, start, end, keeps_case, is_short in zip(*(column.tolist() for column in columns), strict=True)
        )
        forms: dict[int, list[tuple[str, bool, int]]] = defaultdict(list)
        for (concept, form, is_short), count in sorted(seen.items(), key=lambda item: (-item[1], item[0][1])):
            forms[concept].append((form, is_short, count))
        names, taken = [], Counter[str]()
        for name in (self._name(concept, forms[concept]) for concept in concepts.tolist()):
            taken[name] += 1
            names.append(name if taken[name] == 1 else f"{name} ({taken[name]})")
        return names, [[*dict.fromkeys(form for form, _, _ in forms[concept])] for concept in concepts.tolist()]

    def _name(self, concept: int, forms: list[tuple[str, bool, int]]) -> str:
        if concept in self.term_names:
            return self.term_names[concept]
        long = next((form for form, is_short, _ in forms if not is_short), None)
        share = sum(count * is_short for _, is_short, count in forms) / sum(count for _, _, count in forms)
        if long is None or concept not in self.short_forms or share > _ONLY_SHORT_FORM:
            return forms[0][0]
        return f"{long} ({self.short_forms[concept]})" if share > _SHOWS_SHORT_FORM else long


def _lowered(form: str) -> str:
    """Without the capitals of a sentence's start or a title. Those of "HER2-positive" and "vitamin D" stay."""
    return form if form.islower() else re.sub(r"\b[A-Z][a-z]+\b|\b[A-Z]{5,}\b", lambda word: word[0].lower(), form)


def index_concepts(corpus: Corpus, terms: Mapping[str, Sequence[str]] | None = None) -> ConceptIndex:
    """Find the corpus's concepts: its noun phrases and names, each with all the ways in which it is written.

    Args:
        terms: names, each with other ways to write it. These are concepts wherever they occur, whatever their parts of
            speech. The corpus's synonyms are added to them.
    """
    stream = read_stream(corpus)
    reader = WordReader(corpus.analyzer, stream.written)
    tagged = TaggedStream(stream, [*map(reader, stream.written)], corpus.analyzer.language)
    keys = Keys(tagged)
    expansions = expand_abbreviations(tagged, keys)
    starts, ends, found, names = _find_terms(
        tagged, keys, expansions, reader, {**(terms or {})} | corpus.analyzer.synonyms
    )
    phrases = find_phrases(tagged, expansions, starts, ends)
    phrase = np.flatnonzero(~phrases.is_vague)
    first, last = phrases.first[phrase], phrases.last[phrase] - 1
    key = keys(first, last + 1)
    key[first.searchsorted(starts)] = found
    distinct, concept = np.unique(key, return_inverse=True)

    def by_concept(by_key: Mapping[int, str]) -> dict[int, str]:
        wanted = np.intersect1d(np.array([*by_key], np.uint64), distinct)
        return dict(zip(distinct.searchsorted(wanted).tolist(), map(by_key.__getitem__, wanted.tolist()), strict=True))

    positions = first, last, expansions.head[last], stream.line[first]
    return ConceptIndex(
        tagged, expansions, phrases, phrase, concept, *positions, by_concept(names), by_concept(expansions.short_forms)
    )


def _find_terms(
    tagged: TaggedStream, keys: Keys, expansions: Expansions, reader: WordReader, terms: Mapping[str, Sequence[str]]
) -> tuple[np.ndarray, np.ndarray, np.ndarray, dict[int, str]]:
    """The starts and ends of the terms' mentions, each one's key, and the name for each such key."""
    letters = {}
    for name, forms in terms.items():
        for form in (*forms, name):
            words = [reader(token) for token in _TOKEN.findall(form)]
            spelled = "".join(word.lemma for word in words)
            is_also_a_word = len(words) == 1 and words[0].case == ACRONYM and words[0].is_known
            is_kept_apart = is_also_a_word and spelled.upper() in keys.capitals
            letters[spelled.upper() if is_kept_apart else spelled] = name
    name_of = dict(zip(hash_strings([*letters])[0].tolist(), letters.values(), strict=True))
    key_of = {name: key for key, name in name_of.items()}
    openings = {spelled[:length].lower() for spelled in letters for length in range(1, len(spelled) + 1)}
    may_open = (tagged.has_lemma(openings) | expansions.is_short) & ~expansions.is_gloss
    starts, ends, found = keys.find(np.array([*name_of], np.uint64), may_open)
    main_keys = np.array([key_of[name_of[key]] for key in found.tolist()], np.uint64)
    return starts, ends, main_keys, {key: name for name, key in key_of.items()}
