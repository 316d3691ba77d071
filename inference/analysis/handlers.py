"""Running a model or guide on chosen values and private parameters, and seeing what depends on what."""

import weakref
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import Any

import torch
from pyro.distributions import constraints
from pyro.poutine.messenger import Messenger
from pyro.poutine.util import site_is_subsample
from torch import Tensor
from torch.distributions import Distribution, Independent, Transform, transform_to

from ...models import StoryError
from ...models.core.data import DOCUMENTS

Choose = Callable[[str, Any], Tensor | None]  # a site's value from its name and distribution; None samples it


@dataclass(frozen=True)
class Site:
    """One `pyro.sample` statement, as it ran."""

    name: str
    fn: Any
    value: Any
    observed: bool
    plates: tuple[Any, ...]
    scale: Tensor | float
    mask: Tensor | bool | None

    @property
    def local(self) -> bool:
        return any(plate.name == DOCUMENTS for plate in self.plates)

    @property
    def base(self) -> Any:
        """The distribution without `to_event`."""
        return base_of(self.fn)

    @property
    def unbounded(self) -> bool:
        return self.base.support in (constraints.real, constraints.real_vector)

    def weigh(self, log_density: Tensor) -> Tensor:
        """Apply the site's mask and scale to a log density."""
        if self.mask is not None:
            log_density = log_density.where(torch.as_tensor(self.mask, device=log_density.device), 0)
        return log_density * self.scale

    def log_prob(self) -> Tensor:
        return self.weigh(self.fn.log_prob(self.value))

    def tensors(self) -> Iterator[Tensor]:
        return tensors_in([self.fn, self.value])


def base_of(fn: Any) -> Any:
    while isinstance(fn, Independent):
        fn = fn.base_dist
    return fn


class Parameters(Messenger):
    """Answers `pyro.param` from a store of its own, so that Pyro's global one is never touched."""

    def __init__(self) -> None:
        super().__init__()
        self.free: dict[str, Tensor] = {}  # unconstrained, for gradient and Newton steps
        self.assigned: dict[str, Tensor] = {}  # constrained, from closed-form steps or a saved fit
        self.constraints: dict[str, constraints.Constraint] = {}
        self.transforms: dict[str, Transform] = {}

    def __getitem__(self, name: str) -> Tensor:
        if name in self.assigned:
            return self.assigned[name]
        value = self.transforms[name](self.free[name])
        value.unconstrained = weakref.ref(self.free[name])  # where pyro.infer.SVI looks for the leaf
        return value

    def __iter__(self) -> Iterator[str]:
        return iter(dict.fromkeys([*self.transforms, *self.assigned]))

    def assign(self, name: str, value: Tensor) -> None:
        self.free.pop(name, None)
        self.assigned[name] = value

    def release(self, name: str) -> Tensor:
        """The unconstrained tensor, for an optimiser to move."""
        if name in self.assigned:
            self.free[name] = self.transforms[name].inv(self.assigned.pop(name)).clone().contiguous()
        return self.free[name]

    def forget(self, names: Iterable[str]) -> None:
        """The next run starts these parameters afresh."""
        for name in names:
            for store in (self.free, self.assigned, self.transforms):
                store.pop(name, None)

    def _pyro_param(self, msg: Any) -> None:
        name, *start = msg["args"]
        msg["kwargs"]["event_dim"] = None  # a parameter is already the size of the batch, so no plate may subsample it
        if name not in self.transforms:
            self.constraints[name] = msg["kwargs"].get("constraint", constraints.real)
            self.transforms[name] = transform_to(self.constraints[name])
        if name not in self.assigned and name not in self.free:
            if not start or isinstance(start[0], torch.nn.Parameter):
                raise StoryError(f"the parameter '{name}' needs a plain tensor as its starting value")
            self.assigned[name] = (start[0]() if callable(start[0]) else start[0]).detach()
        msg["value"] = self[name]


class Recorder(Messenger):
    """Gives latent sites the values that `choose` picks, and keeps every site in order."""

    def __init__(self, choose: Choose, check: Callable[[Site], None] | None = None) -> None:
        super().__init__()
        self.choose, self.check = choose, check
        self.sites: dict[str, Site] = {}

    def _pyro_sample(self, msg: Any) -> None:
        if not msg["is_observed"] and msg["value"] is None and not site_is_subsample(msg):
            msg["value"] = self.choose(msg["name"], msg["fn"])

    def _pyro_post_sample(self, msg: Any) -> None:
        if site_is_subsample(msg) or msg["infer"].get("_deterministic"):
            return
        name = msg["name"]
        if name in self.sites:
            raise StoryError(f"the site '{name}' is sampled twice; give each site its own name")
        self.sites[name] = _site(msg)
        if self.check:
            self.check(self.sites[name])


class Deterministic(Messenger):
    """Keeps the `pyro.deterministic` statements, which inference itself passes over."""

    def __init__(self) -> None:
        super().__init__()
        self.sites: dict[str, Site] = {}

    def _pyro_post_sample(self, msg: Any) -> None:
        if msg["infer"].get("_deterministic"):
            self.sites[msg["name"]] = _site(msg)


def _site(msg: Any) -> Site:
    plates = tuple(plate for plate in msg["cond_indep_stack"] if plate.vectorized)
    return Site(msg["name"], msg["fn"], msg["value"], msg["is_observed"], plates, msg["scale"], msg["mask"])


def tensors_in(thing: Any) -> Iterator[Tensor]:
    """Every tensor that a distribution is built from."""
    if isinstance(thing, Tensor):
        yield thing
    elif isinstance(thing, Distribution | Transform):
        yield from tensors_in(list(vars(thing).values()))
    elif isinstance(thing, list | tuple):
        for item in thing:
            yield from tensors_in(item)


def sources_of(thing: Any, leaves: dict[str, Tensor]) -> frozenset[str]:
    """The names of those `leaves` that a tensor or distribution was computed from."""
    tensors = list(tensors_in(thing))
    return _names_of([*tensors, *_variables(tensor.grad_fn for tensor in tensors)], leaves)


def sources_under_kinks(tensor: Tensor, leaves: dict[str, Tensor]) -> frozenset[str]:
    """Those `leaves` that reach a tensor through an absolute value, a norm or a hinge."""
    kinks = [node for node in _graph([tensor.grad_fn]) if node.name().startswith(("Abs", "LinalgVectorNorm", "Relu"))]
    return _names_of(_variables(kinks), leaves)


def _names_of(tensors: list[Tensor], leaves: dict[str, Tensor]) -> frozenset[str]:
    found = {id(tensor) for tensor in tensors}
    return frozenset(name for name, leaf in leaves.items() if id(leaf) in found)


def _variables(roots: Iterable[Any]) -> list[Tensor]:
    return [node.variable for node in _graph(roots) if hasattr(node, "variable")]


def _graph(roots: Iterable[Any]) -> set[Any]:
    """These nodes of the autograd graph, and all that they were computed from."""
    waiting, seen = list(roots), set()
    while waiting:
        node = waiting.pop()
        if node is not None and node not in seen:
            seen.add(node)
            waiting.extend(parent for parent, _ in node.next_functions)
    return seen
