"""Optimizing the ELBO in one block of parameters, by autograd on the story's trace."""

from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager
from functools import partial

import torch
from torch import Tensor

from ..analysis.handlers import Trace
from ..analysis.plan import Block
from ..likelihoods.base import LogLikelihoodTerms
from .adam import adam_steps
from .curvature import DENSE, Factor, Operator, Reduce
from .elbo import moving_terms
from .engine import Engine
from .newton import in_logs, newton_direction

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

    def leaves(self) -> AbstractContextManager[list[Tensor]]:
        """The block's unconstrained tensors, which require a gradient meanwhile."""
        return self.engine.leaves(self.block.parameters)

    def objective(self, shift: Shift | None = None, log_likelihood: LogLikelihoodTerms | None = None) -> Tensor:
        """Trace the story, and return its `terms`."""
        return self.terms(self.engine.trace(sample=not self.block.newton, shifts=shift), log_likelihood)

    def terms(self, trace: Trace, log_likelihood: LogLikelihoodTerms | None = None) -> Tensor:
        """Sum the ELBO's terms that depend on the `leaves`. `log_likelihood` replaces the E-step's own terms."""
        terms = moving_terms(trace, self.engine.e_step, log_likelihood)
        return self.engine.own_part(terms) if is_summed(self.block) else torch.stack([x for _, x in terms]).sum()

    def factorize(self, purpose: str, leaves: list[Tensor], precision: Operator) -> Factor:
        """Factorize a negative Hessian. Over minibatches, each `purpose` keeps a running average of it."""

        def average(name: str, estimate: Tensor) -> Tensor:
            # Steps by one batch's own Hessian would not average to the corpus's optimum.
            key = f"{purpose} {name}/{self.block.parameters[0]}"
            return self._state(key, estimate).lerp_(estimate, self.rate) if self.rate < 1 else estimate

        data = self.engine.data
        return Factor(precision, leaves, data.size if self.block.local else data.num_words, average)

    def adam_steps(self, objective: Callable[[], Tensor]) -> Tensor:
        """Returns a scalar that is finite only if all went well."""
        with self.leaves() as free:
            named = dict(zip(self.block.parameters, free, strict=True))
            return adam_steps(objective, named, self._state, self.reduce, self.engine.plan.networks)

    def newton_step(
        self, objective: Callable[[], Tensor], trial: Callable[[], Tensor], parts: Sequence[Block]
    ) -> tuple[Tensor, Tensor]:
        """Move each of the block's `parts` in turn, and undo the moves unless the objective has risen.

        A failure shortens the next step. There is no loop of retries, since to decide on one the host would have to
        wait for the device.

        Args:
            objective: gives the objective to differentiate.
            trial: gives it after the moves.

        Returns:
            A scalar that is finite only if all went well, and whether the moves were kept.
        """
        trust = self._state(f"trust/{self.block.parameters[0]}", self.engine.data.full((), 1))
        with self.leaves() as free:
            before, starts = objective(), [x.detach().clone() for x in free]
            sums = [self._move(part, objective() if i else before, trust * self.rate) for i, part in enumerate(parts)]
            before, after = self.reduce([before.detach(), trial().detach()])
        ascends = after >= before - 4 * torch.finfo(before.dtype).eps * before.abs()
        for parameter, start in zip(free, starts, strict=True):
            torch.where(ascends, parameter, start, out=parameter.data)
        trust.copy_(torch.where(ascends, trust * 2, trust / 4).clamp(1e-3, 1))
        return sum(sums, before), ascends

    def _move(self, block: Block, objective: Tensor, reach: Tensor) -> Tensor:
        """Add `reach` times Newton's step to the block's parameters. Returns the step's sum."""
        free = [self.engine.parameters.release(name) for name in block.parameters]
        size = sum(map(Tensor.numel, free))
        if block.coupled:
            iterations = 0 if self.rate < 1 else 1 if block.local or size <= DENSE else _COUPLED_GRADIENTS
            moves = newton_direction(objective, free, iterations, self.reduce, partial(self.factorize, "step", free))
        else:
            moves = newton_direction(objective, free, _CONJUGATE_GRADIENTS * (size > 1), self.reduce)
        for parameter, move in zip(free, moves, strict=True):
            parameter.data.addcmul_(move if block.regression else in_logs(move), reach)
        return torch.stack([move.sum() for move in moves]).sum()
