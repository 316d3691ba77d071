"""Where two independent reports of a fact disagree: in a figure, negation, opposite, condition, name or qualifier.

Reports differ in wording anyway, so only these kinds count; `revisions` is the stricter test for versions of one text.
Between close wordings, words that fill the same gap are compared. Between loose ones, they must also stand beside
the same word, or else two different facts of the sentences would pass for a disagreement.
"""

from collections.abc import Callable, Iterator
from itertools import product
from typing import NamedTuple

from ...results.units import DifferenceKind
from .alignment import CLOSE, LOOSE, MOSTLY, NEARLY_SAME, Alignment, Disputes, Gap, Sides, are_alike, negated_word
from .lexicon import LONGEST_PHRASE, Sense, are_contrary, are_opposed, english_stem, qualifiers, senses_of, word_class
from .numbers import CALENDAR
from .text import Token

SHORT_GAP = 3  # words
_FAILURES = frozenset(map(english_stem, word_class("failure")))


class _Term(NamedTuple):
    """A word or a phrase of the lexicon."""

    indices: list[int]
    senses: frozenset[Sense]


def find_disputes(alignment: Alignment) -> Disputes:
    """Return the indices of the words in both sentences that change the fact, by the kind of difference."""
    judge, disputes = _Judge(alignment), Disputes()
    rules: dict[DifferenceKind, Callable[[], Iterator[Sides]]] = {
        "figure": judge.figures,
        "negation": judge.negations,
        "opposite": judge.opposites,
        "name": judge.names,
        "qualifier": judge.qualifiers,
    }
    for kind, rule in rules.items():
        earlier = [set().union(*(words[side] for words in disputes.values())) for side in (0, 1)]
        for sides in [each for each in rule() if not any(map(set.intersection, earlier, each))]:
            for side, indices in enumerate(sides):
                disputes.setdefault(kind, (set(), set()))[side].update(indices)
                judge.open[side].difference_update(indices)
    return disputes


