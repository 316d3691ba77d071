"""A fitted story as plain arrays, readable without the story's code."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np

from .distributions import Distributions

DETERMINISTIC = "Deterministic"  # the family of a `pyro.deterministic` site, kept at the other sites' means


@dataclass(frozen=True)
class SitePosterior:
    """The guide's distribution at one sample site."""

    family: str  # "Dirichlet", "Beta", "Gamma", "Delta", ...
    update: str  # how inference moved it
    local: bool  # one value a document
    parameters: dict[str, np.ndarray]  # the family's arguments by their torch names; Delta has "v"
    mean: np.ndarray | None  # None, with no parameters, for a local site of a minibatch or sharded fit
    plates: tuple[str, ...] = ()  # of its leading dimensions
    axes: tuple[str | None, ...] = ()  # for each dimension, "group" or the facet that it runs over, if it is known


@dataclass(frozen=True)
class Posterior:
    """Everything that a fit found."""

    distributions: Distributions
    sites: dict[str, SitePosterior]
    parameters: dict[str, np.ndarray]  # the values of the guide's pyro.param statements
    document_topics: np.ndarray | None  # documents x topics (γ); None after a minibatch or sharded fit
    arguments: dict[str, Any]  # the story's keyword arguments, defaults included
    inference: str
    objective: str  # what `history` measures
    history: list[float]  # one value a step
    converged: bool
    dead_topics: list[int]
    twin_topics: list[int] = field(default_factory=list)  # those that are all but a copy of a more used one
    # Of each facet that the story read. None for a fit of format 1, which sorted them as text.
    levels: dict[str, tuple[str | None, ...]] | None = field(default_factory=dict)
