"""Expectations under a Laplace approximation of the MAP sites that lie below learned scales, from a few fixed draws."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial

import torch
from torch import Tensor

from ..analysis.plan import Block, Pooling
from .curvature import LOGIT_PRECISION, Factor, Operator, Reduce, correlated, precision_of, signs, unflat
from .elbo import Words

Shift = dict[str, Tensor]  # of unconstrained parameters

_LANCZOS_STEPS, _LEAST_EIGENVALUE = 8, 0.02
_SHORT = 0.15  # of a standard deviation, by which a document's mixture can move and stay on the simplex
_MIXTURE_PRECISION = 0.02  # its logits' sum has none of its own


@dataclass
class Spread:
    pooling: Pooling
    words: Words  # the likelihood's terms, with the curvature that is left when the sources are summed out
    reach: float  # of the draws, in standard deviations
    shifts: list[Shift] = field(default_factory=list)  # in opposite pairs

    @classmethod
    def of(cls, pooling: Pooling, words: Words) -> "Spread":
        mixtures = any(block.local and pooling.logits & {*block.parameters} for block in pooling.together)
        return cls(pooling, words, _SHORT if mixtures else 1, [{} for _ in range(2 * pooling.draws)])

    def draw(
        self,
        block: Block,
        objective: Tensor,
        free: list[Tensor],
        reduce: Reduce,
        factorize: Callable[[Operator, list[Tensor]], Factor],
        from_factor: bool,
    ) -> None:
        """Add draws for one block. `from_factor` where only that knows of more than the batch at hand."""
        logits = [name in self.pooling.logits for name in block.parameters]
        floor = _MIXTURE_PRECISION if block.local else LOGIT_PRECISION
        ridge = torch.cat(
            [x.new_full((x.numel(),), floor * is_logit) for x, is_logit in zip(free, logits, strict=True)]
        )
        multiply = precision_of(objective, free, reduce)

        def precision(vectors: Tensor) -> Tensor:
            return multiply(vectors) + ridge * vectors

        factor = factorize(precision, free)
        noise = signs((self.pooling.draws, factor.size), ridge.dtype, ridge.device)
        solve = (
            factor.solve_transposed
            if from_factor
            else partial(correlated, precision, factor, iterations=_LANCZOS_STEPS, least=_LEAST_EIGENVALUE)
        )
        draws = unflat(solve(noise) * self.reach, free)
        for name, x, is_logit, moves in zip(block.parameters, free, logits, draws, strict=True):
            moves = torch.cat([moves, -moves])
            if is_logit and block.local:  # the estimate is the mixture's mean, so the draws must average to it
                moves = (moves - (moves * x.detach().softmax(-1)).sum(-1, keepdim=True)).clamp_min(-0.95).log1p()
            for shift, move in zip(self.shifts, moves, strict=True):
                shift[name] = move

    def expectation(self, function: Callable[[Shift, Words | None], Tensor], of_words: bool) -> Tensor:
        """`of_words` if the function has the likelihood's terms, whose spread the expected counts would overstate."""
        words = self.words if of_words else None
        mean = torch.stack([function(shift, words) for shift in self.shifts]).mean(0)
        if self.reach == 1 and not words:
            return mean
        centre = function({}, None)
        return centre + (mean - (function({}, words) if words else centre)) / self.reach**2
