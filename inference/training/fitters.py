"""The schedules that drive the engine: over all documents at once, or in minibatches."""

import math
from functools import partial
from typing import Protocol

import numpy as np
from torch import Tensor

from ..analysis.program import Program
from ..data import Source
from ..options import FitOptions
from ..runtime import Runtime
from ..svi.engine import HELD_STEPS, Engine
from .schedule import SMOOTHING, relaxations, smoothing

_WARM_STEPS = 8  # collapsed ones before mean-field's, which from an even start kill the topics
_WARM_DOCUMENTS = 4000  # a minibatch fit warms up on so many short documents, fewer long ones, or one batch
_BATCH_SWEEPS = 12
_PATIENCE = 3  # steps over which the gain is averaged


class Fitter(Protocol):
    """What the training loop needs of a way of fitting."""

    engine: Engine
    objective: str
    max_steps: int

    def start(self) -> None: ...
    def step(self, history: list[float]) -> Tensor: ...
    def has_converged(self, history: list[float]) -> bool: ...
    def state(self) -> dict[str, Tensor]: ...
    def restore(self, state: dict[str, Tensor]) -> None: ...
    def finish(self) -> None:
        """Leave the result in the guide's parameters and in the engine."""


class FullBatch:
    """Each step is some sweeps over all documents (this process's share of them), then one move of the other sites."""

    default_tolerance = 1e-3

    def __init__(self, program: Program, source: Source, options: FitOptions, runtime: Runtime) -> None:
        self.engine, self.source, self.processes = Engine(program, runtime), source, runtime.processes
        self.collapsed = options.method == "collapsed"
        self.objective = "collapsed objective" if self.collapsed else "ELBO"
        self.tolerance = self.default_tolerance if options.tolerance is None else options.tolerance
        self.max_steps = options.steps or 300
        structure = program.structure
        self.least_steps = len(SMOOTHING) + _PATIENCE + 1
        if any(v.absorbing for v in structure.variances.values()) or any(block.waits for block in structure.blocks):
            self.least_steps += HELD_STEPS
        if not all(block.newton for block in structure.blocks):
            self.least_steps = 40  # Adam's steps are short, so a small gain says little
        self._attach()

    def _attach(self) -> None:
        self.engine.attach(self.source.batch(self.processes.share(self.source.size)), self.collapsed)

    def start(self) -> None:
        self._warm_up(self.source.tokens, 0 if self.collapsed else _WARM_STEPS)

    def _warm_up(self, tokens: float, steps: int) -> None:
        engine = self.engine
        if steps:
            engine.expectation.use(collapsed=True)
        engine.scatter_topics(tokens)
        if engine.structure.blocks:  # the groups take their words before the topics have any shape
            engine.expectation.sweep(learn=True)
            engine.move(0)
        for step in range(steps):
            for relaxation in relaxations([]):
                engine.expectation.sweep(learn=True, relaxation=relaxation, smoothing=smoothing(step))
            engine.move(0)
        if steps:
            engine.expectation.use(self.collapsed)

    def step(self, history: list[float]) -> Tensor:
        sweep = partial(self.engine.expectation.sweep, learn=True, smoothing=self.collapsed * smoothing(len(history)))
        *earlier, last = relaxations(history)
        for relaxation in earlier:
            sweep(relaxation=relaxation)
        sites = self.engine.site_bound()
        words = sweep(relaxation=last, score=True).log_likelihood.sum()
        return self.processes.sum([words + sites + self.engine.move(len(history))])[0] / self.source.tokens

    def has_converged(self, history: list[float]) -> bool:
        if len(history) < self.least_steps:
            return False
        recent = history[-_PATIENCE - 1 :]
        return max(recent) - min(recent) < self.tolerance * _PATIENCE

    def finish(self) -> None:
        self.engine.expectation.store(self.engine.parameters)

    def state(self) -> dict[str, Tensor]:
        expectation = self.engine.expectation
        state = self._corpus_state(skip=frozenset())
        state |= {f"shares/{name}": shares.counts for name, shares in expectation.shares.items()}
        state |= {f"documents/{index}": counts for index, counts in enumerate(expectation.document_counts)}
        return state | {f"memory/{index}": part for index, part in enumerate(expectation.sweeper.responsibilities)}

    def restore(self, state: dict[str, Tensor]) -> None:
        engine, expectation = self.engine, self.engine.expectation
        for key, value in state.items():
            kind, _, name = key.partition("/")
            if kind == "free":
                engine.parameters.release(name).copy_(value)
            elif kind == "assigned":
                engine.parameters.assign(name, value)
            elif kind == "optimizer":
                engine.optimizer[name] = value
            elif kind == "table":
                expectation.tables[int(name)].absorb(value)
            elif kind == "shares":
                expectation.shares[name].counts = value
            elif kind == "documents":
                expectation.document_counts[int(name)] = value
            elif kind == "memory":
                expectation.sweeper.responsibilities[int(name)].copy_(value)
        engine.refresh()

    def _corpus_state(self, skip: frozenset[str]) -> dict[str, Tensor]:
        engine = self.engine
        skip = skip | {name for site in engine.structure.linear for name in engine.structure.closed_form[site]}
        stores = {"free": engine.parameters.free, "assigned": engine.parameters.assigned, "optimizer": engine.optimizer}
        state = {f"{kind}/{n}": value for kind, store in stores.items() for n, value in store.items() if n not in skip}
        return state | {f"table/{index}": table.counts for index, table in enumerate(engine.expectation.tables)}


