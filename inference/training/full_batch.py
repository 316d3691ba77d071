"""Steps over all documents at once. How far each collapsed sweep moves changes the way, and not the fixed point."""

from functools import partial
from itertools import pairwise

from torch import Tensor

from ...models import Data
from ..data import Batcher
from ..options import FitOptions
from ..program import Program
from ..runtime import Runtime
from ..svi.engine import HELD_STEPS, Engine

WARM_STEPS = 8  # collapsed ones before mean-field's, which from an even start kill the topics
_CATCH_UP = 10  # sweeps of the documents, and moves of the other sites, after topics that start fitted
_DRIFT = 10  # times the tolerance: how far a learned prior's parameters may still be moving
_PATIENCE = 3  # steps over which the gain is averaged
_BRISK_TOLERANCE = 3e-3  # many topics go on trading words by such gains, which held-out text hardly feels
SWEEPS = 5  # in one step over all documents

# Added to the documents' priors in the first steps, so that they do not settle on topics that are still noise.
SMOOTHING = (1.0, 0.6, 0.3, 0.1)

# One over the Chebyshev nodes on [0.02, 1.1]. Together they carry slow changes about 30 plain sweeps ahead, and
# damp the fast ones that the first, alone, would blow up.
_LEAPS = (21.5, 0.93, 4.1, 1.8, 1.14)
_STEPS_BEFORE_LEAPS = 3
_STEADY = (1.8, 1.4, 1.0, 0.6)  # after 0, 1, 2 and more falls
_HURRIED_START = 2.4  # hurried sweeps bear more
_LANDING = (1.4, 1.0, 1.0)  # their leaps leave ripples in the topics, which a level objective hides


class FullBatch:
    """Each step is some sweeps over all documents (this process's share of them), then one move of the other sites."""

    default_tolerance, window = 1e-3, 1

    def __init__(self, program: Program, batcher: Batcher, options: FitOptions, runtime: Runtime) -> None:
        self.batcher, self.processes = batcher, runtime.processes
        self.init = options.init
        self.collapsed = options.method == "collapsed"
        self.objective = "collapsed objective" if self.collapsed else "ELBO"
        self.max_steps = options.steps or 300
        plan = program.plan
        self.engine = Engine(program, runtime, self._first_batch(), self.collapsed)
        self.is_hurried = self.is_brisk = False
        # Where sweeps are all that there is to a step, nothing moves unseen by the objective.
        if self.collapsed and not plan.blocks and self.window == 1:
            self.is_hurried = self.engine.likelihood.hurry(batcher.training.counts.nnz / batcher.size)
            self.is_brisk = self.is_hurried and self.engine.likelihood.has_many_topics
        self.patience = _PATIENCE - self.is_brisk
        usual = _BRISK_TOLERANCE if self.is_brisk else self.default_tolerance
        self.tolerance = usual if options.tolerance is None else options.tolerance
        self.least_steps = (1 if self.is_hurried else len(SMOOTHING)) + self.patience + 1
        if any(v.absorbing for v in plan.variances.values()) or any(block.waits for block in plan.blocks):
            self.least_steps += HELD_STEPS
        if not all(block.newton for block in plan.blocks):
            self.least_steps = 40  # Adam's steps are short, so a small gain says little

    def _first_batch(self) -> Data:
        return self.batcher.batch(self.processes.share(self.batcher.size))

    def start(self) -> None:
        self._warm_up(self.batcher.tokens, 0 if self.collapsed else WARM_STEPS)

    def _warm_up(self, tokens: float, steps: int) -> None:
        engine = self.engine
        if steps:
            engine.likelihood.use(collapsed=True)
        self.engine.start(tokens, self.init)
        if engine.likelihood.has_head_start:
            for _ in range(_CATCH_UP):
                engine.likelihood.sweep(learn=False, relaxation=_STEADY[0])
        if engine.plan.blocks:  # the groups take their words before the topics have any shape
            engine.likelihood.sweep(learn=True)
            for _ in range(_CATCH_UP if engine.likelihood.has_head_start else 1):
                engine.move(0)
        for step in range(steps):
            for relaxation in relaxations([]):
                engine.likelihood.sweep(learn=True, relaxation=relaxation, smoothing=smoothing(step))
            engine.move(0)
        if steps:
            engine.likelihood.use(self.collapsed)

    def step(self, history: list[float]) -> Tensor:
        sweep = partial(self.engine.likelihood.sweep, learn=True, smoothing=self.collapsed * smoothing(len(history)))
        is_last = self.is_brisk and self._is_level(history)
        *earlier, last = _LANDING if is_last else relaxations(history, self.is_hurried)
        for relaxation in earlier:
            sweep(relaxation=relaxation)
        sites = self.engine.site_bound()
        words = sweep(relaxation=last, score=True).sum()
        return self.processes.sum([words + sites + self.engine.move(len(history))])[0] / self.batcher.tokens

    def has_converged(self, history: list[float]) -> bool:
        return self._is_level(history[:-1] if self.is_brisk else history)

    def _is_level(self, history: list[float]) -> bool:
        if len(history) < self.least_steps:
            return False
        recent = history[-self.patience - 1 :]
        return max(recent) - min(recent) < self.tolerance * self.patience and self._has_settled()

    def _has_settled(self) -> bool:
        return self.engine.drift() < self.tolerance * _DRIFT

    def finish(self) -> None:
        pass

    def state(self) -> dict[str, Tensor]:
        return self.engine.state(documents=True)

    def restore(self, state: dict[str, Tensor]) -> None:
        self.engine.restore(state)


def smoothing(step: int) -> float:
    return SMOOTHING[step] if step < len(SMOOTHING) else 0


def relaxations(history: list[float], is_hurried: bool = False) -> tuple[float, ...]:
    """The factor by which each sweep overshoots. That can end in a cycle, and a fall of the objective is its sign."""
    falls = sum(after < before for before, after in pairwise(history))
    if is_hurried and not falls:
        return _LEAPS if history else (_HURRIED_START,) * SWEEPS
    if not falls and len(history) >= _STEPS_BEFORE_LEAPS:
        return _LEAPS
    return (_STEADY[min(falls, len(_STEADY) - 1)],) * SWEEPS
