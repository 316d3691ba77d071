"""The figures of a sentence by their values: amounts with their units, fractions, ranges, dates and times of day.

Digits and symbols are read in any language, and words in English.
"""

import functools
import math
import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import pairwise

from .lexicon import read_list

_MONTH_NAMES = "january february march april may june july august september october november december"
MONTHS = _MONTH_NAMES.split()
CALENDAR = frozenset(["year", "month", "day", "day or month", "decade", "quarter"])
LOOSEST_ROUNDING = 0.12  # as a share of the value

_ONES = "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen"
_SMALL = {word: n for n, word in enumerate(f"{_ONES} seventeen eighteen nineteen".split())}
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
_SMALL |= {word: 10 * n for n, word in enumerate(_TENS.split(), 2)}
_RANKS = "first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth"
_ORDINALS = {word: n for n, word in enumerate(_RANKS.split(), 1)}
_PARTS = {"half": 2, "quarter": 4} | {word: n for word, n in _ORDINALS.items() if n > 2}
_SCALES = {"dozen": 12, "hundred": 100, "thousand": 1e3, "million": 1e6, "billion": 1e9, "trillion": 1e12}
_SHORT_SCALES = {"k": 1e3, "m": 1e6, "mn": 1e6, "mm": 1e6, "b": 1e9, "bn": 1e9, "tn": 1e12}
_PLAIN = str.maketrans("‐‑‒–−⁄\u00a0\u2009\u202f", "-----/   ")  # one character for one, so that offsets hold

_MONTH = "|".join([*MONTHS, "sept", *(month[:3] for month in MONTHS)])
_BELOW_100 = rf"(?:(?:{'|'.join(_TENS.split())})[ -](?:{'|'.join(_ONES.split()[1:10])})|{'|'.join(_SMALL)})\b"
_SCALE = rf"(?:{'|'.join(_SCALES)})\b"
_DAY = r"(?:3[01]|[12]\d|0?[1-9])(?:st|nd|rd|th)?\b(?![.,:]\d)"
_DATES = [
    re.compile(pattern, re.IGNORECASE)
    for pattern in (
        r"\b(?P<year>\d{4})-(?P<month>0[1-9]|1[0-2])-(?P<day>[0-3]\d)\b",
        r"\b(?P<one>[0-3]?\d)(?P<mark>[/.-])(?P<other>[0-3]?\d)(?P=mark)(?P<year>(?:19|20)\d\d)\b",
        rf"\b(?P<month>{_MONTH})\b\.? (?P<day>{_DAY})(?:,? (?P<year>\d{{4}})\b)?",
        rf"(?<![\w.,])(?P<day>{_DAY}) (?:day )?(?:of )?(?P<month>(?-i:[A-Z])\w+)\b(?:\.?,? (?P<year>\d{{4}})\b)?",
        rf"\b(?P<month>{_MONTH})\b\.?,? (?P<year>\d{{4}})\b",
        r"\b(?P<quarter>Q[1-4])\b",
        r"\bFY(?P<year>\d{4})\b",
        rf"\b(?P<month>(?=(?-i:[A-Z]))(?!ma)(?:{'|'.join(MONTHS)}))\b",
        r"\b(?:in|of|since|until|by|from|to|last|next|early|late|the|its|mid)[ -](?P<month>(?-i:May|March))\b",
    )
]
_CLOCK = re.compile(r"(?<![\w.,:])([012]?\d)(?:(?:[:.]([0-5]\d))? ?([ap])(?:\.m\.|\.?m\b)|:([0-5]\d)\b)", re.IGNORECASE)
_AMOUNT = re.compile(
    rf"""(?P<sign>(?<![^\s(=])-(?=[$€£]?\.?\d)|\bminus\ )?
    (?P<currency>(?:\bUS)?[$€£¥₹]\ ?|\b(?:USD|EUR|GBP|JPY|CHF|INR)\ ?)?
    (?P<number>
      (?<![\w/])(?:(?P<whole>\d{{1,9}})[ -])?(?P<above>\d\d?)/(?P<below>[1-9]\d?)(?![\d/])
    | (?<!\w)(?:(?P<units>\d{{1,9}})\ ?)?(?P<vulgar>[¼-¾⅐-⅞])
    | (?(currency)|(?<!\w))(?P<digits>\d{{1,3}}(?:\ \d{{3}})+(?![\d/])(?:,\d+)?|\d+(?:[.,]\d+)*|(?<!\.)\.\d+)
      (?P<rank>(?:st|nd|rd|th)\b)?
    | \b(?P<shares>a|one|two|three|four|nine)[ -](?P<part>{"|".join(_PARTS)})s?\b
    | \b(?P<lone>half(?:\ an?\b)?|quarter(?=[ -](?:percentage[ -])?point))\b
    | \b(?P<words>(?:{_BELOW_100}|{_SCALE})(?:[ -]{_SCALE}|(?<=dred|sand|lion)(?:\ and)?[ -]{_BELOW_100})*)
    | \b(?P<ordinal>{"|".join(_ORDINALS)})\b
    )
    (?P<and_half>[ -]and[ -]a[ -]half\b)?
    (?P<scale>(?:[ -]{_SCALE}){{1,3}}|(?(currency)\ ?(?:bn|mn|mm|tn|[kmb])|(?:\ ?bn|k|(?-i:[MB])))\b)?""",
    re.IGNORECASE | re.VERBOSE,
)
_HEDGE = re.compile(r"(?:\b(?:about|around|roughly|approximately|nearly|almost|some|over|under|than) |~)$")
_BEFORE_PRONOUN = re.compile(r"\b(?:no|the|this|that|which|any|each|every) $")
_AFTER_PRONOUN = re.compile(r"(?! (?!of\b|another\b|who\b|can\b|m[au]\w+\b)|-)")
_ROLE = re.compile(r"(\bfrom\b|(?<!up )(?<!compared )\bto\b|[<>]=?|[≤≥=]) ?$")
_BEFORE_NOUN = re.compile(r"[ -](?!(?:of|to|in|from|and|or|over|since|by|more|less|[a-z]+er)\b)[a-z]")
_RANGE = re.compile(r" ?- ?| to | and ")


