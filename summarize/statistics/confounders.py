"""Fields that could explain a difference between the groups, which a reader should know of."""

import math
import re
import shlex
from collections import defaultdict
from collections.abc import Sequence

import numpy as np
from scipy import special

from ...corpus.corpus import Corpus
from ...corpus.sources.fields import field_key
from .design import Design, centred, renumbered
from .fields import as_numbers, coded, listed, shared_range
from .rates import split_by_group

MOST_SCANNED = 30_000  # documents, spread over the corpus, whose fields are looked through
NESTED = 0.95  # of the repeats of a value are in that value's main group
SHARP = 0.35  # the gap between a group's share of a value, or of the numbers up to it, and the rest's
LONGER = 2  # times as long as another group's documents
BRIEF = 0.1  # of the variance in time lies within a value
_TIME = re.compile("date|year|month|time|period")
_UNIQUE = {"id", "title", "doi", "abstract", "text"}


def field_notices(corpus: Corpus, cluster: str | None, adjust: Sequence[str]) -> list[str]:
    """Name the fields that are nested in the groups, and those in which the groups differ sharply."""
    rows = _scanned(corpus)
    groups, settings = corpus.group_ids[rows], corpus.settings
    grouping = settings.get("group_field") or ("year" if settings.get("ranges") else "group")
    known = _UNIQUE | {field_key(name) for name in (grouping, cluster or "", *adjust)}
    columns, distinct = _columns(corpus, rows), dict[bytes, str]()
    for name in sorted(columns, key=lambda name: (name not in known, len(name))):
        distinct.setdefault(coded(columns[name]).tobytes(), name)  # an export has a field under several names
    nested, uneven = [], []
    for key, name in distinct.items():
        codes = np.frombuffer(key, np.int64)
        if name in known or not _is_filled(codes, groups) or _names_the_groups(codes, groups):
            continue
        numbers = as_numbers(columns[name])
        is_apart = numbers is not None and not shared_range(numbers, groups).any()
        if not is_apart and _is_nested(codes, groups):
            nested.append((numbers is not None, int(codes.max()) + 1, name))
        elif found := _imbalance(corpus, columns[name], codes, numbers, groups):
            uneven.append((name != "year", -found[0], name, *found[1:]))
    notices = []
    if nested and cluster is None:
        (_, values, name), *rest = sorted(nested)
        also = f" (as with {listed([entry[2] for entry in rest])})" if rest else ""
        notices.append(f"Documents with the same {name!r} keep to one group{also}{_remedy(name, values)}")
    if uneven:
        (_, _, name, detail, overlap), *others = sorted(uneven)
        also = f" They also differ in {listed([entry[2] for entry in others])}." if others else ""
        remedy = f"--adjust {shlex.quote(name)} holds it equal."
        remedy = remedy if overlap else "They do not overlap in it, so they cannot be adjusted for it."
        notices.append(f"The groups differ sharply in {name!r}: {detail} {remedy}{also}")
    return notices + _length_notice(corpus)


def _length_notice(corpus: Corpus) -> list[str]:
    lengths = corpus.counts.sum(1)
    members = enumerate(split_by_group(corpus.group_ids, len(corpus.groups)))
    medians = sorted(
        (float(np.median(lengths[rows])), corpus.groups[group]) for group, rows in members if len(rows) > 3
    )
    if not medians or medians[-1][0] < LONGER * medians[0][0]:
        return []
    (least, short), (most, long) = medians[0], medians[-1]
    return [
        f"The median document has {least:,.0f} counted words in {short!r} and {most:,.0f} in {long!r}. The "
        "words' figures allow for length, but the test of the groups and its accuracy can react to it alone."
    ]


def time_notices(corpus: Corpus, times: np.ndarray) -> list[str]:
    """Name the coarsest field, if any, whose values each keep to a stretch of time, as presidents do."""
    rows, found = _scanned(corpus), []
    for name, column in _columns(corpus, rows).items():
        known = (codes := coded(column)) >= 0
        if name in _UNIQUE | {"group"} or _TIME.search(name) or known.mean() < 0.5 or as_numbers(column) is not None:
            continue
        values, own = int(codes.max()) + 1, times[rows][known]
        repeats = len(own) - values
        if values > 3 and repeats >= max(0.2 * len(own), 10):
            within = (centred(own, codes[known]) ** 2).sum() / repeats
            found += [(values, name)] if within < BRIEF * own.var() else []
    return [
        f"Documents with the same {name!r} are close in time{_remedy(name, values)}"
        for values, name in sorted(found)[:1]
    ]


