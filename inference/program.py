"""A story bound to its arguments and parameters, with a complete guide."""

from typing import Any

import pyro
from torch import Tensor

from ..models import Data, Learned, Story
from ..models.core.story import arguments_of
from .analysis.handlers import Choose, Parameters, Trace, base_of, run
from .analysis.plan import plan_inference
from .data import Batcher
from .likelihoods import LIKELIHOODS


class Program:
    """A model and a guide that take only data, the plan for fitting them, and their parameters."""

    def __init__(self, story: Story, arguments: dict[str, Any], batcher: Batcher) -> None:
        self.story, self.arguments = story, arguments
        self.plan = plan_inference(story, arguments, batcher, LIKELIHOODS)
        self.parameters = Parameters()
        self._model_arguments = arguments_of(story.model, arguments)
        self._guide_arguments = arguments_of(story.guide, arguments) if story.guide else {}

    def model(self, data: Data) -> Learned:
        return self.story.model(data, **self._model_arguments)

    def guide(self, data: Data) -> None:
        if self.story.guide:
            self.story.guide(data, **self._guide_arguments)
        for site in self.plan.made:
            site.sample(data)

    def trace(self, data: Data, choose: Choose, parameters: Parameters | None = None) -> Trace:
        """Run the guide with the values that `choose` picks, and replay the model on them."""
        parameters = parameters or self.parameters
        guide = run(self.guide, data, {}, parameters, choose)[0]
        model, learned = run(self.model, data, {}, parameters, lambda name, _: guide[name].value)
        return Trace(guide, model, model[self.plan.words], learned)


def posterior_mean(name: str, fn: Any) -> Tensor:
    """A site's mean; for a family that has no formula for it, the mean of some draws."""
    if isinstance(base_of(fn), pyro.distributions.Delta):
        return base_of(fn).v
    try:
        return fn.mean
    except NotImplementedError:
        return fn.sample((64,)).mean(0)
