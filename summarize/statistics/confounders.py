"""Find the metadata fields that could explain a difference between groups, or a change over time."""

import json
import math
import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy import special, stats

from ...corpus.corpus import Corpus
from ...corpus.options import GROUPING_OPTIONS
from ...results.separation import SIGNIFICANCE
from .arrays import renumbered, split_by_group
from .design import Design, smallest_p_value
from .fields import NESTED, Column, as_numbers, cluster_codes, coded, keeps_to_a_range, shared_range, strata_of
from .q_values import ranks_differ

MAX_SCANNED = 30_000  # documents, spread over the corpus, whose fields are looked through
BEYOND_CHANCE = 0.01  # stricter than a verdict's level, since an export has dozens of fields
SCREENING = 0.2  # a few clusters hardly show a difference in year, so they get a lenient level
REPEATED = 0.1  # of the documents must share their value with another
MANY_VALUES = 20  # with so many, pairing the values that are in several groups leaves the test its power
SHARP = 0.35  # Cramér's V; between two equal groups, about the gap in a value's share
OVERLAP = 0.2  # of each group's units must have a match in year, or the year is what tells the groups apart


def _names(words: str) -> re.Pattern[str]:
    return re.compile(rf"(?<![^\W\d_])(?:{words.replace(' ', '|')})s?(?:name|id)?(?![^\W\d_])", re.IGNORECASE)


# A field's values alone cannot show whether they are writers, or subjects that the groups are made of. Its name can.
_WRITERS = (
    "authors? au creators? affiliations? writer speaker orator president politician senator minister candidate member "
    "person user account handle screen participant respondent interviewee guest host judge doctor teacher student "
    "journalist blogger sender reviewer customer lab team institution organi[sz]ation firm company outlet"
)
_WRITER = re.compile(rf"(?:^|[\W_])(?:{_WRITERS.replace(' ', '|')})[ _.]?(?:name|id)?$", re.IGNORECASE)
_TIME = _names("date year month day week quarter decade century era period time timestamp created published yr")
_SUBJECT = _names(
    "group label class category subcategory topic subtopic subject field subfield area task theme genre type kind "
    "keyword tag term mesh query search condition rating star score sentiment intervention comparator treatment drug "
    "outcome population disease diagnosis method model data dataset evaluation"
)
_CATALOGUE = _names(
    "volume vol issue number no part supplement edition series page count cited citation reference "
    "issn isbn coden publisher editor booktitle proceeding address place city language status access stage "
    "rights copyright licen[cs]e database catalog url link file path folder abstract text note index code"
)


class _Field(NamedTuple):
    name: str
    column: Column

    @property
    def names_writers(self) -> bool:
        return bool(_WRITER.search(self.name))

    @property
    def is_catalogued(self) -> bool:
        """Whether it says where the document is filed, as do an export's tags of two letters."""
        return bool(_CATALOGUE.search(self.name) or re.fullmatch("(?!au)[a-z][a-z0-9]", self.name))

    @property
    def describes_the_document(self) -> bool:
        return self.is_catalogued or any(kind.search(self.name) for kind in (_TIME, _SUBJECT))


