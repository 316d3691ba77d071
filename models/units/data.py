"""What the story of content units is given, and the distribution of a retold sentence."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import torch
from pyro.distributions import Poisson, TorchDistribution, constraints
from torch import Tensor


@dataclass(frozen=True)
class Telling:
    """One document: which word pieces each sentence has."""

    pieces: Tensor  # sentences x pieces, boolean

    @property
    def size(self) -> int:
        return len(self.pieces)

    @cached_property
    def lengths(self) -> Tensor:
        """Each sentence's number of pieces, plus one so that none is empty."""
        return self.pieces.sum(1).double() + 1

    @cached_property
    def uses(self) -> Tensor:
        """How many sentences have each piece."""
        return self.pieces.sum(0).double()

    @cached_property
    def shares(self) -> Tensor:
        """Each sentence's share of the document."""
        return self.lengths / self.lengths.sum()

    @cached_property
    def middles(self) -> Tensor:
        """Where each sentence stands, from 0 to 1."""
        return self.shares.cumsum(0) - self.shares / 2


@dataclass(frozen=True)
class Pair:
    """A document, and another that may retell it. Tables over both are source sentences x retold sentences."""

    source: Telling
    retelling: Telling
    allowed: Tensor | float = 1.0  # 0 where two sentences may not be linked

    @property
    def uses(self) -> Tensor:
        return self.source.uses + self.retelling.uses

    @property
    def gaps(self) -> Tensor:
        """How far apart two sentences stand in their documents, from 0 to 1, allowing for their lengths."""
        apart = (self.source.middles[:, None] - self.retelling.middles).abs()
        return (apart - (self.source.shares[:, None] + self.retelling.shares) / 4).clamp_min(0)


class Retold(TorchDistribution):
    """The pieces of retold sentences: independent Poisson counts, whose rates add up what each sentence draws on.

    Sentence i draws `own[i]` pieces from `background`, and `taken[j, i]` evenly from those of source sentence j.
    The rates stay in these factors, since the whole table is large and inference needs little of it.
    """

    arg_constraints: dict[str, constraints.Constraint] = {}
    support = constraints.independent(constraints.nonnegative_integer, 1)

    def __init__(self, own: Tensor, background: Tensor, taken: Tensor, source: Telling) -> None:
        self.own, self.background, self.taken, self.source = own, background, taken, source
        super().__init__(own.shape, background.shape, validate_args=False)

    def expand(self, batch_shape: Sequence[int], _instance: None = None) -> "Retold":
        return Retold(self.own.expand(*batch_shape), self.background, self.taken, self.source)

    @property
    def mean(self) -> Tensor:
        return self.own[:, None] * self.background + self.taken.mT @ (self.source.pieces / self.source.lengths[:, None])

    def sample(self, sample_shape: Sequence[int] = ()) -> Tensor:
        return Poisson(self.mean).sample(torch.Size(sample_shape))

    def log_prob(self, value: Tensor) -> Tensor:
        return Poisson(self.mean).log_prob(value.double()).sum(-1)
