"""Split sentences into words, and give each word the subword features by which it is compared.

A content word's features are its stem and its first three and five letters. "Mexican" then shares features with
"Mexico", in any language, and a long word, which is usually a rare one, weighs more than a short one. A *figure* is a
number or a part of a date. A sentence's *keywords* are its content words and its figures.
"""

import functools
import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise
from typing import Literal, NamedTuple

import numpy as np
from scipy import sparse

from ...corpus.text import Analyzer
from ...corpus.text.characters import character_kinds
from ...corpus.text.tokens import word_spans
from .lexicon import Sense, base_form, english_stem, senses_of
from .numbers import Quantity, find_figures

BEGINNINGS = (3, 5)
FIGURE_FEATURES = 3  # a number matches whole or not at all, and weighs as much as a long word
NEAR = 0.6  # the likeness from which one sentence is a version of another
REACH = 4  # words that count as close together: a word and its negation, or those of a short change
SYNONYM_SHARE = 0.5  # how much a word counts for another that can replace it

# The number of a clause or a list item, which changes whenever one is put before it.
LABEL = re.compile(
    r"\s*(?:\(?(?:\d{1,3}|[a-z]|[ivx]{2,4})\)|\d{1,3}(?:\.\d{1,3})*\.|\d{1,2}(?:\.\d\d?)+(?=\s+[A-Z][a-z]))(?:\s+|$)"
)

Kind = Literal["content", "figure", "negation", "function", "symbol"]

_BREAK = re.compile(r"[,;:()，；、]|\s[-–]\s|—|--")
_SPACE = character_kinds(" ")[0]
_SYMBOL = re.compile(
    r"""[+<>=~^%‰&?@§°$¢-¥±×÷\u20a0-\u20c0\u2190-\u23ff\u2600-\u27bf]  # currencies, arrows, operators and check marks
    | [²³¹⁰-₎] | (?<=[A-Z])\#
    | \((?=[$€£]?\d{1,3}(?:[.,]\d+)*\))  # accounts write a loss as "(500)"
    | (?<=\w)[-‐‑–](?=[\s.,;:)/]|$)  # a minus, as in "HER2-"
    """,
    re.VERBOSE,
)
_NEGATIONS = {
    "en": "no not never none nobody nothing neither nor without cannot non",
    "de": "nicht nie niemals niemand nichts ohne kein keine keinen keinem keiner keines",
    "es": "no nunca jamás nadie nada ni sin ningún ninguna ninguno",
    "fr": "pas jamais aucun aucune rien ni sans",
    "it": "non mai nessun nessuno nessuna niente né senza",
    "nl": "niet geen nooit niemand niets zonder",
    "pt": "não nunca ninguém nada nem sem nenhum nenhuma",
    "ru": "не нет никогда ни без",
}


class Token(NamedTuple):
    """One word of a sentence. A figure's `text` is its value, however it was written."""

    text: str
    written: str
    start: int
    end: int
    kind: Kind
    stem: str
    features: frozenset[str]
    senses: frozenset[Sense] = frozenset()
    figure: Quantity | None = None

    @property
    def is_keyword(self) -> bool:
        return self.kind in ("content", "figure")


@dataclass(frozen=True, eq=False)
class AnalyzedSentence:
    """A sentence with its words."""

    text: str
    words: list[Token]
    is_english: bool = False

    @cached_property
    def keywords(self) -> list[Token]:
        """The content words and figures."""
        return [word for word in self.words if word.is_keyword]

    @cached_property
    def features(self) -> frozenset[str]:
        return frozenset().union(*(word.features for word in self.words))

    @cached_property
    def keyword_features(self) -> frozenset[str]:
        return frozenset().union(*(word.features for word in self.keywords))

    @cached_property
    def senses(self) -> frozenset[Sense]:
        return frozenset().union(*(word.senses for word in self.keywords))

    @cached_property
    def wording(self) -> tuple[str, ...]:
        """Equal for sentences that are copies of each other, whatever their case and punctuation."""
        return tuple(f"{w.text} {w.figure.measure} {w.figure.role}" if w.figure else w.text for w in self.words)

    @cached_property
    def stems(self) -> frozenset[str]:
        return frozenset(word.stem for word in self.words)

    @cached_property
    def stem_pairs(self) -> frozenset[tuple[str, str]]:
        return frozenset(pairwise(word.stem for word in self.words))

    @cached_property
    def bag(self) -> frozenset[tuple[str, int]]:
        """The multiset of its stems, with one more "#" for each figure."""
        counts = Counter([*(word.stem for word in self.words), *("#" for word in self.words if word.figure)])
        return frozenset((stem, use) for stem, count in counts.items() for use in range(count))

    @classmethod
    def joined(cls, sentences: Sequence["AnalyzedSentence"]) -> "AnalyzedSentence":
        """Return several sentences as one, with a space between them."""
        words, shift = [], 0
        for sentence in sentences:
            for word in sentence.words:
                figure = word.figure and replace(word.figure, extent=tuple(edge + shift for edge in word.figure.extent))  # type: ignore[arg-type]
                words.append(word._replace(start=word.start + shift, end=word.end + shift, figure=figure))
            shift += len(sentence.text) + 1
        return cls(" ".join(one.text for one in sentences), words, any(one.is_english for one in sentences))

    def follows_punctuation(self, index: int) -> bool:
        """Whether this word opens the sentence, or a comma or a similar mark stands before it."""
        before, word = self.words[index - 1], self.words[index]
        is_one_date = before.figure and word.figure and before.figure.extent == word.figure.extent
        return index == 0 or bool(not is_one_date and _BREAK.search(self.text, before.end, word.start))

    def has(self, word: Token) -> bool:
        """Whether it has this word in some form, or one that can replace it."""
        return 2 * len(word.features & self.features) > len(word.features) or not word.senses.isdisjoint(self.senses)


