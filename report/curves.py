"""The blocks of trends, which templates/curves.html draws."""

from collections.abc import Sequence
from dataclasses import dataclass

from .sections import Quote, TextTable


@dataclass(frozen=True)
class Curve:
    """A term's share of the documents in each period, and what a page shows when its row is opened."""

    word: str
    other_forms: str
    direction: str
    documents: Sequence[int]
    shares: Sequence[float]
    course: str  # as in "6% → 24%"
    when: str
    figures: str
    points: Sequence[tuple[str, str, str]]  # each period's label, share and count
    quotes: Sequence[Quote]

    @property
    def path(self) -> str:
        """Points in a box of 100 by 30, with 0 at the bottom and the highest share at the top."""
        last, top = len(self.shares) - 1, max(self.shares) or 1
        return " ".join(f"{100 * at / last:.1f},{30 - 30 * share / top:.1f}" for at, share in enumerate(self.shares))


@dataclass(frozen=True)
class Curves(TextTable):
    """A table of terms, whose curves a page draws."""

    curves: Sequence[Curve]
