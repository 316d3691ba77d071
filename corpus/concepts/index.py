"""The concepts of a corpus, and their mentions."""

import itertools
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from ..corpus import Corpus
from .english import LANGUAGE_NAMES
from .expansion import Expansions, expand_abbreviations
from .keys import Keys, hash_strings
from .phrases import Phrases, find_phrases
from .stream import count_documents, read_stream
from .tagging import TaggedStream, before, numbered, one_of
from .words import ACRONYM, ADJECTIVE, NAME, PARTICIPLE, WordReader

_TOKEN = re.compile(r"\w+(?:[-'’.]\w+)*|\S")
# If this share of a concept's documents never spell it out, its name shows the abbreviation, or that alone.
_SHOWS_SHORT_FORM, _ONLY_SHORT_FORM = 0.1, 0.75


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
    keys: np.ndarray  # concepts: a hash of the wording, which other corpora share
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
        is_short, (written, form) = self.is_short[mentions], self._forms(mentions)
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

    def _forms(self, mentions: np.ndarray) -> tuple[list[str], np.ndarray]:
        """The distinct written forms, and each mention's index into them. Only names keep their capitals."""
        names_so_far = np.cumsum(self.tagged.tag == NAME, dtype=np.int32)
        has_name = names_so_far[self.last[mentions]] > names_so_far[self.first[mentions] - 1]
        spans = map(slice, *(offsets.tolist() for offsets in self.spans(mentions)))
        texts, text = numbered([self.tagged.stream.text[span] for span in spans])
        written, form = numbered([*map(_lowered, texts), *texts])
        return [*written], form[text + len(texts) * has_name]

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


def index_concepts(corpus: Corpus, terms: Mapping[str, Sequence[str]] | None = None) -> ConceptIndex:
    """Find an English corpus's concepts: its noun phrases and names, each with all the ways in which it is written.

    Args:
        terms: names, each with other ways to write it. These are concepts wherever they occur, whatever their parts of
            speech. The corpus's synonyms are added to them.
    """
    stream = read_stream(corpus)
    reader = WordReader(corpus.analyzer, stream.written)
    tagged = TaggedStream(stream, [*map(reader, stream.written)])
    keys = Keys(tagged)
    expansions = expand_abbreviations(tagged, keys)
    starts, ends, found, names = _find_terms(
        tagged, keys, expansions, reader, {**(terms or {})} | corpus.analyzer.synonyms
    )
    phrases = find_phrases(tagged, expansions, starts, ends)
    phrase = np.flatnonzero(~phrases.is_vague)
    first, last = phrases.first[phrase], phrases.last[phrase] - 1
    first = _without_passing_adjectives(tagged, keys, first, last, np.isin(first, starts) | expansions.is_long[first])
    key = keys(first, last + 1)
    is_variant = np.isin(key, np.array([old for old, new in expansions.variants.items() if old != new], np.uint64))
    key[is_variant] = np.array([expansions.variants[each] for each in key[is_variant].tolist()], np.uint64)
    key[first.searchsorted(starts)] = found
    opens, closes = _combinations(tagged, expansions, phrases, phrase)
    sums = np.cumsum(key)  # a sum of keys is the same in any order
    order = np.argsort(np.append(np.arange(len(key)), opens), kind="stable")
    phrase, first, last, key = (
        np.append(*parts)[order]
        for parts in (
            (phrase, phrase[opens]),
            (first, first[opens]),
            (last, last[closes]),
            (key, sums[closes] - sums[opens] + key[opens]),
        )
    )
    distinct, concept = np.unique(key, return_inverse=True)

    def by_concept(by_key: Mapping[int, str]) -> dict[int, str]:
        wanted = np.intersect1d(np.array([*by_key], np.uint64), distinct, assume_unique=True)
        return dict(zip(distinct.searchsorted(wanted).tolist(), map(by_key.__getitem__, wanted.tolist()), strict=True))

    positions = first, last, expansions.head[last], stream.line[first]
    named = by_concept(names), by_concept(expansions.short_forms)
    return ConceptIndex(tagged, expansions, phrases, phrase, concept, *positions, distinct, *named)


