"""How a fit is run, with which of the story's arguments, what it reports on the way, and how it fails."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from numbers import Integral
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from ..corpus.errors import check_count

if TYPE_CHECKING:  # comparing a saved fit reads these options, and must not load torch
    from ..models import Story

INFERENCES = ("collapsed", "mean-field", "adam")
_PAPER_TOPICS = 20
_PAPER_PRIOR_WORDS = 50  # the weight of the prior on a document's mixture
_LEAST_TOPIC_PRIOR = 0.1


class FitError(RuntimeError):
    """A fit could not go on: a non-finite value, exhausted memory, a full disk or a lost worker."""


@dataclass(frozen=True)
class Progress:
    """One finished step. `objective` is in nats a token; higher is better."""

    step: int
    max_steps: int
    objective: float
    seconds: float


@dataclass(frozen=True)
class Start:
    """What a fit takes over from an earlier one."""

    topic_words: np.ndarray  # topics x words, in this corpus's vocabulary
    parameters: dict[str, np.ndarray]


@dataclass(frozen=True, kw_only=True)
class TrainingOptions:
    """How a story is fitted. None picks a default that suits the rest.

    Args:
        inference: "collapsed" (the default), "mean-field" or "adam".
        seed: The same seed gives the same fit on the same CPU and number of threads. A GPU adds in no fixed order.
        device: "auto", "cpu", "cuda", "cuda:N" or "mps". "auto" takes a CUDA device that works and has room,
            unless the corpus is small.
        steps: The most steps to take.
        tolerance: Stop when the objective gains less than this, in nats a token. 0 never stops early.
        batch_size: Documents in each step; all of them by default.
        threads: CPU threads; all cores by default.
        checkpoint: A file that receives the run's state every `checkpoint_seconds`, and on Ctrl-C.
        resume: Continue from `checkpoint`.
        callback: Called after each step with its `step`, `max_steps`, `objective` and `seconds`.
        log: A JSON Lines file that receives the same.
        restarts: Fit from so many random initializations, and keep the one with the highest objective.
    """

    inference: str | None = None
    seed: int = 0
    device: str = "auto"
    steps: int | None = None
    tolerance: float | None = None
    batch_size: int | None = None
    threads: int | None = None
    checkpoint: Path | str | None = None
    checkpoint_seconds: float = 60
    resume: bool = False
    callback: Callable[[Progress], None] | None = None
    log: Path | str | None = None
    restarts: int = 1

    def __post_init__(self) -> None:
        if self.inference not in (None, *INFERENCES):
            raise ValueError(f"there is no inference {self.inference!r}; choose from {', '.join(INFERENCES)}")
        for name in ("steps", "batch_size", "threads", "restarts"):
            if (value := getattr(self, name)) is not None:
                check_count(name, value)
        if not isinstance(self.seed, Integral) or not 0 <= self.seed < 2**63:
            raise ValueError(f"seed must be a whole number from 0 to 2**63 - 1, not {self.seed!r}")
        if self.tolerance is not None and not self.tolerance >= 0:
            raise ValueError(f"tolerance must be 0 or more, not {self.tolerance!r}")
        if self.batch_size and self.inference == "adam":
            raise ValueError("adam keeps parameters for every document and takes no batch size; use collapsed")
        if self.resume and self.checkpoint is None:
            raise ValueError("resume needs the path of a checkpoint")


@dataclass(frozen=True, kw_only=True)
class FitOptions(TrainingOptions):
    """Everything about a fit but the story and the data."""

    init: Start | None = None
    single_process: bool = False  # even under torchrun, as for a fit that only one process makes

    def for_restart(self, number: int) -> "FitOptions":
        """The first start is the fit that there would be without restarts. Each has a checkpoint of its own."""
        if not number:
            return self
        seed = int(np.random.SeedSequence([self.seed, number]).generate_state(1)[0])
        return replace(self, seed=seed, checkpoint=self.checkpoint and f"{self.checkpoint}.start{number + 1}")

    @property
    def method(self) -> str:
        return self.inference or "collapsed"


def settle_arguments(
    story: "Story", given: dict[str, Any], documents: int, tokens: float, preset: str | None
) -> dict[str, Any]:
    """The story's arguments for one corpus: those given, and defaults, of which the `adaptive` ones shrink to suit it.

    The paper's 20 topics and its prior of 50 / 20 on their mixtures suit a hundred long papers.
    """
    from ..models import StoryError

    if preset not in (None, "paper"):
        raise ValueError(f"there is no preset {preset!r}; the only one is 'paper'")
    if unknown := sorted(story.adapts - {"topics", "topic_prior", "word_prior"}):
        raise StoryError(
            f"the default of '{unknown[0]}' cannot be adaptive; only topics, topic_prior and word_prior can"
        )
    defaults, chosen = story.defaults, dict[str, Any]()
    supported = max(2, min(documents // 2, round(math.sqrt(tokens) / 12)))
    if "topics" in story.adapts and not preset:
        chosen["topics"] = min(defaults["topics"], supported)
    topics = check_count("topics", (defaults | chosen | given).get("topics", _PAPER_TOPICS))
    if "topic_prior" in story.adapts:
        # A prior that outweighs a short document's words makes all topics alike.
        prior = (_PAPER_PRIOR_WORDS if preset else min(_PAPER_PRIOR_WORDS, tokens / documents / 40)) / topics
        capped = min(round(max(prior, _LEAST_TOPIC_PRIOR), 2), defaults["topic_prior"])
        chosen["topic_prior"] = prior if preset else capped
    if "word_prior" in story.adapts and not preset:
        # More topics share the same words, so together they get no more prior. It would flatten them into twins.
        chosen["word_prior"] = float(f"{defaults['word_prior'] * min(1, min(supported, _PAPER_TOPICS) / topics):.3g}")
    if preset and "random_start" in defaults:
        chosen["random_start"] = True
    return story.settle(chosen | given)
