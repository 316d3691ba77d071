"""Whether the groups differ at all."""

from dataclasses import dataclass
from typing import Any

SIGNIFICANCE = 0.05
NOT_SHOWN_TO_DIFFER = "These groups are not shown to differ"


@dataclass(frozen=True)
class Separation:
    """A permutation test: do these groups differ more than groups of shuffled documents?"""

    p_value: float
    permutations: int  # how many groupings the true one was ranked among
    least_p_value: float = 0.0  # the smallest p that groups of these sizes can give
    accuracy: float | None = None  # the share of unseen documents that a classifier assigns rightly, mean over groups
    chance: float | None = None  # what guessing would reach
    unit: str = "documents"  # what was shuffled

    @property
    def differ(self) -> bool:
        return self.p_value < SIGNIFICANCE

    @property
    def verdict(self) -> str:
        """One plain sentence for every output."""
        if self.differ:
            return f"These groups differ more than shuffled ones (p = {self.p_value:.3f})."
        if self.least_p_value >= SIGNIFICANCE:
            return (
                f"{NOT_SHOWN_TO_DIFFER} (p = {self.p_value:.3f}): they have too few {self.unit} for the test to tell."
            )
        return f"{NOT_SHOWN_TO_DIFFER} (p = {self.p_value:.3f}): shuffled {self.unit} often differ as much."

    @property
    def extent(self) -> str:
        """How different they are, in a sentence; empty if they are not shown to differ."""
        if not self.differ or self.accuracy is None:
            return ""
        figures = f"{self.accuracy:.0%} of unseen documents are put in the right group"
        figures += f", against {self.chance:.0%} by chance."
        return figures if self.accuracy > (self.chance or 0) else f"The difference is too slight to sort by: {figures}"

    def to_dict(self) -> dict[str, Any]:
        return {
            "p_value": self.p_value,
            "accuracy": self.accuracy,
            "chance": self.chance,
            "permutations": self.permutations,
            "differ": self.differ,
            "verdict": self.verdict,
        }
