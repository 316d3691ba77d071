"""Which sentences are well formed: no heading, fragment, caption, table row or formula."""

import re
from dataclasses import dataclass

import numpy as np

from . import characters as c
from .matter import DECLARATION
from .repairs import OMISSION, word_set

MIN_WORDS, MAX_WORDS = 3, 70
LONG_DOCUMENT_WORDS = 400
# Inside a sentence, these show that a heading or another sentence has run into it.
OPENERS = word_set("The We Our This These In It For To As There However If When Here")

_NOT_PROSE_OPENING = re.compile(
    r"(?:Fig(?:ure|\.)|Tab(?:le|\.)|Algorithm|Step|Example|Abbildung|Tabelle|Tabla|Figura)"
    r" ?[\dIVX]+[a-z]?(?:[:.|]| [A-Z])"
    r"|(?:Key ?words|Index Terms)\b ?[:—-]|In Proc(?:eedings|\.) "
)
_DAMAGE = re.compile(  # each case opens with a rare character, which makes the search several times faster
    r"Fig(?:ure|\.) ?\d+ ?: |Table ?\d+ ?: "  # a caption inside a sentence
    r"|\?(?:\w|\.| [a-z,.(]|(?<= \?).)"  # what an extractor leaves of a quote or symbol that it cannot map
    r"|\.(?:(?<= \d\.)|(?<= \d\d\.))\d+(?:\.\d+)*\.? [A-Z][a-z]"  # a numbered heading
    r"|\.(?<=[a-z]\.)\d*\.$"  # a footnote's mark
)


@dataclass(frozen=True)
class Measures:
    """What is counted in each sentence."""

    characters: np.ndarray  # sentences x kinds of character
    first: np.ndarray  # the kind of the first character after any quote
    last: np.ndarray  # the kind of the last character before any quote or bracket
    length: np.ndarray
    tokens: np.ndarray
    function_words: np.ndarray
    lone_letters: np.ndarray  # variables, mostly
    numbers: np.ndarray  # tokens with a digit, apart from years
    capitalised: np.ndarray  # apart from cited names
    cited: np.ndarray
    boilerplate: np.ndarray
    damaged: np.ndarray


def edge_kinds(kinds: np.ndarray, starts: np.ndarray, ends: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return the kinds of each sentence's first and last characters, looking past quotes."""
    first, last = starts.copy(), ends - 1
    for _ in range(2):
        first += np.isin(kinds[first], (c.QUOTE, c.APOSTROPHE)) & (first < last)
        last -= np.isin(kinds[last], (c.QUOTE, c.APOSTROPHE, c.CLOSE)) & (first < last)
    is_emoticon = (kinds[last] == c.COMMA) & (last < ends - 1)
    return kinds[first], np.where(is_emoticon, c.OTHER, kinds[last])


def is_prose(text: str, starts: np.ndarray, ends: np.ndarray, document: np.ndarray, measures: Measures) -> np.ndarray:
    """Judge each sentence, shape (sentences,). The standard is looser in a short or informal document."""
    m, characters = measures, measures.characters.T

    def in_document(values: np.ndarray) -> np.ndarray:
        return np.bincount(document, values)[document]

    sentences = in_document(np.ones(len(document)))
    unspaced = characters[c.HAN] + characters[c.HIRAGANA] + characters[c.KATAKANA] > 0
    letters = characters[[c.LOWER, c.UPPER, c.CASELESS, c.MARK, c.HAN, c.HIRAGANA, c.KATAKANA]].sum(0)
    has_stop = np.isin(m.last, (c.STOP, c.QUESTION))
    # Short texts are reviews, posts and abstracts: nothing there came from a table or a page break.
    is_short = in_document(m.length) < LONG_DOCUMENT_WORDS
    omits_capitals = in_document(m.first == c.LOWER) > 0.3 * sentences
    omits_stops = in_document(has_stop) < 0.3 * sentences
    is_last = np.append(document[1:] != document[:-1], True)
    knows_language = in_document(m.function_words) > 0.2 * in_document(m.tokens)
    # A heading that runs into its paragraph ends in a full stop too, but seldom has two function words.
    function_words_needed = np.where(is_short, 0.05 * m.tokens, np.maximum(2, 0.13 * m.tokens))
    has_grammar = ~knows_language | unspaced | (m.function_words >= function_words_needed)
    is_title = (m.capitalised >= 0.8 * (m.tokens - m.function_words)) & (m.capitalised > 0.5 * m.tokens)
    opens_well = np.isin(m.first, (c.UPPER, c.CASELESS, c.HAN, c.HIRAGANA, c.KATAKANA))
    opens_well |= ((m.first == c.LOWER) & (omits_capitals | is_short)) | ((m.first == c.DIGIT) & is_short)

    verdict = (
        (m.length >= np.where(is_short | unspaced, MIN_WORDS, 2 * MIN_WORDS))
        & ((m.length > MIN_WORDS) | (has_stop & (has_grammar | (m.capitalised == 1))))
        & (m.length <= MAX_WORDS)
        & opens_well
        & (has_stop | ((m.last != c.COMMA) & (omits_stops | (is_short & is_last))))
        & (has_grammar | (is_short & has_stop & (m.length < 15)))
        & (~is_title | (is_short & has_stop & (characters[c.LOWER] == 0)))
        & (letters >= 0.7 * (ends - starts - characters[c.SPACE] - characters[c.INVISIBLE]))
        & (unspaced | (letters <= np.where(knows_language, 9, 16) * m.length))
        & (characters[c.JUNK] == 0)
        & (characters[c.MATH] <= np.where(is_short, 6 + 0.25 * m.tokens, 1))
        & ((characters[c.OPEN] == characters[c.CLOSE]) | is_short)
        & (unspaced | (m.lone_letters <= 1 + np.where(knows_language, 0.04, 0.25) * m.tokens))
        & (m.numbers <= 2 + np.where(is_short, 0.25, 0.12) * m.tokens)
        & (m.cited <= 0.3 * m.tokens)
        & (m.boilerplate == 0)
        & ((m.damaged == 0) | is_short)
    )
    may_be_damaged = ~is_short & ((characters[c.QUESTION] > 0) | (characters[c.STOP] > 1) | (m.numbers > 0))
    rows = np.stack([np.arange(len(starts)), starts, ends, may_be_damaged])[:, verdict]
    for i, start, end, suspect in zip(*rows.tolist(), strict=True):
        is_aside = _NOT_PROSE_OPENING.match(text, start, end) or DECLARATION.match(text, start, end)
        if is_aside or (suspect and _DAMAGE.search(text, start, end)):
            verdict[i] = False
    omissions = np.array([match.start() for match in re.finditer(re.escape(OMISSION), text)], np.int64)
    verdict[omissions.searchsorted(starts) < omissions.searchsorted(ends)] = False
    return verdict
