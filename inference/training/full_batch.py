"""Variational EM over all documents at once."""

from dataclasses import replace

from torch import Tensor

from ...models import Data
from ..data import Batcher
from ..likelihoods.base import Sweep
from ..options import FitOptions
from ..program import Program
from ..runtime import Runtime
from ..svi.closed_form import use_closed_forms
from ..svi.engine import Engine
from ..svi.hyperparameters import priors_have_settled
from ..svi.steps import m_step
from .initialization import initialize
from .schedule import STEADY, SWEEPS, Schedule, relaxations

WARM_STEPS = 8  # collapsed steps before mean-field ones, which kill topics if they begin at a uniform start
_CATCH_UP = 10  # sweeps of the documents, and M-steps, after topics that start fitted


class FullBatch:
    """Each step is some sweeps over all documents (this process's share of them), then one M-step."""

    window = 1

    def __init__(self, program: Program, batcher: Batcher, options: FitOptions, runtime: Runtime) -> None:
        self.batcher, self.processes, self.init = batcher, runtime.processes, options.init
        self.collapsed = options.method == "collapsed"
        self.objective = "collapsed objective" if self.collapsed else "ELBO"
        self.max_steps = options.steps or 300
        self.engine = Engine(program, runtime, self._first_batch(), self.collapsed)
        use_closed_forms(self.engine)
        self.schedule = Schedule.choose(self.engine, options, batcher.training.counts.nnz / batcher.size)
        # On the device, so that a recorded step could be replayed with other factors.
        self.relaxations, self._factors = self.engine.data.full(SWEEPS, 1), tuple[float, ...]()

    def _first_batch(self) -> Data:
        return self.batcher.batch(self.processes.share(self.batcher.size))

    def start(self) -> None:
        self._warm_up(self.batcher.tokens, 0 if self.collapsed else WARM_STEPS)

    def _warm_up(self, tokens: float, steps: int) -> None:
        """Initialize, and take so many collapsed steps."""
        engine = self.engine
        if not self.collapsed:
            engine.e_step.set_collapsed(True)
        is_fitted = initialize(engine, tokens, self.init, self.schedule.k_means)
        for _ in range(_CATCH_UP if is_fitted else 0):
            engine.e_step.sweep(Sweep(relaxation=STEADY[0]))
        if engine.plan.blocks:  # the groups take their words before the topics have any shape
            self._sweep(1)
            for _ in range(_CATCH_UP if is_fitted else 1):
                m_step(engine, 0)
        for _ in range(steps):
            self._warm_step(0)
        if not self.collapsed:
            engine.e_step.set_collapsed(False)

    def _warm_step(self, step: int) -> None:
        for _ in range(SWEEPS):
            self._sweep(STEADY[0])
        m_step(self.engine, step)

    def _sweep(self, relaxation: Tensor | float, score: bool = False) -> Tensor:
        return self.engine.e_step.sweep(replace(self.schedule.sweep, score=score, relaxation=relaxation))

    def step(self, history: list[float]) -> Tensor:
        """Take a step, and return its objective in nats a token. `history` has those of the earlier steps."""
        if (factors := relaxations(history)) != self._factors:
            self._factors = factors
            for relaxation, factor in zip(self.relaxations, factors, strict=True):
                relaxation.fill_(factor)
        *earlier, last = self.relaxations
        for relaxation in earlier:
            self._sweep(relaxation)
        sites = self.engine.site_bound()
        words = self._sweep(last, score=True).sum()
        flag = m_step(self.engine, len(history), is_last=True)
        return self.processes.sum([words + sites + flag])[0] / self.batcher.tokens

    def has_converged(self, history: list[float]) -> bool:
        return self.schedule.has_converged(history) and priors_have_settled(self.engine, self.schedule.tolerance)

    def finish(self) -> None:
        if self.engine.plan.blocks:  # closed forms leave the trace behind, and autograd leaves its graph in it
            self.engine.refresh()

    def state(self) -> dict[str, Tensor]:
        return self.engine.state(documents=True)

    def restore(self, state: dict[str, Tensor]) -> None:
        self.engine.restore(state)
