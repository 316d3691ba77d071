"""The kind of every character of a text, as one array."""

import unicodedata

import numpy as np

from .repairs import INVISIBLES

# The kinds up to INVISIBLE make words; those from COMMA on end a phrase.
(
    LOWER, UPPER, CASELESS, DIGIT, MARK, INVISIBLE,
    HAN, HIRAGANA, KATAKANA, SPACE, HYPHEN, APOSTROPHE,
    COMMA, STOP, QUESTION, QUOTE, OPEN, CLOSE, OTHER, MATH, JUNK,
) = range(21)  # fmt: skip
KINDS = 21

_UNKNOWN = 255
_table = np.full(0x110000, _UNKNOWN, np.uint8)
_LISTED = {
    INVISIBLE: INVISIBLES,
    MARK: "\u200c\u200d\u200e\u200f",
    HYPHEN: "-\u2010\u2011",
    APOSTROPHE: "'’ʼ´",
    COMMA: ",;:，、；：،؛",
    STOP: ".!…。！．।۔։",
    QUESTION: "?？؟",
    QUOTE: '"`“”„‘‚«»‹›「」『』¿¡',
    MATH: "=<>|^_{}",
    OTHER: "+~°©®™",
    JUNK: "\\\ufffd•¤¦¶¨¯¸ˆˇ˘˙˚˛˜˝",
    HAN: "々",
    KATAKANA: "ー",
}
_KIND_OF_LISTED = {character: kind for kind, characters in _LISTED.items() for character in characters}
_KIND_OF_CATEGORY = {
    "Ll": LOWER, "Lu": UPPER, "Lt": UPPER, "Lo": CASELESS, "Lm": CASELESS, "Nd": DIGIT, "Mn": MARK, "Mc": MARK,
    "Ps": OPEN, "Pe": CLOSE, "Sm": MATH, "Cc": JUNK, "Co": JUNK, "Cs": JUNK,
}  # fmt: skip


def code_points(text: str) -> np.ndarray:
    return np.frombuffer(text.encode("utf-32-le", "surrogatepass"), np.uint32)


def character_kinds(text: str) -> np.ndarray:
    """Return the kind of each character, shape (len(text),)."""
    codes = code_points(text)
    kinds = _table.take(codes)
    if len(kinds) and kinds.max() == _UNKNOWN:
        for code in np.flatnonzero(np.bincount(codes[kinds == _UNKNOWN])).tolist():
            _table[code] = _kind(chr(code))
        kinds = _table.take(codes)
    return kinds


def runs(mask: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return where each run of True starts and ends."""
    edges = np.flatnonzero(np.diff(mask, prepend=False, append=False))
    return edges[::2], edges[1::2]


def _kind(character: str) -> int:
    if character in _KIND_OF_LISTED:
        return _KIND_OF_LISTED[character]
    if character.isspace():
        return SPACE
    kind = _KIND_OF_CATEGORY.get(unicodedata.category(character), OTHER)
    name = unicodedata.name(character, "")
    if name.startswith("MATHEMATICAL"):
        return MATH
    if kind == CASELESS:
        for script, kind_of_script in (("IDEOGRAPH", HAN), ("HIRAGANA", HIRAGANA), ("KATAKANA", KATAKANA)):
            if script in name:
                return kind_of_script
    return kind
