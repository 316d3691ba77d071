"""Fit a small story that has one latent class for each row of its data, with Pyro's own enumeration."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import pyro
import torch
from pyro.infer import TraceEnum_ELBO
from pyro.poutine.util import site_is_subsample

from ..models import Story, StoryError
from ..models.core.story import arguments_of
from .runtime import isolated

STEPS = 8
_FIRST_STEP, _GROWTH, _SHRINKAGE = 0.3, 1.2, 0.5  # the last two are Riedmiller and Braun's


def fit_enumerated(story: Story, data: Any, site: str, seed: int, steps: int = STEPS) -> np.ndarray:
    """Fit the story to `data`, and return the posterior of its enumerated `site`, as rows x classes.

    The classes are summed out of the ELBO, and the guide's parameters take Rprop steps (Riedmiller and Braun, 1993).
    These need no learning rate, whether one row informs a parameter or thousands. They are written out because
    `torch.optim` takes seconds to import.
    """
    model, guide = _bound(story.model, story, data), _bound(story.guide or (lambda data: None), story, data)
    elbo = TraceEnum_ELBO(max_plate_nesting=1)
    with isolated(seed), pyro.get_param_store().scope():
        _check(story, site, model, guide)
        free = [value for _, value in pyro.get_param_store().named_parameters()]
        sizes, signs = [torch.full_like(each, _FIRST_STEP) for each in free], [*map(torch.zeros_like, free)]
        for _ in range(steps if free else 0):
            gradients = torch.autograd.grad(elbo.differentiable_loss(model, guide), free, materialize_grads=True)
            for value, gradient, size, sign in zip(free, gradients, sizes, signs, strict=True):
                size *= torch.where(gradient * sign < 0, _SHRINKAGE, _GROWTH)
                value.data -= size * sign.copy_(gradient.sign())
        with torch.no_grad():
            posterior = elbo.compute_marginals(model, guide)[site].probs.numpy()
    if not np.isfinite(posterior).all():
        raise StoryError(f"the story '{story.name}' gives the site '{site}' probabilities that are not finite")
    return posterior


def _bound(function: Callable[..., Any], story: Story, data: Any) -> Callable[[], Any]:
    return partial(function, data, **arguments_of(function, story.defaults))


def _check(story: Story, site: str, model: Callable[[], Any], guide: Callable[[], Any]) -> None:
    """Run the story once, which also makes its parameters."""
    try:
        guided = pyro.poutine.trace(guide).get_trace()
        sites = pyro.poutine.trace(pyro.poutine.replay(model, guided)).get_trace().nodes
    except Exception as error:
        raise StoryError(f"the story '{story.name}' failed: {type(error).__name__}: {error}") from error
    if site not in sites or not (sites[site]["infer"] or {}).get("enumerate"):
        raise StoryError(f"the story '{story.name}' must enumerate a site '{site}'")
    for name, node in sites.items():
        is_latent = node["type"] == "sample" and not node["is_observed"] and not site_is_subsample(node)
        if is_latent and name not in guided and not (node["infer"] or {}).get("enumerate"):
            raise StoryError(f"the guide of the story '{story.name}' lacks the site '{name}'")
