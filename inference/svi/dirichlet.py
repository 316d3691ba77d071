"""Dirichlet posteriors kept as prior plus expected counts, and the factors that they give a sweep."""

from typing import Any

import torch
from torch import Tensor
from torch.distributions import Beta

from ...models import Own, SparseDirichlet
from ...models.core.mixture import Component, log_rising
from ..analysis.conjugacy import concentration_of
from ..analysis.handlers import Site, base_of
from ..sweep.protocol import TINY


def placeholder(fn: Any, like: Tensor) -> Tensor:
    """An even value for a conjugate site. Traces run at it, since its own effect on the mixture is known."""
    base = base_of(fn)
    shape = base.concentration.shape if isinstance(base, SparseDirichlet) else fn.shape()
    return like.new_full((), 0.5 if isinstance(base, Beta) else 1 / shape[-1]).expand(shape)


def mean_log(concentration: Tensor, total: Tensor) -> Tensor:
    """E[log x] under a Dirichlet."""
    return concentration.digamma() - total.digamma()


def expected_log_density(prior: Tensor, posterior: Tensor, sparse: SparseDirichlet | None = None) -> Tensor:
    """E[log Dirichlet(x | prior)] for x ~ Dirichlet(posterior), one value a distribution."""
    total = sparse.total if sparse else lambda cells: cells.sum(-1)
    spread = sparse.spread if sparse else lambda totals: totals[..., None]
    cells = (prior - 1) * mean_log(posterior, spread(total(posterior))) - prior.lgamma()
    return total(cells) + total(prior).lgamma()


def log_evidence(prior: Tensor, counts: Tensor, sparse: SparseDirichlet | None, collapsed: bool) -> Tensor:
    """The log probability of expected counts with the Dirichlet summed out, one value a distribution.

    In a collapsed fit a count below 1 is the probability of one token. Taken as a fraction of one, it would make every
    distribution look smoother than it is.
    """
    total = sparse.total if sparse else lambda cells: cells.sum(-1)
    if collapsed:
        cells = counts.clamp(0, 1) * log_rising(prior, counts.clamp_min(1))
    else:
        cells = log_rising(prior, counts.clamp_min(0))
    return total(cells) - log_rising(total(prior), total(counts))


class Shares:
    """A Dirichlet or Beta site of each document that multiplies mixture weights."""

    def __init__(self, site: Site) -> None:
        self.read(site)
        self.counts = self.prior.new_zeros(self.prior.shape)

    def read(self, site: Site) -> None:
        self.prior = concentration_of(site.base).detach()

    def concentration(self) -> Tensor:
        return self.prior + self.counts


class WordTable:
    """A component's word distributions, cells x width: a Dirichlet site, or computed by the story from other sites."""

    def __init__(self, component: Component, site: Site | None) -> None:
        self.layout, self.site = component, site.name if site else None
        self.local = isinstance(component, Own)
        self.sparse: SparseDirichlet | None = site.base if site and self.local else None
        self.base = self._by_cell(component, site).clone(memory_format=torch.contiguous_format)
        self._factors: dict[tuple[bool, bool], tuple[Tensor, Tensor]] = {}
        self.counts = torch.zeros_like(self.base)

    def read(self, component: Component, site: Site | None) -> None:
        """Take the site's prior, or else the distributions themselves, from a trace."""
        self.base.copy_(self._by_cell(component, site))
        self._forget()

    def _by_cell(self, component: Component, site: Site | None) -> Tensor:
        return self.layout.by_cell((site.base.concentration if site else component.table).detach())

    def set_counts(self, counts: Tensor, rate: float = 1) -> None:
        """Move the expected counts by `rate` towards these, in place."""
        self.counts.copy_(counts) if rate == 1 else self.counts.lerp_(counts, rate)
        self._forget()

    def _forget(self) -> None:
        if self.site:  # otherwise the factor is `base` itself
            self._factors = {}

    def summed(self, by_cell: Tensor) -> Tensor:
        """A sweep's counts, as `counts` holds them."""
        return by_cell

    def log_likelihood(self, component: Component) -> Tensor:
        return (self.layout.from_cells(self.counts) * component.table.clamp_min(TINY).log()).sum()

    def concentration(self) -> Tensor:
        """Shaped like the site."""
        return self.layout.from_cells(self.base + self.counts)

    def factors(self, geometric: bool, leave_out: bool) -> tuple[Tensor, Tensor]:
        """The mean, or exp E[log], and the slope by which a collapsed step takes a token out of it."""
        if (geometric, leave_out) not in self._factors:
            values, slopes = self._posterior(geometric) if self.site else (self.base, None)
            if slopes is None or not leave_out:
                rows = len(values) if self.local else self.layout.num_rows
                slopes = values.new_zeros(rows, self.layout.width)
            self._factors[geometric, leave_out] = values, slopes
        return self._factors[geometric, leave_out]

    def _posterior(self, geometric: bool) -> tuple[Tensor, Tensor]:
        cells = self.base + self.counts
        if self.sparse:
            totals = self.sparse.total(cells[:, 0])
            spread, slopes = self.sparse.spread(totals)[:, None], 1 / totals[:, None]
            return (mean_log(cells, spread).exp() if geometric else cells / spread), slopes
        by_row = cells.view(self.layout.num_rows, -1, self.layout.width)
        totals = by_row.sum(1, keepdim=True)
        slopes = totals.reciprocal()
        values = mean_log(by_row, totals).exp_() if geometric else by_row.mul_(slopes)
        return values.view(cells.shape), slopes[:, 0]
