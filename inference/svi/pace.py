"""Learned priors move slowly, while the objective hardly shows it. So they are hurried, and watched."""

from collections.abc import Callable, Container

import torch
from torch import Tensor

State = Callable[[str, Tensor], Tensor]  # a tensor that lasts between steps, from its key and its start

_GROWTH, _MOST_GAIN = 1.6, 1000
_LONGEST = 0.3  # of a hurried step, in logs
_FORESIGHT = 10  # an EM step covers about this small a part of the way that is left
_PATIENCE = 3  # steps


def watch(
    before: dict[str, Tensor], now: dict[str, Tensor], hurried: Container[str], rate: float, state: State
) -> None:
    """After a step: lengthen it for the `hurried` parameters, in place, and note how far all may still have to go."""
    left = [_hurry(name, before[name], x, state) if name in hurried else x - before[name] for name, x in now.items()]
    drift = state("drift", left[0].new_ones(_PATIENCE))
    if rate == 1:
        drift.copy_(torch.cat([drift[1:], _size_of(left)[None]]))
        return
    state("rates", drift.new_zeros(())).add_(rate)
    for name, x in now.items():
        state(f"travel/{name}", torch.zeros_like(x)).add_(x - before[name])


def end_pass(now: dict[str, Tensor], state: State) -> None:
    """Minibatches pull to and fro, and ever less far. What counts is the mean of a pass's undamped steps."""
    travels = [state(f"travel/{name}", torch.zeros_like(x)) for name, x in now.items()]
    rates = state("rates", travels[0].new_zeros(()))
    state("drift", rates.new_ones(_PATIENCE)).copy_(_size_of(travels) / rates.clamp(1e-6, 1))
    for total in *travels, rates:
        total.zero_()


def _hurry(name: str, before: Tensor, after: Tensor, state: State) -> Tensor:
    """Lengthen an EM step, the more the longer it has kept its direction. Returns the way that may be left."""
    step = after - before
    gain, last = state(f"gain/{name}", torch.ones_like(step)), state(f"last/{name}", torch.zeros_like(step))
    gain.copy_(torch.where(step * last > 0, gain * _GROWTH, gain / _GROWTH**2).clamp(1, _MOST_GAIN))
    last.copy_(step)
    after.copy_(before + (step.abs() * gain).clamp_max(_LONGEST).maximum(step.abs()).copysign(step))
    return step * gain.clamp_min(_FORESIGHT)


def _size_of(changes: list[Tensor]) -> Tensor:
    """The largest root mean square."""
    return torch.stack([change.square().mean().sqrt() for change in changes]).max()
