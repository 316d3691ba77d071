"""`simulate`: a corpus from a story."""

from collections.abc import Mapping, Sequence
from typing import Any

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
    return simulation.simulate(
        get_story(model),
        groups=groups,
        documents=documents,
        words=words,
        length=length,
        given=given,
        metadata=metadata,
        seed=seed,
        **arguments,
    )
