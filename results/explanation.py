"""Why a sentence speaks for a group, word by word."""

from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class ExplainedWord:
    """One counted word of a sentence. `background`, `shared_topic` and `group` sum to 1."""

    word: str  # as written in the sentence
    start: int  # offsets in the sentence's text
    end: int
    weight: float  # what it adds to the sentence's score, with its half of each word pair
    log_ratio: float  # the log of its fitted probability in the group over that in the others
    background: float  # the probability that it came from the background, which every group has
    shared_topic: float  # ... from a shared topic
    group: float  # ... from the group's excess over the background
    topic: int | None  # the likeliest shared topic; None if the story has none

    def to_dict(self) -> dict[str, Any]:
        return dict(vars(self))


@dataclass(frozen=True)
class Explanation:
    """A sentence's score for a group, before any other sentence is chosen.

    score = (the words' weights + `other_weight`) x every value of `factors`.
    """

    text: str
    group: str
    document: str | None  # None for a sentence from outside the corpus
    score: float
    words: list[ExplainedWord]  # in the order of the text; stop words are left out
    other_weight: float  # from stop words and other words outside the vocabulary
    factors: dict[str, float]  # by name: "length", "standalone", ...

    def to_dict(self) -> dict[str, Any]:
        return {**vars(self), "words": [word.to_dict() for word in self.words], "factors": dict(self.factors)}
