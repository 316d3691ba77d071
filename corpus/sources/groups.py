"""Which group a document is in: by its label, by the range that a field lies in, or by keywords."""

import csv
import math
import re
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

from ..dates import read_date
from ..documents import Document, Skipped
from ..errors import InputError
from ..options import Groups, ReadOptions
from ..text import clean
from .aliases import field_key
from .fields import as_text, encodable, list_names
from .files import year_in_name

Rule = Callable[[Document], list[str] | Skipped]  # a document's groups, or why it has none
Term = tuple[list[str], re.Pattern[str]]  # the fields to search, and what for

_NUMBER = r"\d+(?:\.\d+)?"
_RANGE = re.compile(rf"(?P<low>{_NUMBER})?\s*(?P<dash>-|–|\.\.)?\s*(?P<high>{_NUMBER})?")


def label_key(label: str) -> str:
    """Labels that differ only in case, spacing or a closing full stop name one group."""
    return field_key(label).removesuffix(".")


class GroupNames:
    """Numbers the groups, and remembers how each was spelled."""

    def __init__(self) -> None:
        self._numbers: dict[str, int] = {}
        self._spellings: list[Counter[str]] = []
        self.declared: set[int] = set()

    def __len__(self) -> int:
        return len(self._spellings)

    def declare(self, label: str) -> None:
        """Add a group that the user named. It keeps its place, and must not end up empty."""
        self.declared.add(self.number(label, weight=0))

    def number(self, label: str, weight: int = 1) -> int:
        number = self._numbers.setdefault(label_key(label), len(self))
        if number == len(self):
            self._spellings.append(Counter())
        self._spellings[number][encodable(label)] += weight
        return number

    def names(self) -> list[str]:
        """Return each group's commonest spelling."""
        return [spellings.most_common(1)[0][0].strip() for spellings in self._spellings]

    def order(self) -> list[int]:
        """Return the groups in the order that they were named or met, but years and other numbers by size."""
        names = self.names()
        if not self.declared and all(re.fullmatch(_NUMBER, name) for name in names):
            return sorted(range(len(self)), key=lambda number: float(names[number]))
        return list(range(len(self)))

    def notices(self) -> list[str]:
        return [
            f"the labels {', '.join(map(repr, spellings))} are taken as one group, {name!r}"
            for name, spellings in zip(self.names(), self._spellings, strict=True)
            if len(spellings) > 1
        ]

    def lists_notice(self, field: str) -> list[str]:
        """Return a notice if the field holds lists, such as keywords, so that each mix has become a group."""
        values = {name: set(map(label_key, re.split("[;,|]", name))) - {""} for name in self.names()}
        uses = Counter(value for parts in values.values() for value in parts)
        for name, parts in values.items():
            if len(parts) > 1 and any(uses[part] > 1 and (";" in name or part in self._numbers) for part in parts):
                value = max(sorted(parts), key=uses.__getitem__)
                return [
                    f"{field!r} lists several values, as in {name[:60]!r}, and each list is a group of its own; "
                    f"choose values with --groups, or by --keyword 'NAME={field}:\"{value}\"' in place of the field"
                ]
        return []


def grouping(options: ReadOptions) -> tuple[Rule, list[str]]:
    """Return the rule that the options ask for, and the groups that they name."""
    rule, named = _labelling(options)
    if options.groups is None:
        return rule, named
    choice = Choice(rule, options.groups)
    return choice, list(choice.labels)


class Choice:
    """Chooses, merges and renames the groups of another rule. A label may list several values."""

    def __init__(self, rule: Rule, groups: Groups) -> None:
        pairs = groups.items() if isinstance(groups, Mapping) else ((label, [label]) for label in _listed(groups))
        self.rule, self.met = rule, dict[str, str]()
        self.labels = {as_text(name): _listed(labels) for name, labels in pairs}
        self.owners: dict[str, str] = {}
        for name, label in ((name, label) for name, labels in self.labels.items() for label in labels):
            if self.owners.setdefault(label_key(label), name) != name:
                raise InputError(f"--groups puts {label!r} into both {self.owners[label_key(label)]!r} and {name!r}")

    def __call__(self, document: Document) -> list[str] | Skipped:
        if isinstance(labels := self.rule(document), Skipped):
            return labels
        values = [value for label in labels for value in self._values(label)]
        self.met |= {label_key(value): value.strip() for value in values}
        names = list(dict.fromkeys(self.owners[key] for key in map(label_key, values) if key in self.owners))
        return names or Skipped(place(document), "not in --groups")

    def _values(self, label: str) -> list[str]:
        if label_key(label) in self.owners:
            return [label]
        return re.split("[;|]" if re.search("[;|]", label) else ",", label)

    def check(self) -> None:
        """Refuse a label that no document had, since a misspelling would shrink its group in silence."""
        for label in (label for labels in self.labels.values() for label in labels):
            if self.met and label_key(label) not in self.met:
                known = list_names(self.met.values())
                raise InputError(f"--groups names {label!r}, but no document has that group. The groups are: {known}")


def _listed(labels: Any) -> list[str]:
    """A string lists them with commas, as a line of CSV does."""
    if isinstance(labels, str):
        return [label.strip() for label in next(csv.reader([labels], skipinitialspace=True), [])]
    return list(map(as_text, labels if isinstance(labels, Iterable) else [labels]))


