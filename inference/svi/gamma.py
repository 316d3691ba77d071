"""The Gamma posterior over a variance σ.

The story's log joint must depend on σ as  power · log σ - pull / σ - decay · σ.  An exponential, Gamma or
Jeffreys prior with Normal children does. The three coefficients are read from gradients of the story's own trace.
Only `pull` (η² / 2) may change as other sites move, so those sites need only E[1/σ].
"""

from dataclasses import dataclass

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

    def pull(self, sites: dict[str, Site], name: str) -> Tensor:
        value = sites[name].value.detach()
        return quadratic(sites, name) - (self.power - self.decay * value) * value

    def best_gamma(self, pull: Tensor, shape: Tensor, rounds: int = 2) -> tuple[Tensor, Tensor]:
        """The shape and rate that maximise the bound, by a fixed-point iteration that starts from `shape`.

        With u = pull · E[1/σ] and c = power + 1, the bound is stationary where
        u (u + c) = pull · decay · a / (a - 1)  and  (a - c)(a - 1) = u / (a ψ'(a) - 1).
        """
        pull, c = pull.clamp_min(_LEAST_PULL), self.power + 1
        least, gap, product = c.clamp_min(1), (c - 1).abs(), pull * self.decay
        size, negative = c.abs(), (-c).clamp_min(0)

        def solve_u(a: Tensor) -> Tensor:
            return negative + _positive_root(size, product * a / (a - 1))

        excess = (shape - least).clamp_min(_LEAST_EXCESS)
        for _ in range(rounds):
            a = least + excess
            target = _positive_root(gap, solve_u(a) / (a * a.polygamma(1) - 1).maximum(0.5 / a))
            excess = (excess * target).sqrt().clamp_min(_LEAST_EXCESS)  # halfway in logs, or it would oscillate
        a = least + excess
        return a, (a - 1) * solve_u(a) / pull

    def correction(self, gamma: torch.distributions.Gamma) -> Tensor:
        """What the ELBO has beyond the log joint at `plug_in`."""
        shape, at = gamma.concentration, plug_in(gamma)
        digamma, log_rate = shape.digamma(), gamma.rate.log()
        entropy = shape - log_rate + shape.lgamma() + (1 - shape) * digamma  # torch's would repeat the digamma
        return (self.power * (digamma - log_rate - at.log()) - self.decay * (gamma.mean - at) + entropy).sum()


def plug_in(gamma: torch.distributions.Gamma) -> Tensor:
    """1 / E[1/σ]: at this value the log joint depends on the other sites just as the ELBO does."""
    return (gamma.concentration - 1).clamp_min(_LEAST_EXCESS / 2) / gamma.rate


def quadratic(sites: dict[str, Site], name: str) -> Tensor:
    """σ² times the log joint's slope: pull + power · σ - decay · σ²."""
    value = sites[name].value
    log_joint = [site.log_prob().sum() for site in sites.values() if any(t.requires_grad for t in site.tensors())]
    return torch.autograd.grad(log_joint, value)[0] * value.detach().square()


def _positive_root(b: Tensor, c: Tensor) -> Tensor:
    """x ≥ 0 with x (x + b) = c, for b ≥ 0, free of cancellation."""
    return 2 * c / (b + (b * b + 4 * c).sqrt())