def _without_passing_adjectives(
    tagged: TaggedStream, keys: Keys, first: np.ndarray, last: np.ndarray, is_fixed: np.ndarray
) -> np.ndarray:
    """The mentions' first tokens, where "English Gigaword" counts as "Gigaword" if that is twice as common."""
    names = np.flatnonzero((tagged.tag[first] == NAME) & (tagged.tag[last] == NAME))
    starts, ends = first[names], last[names] + 1
    is_adjective = one_of(tagged.usual_tag, ADJECTIVE, PARTICIPLE)[tagged.stream.token] | tagged.has_lemma(
        LANGUAGE_NAMES
    )
    tails = starts.copy()
    for _ in range(2):
        tails += is_adjective[tails] & (tails < ends - 1) & ~is_fixed[names]
    _, which = np.unique(np.append(keys(starts, ends), keys(tails, ends)), return_inverse=True)
    whole, tail = which.reshape(2, -1)
    uses, first = np.bincount(whole, minlength=len(which)), first.copy()
    first[names] = np.where(uses[tail] > 2 * uses[whole], tails, starts)
    return first


def _combinations(
    tagged: TaggedStream, expansions: Expansions, phrases: Phrases, phrase: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The first and last mention of each run like "A plus B" or "A in combination with B", which is a concept too."""
    is_combining = tagged.has_lemma(("combination", "combined"))
    is_joint = tagged.has_lemma(("plus", "+")) | (tagged.has_lemma(["with"]) & before(is_combining))
    others = np.cumsum(~(is_combining | tagged.has_lemma(["in"]) | expansions.is_gloss), dtype=np.int32)
    closing, opening = phrases.closing[phrase[:-1]], phrases.opening[phrase[1:]]
    joins = is_joint[opening - 1] & (others[opening - 1] - others[closing - 1] == 1)
    edges = np.diff(joins.astype(np.int8), prepend=0, append=0)
    return np.flatnonzero(edges > 0), np.flatnonzero(edges < 0)


def _find_terms(
    tagged: TaggedStream, keys: Keys, expansions: Expansions, reader: WordReader, terms: Mapping[str, Sequence[str]]
) -> tuple[np.ndarray, np.ndarray, np.ndarray, dict[int, str]]:
    """The starts and ends of the terms' mentions, each one's key, and the name for each such key."""
    letters, acronyms = dict[str, str](), dict[str, str]()
    for name, forms in terms.items():
        for form in (*forms, name):
            words = [reader(token) for token in _TOKEN.findall(form)]
            spelled = "".join(word.lemma for word in words)
            is_also_a_word = len(words) == 1 and words[0].case == ACRONYM and words[0].is_known
            is_kept_apart = is_also_a_word and spelled.upper() in keys.capitals
            letters[spelled.upper() if is_kept_apart else spelled] = name
            acronyms |= {spelled: name} if len(words) == 1 and words[0].case == ACRONYM else {}
    name_of = dict(zip(hash_strings([*letters])[0].tolist(), letters.values(), strict=True))
    key_of = {name: key for key, name in name_of.items()}
    # Where a text defines a term's acronym, the acronym has that long form's key.
    defined = {key: acronyms.get(reader(short).lemma) for key, short in expansions.short_forms.items()}
    name_of = {key: name for key, name in defined.items() if name} | name_of
    openings = {spelled[:length].lower() for spelled in letters for length in range(1, len(spelled) + 1)}
    may_open = (tagged.has_lemma(openings) | expansions.is_short | expansions.is_long) & ~expansions.is_gloss
    starts, ends, found = keys.find(np.array([*name_of], np.uint64), may_open)
    main_keys = np.array([key_of[name_of[key]] for key in found.tolist()], np.uint64)
    return starts, ends, main_keys, {key: name for name, key in key_of.items()}
