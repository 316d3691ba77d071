"""Where the sentences of a unit disagree: in a figure, or in a negation."""

from collections.abc import Iterator, Sequence
from itertools import combinations, product
from typing import NamedTuple

from .text import AnalyzedSentence, Token

_NOT_NEGATING = frozenset(["only", "just", "more", "less", "fewer", "doubt"])  # "not only", "no fewer than"
_BEFORE_PRONOUN = frozenset(["no", "the", "this", "that", "which", "any", "each", "every"])


class _Figure(NamedTuple):
    value: str
    written: str
    before: tuple[Token, ...]  # the nearest content words, which say what is counted
    after: tuple[Token, ...]

    @property
    def is_year(self) -> bool:
        return len(self.written) == 4 and self.written.isdecimal() and 1500 <= int(self.written) < 2100


def differing_figures(sentences: Sequence[AnalyzedSentence]) -> list[list[str]]:
    """For each sentence, the figures that another gives differently for the same thing; [] if there are none."""
    figures = [_figures(sentence) for sentence in sentences]
    values = [{figure.value for figure in own} for own in figures]
    disputed: list[set[_Figure]] = [set() for _ in sentences]
    for a, b in combinations(range(len(sentences)), 2):
        for one in (figure for figure in figures[a] if figure.value not in values[b]):
            for other in (figure for figure in figures[b] if figure.value not in values[a]):
                if _count_the_same(one, other):
                    disputed[a].add(one)
                    disputed[b].add(other)
    written = [[f.written for f in own if f in found] for own, found in zip(figures, disputed, strict=True)]
    return written if any(written) else []


def negation_differs(sentences: Sequence[AnalyzedSentence]) -> bool:
    """Whether one sentence negates a word that another, which negates nothing, has too."""
    plain = [sentence for sentence in sentences if not any(word.kind == "negation" for word in sentence.words)]
    affirmed = frozenset().union(*(sentence.telling_pieces for sentence in plain))
    return any(set(_negated_words(sentence)) & set(sentence.words_among(affirmed)) for sentence in sentences)


def _negated_words(sentence: AnalyzedSentence) -> Iterator[Token]:
    """The first telling word after each negation, if it is near."""
    words = sentence.words
    for index, word in enumerate(words[:-1]):
        if word.kind == "negation" and words[index + 1].text not in _NOT_NEGATING:
            yield from [later for later in words[index + 1 : index + 5] if later.is_telling][:1]


def _figures(sentence: AnalyzedSentence) -> list[_Figure]:
    words, figures = sentence.words, []
    for index, word in enumerate(words):
        earlier, later = words[max(0, index - 3) : index], words[index + 1 : index + 3]
        counts_one = word.text == "one" and later and later[0].kind == "content"
        if word.kind == "figure" or (counts_one and not (earlier and earlier[-1].text in _BEFORE_PRONOUN)):
            if later and sentence.text[word.end : later[0].start].strip() not in ("", "-", "%"):
                later = []
            value = word.text if word.kind == "figure" else "1"
            before, after = _content(earlier)[-1:], _content(later)
            figures.append(_Figure(value, sentence.text[word.start : word.end], before, after))
    return figures


def _content(words: list[Token]) -> tuple[Token, ...]:
    return tuple(word for word in words if word.kind == "content")


def _count_the_same(one: _Figure, other: _Figure) -> bool:
    if one.is_year != other.is_year:
        return False
    if _alike(one.after, other.after):
        return True
    # "rose to 12 metres" and "rose to 39 feet" do not disagree.
    return _alike(one.before, other.before) and (one.is_year or not one.after or not other.after)


def _alike(these: tuple[Token, ...], those: tuple[Token, ...]) -> bool:
    pairs = product((word.pieces for word in these), (word.pieces for word in those))
    return any(2 * len(one & other) >= max(len(one), len(other)) for one, other in pairs)
