"""Documents as content units see them: sentences, their words, and the pieces that words are compared by.

A content word is cut into overlapping runs of four characters. "Mexican" then shares pieces with "Mexico", in any
language, and a long word, which is usually a rare one, tells more than a short one.
"""

import functools
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Literal, NamedTuple

import numpy as np
from scipy import sparse

from ...corpus.text import Analyzer
from ...corpus.text.characters import character_kinds
from ...corpus.text.tokens import word_spans
from .numbers import NUMERAL, digits, numeral_value, read_number

PIECE_LENGTH = 4
FIGURE_PIECES = 3  # a number matches whole or not at all, and weighs as much as a short word

_NEGATIONS = {
    "en": "no not never none nobody nothing neither nor without cannot",
    "de": "nicht nie niemals niemand nichts ohne kein keine keinen keinem keiner keines",
    "es": "no nunca jamás nadie nada ni sin ningún ninguna ninguno",
    "fr": "pas jamais aucun aucune rien ni sans",
    "it": "non mai nessun nessuno nessuna niente né senza",
    "nl": "niet geen nooit niemand niets zonder",
    "pt": "não nunca ninguém nada nem sem nenhum nenhuma",
    "ru": "не нет никогда ни без",
}


class Token(NamedTuple):
    """One word of a sentence. A figure's `text` is its value in digits, however it was written."""

    text: str
    start: int
    end: int
    kind: Literal["content", "figure", "negation", "function"]

    @property
    def pieces(self) -> frozenset[str]:
        return _pieces(self.text, self.kind)

    @property
    def is_telling(self) -> bool:
        return self.kind in ("content", "figure")


@dataclass(frozen=True, eq=False)
class AnalyzedSentence:
    """A sentence with its words."""

    text: str
    words: list[Token]

    @cached_property
    def pieces(self) -> frozenset[str]:
        return frozenset().union(*(word.pieces for word in self.words))

    @cached_property
    def telling_pieces(self) -> frozenset[str]:
        """The pieces of content words and figures."""
        return frozenset().union(*(word.pieces for word in self.words if word.is_telling))

    @cached_property
    def wording(self) -> tuple[str, ...]:
        """Equal for sentences that are copies of each other, whatever their case and punctuation."""
        return tuple(word.text for word in self.words)

    def words_among(self, pieces: frozenset[str] | set[str]) -> list[Token]:
        """The content words and figures that have at least half of their pieces among `pieces`."""
        return [w for w in self.words if w.is_telling and 2 * len(w.pieces & pieces) >= len(w.pieces)]


def analyze(text: str, analyzer: Analyzer) -> AnalyzedSentence:
    """Find a sentence's words. Unlike a corpus's vocabulary, they include numbers and negations."""
    negations = _NEGATIONS.get(analyzer.language, "").split()
    words: list[Token] = []
    for start, end, is_numeral in _spans(text):
        word = analyzer.normalize(text[start:end])
        if is_numeral:
            words.append(Token(numeral_value(word, analyzer.language), start, end, "figure"))
        elif word in negations or word.endswith("n't"):
            words.append(Token(word, start, end, "negation"))
        elif word:
            words.append(Token(word, start, end, "content" if analyzer.is_content(word) else "function"))
    return AnalyzedSentence(text, _join_number_words(words, text) if analyzer.language == "en" else words)


def piece_matrix(sentences: Sequence[AnalyzedSentence]) -> sparse.csr_array:
    """Sentences x pieces: which pieces each sentence has. Columns are sorted, so no hash order can reach a result."""
    columns = {piece: c for c, piece in enumerate(sorted({p for sentence in sentences for p in sentence.pieces}))}
    indices = [c for sentence in sentences for c in sorted(columns[piece] for piece in sentence.pieces)]
    offsets = np.cumsum([0, *(len(sentence.pieces) for sentence in sentences)])
    return sparse.csr_array((np.ones(len(indices), bool), indices, offsets), (len(sentences), len(columns)))


def term_matrix(texts: Iterable[str], analyzer: Analyzer) -> tuple[sparse.csr_array, list[str]]:
    """Texts x stems, counted as Hennig et al. do: stop words go, numbers stay. Also the stems."""
    columns: dict[str, int] = {}
    rows = [[columns.setdefault(term, len(columns)) for term in terms(text, analyzer)] for text in texts]
    indices, offsets = [c for row in rows for c in row], np.cumsum([0, *map(len, rows)])
    counts = sparse.csr_array((np.ones(len(indices)), indices, offsets), (len(rows), len(columns)))
    counts.sum_duplicates()
    return counts, list(columns)


def terms(text: str, analyzer: Analyzer) -> list[str]:
    """The stems of a text's content words, and its numerals."""
    return analyzer.stems([word for word in analyzer.tokens(text) if analyzer.is_content(word) or word.isdecimal()])


@functools.lru_cache(maxsize=1 << 16)
def _pieces(text: str, kind: str) -> frozenset[str]:
    if kind == "figure":
        return frozenset(f"#{copy}:{text}" for copy in range(FIGURE_PIECES))
    if kind != "content":
        return frozenset([f"={text}"])
    marked = f"<{text}>"
    return frozenset(marked[i : i + PIECE_LENGTH] for i in range(max(1, len(marked) - PIECE_LENGTH + 1)))


def _spans(text: str) -> list[tuple[int, int, bool]]:
    """Words and numerals in order. "1,250.5" is one numeral, "40km" a numeral and a word, "H5N1" a word."""
    numerals = {m.start(): m.end() for m in NUMERAL.finditer(text)}
    spans, numeral_end = [], 0
    for start, end in np.column_stack(word_spans(character_kinds(text))).tolist():
        if start in numerals:
            numeral_end = numerals[start]
            spans.append((start, numeral_end, True))
        if end > numeral_end:
            spans.append((max(start, numeral_end), end, False))
    return spans


def _join_number_words(words: list[Token], text: str) -> list[Token]:
    """Make one figure of "seven", "twenty-five", "two hundred and ten" or "1.5 million"."""
    joined, position = [], 0
    while position < len(words):
        value, length = read_number(words[position : position + 12], text)
        first, last = words[position], words[position + max(length, 1) - 1]
        is_pronoun = length == 1 and first.text == "one"  # "no one", "one of them"; `disagreement` looks closer
        joined.append(Token(digits(value), first.start, last.end, "figure") if length and not is_pronoun else first)
        position += max(length, 1)
    return joined
