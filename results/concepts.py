"""What the story `kinds` has learned: which concepts each document uses, and in which row of the table."""

import itertools
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np


@dataclass(frozen=True, eq=False)
class ConceptKinds:
    """The entries of the evidence matrix. An entry is a concept that a document uses, with its likeliest row.

    A document has at most one entry for a concept. Entries are ordered by document, and mentions by entry.
    An entry has no mentions if only a title names it, and that title is not part of the text.
    """

    row_set: str  # "research", "trials", or "custom" for a user's own rows
    rows: list[str]  # in the table's order
    names: list[str]  # each concept's name, as in "progression-free survival (PFS)"; no two are equal
    forms: list[list[str]]  # each concept's written forms, first those that most documents use

    document: np.ndarray  # entries: an index into the corpus's documents
    concept: np.ndarray  # entries: an index into `names`
    row: np.ndarray  # entries: an index into `rows`
    probability: np.ndarray  # entries: the posterior probability of that row
    salience: np.ndarray  # entries: orders a document's entries within a row, the largest first

    mention_entry: np.ndarray  # mentions: an index into the entries; each entry's best mention comes first
    mention_sentence: np.ndarray  # mentions: an index into the corpus's sentences
    mention_start: np.ndarray  # mentions: character offsets in that sentence's text
    mention_end: np.ndarray


def join_kinds(parts: Sequence[tuple[ConceptKinds, Sequence[int]]]) -> ConceptKinds:
    """Join the entries of disjoint sets of documents. Each set comes with a key for each of its concepts.

    A concept is an earlier set's if it has that one's key or, where its own set lacks that key, that one's name.
    """
    name_of: dict[int, str] = {}
    forms: dict[str, dict[str, None]] = {}
    names: list[list[str]] = []
    for kinds, keys in parts:
        taken = {name_of[key] for key in keys if key in name_of}
        names.append([])
        for key, name, written in zip(keys, kinds.names, kinds.forms, strict=True):
            if key in name_of:
                name = name_of[key]
            elif name in taken:
                name = next(new for n in itertools.count(2) if (new := f"{name} ({n})") not in forms)
            if name not in forms:
                name_of[key] = name
            taken.add(name)
            names[-1].append(name)
            forms.setdefault(name, {}).update(dict.fromkeys(written))
    numbers = {name: number for number, name in enumerate(forms)}
    renumbered, entries = [], 0
    for (kinds, _), own in zip(parts, names, strict=True):
        concept = np.array([numbers[name] for name in own], np.int32)[kinds.concept]
        renumbered.append(vars(kinds) | {"concept": concept, "mention_entry": kinds.mention_entry + entries})
        entries += len(concept)
    fields = [name for name, value in renumbered[0].items() if isinstance(value, np.ndarray)]
    arrays: dict[str, Any] = {name: np.concatenate([part[name] for part in renumbered]) for name in fields}
    by_document = np.argsort(arrays["document"], kind="stable")
    arrays["mention_entry"] = np.argsort(by_document).astype(np.int32)[arrays["mention_entry"]]
    by_entry = np.argsort(arrays["mention_entry"], kind="stable")
    arrays = {name: array[by_entry if name.startswith("mention") else by_document] for name, array in arrays.items()}
    return replace(parts[0][0], names=[*forms], forms=[[*written] for written in forms.values()], **arrays)
