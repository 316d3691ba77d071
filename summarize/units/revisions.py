"""What changed between two versions of a sentence.

An author meant every edit, so each altered word is a change unless `rephrasing` knows it to be harmless.
"""

import math
import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise, product

from ...results.units import DifferenceKind
from .alignment import Disputes, matching_places
from .lexicon import are_contrary, are_opposed, senses_of, word_class
from .numbers import CALENDAR, Quantity
from .rephrasing import Item, is_harmless, is_reordering, normalize
from .text import REACH, AnalyzedSentence, Token

_ENDS_IN_ZERO = re.compile(r"\d+\.[1-9]0")  # clause 4.10 is not clause 4.1


def find_changes(old: AnalyzedSentence, new: AnalyzedSentence) -> Disputes:
    """Return the indices of the changed words in both versions, by the kind of change."""
    changes: Disputes = {}
    for kind, *stretch in altered_stretches(old, new):
        for sentence, indices, items in zip((old, new), changes.setdefault(kind, (set(), set())), stretch, strict=True):
            indices.update(index for item in items for index in (*item.indices, *_unit_of(item, sentence)))
    return changes


def altered_stretches(
    old: AnalyzedSentence, new: AnalyzedSentence
) -> Iterator[tuple[DifferenceKind, list[Item], list[Item]]]:
    """Yield each stretch whose replacement is not known to be harmless, with the kind of change."""
    before, after = _with_amounts(normalize(old), normalize(new))
    gaps = [gap for gap in _gaps(before, after) if not is_harmless(*gap, old.is_english)]
    if gaps and not (old.is_english and is_reordering(before, after)):
        yield from ((_kind(*gap, old.is_english), *gap) for gap in gaps)


def _unit_of(item: Item, sentence: AnalyzedSentence) -> list[int]:
    """Return the words that belong to a number, such as its unit."""
    start, end = item.word.figure.extent if item.word.figure else (0, 0)
    return [index for index, word in enumerate(sentence.words) if start <= word.start < end and not word.figure]


def _with_amounts(old: list[Item], new: list[Item]) -> tuple[list[Item], list[Item]]:
    """Give numbers the same key if they are the same amount, however they are written."""
    figures = [item.word.figure for item in (*old, *new) if item.word.figure]

    def keyed(item: Item) -> Item:
        if (figure := item.word.figure) is None or (not figure.measure and _ENDS_IN_ZERO.fullmatch(item.word.written)):
            return item._replace(key=item.word.written) if figure else item
        return item._replace(key=f"#{next(n for n, other in enumerate(figures) if _is_same_amount(figure, other))}")

    return list(map(keyed, old)), list(map(keyed, new))


def _is_same_amount(one: Quantity, other: Quantity) -> bool:
    """Stricter than `agrees_with`: nothing is rounded but a conversion, and a unit may not come or go."""
    if one.measure == other.measure == "time":  # 30 days are not a month
        return math.isclose(float(one.value) * one.size, float(other.value) * other.size)
    if one.value == other.value and one.measure != other.measure and not {one.measure, other.measure} <= CALENDAR:
        return {one.measure, other.measure} == {"", "year"}
    role = one.role if one.measure == "clock" else ""  # "from", "to" and "<" are compared as words
    return replace(one, is_rough=False, role=role).agrees_with(replace(other, is_rough=False))


def _gaps(old: list[Item], new: list[Item]) -> Iterator[tuple[list[Item], list[Item]]]:
    """Yield the stretches that differ. Numbers are aligned by value or by position, whichever matches more."""
    by_value = matching_places([item.key for item in old], [item.key for item in new])
    by_position = matching_places(*(["#" if item.word.figure else item.key for item in side] for side in (old, new)))
    pairs = max([(i, j) for i, j in by_position if old[i].key == new[j].key], by_value, key=len)
    for (i, j), (k, m) in pairwise([(-1, -1), *pairs, (len(old), len(new))]):
        if (k, m) != (i + 1, j + 1):
            yield old[i + 1 : k], new[j + 1 : m]


def _kind(old: list[Item], new: list[Item], is_english: bool) -> DifferenceKind:
    """Return the gravest kind that describes the replacement of these words. A long one is mostly just other words."""
    items = [*old, *new]
    is_short = max(len(old), len(new)) <= REACH
    has_figure = [any(item.word.figure for item in side) for side in (old, new)]
    qualifying = [item for item in items if is_english and _is_qualifier(item.word)]
    content = [item for item in items if item.word.kind == "content" or item.word.written.isupper()]
    if all(has_figure) or (any(has_figure) and is_short):
        return "figure"
    if any(map(is_negation, old)) != any(map(is_negation, new)):
        return "negation"
    if is_short and any(are_opposites(one, other) for one, other in product(old, new)):
        return "opposite"
    if is_english and any(item.key in word_class("condition") for item in items):
        return "condition"
    if content and all(_is_name(item, is_replaced=bool(old and new)) for item in content):
        return "name"
    return "qualifier" if is_short and qualifying and all(item in qualifying for item in content) else "word"


def is_negation(item: Item) -> bool:
    """The "did" of "didn't" and the "no" of "no fewer than" are none."""
    return item.key == "not" or (item.word.kind == "negation" and item.key == item.word.text)


def _is_qualifier(word: Token) -> bool:
    return word.text in word_class("qualifier") or (word.kind == "content" and word.text.endswith("ly"))


def _is_name(item: Item, is_replaced: bool) -> bool:
    """A first word has a capital anyway, so it counts only where another name takes its place."""
    return item.word.written != item.word.written.lower() and (item.indices[0] > 0 or is_replaced)


def are_opposites(one: Item, other: Item) -> bool:
    """Whether the items are contrary signs, listed contraries, or opposites by their prefixes."""
    if {one.key, other.key} in ({"+", "-"}, {"<", ">"}, {"to", "from"}):
        return True
    senses = (senses_of(item.key.split("_")) or item.word.senses for item in (one, other))
    return are_contrary(*senses) or are_opposed(one.word.text, other.word.text)
