"""Helpers that keep a guide to one line a site."""

from collections.abc import Sequence

import pyro
import pyro.distributions as dist
import torch
from pyro.distributions import constraints
from torch import Tensor
from torch.distributions import biject_to


class _Point(dist.Delta):
    """A Delta that remembers where its value can go, so that this can be checked against the model."""

    def __init__(self, value: Tensor, log_density: Tensor, event_dim: int, support: constraints.Constraint) -> None:
        super().__init__(value, log_density, event_dim)
        self.range = support

    def expand(self, batch_shape: Sequence[int], _instance: None = None) -> "_Point":
        value = self.v.expand(*batch_shape, *self.event_shape)
        return _Point(value, self.log_density.expand(batch_shape), self.event_dim, self.range)


def positive(name: str, start: Tensor, above: float = 0.0) -> Tensor:
    """A variational parameter that stays greater than `above`."""
    return pyro.param(name, start, constraint=constraints.greater_than(above) if above else constraints.positive)


def normal(
    site: str, start: Tensor, support: constraints.Constraint = constraints.real, event_dim: int = 1
) -> dist.TorchDistribution:
    """A posterior for `site` that is Normal in unconstrained coordinates, with independent entries."""
    transform = biject_to(support)
    loc = pyro.param(f"{site}.loc", lambda: transform.inv(start))
    scale = positive(f"{site}.scale", torch.full_like(loc, 0.1))
    if support is constraints.real:
        return dist.Normal(loc, scale).to_event(event_dim)
    if support is constraints.positive:  # its mean has a formula
        return dist.LogNormal(loc, scale).to_event(event_dim)
    return dist.TransformedDistribution(dist.Normal(loc, scale).to_event(event_dim), [transform.with_cache()])


def point(
    site: str, start: Tensor, support: constraints.Constraint = constraints.real, event_dim: int = 1
) -> dist.Delta:
    """A MAP estimate for `site`, taken in unconstrained coordinates (softmax ones on the simplex).

    The change of variables goes into the Delta's density. Without it a Dirichlet(0.1) prior
    has no mode: its density is unbounded at the simplex's edge.
    """
    if support is constraints.simplex:
        logits = pyro.param(f"{site}.logits", lambda: start.log())
        value, log_jacobian = logits.softmax(-1), logits.log_softmax(-1)
    elif support is constraints.real:
        return dist.Delta(pyro.param(f"{site}.point", start), start.new_zeros(_batch(start, event_dim)), event_dim)
    else:
        transform = biject_to(support)
        free = pyro.param(f"{site}.unconstrained", lambda: transform.inv(start))
        value = transform(free)
        log_jacobian = transform.log_abs_det_jacobian(free, value)
    return _Point(value, -log_jacobian.reshape(*_batch(value, event_dim), -1).sum(-1), event_dim, support)


def _batch(value: Tensor, event_dim: int) -> tuple[int, ...]:
    return tuple(value.shape[: value.dim() - event_dim])
