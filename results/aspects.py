"""What a fitted story has learned about sentences: all that the comparison table may see."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np


@dataclass(frozen=True, eq=False)
class SentenceAspects:
    """The posterior over every sentence's aspect. A row of the table holds one or more aspects."""

    names: list[str]  # of the aspects
    rows: list[str | None]  # each aspect's row: None for none, and "" for a row of its own that its words will name
    purposes: list[str | None]  # each aspect's part of a summary: "context", "approach", "finding" or None
    probabilities: np.ndarray  # sentences x aspects
    cues: np.ndarray  # sentences x aspects: how many different cue words it holds, function words aside
    restates: np.ndarray  # whether a sentence of a full paper is in its abstract or conclusion, or draws a conclusion

    @cached_property
    def members(self) -> list[list[int]]:
        """The aspects of each row of the table, in order."""
        keys = [row or (aspect,) for aspect, row in enumerate(self.rows)]
        rows = dict.fromkeys(key for key, row in zip(keys, self.rows, strict=True) if row is not None)
        return [[aspect for aspect, key in enumerate(keys) if key == row] for row in rows]

    @cached_property
    def sentence_rows(self) -> np.ndarray:
        """Each sentence's likeliest row, or -1 if it likelier has an aspect that is in none."""
        outside = self.probabilities[:, [row is None for row in self.rows]].max(1, initial=0)
        inside = (self.probabilities[:, aspects].sum(1) for aspects in self.members)
        return np.stack([outside, *inside], 1).argmax(1) - 1

    def with_purpose(self, purpose: str) -> list[int]:
        """Return the aspects that this part of a summary quotes."""
        return [aspect for aspect, own in enumerate(self.purposes) if own == purpose]

    def log_odds(self, sentences: np.ndarray, aspects: list[int]) -> np.ndarray:
        """Return the posterior log odds that each sentence has one of these aspects."""
        own = self.probabilities[sentences].astype(np.float64)
        return np.log(own[:, aspects].sum(1) + 1e-12) - np.log(np.delete(own, aspects, 1).sum(1) + 1e-12)
