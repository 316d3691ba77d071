"""The Gamma posterior over a variance σ.

The story's log joint must depend on σ as  power · log σ - pull / σ - decay · σ.  An exponential, Gamma or
Jeffreys prior with Normal children does. The three coefficients are read from gradients of the story's own trace.
Only `pull` (η² / 2) may change as other sites move, so those sites need only E[1/σ].
"""

from dataclasses import dataclass
from functools import cached_property

import torch
from torch import Tensor

from ..analysis.handlers import Site

_LEAST_PULL = 5e-7  # as if |η| were at least 0.001, so that a deviation can leave zero again
_LEAST_EXCESS = 1e-4  # of the shape over 1, which single precision must resolve


@dataclass(frozen=True)
class Variance:
    power: Tensor
    decay: Tensor
    absorbing: bool  # nothing in the prior pushes σ away from zero, so a deviation that starts there stays
    child: str | None = None  # its one child, if that is Normal(constant, √σ) entry by entry

    def pull(self, sites: dict[str, Site], name: str) -> Tensor:
        """Return the log joint's coefficient of -1/σ, as the update takes it. σ must require a gradient in `sites`."""
        log_joint = [site.log_prob().sum() for site in sites.values() if any(t.requires_grad for t in site.tensors())]
        (slope,), value = torch.autograd.grad(log_joint, sites[name].value), sites[name].value.detach()
        return (slope * value.square() - (self.power - self.decay * value) * value).clamp_min(_LEAST_PULL)

    def best_gamma(self, pull: Tensor, shape: Tensor, rounds: int = 2) -> tuple[Tensor, Tensor]:
        """The shape and rate that maximise the bound, by a fixed-point iteration that starts from `shape`.

        With u = pull · E[1/σ] and c = power + 1, the bound is stationary where
        u (u + c) = pull · decay · a / (a - 1)  and  (a - c)(a - 1) = u / (a ψ'(a) - 1).
        """
        least, least_less_one, negative, half_size, half_gap = self._constants
        pull = pull.clamp_min(_LEAST_PULL)
        product = pull * self.decay

        def solve_u(a_less_one: Tensor) -> Tensor:
            return _positive_root(*half_size, product.addcdiv(product, a_less_one)).add_(negative)

        excess = (shape - least).clamp_min_(_LEAST_EXCESS)
        for _ in range(rounds):
            a = least + excess
            slope = a.polygamma(1).mul_(a).sub_(1).maximum(0.5 / a)
            target = _positive_root(*half_gap, solve_u(least_less_one + excess).div_(slope))
            excess = target.mul_(excess).sqrt_().clamp_min_(_LEAST_EXCESS)  # halfway in logs, or it would oscillate
        a = least + excess
        a_less_one = a - 1
        return a, solve_u(a_less_one).mul_(a_less_one).div_(pull)

    @cached_property
    def _constants(self) -> tuple[Tensor, Tensor, Tensor, tuple[Tensor, Tensor], tuple[Tensor, Tensor]]:
        c = self.power + 1
        least, size, gap = c.clamp_min(1), c.abs() / 2, self.power.abs() / 2
        return least, least - 1, (-c).clamp_min(0), (size, size.square()), (gap, gap.square())

    def bound(self, shape: Tensor, rate: Tensor) -> Tensor:
        """For each entry, E[power · log σ - decay · σ] plus the entropy of Gamma(shape, rate)."""
        c = self.power + 1
        terms = shape.lgamma().add_(shape).addcmul_(c - shape, shape.digamma())
        return terms.addcmul_(c, rate.log(), value=-1).addcmul_(self.decay, shape / rate, value=-1)

    def correction(self, gamma: torch.distributions.Gamma) -> Tensor:
        """What the ELBO has beyond the log joint at `plug_in`."""
        at = plug_in(gamma)
        return (self.bound(gamma.concentration, gamma.rate) - self.power * at.log() + self.decay * at).sum()


def mean_precision(shape: Tensor, rate: Tensor) -> Tensor:
    """E[1/σ] under a Gamma."""
    return rate / (shape - 1).clamp_min(_LEAST_EXCESS / 2)


def plug_in(gamma: torch.distributions.Gamma) -> Tensor:
    """1 / E[1/σ]: at this value the log joint depends on the other sites just as the ELBO does."""
    return mean_precision(gamma.concentration, gamma.rate).reciprocal()


def _positive_root(half: Tensor, half_squared: Tensor, c: Tensor) -> Tensor:
    """x ≥ 0 with x (x + 2 · half) = c, for half ≥ 0, free of cancellation."""
    return c / (half_squared + c).sqrt_().add_(half)
