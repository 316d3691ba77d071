"""How documents change over a year, a date or any other ordered field."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from .comparison import Sentence
from .record import JsonRecord

LISTS = ("rising", "falling", "new", "peaked", "subjects", "asked")


@dataclass(frozen=True)
class Trend(JsonRecord):
    """A word, a phrase or a subject whose use changes beyond chance, or a term that was asked for."""

    word: str  # for a subject, its first words
    direction: str  # "rising", "falling" or "peaked"; or "none", for a term that was asked for
    documents: list[int]  # in each period, how many use it
    shares: list[float]  # the same, as shares of the period's documents
    slope: float  # in the log odds that a document of a given length uses it, per `unit`; if it has peaked, since then
    low: float  # a 90% interval for `slope`
    high: float
    q_value: float  # false discovery rate, corrected for every word, phrase and subject in every direction
    sentences: list[Sentence]
    since: str | None = None  # if it was once all but unused, the first period with 15% of its highest share
    peak: str | None = None
    words: list[str] = field(default_factory=list)  # a subject's
    written: str | None = None  # `word` in its own case, if that has capitals
    forms: list[str] = field(default_factory=list)  # the written forms that are counted, the commonest first

    @property
    def shown(self) -> str:
        return self.written or self.word


class TestedTerm(NamedTuple):
    """The counts and the test of any word or phrase, listed or not."""

    forms: list[str]  # the commonest first
    direction: str
    documents: list[int]
    q_value: float


@dataclass(frozen=True)
class Trends(JsonRecord):
    """The strongest trends in each direction. What is `new` is rising too, and may be in both lists."""

    periods: list[str]
    documents: list[int]
    unit: str  # of the slopes: "year", "month", "period", ...
    rising: list[Trend]
    falling: list[Trend]
    new: list[Trend]
    peaked: list[Trend]
    subjects: list[Trend]
    counts: dict[str, int]  # how many words and phrases were "tested", and are "rising", "falling" and "peaked"
    skipped: list[dict[str, str]] = field(default_factory=list)
    settings: dict[str, Any] = field(default_factory=dict)
    notices: list[str] = field(default_factory=list)
    asked: list[Trend] = field(default_factory=list)  # the terms that the user named, whether they change or not
    # Returns every term, the strongest trends first. Only a report needs them, and their forms take time to read.
    tested: Callable[[], list[TestedTerm]] = field(default=list, compare=False)
