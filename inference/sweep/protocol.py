"""What every back end is given, and what it returns."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

from torch import Tensor

from ...models import Counts
from ...models.core.mixture import Component
from ..runtime import Runtime
from .responsibilities import Responsibilities

TINY = 1e-15  # the least factor: the product of two is still a normal single-precision number
SHORT_DOCUMENT = 256  # non-zero counts, at most
LEAST_SHARE = 0.25  # of its proposed value, that an over-relaxed responsibility keeps


@dataclass(frozen=True)
class Factors:
    """A component's two factors. A collapsed step leaves a token's own responsibility r out of each: f - r · slope."""

    weights: Tensor  # documents x width
    weight_slopes: Tensor
    table: Tensor  # cells x width
    table_slopes: Tensor  # rows x width
    # For the widest component:
    whole_entries: int = 0  # leave out all of a count's tokens: 1 of the table, 2 of the weights as well
    gauss_seidel: bool = False  # the factors may follow the sweep's own updates, which keeps its fixed points


@dataclass(frozen=True)
class Expected:
    """The result of a pass, with one tensor a component."""

    document_counts: list[Tensor]
    table_counts: list[Tensor]
    log_likelihood: Tensor  # of each document; zeros unless asked for


class Sweeper(Protocol):
    """A back end, made for one batch of documents."""

    responsibilities: Responsibilities  # changed in place; it has no rows unless collapsed

    def __init__(self, counts: Counts, components: Sequence[Component], collapsed: bool, runtime: Runtime) -> None: ...

    @staticmethod
    def suits(counts: Counts, components: Sequence[Component], collapsed: bool, runtime: Runtime) -> bool:
        """Whether it can do this work, and is worth starting for it."""

    def sweep(
        self, factors: list[Factors], concentration: Tensor | None, relaxation: Tensor | float, score: bool
    ) -> Expected:
        """Divide every count among the sources, in proportion to their factors, and sum by document and by cell."""
