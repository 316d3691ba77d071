"""What every back end is given, and what it returns."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from torch import Tensor

from ...models import Counts
from ...models.core.mixture import Component
from ..runtime import Runtime
from .responsibilities import Responsibilities

TINY = 1e-15  # the least factor: the product of two is still a normal single-precision number
SHORT_DOCUMENT = 256  # non-zero counts, at most
LEAST_SHARE = 0.25  # of its proposed value, that an over-relaxed responsibility keeps


@dataclass(frozen=True)
class Sweep:
    """The settings of one pass over the batch. The last three apply to collapsed passes only."""

    learn: bool = False  # the corpus's statistics include this batch and are replaced; otherwise they are held fixed
    score: bool = False  # also compute each document's log-likelihood
    geometric_tables: bool = False  # fixed word distributions enter as exp E[log], and not as their means
    relaxation: Tensor | float = 1  # the over-relaxation factor
    gauss_seidel: bool = False  # updates may take effect within the pass, which keeps its fixed points
    # What the widest component leaves out of its factors for a non-zero count. 0: one token. 1: all of the count's
    # tokens out of the table, and one out of the weights. 2: all out of both.
    whole_entries: int = 0


class Factors(NamedTuple):
    """A component's two factors. A collapsed step leaves a token's own responsibility r out of each: f - r · slope."""

    weights: Tensor  # documents x width
    weight_slopes: Tensor
    table: Tensor  # cells x width
    table_slopes: Tensor  # rows x width


class Expected(NamedTuple):
    """The result of a pass, with one tensor a component."""

    document_counts: list[Tensor]
    table_counts: list[Tensor]
    log_likelihood: Tensor  # of each document; zeros unless asked for


class Sweeper(ABC):
    """A back end, made for one batch of documents."""

    def __init__(self, counts: Counts, components: Sequence[Component], collapsed: bool, runtime: Runtime) -> None:
        self.counts, self.components, self.collapsed, self.size = counts, components, collapsed, counts.shape[0]
        self.responsibilities = Responsibilities(counts, components, collapsed, runtime)
        self.wide = self.responsibilities.wide
        self.rows = [component.rows(self.size) for component in components]

    @abstractmethod
    def sweep(self, factors: list[Factors], concentration: Tensor | None, settings: Sweep) -> Expected:
        """Divide every count among the sources, in proportion to their factors, and sum by document and by cell."""


def fresh_draws(mass: Tensor, counts: Tensor) -> Tensor:
    """Return how many of each count's tokens a Dirichlet-multinomial is expected to have drawn from its mixture.

    The others are copies of an earlier token. `mass` is the concentration times the word's probability.
    """
    return counts.sign() * (1 + mass * ((mass + counts).digamma() - (mass + 1).digamma()))