def analyze(text: str, analyzer: Analyzer) -> AnalyzedSentence:
    """Return the sentence with its words. Unlike a corpus's vocabulary, they include numbers and negations."""
    skipped = label.end() if (label := LABEL.match(text)) else 0
    figures = [figure for figure in find_figures(text, analyzer.language) if figure.start >= skipped]
    words = [_figure_token(figure, text) for figure in figures]
    kinds = character_kinds(text).copy()
    for start, end in [(0, skipped), *((figure.start, figure.end) for figure in figures)]:
        kinds[start:end] = _SPACE
    for start, end in np.column_stack(word_spans(kinds)).tolist():
        if word := analyzer.normalize(text[start:end]):
            words.append(Token(word, text[start:end], start, end, *_read(word, analyzer)))
    for found in _SYMBOL.finditer(text, skipped) if words else []:
        is_taken = any(word.start <= found.start() < word.end for word in words)
        if not is_taken and not any(f.extent[0] <= found.start() < f.extent[1] for f in figures):
            sign = "-" if found[0] in "‐‑–−" else found[0]
            words.append(Token(sign, found[0], *found.span(), "symbol", sign, frozenset()))
    return AnalyzedSentence(text, sorted(words, key=lambda word: word.start), analyzer.language == "en")


def likeness(one: AnalyzedSentence, other: AnalyzedSentence) -> float:
    """Return Dice's coefficient of their words. Any two figures match by half."""
    return 2 * len(one.bag & other.bag) / max(len(one.bag) + len(other.bag), 1)


def feature_matrix(sentences: Sequence[AnalyzedSentence]) -> sparse.csr_array:
    """Return sentences x features: 1 where a sentence has one, and `SYNONYM_SHARE` where it has a synonym of that stem.

    Columns are sorted, so no hash order can reach a result.
    """
    stems: dict[Sense, set[str]] = {}
    for word in (word for sentence in sentences for word in sentence.keywords):
        for sense in word.senses:
            stems.setdefault(sense, set()).add(word.stem)
    rows = [
        {stem: SYNONYM_SHARE for sense in sentence.senses for stem in stems[sense]}
        | dict.fromkeys(sentence.features, 1.0)
        for sentence in sentences
    ]
    return set_matrix(rows)


def set_matrix(rows: Sequence[Mapping[str, float]]) -> sparse.csr_array:
    """Return a matrix with a row for each mapping, and a column for each of their keys in sorted order."""
    columns = {name: column for column, name in enumerate(sorted({name for row in rows for name in row}))}
    indices, offsets = [columns[name] for row in rows for name in row], np.cumsum([0, *map(len, rows)])
    data = np.array([value for row in rows for value in row.values()], float)
    return sparse.csr_array((data, indices, offsets), (len(rows), len(columns))).sorted_indices()


def term_matrix(texts: Iterable[str], analyzer: Analyzer) -> sparse.csr_array:
    """Return texts x stems, counted as Hennig et al. do: stop words go, and numbers stay."""
    return set_matrix([Counter(terms(text, analyzer)) for text in texts])


def terms(text: str, analyzer: Analyzer) -> list[str]:
    """Return the stems of a text's content words, and its numerals."""
    return analyzer.stems([word for word in analyzer.tokens(text) if analyzer.is_content(word) or word.isdecimal()])


@functools.lru_cache(maxsize=1 << 16)
def _read(word: str, analyzer: Analyzer) -> tuple[Kind, str, frozenset[str], frozenset[Sense]]:
    """A word's kind, stem, features and senses."""
    is_english = analyzer.language == "en"
    stem = english_stem(word) if is_english else analyzer.stems([word])[0]
    senses = senses_of([stem]) if is_english else frozenset()
    if word in _NEGATIONS.get(analyzer.language, "").split() or word.endswith("n't"):
        return "negation", stem, frozenset([f"={word}"]), senses
    if not analyzer.is_content(word):
        return "function", stem, frozenset([f"={word}"]), senses
    base = base_form(word) if is_english else word
    is_code = any(map(str.isdigit, word))  # "FY2024" is no form of "FY2025"
    beginnings = (f"<{base[:length]}" for length in BEGINNINGS if len(base) >= length and not is_code)
    return "content", stem, frozenset([stem, *beginnings]), senses


def _figure_token(figure: Quantity, text: str) -> Token:
    value, start, end = figure.text, figure.start, figure.end
    features = frozenset(f"#{copy}:{value}" for copy in range(FIGURE_FEATURES))
    return Token(value, text[start:end], start, end, "figure", value, features, figure=figure)
