"""The evidence matrix: what each paper uses and finds, with the sentence that says so."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

PARTICIPANTS = "participants"  # the aspect whose term is a study's sample size
FINDING = "finding"  # the aspect whose sentence is a paper's main finding; its term is empty
DIRECTIONS = ("higher", "lower", "no difference")


@dataclass(frozen=True)
class Paper:
    """A row of the matrix."""

    document: str  # its id
    group: str
    title: str | None
    metadata: dict[str, str]  # authors, year, doi, pmid and citation key, where known
    probability: float | None = None  # of its group, where a story found or assigned it


class Entry(NamedTuple):
    """One thing that one paper uses or finds."""

    paper: int  # an index into `EvidenceMatrix.papers`
    aspect: str  # a row of the table, PARTICIPANTS or FINDING
    term: str  # as the table's cells show it: `Word.shown`
    direction: str | None  # one of DIRECTIONS, against the comparator
    probability: float  # that the term has this aspect in this paper
    sentence: int  # an index into the corpus's sentences, which are followed by the papers' titles


class Passage(NamedTuple):
    """A verbatim sentence."""

    text: str
    page: int | str | None  # the printed number, where the page has one


@dataclass(frozen=True, eq=False)
class EvidenceMatrix:
    """Every paper and its entries. A cell's count is the number of its group's entries with that aspect and term."""

    papers: list[Paper]  # in the order of the corpus's documents
    entries: Sequence[Entry]  # by paper, then by aspect, the best first
    aspects: list[str]  # those that entries may have, in the order of the matrix's columns
    passage: Callable[[int], Passage] = field(repr=False)  # looks up an entry's `sentence`
    sentence_papers: np.ndarray = field(repr=False)  # for each sentence and title, an index into `papers`
    forms: dict[str, list[str]] = field(default_factory=dict)  # the written forms that count as each term
