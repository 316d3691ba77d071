"""Matching cues: patterns such as `in terms of X` or `X corpus @name`, in which X stands for a concept.

docs/stories/kinds.md has the notation, and the marks.
"""

import re
from collections.abc import Mapping

import numpy as np

from . import english
from .index import ConceptIndex
from .stream import END
from .tagging import one_of
from .words import ACRONYM, ADVERB, DETERMINER, NAME, NOUN, NUMBER, cue_stems

_SLOT = re.compile(r"X(?:([:~])(\S+))?")
_GAP = "..."


class CueMatcher:
    """Finds the mentions of an index that match a cue.

    Args:
        marks: each mark with the mentions that have it. Those of how a mention is written are added.
    """

    def __init__(self, index: ConceptIndex, marks: Mapping[str, np.ndarray]) -> None:
        self._index, self._marks = index, {**marks, **_written_marks(index)}
        tagged, phrases = index.tagged, index.phrases
        stream, tag = tagged.stream, tagged.tag
        is_silent = one_of(tag, DETERMINER, ADVERB) | stream.among(".\"“”'‘’") | index.expansions.is_gloss
        in_brackets = _in_brackets(index)
        is_aside = in_brackets | (tag == NUMBER) | tagged.has_lemma(english.UNITS | {"%", ""})
        # A mention's context is read as it stands, without brackets and quantities, and around the mention's list.
        opening, last = _lists(index, in_brackets, ~is_silent & ~is_aside)
        self._contexts = (
            _Context(stream.token, ~is_silent, phrases.opening[index.phrase], index.last),
            _Context(stream.token, ~is_silent & ~is_aside, phrases.opening[index.phrase], index.last),
            _Context(stream.token, ~is_silent & ~is_aside, opening[index.phrase], last[index.phrase]),
        )
        self._heads = stream.token[index.head]

    def __call__(self, cue: str) -> np.ndarray:
        """Return the mentions that match, ascending."""
        marks = [word for word in cue.split() if word.lstrip("!")[:1] == "@"]
        words = [word for word in cue.split() if word not in marks]
        slots = [(at, slot) for at, word in enumerate(words) if (slot := _SLOT.fullmatch(word))]
        if len(slots) != 1:
            raise ValueError(f"the cue {cue!r} must have one X, which stands for the concept")
        (at, slot), matches = slots[0], np.ones(len(self._heads), bool)
        if slot[1]:
            matches = self._table(slot[2])[self._heads] | (slot[1] == "~" and self._containing(self._table(slot[2])))
        for mark in marks:
            matches &= np.any([self._mark(name) for name in mark.lstrip("!@").split("|")], 0) != (mark[0] == "!")
        sides = [(-1, [*words[:at][::-1], _GAP]), (1, [*words[at + 1 :], _GAP])]
        for side, outwards in sides:
            if tables := [self._table(word) for word in outwards[: outwards.index(_GAP)]]:
                matches &= np.any([context.beside(tables, side) for context in self._contexts], 0)
        found = np.flatnonzero(matches)
        for side, outwards in sides:
            for word in outwards[outwards.index(_GAP) :]:
                found = found if word == _GAP else self._in_sentence(found, self._table(word), side)
        return found

    def _table(self, choices: str) -> np.ndarray:
        """Which of the distinct tokens are among the choices."""
        tagged, words = self._index.tagged, [END if word == "^" else word for word in choices.lower().split("|")]
        stems, lasts = np.zeros(len(tagged.stems), bool), np.zeros(len(tagged.lasts), bool)
        plain = [word for word in words if word[:1] not in "'*"]
        stems[[tagged.stems[stem] for stem in cue_stems(plain) if stem in tagged.stems]] = True
        lasts[[tagged.lasts[word[1:]] for word in words if word[:1] == "'" and word[1:] in tagged.lasts]] = True
        if endings := tuple(word[1:] for word in words if word[:1] == "*"):
            lasts |= np.array([last.endswith(endings) for last in tagged.lasts])
        return stems[tagged.stem] | lasts[tagged.last]

    def _containing(self, table: np.ndarray) -> np.ndarray:
        phrases, hits = self._index.phrases, np.flatnonzero(table[self._index.tagged.stream.token]).astype(np.int32)
        owners = phrases.opening.searchsorted(hits, "right") - 1
        holds = np.zeros(len(phrases.opening), bool)
        holds[owners[(owners >= 0) & (hits < phrases.closing[owners])]] = True
        return holds[self._index.phrase]

    def _in_sentence(self, mentions: np.ndarray, table: np.ndarray, side: int) -> np.ndarray:
        index, stream = self._index, self._index.tagged.stream
        hits = np.flatnonzero(table[stream.token])
        nearest = hits.searchsorted(index.first[mentions] if side < 0 else index.last[mentions] + 1) + (side > 0)
        return mentions[stream.line[np.concatenate([[0], hits, [0]])[nearest]] == index.line[mentions]]

    def _mark(self, name: str) -> np.ndarray:
        if name not in self._marks:
            raise ValueError(f"a cue has the unknown mark @{name}; the marks are {', '.join(sorted(self._marks))}")
        return self._marks[name]


