"""Optimizing the ELBO in one block of parameters, by autograd on the story's trace."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial

import torch
from torch import Tensor

from ..analysis.plan import Block
from ..likelihoods.base import LogLikelihoodTerms
from .adam import adam_steps
from .curvature import DENSE, Factor, Operator, Reduce
from .elbo import moving_terms
from .engine import Engine
from .newton import newton_step

Shift = dict[str, Tensor]  # added to unconstrained parameters

_CONJUGATE_GRADIENTS, _COUPLED_GRADIENTS = 2, 4  # iterations


def is_summed(block: Block) -> bool:
    """Whether the block is global and its objective is a sum over documents, and so over batches and processes."""
    return not block.local and (block.sees_documents or not block.newton)


class BlockOptimizer:
    """One block of an engine's parameters. `rate` damps its step, where a minibatch alone informs it."""

    def __init__(self, engine: Engine, block: Block, rate: float) -> None:
        self.engine, self.block, self.rate = engine, block, rate
        self.reduce: Reduce = engine.runtime.processes.sum if is_summed(block) else list
        self._state = partial(engine.optimizer.tensor, local=block.local)

    @contextmanager
    def leaves(self) -> Iterator[list[Tensor]]:
        """The block's unconstrained tensors, which require a gradient meanwhile."""
        free = [self.engine.parameters.release(name).requires_grad_() for name in self.block.parameters]
        try:
            yield free
        finally:
            for tensor in free:
                tensor.requires_grad_(False)

    def objective(self, shift: Shift | None = None, log_likelihood: LogLikelihoodTerms | None = None) -> Tensor:
        """The ELBO's terms that depend on the `leaves`. `log_likelihood` replaces the E-step's own terms."""
        engine = self.engine
        terms = moving_terms(engine.trace(sample=not self.block.newton, shifts=shift), engine.e_step, log_likelihood)
        return engine.own_part(terms) if is_summed(self.block) else torch.stack([value for _, value in terms]).sum()

    def factorize(self, purpose: str, precision: Operator, leaves: list[Tensor]) -> Factor:
        """Factorize a negative Hessian. Over minibatches, each `purpose` keeps a running average of it."""

        def average(name: str, estimate: Tensor) -> Tensor:
            # Steps by one batch's own Hessian would not average to the corpus's optimum.
            key = f"{purpose} {name}/{self.block.parameters[0]}"
            return self._state(key, estimate).lerp_(estimate, self.rate) if self.rate < 1 else estimate

        data = self.engine.data
        return Factor(precision, leaves, data.size if self.block.local else data.num_words, average)

    def step(self, objective: Callable[[], Tensor]) -> Tensor:
        """Take one Newton step or some of Adam's. Returns a scalar that is finite only if all went well."""
        block, engine = self.block, self.engine
        with self.leaves() as free:
            if not block.newton:
                named = dict(zip(block.parameters, free, strict=True))
                return adam_steps(objective, named, self._state, self.reduce, engine.plan.networks)
            trust, size = (
                self._state(f"trust/{block.parameters[0]}", engine.data.full((), 1)),
                sum(map(Tensor.numel, free)),
            )
            if not block.coupled:
                return newton_step(objective, free, trust, _CONJUGATE_GRADIENTS * (size > 1), self.reduce, self.rate)
            iterations = 0 if self.rate < 1 else 1 if block.local or size <= DENSE else _COUPLED_GRADIENTS
            factorize = partial(self.factorize, "step")
            return newton_step(
                objective, free, trust, iterations, self.reduce, self.rate, factorize, not block.regression
            )
