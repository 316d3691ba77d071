"""The E-step for learned scales: expectations under a Laplace approximation of the MAP sites that they govern."""

from collections.abc import Callable

import torch
from torch import Tensor

from ..likelihoods.base import LogLikelihoodTerms
from ..likelihoods.information import separate_information
from .blocks import BlockOptimizer, Shift, is_summed
from .curvature import LOGIT_PRECISION, correlated, precision_of, signs, unflat
from .engine import Engine

_LANCZOS_STEPS, _LEAST_EIGENVALUE = 8, 0.02
_SHORT = 0.15  # of a standard deviation, by which a document's mixture can move and stay on the simplex
_MIXTURE_PRECISION = 0.02  # the sum of its logits has none of its own


class LaplaceSamples:
    """A few antithetic pairs of samples around the engine's present estimates, from the same noise at every step."""

    def __init__(self, engine: Engine, rate: float) -> None:
        engine.refresh()
        self.pooling = pooling = engine.plan.pooling
        self.log_likelihood = separate_information(engine.e_step, engine.current)
        has_mixtures = any(block.local and pooling.logits & {*block.parameters} for block in pooling.together)
        self.radius = _SHORT if has_mixtures else 1  # in standard deviations
        self.shifts: list[Shift] = [{} for _ in range(2 * pooling.draws)]
        for block in pooling.together:
            optimizer = BlockOptimizer(engine, block, rate if is_summed(block) else 1)
            with optimizer.leaves() as free:
                self._draw(optimizer, free)

    def expectation(self, function: Callable[[Shift, LogLikelihoodTerms | None], Tensor], of_words: bool) -> Tensor:
        """The mean of a function of shifted parameters, extrapolated as a quadratic to a whole standard deviation.

        `of_words` says that it includes the log-likelihood, whose curvature the expected counts would overstate.
        """
        terms = self.log_likelihood if of_words else None
        mean = torch.stack([function(shift, terms) for shift in self.shifts]).mean(0)
        if self.radius == 1 and not terms:
            return mean
        centre = function({}, None)
        return centre + (mean - (function({}, terms) if terms else centre)) / self.radius**2

    def _draw(self, optimizer: BlockOptimizer, free: list[Tensor]) -> None:
        block, data = optimizer.block, optimizer.engine.data
        objective = optimizer.objective({}, self.log_likelihood) * (data.size / data.plate_size) ** block.local
        multiply = precision_of(objective, free, optimizer.reduce)
        logits = [name in self.pooling.logits for name in block.parameters]
        floor = _MIXTURE_PRECISION if block.local else LOGIT_PRECISION
        ridge = torch.cat([x.new_full((x.numel(),), floor * logit) for x, logit in zip(free, logits, strict=True)])

        def precision(vectors: Tensor) -> Tensor:
            return multiply(vectors) + ridge * vectors

        factor = optimizer.factorize("spread", free, precision)
        noise = signs((self.pooling.draws, factor.size), ridge.dtype, ridge.device)
        if optimizer.rate < 1:  # only the factor, a running average, knows of more than this batch
            samples = factor.solve_transposed(noise)
        else:
            samples = correlated(precision, factor, noise, _LANCZOS_STEPS, _LEAST_EIGENVALUE)
        parts = unflat(samples * self.radius, free)
        for name, x, logit, moves in zip(block.parameters, free, logits, parts, strict=True):
            moves = torch.cat([moves, -moves])
            if logit and block.local:  # the estimate is the mixture's mean, so the samples must average to it
                moves = (moves - (moves * x.detach().softmax(-1)).sum(-1, keepdim=True)).clamp_min(-0.95).log1p()
            for shift, move in zip(self.shifts, moves, strict=True):
                shift[name] = move
