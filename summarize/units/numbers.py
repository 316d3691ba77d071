"""The values of numbers, written in digits or in English words."""

import re
from collections.abc import Sequence
from decimal import Decimal

NUMERAL = re.compile(r"(?<![\d.,])(?:\d{1,3}(?:,\d{3})+(?:\.\d+)?|\d+(?:[.,]\d+)?)(?![\d.,]*\d)")
_ONES = "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen"
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
_NUMBER_WORDS = {word: n for n, word in enumerate([*_ONES.split(), "seventeen", "eighteen", "nineteen"])}
_NUMBER_WORDS |= {word: 10 * n for n, word in enumerate(_TENS.split(), 2)}
_SCALES = {"dozen": 12, "hundred": 100, "thousand": 10**3, "million": 10**6, "billion": 10**9, "trillion": 10**12}


def numeral_value(written: str, language: str) -> str:
    separator = "," if language in ("en", "ja", "ko", "zh") else "."
    plain = re.sub(rf"[{separator}](?=\d{{3}}(?!\d))", "", written).replace(",", ".")
    return digits(Decimal(plain)) if len(plain) < 25 and plain.count(".") < 2 else plain


def digits(value: Decimal) -> str:
    return f"{value.normalize():f}"


def read_number(words: Sequence[tuple[str, int, int, str]], text: str) -> tuple[Decimal, int]:
    """The number that these words begin with, and how many words it takes."""
    total = part = Decimal(0)
    length, room = 0, 100  # `room` bounds the next number word: "twenty" takes "five", but "five" takes nothing
    for index, (word, start, _, kind) in enumerate(words):
        if index and text[words[index - 1][2] : start] not in ("", " ", "-"):
            break
        if not index and kind == "figure" and re.fullmatch(r"[\d.]{1,24}", word):
            part, room = Decimal(word), 0
        elif _NUMBER_WORDS.get(word, 100) < room:
            part += _NUMBER_WORDS[word]
            room = 10 if _NUMBER_WORDS[word] >= 20 else 0
        elif word in _SCALES and index == length and (part or not index):
            part, room = (part or 1) * Decimal(_SCALES[word]), 100
            if _SCALES[word] >= 1000:
                total, part = total + part, Decimal(0)
        elif word == "and" and index and words[index - 1][0] == "hundred":
            continue
        else:
            break
        length = index + 1
    return total + part, length
