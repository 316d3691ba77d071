"""A story is a Pyro model, perhaps a guide, and the word distributions that it reports."""

import enum
import inspect
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any, TypeVar

from torch import Tensor
from torch.nn import Module


class StoryError(ValueError):
    """A story breaks the contract. The message names the site."""


class _Averaged(enum.Enum):
    BY_USE = "the topics, averaged by use"


BY_USE = _Averaged.BY_USE
_Number = TypeVar("_Number", int, float)


class Adaptive:
    """Marks a number that `adaptive` made."""


def adaptive(most: _Number) -> _Number:
    """A default of `topics`, `topic_prior` or `word_prior` that a fit lowers to suit the corpus. It is just `most`
    anywhere else.
    """
    return type("Adaptive", (type(most), Adaptive), {})(most)


@dataclass(frozen=True)
class Learned:
    """What a model returns. Rows sum to 1. `BY_USE` stands for the topics, averaged by how much they are used."""

    group_words: Tensor | _Averaged  # groups x words
    background: Tensor | _Averaged  # words
    topic_words: Tensor | None = None  # topics x words
    document_topics: Tensor | None = None  # documents x topics; a `WordMixture` tells it by itself


@dataclass(frozen=True)
class Story:
    """A generative story.

    `model(data, **arguments)` observes `WordMixture` inside `data.documents()` and returns `Learned`.
    `guide(data, **arguments)` gets those arguments that it names, or all if it has `**kwargs`. Sites that it leaves
    out, or all sites if there is no guide, get a posterior made for them. Either may be a `PyroModule`, and the
    guide one of `pyro.infer.autoguide`.
    """

    model: Callable[..., Any]
    guide: Callable[..., None] | None = None
    name: str = "custom"

    @cached_property
    def defaults(self) -> dict[str, Any]:
        """The keyword arguments of the guide and the model. Where both have a default, the model's holds."""
        found = _defaults(self.guide) | _defaults(self.model)
        return found | {name: found[name].real for name in found if isinstance(found[name], Adaptive)}

    @cached_property
    def adapts(self) -> frozenset[str]:
        """The arguments whose defaults are to suit the corpus."""
        found = _defaults(self.guide) | _defaults(self.model)
        return frozenset(name for name, value in found.items() if isinstance(value, Adaptive))

    @property
    def argument_names(self) -> list[str]:
        """The keywords that the model or the guide names."""
        return [*dict.fromkeys([*_names(self.model), *_names(self.guide)])]

    @property
    def takes_any_argument(self) -> bool:
        return _takes_any(self.model)

    def settle(self, given: dict[str, Any]) -> dict[str, Any]:
        """The defaults, overridden by `given`."""
        known = self.argument_names
        if not self.takes_any_argument and (unknown := [name for name in given if name not in known]):
            raise StoryError(
                f"the story '{self.name}' has no argument '{unknown[0]}'; it has: {', '.join(known) or 'none'}"
            )
        arguments = self.defaults | given
        if missing := [name for name in known if name not in arguments]:
            raise StoryError(f"the story '{self.name}' needs a value for its argument '{missing[0]}'")
        return arguments


def arguments_of(function: Callable[..., Any], arguments: dict[str, Any]) -> dict[str, Any]:
    """Those of a story's arguments that its model or guide takes."""
    if _takes_any(function):
        return dict(arguments)
    return {name: arguments[name] for name in _names(function) if name in arguments}


def _signature(function: Callable[..., Any]) -> inspect.Signature:
    return inspect.signature(function.forward if isinstance(function, Module) else function)


def _takes_any(function: Callable[..., Any]) -> bool:
    return any(p.kind is p.VAR_KEYWORD for p in _signature(function).parameters.values())


def _keywords(function: Callable[..., Any] | None) -> list[inspect.Parameter]:
    after_data = [*_signature(function).parameters.values()][1:] if function else []
    return [p for p in after_data if p.kind in (p.POSITIONAL_OR_KEYWORD, p.KEYWORD_ONLY)]


def _names(function: Callable[..., Any] | None) -> list[str]:
    return [p.name for p in _keywords(function)]


def _defaults(function: Callable[..., Any] | None) -> dict[str, Any]:
    return {p.name: p.default for p in _keywords(function) if p.default is not p.empty}
