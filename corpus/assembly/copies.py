"""Decide which documents are the same work. Only those are dropped, and only from a group that already has the work.

A similar text is not enough: next year's report and another trial from one template are works of their own.
"""

import json
import re
from collections.abc import Collection, Hashable, Iterator
from typing import NamedTuple

import numpy as np

from ..documents import Document, Skipped
from ..sources.groups import place
from .analyse import Collector
from .notices import counted, examples
from .similarity import Similarity, similarity

_PREPRINT = re.compile(r"rxiv|preprint|ssrn|\bcorr\b|10\.(?:48550|1101|21203|2139|20944|3123\d)/", re.IGNORECASE)


class Copies(NamedTuple):
    """What `drop_copies` found. The arrays have a label for each document that is kept."""

    works: np.ndarray
    families: np.ndarray
    duplicates: list[tuple[str, str]]  # the ids of a copy and of the work's first document
    notices: list[str]


class _Citation(NamedTuple):
    """What tells two works of one title apart."""

    document: int
    authors: frozenset[str]  # the words of their names, which databases write differently
    edition: tuple[str | None, ...]  # DOI, year and date; a preprint has none, since they change with publication

    def agrees_with(self, other: "_Citation") -> bool:
        pairs = zip(self.edition, other.edition, strict=False)
        are_others = self.authors and other.authors and self.authors.isdisjoint(other.authors)
        return not are_others and all(ours == theirs for ours, theirs in pairs if ours and theirs)


def drop_copies(collector: Collector, group_fields: Collection[str], keep: bool) -> Copies:
    """Drop, unless they are to be kept, all but each group's first copy of a work.

    `group_fields` are the fields that may hold the group, and so differ between copies.
    """
    found, ids, groups = similarity(collector.parts), collector.ids, collector.group_ids
    works, seen, dropped = np.arange(len(ids), dtype=np.int32), set[tuple[int, int]](), []
    shared: dict[int, str] = {}  # how a notice names each work that is in several groups
    for copy, first, source in _copies(collector, found, group_fields):
        works[copy] = first
        seen.add((first, groups[first]))
        if (first, groups[copy]) not in seen:
            seen.add((first, groups[copy]))
            shared.setdefault(first, ids[copy] if ids[copy] == ids[first] else f"{ids[first]} = {ids[copy]}")
        elif not keep:
            dropped.append(copy)
            where = place(Document(ids[copy], "", source=source))
            collector.skipped.append(Skipped(where, f"duplicate of {ids[first]}"))
    collector.parts.dropped = np.array(dropped, np.int64)

    notices, families = [], found.families[works]
    if cases := shared.values():
        notices.append(f"several groups share {counted(len(cases))}, which each of them lists: {examples(cases)}")
    is_original = works == np.arange(len(ids))
    originals = np.flatnonzero(is_original)
    _, firsts, family = np.unique(families[originals], return_index=True, return_inverse=True)
    pairs = zip(originals.tolist(), originals[firsts][family].tolist(), strict=True)
    alike = [f"{ids[own]} and {ids[first]}" for own, first in pairs if own != first]
    if alike:
        notices.append(f"some documents have nearly the same text, and all are kept: {examples(alike)}")
    duplicates = [(ids[copy], ids[works[copy]]) for copy in np.flatnonzero(~is_original)]
    return Copies(np.delete(works, dropped), np.delete(families, dropped), duplicates, notices)


def _copies(collector: Collector, found: Similarity, group_fields: Collection[str]) -> Iterator[tuple[int, int, str]]:
    """Yield each copy's number, the number of the work's first document, and the copy's source."""
    by_identifier: dict[Hashable, int] = {}
    by_title: dict[Hashable, _Citation] = {}
    suspects = np.flatnonzero(_is_repeated(found.digests) | _is_repeated(found.families))
    for number, record in collector.parts.strings_of("records", suspects):
        name, title, source, fields = json.loads(record)[:4]
        text, title = int(found.digests[number]), re.sub(r"[\W_]+", "", title or "").casefold()
        near = int(found.families[number]) if found.is_long[number] else text
        identifiers: list[Hashable] = [(near, key, fields[key].lower()) for key in ("doi", "pmid") if key in fields]
        titles: list[Hashable] = [(near, title)] if title and fields.keys() >= {"authors", "year"} else []
        if not found.is_long[number]:  # the very same row or file, as when a record matches several keywords
            identifiers.append((text, name, source))
        elif title:
            identifiers.append((text, name, title))
            titles.append((text, title))
        else:
            others = frozenset(item for item in fields.items() if item[0] not in group_fields)
            identifiers += [(text, name), (text, others)]
        citation = _citation(number, fields)
        earlier = [by_identifier[key] for key in identifiers if key in by_identifier]
        earlier += [by_title[key].document for key in titles if key in by_title and by_title[key].agrees_with(citation)]
        first = min(earlier, default=number)
        for key in identifiers:
            by_identifier.setdefault(key, first)
        for key in titles:
            by_title.setdefault(key, citation._replace(document=first))
        if earlier:
            yield number, first, source


def _citation(number: int, fields: dict[str, str]) -> _Citation:
    authors = frozenset(re.findall(r"\w{2,}", fields.get("authors", "").casefold()))
    doi = fields.get("doi", "").lower()
    is_preprint = _PREPRINT.search(f"{doi} {fields.get('journal', '')}")
    return _Citation(number, authors, () if is_preprint else (doi, fields.get("year"), fields.get("date")))


def _is_repeated(values: np.ndarray) -> np.ndarray:
    _, which, counts = np.unique(values, return_inverse=True, return_counts=True)
    return counts[which] > 1
