"""All that the engine knows of a likelihood."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from typing import Any, Self

from torch import Tensor

from ...models import Data, StoryError
from ..analysis.conjugacy import Linear
from ..analysis.handlers import Trace
from ..analysis.plan import Plan
from ..analysis.probe import Probe
from ..runtime import Runtime
from ..svi.curvature import Operator


class Likelihood(ABC):
    """The E-step of a likelihood whose discrete variables are summed out, for one batch of documents.

    It keeps their expected counts, and with them the posteriors of the conjugate ("linear") sites. Traces give those
    sites an even placeholder. The static methods serve the analysis, before there is any batch.
    """

    has_e_step = True  # without one, every site takes gradient steps on the sampled ELBO
    has_head_start = False  # `start` has found topics, which the other sites are to catch up with
    has_many_topics = False
    is_joint = False  # it has `joint_information`

    @staticmethod
    @abstractmethod
    def check(probe: Probe) -> None:
        """Raise `StoryError` unless `probe.words` and `probe.learned` can be fitted."""

    @staticmethod
    @abstractmethod
    def inputs(fn: Any, data: Data) -> tuple[list[Tensor | None], list[Tensor]]:
        """What `terms` reads: tensors whose terms sum over the batch, and tables with counts for the whole corpus."""

    @staticmethod
    def find_linear(probe: Probe) -> dict[str, Linear]:
        """The sites whose posterior is their prior plus expected counts."""
        return {}

    @staticmethod
    def takes_additive(fn: Any) -> bool:
        """Whether `fn` has an `Additive` table that need never be built."""
        return False

    @staticmethod
    def predict(fn: Any, data: Data) -> Tensor:
        """For each entry of `data.counts`, the chance that one more word of its document is that word."""
        raise StoryError(f"{type(fn).__name__} does not predict single words")

    def __init__(self, plan: Plan, data: Data, trace: Trace, runtime: Runtime, earlier: Self | None) -> None:
        """Start the documents afresh. The corpus's expected counts carry over from the `earlier` batch."""
        self.plan, self.data, self.runtime = plan, data, runtime
        self.collapsed = True

    def hurry(self, entries_a_document: float) -> bool:
        """Before a fit by whole sweeps alone: whether they need no softened start, and may leap at once."""
        return False

    def use(self, collapsed: bool) -> None:
        """Choose collapsed (CVB0) or mean-field sweeps, before the first and at any time."""
        self.collapsed = collapsed

    @abstractmethod
    def start(self, tokens: float) -> None:
        """Break the symmetry of the topics, for a corpus of so many tokens."""

    def start_from(self, topic_words: Tensor, tokens: float) -> None:
        """As `start`, but with the first topics given: topics x words."""
        self.start(tokens)

    @abstractmethod
    def read(self, trace: Trace) -> None:
        """Take over all that Newton and gradient steps may have changed."""

    @abstractmethod
    def sweep(
        self,
        *,
        learn: bool,
        score: bool = False,
        geometric_tables: bool = False,
        relaxation: float = 1,
        smoothing: float = 0,
    ) -> Tensor:
        """One E-step. Returns each document's log-likelihood, if `score`.

        With `learn`, the corpus's counts hold these documents and are replaced; without, they are held still, and
        enter as exp E[log] if `geometric_tables`. `relaxation` overshoots, `smoothing` adds to documents' priors.
        """

    @abstractmethod
    def absorb(self, scale: float, rate: float) -> None:
        """Move the corpus's counts by `rate` towards `scale` times the last sweep's, summed over processes."""

    @abstractmethod
    def terms(self, trace: Trace) -> Iterator[tuple[bool, Tensor]]:
        """Terms of the expected complete log-likelihood that need a gradient, and whether each sums over the batch."""

    def information(self, current: Trace) -> Callable[[Trace], Iterator[tuple[bool, Tensor]]]:
        """As `terms`, but with the curvature at `current` that is left when the discrete variables are summed out."""
        return self.terms

    def joint_information(self, trace: Trace, leaves: list[Tensor]) -> Operator:
        """If `is_joint`: the negative Hessian in `leaves`, from which `trace` computes even the linear sites."""
        raise NotImplementedError

    @abstractmethod
    def topic_use(self) -> tuple[Tensor, Tensor]:
        """Each document's chance of a word from each topic, and its expected words from it: documents x topics."""

    def posteriors(self) -> dict[str, Tensor]:
        """The concentration of each linear site's posterior."""
        return {}

    def expected_counts(self) -> dict[str, Tensor]:
        """What each of them has beyond its prior. Given these, a learned prior is fitted with the site summed out."""
        return {}

    def adopt(self, posteriors: dict[str, Tensor]) -> None:
        """The inverse of `posteriors`, for any of those sites."""
        return

    @abstractmethod
    def state(self, *, documents: bool) -> dict[str, Tensor]:
        """What a checkpoint needs, with or without the batch's own part. Keys avoid free/, assigned/ and optimizer/."""

    @abstractmethod
    def restore(self, state: dict[str, Tensor]) -> None:
        """Take back its own entries of a checkpoint."""
