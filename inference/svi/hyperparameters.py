"""Accelerated EM for learned priors and scales, and a measure of how far they still have to move.

They move slowly under EM, and the objective hardly shows it. So each entry's step is lengthened while it keeps its
sign, as in Rprop, and the fit does not stop while they drift.
"""

import torch
from torch import Tensor

from .engine import Engine

_GROWTH, _MOST_GAIN = 1.6, 1000
_LONGEST = 0.3  # of an accelerated step, in logs
_STEPS_LEFT = 10  # an EM step covers about this small a part of the distance that is left
_PATIENCE = 3  # steps


class Hyperparameters:
    """A view of an engine's learned priors. Their history is in its optimizer state."""

    def __init__(self, engine: Engine) -> None:
        self.engine, self._state = engine, engine.optimizer.tensor

    def values(self) -> dict[str, Tensor]:
        """Their unconstrained tensors."""
        return {name: self.engine.parameters.release(name) for name in self.engine.plan.watched}

    def after_step(self, before: dict[str, Tensor], noisy: set[str], rate: float) -> None:
        """Lengthen the step from `before` in place, except for `noisy` parameters, and record the drift."""
        now, accelerated = self.values(), {*self.engine.plan.accelerated} - noisy
        left = [self._accelerate(n, before[n], x) if n in accelerated else x - before[n] for n, x in now.items()]
        drift = self._state("drift", left[0].new_ones(_PATIENCE))
        if rate == 1:
            drift.copy_(torch.cat([drift[1:], _largest_rms(left)[None]]))
            return
        self._state("rates", drift.new_zeros(())).add_(rate)
        for name, x in now.items():
            self._state(f"travel/{name}", torch.zeros_like(x)).add_(x - before[name])

    def after_epoch(self) -> None:
        """Record the drift as the mean of an epoch's undamped steps, since single minibatches pull to and fro."""
        if travels := [self._state(f"travel/{name}", torch.zeros_like(x)) for name, x in self.values().items()]:
            rates = self._state("rates", travels[0].new_zeros(()))
            self._state("drift", rates.new_ones(_PATIENCE)).copy_(_largest_rms(travels) / rates.clamp(1e-6, 1))
            for total in *travels, rates:
                total.zero_()

    def _accelerate(self, name: str, before: Tensor, after: Tensor) -> Tensor:
        """Returns the distance that may be left."""
        step = after - before
        gain = self._state(f"gain/{name}", torch.ones_like(step))
        last = self._state(f"last/{name}", torch.zeros_like(step))
        gain.copy_(torch.where(step * last > 0, gain * _GROWTH, gain / _GROWTH**2).clamp(1, _MOST_GAIN))
        last.copy_(step)
        after.data.copy_(before + (step.abs() * gain).clamp_max(_LONGEST).maximum(step.abs()).copysign(step))
        return step * gain.clamp_min(_STEPS_LEFT)


def priors_have_settled(engine: Engine, tolerance: float) -> bool:
    """Whether learned priors have less than ten times `tolerance` left to move. This waits for the device."""
    drift = engine.optimizer.get("shared/drift")
    return drift is None or drift.max().item() < 10 * tolerance


def _largest_rms(changes: list[Tensor]) -> Tensor:
    return torch.stack([change.square().mean().sqrt() for change in changes]).max()
