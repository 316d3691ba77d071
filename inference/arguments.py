"""A story's arguments for one corpus.

The paper's 20 topics and its prior of 50 / 20 on their mixtures suit a hundred long papers. Where a story has just
these defaults, they shrink with the corpus. Any other default is a modeler's choice, and stays.
"""

import math
from numbers import Integral
from typing import Any

from ..models import Story
from .data import Source

_PAPER_TOPICS = 20
_PAPER_PRIOR_WORDS = 50  # the weight of the prior on a document's mixture
_PAPER_TOPIC_PRIOR = _PAPER_PRIOR_WORDS / _PAPER_TOPICS
_LEAST_TOPIC_PRIOR = 0.1


def settle_arguments(story: Story, given: dict[str, Any], source: Source, preset: str | None) -> dict[str, Any]:
    if preset not in (None, "paper"):
        raise ValueError(f"there is no preset {preset!r}; the only one is 'paper'")
    defaults, chosen = story.defaults, dict[str, Any]()
    if defaults.get("topics") == _PAPER_TOPICS and not preset:
        chosen["topics"] = max(2, min(_PAPER_TOPICS, source.size // 2, round(math.sqrt(source.tokens) / 12)))
    topics = (defaults | chosen | given).get("topics", _PAPER_TOPICS)
    if not isinstance(topics, Integral) or topics < 1:
        raise ValueError(f"topics must be a whole number of at least 1, not {topics!r}")
    if isinstance(defaults.get("topic_prior"), float) and defaults["topic_prior"] == _PAPER_TOPIC_PRIOR:
        # A prior that outweighs a short document's words makes all topics alike.
        words = _PAPER_PRIOR_WORDS if preset else min(_PAPER_PRIOR_WORDS, source.tokens / source.size / 40)
        prior = words / int(topics)
        chosen["topic_prior"] = prior if preset else round(min(max(prior, _LEAST_TOPIC_PRIOR), _PAPER_TOPIC_PRIOR), 2)
    if preset and "random_start" in defaults:
        chosen["random_start"] = True
    return story.settle(chosen | given)