@dataclass(frozen=True)
class Quantity:
    """A number, or one part of a date."""

    start: int
    end: int
    value: float | str  # text where it is no number, as in "4.2.1"
    extent: tuple[int, int]  # with its currency and unit, or the whole date
    measure: str = ""  # such as "length", "dollars" or "month"
    size: float = 1.0  # of its unit
    step: float = 0.0  # of its last digit that is no trailing zero
    scale: float = 1.0  # the "million" that `value` includes
    is_rough: bool = False  # after "about", "more than" and the like
    role: str = ""  # "from", "to", a sign such as "<", or the "a" or "p" of a time of day

    @property
    def text(self) -> str:
        """The value, however it was written."""
        if isinstance(self.value, str):
            return self.value
        return MONTHS[int(self.value) - 1] if self.measure == "month" else f"{self.value:.15g}"

    def agrees_with(self, other: "Quantity") -> bool:
        """Whether they can be one amount: "half" and "50%", "12 metres" and "39 feet", "about 900" and "912"."""
        if self.role and other.role and self.role != other.role:
            return False
        if isinstance(self.value, str) or isinstance(other.value, str):
            return self.value == other.value
        if self.measure != other.measure:
            measures = {self.measure, other.measure}
            slack = 0.015 * (0 in (self.step, other.step))  # "two thirds" are 66%
            if measures == {"", "share"} and abs(self.value * self.size - other.value * other.size) <= slack + 1e-12:
                return True
            is_open = ("" in measures and "month" not in measures) or "day or month" in measures
            return is_open and self.value == other.value
        one, another = self.value * self.size, other.value * other.size
        slack = 0.0
        if abs(math.remainder(math.log10(self.size / other.size), 1)) > 1e-9:  # a conversion is rounded
            rounding = 0 if self.measure == "time" else max(self.step * self.size, other.step * other.size) / 2
            slack = max(rounding, 0.02 * abs(one))
        if self.is_rough != other.is_rough and self.measure not in CALENDAR:
            rough = self if self.is_rough else other
            slack = max(slack, 0.99 * rough.step * rough.size)
        return math.isclose(one, another, rel_tol=1e-14, abs_tol=min(slack, LOOSEST_ROUNDING * abs(one)))


