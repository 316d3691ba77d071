"""Content units: the facts that related documents share, and those that only one of them states."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from itertools import combinations
from typing import Any, Literal, get_args

from .record import JsonRecord

UnitType = Literal["copy", "similar", "clause", "unique"]
UNIT_TYPES: tuple[UnitType, ...] = get_args(UnitType)

DifferenceKind = Literal["figure", "negation", "opposite", "condition", "dropped", "added", "name", "qualifier", "word"]
DIFFERENCE_KINDS: tuple[DifferenceKind, ...] = get_args(DifferenceKind)  # the gravest first

Place = tuple[int, int]  # a document's index and a sentence's index in it, from 0
Span = tuple[int, int]  # start and end, in characters of one sentence


@dataclass(frozen=True)
class Difference(JsonRecord):
    """A way in which sentences state a fact differently. Both lists have an entry for each sentence."""

    kind: DifferenceKind
    wordings: list[str]  # what each says on the point; "" where it says nothing
    spans: list[list[Span]]  # where the disputed words stand


@dataclass(frozen=True)
class Unit(JsonRecord):
    """One piece of content. `spans`, `changes` and `figures` have an entry for each of `sentences`."""

    _LEADING = ("type", "text", "weight", "differs", "figures_differ", "negation_differs")

    type: UnitType
    sentences: list[Place]  # in reading order; a sentence may be in several units
    words: list[str]  # the most distinctive first
    spans: list[list[Span]]  # where the shared words stand: sorted and disjoint; empty lists for a unique unit
    confidence: float  # from 0 to 1: that the sentences share a fact, or, if unique, that no other document has it
    figures: list[list[str]] = field(default_factory=list)  # the numbers that disagree, as written; [] if none do
    text: str = ""  # its plainest sentence or clause
    changes: list[list[Span]] = field(default_factory=list)  # where each sentence departs from the others
    differences: list[Difference] = field(default_factory=list)  # the departures that change the fact, gravest first
    maybe: list[Place] = field(default_factory=list)  # a unique unit's likely matches, too unsure to link

    @property
    def differs(self) -> bool:
        """Whether the sentences disagree on the fact, and not only in their wording."""
        return bool(self.differences)

    @property
    def gravity(self) -> int:
        """The rank of its gravest difference in `DIFFERENCE_KINDS`; one past the last if it has none."""
        return DIFFERENCE_KINDS.index(self.differences[0].kind) if self.differences else len(DIFFERENCE_KINDS)

    @property
    def weight(self) -> int:
        """How many documents state this unit: its tier in the pyramid."""
        return len({document for document, _ in self.sentences})

    @property
    def figures_differ(self) -> bool:
        """Whether the sentences give different numbers for the same thing."""
        return any(self.figures)

    @property
    def negation_differs(self) -> bool:
        """Whether some of the sentences deny what others state."""
        return any(difference.kind == "negation" for difference in self.differences)


@dataclass(frozen=True)
class OwnClause(JsonRecord):
    """Part of a shared sentence that the other documents' sentences lack."""

    sentence: Place
    span: Span
    maybe: list[Place] = field(default_factory=list)  # sentences elsewhere that have most of its words


@dataclass(frozen=True)
class Edit(JsonRecord):
    """One step of a redline: what became of a sentence, or of a few that were split or joined."""

    kind: Literal["same", "altered", "added", "dropped"]
    old: list[Place]
    new: list[Place]
    # Without the "added" pieces they spell the old sentences, joined by spaces, and without the "dropped" the new.
    pieces: list[tuple[str, Literal["same", "added", "dropped"]]]
    moved: bool = False
    differences: list[Difference] = field(default_factory=list)  # between the old text and the new


@dataclass(frozen=True)
class SummaryScore(JsonRecord):
    """How much of the pyramid a summary covers."""

    name: str
    covered: list[int]  # indices into Units.units
    weight: int  # the sum of the covered units' weights
    coverage: float  # the share of the pyramid that it states, with part of a unit counting in part
    score: float  # what it states, over the most that a summary of average length for these documents could


@dataclass(frozen=True)
class Units(JsonRecord):
    """The content units of some related documents: the heaviest first, then the disputed, then in reading order."""

    units: list[Unit]
    documents: list[list[str]]  # each document's sentences
    names: list[str]  # each document's file name, or "document 1", ...
    summaries: list[SummaryScore] = field(default_factory=list)
    skipped: list[dict[str, str]] = field(default_factory=list)  # {"source": ..., "reason": ...}
    notices: list[str] = field(default_factory=list)
    settings: dict[str, Any] = field(default_factory=dict)
    own_clauses: list[OwnClause] = field(default_factory=list)
    redline: list[Edit] = field(default_factory=list)  # each document against the next, if they are versions of a text

    @property
    def disagreements(self) -> list[Unit]:
        """The units whose sentences disagree. Between versions, these include what was added or dropped."""
        return [unit for unit in self.units if unit.differs]

    @property
    def shared(self) -> list[Unit]:
        """The units that two or more documents state."""
        return [unit for unit in self.units if unit.weight > 1]

    def links(self) -> set[tuple[Place, Place]]:
        """Every pair of sentences from different documents that share a unit, the earlier document first."""
        return links_of(unit.sentences for unit in self.units)

    def to_dict(self) -> dict[str, Any]:
        """Return what `--format json` prints. There, `disagreements` holds indices into `units`."""
        return {"disagreements": [index for index, unit in enumerate(self.units) if unit.differs]} | super().to_dict()


def links_of(units: Iterable[Iterable[Place]]) -> set[tuple[Place, Place]]:
    """Return the pairs of sentences from different documents that share a unit, the earlier document first."""
    return {(a, b) for unit in units for a, b in combinations(sorted(unit), 2) if a[0] != b[0]}
