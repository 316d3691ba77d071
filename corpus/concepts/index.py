"""The concepts of a corpus, and their mentions.

A phrase's *key* is a hash of its lemmas' letters, without spaces or hyphens, so "data sets" and "dataset" have the same
key. An abbreviation contributes the letters of its long form.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ..corpus import Corpus
from ..text.characters import code_points
from ..text.tokens import HASH_BASE, span_hashes
from .abbreviations import AGREEMENT
from .abbreviations import definitions as find_definitions
from .english import VAGUE
from .phrases import MOST_TOKENS, Phrases, covered, find_phrases
from .stream import read_stream
from .tagging import ACRONYM, FUNCTION, MARK, NAME, NOUN, TaggedStream, WordReader, tag_stream

_TOKEN = re.compile(r"\w+(?:[-'’.]\w+)*|\S")


@dataclass(frozen=True, eq=False)
class ConceptIndex:
    """Every mention of a concept, in the order of the text."""

    tagged: TaggedStream
    phrases: Phrases  # the mentions, and the vague phrases between them
    phrase: np.ndarray  # mentions: an index into `phrases`
    concept: np.ndarray  # mentions: numbered from 0
    head: np.ndarray  # mentions: the position of the token that says what sort of thing it is
    is_short: np.ndarray  # mentions: whether it is an abbreviation whose long form is known
    is_definition: np.ndarray  # tokens: those of an abbreviation in brackets after its long form
    term_names: dict[int, str]  # the concepts that were given as terms
    short_forms: dict[int, str]  # the concepts that have an abbreviation, and the commonest

    @property
    def line(self) -> np.ndarray:
        """Each mention's line of the stream."""
        return self.tagged.stream.line[self.phrases.first[self.phrase]]

    def spans(self, mentions: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The mentions' character offsets in the stream's text."""
        stream, which = self.tagged.stream, self.phrase[mentions]
        return stream.start[self.phrases.first[which]], stream.end[self.phrases.last[which] - 1]

    def describe(self, concepts: np.ndarray) -> tuple[list[str], list[list[str]]]:
        """The name of each concept, and its written forms, the commonest first."""
        mentions = np.flatnonzero(np.isin(self.concept, concepts))
        text, (starts, ends) = self.tagged.stream.text, self.spans(mentions)
        phrase = self.phrase[mentions]
        names_so_far = np.append(0, np.cumsum(self.tagged.tag == NAME, dtype=np.int32))
        has_name = names_so_far[self.phrases.last[phrase]] > names_so_far[self.phrases.first[phrase]]
        columns = self.concept[mentions], starts, ends, has_name, self.is_short[mentions]
        seen = Counter(
            (concept, text[start:end] if keeps_case else text[start:end].lower(), is_short)
            for concept, start, end, keeps_case, is_short in zip(*(column.tolist() for column in columns), strict=True)
        )
        forms: dict[int, list[tuple[str, bool, int]]] = defaultdict(list)
        for (concept, form, is_short), count in sorted(seen.items(), key=lambda item: (-item[1], item[0][1])):
            forms[concept].append((form, is_short, count))
        wanted = concepts.tolist()
        names, taken = [], Counter[str]()
        for name in (self._name(concept, forms[concept]) for concept in wanted):
            taken[name] += 1
            names.append(name if taken[name] == 1 else f"{name} ({taken[name]})")
        return names, [[*dict.fromkeys(form for form, _, _ in forms[concept])] for concept in wanted]

    def _name(self, concept: int, forms: list[tuple[str, bool, int]]) -> str:
        if concept in self.term_names:
            return self.term_names[concept]
        long = next((form for form, is_short, _ in forms if not is_short), None)
        if long is None or concept not in self.short_forms:
            return long or forms[0][0]
        as_short, total = sum(count * is_short for _, is_short, count in forms), sum(count for _, _, count in forms)
        if as_short > 0.9 * total:
            return forms[0][0]
        return f"{long} ({self.short_forms[concept]})" if as_short > 0.3 * total else long


class Definitions(NamedTuple):
    """Each "long form (LF)" of a stream, as positions of tokens."""

    first: np.ndarray  # of the long form
    end: np.ndarray
    short: np.ndarray


class _Keys:
    """The keys of ranges of tokens. Hashes are polynomials, so that of a phrase follows from its tokens'."""

    def __init__(self, tagged: TaggedStream) -> None:
        lemmas = _with_distinct_acronyms(tagged)
        self.value, self.power = (each[tagged.stream.token] for each in hash_strings(lemmas))

    def __call__(self, starts: np.ndarray, ends: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Each range's key, and the factor by which it shifts the key of what follows it."""
        value, power, going = self.value[starts], self.power[starts], np.arange(len(starts))
        for offset in range(1, 2 * MOST_TOKENS):
            going = going[starts[going] + offset < ends[going]]
            value[going] += power[going] * self.value[starts[going] + offset]
            power[going] *= self.power[starts[going] + offset]
        return value, power

    def find(self, wanted: np.ndarray, may_open: np.ndarray, stops: np.ndarray) -> tuple[np.ndarray, ...]:
        """The starts, ends and keys of the longest ranges with a wanted key. They neither overlap nor cross `stops`."""
        starts = np.flatnonzero(may_open)
        value, power, going = self.value[starts], self.power[starts], np.arange(len(starts))
        lengths, keys, wanted = np.zeros(len(starts), int), value.copy(), np.append(np.sort(wanted), np.uint64(0))
        for length in range(1, MOST_TOKENS + 1):
            hits = going[wanted[wanted[:-1].searchsorted(value[going])] == value[going]]
            lengths[hits], keys[hits] = length, value[hits]
            going = going[~stops[starts[going] + length]]
            value[going] += power[going] * self.value[starts[going] + length]
            power[going] *= self.power[starts[going] + length]
        starts, ends, keys = starts[lengths > 0], (starts + lengths)[lengths > 0], keys[lengths > 0]
        is_clear = starts >= np.append(0, np.maximum.accumulate(ends))[:-1]
        return starts[is_clear], ends[is_clear], keys[is_clear]


def hash_strings(strings: Sequence[str]) -> tuple[np.ndarray, np.ndarray]:
    """Each string's hash, and the hash's base to the power of its length."""
    lengths = np.fromiter(map(len, strings), int, len(strings))
    ends = np.cumsum(lengths)
    powers = np.append(np.uint64(1), np.full(lengths.max(initial=0), HASH_BASE, np.uint64).cumprod())
    return span_hashes(code_points("".join(strings) + " "), ends - lengths, ends), powers[lengths]


def index_concepts(corpus: Corpus, terms: Mapping[str, Sequence[str]] | None = None) -> ConceptIndex:
    """Find the corpus's concepts.

    Args:
        terms: names, each with other ways to write it. These are concepts wherever they occur, whatever their parts of
            speech. The corpus's synonyms are added to them.
    """
    stream = read_stream(corpus)
    reader = WordReader(corpus.analyzer, {part for word in stream.written for part in word.lower().split("-")})
    tagged = tag_stream(stream, corpus.analyzer, reader)
    keys, size = _Keys(tagged), len(stream.token)
    stops = (tagged.tag == MARK) & ~stream.among({"/", "-"})

    definitions = _definitions(tagged)
    long_keys, _ = keys(definitions.first, definitions.end)
    may_open = np.isin(stream.token, stream.token[definitions.first])
    long_starts, long_ends, _ = keys.find(np.unique(long_keys), may_open, stops)
    uses, meant = _expand_abbreviations(tagged, keys, definitions)
    is_definition = covered(definitions.short, definitions.short + 1, size)
    closed = definitions.short[stream.among({")", "]"})[definitions.short + 1]]
    is_definition |= covered(closed - 1, closed + 2, size)
    is_use, head = np.zeros(size, bool), np.arange(size, dtype=np.int32)
    is_use[uses], head[uses] = True, definitions.end[meant] - 1
    is_expanded = is_use & (tagged.tag[head] != NAME)
    is_empty = (definitions.end - definitions.first == 1) & tagged.has_lemma(VAGUE)[stream.token[definitions.first]]

    spelled = {
        tuple(reader(word).lemma.strip("/-") for word in _TOKEN.findall(form)): name
        for name, forms in ({**(terms or {})} | corpus.analyzer.synonyms).items()
        for form in (*forms, name)
    }
    term_keys = hash_strings(["".join(lemmas) for lemmas in spelled])[0]
    name_of_key = dict(zip(term_keys.tolist(), spelled.values(), strict=True))
    openings = {"".join(lemmas)[:length] for lemmas in spelled for length in range(1, len("".join(lemmas)) + 1)}
    may_open = (tagged.has_lemma(openings)[stream.token] | is_use) & ~is_definition
    term_starts, term_ends, found = keys.find(term_keys, may_open, stops)

    tagged.tag[is_definition & (tagged.tag == NAME)] = FUNCTION
    tagged.tag[uses[is_empty[meant]]] = FUNCTION
    is_long = long_ends - long_starts > 1
    is_fixed = covered(long_starts[is_long], long_ends[is_long], size)
    _join_collocations(tagged, is_fixed)
    phrases = find_phrases(tagged, (term_starts, term_ends), is_fixed, is_expanded)
    phrase = np.flatnonzero(~phrases.is_vague)
    first, last = phrases.first[phrase], phrases.last[phrase]
    key, _ = keys(first, last)
    key_of_name = {name: each for each, name in name_of_key.items()}
    key[first.searchsorted(term_starts)] = np.array([key_of_name[name_of_key[k]] for k in found.tolist()], np.uint64)
    distinct, concept = np.unique(key, return_inverse=True)

    def by_concept(named: Mapping[int, str]) -> dict[int, str]:
        wanted = np.array([*named], np.uint64)
        wanted = wanted[np.isin(wanted, distinct)]
        return dict(zip(distinct.searchsorted(wanted).tolist(), map(named.__getitem__, wanted.tolist()), strict=True))

    written = Counter(zip(long_keys.tolist(), stream.token[definitions.short].tolist(), strict=True))
    short_forms = {long: stream.written[short] for (long, short), _ in reversed(written.most_common())}
    is_short = is_use[first] & (last - first == 1)
    term_names = {each: name for name, each in key_of_name.items()}
    return ConceptIndex(
        tagged,
        phrases,
        phrase,
        concept,
        head[last - 1],
        is_short,
        is_definition,
        *map(by_concept, (term_names, short_forms)),
    )


def _definitions(tagged: TaggedStream) -> Definitions:
    offsets = np.array([*find_definitions(tagged.stream.text)], int).reshape(-1, 4)
    first, short = (tagged.stream.start.searchsorted(offsets[:, column], "right") - 1 for column in (0, 2))
    is_sound = (tagged.tag[short] == NAME) & (short - first <= MOST_TOKENS + 1) & (tagged.tag[first] != MARK)
    # "Exercise group (EG)" is about exercise.
    end = short - 1 - (tagged.has_lemma({"group", "arm"})[tagged.stream.token[short - 2]] & (short - first > 2))
    return Definitions(first[is_sound], end[is_sound], short[is_sound])


def _with_distinct_acronyms(tagged: TaggedStream) -> list[str]:
    """The lemmas, in capitals for an acronym such as "MAP" whose letters the corpus more often uses as a word."""
    stream, words = tagged.stream, tagged.words
    as_name = np.bincount(stream.token[tagged.tag == NAME], minlength=len(stream.written))
    is_acronym = (words.case == ACRONYM) & (as_name > 0) & words.is_known
    lemmas = ["" if lemma in "/-" else lemma for lemma in words.lemma]
    in_lower_case = dict(zip(stream.written, stream.counts.tolist(), strict=True))
    for which in np.flatnonzero(is_acronym).tolist():
        if 10 * in_lower_case.get(lemmas[which], 0) > as_name[which] and stream.written[which].isalpha():
            lemmas[which] = lemmas[which].upper()
    return lemmas


def _expand_abbreviations(tagged: TaggedStream, keys: _Keys, definitions: Definitions) -> tuple[np.ndarray, np.ndarray]:
    """Give each abbreviation its long form's key. Returns their positions, and the definition that each follows.

    A document's own definition holds in it. Elsewhere, one holds on which the corpus agrees.
    """
    stream = tagged.stream
    long_value, long_power = keys(definitions.first, definitions.end)
    document = stream.document[stream.line[definitions.short]]
    own: dict[tuple[int, int], int] = {}
    votes: dict[int, dict[int, list[int]]] = defaultdict(lambda: defaultdict(list))
    columns = document.tolist(), keys.value[definitions.short].tolist(), long_value.tolist()
    for number, (where, short, long) in enumerate(zip(*columns, strict=True)):
        if own.setdefault((where, short), number) == number:
            votes[short][long].append(number)
    agreed = {
        short: numbers[0]
        for short, by_long in votes.items()
        if len(numbers := max(by_long.values(), key=len)) >= AGREEMENT * sum(map(len, by_long.values()))
    }
    is_acronym = (tagged.words.case == ACRONYM)[stream.token] & (tagged.tag == NAME)
    is_acronym &= ~np.roll(stream.among({"/"}), 1) & ~np.roll(stream.among({"/"}), -1)
    uses = np.flatnonzero(is_acronym)
    uses = uses[np.isin(keys.value[uses], np.array([*votes], np.uint64))]
    pairs = zip(stream.document[stream.line[uses]].tolist(), keys.value[uses].tolist(), strict=True)
    meant = np.array([own.get(pair, agreed.get(pair[1], -1)) for pair in pairs], int)
    uses, meant = uses[meant >= 0], meant[meant >= 0]
    keys.value[uses], keys.power[uses] = long_value[meant], long_power[meant]
    return uses, meant


def _join_collocations(tagged: TaggedStream, is_fixed: np.ndarray) -> None:
    """Fix "range of motion" as one phrase: the second noun mostly occurs so, in several documents."""
    stream, is_noun = tagged.stream, tagged.tag == NOUN
    is_pair = stream.among({"of", "per", "to"}) & np.roll(is_noun, 1) & np.roll(is_noun, -1)
    joints = np.flatnonzero(is_pair & np.roll(tagged.tag > NAME, -2))
    left, right = (tagged.stem[stream.token[joints + side]].astype(np.int64) for side in (-1, 1))
    _, pair, uses = np.unique(left * len(tagged.stems) + right, return_inverse=True, return_counts=True)
    documents = np.unique(stream.document[stream.line[joints]] * len(uses) + pair) % max(len(uses), 1)
    alone = np.bincount(
        tagged.stem[stream.token[is_noun & np.roll(tagged.tag > NAME, -1) & np.roll(tagged.tag > NAME + 1, 1)]],
        minlength=len(tagged.stems),
    )
    joints = joints[(np.bincount(documents, minlength=len(uses))[pair] >= 3) & (2 * uses[pair] > alone[right])]
    is_fixed |= covered(joints - 1, joints + 2, len(is_fixed))
