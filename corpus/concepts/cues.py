"""Cues: patterns that describe how a concept is mentioned.

| pattern | a mention |
| --- | --- |
| `in terms of X`, `X corpus` | beside these words, in any inflection; articles and adverbs between do not count |
| `trained|tested on X` | beside either word |
| `'using X` | beside this very form |
| `# X`, `^ X` | after a number; first in its sentence |
| `assigned ... or X`, `X ... assessed` | with that word earlier or later in its sentence |
| `X:survival|rate` | whose last word is one of these; `X:*itis` is any word with that ending |
| `X~placebo` | whose noun phrase holds that word |
| `X @title|name`, `X !@plural` | that has one of these marks, or none of them |

The members of a list share its neighbours: "on A, B and C corpora" matches `on X` and `X corpus` three times.
"""

import re
from collections.abc import Mapping
from functools import cached_property

import numpy as np

from . import english
from .index import ConceptIndex
from .stream import END
from .tagging import ACRONYM, ADVERB, DETERMINER, NAME, NOUN, NUMBER, cue_stems, one_of

_SLOT = re.compile(r"X(?:([:~])(\S+))?")
_GAP = "..."


class CueMatcher:
    """Finds the mentions of an index that match a cue.

    Args:
        marks: further marks, each with the mentions that have it.
    """

    def __init__(self, index: ConceptIndex, language: str, marks: Mapping[str, np.ndarray]) -> None:
        self._index, self._language, self._marks = index, language, {**marks, **_written_marks(index)}
        tagged, phrases = index.tagged, index.phrases
        stream, tag = tagged.stream, tagged.tag
        self._token, self._line = stream.token, index.line
        is_silent = one_of(tag, DETERMINER, ADVERB) | stream.among(set(".\"“”'‘’")) | index.is_definition
        depth = np.cumsum(stream.among(set("([")).astype(np.int8) - stream.among(set(")]")), dtype=np.int32)
        line_ends = np.flatnonzero(np.diff(stream.line, append=-1))
        in_brackets = (depth > np.append(0, depth[line_ends])[stream.line]) | stream.among(set(")]"))
        in_brackets[line_ends] = False
        is_aside = in_brackets | (tag == NUMBER) | tagged.has_lemma(english.UNITS | {"%", "/"})[stream.token]
        # Each mention has two contexts: its own, and that of its list, which passes over brackets and quantities.
        self._words = np.flatnonzero(~is_silent), np.flatnonzero(~is_silent & ~is_aside)
        opening, closing = self._lists(in_brackets[phrases.first], self._words[1])
        own = phrases.opening[index.phrase], phrases.last[index.phrase]
        edges = own, (opening[index.phrase], closing[index.phrase])
        self._before = [words.searchsorted(edge[0]) for words, edge in zip(self._words, edges, strict=True)]
        self._after = [words.searchsorted(edge[1]) - 1 for words, edge in zip(self._words, edges, strict=True)]
        self._word_tokens = [self._token[words] for words in self._words]
        self._neighbours: dict[tuple[int, int], np.ndarray] = {}

    def __call__(self, cue: str) -> np.ndarray:
        """The mentions that match, ascending."""
        marks = [word for word in cue.split() if word.lstrip("!")[:1] == "@"]
        words = [word for word in cue.split() if word not in marks]
        slots = [(at, found) for at, word in enumerate(words) if (found := _SLOT.fullmatch(word))]
        if len(slots) != 1:
            raise ValueError(f"the cue {cue!r} must have one X, which stands for the concept")
        (at, slot), found = slots[0], np.arange(len(self._line))
        if slot[1] == ":":
            found = np.flatnonzero(self._table(slot[2])[self._heads])
        elif slot[1] == "~":
            found = self._containing(self._table(slot[2]))
        for side, context in ((-1, words[:at][::-1]), (1, words[at + 1 :])):
            near = context[: context.index(_GAP)] if _GAP in context else context
            found = self._beside(found, near, side) if near else found
        for mark in marks:
            has_mark = np.any([self._mark(name)[found] for name in mark.lstrip("!@").split("|")], 0)
            found = found[has_mark != mark.startswith("!")]
        for side, context in ((-1, words[:at][::-1]), (1, words[at + 1 :])):
            for word in context[context.index(_GAP) :] if _GAP in context else ():
                found = found if word == _GAP else self._in_sentence(found, word, side)
        return found

    def _table(self, choices: str) -> np.ndarray:
        """Which of the distinct tokens are among the choices."""
        tagged, words = self._index.tagged, choices.lower().replace("^", END).split("|")
        stems = np.zeros(len(tagged.stems), bool)
        stems[[tagged.stems[stem] for stem in cue_stems(words, self._language) if stem in tagged.stems]] = True
        table = stems[tagged.stem]
        if endings := tuple(word[1:] for word in words if word.startswith("*") and word[1:]):
            table |= np.array([lemma.endswith(endings) for lemma in tagged.words.lemma])
        if exact := {word[1:] for word in words if word.startswith("'")}:
            table |= np.array([last in exact for last in tagged.words.last])
        return table

    @cached_property
    def _heads(self) -> np.ndarray:
        return self._token[self._index.head]

    def _containing(self, table: np.ndarray) -> np.ndarray:
        phrases, hits = self._index.phrases, np.flatnonzero(table[self._token])
        owners = phrases.opening.searchsorted(hits, "right") - 1
        holds = np.zeros(len(phrases.opening), bool)
        holds[owners[(owners >= 0) & (hits < phrases.closing[owners])]] = True
        return np.flatnonzero(holds[self._index.phrase] | table[self._heads])

    def _beside(self, mentions: np.ndarray, words: list[str], side: int) -> np.ndarray:
        tables, matches = [self._table(word) for word in words], np.zeros(len(self._line), bool)
        for view, edges in enumerate(self._before if side < 0 else self._after):
            found = mentions
            for distance, table in enumerate(tables, 1):
                if (view, side * distance) not in self._neighbours:
                    stems = self._word_tokens[view].take(edges + side * distance, mode="clip")
                    self._neighbours[view, side * distance] = stems
                stems = self._neighbours[view, side * distance]
                found = found[table[stems if len(found) == len(stems) else stems[found]]]
            matches[found] = True
        return np.flatnonzero(matches)

    def _in_sentence(self, mentions: np.ndarray, word: str, side: int) -> np.ndarray:
        hits = np.flatnonzero(self._table(word.removeprefix("!"))[self._token])
        hits = np.concatenate([[0], hits, [0]])
        lines, phrases, which = self._index.tagged.stream.line, self._index.phrases, self._index.phrase[mentions]
        nearest = hits[1:-1].searchsorted((phrases.first if side < 0 else phrases.last)[which]) + (side > 0)
        return mentions[(lines[hits[nearest]] == self._line[mentions]) != word.startswith("!")]

    def _mark(self, name: str) -> np.ndarray:
        if name not in self._marks:
            raise ValueError(f"a cue has the unknown mark @{name}; the marks are {', '.join(sorted(self._marks))}")
        return self._marks[name]

    def _lists(self, in_brackets: np.ndarray, words: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """For each phrase, where its list opens and where the list's last concept ends."""
        phrases, stream = self._index.phrases, self._index.tagged.stream
        outer = np.flatnonzero(~in_brackets)
        gap_start, gap_end = (
            words.searchsorted(phrases.closing[outer[:-1]]),
            words.searchsorted(phrases.opening[outer[1:]]),
        )
        has_comma = stream.among({","})[words.take(gap_start, mode="clip")]
        has_conjunction = stream.among({"and", "or", "plus", "+", "&"})[words[gap_end - 1]]
        is_last = has_conjunction & (gap_end - gap_start == 1 + has_comma)
        is_comma = has_comma & (gap_end - gap_start == 1)
        # Commas join phrases only on their way to a conjunction.
        others = np.append(np.flatnonzero(~is_comma), len(is_comma))
        joins = np.append(is_last, False)[others[others.searchsorted(np.arange(len(is_comma)))]]
        opens = np.flatnonzero(np.append(True, ~joins)[: len(outer)])
        sizes = np.diff(opens, append=len(outer))
        opening, closing = phrases.opening.copy(), phrases.last.copy()
        opening[outer] = np.repeat(phrases.opening[outer[opens]], sizes)
        closing[outer] = np.repeat(phrases.last[outer[opens + sizes - 1]], sizes)
        return opening, closing


def _written_marks(index: ConceptIndex) -> dict[str, np.ndarray]:
    """Marks that come from how a mention itself is written."""
    words, tag, token = index.tagged.words, index.tagged.tag, index.tagged.stream.token
    first, last = index.phrases.first[index.phrase], index.phrases.last[index.phrase] - 1
    return {
        "name": (tag[index.head] == NAME) & (tag[first] == NAME),
        "named": (tag[first] == NAME) & (first < last) & ~np.isin(index.concept, [*index.short_forms]),
        "acronym": (words.case[token[last]] == ACRONYM) & (tag[last] == NAME),
        "abbreviated": np.isin(index.concept, [*index.short_forms]),
        "technical": ~words.is_known[token[index.head]] & (tag[index.head] != NAME),
        "numbered": np.array([any(map(str.isdigit, lemma)) for lemma in words.lemma])[token[last]],
        "modifier": one_of(tag[last + 1], NOUN),
        "plural": words.is_plural[token[last]],
        "word": (first == last)
        & (tag[first] != NAME)
        & words.is_known[token[first]]
        & ~words.is_compound[token[first]],
        "term": np.isin(index.concept, [*index.term_names]),
    }
