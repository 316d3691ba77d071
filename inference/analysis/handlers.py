"""Running a model or guide on chosen values and private parameters."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from typing import Any

import torch
from pyro.distributions import Delta, constraints
from pyro.poutine.messenger import Messenger
from torch import Tensor
from torch.distributions import Independent, Transform, transform_to

from ...models import Data, Learned, StoryError
from ...models.core.data import DOCUMENTS
from ..internals import is_deterministic, is_from_module, is_plate, link_to_leaf, start_in_module, tensors_in
from .modules import BUFFER, Modules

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
    infer: dict[str, Any]

    @property
    def auxiliary(self) -> bool:
        """A `pyro.factor`, or a site that only the guide has."""
        return bool(self.infer.get("is_auxiliary"))

    @property
    def local(self) -> bool:
        return any(plate.name == DOCUMENTS for plate in self.plates)

    @property
    def is_plain(self) -> bool:
        """Whether it is neither masked nor scaled."""
        return self.mask is None and not isinstance(self.scale, Tensor) and self.scale == 1

    @property
    def is_class(self) -> bool:
        """Whether it is a document's discrete latent variable."""
        return self.local and not self.observed and self.fn.has_enumerate_support

    @property
    def has_class_dim(self) -> bool:
        """Whether its log density has the leading dimension of an enumerated class."""
        is_enumerated = self.is_class and self.value.dim() > len(self.fn.shape())
        return is_enumerated or (self.local and len(self.plates) == 1 and len(self.fn.batch_shape) > 1)

    @property
    def base(self) -> Any:
        """The distribution without `to_event`."""
        return base_of(self.fn)

    @property
    def unbounded(self) -> bool:
        support = self.base.support
        while isinstance(support, constraints.independent):
            support = support.base_constraint
        return support is constraints.real

    def weigh(self, log_density: Tensor) -> Tensor:
        """Apply the site's mask and scale to a log density."""
        if self.mask is not None:
            log_density = log_density.where(torch.as_tensor(self.mask, device=log_density.device), 0)
        return log_density if isinstance(self.scale, int | float) and self.scale == 1 else log_density * self.scale

    def log_prob(self) -> Tensor:
        if self.mask is False:
            return torch.zeros(self.fn.batch_shape, device=self.value.device)
        if isinstance(self.fn, Delta) and self.value is self.fn.v:  # a point need not be compared with itself
            return self.weigh(self.fn.log_density)
        return self.weigh(self.fn.log_prob(self.value))

    def tensors(self) -> Iterator[Tensor]:
        return tensors_in([self.fn, self.value])


@dataclass(frozen=True)
class Trace:
    """The guide, and the model at the guide's values."""

    guide: dict[str, Site]
    model: dict[str, Site]
    words: Site
    learned: Learned
    # An enumerated class, and the sites besides the words that depend on it. In `model` they are masked.
    by_class: dict[str, Site] = field(default_factory=dict)


def base_of(fn: Any) -> Any:
    while isinstance(fn, Independent):
        fn = fn.base_dist
    return fn


