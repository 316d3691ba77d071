"""Torch modules and Pyro's autoguides in a story. A fit trains its own copies of their numbers."""

import threading
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from typing import Any

import torch
from pyro.infer.autoguide import AutoGuide
from pyro.nn import PyroModule
from pyro.poutine.messenger import Messenger
from torch import Tensor, nn
from torch.nn.modules.module import register_module_forward_pre_hook
from torch.overrides import TorchFunctionMode

from ...models import Data, StoryError
from ...models.core.data import DOCUMENTS
from ...models.core.lazy import replaced
from ..internals import asks_for_identity, copy_autoguide, module_local_parameters, unlink

BUFFER = "buffer:"  # begins the name of one


def placed_on(device: torch.device, tensor: Tensor) -> Tensor:
    """Return a user's tensor on a fit's device, and in its precision."""
    return tensor.to(device, torch.get_default_dtype() if tensor.is_floating_point() else tensor.dtype)


class Modules:
    """Which of a fit's tensors stands for which parameter or buffer of the story's modules."""

    def __init__(self) -> None:
        self.seen = False  # whether the story has any
        self.originals: dict[str, nn.Parameter] = {}
        self.buffers: dict[str, Tensor] = {}
        self._names: dict[int, str] = {}  # by the id of a parameter or buffer
        self._called: list[nn.Module] = []  # those with buffers, which are named by this order
        self._device = torch.device("cpu")

    def name_of(self, original: nn.Parameter, name: str) -> str:
        """Return a parameter's name. One that two modules share keeps its first."""
        return self._names.get(id(original), name)

    def register(self, original: nn.Parameter, name: str) -> None:
        self._names.pop(id(self.originals.get(name)), None)
        self.originals[name], self._names[id(original)], self.seen = original, name, True

    def placed(self, tensor: Tensor) -> Tensor:
        return placed_on(self._device, tensor)

    @contextmanager
    def standing_in(self, value_of: Callable[[str], Tensor], device: torch.device, training: bool) -> Iterator[None]:
        """Give every torch function the fit's tensors in place of the modules' own."""
        self._device, thread = device, threading.get_ident()

        def stand_in(tensor: Tensor) -> Tensor:
            if name := self._names.get(id(tensor)):
                return self.buffers[name] if name.startswith(BUFFER) else value_of(name)
            return self.placed(tensor.detach()) if type(tensor) is nn.Parameter else tensor  # frozen, as in Pyro

        def before_forward(module: nn.Module, _: Any) -> None:
            if threading.get_ident() == thread:
                self._meet(module)
                if module.training and not training:
                    module.training = False
                    undo.callback(setattr, module, "training", True)

        with ExitStack() as undo:
            undo.enter_context(module_local_parameters())
            undo.callback(register_module_forward_pre_hook(before_forward).remove)
            undo.enter_context(_Replacing(stand_in))
            undo.callback(unlink, self.originals.values())
            yield

    def _meet(self, module: nn.Module) -> None:
        self.seen = True
        buffers = dict(module.named_buffers(recurse=False))
        if buffers and not isinstance(module, AutoGuide) and not any(module is other for other in self._called):
            self._called.append(module)
            for own_name, buffer in buffers.items():
                name = f"{BUFFER}{len(self._called)}.{own_name}"
                self.buffers.setdefault(name, self.placed(buffer.detach().clone()))
                self._names[id(buffer)] = name


class _Replacing(TorchFunctionMode):
    def __init__(self, change: Callable[[Tensor], Tensor]) -> None:
        super().__init__()
        self.change = change

    def __torch_function__(self, func: Callable[..., Any], types: Any, args: Any = (), kwargs: Any = None) -> Any:
        if asks_for_identity(func):
            return func(*args)
        return func(*replaced(args, self.change), **replaced(kwargs or {}, self.change))


def runnable(guide: Callable[..., Any]) -> Callable[..., Any]:
    """Return the guide. An autoguide keeps the shapes of its first data, so each batch gets a copy of it."""
    if isinstance(guide, Messenger) and isinstance(guide, PyroModule):
        raise StoryError(f"{type(guide).__name__} runs the model as its guide, which is not supported; use AutoNormal")
    if not isinstance(guide, AutoGuide):
        return guide
    if guide.prototype_trace is not None:
        raise StoryError(
            f"this {type(guide).__name__} has been run already, and has that data's shapes; make a new one"
        )
    current: list[Any] = [None]

    def on_its_batch(data: Data, **arguments: Any) -> None:
        if current[0] is not data:
            current[:] = data, replace(data, plate_size=data.size), copy_autoguide(guide)
        with _ScaleDocuments(data.plate_size / data.size):
            current[2](current[1], **arguments)

    return on_its_batch


class _ScaleDocuments(Messenger):
    def __init__(self, scale: float) -> None:
        super().__init__()
        self.scale = scale

    def _pyro_sample(self, msg: Any) -> None:
        if any(plate.name == DOCUMENTS for plate in msg["cond_indep_stack"]):
            msg["scale"] = msg["scale"] * self.scale
