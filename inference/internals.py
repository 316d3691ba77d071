"""All that inference takes from Pyro and torch beyond their documented interfaces. `test_internals.py` tries each."""

import weakref
from collections.abc import Iterable, Iterator
from typing import Any

from pyro.poutine.util import site_is_subsample
from torch import Tensor
from torch.distributions import Distribution, Transform


def is_plate(message: Any) -> bool:
    """A plate reaches handlers as a sample statement."""
    return site_is_subsample(message)


def is_deterministic(message: Any) -> bool:
    return bool(message["infer"].get("_deterministic"))


def link_to_leaf(value: Tensor, leaf: Tensor) -> Tensor:
    """Leave a parameter's unconstrained tensor where `pyro.infer.SVI` looks for it."""
    value.unconstrained = weakref.ref(leaf)  # type: ignore[attr-defined]
    return value


def stored_arguments(fn: Any) -> dict[str, Any]:
    """What a distribution was given, without computing what it derives. A Beta keeps it in a Dirichlet."""
    return vars(getattr(fn, "_dirichlet", getattr(fn, "base_dist", fn)))


def tensors_in(thing: Any) -> Iterator[Tensor]:
    """Every tensor that a distribution is built from."""
    if isinstance(thing, Tensor):
        yield thing
    elif isinstance(thing, Distribution | Transform):
        yield from tensors_in(list(vars(thing).values()))
    elif isinstance(thing, list | tuple):
        for item in thing:
            yield from tensors_in(item)


def leaves_of(tensors: Iterable[Tensor], *, under_kinks: bool = False) -> list[Tensor]:
    """The leaves of the tensors' autograd graph; or only those below an absolute value, a norm or a hinge."""
    nodes = _graph(tensor.grad_fn for tensor in tensors)
    if under_kinks:
        nodes = _graph(node for node in nodes if node.name().startswith(("Abs", "LinalgVectorNorm", "Relu")))
    return [node.variable for node in nodes if hasattr(node, "variable")]


def _graph(roots: Iterable[Any]) -> set[Any]:
    """These nodes of the autograd graph, and all that they were computed from."""
    waiting, seen = list(roots), set()
    while waiting:
        node = waiting.pop()
        if node is not None and node not in seen:
            seen.add(node)
            waiting.extend(parent for parent, _ in node.next_functions)
    return seen
