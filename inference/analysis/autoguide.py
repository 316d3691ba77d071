"""Posteriors for the sites that a story's guide leaves out."""

from contextlib import ExitStack, suppress
from dataclasses import dataclass
from typing import Any

import pyro
import pyro.distributions as dist
import torch
from torch import Tensor
from torch.distributions import Beta, Dirichlet, biject_to

from ...models import Data, SparseDirichlet, point, positive
from ...models.core.data import DOCUMENTS
from .handlers import Site
from .probe import Probe, unconstrained_shape


@dataclass(frozen=True)
class AutoSite:
    """The conjugate family for a linear site, a Gamma for a variance, and a MAP estimate for any other."""

    prototype: Site
    family: type
    start: Tensor | None

    @classmethod
    def plan(cls, probe: Probe, name: str, *, linear: bool, variance: bool) -> "AutoSite":
        site = probe.sites[name]
        if linear or isinstance(site.base, SparseDirichlet):
            return cls(site, next(f for f in (SparseDirichlet, Beta, Dirichlet) if isinstance(site.base, f)), None)
        return cls(site, dist.Gamma, None) if variance else cls(site, dist.Delta, _start(probe, site))

    def sample(self, data: Data) -> None:
        with ExitStack() as plates:
            for frame in reversed(self.prototype.plates):
                with pyro.poutine.block():  # the story's own guide may have declared this plate already
                    if frame.name == DOCUMENTS:
                        plate = data.documents_plate()
                    else:
                        plate = pyro.plate(frame.name, frame.size, dim=frame.dim)
                plates.enter_context(plate)
            pyro.sample(self.prototype.name, self._posterior(data))

    def _posterior(self, data: Data) -> Any:
        site, name = self.prototype, self.prototype.name
        batch = (*site.fn.batch_shape[:-1], data.size) if site.local else site.fn.batch_shape
        shape, event_dim = (*batch, *site.fn.event_shape), site.fn.event_dim
        if self.family is SparseDirichlet:
            start = SparseDirichlet(data.counts, 1.0).concentration
            return SparseDirichlet(data.counts, positive(f"{name}.concentration", start))
        if self.start is not None:
            return point(name, self.start.expand(shape), site.base.support, event_dim)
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


def _start(probe: Probe, site: Site) -> Tensor:
    """The corpus's frequencies for a word distribution; else the prior's median or mean, or the support's middle."""
    if site.base.support is dist.constraints.simplex and site.value.shape[-1] == probe.data.num_words:
        return probe.data.frequencies
    transform = biject_to(site.fn.support)
    start = transform(site.value.new_zeros(unconstrained_shape(transform, site.value.shape)))
    with suppress(NotImplementedError):
        if not probe.dependencies.parents[site.name] and torch.isfinite(site.fn.mean).all():
            start = site.fn.mean
            start = site.base.icdf(torch.full_like(start, 0.5))  # a vague prior's mean lies far out
    return (start.narrow(len(site.fn.batch_shape) - 1, 0, 1) if site.local else start).detach()