class Minibatch(FullBatch):
    """Stochastic variational inference (Hoffman, Blei, Wang and Paisley 2013).

    Each step fits a batch's documents from scratch, and moves the corpus's expected counts towards the batch's,
    scaled up. Nothing is kept for a document, and the order of batches follows from the seed and the step.
    """

    default_tolerance = 3e-3  # a pass over the corpus

    def __init__(self, program: Program, source: Source, options: FitOptions, runtime: Runtime) -> None:
        self.seed, self.batch_size = options.seed, max(options.batch_size or 1, runtime.processes.size)
        self.batches = min(math.ceil(source.size / self.batch_size), source.size // runtime.processes.size)
        self._order: tuple[int, np.ndarray] | None = None
        super().__init__(program, source, options, runtime)
        self.objective = "log-likelihood of the batch"
        self.max_steps = options.steps or max(300, 20 * self.batches)

    def _attach(self, documents: np.ndarray | None = None, scale: float = 1) -> None:
        documents = self._documents(0) if documents is None else documents
        own = documents[self.processes.share(len(documents))]
        self.engine.attach(self.source.batch(own, scale=scale), collapsed=True)

    def _shuffled(self, epoch: int) -> np.ndarray:
        if self._order is None or self._order[0] != epoch:
            self._order = epoch, np.random.default_rng([self.seed, epoch]).permutation(self.source.size)
        return self._order[1]

    def _documents(self, index: int) -> np.ndarray:
        epoch, batch = divmod(index, self.batches)
        size = self.source.size
        return np.sort(self._shuffled(epoch)[size * batch // self.batches : size * (batch + 1) // self.batches])

    def start(self) -> None:
        lengths = np.diff(self.source.training.counts.indptr[: _WARM_DOCUMENTS + 1])
        affordable = min(_WARM_DOCUMENTS, int(_WARM_DOCUMENTS * 100 / max(lengths.mean(), 1)))
        sample = np.sort(self._shuffled(0)[-max(self.batch_size, affordable) :])
        scale = self.source.size / len(sample)
        self._attach(sample)
        self._warm_up(self.source.tokens / scale, _WARM_STEPS)
        for table in self.engine.expectation.tables:
            table.absorb(table.counts * scale)

    def step(self, history: list[float]) -> Tensor:
        index = len(history)
        engine, documents = self.engine, self._documents(index)
        scale, rate = self.source.size / len(documents), (index + 4) ** -0.7
        self._attach(documents, scale)
        health = engine.fit_documents(_BATCH_SWEEPS // 2)
        if not self.collapsed:  # only now: from an even start, its steps would starve the topics
            engine.expectation.use(collapsed=False)
        health = health + engine.fit_documents(_BATCH_SWEEPS // 2 - 1, geometric_tables=not self.collapsed)
        expected = engine.expectation.sweep(learn=False, score=True, geometric_tables=not self.collapsed)
        engine.expectation.absorb_tables(expected, scale, rate)
        health = health + engine.move(index, local=False, rate=rate)
        objective, tokens = self.processes.sum([expected.log_likelihood.sum() + health, engine.data.lengths.sum()])
        return objective / tokens.clamp_min(1)

    def has_converged(self, history: list[float]) -> bool:
        """Batches differ, so only whole passes can be compared."""
        if len(history) % self.batches or len(history) < max(2 * self.batches, self.least_steps, 30):
            return False
        last, before = np.mean(history[-self.batches :]), np.mean(history[-2 * self.batches : -self.batches])
        return bool(abs(last - before) < self.tolerance)

    def state(self) -> dict[str, Tensor]:
        state = self._corpus_state(skip=self.engine.structure.local_parameters)
        local = [f"table/{index}" for index, table in enumerate(self.engine.expectation.tables) if table.local]
        return {key: value for key, value in state.items() if key not in local and "optimizer/local" not in key}
