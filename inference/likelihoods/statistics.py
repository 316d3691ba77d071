"""Expected counts, and the Dirichlet posteriors that they give when added to a prior."""

from functools import cached_property

import torch
from torch import Tensor

from ...models import Own, SparseDirichlet
from ...models.core.mixture import Component
from ..analysis.conjugacy import concentration_of
from ..analysis.handlers import Site
from ..svi.dirichlet import mean_log
from ..sweep.protocol import TINY


class Statistic:
    """Expected counts, which are updated in place."""

    site: str | None = None  # the conjugate site whose posterior they give
    local = False  # they belong to the batch's documents, and not to the corpus

    def __init__(self, counts: Tensor) -> None:
        self.counts = counts

    def set_counts(self, counts: Tensor, rate: float = 1) -> None:
        """Move the expected counts by `rate` towards these."""
        self.counts.copy_(counts) if rate == 1 else self.counts.lerp_(counts, rate)

    def summed(self, by_cell: Tensor) -> Tensor:
        """Return a sweep's counts as `counts` holds them."""
        return by_cell


class Shares:
    """A Dirichlet or Beta site of each document that multiplies mixture weights: documents x cells."""

    def __init__(self, site: Site) -> None:
        self.prior = concentration_of(site.base).detach()
        self.counts = self.prior.new_zeros(self.prior.shape)

    def site_counts(self) -> Tensor:
        return self.counts

    def concentration(self) -> Tensor:
        return self.prior + self.counts

    def set_concentration(self, concentration: Tensor) -> None:
        self.counts.copy_(concentration - self.prior)


class WordTable(Statistic):
    """A component's word distributions, cells x width: a Dirichlet site, or computed by the story from other sites."""

    def __init__(self, component: Component, site: Site | None) -> None:
        self.layout, self.site, self.local = component, site.name if site else None, isinstance(component, Own)
        self.sparse: SparseDirichlet | None = site.base if site and self.local else None
        self.base = self._base(component, site).clone(memory_format=torch.contiguous_format)
        self.counts = torch.zeros_like(self.base)
        self._factors: dict[bool, tuple[Tensor, Tensor]] = {}

    def _base(self, component: Component, site: Site | None) -> Tensor:
        return self.layout.by_cell((site.base.concentration if site else component.table).detach())

    def read(self, component: Component, site: Site | None) -> None:
        """Take the site's prior, or else the distributions themselves, from a trace."""
        self.base.copy_(self._base(component, site))
        self._factors.clear()

    def set_counts(self, counts: Tensor, rate: float = 1) -> None:
        super().set_counts(counts, rate)
        self._factors.clear()

    def site_counts(self) -> Tensor:
        """Return the expected counts in the shape of the story's table."""
        return self.layout.from_cells(self.counts)

    def concentration(self) -> Tensor:
        return self.layout.from_cells(self.base + self.counts)

    def set_concentration(self, concentration: Tensor) -> None:
        self.set_counts(self.layout.by_cell(concentration) - self.base)

    def log_likelihood(self, component: Component) -> Tensor:
        return (self.site_counts() * component.table.clamp_min(TINY).log()).sum()

    def factors(self, geometric: bool, leave_out: bool) -> tuple[Tensor, Tensor]:
        """Return the mean, or exp E[log], and the slope by which a collapsed step takes a token out of it."""
        if not self.site:
            return self.base, self._no_slopes
        if geometric not in self._factors:
            self._factors[geometric] = self._posterior(geometric)
        values, slopes = self._factors[geometric]
        return values, slopes if leave_out else self._no_slopes

    @cached_property
    def _no_slopes(self) -> Tensor:
        rows = len(self.base) if isinstance(self.layout, Own) else self.layout.num_rows
        return self.base.new_zeros(rows, self.layout.width)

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
