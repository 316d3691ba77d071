"""Dates as tables and exports write them, for trends, ranges and citations.

A date keeps the precision and the calendar day that were written: a time of day and its zone are ignored.
General parsers such as dateutil fill in a missing month or day, and judge the order of day and month one value at a
time. Here a whole column decides that order.
"""

import datetime
import functools
import re
from collections import Counter
from collections.abc import Iterable
from typing import NamedTuple

from .errors import InputError

MIN_READABLE = 0.8  # the share of a column that must be dates; the rest are values such as "in press"
_YEARS = range(1000, 2100)
_SERIALS = (25_000, 60_000)  # a spreadsheet's day numbers, from 1968 to 2064. Smaller ones may be R's or Stata's
_UNIX_SECONDS = (1e8, 4e9)  # from 1973 to 2096

_MONTH_NAMES = (
    "january januar jänner janvier enero gennaio janeiro januari",
    "february februar février fevrier febrero febbraio fevereiro februari",
    "march märz mrz mars marzo março maart mrt marts",
    "april avril abril aprile",
    "may mai mayo maggio maio mei maj",
    "june juni juin junio giugno junho",
    "july juli juillet julio luglio julho",
    "august août aout agosto augustus augusti",
    "september septembre septiembre settembre setembro",
    "october oktober octobre octubre ottobre outubro",
    "november novembre noviembre novembro",
    "december dezember décembre decembre diciembre dicembre dezembro desember",
)
_MONTHS = {
    name[:length]: number
    for number, names in enumerate(_MONTH_NAMES, 1)
    for name in names.split()
    for length in (3, 4, 5, len(name))
}

# Field names. Any time field can hold Unix time, but "reaction time" holds no spreadsheet dates.
_DATE_FIELD = re.compile(r"date|dat[ua]m?\b|fecha|timestamp|created|published|posted|issued|\b(?:day|month|when)\b")
_TIME_FIELD = re.compile(
    rf"{_DATE_FIELD.pattern}|year|time|epoch|utc|period|jahr|ann[ée]e|\b(?:t|ts|dt|fy|py|yr|dp|ea|at)\b"
)

_MISSING = re.compile(r"-\d{1,4}|0+|9{4,}|(?:000\d|9999|1899-12-3\d)\b.*|n\.? ?[ad]\.?|n/a|nan|nat|none|null|unknown")
_DOTTED = re.compile(r"\D*\d\d?\. ?\d\d?\.")  # dots are written where the day comes first
_LIKE_A_DATE = re.compile(r"\d+\D+\d+\D+\d|\d{6}|^(?:0\d|1[0-2])[/.]\d\d$")
# Marks of direction, a spreadsheet's guards for text, a leading time, and Tuesday in Spanish or French.
_AROUND_A_DATE = re.compile(r"[\u200e\u200f]|^['=\"]+|\"$|^\d\d?:\d\d\S* |^mar\.?,? (?=\d\d?(?: de)? [a-z]{3})")
_NUMBER = re.compile(r"\d+(?:\.\d+)?(?:e\+?\d\d?)?")
_TIME_OF_DAY = re.compile(r"(?:t|\b)\d\d?:\d\d(?::\d\d(?:[.,]\d+)?)?(?: ?[a-z]{1,4})?(?: ?[+-]\d\d:?(?:\d\d)?)?")
_SEPARATOR = r"(?: ?[-/._:m年月년월] ?| )"
_YEAR_FIRST = re.compile(rf"(\d{{4}}){_SEPARATOR}(\d\d?)(?:{_SEPARATOR}(\d\d?)(?!\d)|[/.月월]*$)")
_YEAR_LAST = re.compile(rf"(?:[^\W\d]+\.?,? )?(?:(\d\d?){_SEPARATOR})?(\d\d?){_SEPARATOR}(\d{{4}}|\d\d)(?!\d|[-/.]\d)")
_SEASON = re.compile(r"\b(?:spring|summer|autumn|fall|winter)\b")
_TWO_YEARS = re.compile(r"(\d{4}) ?[-/] ?(\d\d|\d{4})")
_SHORT_FISCAL_YEAR = re.compile(r"(?<![a-z])(?:fy ?'?|q[1-4][ '-]+|[1-4]q)(\d\d)(?!\d)")
_YEAR_IN_TEXT = re.compile(r"(?<!\d)(?:1[5-9]|20)\d\d(?!\d)")


class Date(NamedTuple):
    """A year, with its month and day as far as they are known. `str` gives "2021", "2021-03" or "2021-03-05"."""

    year: int
    month: int | None = None
    day: int | None = None

    def __str__(self) -> str:
        return "-".join(f"{part:02}" for part in self if part is not None)