class Parameters(Messenger):
    """Answers `pyro.param` from a store of its own, so that Pyro's global one is never touched.

    With `modules`, it also stands in for the parameters and buffers of torch modules, which stay as they were.
    """

    def __init__(self, modules: bool = False) -> None:
        super().__init__()
        self.modules = Modules() if modules else None
        self.free: dict[str, Tensor] = {}  # unconstrained, for gradient and Newton steps
        self.assigned: dict[str, Tensor] = {}  # constrained, from closed-form steps or a saved fit
        self.constraints: dict[str, constraints.Constraint] = {}
        self.transforms: dict[str, Transform] = {}
        self._is_answering = False

    def __getitem__(self, name: str) -> Tensor:
        if name in self.assigned:
            return self.assigned[name]
        return link_to_leaf(self.transforms[name](self.free[name]), self.free[name])

    def __iter__(self) -> Iterator[str]:
        return iter(dict.fromkeys([*self.transforms, *self.assigned]))

    def assign(self, name: str, value: Tensor) -> None:
        self.free.pop(name, None)
        self.assigned[name] = value

    def release(self, name: str) -> Tensor:
        """Return the unconstrained tensor, for an optimizer to move."""
        if name in self.assigned:
            self.free[name] = self.transforms[name].inv(self.assigned.pop(name)).clone().contiguous()
        return self.free[name]

    def forget(self, names: Iterable[str]) -> None:
        """Drop these parameters, so that the next run initializes them again."""
        for name in names:
            for store in (self.free, self.assigned, self.transforms):
                store.pop(name, None)

    def updated(self, values: dict[str, Tensor]) -> "Parameters":
        """Return a second store, in which some parameters have other values."""
        other = Parameters()
        other.modules = self.modules
        other.free, other.assigned = dict(self.free), dict(self.assigned)
        other.constraints, other.transforms = dict(self.constraints), dict(self.transforms)
        for name, value in values.items():
            other.assign(name, value)
        return other

    def shifted(self, shifts: dict[str, Tensor]) -> "Parameters":
        """Return a second store, in which some parameters have moved in unconstrained coordinates."""
        moved = {name: self.release(name) + shift for name, shift in shifts.items()}
        other = self.updated({})
        other.free |= moved
        return other

    def values(self) -> dict[str, Tensor]:
        """Return the constrained values and the modules' buffers, which a saved fit holds."""
        return {name: self[name] for name in self} | (self.modules.buffers if self.modules else {})

    def load(self, values: dict[str, Tensor]) -> None:
        for name, value in values.items():
            if self.modules and name.startswith(BUFFER):
                self.modules.buffers[name] = value
            else:
                self.assign(name, value)

    def state(self, skip: frozenset[str]) -> dict[str, Tensor]:
        stores = {"free": self.free, "assigned": self.assigned | (self.modules.buffers if self.modules else {})}
        return {f"{kind}/{n}": value for kind, store in stores.items() for n, value in store.items() if n not in skip}

    def restore(self, state: dict[str, Tensor]) -> None:
        for name, value in part_of(state, "free").items():
            self.release(name).copy_(value)
        self.load(part_of(state, "assigned"))

    @contextmanager
    def answering(self, device: torch.device, training: bool) -> Iterator[None]:
        """Answer the `pyro.param` statements of a story on this device. Blocks may be nested."""
        if self._is_answering:
            yield
            return
        with ExitStack() as stack:
            self._is_answering = True
            stack.callback(setattr, self, "_is_answering", False)
            stack.enter_context(self)
            if device.type != "cpu":
                stack.enter_context(device)
            if self.modules:
                stack.enter_context(self.modules.standing_in(self.__getitem__, device, training))
            yield

    def _pyro_param(self, msg: Any) -> None:
        name, *start = msg["args"]
        start = start or start_in_module(msg)
        original = start[0] if start and isinstance(start[0], torch.nn.Parameter) else None
        if original is not None and self.modules:
            name = self.modules.name_of(original, name)
        msg["kwargs"]["event_dim"] = None  # a parameter is already the size of the batch, so no plate may subsample it
        if name not in self.transforms:
            self.constraints[name] = msg["kwargs"].get("constraint", constraints.real)
            self.transforms[name] = transform_to(self.constraints[name])
        if name not in self.assigned and name not in self.free:
            if not start:
                raise StoryError(f"the parameter '{name}' needs a starting value")
            self.assigned[name] = (start[0]() if callable(start[0]) else start[0]).detach()
            if self.modules:
                self.assigned[name] = self.modules.placed(self.assigned[name])
        msg["value"] = self[name]
        if original is not None and self.modules:
            self.modules.register(original, name)
            if is_from_module(msg):  # the fit's tensor stands in for it wherever it is used
                msg["value"] = link_to_leaf(original, self.free[name]) if name in self.free else original


class Recorder(Messenger):
    """Gives latent sites the values that `choose` picks, and keeps every site in order."""

    def __init__(self, choose: Choose, check: Callable[[Site], None] | None = None) -> None:
        super().__init__()
        self.choose, self.check = choose, check
        self.sites: dict[str, Site] = {}

    def _pyro_sample(self, msg: Any) -> None:
        if not msg["is_observed"] and msg["value"] is None and not is_plate(msg):
            msg["value"] = self.choose(msg["name"], msg["fn"])

    def _pyro_post_sample(self, msg: Any) -> None:
        if is_plate(msg) or is_deterministic(msg):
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
        if is_deterministic(msg):
            self.sites[msg["name"]] = _site(msg)


def run(
    function: Callable[..., Any],
    data: Data,
    arguments: dict[str, Any],
    parameters: Parameters,
    choose: Choose,
    check: Callable[[Site], None] | None = None,
    training: bool = False,
) -> tuple[dict[str, Site], Any]:
    """Run a model or guide on the data's device. Returns its sites in order, and its result.

    Args:
        choose: gives each latent site its value, or None to sample it.
        check: is called with each site as soon as it has run.
        training: let dropout and batch statistics act.
    """
    with parameters.answering(data.device, training), Recorder(choose, check) as recorder:
        return recorder.sites, function(data, **arguments)


def part_of(state: dict[str, Tensor], kind: str) -> dict[str, Tensor]:
    """Return the entries "kind/name" of a saved state, by name."""
    return {key.removeprefix(f"{kind}/"): value for key, value in state.items() if key.startswith(f"{kind}/")}


def _site(msg: Any) -> Site:
    plates = tuple(plate for plate in msg["cond_indep_stack"] if plate.vectorized)
    return Site(
        msg["name"], msg["fn"], msg["value"], msg["is_observed"], plates, msg["scale"], msg["mask"], msg["infer"]
    )
