"""Finding the sites in which a prior or a penalty is not smooth, as Laplace's is. Newton's steps would stall there."""

import torch
from torch import Tensor
from torch.distributions import Beta, Dirichlet, Exponential, Normal

from ...models import SparseDirichlet
from .probe import Probe

_SMOOTH = Beta, Dirichlet, Exponential, Normal, SparseDirichlet  # large, and not worth a look
_NEAR_ZERO = 1e-6


def find_kinks(probe: Probe) -> set[str]:
    """Return the real sites whose gradient jumps at zero, by an amount that does not shrink with the distance.

    That holds however the kink is spelled. Kinks elsewhere are left to the check at the end of a fit.
    """
    parents = probe.dependencies.parents
    unusual = [name for name in parents if not isinstance(probe.sites[name].base, _SMOOTH)]
    involved = {name for term in unusual for name in (term, *parents[term])}
    names = [name for name in probe.values if name in involved and probe.sites[name].unbounded]
    if not names:
        return set()

    def slopes(distance: float) -> tuple[Tensor, ...]:
        leaves = [(probe.values[name] * distance).detach().requires_grad_() for name in names]
        sites = probe.rerun(dict(zip(names, leaves, strict=True)))
        total = sum((sites[name].log_prob().sum() for name in unusual), 0 * leaves[0].sum())
        return torch.autograd.grad(total, leaves, materialize_grads=True)

    near, far = (
        [(a - b).abs() for a, b in zip(slopes(x), slopes(-x), strict=True)] for x in (_NEAR_ZERO, 10 * _NEAR_ZERO)
    )
    return {name for name, a, b in zip(names, near, far, strict=True) if ((a > 1e-2) & (a > b / 2)).any()}
