"""What an evaluation measured, and its tables."""

from dataclasses import dataclass
from typing import NamedTuple


class Figure(NamedTuple):
    """A number, with its standard deviation over seeds or its interval if it has one, and the decimals to show."""

    value: float
    decimals: int = 3
    sd: float | None = None
    low: float | None = None
    high: float | None = None


Cell = str | int | Figure | None


@dataclass(frozen=True)
class Table:
    name: str
    title: str
    columns: list[str]
    rows: list[list[Cell]]
    note: str = ""


class Score(NamedTuple):
    """One measurement of a model or method. `group` is None for a score of the whole comparison."""

    comparison: str
    group: str | None
    system: str
    seed: int
    metric: str
    value: float
