"""Posteriors for the sites that a story's guide leaves out."""

from collections.abc import Container
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from typing import Any

import pyro
import pyro.distributions as dist
import torch
from torch import Tensor
from torch.distributions import Beta, Dirichlet, biject_to

from ...models import Data, SparseDirichlet, normal, point, positive
from ...models.core.data import DOCUMENTS, DocumentsPlate
from .handlers import Site
from .hierarchy import Hierarchy
from .probe import Probe
from .values import unconstrained_shape


def choose_families(
    hierarchy: Hierarchy, conjugate: Container[str], variances: Container[str], sampled: set[str], newton: set[str]
) -> dict[str, type]:
    """Return each site's family: its own if conjugate, a Gamma for a variance, and a MAP estimate for most others.

    A MAP estimate that cannot take Newton steps has no Laplace approximation either. So a site gets a distribution if
    it has a learned scale that would collapse without one, or belongs to a document under plain SVI.

    Args:
        sampled: sites that have to take gradient steps.
        newton: sites that ask for Newton steps.
    """
    probe, families = hierarchy.probe, dict[str, type]()
    plain, nested = not probe.likelihood.has_e_step, _nested_mixtures(probe, conjugate)
    for name in probe.values:
        site = probe.sites[name]
        own = next((family for family in (SparseDirichlet, Beta, Dirichlet) if isinstance(site.base, family)), None)
        if name in newton and own is not SparseDirichlet:
            families[name] = dist.Delta
        elif own and (name in conjugate or name in nested or own is SparseDirichlet or (plain and site.local)):
            families[name] = own
        elif name in variances:
            families[name] = dist.Gamma
        elif (plain and site.local) or (name in hierarchy.under_scales and (plain or name in sampled)):
            families[name] = dist.Normal
        else:
            families[name] = dist.Delta
    return families


def _nested_mixtures(probe: Probe, conjugate: Container[str]) -> set[str]:
    """Return the Dirichlet sites that are mixed with each other, where MAP estimates would divide the words wrongly.

    These are word distributions that are mixtures themselves, whose joint mode leaves one part unused; and documents'
    mixtures of mixtures under a learned prior, as in pachinko allocation, whose unused branches are far from Normal.
    """
    dependencies = probe.dependencies
    shares = {n for n in probe.values if isinstance(probe.sites[n].base, Beta | Dirichlet) and n not in conjugate}
    nests = [{name for name in term & shares if probe.sites[name].local} for term in dependencies.weights]
    nests = [nest for nest in nests if any(dependencies.parents[name] for name in nest)]
    nests += [{*term} for term in dependencies.tables if term <= shares]
    return {name for nest in nests if len(nest) > 1 for name in nest if not isinstance(probe.sites[name].base, Beta)}


@dataclass(frozen=True)
class AutoSite:
    """One site of the guide that was made for a story."""

    prototype: Site
    family: type
    start: Tensor  # a value, or a Dirichlet's concentration

    @classmethod
    def plan(cls, probe: Probe, name: str, family: type) -> "AutoSite":
        site, data = probe.sites[name], probe.data
        if family in (dist.Delta, dist.Normal):
            return cls(site, family, _start(probe, site))
        if site.value.shape[-1:] != (data.num_words,) or site.local or not probe.likelihood.has_e_step:
            return cls(site, family, data.full((), 1))
        # From flat word distributions, noisy gradients would decide which of them takes the common words.
        tokens = data.lengths.mean() * data.num_documents / site.value[..., 0].numel()
        return cls(site, family, 1 / data.num_words + data.frequencies * tokens)

    def sample(self, data: Data) -> Tensor:
        with ExitStack() as plates:
            for frame in reversed(self.prototype.plates):
                with pyro.poutine.block():  # the story's own guide may have declared this plate already
                    if frame.name == DOCUMENTS:
                        plate: pyro.plate = DocumentsPlate(data)
                    else:
                        plate = pyro.plate(frame.name, frame.size, dim=frame.dim)
                plates.enter_context(plate)
            return pyro.sample(self.prototype.name, self._posterior(data))

    def _posterior(self, data: Data) -> Any:
        site, name = self.prototype, self.prototype.name
        batch = (*site.fn.batch_shape[site.has_class_dim : -1], data.size) if site.local else site.fn.batch_shape
        shape, event_dim = (*batch, *site.fn.event_shape), site.fn.event_dim
        if self.family is SparseDirichlet:
            start = SparseDirichlet(data.counts, 1.0).concentration
            return SparseDirichlet(data.counts, positive(f"{name}.concentration", start))
        if self.family in (dist.Delta, dist.Normal):
            make = normal if self.family is dist.Normal else point
            return make(name, self.start.expand(shape), site.base.support, event_dim)
        if self.family is Dirichlet:
            return dist.Dirichlet(positive(f"{name}.concentration", self.start.expand(shape))).to_event(event_dim - 1)
        one = data.full((), 1).expand(shape)
        if self.family is Beta:
            beta = dist.Beta(positive(f"{name}.concentration1", one), positive(f"{name}.concentration0", one))
            return beta.to_event(event_dim)
        gamma = dist.Gamma(positive(f"{name}.shape", one + 1, above=1), positive(f"{name}.rate", one))
        return gamma.to_event(event_dim)


def _start(probe: Probe, site: Site) -> Tensor:
    """Return the corpus's frequencies for words; else the prior's median or mean, or the middle of its support."""
    if site.base.support is dist.constraints.simplex and site.value.shape[-1] == probe.data.num_words:
        return probe.data.frequencies
    transform = biject_to(site.fn.support)
    start = transform(site.value.new_zeros(unconstrained_shape(transform, site.value.shape)))
    with suppress(NotImplementedError):
        if not probe.dependencies.parents[site.name] and not site.has_class_dim and torch.isfinite(site.fn.mean).all():
            start = site.fn.mean
            start = site.base.icdf(torch.full_like(start, 0.5))  # a vague prior's mean lies far out
    if site.unbounded and not site.local:  # a product of zeros is a saddle point
        start = start + site.value / 5
    return (start.narrow(start.dim() - site.fn.event_dim - 1, 0, 1) if site.local else start).detach()
