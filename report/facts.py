"""The blocks of content units, which templates/facts.html draws."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from .sections import OutlineBlock, Section

Mark = Literal["same", "shared", "disputed", "added", "dropped"]


@dataclass(frozen=True)
class Wording:
    """A sentence as one document has it, or as an edit changed it."""

    pieces: Sequence[tuple[str, Mark]]
    source: str
    place: tuple[int, int] | None = None  # the document and sentence that a page links to
    sign: str = "-"  # its bullet in plain text
    notes: Sequence[str] = ()
    citations: Sequence[str] = ()  # to copy it with, if not `source`; an altered sentence has the old and the new
    folded: str = ""  # stands in its place, until a page's reader opens it


@dataclass(frozen=True)
class Wordings(OutlineBlock):
    wordings: Sequence[Wording]
    side_by_side: bool = False


@dataclass(frozen=True)
class Fact(Section):
    """A content unit: its warnings, then its wordings."""

    number: int = 0
    stating: Sequence[bool] = ()  # for each document
