"""A Laplace approximation for the sites that a fit has only point estimates of.

It is a Gaussian in unconstrained coordinates, whose precision is the log joint's curvature with the words' sources
summed out. The topics and the documents' mixtures are coordinates too, so what is uncertain in them widens the rest. A
scale is no such coordinate, since the joint density has no mode in it.
"""

from collections.abc import Callable, Iterator

import torch
from torch import Tensor

from ..analysis.dependencies import sources_of
from ..likelihoods.information import has_joint_information, joint_information, separate_information
from ..svi.curvature import Factor, correlated, flat, precision_of, unflat
from ..svi.engine import Engine
from .joint import LogJoint, Values

_LANCZOS_STEPS, _LEAST_EIGENVALUE = 25, 1e-3
_NUMBERS_AT_ONCE = 1 << 21
_TRIAL_DRAWS, _SCALE_STEPS = 12, 8  # to refit scales to a posterior, in place of point estimates
_MOST_SCALES = 16  # shared ones that get a spread of their own
_NUDGE = 0.2  # of such a scale's log, for its curvature


class LaplaceApproximation:
    """The approximation for an engine that holds the whole training corpus, fitted."""

    def __init__(self, engine: Engine) -> None:
        self.engine, self.joint, plan, e_step = engine, LogJoint(engine), engine.plan, engine.e_step
        is_joint, smooth = has_joint_information(e_step), self.joint.coordinates
        self.scales = [name for name in smooth if name in plan.scales]
        self.free = [n for n in smooth if n not in self.scales and (is_joint or n not in plan.conjugate)]
        self.centre = self.joint.centre([*self.scales, *self.free])
        self._size = sum(self.centre[name].numel() for name in self.free)
        e_step.update_statistics(1, 1)  # a saved fit has no expected counts for the tables that the story computes
        self._words = None if is_joint else separate_information(e_step, self.joint.at_means)

    def draws(self, count: int) -> Iterator[Values]:
        """Yield values for all sites but the conjugate ones and single entries' variances, which have posteriors."""
        plan = self.engine.plan
        shown = [name for name in self.free if name not in plan.conjugate]
        if not shown:
            yield from ({} for _ in range(count))
            return
        shared = [name for name in self.scales if self.centre[name].numel() <= _MOST_SCALES]
        self._refit([name for name in self.scales if name not in shared])
        gaussian, spreads = self._gaussian(self.centre), {name: self._spread_of_scale(name) for name in shared}
        centre, at_once = self._recentred(gaussian, shown), max(1, _NUMBERS_AT_ONCE // self._size)
        for start in range(0, count, at_once):
            for free in self._around(centre, gaussian(torch.randn(min(at_once, count - start), self._size))):
                free |= {name: free[name] + spread * torch.randn_like(spread) for name, spread in spreads.items()}
                yield self.joint.values({name: free[name] for name in [*shown, *shared]})

    def _recentred(self, gaussian: Callable[..., Tensor], shown: list[str]) -> Values:
        """Return the centre around which the groups' word probabilities have the estimate as their mean.

        Noise of variance v in a logit raises its word's mean by e^(v/2), at the cost of the words that have little
        noise. So v/2 is taken off, at the smallest site that adds to the logits: the background, if there is one.
        """

        def logs(free: Values) -> Tensor:
            words = self.joint.trace({name: free[name] for name in shown}).learned.group_words
            return torch.as_tensor(words).clamp_min(1e-30).log()

        leaves = {name: self.centre[name].clone().requires_grad_() for name in shown}
        fed = sources_of(self.joint.trace(leaves).learned.group_words, leaves)
        names = [name for name in fed if leaves[name].shape[-1:] == (self.engine.data.num_words,)]
        if not names:
            return self.centre
        estimate, shifts = logs(self.centre), gaussian(self._signs(_TRIAL_DRAWS))
        changes = torch.stack([logs(free) - estimate for free in self._around(self.centre, shifts)])
        variances = (changes - (changes * estimate.exp()).sum(-1, keepdim=True)).square().mean(0)
        lower = variances.mean(0) / 2
        for name in sorted(names, key=lambda name: (leaves[name].numel(), name)):
            moved = self.centre | {name: self.centre[name] - lower}
            if (logs(moved) - (estimate - lower).log_softmax(-1)).abs().max() < 1e-2:
                return moved
        return self.centre

    def _around(self, centre: Values, shifts: Tensor) -> list[Values]:
        parts = dict(zip(self.free, unflat(shifts, [centre[name] for name in self.free]), strict=True))
        return [centre | {name: centre[name] + part[row] for name, part in parts.items()} for row in range(len(shifts))]

    def _signs(self, count: int) -> Tensor:
        return torch.randn(count, self._size).sign()

    def _gaussian(self, centre: Values) -> Callable[..., Tensor]:
        """Return a function from rows of noise to shifts of covariance H⁻¹, or from gradients to Newton steps."""
        leaves = {name: centre[name].clone().requires_grad_() for name in self.free}
        trace = self.joint.trace(centre | leaves)
        objective = self.joint.curved_prior(centre | leaves, trace)
        if self._words:
            objective = objective + sum(value for _, value in self._words(trace))
        inputs = list(leaves.values())
        of_priors = precision_of(objective, inputs)
        of_words = torch.zeros_like if self._words else joint_information(trace, self.engine.data, inputs)

        def precision(vectors: Tensor) -> Tensor:
            return of_priors(vectors) + of_words(vectors)

        def solve(rows: Tensor, iterations: int = _LANCZOS_STEPS, is_gradient: bool = False) -> Tensor:
            rows, power = (factor.solve(rows), -1) if is_gradient else (rows, -0.5)
            return correlated(precision, factor, rows, iterations, _LEAST_EIGENVALUE, power)

        factor = Factor(precision, inputs, self.engine.data.num_words)
        return solve

    def _slopes(self, names: list[str], draws: list[Values]) -> list[Tensor]:
        """Return the log prior's gradient in some coordinates, averaged over draws."""
        found = []
        for free in draws:
            free = free | {name: free[name].clone().requires_grad_() for name in names}
            slopes = torch.autograd.grad(self.joint.log_prior(free, self.joint.trace(free)), [free[n] for n in names])
            found.append(flat(slopes))
        return unflat(torch.stack(found).mean(0), [draws[0][name] for name in names])

    def _refit(self, names: list[str]) -> None:
        """Widen the scales of single entries to what the posterior of those entries supports.

        A sparse prior's scale is tiny where the point estimate is zero, however little the words say there.
        """
        if not names:
            return
        # The mean of the logs would follow the scales that have collapsed.
        wide = {name: self.centre[name].maximum(self.centre[name].exp().mean().log() + 1) for name in names}
        shifts = self._gaussian(self.centre | wide)(self._signs(_TRIAL_DRAWS), _LANCZOS_STEPS // 2)
        draws, low = self._around(self.centre, torch.cat([shifts, -shifts])), dict(self.centre)
        high = {name: x + 3 for name, x in wide.items()}
        for _ in range(_SCALE_STEPS):  # by bisection, entry by entry
            middle = {name: (low[name] + high[name]) / 2 for name in names}
            for name, slope in zip(names, self._slopes(names, [free | middle for free in draws]), strict=True):
                low[name] = middle[name].where(slope > 0, low[name])
                high[name] = high[name].where(slope > 0, middle[name])
        self.centre |= {name: (low[name] + high[name]) / 2 for name in names}

    def _spread_of_scale(self, name: str) -> Tensor:
        """Return a shared scale's standard deviation, from the curvature of the marginal likelihood.

        That likelihood's slope is the prior's, averaged over the posterior of the other sites (Fisher's identity).
        """
        noise, centre = self._signs(_TRIAL_DRAWS // 2), self.centre[name]

        def slope(nudge: Tensor) -> Tensor:
            moved = self.centre | {name: centre + nudge}
            gaussian, pull = self._gaussian(moved), flat(self._slopes(self.free, [moved]))
            step = gaussian(
                (pull - flat(self._slopes(self.free, [self.centre])))[None], is_gradient=True
            )  # to the mode
            shifts = gaussian(noise, _LANCZOS_STEPS // 2)
            return self._slopes([name], self._around(moved, step + torch.cat([shifts, -shifts])))[0]

        nudges = torch.eye(centre.numel()).view(-1, *centre.shape) * _NUDGE
        curvatures = [((slope(-nudge) - slope(nudge)) * nudge).sum() / (2 * _NUDGE**2) for nudge in nudges]
        return torch.stack(curvatures).view(centre.shape).clamp_min(0.25).rsqrt()
