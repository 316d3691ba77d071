"""Steps over a few documents at a time."""

import math
from functools import lru_cache, partial

import numpy as np
from torch import Tensor

from ...models import Data
from ..data import Batcher
from ..likelihoods.base import Sweep
from ..options import FitOptions
from ..program import Program
from ..runtime import Runtime
from ..svi.hyperparameters import Hyperparameters, priors_have_settled
from ..svi.steps import HELD_STEPS, fit_documents, m_step
from ..transfers import without_waiting
from .full_batch import WARM_STEPS, FullBatch

_WARM_DOCUMENTS = 4000  # a minibatch fit warms up on so many short documents, fewer long ones, or one batch
_BATCH_SWEEPS = 12
_PRIOR_STEPS = 8  # of that warm-up, for learned priors, which ever shorter steps would take long to find


def _permutation(size: int, seed: int, epoch: int) -> np.ndarray:
    return np.random.default_rng([seed, epoch]).permutation(size)


class Minibatch(FullBatch):
    """Stochastic variational inference (Hoffman, Blei, Wang and Paisley 2013).

    Each step fits a batch's documents from scratch, and moves the corpus's expected counts towards the batch's,
    scaled up. Nothing is kept for a document, and the order of batches follows from the seed and the step.
    """

    def __init__(self, program: Program, batcher: Batcher, options: FitOptions, runtime: Runtime) -> None:
        self.batch_size = max(options.batch_size or 1, runtime.processes.size)
        self.batches = min(math.ceil(batcher.size / self.batch_size), batcher.size // runtime.processes.size)
        self.window = self.batches
        self._latest: tuple[int, Data] | None = None  # a step and its batch
        self._shuffled = lru_cache(1)(partial(_permutation, batcher.size, options.seed))
        super().__init__(program, batcher, options, runtime)
        program.check_batches("minibatches")
        self.objective = "log-likelihood of the batch"
        self.max_steps = options.steps or max(300, 20 * self.batches)

    def _first_batch(self) -> Data:
        return self._batch(self._documents(0))

    def _batch(self, documents: np.ndarray, scale: float = 1) -> Data:
        return self.batcher.batch(documents[self.processes.share(len(documents))], scale=scale)

    def _documents(self, index: int) -> np.ndarray:
        """Return the documents of the step with this index, over all processes."""
        epoch, batch = divmod(index, self.batches)
        size = self.batcher.size
        return np.sort(self._shuffled(epoch)[size * batch // self.batches : size * (batch + 1) // self.batches])

    def start(self) -> None:
        """Warm up on a sample, whose expected counts then stand for the corpus's."""
        lengths = np.diff(self.batcher.training.counts.indptr[: _WARM_DOCUMENTS + 1])
        affordable = min(_WARM_DOCUMENTS, int(_WARM_DOCUMENTS * 100 / max(lengths.mean(), 1)))
        sample = np.sort(self._shuffled(0)[-max(self.batch_size, affordable) :])
        scale = self.batcher.size / len(sample)
        self.engine.move_to(self._batch(sample))
        self._warm_up(self.batcher.tokens / scale, WARM_STEPS)
        for _ in range(_PRIOR_STEPS if self.engine.plan.watched else 0):
            self._warm_step(HELD_STEPS)
        self.engine.e_step.update_statistics(scale, 1)

    def step(self, history: list[float]) -> Tensor:
        index = len(history)
        with without_waiting(self.engine.runtime.device):
            data = self._scaled_batch(index)
            objective = self._step_on(data, index)
            # A GPU is still at work on this step, so the host is free to read and send the next batch.
            following = self._scaled_batch(index + 1)
            if "sentences" in vars(data):
                _ = following.sentences.earlier_shares
        return objective

    def _scaled_batch(self, index: int) -> Data:
        if not self._latest or self._latest[0] != index:
            documents = self._documents(index)
            self._latest = index, self._batch(documents, self.batcher.size / len(documents))
        return self._latest[1]

    def _step_on(self, data: Data, index: int) -> Tensor:
        engine, scale, rate = self.engine, self.batcher.size / len(self._documents(index)), (index + 4) ** -0.7
        if engine.data is not data:  # the last M-step has not moved there
            with engine.leaves(engine.moving - engine.plan.local_parameters):  # for this one to use
                engine.move_to(data)
        elif not self.collapsed:
            engine.e_step.set_collapsed(True)
        flag = fit_documents(engine, _BATCH_SWEEPS // 2)
        if not self.collapsed:  # only now: from a uniform start, mean-field updates would starve the topics
            engine.e_step.set_collapsed(False)
        flag = flag + fit_documents(engine, _BATCH_SWEEPS // 2 - 1, geometric_tables=not self.collapsed)
        scores = engine.e_step.sweep(Sweep(score=True, geometric_tables=not self.collapsed))
        engine.e_step.update_statistics(scale, rate)
        next_batch = partial(self._scaled_batch, index + 1)
        flag = flag + m_step(engine, index, local=False, rate=rate, is_last=True, next_batch=next_batch)
        if (index + 1) % self.batches == 0:
            Hyperparameters(engine).after_epoch()
        objective, tokens = self.processes.sum([scores.sum() + flag, data.lengths.sum()])
        return objective / tokens.clamp_min(1)

    def has_converged(self, history: list[float]) -> bool:
        is_level = self.schedule.has_converged_by_epoch(history, self.batches)
        return is_level and priors_have_settled(self.engine, self.schedule.tolerance)

    def state(self) -> dict[str, Tensor]:
        return self.engine.state(documents=False)
