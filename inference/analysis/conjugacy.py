"""Finding the sites with closed-form updates: conjugate Dirichlet and Beta sites, and variances of Normal sites."""

from dataclasses import dataclass
from typing import Any

import torch
from torch import Tensor
from torch.distributions import Beta, Dirichlet, constraints

from ...models import SparseDirichlet
from ..svi.gamma import Variance
from .handlers import Site
from .probe import Probe


@dataclass(frozen=True)
class Conjugate:
    """How a conjugate site enters the likelihood: as a component's word distributions, or as a factor of weights."""

    table_of: int | None
    # component -> the site's cell that multiplies all its weights, or None if cell k multiplies weight k
    factor_of: dict[int, int | None]


def concentration_names(fn: Any) -> tuple[str, ...] | None:
    """Return the names of a Dirichlet's or Beta's arguments; None for any other distribution."""
    if isinstance(fn, Beta):
        return "concentration1", "concentration0"
    return ("concentration",) if isinstance(fn, Dirichlet | SparseDirichlet) else None


def concentration_of(fn: Any) -> Tensor:
    """Return the concentration, with a Beta as a Dirichlet over two cells, λ and 1 - λ."""
    return torch.stack([fn.concentration1, fn.concentration0], -1) if isinstance(fn, Beta) else fn.concentration


def cells_of(fn: Any, value: Tensor) -> Tensor:
    return torch.stack([value, 1 - value], -1) if isinstance(fn, Beta) else value


def may_be_conjugate(probe: Probe, name: str) -> bool:
    """Whether a site is a plain Dirichlet or Beta on which no other site depends."""
    site = probe.sites[name]
    return bool(concentration_names(site.base)) and site.is_plain and not probe.dependencies.children(name)


def find_variances(probe: Probe) -> dict[str, Variance]:
    found = {name: _variance(probe, name) for name in probe.values}
    return {name: variance for name, variance in found.items() if variance}


def _variance(probe: Probe, name: str) -> Variance | None:
    """Return the coefficients, if the log joint is A log σ - B / σ - C σ in this site. They are read twice."""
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

    neighbours = {n for child in children for n in [child, *dependencies.parents[child]] if n in probe.values}
    elsewhere = probe.rerun(
        {n: (probe.another_value(n) * (4 if n == name else 1)).requires_grad_(n == name) for n in sorted(neighbours)}
    )
    (power, decay), again = (_coefficients([sites[n] for n in (name, *children)]) for sites in (probe.sites, elsewhere))
    noise = 1e-5 * (1 + power.abs() + decay.abs())
    if not ((again[0] - power).abs() + (again[1] - decay).abs() <= 100 * noise).all() or (decay < -noise).any():
        return None
    decay = decay.where(decay > noise / 10, 0)
    if ((decay == 0) & (power > -1 - noise)).any():  # no proper Gamma posterior
        return None
    child = probe.sites[children[0]]
    is_sole = len(children) == 1 and dependencies.parents[child.name] == {name} and child.is_plain
    is_sole = is_sole and child.value.shape == site.value.shape and torch.allclose(child.base.scale**2, site.value)
    return Variance(power, decay, bool((power < -1 - noise).any()), child.name if is_sole else None)


def _coefficients(sites: list[Site]) -> tuple[Tensor, Tensor]:
    """Return A and C from the derivatives of σ² ∂L/∂σ = B + A σ - C σ², where σ is the first site's value."""
    value = sites[0].value

    def derivative(of: Tensor) -> Tensor:
        return torch.autograd.grad(of.sum() + 0 * value.sum(), value, create_graph=True)[0]

    slope = derivative(derivative(torch.stack([site.log_prob().sum() for site in sites])) * value.square())
    bend = derivative(slope)
    return (slope - bend * value).detach(), -bend.detach() / 2
