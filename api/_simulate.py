"""`simulate`: a corpus from a story."""

from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any

import numpy as np
from scipy import sparse

from .corpus import Corpus
from .inference.posterior import simulate as simulation
from .models import Story, get_story


def simulate(
    model: str | Story = "contrast",
    *,
    groups: int | Sequence[str] = 2,
    documents: int | Sequence[int] = 20,
    words: int | Sequence[str] = 200,
    length: int = 100,
    given: Mapping[str, Any] | None = None,
    metadata: Mapping[str, Sequence[Any]] | None = None,
    seed: int = 0,
    **arguments: Any,
) -> simulation.Simulation:
    """Generate a corpus. The result has the `corpus`, and the true `sites` and `distributions` behind it.

    Args:
        model: the story, as for `fit`.
        groups: their number or their names.
        documents: how many each group has: one number for all, or one for each.
        words: the vocabulary, or its size.
        length: the words in each document.
        given: values for some sites, such as {"deviations": array}. The other sites are drawn from their priors.
        metadata: a value for each document, by field, for a story that reads such a field.
        seed: the same seed gives the same corpus.
        **arguments: the story's own, such as `topics`.
    """
    labels = [f"group{g + 1}" for g in range(groups)] if isinstance(groups, int) else list(groups)
    vocabulary = [f"word{v + 1}" for v in range(words)] if isinstance(words, int) else list(words)
    owners, story = np.repeat(labels, documents).tolist(), get_story(model)
    if length < 1 or not owners or not vocabulary:
        raise ValueError("a simulated corpus needs at least one document, one word and a length of 1")
    with_counts = partial(Corpus.from_counts, groups=owners, vocabulary=vocabulary, metadata=metadata)
    blank = sparse.csr_array(np.full((len(owners), 1), length))  # the story needs documents to run on
    blank.resize(len(owners), len(vocabulary))
    return simulation.simulate(story, story.settle(arguments), given or {}, with_counts(blank), with_counts, seed)