class _Judge:
    """Each rule yields words of both sentences, and sees only those that no earlier rule has accounted for."""

    def __init__(self, alignment: Alignment) -> None:
        self.alignment, self.tokens, self.gaps = alignment, alignment.words, alignment.gaps
        self.open = tuple(set(side) for side in alignment.departing)
        is_within = alignment.matched >= max(4, MOSTLY * min(map(len, self.tokens)))
        self.is_close = is_within or alignment.likeness >= CLOSE
        self.is_english = alignment.sentences[0].is_english
        self.gap_of = [{index: gap for gap in self.gaps for index in gap.sides[side]} for side in (0, 1)]
        self.terms = [list(self._terms(side)) for side in (0, 1)]
        for side, words in enumerate(self.tokens):  # a unit goes with its figure, and a synonym changes nothing
            for start, end in (word.figure.extent for word in words if word.figure):
                self.open[side].difference_update(
                    [i for i in self.open[side] if start <= words[i].start < end and not words[i].figure]
                )
            elsewhere = frozenset().union(*(term.senses for term in self.terms[1 - side]))
            self.open[side].difference_update(i for t in self.terms[side] if t.senses & elsewhere for i in t.indices)

    def figures(self) -> Iterator[Sides]:
        left = [
            [i for i in self.gap_of[side] if i in self.open[side] and self._is_new_figure(side, i)] for side in (0, 1)
        ]
        found = self.alignment.replaced + [(i, j) for i, j in product(*left) if self._count_the_same(i, j)]
        yield from (([i], [j]) for i, j in found)
        for gap in self.gaps if self.is_close else []:
            one, other = ([i for i in gap.sides[side] if self.tokens[side][i].figure] for side in (0, 1))
            if self._is_swap(gap) and one and other:
                yield one, other

    def negations(self) -> Iterator[Sides]:
        for side, (words, others) in enumerate([self.tokens, self.tokens[::-1]]):
            if any(others[j].stem in _FAILURES for j in self.alignment.departing[1 - side]):  # "failed to", "denied"
                continue
            for index, gap in self.gap_of[side].items():
                if words[index].kind != "negation" or not self._negates(side, index):
                    continue
                head = negated_word(words, index)
                if head is not None and (undone := self._opposites_of(side, head)):  # "not likely" is "unlikely"
                    self.open[side].difference_update([index, head])
                    self.open[1 - side].difference_update(undone)
                elif self._is_affirmed(side, index, head, gap):
                    yield ([index], []) if side == 0 else ([], [index])

    def opposites(self) -> Iterator[Sides]:
        terms = ([term for term in self.terms[side] if self.open[side] & set(term.indices)] for side in (0, 1))
        pairs = [
            (one.indices, other.indices) for one, other in product(*terms) if are_contrary(one.senses, other.senses)
        ]
        pairs = [pair for pair in pairs if self._correspond(*pair)]
        yield from [pair for pair in pairs if self._gap(0, pair[0]) is self._gap(1, pair[1])] or pairs
        for i, j in product(*(sorted(self.open[side] & self.gap_of[side].keys()) for side in (0, 1))):
            if are_opposed(self.tokens[0][i].text, self.tokens[1][j].text) and self._correspond([i], [j]):
                yield [i], [j]
        for gap in filter(self._is_swap, self.gaps if self.is_close else []):
            if are_contrary(*(self.tokens[side][gap.sides[side][0]].senses for side in (0, 1))):
                yield gap.sides
        for gap in self.gaps if self.is_close else []:
            if gap.is_tight(1) and all(self.tokens[side][gap.sides[side][0]].kind == "symbol" for side in (0, 1)):
                yield gap.sides

    def names(self) -> Iterator[Sides]:
        for gap in self.gaps:
            names = [[i for i in gap.sides[side] if self._is_name(side, i)] for side in (0, 1)]
            one, other = ([i for i in names[side] if self._is_new(side, i)] for side in (0, 1))
            keywords = sum(self.tokens[side][i].is_keyword for side in (0, 1) for i in gap.sides[side])
            are_alone = keywords <= len(names[0]) + len(names[1])
            are_content = all(self.tokens[side][i].kind == "content" for side in (0, 1) for i in gap.sides[side])
            are_parties = self.is_close if all(names) else are_content and self.alignment.likeness >= NEARLY_SAME
            if are_parties and self._is_swap(gap):
                yield gap.sides
            elif one and other and self._abbreviates(one, other):
                self.open[0].difference_update(one)
                self.open[1].difference_update(other)
            elif one and other and self.is_close and are_alone:
                yield one, other

    def qualifiers(self) -> Iterator[Sides]:
        for gap in self.gaps if self.is_english and self.alignment.likeness >= NEARLY_SAME else []:
            if max(map(len, gap.sides)) <= SHORT_GAP:
                one, other = ([i for i in gap.sides[side] if self._qualifies(side, i)] for side in (0, 1))
                if bool(one) != bool(other):
                    new = [[i for i in gap.sides[side] if self._is_new(side, i)] for side in (0, 1)]
                    yield one or new[0], other or new[1]

    def _terms(self, side: int) -> Iterator[_Term]:
        """Those that have an unmatched word, with the longest phrase winning."""
        words, start = self.tokens[side], 0
        while self.is_english and start < len(words):
            ends = range(min(start + LONGEST_PHRASE, len(words)), start + 1, -1)
            phrases = ((end, senses_of([word.stem for word in words[start:end]])) for end in ends)
            end, senses = next((phrase for phrase in phrases if phrase[1]), (start + 1, words[start].senses))
            if senses and any(index in self.gap_of[side] for index in range(start, end)):
                yield _Term(list(range(start, end)), senses)
            start = end

    def _is_new(self, side: int, index: int) -> bool:
        word = self.tokens[side][index]
        is_there = any(are_alike(word, self.tokens[1 - side][j]) for j in self.gap_of[1 - side])
        return index in self.open[side] and word.kind == "content" and not is_there

    def _is_new_figure(self, side: int, index: int) -> bool:
        """In "65 km (40 miles)", neither is new to a sentence that has the other."""
        figure = self.tokens[side][index].figure
        others = (
            self.tokens[1 - side] if not self.is_close else [self.tokens[1 - side][j] for j in self.gap_of[1 - side]]
        )
        twins = [word.figure for word in self.tokens[side][max(0, index - 2) : index + 3] if word.figure]
        if figure is None or any(word.figure and word.figure.agrees_with(figure) for word in others):
            return False
        is_repeated = any(twin is not figure and twin.agrees_with(figure) for twin in twins)
        return not (is_repeated and any(w.figure and w.figure.agrees_with(figure) for w in self.tokens[1 - side]))

    def _count_the_same(self, i: int, j: int) -> bool:
        one, other = self.tokens[0][i].figure, self.tokens[1][j].figure
        assert one and other
        gap, measures = self.gap_of[0][i], {one.measure, other.measure}
        in_one_gap = gap is self.gap_of[1][j]
        if len(measures) > 1 and measures & CALENDAR and not (measures <= CALENDAR and "day or month" in measures):
            return False
        if self.is_close and (in_one_gap or len(measures) == 1 and one.measure):
            return True
        if in_one_gap and gap.anchor > 1 and gap.is_tight(SHORT_GAP):
            return True
        if len(measures) > 1:
            return False
        before, after = zip(self._counted(0, i), self._counted(1, j), strict=True)
        if one.measure:  # the word after is only the unit; it is enough if no other figure has that measure
            rivals = [
                w.figure.extent for own in self.tokens for w in own if w.figure and w.figure.measure == one.measure
            ]
            is_sole = len(set(rivals)) <= 2 and self.alignment.likeness >= LOOSE
            return is_sole or any(are_alike(*pair) for pair in product(before, before[::-1]) if pair[0] is not pair[1])
        nouns = [[w for w in self.tokens[s][k + 1 : k + 3] if w.kind == "content"] for s, k in enumerate((i, j))]
        if all(after) and any(are_alike(*pair) for pair in product(*nouns)):
            return True
        return are_alike(*before) and not all(after)

    def _counted(self, side: int, index: int) -> tuple[Token | None, Token | None]:
        """The content words before and after a figure, which say what it counts."""
        words, text = self.tokens[side], self.alignment.sentences[side].text
        is_joined = index + 1 < len(words) and text[words[index].end : words[index + 1].start].strip() in ("", "-")
        before = self.alignment.neighbours(side, index, index + 1)[0]
        return before, self.alignment.neighbours(side, index, index + 1, 2)[1] if is_joined else None

    def _is_swap(self, gap: Gap) -> bool:
        """One word stands for another that is elsewhere in its sentence, and not as in "A and B" for "B and A"."""
        if not gap.is_tight(1) or any(gap.sides[side][0] in self.alignment.departing[side] for side in (0, 1)):
            return False
        (i,), (j,) = gap.sides
        partners = [k for k in self.gap_of[0] if self.alignment.keys[0][k] == self.alignment.keys[1][j]]
        between = [word for k in partners[:1] for word in self.tokens[0][min(i, k) + 1 : max(i, k)]]
        follows = [self.alignment.neighbours(0, k, k + 1, 1)[1] for k in partners[:1]]
        is_list = all(
            word.text in ("and", "or", "the") or word.kind != "function" and word.text[0].isupper() for word in between
        )
        return (
            bool(partners) and not is_list and not are_alike(follows[0], self.alignment.neighbours(1, j, j + 1, 1)[1])
        )

    def _negates(self, side: int, index: int) -> bool:
        words = self.tokens[side]
        return not (words[index + 1 :] and words[index + 1].text in word_class("emphasis"))

    def _is_affirmed(self, side: int, index: int, head: int | None, gap: Gap) -> bool:
        """Whether the other sentence says the same with no negation. `head` is the word that is negated."""
        words, others = self.tokens[side], self.tokens[1 - side]
        negations = [j for j, word in enumerate(others) if word.kind == "negation"]
        twins = [j for j, word in enumerate(others) if head is not None and are_alike(words[head], word)]
        if any(j in gap.sides[1 - side] or negated_word(others, j) in twins for j in negations):
            return False
        if self.is_close and not any(words[i].is_keyword and i in self.open[side] for i in gap.sides[side]):
            return True
        is_asked = any("?" in sentence.text for sentence in self.alignment.sentences)
        if negations or head is None or is_asked or self.alignment.likeness < LOOSE:
            return False
        mine = self.alignment.neighbours(side, index, head + 1, 4)
        theirs = (self.alignment.neighbours(1 - side, j, j + 1, 4) for j in twins)
        return any(are_alike(one, other) for near in theirs for one, other in product(mine, near))

    def _opposites_of(self, side: int, index: int) -> list[int]:
        word, others = self.tokens[side][index], self.tokens[1 - side]
        if index not in self.open[side]:
            return []
        facing = self.gap_of[side][index].sides[1 - side]
        # Of three contraries, the denial of one is not another.
        is_binary = {number for _, number in word.senses} <= {0, 1} and not word.senses & senses_of(["maintain"])
        contraries = [j for j in facing if is_binary and others[j].is_keyword and _are_converse(word, others[j])]
        return contraries or [j for j in self.open[1 - side] if are_opposed(word.text, others[j].text)]

    def _gap(self, side: int, indices: list[int]) -> Gap:
        return next(self.gap_of[side][i] for i in indices if i in self.gap_of[side])

    def _correspond(self, one: list[int], other: list[int]) -> bool:
        """Whether these words play the same part in their sentences."""
        gaps = self._gap(0, one), self._gap(1, other)
        is_keyword = self.tokens[0][one[0]].is_keyword or self.tokens[1][other[0]].is_keyword or len(one + other) > 2
        size = max(sum(not self.tokens[side][i].figure for i in gaps[0].sides[side]) for side in (0, 1))
        if (
            gaps[0] is gaps[1]
            and (self.is_close or gaps[0].anchor > 1)
            and size <= (2 * SHORT_GAP if is_keyword else 2)
        ):
            return True
        near = (self.alignment.neighbours(side, own[0], own[-1] + 1) for side, own in enumerate((one, other)))
        before, after = (are_alike(*pair) for pair in zip(*near, strict=True))
        return (before and after) or (is_keyword and (before or after) and self.alignment.likeness >= LOOSE)

    def _is_name(self, side: int, index: int) -> bool:
        word, text = self.tokens[side][index], self.alignment.sentences[side].text
        written = word.written
        # A sentence's first word has a capital anyway: it is a name if the next is one, or if it has been swapped.
        is_marked = index > 0 or not written.istitle() or index not in self.alignment.departing[side]
        is_marked = is_marked or any(text[later.start].isupper() for later in self.tokens[side][1:2])
        return word.kind == "content" and (
            (written != written.lower() and is_marked) or not written.isalpha() and any(map(str.isdigit, written))
        )

    def _abbreviates(self, one: list[int], other: list[int]) -> bool:
        texts = [[self.tokens[side][i].text for i in own] for side, own in enumerate((one, other))]
        short, long = sorted(texts, key=lambda words: len("".join(words)))
        return len(short) == 1 and (short[0] == "".join(word[0] for word in long) or long[0].startswith(short[0]))

    def _qualifies(self, side: int, index: int) -> bool:
        """A first word, as in "Still, ...", only joins two sentences."""
        return index > 0 and index in self.open[side] and self.tokens[side][index].text in qualifiers()


def _are_converse(one: Token, other: Token) -> bool:
    return are_contrary(one.senses, other.senses) and not {one.stem, other.stem} & _FAILURES
