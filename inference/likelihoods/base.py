"""The two interfaces of a likelihood: how its trace is analysed, and its E-step.

Curvature (`information.py`) and initialization (`training/initialization.py`) are optional, and have defaults.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from typing import Any, Self

from torch import Tensor

from ...models import Data, StoryError
from ..analysis.conjugacy import Conjugate
from ..analysis.handlers import Trace, part_of
from ..analysis.plan import Plan
from ..analysis.probe import Probe
from ..runtime import Runtime
from ..sweep.protocol import Sweep as Sweep
from .statistics import Shares, WordTable

# Gives a trace's scalar log-likelihood terms, each with whether it is a sum over the batch's documents.
LogLikelihoodTerms = Callable[[Trace], Iterator[tuple[bool, Tensor]]]


class EStep(ABC):
    """Expected sufficient statistics of the discrete variables that a likelihood sums out, for one batch.

    A conjugate site's posterior is its prior plus such statistics, so it is kept here. Traces give those sites a
    uniform placeholder.
    """

    def __init__(self, plan: Plan, data: Data, trace: Trace, runtime: Runtime, earlier: Self | None) -> None:
        """Start the documents afresh. The corpus's statistics carry over from the `earlier` batch."""
        self.plan, self.data, self.runtime = plan, data, runtime
        self.collapsed = True
        self.tables: list[Any] = []  # a `Statistic` for each table of the likelihood
        self.swept: list[Tensor] = []  # their counts in the last sweep
        self.shares: dict[str, Shares] = {}  # by site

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
        shared = {table: table.summed(x) for table, x in zip(self.tables, self.swept, strict=True) if not table.local}
        for table, counts in zip(shared, self.runtime.processes.sum([*shared.values()]), strict=True):
            table.set_counts(counts if scale == 1 else counts * scale, rate)

    def _conjugate(self) -> dict[str, WordTable | Shares]:
        return {table.site: table for table in self.tables if table.site} | self.shares

    def posteriors(self) -> dict[str, Tensor]:
        """Return the concentration of each conjugate site's posterior."""
        return {name: site.concentration() for name, site in self._conjugate().items()}

    def set_posteriors(self, posteriors: dict[str, Tensor]) -> None:
        """The inverse of `posteriors`, for any of those sites."""
        for name, concentration in posteriors.items():
            self._conjugate()[name].set_concentration(concentration)

    def expected_counts(self) -> dict[str, Tensor]:
        """Return each conjugate site's posterior concentration, less its prior."""
        return {name: site.site_counts() for name, site in self._conjugate().items()}

    def state(self, *, documents: bool) -> dict[str, Tensor]:
        """What a checkpoint needs, with or without the batch's own part. Keys avoid free/, assigned/ and optimizer/."""
        state = {f"table/{index}": t.counts for index, t in enumerate(self.tables) if documents or not t.local}
        return state | {f"shares/{name}": shares.counts for name, shares in self.shares.items() if documents}

    def restore(self, state: dict[str, Tensor]) -> None:
        """Take back its own entries of a checkpoint."""
        for index, counts in part_of(state, "table").items():
            self.tables[int(index)].set_counts(counts)
        for name, counts in part_of(state, "shares").items():
            self.shares[name].counts.copy_(counts)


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
