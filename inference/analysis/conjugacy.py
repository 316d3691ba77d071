"""Finding the sites with closed-form updates: conjugate Dirichlet and Beta sites, and variances of Normal sites."""

from dataclasses import dataclass
from typing import Any

import torch
from torch import Tensor
from torch.distributions import Beta, Dirichlet, constraints

from ...models import SparseDirichlet
from ..svi.gamma import Variance, quadratic
from .probe import Probe


@dataclass(frozen=True)
class Conjugate:
    """How a conjugate site enters the likelihood: as a component's word distributions, or as a factor of weights."""

    table_of: int | None
    # component -> the site's cell that multiplies all its weights, or None if cell k multiplies weight k
    factor_of: dict[int, int | None]


def concentration_names(fn: Any) -> tuple[str, ...] | None:
    """The arguments of a Dirichlet-like distribution; None for any other."""
    if isinstance(fn, Beta):
        return "concentration1", "concentration0"
    return ("concentration",) if isinstance(fn, Dirichlet | SparseDirichlet) else None


def concentration_of(fn: Any) -> Tensor:
    """A Beta is a Dirichlet over two cells, λ and 1 - λ."""
    return torch.stack([fn.concentration1, fn.concentration0], -1) if isinstance(fn, Beta) else fn.concentration


def cells_of(fn: Any, value: Tensor) -> Tensor:
    return torch.stack([value, 1 - value], -1) if isinstance(fn, Beta) else value


def may_be_conjugate(probe: Probe, name: str) -> bool:
    """Whether a site is a plain Dirichlet or Beta on which no other site depends."""
    site = probe.sites[name]
    plain = site.mask is None and not isinstance(site.scale, Tensor) and site.scale == 1
    return bool(concentration_names(site.base)) and plain and not probe.dependencies.children(name)


def find_variances(probe: Probe) -> dict[str, Variance]:
    found = {name: _variance(probe, name) for name in probe.values}
    return {name: variance for name, variance in found.items() if variance}


def _variance(probe: Probe, name: str) -> Variance | None:
    """Return the coefficients, if the log joint is A log σ - B / σ - C σ in this site. They are found numerically."""
    site, dependencies = probe.sites[name], probe.dependencies
    children = dependencies.children(name)
    if site.base.support not in (constraints.positive, constraints.nonnegative) or not children:
        return None
    if (
        dependencies.parents[name]
        or dependencies.in_likelihood(name)
        or any(probe.sites[n].local for n in [name, *children])
    ):
        return None
    # The test below is numerical, and a sum over thousands of other densities can pass it without having the form.
    if not all(isinstance(probe.sites[child].base, torch.distributions.Normal) for child in children):
        return None

    def at(value: Tensor, others: dict[str, Tensor]) -> Tensor:
        return quadratic(probe.rerun(others | {name: value.clone().requires_grad_()}), name)

    one, two, three = (at(torch.full_like(site.value.detach(), value), {}) for value in (1, 2, 3))
    decay = two - (one + three) / 2
    power = two - one + 3 * decay
    # The form must hold at any other values too.
    neighbours = {
        other for child in children for other in [child, *dependencies.parents[child]] if other in probe.values
    }
    others = {other: probe.another_value(other) for other in sorted(neighbours)}
    x, y = probe.another_value(name), 4 * probe.another_value(name)
    expected = (power - decay * (x + y)) * (x - y)
    noise = 1e-5 * (1 + power.abs() + decay.abs())
    if not ((at(x, others) - at(y, others) - expected).abs() <= 100 * noise).all() or (decay < -noise).any():
        return None
    decay = decay.where(decay > noise / 10, 0)
    if ((decay == 0) & (power > -1 - noise)).any():  # no proper Gamma posterior
        return None
    return Variance(power, decay, absorbing=bool((power < -1 - noise).any()))
