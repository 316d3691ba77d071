"""Adam on a sampled objective, written out because the first step of torch.optim takes seconds of imports."""

from collections.abc import Callable

import torch
from torch import Tensor

from .curvature import Reduce

_STEPS = 10  # in one step of the fit
_RATE, NETWORK_RATE = 0.2, 0.01  # at the start; a network's weights are small, and many act at once


def adam_steps(
    objective: Callable[[], Tensor],
    parameters: dict[str, Tensor],
    state: Callable[[str, Tensor], Tensor],
    reduce: Reduce,
    networks: frozenset[str],
) -> Tensor:
    """Ascend. `state(key, start)` keeps the moments. Returns a number that is finite only if all went well."""
    first, free = next(iter(parameters)), list(parameters.values())
    taken, flag = state(f"steps/{first}", free[0].new_zeros(())), free[0].new_zeros(())
    for _ in range(_STEPS):
        value = objective()
        gradients = reduce(torch.autograd.grad(value, free, materialize_grads=True))
        flag = flag + 0 * sum(gradient.sum() for gradient in gradients)
        taken.add_(1)
        for (name, tensor), gradient in zip(parameters.items(), gradients, strict=True):
            mean = state(f"mean/{name}", torch.zeros_like(gradient)).lerp_(gradient, 0.1)
            square = state(f"square/{name}", torch.zeros_like(gradient)).lerp_(gradient.square(), 0.01)
            size = NETWORK_RATE / (1 + taken / 500) if name in networks else _RATE / (1 + taken / 50)
            move = size / (1 - 0.9**taken) * mean / ((square / (1 - 0.99**taken)).sqrt() + 1e-8)
            # A bad step would spoil every parameter, and hide the site at fault.
            tensor.data.add_(move.where(flag.isfinite(), 0))
    return value.detach() + flag