def find_figures(text: str, language: str = "en") -> list[Quantity]:
    """Return the numbers and parts of dates in reading order. They do not overlap."""
    rest, figures = text.translate(_PLAIN), []
    plain = rest
    for pattern in [*(_DATES if language == "en" else _DATES[:2]), _CLOCK]:
        for match in pattern.finditer(rest):
            if found := _clock(match) if pattern is _CLOCK else list(_date(match)):
                figures += found
                rest = rest[: match.start()] + "\0" * len(match[0]) + rest[match.end() :]
    amounts = [figure for match in _AMOUNT.finditer(rest) if (figure := _amount(match, language))]
    return sorted(figures + _in_ranges(amounts, plain), key=lambda figure: figure.start)


def _date(match: re.Match[str]) -> Iterator[Quantity]:
    parts = {name: text.lower() for name, text in match.groupdict().items() if text and name != "mark"}
    if not re.fullmatch(rf"\d+|{_MONTH}", parts.get("month", "1")):
        return
    values = {
        name: int(digits[0]) if (digits := re.search(r"\d+", text)) else [m[:3] for m in MONTHS].index(text[:3]) + 1
        for name, text in parts.items()
    }
    extent = min(map(match.start, parts)), match.end()
    for name, value in values.items():
        measure = "day or month" if name in ("one", "other") else name
        yield Quantity(*match.span(name), value, extent, measure)


def _clock(match: re.Match[str]) -> list[Quantity]:
    hour, minute = int(match[1]), int(match[2] or match[4] or 0)
    half = match[3].lower() if match[3] else "p" if hour > 12 else "a" if match[1][0] == "0" else ""
    return [Quantity(*match.span(), f"{hour % 12}:{minute:02}", match.span(), "clock", role=half)]


def _amount(match: re.Match[str], language: str) -> Quantity | None:
    text, before = match.string, match.string[max(0, match.start() - 20) : match.start()].lower()
    if language != "en" and match["number"][0].isalpha():
        return None
    value, step = _value(match, language, before)
    if value is None:
        return None
    start, end = match.start("sign" if match["sign"] and not match["currency"] else "number"), match.end()
    if isinstance(value, str):
        return Quantity(start, end, value, match.span())
    words = re.findall(r"\w+", (match["scale"] or "").lower())
    scale = math.prod((_SCALES | _SHORT_SCALES)[word] for word in words) if language == "en" else 1
    value = float(f"{(value + 0.5 * bool(match['and_half'])) * scale * (-1 if match['sign'] else 1):.15g}")
    measures, pattern = _measures()
    unit = None if match["rank"] or match["ordinal"] else pattern.match(text, end)
    spelling = (match["currency"] or (unit[1] if unit else "")).strip().replace("-", " ")
    spelling = spelling if spelling in measures else spelling.lower()  # "mW" is not "MW"
    is_year = len(match[0]) == 4 and match[0].isdecimal() and 1500 <= value < 2100
    measure, size = measures.get(spelling, ("year" if is_year else "", 1.0))
    if is_year and text.startswith("s", end):
        measure = "decade"
    extent = match.start(), unit.end() if unit and not match["currency"] else end
    role = found[1] if (found := _ROLE.search(before)) else ""
    return Quantity(start, end, value, extent, measure, size, step * scale, scale, bool(_HEDGE.search(before)), role)


