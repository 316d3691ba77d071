"""Match the words of two sentences that state one fact."""

from collections.abc import Hashable, Sequence
from difflib import SequenceMatcher

from ...results.units import DifferenceKind, Span
from .text import REACH, AnalyzedSentence, Token

# For each kind of difference, the indices of its words in the first sentence and in the second.
Disputes = dict[DifferenceKind, tuple[set[int], set[int]]]


def are_alike(one: Token, other: Token) -> bool:
    """Whether they are forms of one word, or can replace one another."""
    most = min(len(one.features), len(other.features))
    return one.stem == other.stem or bool(one.senses & other.senses) or len(one.features & other.features) > most / 2


def negated_word(words: list[Token], index: int) -> int | None:
    """Return the index of the first keyword after a negation, if it is near."""
    return next((i for i in range(index + 1, min(index + 1 + REACH, len(words))) if words[i].is_keyword), None)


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


def matching_places(first: Sequence[Hashable], second: Sequence[Hashable]) -> list[tuple[int, int]]:
    """Return the index pairs at which two sequences match, by the Ratcliff-Obershelp algorithm of difflib."""
    blocks = SequenceMatcher(None, first, second, autojunk=False).get_matching_blocks()
    pairs = [(i + step, j + step) for i, j, size in blocks for step in range(size)]
    in_place = [(i, i) for i, (one, other) in enumerate(zip(first, second, strict=False)) if one == other]
    # So that two words which changed places are seen to replace one another.
    return in_place if len(first) == len(second) and len(in_place) >= len(pairs) else pairs
