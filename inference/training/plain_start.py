"""Where topics start in a story that has no E-step. From noise, gradient steps often fuse two topics for good."""

from typing import Any

import torch
from torch import Tensor

from ..analysis.dependencies import sources_of
from ..program import posterior_mean
from ..svi.adam import adam_steps
from ..svi.engine import Engine
from ..svi.optimizer_state import OptimizerState

_ROUNDS = 6  # of Adam's steps


def match_topics(engine: Engine, words: Tensor) -> None:
    """Move the parameters behind the story's `topic_words`, however it computes them, towards `words` (words x topics).

    Only sites that the guide leaves out are moved: a start that a guide gives is kept.
    """

    def topics() -> Any:
        trace = engine.program.trace(
            engine.data, lambda name, fn: fn.rsample() if name in made else posterior_mean(name, fn)
        )
        return trace.learned.topic_words

    made = {site.prototype.name for site in engine.plan.made}
    names = [name for name in engine.parameters if name.rpartition(".")[0] in made]
    leaves = {name: engine.parameters.release(name).requires_grad_() for name in names}
    free = {name: leaves[name] for name in sorted(sources_of(topics(), leaves))}
    target, state = (words / words.sum(0)).T, OptimizerState()
    for _ in range(_ROUNDS if free else 0):
        adam_steps(lambda: torch.xlogy(target, topics().clamp_min(1e-30)).sum(), free, state.tensor, list, frozenset())
    for leaf in leaves.values():
        leaf.requires_grad_(False)
    engine.refresh()
