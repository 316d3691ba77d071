"""What a fitted story has learned about sentences: all that the comparison table may see."""

from dataclasses import dataclass

import numpy as np


@dataclass(frozen=True, eq=False)
class SentenceAspects:
    """Every sentence's aspect. A row of the table gathers one or more aspects."""

    names: list[str]  # of the aspects
    rows: list[str | None]  # each aspect's row: None for none, and "" for a row of its own that its words will name
    chances: np.ndarray  # sentences x aspects: the posterior
    lifts: np.ndarray  # sentences x aspects: how much likelier the aspect makes the sentence's words, in logs
    are_rhetorical: bool = False  # they say what a sentence does, and not what it is about
