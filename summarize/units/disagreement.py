"""Where two independent reports of a fact disagree: in a figure, a negation, an opposite, a name or a qualifier.

Reports differ in wording anyway, so only these kinds count, and only between words that play the same part: they stand
beside the same word. Otherwise two different facts of the sentences would pass for a disagreement.
"""

from collections.abc import Iterable, Iterator
from itertools import chain, product, starmap, takewhile

from ...results.units import DifferenceKind
from .alignment import Disputes, are_alike, negated_word
from .lexicon import english_stem, word_class
from .numbers import CALENDAR, Quantity
from .rephrasing import Item, normalize
from .revisions import altered_stretches, are_opposites, is_negation
from .text import NEAR, REACH, AnalyzedSentence, Token, likeness

NEIGHBOURS = 3  # words on either side, that say what part a word plays
LOOSE = 0.35  # the likeness below which only figures are compared

_FAILURES = frozenset(map(english_stem, word_class("failure")))

Conflict = tuple[DifferenceKind, list[Item], list[Item]]


def find_disputes(one: AnalyzedSentence, other: AnalyzedSentence) -> Disputes:
    """Return the indices of the words in both sentences that change the fact, by the kind of difference."""
    first, second, similarity = _Side(one), _Side(other), likeness(one, other)
    conflicts = list(_figures(first, second, similarity))
    if similarity >= LOOSE:
        conflicts += [("negation", [item], []) for item in _negations(first, second)]
        conflicts += [("negation", [], [item]) for item in _negations(second, first)]
        conflicts += _opposites(first, second)
    if similarity >= NEAR:
        stretches = list(altered_stretches(one, other))
        conflicts = [*conflicts, *_replacements(stretches, first, second)] if stretches else []
    disputes: Disputes = {}
    taken: list[Item] = []
    for kind, *sides in conflicts:
        if kind == "figure" or not any(item in taken for side in sides for item in side):
            taken += [item for side in sides for item in side]
            for indices, side in zip(disputes.setdefault(kind, (set(), set())), sides, strict=True):
                indices.update(index for item in side for index in item.indices)
    return disputes


class _Side:
    """One sentence's items, and the neighbours that say what part each plays."""

    def __init__(self, sentence: AnalyzedSentence) -> None:
        self.sentence, self.items = sentence, normalize(sentence)
        self.keys = {item.key for item in self.items}
        self.figures = [(item, item.word.figure) for item in self.items if item.word.figure]

    def context(self, item: Item) -> tuple[list[Token], list[Token]]:
        """Return the content words just before the item and just after it, the nearest first."""
        place = self.items.index(item)
        near = self.items[max(place - NEIGHBOURS, 0) : place][::-1], self.items[place + 1 : place + 1 + NEIGHBOURS]
        before, after = ([each.word for each in own if each.word.kind == "content"] for own in near)
        return before, after

    def counted(self, item: Item) -> list[Token]:
        """Return the content words that follow a number directly, and so say what it counts."""
        following = self.items[self.items.index(item) + 1 :][:NEIGHBOURS]
        phrase = takewhile(lambda each: not (each.follows_punctuation or each.word.figure), following)
        return [each.word for each in phrase if each.word.kind == "content"][:2]

    def has_all(self, items: list[Item]) -> bool:
        return bool(items) and self.keys >= {item.key for item in items}

    def amounts(self, measure: str) -> int:
        """Return how many numbers, ranges or dates have this measure."""
        return len({figure.extent for _, figure in self.figures if figure.measure == measure})


def _any_alike(these: Iterable[Token], those: Iterable[Token]) -> bool:
    return any(are_alike(*pair) for pair in product(these, those))


def _share_context(first: _Side, one: Item, second: _Side, other: Item) -> bool:
    return _any_alike(chain(*first.context(one)), chain(*second.context(other)))


