"""Print the tables of `differentia evaluate`."""

from collections.abc import Sequence
from typing import Any

from ..results.experiments import Score, Table
from .outlines.experiments import Evaluation
from .output import print_result


def print_tables(tables: Sequence[Table], scores: Sequence[Score], settings: dict[str, Any], format: str) -> None:
    print_result(Evaluation(tables, scores, settings), format)