class _Readings(NamedTuple):
    """What one value means under each convention. Only values such as "01/02/2021" differ between them."""

    day_first: Date | None
    month_first: Date | None


def find_year(text: str) -> str:
    """Return the first year from 1500 to 2099 in running text, or an empty string."""
    found = _YEAR_IN_TEXT.search(text)
    return found[0] if found else ""


@functools.lru_cache(maxsize=4096)
def read_date(value: str, field: str = "date") -> Date | None:
    """Read one date. Return None for a value that holds none, or that marks it as missing, as 9999 does.

    A number is a date only if the name `field` says so. Where the day and month cannot be told apart, or the value
    names a period such as "Q3 FY20", only the year is returned.

    >>> str(read_date("5-Oct-20")), str(read_date("43480")), read_date("43480", "salary"), read_date("01/02/2021")
    ('2020-10-05', '2019-01-15', None, Date(year=2021, month=None, day=None))
    """
    text, field = _plain(value), _plain_name(field)
    if _MISSING.fullmatch(text) or (_NUMBER.fullmatch(text) and not _TIME_FIELD.search(field)):
        return None
    if dates := [date for date in _readings(text, field) if date]:
        return dates[0] if len(set(dates)) == 1 or _DOTTED.match(text) else Date(dates[0].year)
    if _NUMBER.fullmatch(text):
        return Date(int(float(text))) if _YEARS.start <= float(text) < _YEARS.stop else None
    if year := find_year(text):
        return Date(int(year))
    fiscal = _SHORT_FISCAL_YEAR.search(text)
    return Date(_full_year(fiscal[1])) if fiscal else None


def read_dates(column: Iterable[str | None], field: str) -> dict[str, Date] | None:
    """Read a column of dates, with one order of day and month for all of them.

    Returns:
        The date of each value that has one. None if the column holds something else: plain numbers, or names of
        periods such as "wave 2", "Q3 FY20" and "2007/08", which `period_key` puts in order.

    Raises:
        InputError: The order of day, month and year cannot be told, or differs from row to row. Or the values
            are dates in a form that is not known, which must not be sorted as names or numbers.
    """
    counts, name = Counter(filter(None, column)), _plain_name(field)
    texts = {value: text for value in counts if not _MISSING.fullmatch(text := _plain(value))}
    if all(map(_is_school_year, texts.values())):
        return None
    readings = {value: pair for value, text in texts.items() if any(pair := _readings(text, name))}
    least = MIN_READABLE * sum(counts[value] for value in texts)
    if sum(counts[value] for value in readings) < least:
        unread = [value for value, text in texts.items() if value not in readings and _LIKE_A_DATE.search(text)]
        if _DATE_FIELD.search(name) and sum(counts[value] for value in [*readings, *unread]) >= least:
            raise InputError(f"cannot read the dates in {field!r}, such as {unread[0]!r}; write them as 2024-03-31")
        return None
    if not _TIME_FIELD.search(name) and all(len(texts[value]) == 4 for value in readings):
        return None
    _check_year_is_last([texts[value] for value in readings], field)
    day_first = _is_day_first(readings, field)
    dates = {
        value: readings[value][0 if day_first else 1] if value in readings else read_date(value, field)
        for value in texts
    }
    return {value: date for value, date in dates.items() if date}


def period_key(label: str) -> tuple[int, ...]:
    """Return a key that sorts "wave 2" before "wave 10", and "Q4 FY20" before "Q1 FY21"."""
    date = read_date(label, "")
    return (date.year if date else 0, *map(int, re.findall(r"\d{1,18}", label)))


def _plain(value: str) -> str:
    return _AROUND_A_DATE.sub("", re.sub("[\u2010-\u2013]", "-", " ".join(value[:100].lower().split())))


@functools.lru_cache(maxsize=256)
def _plain_name(field: str) -> str:
    return re.sub(r"[\W_]+|(?<=[a-z])(?=[A-Z])", " ", field).lower()


def _readings(text: str, field: str) -> _Readings:
    if _NUMBER.fullmatch(text):
        date = _from_number(text, allows_serials=bool(_DATE_FIELD.search(field)))
    elif found := _YEAR_FIRST.match(text) or re.match(r"(\d{4})(\d\d)(\d\d)[t ]\d", text):
        date = _checked(*found.groups())
    elif date := _from_words(text):
        pass
    elif (found := _YEAR_LAST.match(text)) and (found[1] or len(found[3]) == 4 and found.start(2) == 0):
        first, second, year = found[1], found[2], _full_year(found[3])
        date = _checked(year, second, first)
        if first:
            return _Readings(date, _checked(year, first, second))
    return _Readings(date, date)


