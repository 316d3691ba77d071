"""The distribution of a document's words, with every word's source (s and z) summed out."""

from collections.abc import Sequence

import torch
from pyro.distributions import TorchDistribution, constraints
from torch import Tensor

from .components import Component
from .counts import Counts


class WordMixture(TorchDistribution):
    """Each word of a document comes from one of `components`, whose weights sum to 1.

    With a `concentration` c, words come in bursts: the document first draws a word distribution of its own
    from Dirichlet(c x the mixture), which is integrated out. The smaller c, the less a repeated word tells.

    `log_prob` takes `Counts` and gives the log probability of each document's sequence of words.
    It touches the stored entries only.
    """

    arg_constraints: dict[str, constraints.Constraint] = {}
    support = constraints.independent(constraints.nonnegative, 1)

    def __init__(self, *components: Component, concentration: Tensor | float | None = None) -> None:
        self.components = components
        self.concentration = concentration
        super().__init__(validate_args=False)

    def expand(self, batch_shape: Sequence[int], _instance: None = None) -> "WordMixture":
        expanded = WordMixture(*self.components, concentration=self.concentration)
        expanded._batch_shape = torch.Size(batch_shape)
        return expanded

    def concentrations(self, size: int) -> Tensor | None:
        """Each document's concentration, or None if words do not come in bursts."""
        if self.concentration is None:
            return None
        if isinstance(self.concentration, Tensor):
            return self.concentration.expand(size)
        return self.components[0].table.new_full((size,), self.concentration)

    def probabilities(self, counts: Counts) -> Tensor:
        """The mixture's probability of each entry."""
        return torch.stack([component.probabilities(counts) for component in self.components]).sum(0)

    def log_prob(self, value: Counts) -> Tensor:  # type: ignore[override]
        probabilities = self.probabilities(value)
        concentration = self.concentrations(value.shape[0])
        if concentration is None:
            return value.sum_by_document(value.values * probabilities.log())
        words = log_rising(concentration[value.documents] * probabilities, value.values)
        return value.sum_by_document(words) - log_rising(concentration, value.lengths)


def log_rising(start: Tensor, count: Tensor) -> Tensor:
    """log(start · (start + 1) · ... ), with `count` factors."""
    return (start + count).lgamma() - start.lgamma()
