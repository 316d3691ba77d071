"""What a fitted story has learned about sentences: all that the comparison table may see."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np


@dataclass(frozen=True, eq=False)
class SentenceAspects:
    """Every sentence's aspect. A row of the table gathers one or more aspects."""

    names: list[str]  # of the aspects
    rows: list[str | None]  # each aspect's row: None for none, and "" for a row of its own that its words will name
    chances: np.ndarray  # sentences x aspects: the posterior
    cues: np.ndarray  # sentences x aspects: how many different cue words it holds, function words aside
    restates: np.ndarray  # whether a sentence of a full paper is in its abstract or conclusion, or draws a conclusion
    are_rhetorical: bool = False  # they say what a sentence does, and not what it is about
    group_words: np.ndarray | None = None  # groups x words, in any aspect; 0 for words that the story left out

    @cached_property
    def members(self) -> list[list[int]]:
        """The aspects of each row of the table, in order."""
        keys = [row or (aspect,) for aspect, row in enumerate(self.rows)]
        rows = dict.fromkeys(key for key, row in zip(keys, self.rows, strict=True) if row is not None)
        return [[aspect for aspect, key in enumerate(keys) if key == row] for row in rows]

    @cached_property
    def sentence_rows(self) -> np.ndarray:
        """Each sentence's likeliest row, or -1 if it likelier has an aspect that is in none."""
        outside = self.chances[:, [row is None for row in self.rows]].max(1, initial=0)
        return np.stack([outside, *(self.chances[:, aspects].sum(1) for aspects in self.members)], 1).argmax(1) - 1

    def log_odds(self, sentences: np.ndarray, aspects: list[int]) -> np.ndarray:
        """How sure the story is that each sentence has one of these aspects."""
        chances = self.chances[sentences].astype(np.float64)
        return np.log(chances[:, aspects].sum(1) + 1e-12) - np.log(np.delete(chances, aspects, 1).sum(1) + 1e-12)