def _from_number(text: str, allows_serials: bool) -> Date | None:
    """Read a year, `yyyymm`, `yyyymmdd`, `mm.yyyy`, `yyyy.mm`, a spreadsheet's day number, or Unix time."""
    text = text.removesuffix(".0")  # pandas writes whole numbers so when a column has gaps
    text += "0" * bool(re.fullmatch(r"\d{4}\.1", text))  # as a number, 2020.10 has lost its last zero
    found = re.fullmatch(r"(\d{4})(?:\.?(\d\d)|(\d\d)(\d\d)(?:\d{4}|\d{6})?)?", text)
    if found and (len(text) < 12 or text >= "19") and (date := _checked(found[1], found[2] or found[3], found[4])):
        return date
    if found := re.fullmatch(r"(\d\d?)\.((?:19|20)\d\d?)", text):  # and so has 10.2020
        return _checked(found[2].ljust(4, "0"), found[1])
    number = float(text)
    if allows_serials and _SERIALS[0] <= number < _SERIALS[1]:
        return _after(datetime.date(1899, 12, 30), number)
    for per_second in (1, 1e3, 1e6, 1e9):
        if _UNIX_SECONDS[0] <= number / per_second < _UNIX_SECONDS[1]:
            return _after(datetime.date(1970, 1, 1), number // per_second // 86_400)
    return None


def _from_words(text: str) -> Date | None:
    """Read a date that names its month or season. Of a range, such as "2019 Nov-Dec", the start is taken."""
    text = _TIME_OF_DAY.sub(" ", text)
    month = next(filter(None, map(_MONTHS.get, re.findall(r"[^\W\d_]+", text))), None)
    numbers = re.findall(r"\d+", text)
    year = next((number for number in numbers if len(number) == 4), None)
    if month is None:
        return _checked(year) if year and (_SEASON.search(text) or not text.removeprefix(year).strip("/年년")) else None
    if year is None and numbers and len(numbers[-1]) == 2 and (len(numbers) == 2 or re.search(r"[-/']\d\d$", text)):
        year = str(_full_year(numbers.pop()))  # "5-Oct-20" and "Oct-20"
    day = next((number for number in numbers if len(number) < 3), None)
    return _checked(year, month, day) if year else None


def _checked(year: int | str, month: int | str | None = None, day: int | str | None = None) -> Date | None:
    """Return the date if the calendar has it. Databases write an unknown month or day as 00."""
    date = Date(int(year), int(month or 0) or None, int(month or 0) and int(day or 0) or None)
    try:
        datetime.date(date.year, date.month or 1, date.day or 1)
    except ValueError:
        return None
    return date if date.year in _YEARS else None


def _after(origin: datetime.date, days: float) -> Date:
    date = origin + datetime.timedelta(days=int(days))
    return Date(date.year, date.month, date.day)


def _full_year(digits: str) -> int:
    """Documents are not from the far future, so "65" is 1965."""
    latest = datetime.date.today().year + 5
    return int(digits) if len(digits) == 4 else latest - (latest - int(digits)) % 100


def _is_school_year(text: str) -> bool:
    found = _TWO_YEARS.fullmatch(text)
    return found is not None and str(int(found[1]) + 1).endswith(found[2])


def _is_day_first(readings: dict[str, _Readings], field: str) -> bool:
    day_first = next((value for value, pair in readings.items() if not pair.month_first), None)
    month_first = next((value for value, pair in readings.items() if not pair.day_first), None)
    either = next((value for value, pair in readings.items() if all(pair) and len(set(pair)) > 1), None)
    if day_first and month_first:
        problem = f"have the day first in {day_first!r}, but the month first in {month_first!r}"
    elif either and not day_first and not month_first and not _DOTTED.match(either):
        problem = f"may have the day or the month first, as in {either!r}"
    else:
        return month_first is None
    raise InputError(f"the dates in {field!r} {problem}; write them as 2024-03-31")


def _check_year_is_last(texts: list[str], field: str) -> None:
    """Refuse "21/03/05" and "21/04/28": the first number varies less than the last, so it may be the year."""
    found = [match.groups() for text in texts if (match := re.match(r"(\d\d)[-/.](\d\d)[-/.](\d\d)(?!\d)", text))]
    if found and all(_checked(_full_year(first), month, last) for first, month, last in found):
        first, last = ([int(parts[side]) for parts in found] for side in (0, 2))
        if max(first) - min(first) < max(last) - min(last) > 5:
            example = "/".join(found[0])
            raise InputError(
                f"the dates in {field!r} may have the year first or last, as in {example!r}; write them as 2024-03-31"
            )
