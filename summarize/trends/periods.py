"""From a field's values to a few periods in order."""

import math
import re
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from ...corpus.errors import InputError
from ...corpus.sources.groups import label_key
from ..statistics.fields import listed

CALENDAR = ("year", "quarter", "month", "week", "day")
MOST_PERIODS = 30  # unless a period is asked for, and then:
MOST_ASKED_FOR = 400
ENOUGH_PERIODS = 6  # dates take the longest period that gives this many
THIN = 5  # a first or last period with fewer documents, beside far larger ones, joins its neighbour
_READABLE = 0.8  # of the values must be numbers or dates; the others are such as "in press"
_DAY_AND_MONTH = re.compile(r"(\d\d?)[-/.](\d\d?)[-/.](?:\d\d){1,2}\b")
_DATE = re.compile(r"\d{4}[-/.]\d\d?\b|(?=.*\b\d{4}\b).*\b(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)", re.I)

Column = Sequence[str | None]


class Periods(NamedTuple):
    """`of_document` is -1 for a document without a usable value."""

    labels: list[str]
    times: np.ndarray  # of each period, in units
    unit: str
    of_document: np.ndarray


class _Scale(NamedTuple):
    steps: np.ndarray  # each document's period, as a number on an even scale, or NaN
    span: Callable[[float], tuple[str, str]]  # the names of a step's first and last value
    unit: str
    step: float = 1.0  # in units


def periods_of(
    column: Column, name: str, period: str | float | None = None, order: Sequence[str] | None = None
) -> Periods:
    """`period` is one of `CALENDAR` for dates, or a width for numbers. `order` lists labels, first to last."""
    values = [value for value in dict.fromkeys(column) if value]
    if order is not None:
        if period is not None:
            raise InputError("give the periods by --order or by --period, not both")
        scale = _in_order(column, _checked_order(order, values, name))
    elif (numbers := _parsed(column, values, list(map(_number, values)))) is not None:
        scale = _of_numbers(numbers, name, period)
    elif (days := _parsed(column, values, _days(values, name))) is not None:
        scale = _of_dates(days, period)
    elif period is None and len({re.sub(r"\d+", "0", label_key(value)) for value in values}) == 1:
        scale = _in_order(column, sorted({label_key(value): value for value in values}.values(), key=_natural))
    else:
        remedy = "list them first to last with --order" if period is None else "--period needs one or the other"
        raise InputError(f"the values of {name!r} ({listed(values)}) are not numbers or dates; {remedy}")
    return _gathered(scale, name)


def _gathered(scale: _Scale, name: str) -> Periods:
    known = ~np.isnan(scale.steps)
    steps, places, sizes = np.unique(scale.steps[known], return_inverse=True, return_counts=True)
    if len(steps) < 2:
        raise InputError(f"a trend needs at least two periods, and {name!r} gives {len(steps)}")
    if len(steps) > MOST_ASKED_FOR:
        raise InputError(
            f"{name!r} gives {len(steps):,} periods, and {MOST_ASKED_FOR} is the most; choose a longer --period"
        )
    # A stray early or late document would weigh on every slope, and make every curve start or end at 0% or 100%.
    least = min(THIN, np.median(sizes[places]) / 4)
    first, last = (
        int(np.argmax(sizes.cumsum() >= least)),
        len(steps) - 1 - int(np.argmax(sizes[::-1].cumsum() >= least)),
    )
    first, last = (first, last) if first < last else (0, len(steps) - 1)
    spans = [list(scale.span(step)) for step in steps[first : last + 1]]
    spans[0][0], spans[-1][1] = scale.span(steps[0])[0], scale.span(steps[-1])[1]
    of_document = np.full(len(known), -1)
    of_document[known] = np.clip(places, first, last) - first
    labels = [low if low == high else f"{low}{' to ' if '-' in low + high else '–'}{high}" for low, high in spans]
    return Periods(labels, steps[first : last + 1] * scale.step, scale.unit, of_document)


def _parsed(column: Column, values: list[str], numbers: Sequence[float]) -> np.ndarray | None:
    table = dict(zip(values, numbers, strict=True))
    found = np.array([table[value] if value else math.nan for value in column])
    return found if np.count_nonzero(~np.isnan(found)) >= _READABLE * sum(map(bool, column)) else None


def _number(value: str) -> float:
    try:
        return number if math.isfinite(number := float(value)) else math.nan
    except ValueError:
        return math.nan


