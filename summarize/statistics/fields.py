"""From a metadata field to each document's cluster or stratum."""

import math
import re
from collections.abc import Sequence

import numpy as np

from ...corpus.dates import read_date
from ...corpus.sources.groups import label_key
from .arrays import centred, renumbered
from .design import Design

Column = Sequence[str | None]

STRATUM_DOCUMENTS = 4  # for each group; numbers with fewer documents a value are held equal in ranges
STRATUM_CLUSTERS = 2
MOSTLY = 0.8
NESTED = 0.9  # of the pairs of documents with one value are in one group; or of the variance is between values
_DIGITS = re.compile(r"[\d /.:T+Z-]+")
_NOBODY = {"anonymous", "anon", "unknown", "deleted", "removed", "n/a", "na", "none", "null", "nan", "-"}


def coded(column: Column) -> np.ndarray:
    """Return a number for each value, whatever its case and spacing; -1 where there is none."""
    numbers: dict[str, int] = {}
    codes = {value: numbers.setdefault(label_key(str(value)), len(numbers)) for value in dict.fromkeys(column) if value}
    return np.array([codes[value] if value else -1 for value in column], np.int64)


def cluster_codes(column: Column) -> np.ndarray:
    """As `coded`, but a list, as of authors, counts by its first entry, and "anonymous" and the like are no value."""
    firsts = {value: value.split(";")[0] for value in set(column) if value}
    named = {value: first for value, first in firsts.items() if label_key(first).strip("[]") not in _NOBODY}
    return coded([named.get(value or "") for value in column])


def as_numbers(column: Column, name: str) -> np.ndarray | None:
    """Return a field of numbers, or of dates as years, with NaN for the odd "in press". None for any other field."""
    numbers = {value: _number(value, name) if value else math.nan for value in set(column)}
    found = np.array([numbers[value] for value in column])
    return found if np.count_nonzero(~np.isnan(found)) > MOSTLY * sum(map(bool, column)) else None


def _number(value: str, name: str) -> float:
    try:
        return number if math.isfinite(number := float(value)) else math.nan
    except ValueError:
        date = read_date(value, name) if _DIGITS.fullmatch(value) else None
        return math.nan if date is None else date.year + ((date.month or 1) - 1 + ((date.day or 1) - 1) / 31) / 12


def strata_of(column: Column, name: str, design: Design, fields: int = 1) -> tuple[np.ndarray, int]:
    """Return each document's stratum, and into how many ranges numbers were cut (0 if each value is a stratum).

    `fields` is the number of fields that are held equal together, which share the documents among them.
    """
    codes, numbers, groups = coded(column), as_numbers(column, name), design.group_ids
    if numbers is None or _are_matched(codes, groups):
        return codes, 0
    # Ranges would hide that the groups have no values in common.
    if not (shared := shared_range(numbers, groups)).any():
        return codes, 0
    if (
        design.clusters is not None
        and keeps_to_a_range(numbers, design.clusters)
        and np.bincount(design.clusters).mean() > 2
    ):
        # A president's years are one observation, which can only be matched with others' as a whole, and roughly.
        means = design.units.averaging @ numbers
        edges = _edges(means, _ranges(len(means) / STRATUM_CLUSTERS, groups, fields))
        return np.searchsorted(edges, means)[design.units.of_document], len(edges) + 1
    if codes.max() < (ranges := _ranges(len(groups) / STRATUM_DOCUMENTS, groups, fields)):
        return codes, 0
    edges = _edges(numbers[shared], ranges)
    return np.where(shared, np.searchsorted(edges, numbers), np.where(codes < 0, -1, -2 - codes)), len(edges) + 1


def keeps_to_a_range(numbers: np.ndarray, owners: np.ndarray) -> bool:
    """Return whether nearly all of the numbers' variance lies between their owners."""
    owners = renumbered(owners)
    repeats = len(owners) - owners.max() - 1
    return bool((centred(numbers, owners) ** 2).sum() < (1 - NESTED) * repeats * numbers.var())


def _ranges(cells: float, groups: np.ndarray, fields: int) -> int:
    """Return how many ranges each field gets, so that with the groups they make at most so many cells."""
    return max(int((cells / len(np.unique(groups))) ** (1 / fields)), 2)


def _edges(numbers: np.ndarray, ranges: int) -> np.ndarray:
    return np.unique(np.quantile(numbers, np.arange(1, ranges) / ranges, method="lower"))


def _are_matched(codes: np.ndarray, groups: np.ndarray) -> bool:
    """Return whether most documents have a match in another group, as when a number names a pair."""
    cells = renumbered(codes, groups)
    return bool(np.mean(np.bincount(codes + 1)[codes + 1] > np.bincount(cells)[cells]) > MOSTLY)


def shared_range(numbers: np.ndarray, groups: np.ndarray) -> np.ndarray:
    """Return a mask of the documents whose number lies within the range of another group."""
    known = ~np.isnan(numbers)
    low, high = np.full(groups.max() + 1, np.inf), np.full(groups.max() + 1, -np.inf)
    np.minimum.at(low, groups[known], numbers[known])
    np.maximum.at(high, groups[known], numbers[known])
    covering = np.sort(low).searchsorted(numbers, "right") - np.sort(high[np.isfinite(high)]).searchsorted(numbers)
    return known & (covering > 1)


def listed(names: Sequence[str], most: int = 3) -> str:
    """Return the first few names in quotes, and how many more there are."""
    return ", ".join(map(repr, names[:most])) + (f" and {len(names) - most} more" if len(names) > most else "")
