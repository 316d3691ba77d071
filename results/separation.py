"""Whether the groups differ at all."""

from dataclasses import asdict, dataclass
from typing import Any

SIGNIFICANCE = 0.05


@dataclass(frozen=True)
class Separation:
    """A permutation test: do these groups differ more than groups of shuffled documents?"""

    p_value: float
    permutations: int  # how many groupings the true one was ranked among
    least_p_value: float = 0.0  # the smallest p that groups of these sizes can give
    accuracy: float | None = None  # the share of unseen documents that a classifier assigns rightly, mean over groups
    chance: float | None = None  # what guessing would reach
    plain_p_value: float | None = None  # with documents as they are, if any were clustered or anything held equal
    cluster: str | None = None  # the field whose values count as the observations
    clusters: int = 0  # how many there are
    similar: int = 0  # documents that were clustered with others of nearly the same text
    adjusted: tuple[str, ...] = ()  # the fields held equal
    equal_lengths: bool = False  # whether the documents' length was held equal
    shared: int = 0  # documents that several groups have, which the test leaves out
    tested: bool = True  # False for groups that were found in these very texts

    @property
    def differ(self) -> bool:
        return self.tested and self.p_value < SIGNIFICANCE

    @property
    def testable(self) -> bool:
        """Whether any result could have been significant. If not, a comparison is only a description."""
        return self.tested and self.least_p_value < SIGNIFICANCE

    @property
    def headline(self) -> str:
        """The result in one sentence."""
        if not self.tested:
            return "These groups were found in the texts themselves, so they are described and not tested."
        if self.differ:
            return f"These groups differ more than shuffled ones (p = {self.p_value:.3f})."
        units = f"values of {self.cluster!r}" if self.cluster else "documents"
        if self.testable:
            reason = f"shuffled {units} often differ as much"
        elif self.cluster:
            reason = f"with only {self.clusters} {units}, too few to test, the groups cannot be told from those"
        else:
            reason = "they have too few documents for the test to tell"
        return f"These groups are not shown to differ (p = {self.p_value:.3f}): {reason}."

    @property
    def verdict(self) -> str:
        """The result, what the test allowed for, and what it would have been without that."""
        sentences, done = [self.headline], []
        units = [f"each value of {self.cluster!r}"] * bool(self.cluster)
        if units := units + ["each set of similar documents"] * bool(self.similar):
            done.append(f"counts {' and '.join(units)} once")
        if held := [*map(repr, self.adjusted), *["length"] * self.equal_lengths]:
            done.append(f"holds {' and '.join(held)} equal")
        if self.tested and done and self.plain_p_value is not None:
            sentences.append(f"The test {', and '.join(done)}; a plain test gives p = {self.plain_p_value:.3f}.")
        if self.shared:
            number = "1 document is" if self.shared == 1 else f"{self.shared:,} documents are"
            sentences.append(f"{number} shared between groups, and no evidence either way.")
        return " ".join(sentences)

    @property
    def extent(self) -> str:
        """How different they are, in a sentence; empty if they are not shown to differ."""
        if not self.differ or self.accuracy is None:
            return ""
        figures = f"{self.accuracy:.0%} of unseen documents are put in the right group"
        figures += f", against {self.chance:.0%} by chance."
        return figures if self.accuracy > (self.chance or 0) else f"The difference is too slight to sort by: {figures}"

    def to_dict(self) -> dict[str, Any]:
        derived = {"differ": self.differ, "testable": self.testable, "verdict": self.verdict}
        return asdict(self) | {"adjusted": list(self.adjusted)} | derived
