"""The reference: stock `pyro.infer.SVI` with Adam on the sampled ELBO, with nothing in closed form."""

from typing import Any

import numpy as np
import pyro
import torch
from torch import Tensor

from ...models import Data
from ..data import Batcher
from ..likelihoods.base import Sweep
from ..likelihoods.classes import class_log_joint
from ..options import FitOptions
from ..program import Program
from ..runtime import Runtime, torch_threads
from ..svi.adam import NETWORK_RATE
from ..svi.engine import Engine
from ..transfers import without_waiting
from .initialization import initialize
from .schedule import Schedule

_RATE, _HALVING = 1.0, 50  # Adam's first learning rate, and the step by which it has halved
_WINDOW = 100  # steps over which the noisy ELBO is averaged
_MOMENTS = ("step", "exp_avg", "exp_avg_sq")


def negative_elbo(program: Program, data: Data) -> Tensor:
    """Return the loss of `Trace_ELBO`, or of `TraceEnum_ELBO` with a latent class. Pyro's own wait for the device."""
    trace = program.trace(data, lambda name, fn: None, training=True)
    words = class_log_joint(trace).logsumexp(0) if program.plan.latent_class else trace.words.log_prob()
    log_joint = sum((site.log_prob().sum() for site in trace.model.values() if site is not trace.words), words.sum())
    return sum((site.log_prob().sum() for site in trace.guide.values()), -log_joint)


class StockAdam:
    objective, window = "ELBO, from one draw", _WINDOW

    def __init__(self, program: Program, batcher: Batcher, options: FitOptions, runtime: Runtime) -> None:
        if runtime.processes.size > 1:
            raise ValueError("adam runs in one process only; use collapsed or mean-field under torchrun")
        self.program, self.tokens, self.runtime = program, batcher.tokens, runtime
        self.tolerance = 2e-3 if options.tolerance is None else options.tolerance
        self.init = options.init
        self.max_steps = options.steps or 5000
        self.engine = Engine(program, runtime, batcher.batch(), collapsed=False)  # only for the start and the result
        self.k_means = Schedule.choose(self.engine, options, 0).k_means
        # Pyro keeps one optimizer a parameter. Making them here gives checkpoints their state without pickle.
        self.optimizers: dict[Tensor, torch.optim.Adam] = {}
        optimizer = pyro.optim.PyroOptim(lambda parameters: self.optimizers[parameters[0]], {})
        self.svi = pyro.infer.SVI(program.model, program.guide, optimizer, self._backward, self._backward)

    def _backward(self, model: Any, guide: Any, data: Data) -> float:
        """Keeps the loss on the device. One that is not finite gives no gradient, so its cause can still be found."""
        loss = negative_elbo(self.program, data)
        loss.backward()
        self._last = loss.detach()
        is_bad = ~self._last.isfinite()
        for free in self.optimizers:
            if free.grad is not None:
                free.grad.masked_fill_(is_bad, 0)
        return 0

    def start(self) -> None:
        initialize(self.engine, self.tokens, self.init, self.k_means)
        self.program.parameters.restore(self.engine.posterior().state(skip=frozenset(self.program.parameters.free)))
        self._release()

    def _release(self) -> None:
        for name in self.program.parameters:
            free = self.program.parameters.release(name).requires_grad_()
            self.optimizers[free] = torch.optim.Adam([free], betas=(0.9, 0.99))

    def step(self, history: list[float]) -> Tensor:
        for name, free in self.program.parameters.free.items():
            rate = NETWORK_RATE if name in self.program.plan.networks else _RATE / (1 + len(history) / _HALVING)
            self.optimizers[free].param_groups[0]["lr"] = rate
        # SVI looks up the leaves of the modules' parameters after the story has run.
        answering = self.program.parameters.answering(self.runtime.device, training=True)
        with without_waiting(self.runtime.device), answering, torch_threads(self.runtime.threads):
            self.svi.step(self.engine.data)
        return -self._last / self.tokens

    def has_converged(self, history: list[float]) -> bool:
        if len(history) % _WINDOW or len(history) < 5 * _WINDOW:
            return False
        return bool(abs(np.mean(history[-_WINDOW:]) - np.mean(history[-2 * _WINDOW : -_WINDOW])) < self.tolerance)

    def finish(self) -> None:
        for free in self.program.parameters.free.values():
            free.requires_grad_(False)
        self.engine.refresh()
        self.engine.adopt(self.program.parameters, documents=True)
        self.engine.e_step.sweep(Sweep())  # for how much each topic is used
        self.engine.adopt(self.program.parameters, documents=True)

    def state(self) -> dict[str, Tensor]:
        state = self.program.parameters.state(skip=frozenset())
        for name, free in self.program.parameters.free.items():
            moments = self.optimizers[free].state[free]
            state |= {f"{kind}/{name}": value for kind, value in moments.items()}
        return state

    def restore(self, state: dict[str, Tensor]) -> None:
        self.program.parameters.restore(state)
        self._release()
        for name, free in self.program.parameters.free.items():
            moments = {kind: state[f"{kind}/{name}"] for kind in _MOMENTS if f"{kind}/{name}" in state}
            if moments:
                self.optimizers[free].state[free] = moments | {"step": moments["step"].cpu()}