def _labelling(options: ReadOptions) -> tuple[Rule, list[str]]:
    if options.keywords is not None:
        return _by_keywords(options.keywords, options.keyword_fields or ("title", "text"))
    if options.ranges is not None:
        return _by_range(options.group_field or "year", options.ranges)
    missing = f"no value in {options.group_field!r}" if options.group_field else "no group"
    return lambda document: [document.group] if document.group else Skipped(place(document), missing), []


def searched_fields(options: ReadOptions) -> list[str]:
    """Return the fields in which keywords are sought by name."""
    filters = _parse_keywords(options.keywords, options.keyword_fields or ()) if options.keywords else {}
    terms = (term for any_of in filters.values() for all_of in any_of for term in all_of)
    return list(dict.fromkeys(field_key(name) for names, _ in terms for name in names))


def place(document: Document) -> str:
    """Return what names a document in `skipped`."""
    source = document.source or document.id
    if document.id in source:
        return source
    return document.id if source.rpartition("/")[2] in document.id.partition("#")[0] else f"{source} ({document.id})"


def field_of(document: Document, name: str) -> str | None:
    key = field_key(name)
    return document.metadata.get(key) or {"id": document.id, "title": document.title, "text": document.text}.get(key)


def _by_range(name: str, given: str | Sequence[str | tuple[float | None, float | None]]) -> tuple[Rule, list[str]]:
    ranges = [_parse_range(item) for item in (given.split(",") if isinstance(given, str) else given)]
    ordered = sorted(ranges, key=lambda item: item[1])
    for (first, _, high), (second, low, _) in zip(ordered, ordered[1:], strict=False):
        if low <= high:
            raise InputError(f"the ranges {first} and {second} overlap; a range includes both of its ends")
    are_years = all(math.isinf(bound) or bound < 10_000 for _, *bounds in ranges for bound in bounds)

    def rule(document: Document) -> list[str] | Skipped:
        if not document.group:
            is_dated = name == "year" and year_in_name(Path(document.source or ""))
            return Skipped(place(document), f"no value in {name!r}" + "; try --year-from-name" * bool(is_dated))
        written = document.group.strip()
        date = read_date(written, name) if are_years else None
        number = str(date.year) if date else written if re.fullmatch(f"-?{_NUMBER}", written) else ""
        if not number:
            return Skipped(place(document), f"its {name} {written[:40]!r} is not a number or a date")
        for label, low, high in ranges:
            if low <= float(number) <= high:
                return [label]
        return Skipped(place(document), f"matches no group: its {name} is {number}")

    return rule, [label for label, _, _ in ranges]


def _parse_range(item: str | tuple[float | None, float | None]) -> tuple[str, float, float]:
    written = "-".join(map(as_text, item)) if isinstance(item, tuple | list) else str(item)
    label, _, bounds = written.rpartition("=")
    match = _RANGE.fullmatch(bounds.strip())
    if not match or not (match["low"] or match["high"]) or (match["high"] and not match["dash"]):
        raise InputError(f"cannot read the range {written!r}; write 2010-2014, 2015-, ..2009, 2020 or NAME=2010-2014")
    low, high = match["low"], match["high"] if match["dash"] else match["low"]
    if low and high and float(low) > float(high):
        raise InputError(f"the range {written!r} ends before it starts")
    default = f"up to {high}" if not low else f"from {low}" if not high else low if low == high else f"{low}-{high}"
    return label.strip() or default, float(low or -math.inf), float(high or math.inf)


def _parse_keywords(
    keywords: Mapping[str, str | Sequence[str]], names: str | Sequence[str]
) -> dict[str, list[list[Term]]]:
    """Return each group's alternatives, and each alternative's terms, which must all be found."""
    fields = [name.strip() for name in (names.split(",") if isinstance(names, str) else names)]
    return {
        str(group): [
            [_parse_term(term, fields, group) for term in alternative.split("&")]
            for alternative in (terms.split(",") if isinstance(terms, str) else terms)
        ]
        for group, terms in keywords.items()
    }


def _by_keywords(keywords: Mapping[str, str | Sequence[str]], names: str | Sequence[str]) -> tuple[Rule, list[str]]:
    filters = _parse_keywords(keywords, names)

    def rule(document: Document) -> list[str] | Skipped:
        texts: dict[str, str] = {}

        def has(within: list[str], pattern: re.Pattern[str]) -> bool:
            for name in within:
                if name not in texts:
                    texts[name] = clean(field_of(document, name) or "").lower()
                if pattern.search(texts[name]):
                    return True
            return False

        matched = [group for group, any_of in filters.items() if any(all(has(*t) for t in terms) for terms in any_of)]
        return matched or Skipped(place(document), "matches no group")

    return rule, list(filters)


def _parse_term(term: str, fields: list[str], group: str) -> Term:
    """`[FIELD:]words`, found at the start of a word; in double quotes, only as whole words."""
    name, _, words = term.strip().lower().rpartition(":")
    words = words.strip()
    parts = [re.escape(part) for part in re.split(r"[\s-]+", words.strip('"*')) if part]
    if not parts:
        raise InputError(f"the group {group!r} has an empty keyword")
    # Looking back after the first word, not before it, lets the search skip ahead to that word.
    parts[0] += rf"(?<![^\W\u3040-\u9fff]{parts[0]})"
    pattern = r"[\s\u2010\u2011-]+".join(parts)
    return [name.strip()] if name else fields, re.compile(pattern + r"\b" * (words[0] == '"'))