def _remedy(name: str, values: int) -> str:
    flag = f"--cluster {shlex.quote(name)}"
    return f", yet count as independent evidence. {flag} takes its {values:,} values as the evidence instead."


def _scanned(corpus: Corpus) -> np.ndarray:
    return np.arange(0, len(corpus.documents), math.ceil(len(corpus.documents) / MOST_SCANNED))


def _columns(corpus: Corpus, rows: np.ndarray) -> dict[str, list[str | None]]:
    columns: dict[str, list[str | None]] = defaultdict(lambda: [None] * len(rows))
    for place, row in enumerate(rows.tolist()):
        for name, value in corpus.documents.description(row)[3].items():
            columns[name][place] = str(value)
    return columns


def _is_filled(codes: np.ndarray, groups: np.ndarray) -> bool:
    """Whether several groups mostly have the field. Exports of two databases each have fields of their own."""
    return bool(np.count_nonzero(2 * np.bincount(groups, codes >= 0) > np.bincount(groups)) > 1)


def _names_the_groups(codes: np.ndarray, groups: np.ndarray) -> bool:
    return len(np.unique(codes)) == len(np.unique(groups)) == renumbered(codes, groups).max() + 1


def _is_nested(codes: np.ndarray, groups: np.ndarray) -> bool:
    """Whether many documents share a value, and those that do are in one group far more often than by chance."""
    sizes = np.bincount(codes + 1)[codes + 1]
    repeated = (codes >= 0) & (sizes > 1)
    if repeated.mean() < 0.2 or codes.max() + 1 < 2 * len(np.unique(groups)):
        return False
    values, cells = renumbered(codes[repeated]), renumbered(codes[repeated], groups[repeated])
    largest = np.zeros(values.max() + 1)
    np.maximum.at(largest, values, np.bincount(cells)[cells])
    repeats, together = len(values) - len(largest), largest.sum() - len(largest)
    by_chance = special.bdtrc(together - 1, repeats, np.bincount(groups).max() / len(groups))
    return bool(together >= NESTED * repeats and by_chance < 0.01)


def _imbalance(
    corpus: Corpus, column: list[str | None], codes: np.ndarray, numbers: np.ndarray | None, groups: np.ndarray
) -> tuple[float, str, bool] | None:
    """The widest gap between a group and the rest beyond chance, a sentence on it, and whether the groups overlap."""
    known = np.flatnonzero(codes >= 0)
    sizes = np.bincount(groups[known], minlength=len(corpus.groups))
    if np.count_nonzero(sizes) < 2:
        return None
    if numbers is not None:  # shares up to each decile
        edges = np.unique(np.nanquantile(numbers, np.arange(1, 10) / 10, method="lower"))
        kinds = np.searchsorted(edges, numbers[known])
    else:  # shares of the commonest values
        commonest = np.argsort(np.argsort(-np.bincount(codes[known]), kind="stable"))
        kinds = np.minimum(commonest[codes[known]], 20)
    table = np.zeros((len(sizes), kinds.max() + 1))
    np.add.at(table, (groups[known], kinds), 1)
    table = table[:, :20] if numbers is None else table.cumsum(1)
    own, rest = np.maximum(sizes, 1)[:, None], np.maximum(len(known) - sizes, 1)[:, None]
    gaps, pooled = table / own - (table.sum(0) - table) / rest, table.sum(0) / len(known)
    z = np.abs(gaps) / np.sqrt(np.maximum(pooled * (1 - pooled), 1e-9) * (1 / own + 1 / rest))
    gaps *= (special.ndtr(-z) * gaps.size < 0.01) & (table.sum(0) >= 5) & (sizes >= 5)[:, None]
    gaps = gaps if numbers is None else np.abs(gaps)
    group, kind = np.unravel_index(gaps.argmax(), gaps.shape)
    if gaps[group, kind] < SHARP:
        return None
    name, inside = corpus.groups[group], groups[known] == group
    if numbers is None:
        shares = np.mean(kinds[inside] == kind), np.mean(kinds[~inside] == kind)
        value = str(column[known[np.argmax(kinds == kind)]])[:60]
        detail = f"{shares[0]:.0%} of {name!r} has {value!r}, against {shares[1]:.0%} of the rest."
        overlap = (Design(groups[known], len(sizes), strata=codes[known]).weights > 0).any()
    else:
        medians = (column[side[np.argsort(numbers[side])[len(side) // 2]]] for side in (known[inside], known[~inside]))
        detail = "its median is {} in {name!r} and {} in the rest.".format(*medians, name=name)
        overlap = shared_range(numbers, groups).any()
    return float(gaps[group, kind]), detail, bool(overlap)