class _Context:
    """The tokens before the positions `first` and after the positions `last`, among those that are `kept`."""

    def __init__(self, token: np.ndarray, kept: np.ndarray, first: np.ndarray, last: np.ndarray) -> None:
        so_far = np.cumsum(kept, dtype=np.int32)
        self._tokens = token[kept].astype(np.int32)
        self._nearest = {-1: so_far[first - 1] - 1, 1: so_far[last]}
        self._neighbours = {side: self._tokens.take(at, mode="clip").astype(int) for side, at in self._nearest.items()}

    def beside(self, tables: list[np.ndarray], side: int) -> np.ndarray:
        """Which mentions have on this side, going outwards, a token from each table."""
        matches = tables[0].take(self._neighbours[side])
        for distance, table in enumerate(tables[1:], 1):
            found = np.flatnonzero(matches)
            matches[found] = table[self._tokens.take(self._nearest[side][found] + side * distance, mode="clip")]
        return matches


def _in_brackets(index: ConceptIndex) -> np.ndarray:
    """Which tokens are brackets or inside them. A sentence's end closes all."""
    stream = index.tagged.stream
    closes, line_ends = stream.among(")]"), np.flatnonzero(stream.among(END))
    depth = np.cumsum(stream.among("([").astype(np.int8) - closes, dtype=np.int32)
    inside = (depth > np.append(0, depth[line_ends]).astype(np.int32)[stream.line]) | closes
    inside[line_ends] = False
    return inside


def _lists(index: ConceptIndex, in_brackets: np.ndarray, kept: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """For each phrase, where its list opens and the last token of the list's last concept."""
    phrases, stream, so_far = index.phrases, index.tagged.stream, np.cumsum(kept, dtype=np.int32)
    outer = np.flatnonzero(~in_brackets[phrases.first])
    gap_start, gap_end = so_far[phrases.closing[outer[:-1]] - 1], so_far[phrases.opening[outer[1:]] - 1]
    has_comma = stream.among(",")[kept].take(gap_start, mode="clip")
    has_conjunction = stream.among(("and", "or", "plus", "+", "&"))[kept][gap_end - 1]
    is_last, is_comma = has_conjunction & (gap_end - gap_start == 1 + has_comma), has_comma & (gap_end - gap_start == 1)
    # Commas join phrases only on their way to a conjunction.
    others = np.append(np.flatnonzero(~is_comma), len(is_comma))
    joins = np.append(is_last, False)[others[np.cumsum(~is_comma) - ~is_comma]]
    opens = np.flatnonzero(np.append(True, ~joins)[: len(outer)])
    sizes, opening, last = np.diff(opens, append=len(outer)), phrases.opening.copy(), phrases.last - 1
    opening[outer] = np.repeat(opening[outer[opens]], sizes)
    last[outer] = np.repeat(last[outer[opens + sizes - 1]], sizes)
    return opening, last


def _written_marks(index: ConceptIndex) -> dict[str, np.ndarray]:
    """Marks that come from how a mention itself is written."""
    tagged, tag, first, last = index.tagged, index.tagged.tag, index.first, index.last
    word, is_abbreviated = tagged.stream.token[last], np.isin(index.concept, [*index.short_forms])
    has_digit = np.array([not lemma.isalpha() for lemma in tagged.lemmas])[tagged.lemma]
    return {
        "name": (tag[index.head] == NAME) & (tag[first] == NAME),
        "named": (tag[first] == NAME) & (first < last) & ~is_abbreviated,
        "acronym": (tagged.case[word] == ACRONYM) & (tag[last] == NAME),
        "abbreviated": is_abbreviated,
        "numbered": has_digit[word],
        "technical": ~tagged.is_known[tagged.stream.token[index.head]] & (tag[index.head] != NAME),
        "word": (first == last) & (tag[last] != NAME) & tagged.is_known[word] & ~tagged.is_compound[word],
        "plural": tagged.is_plural[word],
        "combination": last >= index.phrases.closing[index.phrase],
        "modifier": tag[last + 1] == NOUN,
    }
