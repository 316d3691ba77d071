"""A story bound to its arguments and parameters, with a complete guide."""

from contextlib import nullcontext
from dataclasses import replace
from typing import Any

import pyro
import torch
from torch import Tensor

from ..models import Data, Learned, Story, StoryError
from ..models.core.story import arguments_of
from .analysis.additive import Deferring
from .analysis.handlers import Choose, Parameters, Trace, base_of, run
from .analysis.modules import placed_on, runnable
from .analysis.planner import plan_inference
from .data import Batcher
from .likelihoods import LIKELIHOODS


class Program:
    """A model and a guide that take only data, the plan for fitting them, and their parameters."""

    def __init__(
        self, story: Story, arguments: dict[str, Any], batcher: Batcher, demoted: frozenset[str] = frozenset()
    ) -> None:
        self.story, self.arguments, self._device = story, arguments, batcher.device
        with torch.random.fork_rng([]):  # so that a seed gives the same first topics, however the story is written
            self.plan = plan_inference(story, self.bind({}), batcher, LIKELIHOODS, demoted)
        self.parameters = Parameters(modules=self.plan.uses_modules)
        self.hidden: frozenset[str] = frozenset()  # responses whose values are not to count
        self._guide = runnable(story.guide) if story.guide else None

    def bind(self, side_data: dict[str, Any]) -> dict[str, Any]:
        """Call the story with these values in place of its arguments' own. Returns them all, on the fit's device."""
        given = self.arguments | side_data
        placed = {name: placed_on(self._device, x) if type(x) is Tensor else x for name, x in given.items()}
        self._model_arguments = arguments_of(self.story.model, placed)
        self._guide_arguments = arguments_of(self.story.guide, placed) if self.story.guide else {}
        return placed

    def model(self, data: Data) -> Learned:
        with Deferring(data.num_words) if self.plan.defers else nullcontext():
            return self.story.model(data, **self._model_arguments)

    def guide(self, data: Data) -> None:
        if self._guide:
            self._guide(data, **self._guide_arguments)
        for site in self.plan.made:
            site.sample(data)

    def trace(self, data: Data, choose: Choose, parameters: Parameters | None = None, training: bool = False) -> Trace:
        """Run the guide with the values that `choose` picks, and replay the model on them."""
        parameters = parameters or self.parameters
        guide = run(self.guide, data, {}, parameters, choose, training=training)[0]
        values = {name: site.value for name, site in guide.items()}
        return replace(self.replay(data, values, parameters, training), guide=guide)

    def replay(self, data: Data, values: dict[str, Tensor], parameters: Parameters, training: bool = False) -> Trace:
        """Run the model alone at these values. A site without one is enumerated, or else at its prior's mean."""

        def choose(name: str, fn: Any) -> Tensor:
            if name in values:
                return values[name]
            mean = fn.enumerate_support(expand=False) if fn.has_enumerate_support else posterior_mean(name, fn)
            return mean if fn.has_enumerate_support or mean.isfinite().all() else fn.sample()

        model, learned = run(self.model, data, {}, parameters, choose, training=training)
        model |= {name: replace(model[name], mask=False) for name in self.hidden}
        words = model[self.plan.words]
        by_class = {n: s for n, s in model.items() if self.plan.latent_class and s.has_class_dim and s is not words}
        model |= {name: replace(site, mask=False) for name, site in by_class.items()}
        return Trace({}, model, words, learned, by_class)

    def check_batches(self, what: str) -> None:
        """Raise unless the guide can serve other documents than the whole training corpus."""
        if self.plan.joint_site:
            raise StoryError(
                f"the guide's site '{self.plan.joint_site}' spans all documents at once, so it cannot serve {what}; "
                "use AutoNormal, or hide the documents' sites from the autoguide with pyro.poutine.block"
            )


def posterior_mean(name: str, fn: Any) -> Tensor:
    """Return a site's mean; for a family that has no formula for it, the mean of some draws."""
    if isinstance(base_of(fn), pyro.distributions.Delta):
        return base_of(fn).v
    try:
        return fn.mean
    except NotImplementedError:
        return fn.sample((64,)).to(torch.get_default_dtype()).mean(0)
