"""A story bound to its arguments and parameters, with a complete guide."""

from dataclasses import dataclass
from typing import Any

import pyro
from torch import Tensor

from ...models import Data, Learned, Story, WordMixture
from ...models.core.story import arguments_of
from ..data import Source
from .handlers import Choose, Parameters, Site, base_of
from .plan import read_structure
from .probe import run


@dataclass(frozen=True)
class Trace:
    """The guide, and the model at the guide's values."""

    guide: dict[str, Site]
    model: dict[str, Site]
    words: Site
    learned: Learned

    @property
    def mixture(self) -> WordMixture:
        return self.words.fn


class Program:
    def __init__(self, story: Story, arguments: dict[str, Any], source: Source) -> None:
        self.story, self.arguments = story, arguments
        self.structure = read_structure(story, arguments, source)
        self.parameters = Parameters()
        self._model_arguments = arguments_of(story.model, arguments)
        self._guide_arguments = arguments_of(story.guide, arguments) if story.guide else {}

    def model(self, data: Data) -> Learned:
        return self.story.model(data, **self._model_arguments)

    def guide(self, data: Data) -> None:
        if self.story.guide:
            self.story.guide(data, **self._guide_arguments)
        for site in self.structure.made:
            site.sample(data)

    def trace(self, data: Data, choose: Choose) -> Trace:
        guide = self.trace_guide(data, choose)
        model, learned = run(self.model, data, {}, self.parameters, lambda name, _: guide[name].value)
        return Trace(guide, model, model[self.structure.words], learned)

    def trace_guide(self, data: Data, choose: Choose) -> dict[str, Site]:
        return run(self.guide, data, {}, self.parameters, choose)[0]


def posterior_mean(name: str, fn: Any) -> Tensor:
    """A site's mean; for a family that has no formula for it, the mean of some draws."""
    if isinstance(base_of(fn), pyro.distributions.Delta):
        return base_of(fn).v
    try:
        return fn.mean
    except NotImplementedError:
        return fn.sample((64,)).mean(0)
