"""What depends on what, read from the autograd graph of one trace."""

from dataclasses import dataclass
from typing import Any

from torch import Tensor

from ..internals import leaves_of, tensors_in


@dataclass(frozen=True)
class Dependencies:
    """The latent sites and model parameters that each term of the log joint depends on."""

    parents: dict[str, frozenset[str]]  # of each site's distribution, and of its value if observed
    weights: list[frozenset[str]]  # of what the words' likelihood has for each document
    tables: list[frozenset[str]]  # of its word distributions

    def children(self, name: str) -> list[str]:
        return [child for child, parents in self.parents.items() if name in parents]

    def ancestors(self, name: str) -> set[str]:
        return {found for parent in self.parents.get(name, ()) for found in [parent, *self.ancestors(parent)]}

    def in_likelihood(self, name: str) -> bool:
        return any(name in term for term in [*self.weights, *self.tables])

    def all(self) -> list[frozenset[str]]:
        """Return, for each term of the log joint, all that it depends on."""
        own = [parents | {name} for name, parents in self.parents.items()]
        return [*own, *self.weights, *self.tables]


def sources_of(thing: Any, leaves: dict[str, Tensor]) -> frozenset[str]:
    """Return the names of those `leaves` that a tensor or distribution was computed from."""
    tensors = list(tensors_in(thing))
    found = {id(tensor) for tensor in [*tensors, *leaves_of(tensors)]}
    return frozenset(name for name, leaf in leaves.items() if id(leaf) in found)
