"""How groups of documents differ: their words, their summaries and what they share."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from .evidence import EvidenceMatrix
from .record import JsonRecord
from .separation import Separation


@dataclass(frozen=True)
class Credible(JsonRecord):
    """What the fitted story believes of a term's log rate ratio between its group and the others."""

    low: float  # a 90% credible interval
    high: float
    probability: float  # the posterior probability of a real difference


@dataclass(frozen=True)
class Word(JsonRecord):
    """A word, phrase or concept in one group, against the others.

    In a row of concepts, `documents` counts the group's papers that have this entry in the evidence matrix, and
    the rates are shares of papers.
    """

    word: str
    score: float  # the log of its rate in the group over its rate in the others, smoothed towards 0
    low: float  # a 90% interval for `score`, with documents as the evidence
    high: float
    q_value: float  # false discovery rate, corrected for the whole vocabulary
    documents: int  # how many of the group's documents use it
    uses: int | None = None  # how often they do
    other_documents: int | None = None  # the same among the others
    other_uses: int | None = None
    ratio: float | None = None  # of the counted rates, with any adjusted fields held equal; None if the others' is 0
    written: str | None = None  # in its own case, as in "ROUGE", where `word` is not
    posterior: Credible | None = None  # None where no story was fitted
    directions: dict[str, int] | None = None  # of an outcome: papers that report it "higher", "lower", "no difference"
    # For each of `documents`, the index of one sentence that shows it. A row of concepts has the matrix instead.
    evidence: Sequence[int] = field(default=(), repr=False, compare=False)

    @property
    def shown(self) -> str:
        return self.written or self.word

    @property
    def log_ratio(self) -> float:
        """What is shown: the counted ratio's log where it has one, and else `score`."""
        return math.log(self.ratio) if self.ratio else self.score

    @property
    def is_phrase(self) -> bool:
        return " " in self.word


@dataclass(frozen=True)
class CommonWord(JsonRecord):
    """A word that every group uses much."""

    word: str
    rate: float  # its share of the counted words, in the group that uses it least
    documents: int  # how many documents use it, over all groups


@dataclass(frozen=True)
class Mark:
    """Where a listed word or phrase stands in a sentence's `text`. A sentence's marks are ordered and disjoint."""

    start: int
    end: int
    word: str


@dataclass(frozen=True)
class Sentence(JsonRecord):
    """A verbatim sentence and its source. `start` and `end` count characters of the document's text."""

    text: str
    document: str
    title: str | None
    page: int | None
    start: int
    end: int
    score: float
    group: str = ""
    index: int = -1  # its place among the corpus's sentences, which `explain` takes
    marks: tuple[Mark, ...] = field(default=(), compare=False)
    metadata: dict[str, str] = field(default_factory=dict)  # the document's authors, year, doi and pmid, where known
    printed_page: str | None = None  # the number on that page, where it is another
    aspect: str | None = None  # its row of the table


@dataclass(frozen=True)
class Group(JsonRecord):
    """What sets one group apart. `words` holds single words and phrases, the most distinctive first."""

    name: str
    documents: int
    words: list[Word]
    sentences: list[Sentence]


@dataclass(frozen=True)
class SampleSize(JsonRecord):
    """The numbers of participants that a group's studies state."""

    median: float
    smallest: int
    largest: int
    documents: int  # that state one


@dataclass(frozen=True)
class Cell(JsonRecord):
    """One group in one row of the table."""

    group: str
    share: float  # of the group's sentences
    documents: int  # that have a sentence in this row
    words: list[Word]  # in a row of concepts, the most used and those that differ most, absent ones included
    sentences: list[Sentence]
    participants: SampleSize | None = None  # in the design row of trials


@dataclass(frozen=True)
class Aspect(JsonRecord):
    """A row of the table."""

    name: str
    words: list[str]  # what the row is about in every group
    cells: list[Cell]  # one a group
    lists_concepts: bool = False  # its cells count entries of the evidence matrix, and not words of sentences


@dataclass(frozen=True)
class Uptake(JsonRecord):
    """How many of a group's documents take up a subject."""

    group: str
    documents: int
    share: float  # with any adjusted fields held equal
    low: float  # a 90% interval
    high: float
    evidence: Sequence[int] = field(default=(), repr=False, compare=False)  # a sentence of each of `documents`


@dataclass(frozen=True)
class Subject(JsonRecord):
    """A sub-theme: one of the fit's topics."""

    words: list[str]
    cells: list[Uptake]  # one a group
    topic: int


@dataclass(frozen=True)
class Common(JsonRecord):
    """What the groups share."""

    words: list[CommonWord]
    sentences: list[Sentence]


@dataclass(frozen=True, eq=False)
class WordRates:
    """The listed words and phrases and the commonest other words, in every group: what a contrast plot needs."""

    words: list[str]
    rates: np.ndarray  # groups x words: `counted`, with half a use in place of none, for log scales
    errors: np.ndarray  # groups x words: the standard error of the log rate, with documents as the evidence
    documents: np.ndarray  # groups x words: how many documents use it
    totals: np.ndarray  # each group's counted words
    uses: np.ndarray  # groups x words
    counted: np.ndarray  # groups x words: share of a group's counted words, with any adjusted fields held equal


@dataclass(frozen=True)
class Comparison(JsonRecord):
    """A comparative summary. `to_dict` leaves out what only reports and DataFrames need."""

    _LEADING = ("aspects", "subjects")

    groups: list[Group]
    common: Common
    separation: Separation
    skipped: list[dict[str, str]] = field(default_factory=list)  # each has "source" and "reason"
    settings: dict[str, Any] = field(default_factory=dict)
    notices: list[str] = field(default_factory=list)
    rates: WordRates | None = field(default=None, repr=False, compare=False)  # rows follow `groups`
    # For each word of `rates`, a few sentences that use it; each names its own group.
    contexts: Mapping[str, list[Sentence]] = field(default_factory=dict, repr=False, compare=False)
    aspects: list[Aspect] = field(default_factory=list)  # the comparison table's rows
    subjects: list[Subject] = field(default_factory=list)
    # The names of `aspects`, then of the sentences' rows that rows of concepts displaced.
    row_names: list[str] = field(default_factory=list, repr=False, compare=False)
    # For each of the corpus's sentences, an index into `row_names`, or -1.
    sentence_rows: np.ndarray | None = field(default=None, repr=False, compare=False)
    # For each word of `rates`, the written forms that are counted as it, with each group's uses in a sample.
    forms: Mapping[str, Mapping[str, list[int]]] = field(default_factory=dict, repr=False, compare=False)
    matrix: EvidenceMatrix | None = field(default=None, repr=False, compare=False)
