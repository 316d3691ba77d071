"""The two interfaces of a likelihood: how its trace is analysed, and its E-step.

Curvature (`information.py`) and initialization (`training/initialization.py`) are optional, and have defaults.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any, Self

from torch import Tensor

from ...models import Data, StoryError
from ..analysis.conjugacy import Conjugate
from ..analysis.handlers import Trace
from ..analysis.plan import Plan
from ..analysis.probe import Probe
from ..runtime import Runtime

# Gives a trace's scalar log-likelihood terms, each with whether it is a sum over the batch's documents.
LogLikelihoodTerms = Callable[[Trace], Iterator[tuple[bool, Tensor]]]


@dataclass(frozen=True)
class Sweep:
    """The settings of one pass over the batch."""

    learn: bool = False  # the corpus's statistics include this batch and are replaced; otherwise they are held fixed
    score: bool = False  # also compute each document's log-likelihood
    geometric_tables: bool = False  # fixed word distributions enter as exp E[log], and not as their means
    relaxation: Tensor | float = 1  # the over-relaxation factor of a collapsed update
    annealing: float = 0  # added to the documents' Dirichlet priors
    gauss_seidel: bool = False  # updates may take effect within the pass
    whole_entries: int = 0  # as in `sweep.protocol.Factors`


class EStep(ABC):
    """Expected sufficient statistics of the discrete variables that a likelihood sums out, for one batch.

    A conjugate site's posterior is its prior plus such statistics, so it is kept here. Traces give those sites a
    uniform placeholder.
    """

    def __init__(self, plan: Plan, data: Data, trace: Trace, runtime: Runtime, earlier: Self | None) -> None:
        """Start the documents afresh. The corpus's statistics carry over from the `earlier` batch."""
        self.plan, self.data, self.runtime = plan, data, runtime
        self.collapsed = True

    def set_collapsed(self, collapsed: bool) -> None:
        """Choose collapsed (CVB0) or mean-field sweeps. Called before the first sweep, and at any time after."""
        self.collapsed = collapsed

    @abstractmethod
    def read(self, trace: Trace) -> None:
        """Take from a new trace whatever an M-step may have changed."""

    @abstractmethod
    def sweep(self, settings: Sweep) -> Tensor:
        """Make one pass over the batch. Returns each document's log-likelihood, if the settings ask for it."""

    @abstractmethod
    def terms(self, trace: Trace) -> Iterator[tuple[bool, Tensor]]:
        """The `LogLikelihoodTerms` of the expected complete-data log-likelihood that require a gradient."""

    @abstractmethod
    def topic_use(self) -> tuple[Tensor, Tensor]:
        """Each topic's probability and expected number of tokens in each document, both documents x topics."""

    def update_statistics(self, scale: float, rate: float) -> None:
        """Move the corpus's statistics by `rate` towards `scale` times the last sweep's, summed over processes."""
        return

    def posteriors(self) -> dict[str, Tensor]:
        """The concentration of each conjugate site's posterior."""
        return {}

    def set_posteriors(self, posteriors: dict[str, Tensor]) -> None:
        """The inverse of `posteriors`, for any of those sites."""
        return

    def expected_counts(self) -> dict[str, Tensor]:
        """Each conjugate site's posterior concentration, less its prior."""
        return {}

    def state(self, *, documents: bool) -> dict[str, Tensor]:
        """What a checkpoint needs, with or without the batch's own part. Keys avoid free/, assigned/ and optimizer/."""
        return {}

    def restore(self, state: dict[str, Tensor]) -> None:
        """Take back its own entries of a checkpoint."""
        return


class Likelihood(ABC):
    """What the analysis of a trace needs to know of the distribution of the words. It is never instantiated."""

    e_step: type[EStep]
    has_e_step = True  # if nothing is summed out, every site takes gradient steps on the sampled ELBO

    @staticmethod
    @abstractmethod
    def check(probe: Probe) -> None:
        """Raise `StoryError` unless `probe.words` and `probe.learned` can be fitted."""

    @staticmethod
    @abstractmethod
    def inputs(fn: Any, data: Data) -> tuple[list[Tensor | None], list[Tensor]]:
        """The tensors of `fn` that `EStep.terms` reads: those with a row for each document, and the corpus's tables."""

    @staticmethod
    def find_conjugate(probe: Probe) -> dict[str, Conjugate]:
        """The sites whose posterior is their prior plus expected counts."""
        return {}

    @staticmethod
    def takes_additive(fn: Any) -> bool:
        """Whether `fn` has an `Additive` table that need never be built."""
        return False

    @staticmethod
    def predict(fn: Any, data: Data) -> Tensor:
        """For each non-zero count, the probability that its document's next token is that word."""
        raise StoryError(f"{type(fn).__name__} does not predict single words")
