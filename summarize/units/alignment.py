"""Align the words of two sentences that state one fact."""

from collections import Counter
from collections.abc import Callable, Hashable, Sequence
from difflib import SequenceMatcher
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

from ...results.units import DifferenceKind, Span
from .numbers import CALENDAR, Quantity
from .text import AnalyzedSentence, Token

LOOSE, CLOSE, NEARLY_SAME = 0.35, 0.6, 0.75  # shares of two sentences' words that match
MOSTLY = 0.8  # and of the shorter one's

Sides = tuple[list[int], list[int]]  # indices of words, in the first sentence and in the second
Disputes = dict[DifferenceKind, tuple[set[int], set[int]]]  # the same, for each kind of difference


class Gap(NamedTuple):
    """The words between two stretches that both sentences have."""

    sides: Sides
    anchor: int  # the words in the shorter of those stretches; a sentence's edge counts as one

    def is_tight(self, most: int) -> bool:
        return all(0 < len(side) <= most for side in self.sides)


class Alignment:
    """Words match by their stems, figures by their values, and any negation matches any other.

    Where close wordings have other figures, those match by their places: in "$80 and $40" against "$40 and $20", both
    have changed. `replaced` lists such figures.
    """

    def __init__(self, first: AnalyzedSentence, second: AnalyzedSentence) -> None:
        self.sentences, self.words = (first, second), (first.words, second.words)
        figures = [word.figure for word in (*first.words, *second.words) if word.figure]

        def by_value(figure: Quantity) -> Hashable:
            return next(n for n, other in enumerate(figures) if other.agrees_with(figure))

        def by_kind(figure: Quantity) -> Hashable:
            # A year that both have names the figure beside it.
            is_label = figure.measure == "year" and all(any(_agree(figure, w) for w in own) for own in self.words)
            return "figure", figure.value if is_label else figure.measure in CALENDAR and figure.measure

        self.keys, slots = ([[_key(word, of) for word in own] for own in self.words] for of in (by_value, by_kind))
        values = [Counter(key for key in keys if isinstance(key, int)) for keys in self.keys]
        self.replaced: list[tuple[int, int]] = []
        pairs = matching_places(*slots) if all(values) and values[0] != values[1] else []
        if 2 * len(pairs) >= CLOSE * sum(map(len, slots)) or len(pairs) >= max(4, MOSTLY * min(map(len, slots))):
            self.replaced = [
                (i, j) for i, j in pairs if (one := first.words[i].figure) and not _agree(one, second.words[j])
            ]
        else:
            pairs = matching_places(*self.keys)
        self.matched = len(pairs)
        self.likeness = 2 * self.matched / max(sum(map(len, self.words)), 1)
        self.gaps = gaps_between(pairs, len(first.words), len(second.words))

    @cached_property
    def departing(self) -> tuple[set[int], set[int]]:
        """The replaced figures, and the unmatched words that have not merely moved."""
        left = [[index for gap in self.gaps for index in gap.sides[side]] for side in (0, 1)]
        keys = [{self.keys[side][index] for index in left[side]} for side in (0, 1)]
        first, second = ({i for i in left[side] if self.keys[side][i] not in keys[1 - side]} for side in (0, 1))
        return first | {i for i, _ in self.replaced}, second | {j for _, j in self.replaced}

    def neighbours(self, side: int, start: int, end: int, reach: int = 3) -> tuple[Token | None, Token | None]:
        """The nearest content word before these words, and after them."""
        words = self.words[side]
        near = words[max(0, start - reach) : start][::-1], words[end : end + reach]
        before, after = (next((word for word in own if word.kind == "content"), None) for own in near)
        return before, after


def are_alike(one: Token | None, other: Token | None) -> bool:
    """Whether they are forms of one word, or can replace one another."""
    if one is None or other is None:
        return False
    most = min(len(one.features), len(other.features))
    return one.stem == other.stem or bool(one.senses & other.senses) or len(one.features & other.features) > most / 2


def negated_word(words: list[Token], index: int) -> int | None:
    """The first keywords after a negation, if it is near."""
    return next((i for i in range(index + 1, min(index + 5, len(words))) if words[i].is_keyword), None)


def spans_of(sentence: AnalyzedSentence, indices: set[int]) -> list[Span]:
    """The characters of these words, with neighbours joined."""
    spans: list[Span] = []
    for index in sorted(indices):
        word = sentence.words[index]
        joins = spans and (index - 1 in indices or word.start <= spans[-1][1])  # Chinese words overlap
        start = word.start - bool(word.figure and sentence.text.endswith(tuple("$€£¥₹"), 0, word.start))
        end = word.end + bool(word.figure and sentence.text.startswith("%", word.end))
        spans.append((spans.pop()[0] if joins else start, end))
    return spans


def _key(word: Token, of_figure: Callable[[Quantity], Hashable]) -> Hashable:
    return of_figure(word.figure) if word.figure else "not" if word.kind == "negation" else word.stem


def _agree(figure: Quantity, word: Token) -> bool:
    return word.figure is not None and figure.agrees_with(word.figure)


def matching_places(first: Sequence[Hashable], second: Sequence[Hashable]) -> list[tuple[int, int]]:
    """Return the index pairs at which two sequences match, by the Ratcliff-Obershelp algorithm of difflib."""
    blocks = SequenceMatcher(None, first, second, autojunk=False).get_matching_blocks()
    pairs = [(i + step, j + step) for i, j, size in blocks for step in range(size)]
    in_place = [(i, i) for i, (one, other) in enumerate(zip(first, second, strict=False)) if one == other]
    # So that two words which changed places are seen to replace one another.
    return in_place if len(first) == len(second) and len(in_place) >= len(pairs) else pairs


def gaps_between(pairs: list[tuple[int, int]], first: int, second: int) -> list[Gap]:
    """Return the unmatched stretches of two sequences of these lengths, given their matching index pairs."""
    runs = [[0, 0, 0]]
    for i, j, size in [*((i, j, 1) for i, j in pairs), (first, second, 0)]:
        if (runs[-1][0] + runs[-1][2], runs[-1][1] + runs[-1][2]) == (i, j):
            runs[-1][2] += size
        else:
            runs.append([i, j, size])
    return [
        Gap((list(range(i + size, k)), list(range(j + size, m))), min(size or 1, after or 1))
        for (i, j, size), (k, m, after) in pairwise(runs)
    ]