def _figures(first: _Side, second: _Side, similarity: float) -> Iterator[Conflict]:
    """Yield the figures that count the same thing, and that nothing in the other sentence agrees with."""
    is_close = similarity >= NEAR

    def count_the_same(one: tuple[Item, Quantity], other: tuple[Item, Quantity]) -> bool:
        measures, ends = {one[1].measure, other[1].measure}, {one[1].role, other[1].role}
        if len(measures) > 1 and (measures & CALENDAR or not is_close) or ends == {"from", "to"}:
            return False
        nouns = first.counted(one[0]), second.counted(other[0])
        before, after = (
            _any_alike(a[:1], b[:1]) for a, b in zip(first.context(one[0]), second.context(other[0]), strict=True)
        )
        if not (measure := one[1].measure) and one[1].value != other[1].value:
            return _any_alike(*nouns) or (before and not all(nouns))
        is_sole = first.amounts(measure) == second.amounts(measure) == 1
        return before or (after and similarity >= LOOSE) or (is_sole and is_close)

    pairs = list(product(first.figures, second.figures))
    # In close wordings a figure that moved to another noun is a conflict: "3 dead and 20 hurt", "20 dead and 3 hurt".
    agreed = [pair for pair in pairs if pair[0][1].agrees_with(pair[1][1]) and (not is_close or count_the_same(*pair))]
    for one, other in pairs:
        is_open = not any(one is pair[0] or other is pair[1] for pair in agreed)
        if is_open and not one[1].agrees_with(other[1]) and count_the_same(one, other):
            yield "figure", [one[0]], [other[0]]


def _negations(first: _Side, second: _Side) -> Iterator[Item]:
    """Yield the negations of a word that the other sentence affirms."""
    words, others = first.sentence.words, second.sentence.words
    is_denied = any(word.kind == "negation" or word.stem in _FAILURES for word in others)
    for item in [] if is_denied or "?" in first.keys | second.keys else first.items:
        if is_negation(item) and (head := negated_word(words, item.indices[-1])):
            twins = [each for each in second.items if are_alike(each.word, words[head])]
            mine = next((each for each in first.items if head in each.indices), item)
            is_emphasis = words[item.indices[-1] + 1].text in word_class("emphasis")
            if not is_emphasis and any(_share_context(first, mine, second, twin) for twin in twins):
                yield item


def _opposites(first: _Side, second: _Side) -> Iterator[Conflict]:
    """Yield contrary words beside the same word. A negation undoes one: "not likely" is "unlikely"."""
    unshared = (
        [item for item in this.items if item.key not in that.keys and not that.sentence.has(item.word)]
        for this, that in ((first, second), (second, first))
    )
    is_negated = ("not" in first.keys) != ("not" in second.keys)
    for one, other in [] if is_negated else product(*unshared):
        if one.word.is_keyword and are_opposites(one, other) and _share_context(first, one, second, other):
            yield "opposite", [one], [other]


def _replacements(stretches: list[Conflict], first: _Side, second: _Side) -> Iterator[Conflict]:
    """Yield what close wordings change in one place: an opposite, a name, a swapped party, a negation, a qualifier."""
    for kind, old, new in stretches:
        items, keys = [*old, *new], {item.key for item in (*old, *new)}
        has_moved = [first.has_all(new), second.has_all(old)]
        are_content = all(any(item.word.kind == "content" for item in side) for side in (old, new))
        is_swap = len(items) == 2 and all(has_moved)
        is_new_name = kind == "name" and not any(has_moved) and not any(starmap(_is_variant, product(old, new)))
        if kind == "opposite" and len(items) <= REACH and "not" not in keys:
            yield kind, old, new
        elif are_content and (is_swap or is_new_name):
            yield "name", old, new
        elif kind == "negation" and keys <= word_class("do") | {item.key for item in items if is_negation(item)}:
            yield kind, old, new
        elif len(items) == 1 and keys <= word_class("qualifier") and items[0].indices[0] and not any(has_moved):
            yield "qualifier", old, new


def _is_variant(one: Item, other: Item) -> bool:
    """Whether two names may be one: "Mexico" and "Mexican", "Co" and "Company"."""
    return are_alike(one.word, other.word) or one.key.startswith(other.key) or other.key.startswith(one.key)
