"""Sending the host's numbers to a GPU without waiting for it.

An ordinary copy to a card blocks until the card has finished all its work. Stories make such copies unawares:
`dist.Normal(x, 0.3)` calls `torch.tensor(0.3, device=x.device)`.
"""

from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from typing import Any

import torch
from torch import Tensor
from torch.overrides import TorchFunctionMode

_CONSTRUCTORS = {torch.tensor, torch.as_tensor, Tensor.new_tensor}


def without_waiting(device: torch.device) -> AbstractContextManager[Any]:
    """In this context, numbers are filled in on the device, and arrays go to it from pinned memory."""
    return nullcontext() if device.type in ("cpu", "mps") else _AsynchronousCopies(device)


class _AsynchronousCopies(TorchFunctionMode):
    def __init__(self, device: torch.device) -> None:
        super().__init__()
        self.device = device

    def __torch_function__(self, func: Callable[..., Any], types: Any, args: Any = (), kwargs: Any = None) -> Any:
        kwargs = kwargs or {}
        if func is Tensor.to and type(args[0]) is Tensor and args[0].is_cpu and not args[0].requires_grad:
            where = args[1] if len(args) > 1 else kwargs.get("device")
            target = where.device if isinstance(where, Tensor) else where
            if isinstance(target, torch.device | str) and torch.device(target).type == self.device.type:
                return func(self._pinned(args[0]), *args[1:], **kwargs | {"non_blocking": True})
        elif func in _CONSTRUCTORS and len(args) == 1 + (func is Tensor.new_tensor) and not _is_on_device(args[-1]):
            like = {"dtype": args[0].dtype, "device": args[0].device} if func is Tensor.new_tensor else {}
            given = like | {name: value for name, value in kwargs.items() if value is not None}
            device = torch.device(given.pop("device", None) or torch.get_default_device())
            if device.type == self.device.type and given.keys() <= {"dtype"}:
                if type(args[-1]) in (bool, int, float):
                    return torch.full((), args[-1], device=device, **given)
                return self._pinned(torch.as_tensor(args[-1], device="cpu", **given)).to(device, non_blocking=True)
        return func(*args, **kwargs)

    def _pinned(self, tensor: Tensor) -> Tensor:
        return tensor.contiguous().pin_memory() if self.device.type == "cuda" else tensor


def _is_on_device(data: Any) -> bool:
    if isinstance(data, list | tuple):
        return any(map(_is_on_device, data))
    return isinstance(data, Tensor) and not data.is_cpu
