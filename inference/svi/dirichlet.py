"""Expectations under Dirichlet distributions, for the sites that are conjugate to the words."""

from typing import Any

from torch import Tensor
from torch.distributions import Beta

from ...models import SparseDirichlet
from ...models.core.mixture import log_rising
from ..analysis.handlers import base_of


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
