"""From a field's values to a few periods in order."""

import math
import re
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from ...corpus.dates import Date, period_key, read_dates
from ...corpus.errors import InputError
from ...corpus.sources.groups import label_key
from ..statistics import listed
from ..statistics.fields import as_numbers

CALENDAR = ("year", "quarter", "month", "week", "day")
MOST_PERIODS = 30  # unless a period is asked for, and then:
MOST_ASKED_FOR = 400
ENOUGH_PERIODS = 6  # dates take the longest period that gives this many
PLACED = 0.95  # of the dated documents must be precise enough for that period
THIN = 5  # a first or last period with fewer documents, beside far larger ones, joins its neighbour
ENDS = 0.15  # of the documents are the early ones, and as many the late ones; only those can be outliers
WIDE_GAP, WIDE_STEPS = 2, 20  # a gap before outliers exceeds this many times the range of the rest, and its usual step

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
    """Put each document in a period, given its value of the field `name`.

    Args:
        period: One of `CALENDAR` for dates, or a width for numbers. By default there are at most 30 periods.
        order: The labels, first to last.
    """
    values = [value for value in dict.fromkeys(column) if value]
    if order is not None:
        if period is not None:
            raise InputError("give the periods by --order or by --period, not both")
        scale = _in_order(column, _checked_order(order, values, name))
    elif (dates := read_dates(column, name)) is not None and any(date.month for date in dates.values()):
        scale = _of_dates([dates.get(value or "") for value in column], period)
    elif dates is not None:
        scale = _of_numbers(np.array([dates[v].year if v in dates else np.nan for v in column]), "year", period)
    elif (numbers := as_numbers(column, name)) is not None:
        scale = _of_numbers(numbers, name, period)
    elif period is None and len({re.sub(r"\d+", "0", label_key(value)) for value in values}) == 1:
        scale = _in_order(column, sorted({label_key(value): value for value in values}.values(), key=period_key))
    else:
        remedy = "list them first to last with --order" if period is None else "--period needs one or the other"
        raise InputError(f"the values of {name!r} ({listed(values)}) are not numbers or dates; {remedy}")
    return _numbered(scale, name)


def _numbered(scale: _Scale, name: str) -> Periods:
    """Number the steps that occur, and name them."""
    known = ~np.isnan(scale.steps)
    steps, places, sizes = np.unique(scale.steps[known], return_inverse=True, return_counts=True)
    if len(steps) < 2:
        raise InputError(f"a trend needs at least two periods, and {name!r} gives {len(steps)}")
    if len(steps) > MOST_ASKED_FOR:
        raise InputError(f"{name!r} gives {len(steps):,} periods, over {MOST_ASKED_FOR}; choose a longer --period")
    # A stray early or late document would weigh on every slope, and make every curve start or end at 0% or 100%.
    least = min(THIN, np.median(sizes[places]) / 4)
    first = int(np.argmax(sizes.cumsum() >= least))
    last = len(steps) - 1 - int(np.argmax(sizes[::-1].cumsum() >= least))
    first, last = (first, last) if first < last else (0, len(steps) - 1)
    spans = [list(scale.span(step)) for step in steps[first : last + 1]]
    spans[0][0], spans[-1][1] = scale.span(steps[0])[0], scale.span(steps[-1])[1]
    of_document = np.full(len(known), -1)
    of_document[known] = np.clip(places, first, last) - first
    labels = [low if low == high else f"{low}{' to ' if '-' in low + high else '–'}{high}" for low, high in spans]
    return Periods(labels, steps[first : last + 1] * scale.step, scale.unit, of_document)


def _of_numbers(numbers: np.ndarray, name: str, period: str | float | None) -> _Scale:
    """Keep a few values as they are, and put many into bins of a round width."""
    numbers = _without_outliers(numbers)
    values = np.unique(numbers[~np.isnan(numbers)])
    whole, unit = bool((values % 1 == 0).all()), "year" if "year" in name.lower() else f"unit of {name}"
    if period not in (None, "year") and not re.fullmatch(r"(?=.*[1-9])\d*\.?\d+", str(period)):
        raise InputError(f"{name!r} holds numbers, so --period must be a width above 0, such as 5, not {period!r}")
    width = None if period is None or period == "year" else float(period)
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


def _of_dates(dates: list[Date | None], period: str | float | None) -> _Scale:
    """A date with only its year, as exports give some, has a place among years but not among months."""
    if period is not None and period not in CALENDAR:
        raise InputError(f"for dates, --period must be one of {', '.join(CALENDAR)}, not {period!r}")
    years, months, days = np.array([date or (None,) * 3 for date in dates], float).T
    years = _without_outliers(years, step=1)
    months += 12 * (years - 1970) - 1
    days += np.nan_to_num(months).astype("datetime64[M]").astype("datetime64[D]").astype(np.int64) - 1
    steps = {"year": years, "quarter": months // 3, "month": months, "week": (days + 3) // 7, "day": days}
    names: dict[str, Callable[[int], str]] = {
        "year": str,
        "quarter": lambda step: f"{1970 + step // 4} Q{step % 4 + 1}",
        "month": lambda step: str(np.datetime64(step, "M")),
        "week": lambda step: str(np.datetime64(7 * step - 3, "D")),  # its Monday
        "day": lambda step: str(np.datetime64(step, "D")),
    }
    known = {unit: own[~np.isnan(own)] for unit, own in steps.items()}
    usable = [unit for unit in CALENDAR if len(known[unit]) >= PLACED * len(known["year"])]
    unit = str(period or max(usable, key=lambda unit: min(len(np.unique(known[unit])), ENOUGH_PERIODS)))
    if not len(known[unit]):
        raise InputError(f"these dates do not give the day or month that --period {unit} needs; choose a longer one")
    if period is None and len(np.unique(known["year"])) > MOST_PERIODS:
        return _of_numbers(years, "year", None)
    return _Scale(steps[unit], lambda step: (names[unit](int(step)),) * 2, unit)


def _without_outliers(values: np.ndarray, step: float | None = None) -> np.ndarray:
    """Return NaN for values that a wide gap parts from the rest: placeholders such as 1900, 1970-01-01 and 999.

    `step` is the usual distance between two values, where that is known.
    """
    known = np.sort(values[~np.isnan(values)])
    if len(known) < THIN:
        return values
    low, high = np.quantile(known, [ENDS, 1 - ENDS], method="nearest")
    step = step or (np.median(np.diff(np.unique(known.clip(low, high)))) if high > low else np.inf)
    gaps = np.flatnonzero(np.diff(known) > max(WIDE_GAP * (high - low), WIDE_STEPS * step))
    before, after = gaps[known[gaps] < low], gaps[known[gaps] >= high]
    is_far = np.zeros(len(values), bool)
    if len(before) and before[-1] + 1 >= THIN:  # fewer join the first period instead
        is_far |= values <= known[before[-1]]
    if len(after) and len(known) - after[0] - 1 >= THIN:
        is_far |= values > known[after[0]]
    return np.where(is_far, np.nan, values)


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