def _value(match: re.Match[str], language: str, before: str) -> tuple[float | str | None, float]:
    """Return the value before any scale, or None for a word that is no number here; and its last digit's step."""
    if match["above"]:
        above, below = int(match["above"]), int(match["below"])
        return (int(match["whole"] or 0) + above / below if above < below else match["number"]), 0
    if match["vulgar"]:
        return int(match["units"] or 0) + unicodedata.numeric(match["vulgar"]), 0
    if match["digits"]:
        return _numeral(match["digits"], language)
    if match["part"]:
        if match["shares"] in ("a", "A") and _BEFORE_NOUN.match(match.string, match.end()):  # "a third time"
            return _ORDINALS.get(match["part"].casefold(), 1 / _PARTS.get(match["part"].casefold(), 1)), 0
        return _SMALL.get(match["shares"].casefold(), 1) / _PARTS.get(match["part"].casefold(), 1), 0
    if match["lone"]:
        is_period = re.search(r"\b(?:first|second|latter|last)[ -]$", before)
        return (None if is_period else 0.25 if match["lone"][0] in "qQ" else 0.5), 0
    if match["ordinal"]:
        is_unit = re.search(r"(?:\d|\bper|\ba|\bone)[ -]$", before)  # of time
        return (None if is_unit else _ORDINALS.get(match["ordinal"].casefold())), 0
    is_pronoun = _BEFORE_PRONOUN.search(before) or _AFTER_PRONOUN.match(match.string, match.end())
    if match[0].lower() == "one" and is_pronoun:
        return None, 0
    total = part = 0.0
    for word in re.findall(r"\w+", match["words"].casefold())[:24]:
        part = (part or 1) * _SCALES[word] if word in _SCALES else part + _SMALL.get(word, 0)
        if _SCALES.get(word, 0) >= 1000:
            total, part = total + part, 0
    return total + part, _step(f"{total + part:.0f}")


def _numeral(written: str, language: str) -> tuple[float | str, float]:
    separator = "," if language in ("en", "ja", "ko", "zh") else "."
    plain = re.sub(rf"[ {separator}](?=(?:\d\d,)*\d{{3}}(?!\d))", "", written).replace(",", ".")
    return (float(plain), _step(plain)) if len(plain) < 16 and plain.count(".") < 2 else (plain, 0)


def _step(digits: str) -> float:
    _, point, decimals = digits.partition(".")
    return 10.0 ** (-len(decimals) if point else len(digits) - len(digits.rstrip("0")))


def _in_ranges(amounts: list[Quantity], text: str) -> list[Quantity]:
    """In "5 to 10 million tonnes" the scale and the unit hold for both ends. So they do in "thirty (30) days"."""
    for index, (low, high) in enumerate(pairwise(list(amounts))):
        between = text[low.extent[1] : high.extent[0]]
        if isinstance(low.value, str) or isinstance(high.value, str):
            continue
        if between == " (" and low.value == high.value:
            extent = low.extent[0], high.extent[1]
            amounts[index + 1] = replace(high, extent=extent)
            amounts[index] = replace(amounts[index + 1], start=low.start, end=low.end)
        elif _RANGE.fullmatch(between) and (between != " and " or text.endswith("etween ", 0, low.extent[0])):
            scale = high.scale if low.scale == 1 and low.value * high.scale <= high.value else 1
            unit, extent = low if low.measure else high, (low.extent[0], high.extent[1])
            if low.measure != high.measure and (unit.measure == "year" or low.extent[1] > low.end):  # "by 1% to $5"
                continue
            amounts[index] = replace(
                low, value=low.value * scale, measure=unit.measure, size=unit.size, role="from", extent=extent
            )
            unit = high if high.measure else low
            amounts[index + 1] = replace(high, measure=unit.measure, size=unit.size, role="to", extent=extent)
    return amounts


@functools.cache
def _measures() -> tuple[dict[str, tuple[str, float]], re.Pattern[str]]:
    """Each spelling's measure and size, and a pattern that finds one after a number."""
    lines = map(str.split, read_list("measures"))
    measures = {word.replace("_", " "): (name, float(size)) for name, size, *words in lines for word in words}
    spellings = (re.escape(word).replace(r"\ ", "[ -]") for word in sorted(measures, key=len, reverse=True))
    return measures, re.compile(rf"\)?(?: of an? |[ -])?({'|'.join(spellings)})(?!\w)", re.IGNORECASE)
