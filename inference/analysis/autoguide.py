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
from .values import unconstrained_shape, uniform


def choose_families(
    hierarchy: Hierarchy, conjugate_sites: Container[str], variances: Container[str], forced: dict[str, str]
) -> dict[str, type]:
    """The conjugate family for a conjugate site, a Gamma for a variance, and a MAP estimate for most others.

    A MAP estimate that cannot take Newton steps has no Laplace approximation either. So a site gets a Normal if it has
    a learned scale that would collapse without one, or belongs to a document under plain SVI.
    """
    probe, families = hierarchy.probe, dict[str, type]()
    governed = {name for names in hierarchy.governed.values() for name in names}
    rough = probe.kinked() | {name for name, update in forced.items() if update == "gradient"}
    for name in probe.values:
        site, plain = probe.sites[name], not probe.likelihood.has_e_step
        conjugate = next(
            (family for family in (SparseDirichlet, Beta, Dirichlet) if isinstance(site.base, family)), None
        )
        if forced.get(name) == "newton" and conjugate is not SparseDirichlet:
            families[name] = dist.Delta
        elif conjugate and (name in conjugate_sites or conjugate is SparseDirichlet or (plain and site.local)):
            families[name] = conjugate
        elif name in variances:
            families[name] = dist.Gamma
        else:
            needs_spread = (plain and site.local) or (name in governed and (plain or name in rough))
            families[name] = dist.Normal if needs_spread else dist.Delta
    return families


@dataclass(frozen=True)
class AutoSite:
    """One site of the guide that was made for a story."""

    prototype: Site
    family: type
    start: Tensor | None

    @classmethod
    def plan(cls, probe: Probe, name: str, family: type) -> "AutoSite":
        site = probe.sites[name]
        return cls(site, family, _start(probe, site) if family in (dist.Delta, dist.Normal) else None)

    def sample(self, data: Data) -> None:
        with ExitStack() as plates:
            for frame in reversed(self.prototype.plates):
                with pyro.poutine.block():  # the story's own guide may have declared this plate already
                    if frame.name == DOCUMENTS:
                        plate: pyro.plate = DocumentsPlate(data)
                    else:
                        plate = pyro.plate(frame.name, frame.size, dim=frame.dim)
                plates.enter_context(plate)
            pyro.sample(self.prototype.name, self._posterior(data))

    def _posterior(self, data: Data) -> Any:
        site, name = self.prototype, self.prototype.name
        batch = (*site.fn.batch_shape[site.has_class_dim : -1], data.size) if site.local else site.fn.batch_shape
        shape, event_dim = (*batch, *site.fn.event_shape), site.fn.event_dim
        if self.family is SparseDirichlet:
            start = SparseDirichlet(data.counts, 1.0).concentration
            return SparseDirichlet(data.counts, positive(f"{name}.concentration", start))
        if self.start is not None:
            make = normal if self.family is dist.Normal else point
            return make(name, self.start.expand(shape), site.base.support, event_dim)
        one = data.full((), 1).expand(shape)
        if self.family is Dirichlet:
            return dist.Dirichlet(positive(f"{name}.concentration", one)).to_event(event_dim - 1)
        if self.family is Beta:
            return dist.Beta(positive(f"{name}.concentration1", one), positive(f"{name}.concentration0", one)).to_event(
                event_dim
            )
        return dist.Gamma(positive(f"{name}.shape", one + 1, above=1), positive(f"{name}.rate", one)).to_event(
            event_dim
        )


def _is_matrix_of_priors(probe: Probe, site: Site) -> bool:
    """Whether a bounded matrix sets the priors of documents' latent sites, and nothing else."""
    children = [probe.sites[name] for name in probe.dependencies.children(site.name)]
    is_prior = bool(children) and all(child.local and not child.observed for child in children)
    return is_prior and site.value.dim() > 1 and not (site.unbounded or site.local)


def _start(probe: Probe, site: Site) -> Tensor:
    """The corpus's frequencies for a word distribution; else the prior's median or mean, or the support's middle."""
    if site.base.support is dist.constraints.simplex and site.value.shape[-1] == probe.data.num_words:
        noise = 1 if probe.likelihood.has_e_step else uniform(site.value.shape, site.value) + 0.1  # unlike topics
        start = probe.data.frequencies * noise
        return start if probe.likelihood.has_e_step else start / start.sum(-1, keepdim=True)
    transform = biject_to(site.fn.support)
    start = transform(site.value.new_zeros(unconstrained_shape(transform, site.value.shape)))
    with suppress(NotImplementedError):
        if not probe.dependencies.parents[site.name] and not site.has_class_dim and torch.isfinite(site.fn.mean).all():
            start = site.fn.mean
            start = site.base.icdf(torch.full_like(start, 0.5))  # a vague prior's mean lies far out
    if site.unbounded and not site.local and (not probe.likelihood.has_e_step or site.name in probe.factors):
        start = start + (uniform(site.value.shape, start) - 0.5) / 5  # a product of zeros is a saddle point
    elif _is_matrix_of_priors(probe, site):  # rows that start equal may stay so, as two super-topics would
        start = transform(transform.inv(start) + 1.6 * (uniform(transform.inv(start).shape, start) - 0.5))
    return (start.narrow(start.dim() - site.fn.event_dim - 1, 0, 1) if site.local else start).detach()
