"""Distributions that the stories need and Pyro lacks."""

import math
from collections.abc import Sequence

import numpy as np
import torch
from pyro.distributions import Gamma, TorchDistribution, constraints
from torch import Tensor
from torch.distributions import Transform, biject_to, transform_to

from .counts import Counts


class Jeffreys(TorchDistribution):
    """The improper prior p(x) ∝ 1/x on a variance, shaped like `like`.

    An improper prior has no draws, so `sample` takes them from its part between 1e-6 and 10.
    """

    arg_constraints: dict[str, constraints.Constraint] = {}
    support = constraints.positive

    def __init__(self, like: Tensor) -> None:
        self.like = like
        super().__init__(like.shape, validate_args=False)

    def expand(self, batch_shape: Sequence[int], _instance: None = None) -> "Jeffreys":
        return Jeffreys(self.like.expand(*batch_shape))

    def sample(self, sample_shape: Sequence[int] = ()) -> Tensor:
        return self.like.new_empty((*sample_shape, *self.batch_shape)).uniform_(math.log(1e-6), math.log(10)).exp()

    def log_prob(self, value: Tensor) -> Tensor:
        return -value.log()


class SparseDirichlet(TorchDistribution):
    """One Dirichlet over the vocabulary for each document, stored for the document's own entries only.

    The words that a document lacks are lumped into one cell, which is exact, since sums of a Dirichlet's cells
    are Dirichlet. A value is flat: one cell an entry of `counts`, then each document's lump.
    `concentration` is one number for every word, or a tensor laid out like a value.
    """

    arg_constraints: dict[str, constraints.Constraint] = {}
    has_rsample = True

    def __init__(self, counts: Counts, concentration: Tensor | float) -> None:
        if not isinstance(concentration, Tensor) or concentration.dim() == 0:
            absent = (counts.num_words - counts.offsets.diff()).to(counts.values.dtype)
            concentration = concentration * torch.cat([torch.ones_like(counts.values), absent.clamp_min(1e-3)])
        self.counts = counts
        self.concentration = concentration
        super().__init__(torch.Size(counts.shape[:1]), torch.Size(counts.shape[1:]), validate_args=False)

    def expand(self, batch_shape: Sequence[int], _instance: None = None) -> "SparseDirichlet":
        if tuple(batch_shape) != self.batch_shape:
            raise ValueError("a SparseDirichlet stands in the documents' plate and no other")
        return self

    @property
    def support(self) -> constraints.Constraint:
        return _SparseSimplex(self)

    def total(self, cells: Tensor) -> Tensor:
        """Each document's sum over its cells."""
        entries = self.counts.num_entries
        return self.counts.sum_by_document(cells[..., :entries]) + cells[..., entries:]

    def spread(self, per_document: Tensor) -> Tensor:
        """Give each cell its document's number."""
        return torch.cat([per_document[..., self.counts.documents], per_document], -1)

    def normalize(self, cells: Tensor) -> Tensor:
        return cells / self.spread(self.total(cells))

    @property
    def mean(self) -> Tensor:
        return self.normalize(self.concentration)

    def rsample(self, sample_shape: Sequence[int] = ()) -> Tensor:
        if sample_shape:
            return torch.stack([self.rsample(sample_shape[1:]) for _ in range(sample_shape[0])])
        draws = Gamma(self.concentration, torch.ones_like(self.concentration)).rsample()
        return self.normalize(draws.clamp_min(1e-30))

    def log_prob(self, value: Tensor) -> Tensor:
        cells = (self.concentration - 1) * value.log() - self.concentration.lgamma()
        return self.total(cells) + self.total(self.concentration).lgamma()


class _SparseSimplex(constraints.Constraint):
    """The values of a `SparseDirichlet`: each document's cells sum to 1."""

    event_dim = 1

    def __init__(self, layout: SparseDirichlet) -> None:
        self.layout = layout

    def check(self, value: Tensor) -> Tensor:
        return ((self.layout.total(value) - 1).abs() < 1e-3) & (value > 0).all()


class _FromLogRatios(Transform):
    """Each entry's log ratio to its document's lump gives the unconstrained coordinates that NUTS needs."""

    domain, codomain, bijective = constraints.real_vector, constraints.independent(constraints.positive, 1), True

    def __init__(self, support: _SparseSimplex) -> None:
        super().__init__()
        self.layout, self.counts = support.layout, support.layout.counts

    def _call(self, x: Tensor) -> Tensor:
        return self.layout.normalize(torch.cat([x.exp(), x.new_ones(*x.shape[:-1], self.counts.shape[0])], -1))

    def _inverse(self, y: Tensor) -> Tensor:
        return (y / self.layout.spread(y[..., self.counts.num_entries :]))[..., : self.counts.num_entries].log()

    def log_abs_det_jacobian(self, x: Tensor, y: Tensor) -> Tensor:
        return y.log().sum(-1)


biject_to.register(_SparseSimplex, _FromLogRatios)
transform_to.register(_SparseSimplex, _FromLogRatios)


def dirichlet_rows(concentration: np.ndarray, random: np.random.Generator) -> np.ndarray:
    """One draw a row, in logs, since Gamma draws with tiny shapes underflow."""
    shapes = concentration.clip(1e-300)
    logs = np.log(random.standard_gamma(shapes + 1)) + np.log1p(-random.random(shapes.shape)) / shapes
    rows = np.exp(logs - logs.max(1, keepdims=True))
    return rows / rows.sum(1, keepdims=True)
