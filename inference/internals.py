"""All that inference takes from Pyro and torch beyond their documented interfaces. `test_internals.py` tries each."""

import copy
import weakref
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any

import pyro
from pyro.infer.autoguide import AutoGuide
from pyro.nn.module import _Context
from pyro.poutine.util import site_is_subsample
from torch import Size, Tensor

from ..models import Data
from ..models.core.lazy import LazyTensor


def is_plate(message: Any) -> bool:
    """A plate reaches handlers as a sample statement."""
    return site_is_subsample(message)


def is_deterministic(message: Any) -> bool:
    return bool(message["infer"].get("_deterministic"))


def link_to_leaf(value: Tensor, leaf: Tensor) -> Tensor:
    """Leave a parameter's unconstrained tensor where `pyro.infer.SVI` looks for it."""
    value.unconstrained = weakref.ref(leaf)  # type: ignore[attr-defined]
    return value


def unlink(values: Iterable[Tensor]) -> None:
    for value in values:
        vars(value).pop("unconstrained", None)


@contextmanager
def module_local_parameters() -> Iterator[None]:
    """Keep `PyroModule`s away from Pyro's global store, though they were made without that setting."""
    with pyro.settings.context(module_local_params=True):
        outermost = not hasattr(_Context, "param_state")
        _Context.param_state = None  # type: ignore[assignment]
        try:
            yield
        finally:
            if outermost:
                del _Context.param_state  # type: ignore[misc]


def is_from_module(message: Any) -> bool:
    """Whether a parameter's statement is a `PyroModule`'s or `pyro.module`'s, which go on to use their own tensor."""
    return "$$$" in message["name"] or getattr(message["fn"], "__name__", "") == "<lambda>"


def start_in_module(message: Any) -> list[Tensor]:
    """The value of a `PyroParam`, which comes as a statement with no start and a function of its own."""
    return [message["fn"]()] if is_from_module(message) and not message["args"][1:] else []


def asks_for_identity(func: Any) -> bool:
    """Whether a torch function is one of the attributes by which `pyro.module` examines a parameter."""
    return getattr(getattr(func, "__self__", None), "__name__", "") in ("requires_grad", "_cdata", "is_leaf")


def copy_autoguide(guide: AutoGuide) -> AutoGuide:
    """`deepcopy` alone takes the model from both the copy and the original."""
    parts = [(part, part._model, part.master) for part in guide.modules() if isinstance(part, AutoGuide)]
    copies: dict[int, Any] = {}
    try:
        copied = copy.deepcopy(guide, copies)
    finally:
        for part, model, master in parts:
            vars(part).update(_model=model, master=master)
    for part, model, _ in parts:
        copies[id(part)]._model = model
    return copied


def stored_arguments(fn: Any) -> dict[str, Any]:
    """What a distribution was given, without computing what it derives. A Beta keeps it in a Dirichlet."""
    return vars(getattr(fn, "_dirichlet", getattr(fn, "base_dist", fn)))


def unexpanded_probs(multinomial: Any) -> Tensor:
    """A Multinomial's probabilities before a plate expanded them. A slice would have a gradient of the full size."""
    categorical = multinomial._categorical
    given = categorical._param._base if 0 in categorical._param.stride() else categorical._param
    return given if "probs" in vars(categorical) and categorical._param is categorical.probs else given.exp()


def tensors_in(thing: Any, depth: int = 8) -> Iterator[Tensor]:
    """Every tensor that a distribution is built from, in whatever it keeps them: a `GaussianHMM` has Gaussians."""
    if isinstance(thing, Tensor):
        yield from thing.parts if isinstance(thing, LazyTensor) else [thing]
    elif isinstance(thing, list | tuple):
        for item in thing:
            yield from tensors_in(item, depth)
    elif depth and not isinstance(thing, Data | type):
        held = thing if isinstance(thing, dict) else getattr(thing, "__dict__", {})
        yield from tensors_in([item for item in held.values() if type(item) not in (bool, int, Size)], depth - 1)


def leaves_of(tensors: Iterable[Tensor]) -> list[Tensor]:
    """The leaves of the tensors' autograd graph."""
    waiting: list[Any] = [tensor.grad_fn for tensor in tensors]
    seen = set()
    while waiting:
        node = waiting.pop()
        if node is not None and node not in seen:
            seen.add(node)
            waiting.extend(parent for parent, _ in node.next_functions)
    return [node.variable for node in seen if hasattr(node, "variable")]
