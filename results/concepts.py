"""What the story `kinds` has learned: which concepts each document uses, and in which row of the table."""

from dataclasses import dataclass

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