def _of_numbers(numbers: np.ndarray, name: str, period: str | float | None) -> _Scale:
    values = np.unique(numbers[~np.isnan(numbers)])
    whole, unit = bool((values % 1 == 0).all()), "year" if "year" in name.lower() else f"unit of {name}"
    width = None if period in (None, "year") else _number(str(period))
    if width is not None and not width > 0:
        raise InputError(f"{name!r} holds numbers, so --period must be a width above 0, such as 5, not {period!r}")
    if width is None and (len(values) <= MOST_PERIODS or period == "year"):
        gap = float(np.median(np.diff(values))) if len(values) > 1 else 1.0
        step, unit = (1.0, unit) if 0.1 <= gap <= 10 else (1 / gap, "period")
        return _Scale(numbers, lambda value: (f"{value:.12g}",) * 2, unit, step)
    if width is None:
        low, high = np.nanquantile(numbers, [0.005, 0.995])
        rough = (high - low or np.ptp(values)) / MOST_PERIODS
        width = next(size for each in (1, 2, 5, 10) if (size := each * 10.0 ** math.floor(math.log10(rough))) >= rough)
        width = max(width, 1) if whole else width
    short = int(whole and width % 1 == 0)
    step, unit = (width, unit) if 0.1 <= width <= 10 else (1.0, "period")

    def span(place: float) -> tuple[str, str]:
        ends = place * width, (place + 1) * width - short
        return f"{max(ends[0], values[0]):.12g}", f"{min(ends[1], values[-1]):.12g}"

    return _Scale(np.floor(numbers / width + 1e-9), span, unit, step)


def _days(values: list[str], name: str) -> list[float]:
    """Days since 1970, or NaN."""
    import pandas as pd

    pairs = [(int(match[1]), int(match[2])) for match in map(_DAY_AND_MONTH.match, values) if match]
    day_first, month_first = (any(pair[side] > 12 for pair in pairs) for side in (0, 1))
    if pairs and day_first == month_first:
        raise InputError(f"the dates in {name!r} may have the day or the month first; write them as 2024-03-31")
    days = dict.fromkeys(values, math.nan)
    for pattern, swapped in ((_DATE, False), (_DAY_AND_MONTH, day_first)):
        dates = list(filter(pattern.match, values))
        parsed = pd.to_datetime(dates, format="mixed", dayfirst=swapped, errors="coerce", utc=True)
        days |= zip(dates, np.floor((parsed - pd.Timestamp(0, tz="UTC")) / pd.Timedelta(days=1)).tolist(), strict=True)
    # Exports give only the year of some records. That places them by year, but not by month.
    bare = [value for value in values if re.fullmatch(r"[12]\d{3}", value)]
    return list((days | {year: float(np.datetime64(year, "D").astype(np.int64)) + 0.5 for year in bare}).values())


def _of_dates(days: np.ndarray, period: str | float | None) -> _Scale:
    """A day that ends in .5 stands for a whole year."""
    if period is not None and period not in CALENDAR:
        raise InputError(f"for dates, --period must be one of {', '.join(CALENDAR)}, not {period!r}")
    months = np.floor(np.nan_to_num(days)).astype("datetime64[D]").astype("datetime64[M]").astype(np.int64)
    exact = np.where(days % 1 == 0, 0, np.nan)
    steps = {
        "year": months // 12 + 0 * days,
        "quarter": months // 3 + exact,
        "month": months + exact,
        "week": (days + 3) // 7 + exact,  # from Monday
        "day": days + exact,
    }
    names: dict[str, Callable[[int], str]] = {
        "year": lambda step: str(1970 + step),
        "quarter": lambda step: f"{1970 + step // 4} Q{step % 4 + 1}",
        "month": lambda step: str(np.datetime64(step, "M")),
        "week": lambda step: str(np.datetime64(7 * step - 3, "D")),
        "day": lambda step: str(np.datetime64(step, "D")),
    }
    counts = {unit: len(np.unique(own[~np.isnan(own)])) for unit, own in steps.items()}
    unit = str(period or max(CALENDAR, key=lambda unit: min(counts[unit], ENOUGH_PERIODS)))
    if period is None and counts["year"] > MOST_PERIODS:
        return _of_numbers(1970 + steps["year"], "year", None)
    return _Scale(steps[unit], lambda step: (names[unit](int(step)),) * 2, unit)


def _natural(label: str) -> list[int]:
    """ "wave 2" comes before "wave 10", and "Q4 2019" before "Q1 2020"."""
    return [int(digits) for digits in sorted(re.findall(r"\d{1,18}", label), key=lambda digits: len(digits) != 4)]


def _checked_order(order: Sequence[str], values: list[str], name: str) -> list[str]:
    labels = [label.strip() for label in (order.split(",") if isinstance(order, str) else map(str, order))]
    if unknown := [label for label in labels if label_key(label) not in set(map(label_key, values))]:
        raise InputError(f"--order names {listed(unknown)}, but the values of {name!r} are {listed(values)}")
    if len(set(map(label_key, labels))) < len(labels):
        raise InputError("--order names a value twice")
    return labels


def _in_order(column: Column, labels: list[str]) -> _Scale:
    places = {label_key(label): place for place, label in enumerate(labels)}
    steps = np.array([places.get(label_key(value or ""), math.nan) for value in column], np.float64)
    return _Scale(steps, lambda step: (labels[int(step)],) * 2, "period")