class Scan:
    """The fields of a sample of the documents, other than those that the groups were made from.

    A field of writers is kept even then, since `--groups` can deal several writers to each group.

    Args:
        groups: Each document's group or period.
        among: A mask of the documents to look at.
    """

    def __init__(self, corpus: Corpus, groups: np.ndarray, among: np.ndarray) -> None:
        rows = np.flatnonzero(among)
        self._corpus, self._rows = corpus, rows[:: math.ceil(len(rows) / MAX_SCANNED) or 1]
        self._groups = renumbered(groups[self._rows])

    @cached_property
    def _fields(self) -> list[_Field]:
        columns: dict[str, list[str | None]] = defaultdict(lambda: [None] * len(self._rows))
        for place, row in enumerate(self._rows.tolist()):
            for name, value in self._corpus.documents.description(row)[3].items():
                columns[name][place] = str(value)
        settings = self._corpus.settings
        grouping = json.dumps([settings.get(name) for name in GROUPING_OPTIONS], ensure_ascii=False).lower()
        grouping += '"year"' if settings.get("ranges") and not settings.get("group_field") else ""
        used = {name for name in columns if re.search(rf'[", &]{re.escape(name)}[":,]', grouping)}
        fields = [_Field(name, columns[name]) for name in sorted(columns, key=len, reverse=True)]
        # An export has one field under several names. The one that says most, sorted last, stands for all.
        fields.sort(key=lambda f: (f.name in used, f.name == "year", f.names_writers, f.describes_the_document))
        distinct = {coded(field.column).tobytes(): field.name for field in fields}
        kept = set(distinct.values()) - used
        return [field for field in reversed(fields) if field.name in kept or field.names_writers]

    def nested(self) -> tuple[str | None, list[str]]:
        """Return the coarsest field whose values keep to one group, and those that have too few values to use.

        A field of writers is used however few its values, and also if many values merely favour one group.
        """
        groups, usable, too_coarse = self._groups, [], []
        for field, codes in self._repeating():
            values, (together, p_value) = int(codes.max()) + 1, _together(codes, groups)
            if values <= groups.max() + 1:  # at most another name for the groups
                continue
            if field.names_writers:
                if together >= NESTED or (values >= MANY_VALUES and p_value < BEYOND_CHANCE):
                    usable.append((values, field.name))
            elif together >= NESTED and p_value < BEYOND_CHANCE and self._may_name_sources(field, codes):
                owners = groups[codes >= 0][np.unique(codes[codes >= 0], return_index=True)[1]]
                if smallest_p_value(owners, np.zeros_like(owners)) >= SIGNIFICANCE:
                    too_coarse.append(field.name)
                elif np.bincount(owners).min() > 1:
                    usable.append((values, field.name))
        return min(usable, key=lambda pair: pair[0])[1] if usable else None, too_coarse

    def _may_name_sources(self, field: _Field, codes: np.ndarray) -> bool:
        """Return whether a nested field's values may be where documents come from, and not what they are about."""
        if not _is_filled(codes, self._groups) or np.mean([";" in (value or "") for value in field.column]) > REPEATED:
            return False
        numbers = as_numbers(field.column, field.name)
        if numbers is None or field.name.endswith("id"):
            return not field.describes_the_document
        # Numbers in separate ranges define the groups. Dates that alternate between them name occasions.
        alternates = bool(shared_range(numbers, self._groups).mean() > 0.5)
        return alternates and (bool(_TIME.search(field.name)) or not field.describes_the_document)

    def brief(self, times: np.ndarray) -> str | None:
        """Return the coarsest field whose values each keep to a stretch of the documents' `times`, as presidents do."""
        found = []
        for field, codes in self._repeating():
            values, own = int(codes.max()) + 1, times[self._rows][codes >= 0]
            is_label = field.name.endswith("id") or as_numbers(field.column, field.name) is None
            is_plausible = is_label and not field.describes_the_document and values > 3 and 2 * len(own) > len(codes)
            if (field.names_writers or is_plausible) and keeps_to_a_range(own, codes[codes >= 0]):
                found.append((values, field.name))
        return min(found, key=lambda pair: pair[0])[1] if found else None

    def year(self, design: Design) -> tuple[bool, bool]:
        """Return whether the groups differ in year beyond chance, and whether they overlap enough to hold it equal."""
        field = next((field for field in self._fields if field.name == "year"), _Field("year", []))
        years, groups, design = as_numbers(field.column, "year"), self._groups, design.subset(self._rows)
        if years is None or not _is_filled(np.where(known := ~np.isnan(years), 0, -1), groups):
            return False, False
        units = design.subset(known).units
        by_unit, level = units.averaging @ years[known], SCREENING if design.cluster else SIGNIFICANCE
        if not any(ranks_differ(each, units.groups, level) for each in (by_unit, abs(by_unit - np.median(by_unit)))):
            return False, False
        matched = units.averaging @ _matched(field, design)[known]
        least = min(matched[rows].mean() for rows in split_by_group(units.groups, 0) if len(rows))
        # One year in common is where two periods meet.
        return True, bool(least >= OVERLAP and len(set(years[shared_range(years, groups)])) > 1)

    def uneven(self) -> list[str]:
        """Return the fields that could be held equal and in which the groups differ sharply, the sharpest first."""
        groups, found = self._groups, []
        for field in self._fields:
            name, column = field
            if (
                _TIME.search(name)
                or name.endswith("id")
                or field.is_catalogued
                or not _is_filled(codes := coded(column), groups)
            ):
                continue
            numbers, known = as_numbers(column, name), codes >= 0
            matched = np.bincount(groups, _matched(field, Design(groups, groups.max() + 1)) & known)
            if matched.min() > 0 and matched.sum() >= OVERLAP * len(groups):
                kinds = codes if numbers is None else numbers > np.nanmedian(numbers)
                found.append((_association(kinds[known], groups[known]), name))
        return [name for strength, name in sorted(found, reverse=True) if strength >= SHARP]

    def _repeating(self) -> Iterator[tuple[_Field, np.ndarray]]:
        for field in self._fields:
            codes = cluster_codes(field.column)
            if np.mean((codes >= 0) & (np.bincount(codes + 1)[codes + 1] > 1)) >= REPEATED:
                yield field, codes


def _matched(field: _Field, design: Design) -> np.ndarray:
    """Return a mask of the documents that would have a match if the field were held equal."""
    return replace(design, strata=renumbered(strata_of(field.column, field.name, design)[0])).matched


def _is_filled(codes: np.ndarray, groups: np.ndarray) -> bool:
    """Return whether several groups mostly have the field. Exports of two databases each have fields of their own."""
    return bool(np.count_nonzero(2 * np.bincount(groups, codes >= 0) > np.bincount(groups)) > 1)


def _together(codes: np.ndarray, groups: np.ndarray) -> tuple[float, float]:
    """Return the share of random pairs with one value that are in one group, and its binomial p-value."""
    order = np.lexsort((np.random.default_rng(0).random(len(codes)), codes))
    order = order[codes[order] >= 0]
    together = (np.diff(groups[order]) == 0)[np.diff(codes[order]) == 0]
    by_chance = ((np.bincount(groups[order]) / len(order)) ** 2).sum()
    return float(together.mean()), float(special.bdtrc(together.sum() - 1, len(together), min(by_chance, 1)))


def _association(kinds: np.ndarray, groups: np.ndarray) -> float:
    """Return Cramér's V between the groups and a field's values, or 0 if a chi-squared test puts it within chance."""
    kinds = renumbered(kinds)
    is_common = np.bincount(kinds)[kinds] * MANY_VALUES >= len(kinds)
    table = stats.contingency.crosstab(groups, np.where(is_common, kinds, -1)).count
    is_real = min(table.shape) > 1 and stats.chi2_contingency(table).pvalue < BEYOND_CHANCE
    return float(stats.contingency.association(table)) if is_real else 0.0
