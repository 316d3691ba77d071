"""Random values for sites, at which a story can be run without drawing from its priors."""

from typing import Any

import torch
from torch import Tensor
from torch.distributions import Dirichlet, IndependentTransform, Transform, biject_to, constraints

from ...models import SparseDirichlet, StoryError
from .handlers import base_of


def random_value(name: str, fn: Any, like: Tensor, reach: float = 1) -> Tensor:
    """Return a random value well inside a site's support, as a draw from a sparse prior is not; or all classes."""
    base = base_of(fn)
    if fn.has_enumerate_support:
        return fn.enumerate_support(expand=False)
    if isinstance(base, SparseDirichlet):
        return base.normalize(uniform(base.concentration.shape, like) + 0.5)
    noise = uniform(fn.shape(), like)
    if isinstance(base, Dirichlet):
        return noise.add_(0.5).div_(noise.sum(-1, keepdim=True))
    try:
        transform = biject_to(fn.support)
    except NotImplementedError:
        raise StoryError(
            f"the site '{name}' is discrete or has no smooth support; sum it out, as WordMixture does for topics"
        ) from None
    reach = reach if base.support is constraints.real else 1
    return transform((uniform(unconstrained_shape(transform, noise.shape), like) - 0.5) * reach).detach()


def uniform(shape: torch.Size, like: Tensor) -> Tensor:
    """Return uniform noise. It is drawn on the CPU, so that a seed gives every device the same."""
    return torch.rand(shape, dtype=like.dtype, device="cpu").to(like.device)


def unconstrained_shape(transform: Transform, shape: torch.Size) -> torch.Size:
    while isinstance(transform, IndependentTransform):
        transform = transform.base_transform
    # For an elementwise transform, asking would import sympy, which takes as long as a small fit.
    return transform.inverse_shape(shape) if transform.codomain.event_dim else shape
