"""From the documents' metadata to a design."""

import math
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from ...corpus.corpus import Corpus
from ...corpus.errors import InputError
from ...corpus.sources.groups import label_key
from .design import Design, renumbered

STRATUM_DOCUMENTS = 4  # for each group; numbers with fewer documents a value are held equal in ranges
_NAMED = 3
_DATE = re.compile(r"(\d{4})[-/](0?[1-9]|1[0-2])(?:[-/](\d\d?))?(?:[T ]\d.*)?")


def make_design(
    corpus: Corpus, cluster: str | None = None, adjust: str | Sequence[str] | None = None, against: int | None = None
) -> Design:
    """The design that takes the field `cluster` as the unit of evidence, and holds the fields `adjust` equal."""
    notices: list[str] = []
    names = adjusted_fields(adjust)
    clusters = None if cluster is None else clusters_of(corpus, cluster, notices)
    strata = renumbered(*(_strata(corpus, name, len(names), notices) for name in names)) if names else None
    unit = "documents" if cluster is None else f"values of {cluster!r}"
    design = Design(corpus.group_ids, len(corpus.groups), clusters, strata, unit)
    if names:
        notices += _overlap(corpus, design, " and ".join(map(repr, names)))
    if against is not None:
        _check_overlap(corpus, design, against)
    return replace(design, notices=tuple(notices))


def _check_overlap(corpus: Corpus, design: Design, against: int) -> None:
    """Each group must share a stratum with the one that it is set against."""
    if design.strata is not None:
        matched = np.isin(design.strata, design.strata[design.group_ids == against])
        sizes = np.bincount(design.group_ids, matched, design.num_groups)
        if alone := [name for name, size in zip(corpus.groups, sizes, strict=True) if not size]:
            raise InputError(f"{listed(alone)}: no overlap with {corpus.groups[against]!r}, so they cannot be adjusted")


def adjusted_fields(adjust: str | Sequence[str] | None) -> list[str]:
    names = [adjust] if isinstance(adjust, str) else [] if adjust is None else adjust
    if not isinstance(names, Sequence) or not all(isinstance(name, str) for name in names):
        raise InputError(f"adjust must be the name of a field or a list of names, not {adjust!r}")
    return list(dict.fromkeys(names))


def clusters_of(corpus: Corpus, name: str, notices: list[str]) -> np.ndarray:
    """Each document's cluster. One without a value is its own; a list, as of authors, counts by its first entry."""
    if not isinstance(name, str):
        raise InputError(f"cluster must be the name of one field, not {name!r}")
    column = corpus.metadata_column(name)
    codes = coded([value and value.split(";")[0] for value in column])
    if lists := sum(";" in value for value in column if value):
        notices.append(f"{name!r} is a list in {_documents(lists)}, and its first entry is taken as the cluster.")
    if missing := int((codes < 0).sum()):
        notices.append(f"{name!r} is missing in {_documents(missing)}; each counts as a cluster of its own.")
    return renumbered(np.where(codes < 0, -1 - np.arange(len(codes)), codes))


def as_numbers(column: Sequence[str | None]) -> np.ndarray | None:
    """A field of numbers, or of ISO dates as years, with NaN for the odd "in press". None for any other field."""
    numbers = {value: _number(value) for value in set(column)}
    found = np.array([numbers[value] for value in column])
    return found if np.count_nonzero(~np.isnan(found)) > 0.8 * sum(map(bool, column)) else None


def _number(value: str | None) -> float:
    if date := _DATE.fullmatch(value or ""):
        return int(date[1]) + (int(date[2]) - 1 + (int(date[3] or 1) - 1) / 31) / 12
    try:
        return number if math.isfinite(number := float(value or "nan")) else math.nan
    except ValueError:
        return math.nan


def _strata(corpus: Corpus, name: str, fields: int, notices: list[str]) -> np.ndarray:
    column = corpus.metadata_column(name)
    codes, numbers = coded(column), as_numbers(column)
    if missing := int((codes < 0).sum()):
        notices.append(f"{name!r} is missing in {_documents(missing)}, which are compared only with one another.")
    most = max(int((len(codes) / STRATUM_DOCUMENTS / len(corpus.groups)) ** (1 / fields)), 2)
    if numbers is None or codes.max() < most or _are_matched(codes, corpus.group_ids):
        return codes
    # Ranges would hide that the groups have no values in common.
    shared = shared_range(numbers, corpus.group_ids)
    if not shared.any():
        return codes
    edges = np.unique(np.quantile(numbers[shared], np.arange(1, most) / most, method="lower"))
    notices.append(f"{name!r} has too many values to match each, and is held equal in {len(edges) + 1} ranges.")
    return np.where(shared, np.searchsorted(edges, numbers), np.where(codes < 0, -1, -2 - codes))


def _are_matched(codes: np.ndarray, groups: np.ndarray) -> bool:
    """Whether most documents have a match in another group, as when a number names a pair."""
    cells = renumbered(codes, groups)
    return bool(np.mean(np.bincount(codes + 1)[codes + 1] > np.bincount(cells)[cells]) > 0.8)


def shared_range(numbers: np.ndarray, groups: np.ndarray) -> np.ndarray:
    """Which documents lie within the range of another group."""
    known = ~np.isnan(numbers)
    low, high = np.full(groups.max() + 1, np.inf), np.full(groups.max() + 1, -np.inf)
    np.minimum.at(low, groups[known], numbers[known])
    np.maximum.at(high, groups[known], numbers[known])
    covering = np.sort(low).searchsorted(numbers, "right") - np.sort(high[np.isfinite(high)]).searchsorted(numbers)
    return known & (covering > 1)


def _overlap(corpus: Corpus, design: Design, fields: str) -> Iterator[str]:
    matched = np.bincount(design.group_ids, design.weights > 0, design.num_groups)
    if not matched.any():
        raise InputError(f"the groups do not overlap in {fields} at all, so they cannot be adjusted for it")
    if alone := [name for name, size in zip(corpus.groups, matched, strict=True) if not size]:
        raise InputError(
            f"{listed(alone)}: no overlap with any other group in {fields}, so it cannot be adjusted for it"
        )
    if unmatched := len(design.group_ids) - int(matched.sum()):
        yield f"No other group shares the {fields} of {_documents(unmatched)}, so the words and figures leave them out."


def coded(column: Sequence[str | None]) -> np.ndarray:
    """A number for each value, whatever its case and spacing; -1 where there is none."""
    numbers: dict[str, int] = {}
    codes = {value: numbers.setdefault(label_key(str(value)), len(numbers)) for value in dict.fromkeys(column) if value}
    return np.array([codes[value] if value else -1 for value in column], np.int64)


def _documents(number: int) -> str:
    return f"{number:,} document{'s' * (number != 1)}"


def listed(names: Sequence[str]) -> str:
    return ", ".join(map(repr, names[:_NAMED])) + (f" and {len(names) - _NAMED} more" if len(names) > _NAMED else "")
