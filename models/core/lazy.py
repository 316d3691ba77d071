"""Tensors that are too large to build unless something asks for all their numbers."""

from collections.abc import Callable, Sequence
from functools import cached_property
from typing import Any, Self

import torch
from torch import Tensor

_DESCRIBING = {Tensor.dim, Tensor.size, Tensor.numel, Tensor.__len__, Tensor.is_floating_point} | {
    getattr(Tensor, name).__get__ for name in ("shape", "ndim", "dtype", "device")
}


class LazyTensor(Tensor):
    """Has a shape, a dtype and a device. Any other use as a tensor gets `dense`, which is built once."""

    parts: tuple[Tensor, ...] = ()  # the tensors with gradients that it is computed from

    @classmethod
    def shaped(cls, shape: tuple[int, ...], like: Tensor) -> Self:
        return like.detach().new_full((), torch.nan).expand(shape).as_subclass(cls)

    @cached_property
    def dense(self) -> Tensor:
        raise NotImplementedError

    def at(self, index: Sequence[Tensor]) -> Tensor:
        """Single numbers, by one index for each dimension."""
        return self.dense[tuple(index)]

    @classmethod
    def __torch_function__(cls, func: Callable[..., Any], types: Any, args: Any = (), kwargs: Any = None) -> Any:
        if func in _DESCRIBING:
            return super().__torch_function__(func, types, args, kwargs)
        return func(*replaced(args, _dense), **replaced(kwargs or {}, _dense))


def _dense(tensor: Tensor) -> Tensor:
    return tensor.dense if isinstance(tensor, LazyTensor) else tensor


def replaced(arguments: Any, change: Callable[[Tensor], Tensor]) -> Any:
    """A function's arguments, with `change` applied to every tensor among them."""
    if isinstance(arguments, Tensor):
        return change(arguments)
    if type(arguments) in (list, tuple):
        return type(arguments)(replaced(item, change) for item in arguments)
    if type(arguments) is dict:
        return {name: replaced(item, change) for name, item in arguments.items()}
    return arguments
