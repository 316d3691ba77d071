"""A Laplace approximation for the sites that a fit has only point estimates of.

It is a Gaussian in unconstrained coordinates, whose precision is the log joint's curvature with the words' sources
summed out. The topics and the documents' mixtures are coordinates too, so what is uncertain in them widens the rest. A
scale is no such coordinate, since the joint density has no mode in it.
"""

from collections.abc import Iterator

import torch
from torch import Tensor

from ..analysis.dependencies import sources_of
from ..likelihoods.information import has_joint_information, joint_information, separate_information
from ..svi.curvature import Factor, Operator, correlated, flat, precision_of, unflat
from ..svi.engine import Engine
from .joint import LogJoint, Values

_LANCZOS_STEPS, _LEAST_EIGENVALUE = 25, 1e-3
_NUMBERS_AT_ONCE = 1 << 21
_TRIAL_DRAWS, _SCALE_STEPS = 12, 8  # to refit scales to a posterior, in place of point estimates
_MOST_SCALES = 16  # shared ones that get a spread of their own
_NUDGE = 0.2  # of such a scale's log, for its curvature


class LaplaceApproximation:
    def __init__(self, engine: Engine) -> None:
        """`engine` holds the whole training corpus, fitted."""
        self.engine, self.joint, plan, e_step = engine, LogJoint(engine), engine.plan, engine.e_step
        is_joint, smooth = has_joint_information(e_step), self.joint.coordinates
        self.scales = [name for name in smooth if name in plan.scales]
        self.free = [n for n in smooth if n not in self.scales and (is_joint or n not in plan.conjugate)]
        self.centre = self.joint.centre([*self.scales, *self.free])
        e_step.update_statistics(1, 1)  # a saved fit has no expected counts for the tables that the story computes
        self._words = None if is_joint else separate_information(e_step, self.joint.at_means)

    def draws(self, count: int) -> Iterator[Values]:
        """Values for all sites but the conjugate ones and the variances of single entries, which have posteriors."""
        plan = self.engine.plan
        shown = [name for name in self.free if name not in plan.conjugate]
        if not shown:
            yield from ({} for _ in range(count))
            return
        shared = [name for name in self.scales if self.centre[name].numel() <= _MOST_SCALES]
        self._refit([name for name in self.scales if name not in shared])
        precision, factor = self._precision(self.centre)
        spreads = {name: self._spread_of_scale(name) for name in shared}
        centre, at_once = self._recentred(precision, factor, shown), max(1, _NUMBERS_AT_ONCE // factor.size)
        for start in range(0, count, at_once):
            noise = torch.randn(min(at_once, count - start), factor.size)
            for free in self._around(centre, correlated(precision, factor, noise, _LANCZOS_STEPS, _LEAST_EIGENVALUE)):
                free |= {name: free[name] + spread * torch.randn_like(spread) for name, spread in spreads.items()}
                yield self.joint.values({name: free[name] for name in [*shown, *shared]})

    def _recentred(self, precision: Operator, factor: Factor, shown: list[str]) -> Values:
        """Return the centre around which the groups' word probabilities have the estimate as their mean.

        Noise of variance v in a logit raises its word's mean by e^(v/2), at the cost of the words that have little
        noise. So v/2 is taken off, at the smallest site that adds to the logits: the background, if there is one.
        """

        def logs(free: Values) -> Tensor:
            words = self.joint.trace({name: free[name] for name in shown}).learned.group_words
            return torch.as_tensor(words).clamp_min(1e-30).log()

        leaves = {name: self.centre[name].clone().requires_grad_() for name in shown}
        fed = sources_of(self.joint.trace(leaves).learned.group_words, leaves)
        names = sorted(
            (n for n in fed if leaves[n].shape[-1:] == (self.engine.data.num_words,)),
            key=lambda n: (leaves[n].numel(), n),
        )
        if not names:
            return self.centre
        shifts = correlated(
            precision, factor, torch.randn(_TRIAL_DRAWS, factor.size).sign(), _LANCZOS_STEPS, _LEAST_EIGENVALUE
        )
        estimate = logs(self.centre)
        changes = torch.stack([logs(free) - estimate for free in self._around(self.centre, shifts)])
        variances = (changes - (changes * estimate.exp()).sum(-1, keepdim=True)).square().mean(0)
        lower = variances.mean(0) / 2
        for name in names:
            moved = self.centre | {name: self.centre[name] - lower}
            if (logs(moved) - (estimate - lower).log_softmax(-1)).abs().max() < 1e-2:
                return moved
        return self.centre

    def _around(self, centre: Values, shifts: Tensor) -> list[Values]:
        parts = dict(zip(self.free, unflat(shifts, [centre[name] for name in self.free]), strict=True))
        return [centre | {name: centre[name] + part[row] for name, part in parts.items()} for row in range(len(shifts))]

    def _precision(self, centre: Values) -> tuple[Operator, Factor]:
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

        return precision, Factor(precision, inputs, self.engine.data.num_words)

    def _slopes(self, names: list[str], draws: list[Values]) -> list[Tensor]:
        """Of the log prior in some coordinates, averaged over draws."""
        found = []
        for free in draws:
            free = free | {name: free[name].clone().requires_grad_() for name in names}
            slopes = torch.autograd.grad(self.joint.log_prior(free, self.joint.trace(free)), [free[n] for n in names])
            found.append(flat(slopes))
        return unflat(torch.stack(found).mean(0), [draws[0][name] for name in names])

    def _draws_around_mode(self, centre: Values, noise: Tensor) -> list[Values]:
        """Draws in opposite pairs for other scales than the fit's, around the mode that those give."""
        precision, factor = self._precision(centre)
        pull = flat(self._slopes(self.free, [centre])) - flat(self._slopes(self.free, [self.centre]))
        step = correlated(precision, factor, factor.solve(pull[None]), _LANCZOS_STEPS, _LEAST_EIGENVALUE, power=-1)
        shifts = correlated(precision, factor, noise, _LANCZOS_STEPS // 2, _LEAST_EIGENVALUE)
        return self._around(centre, step + torch.cat([shifts, -shifts]))

    def _refit(self, names: list[str]) -> None:
        """Widen the scales of single entries to what the posterior of those entries supports.

        A sparse prior's scale is tiny where the point estimate is zero, however little the words say there.
        """
        if not names:
            return
        wide = {name: self.centre[name].maximum(self.centre[name].mean() + 1) for name in names}
        precision, factor = self._precision(self.centre | wide)
        noise = torch.randn(_TRIAL_DRAWS, factor.size).sign()
        shifts = correlated(precision, factor, noise, _LANCZOS_STEPS // 2, _LEAST_EIGENVALUE)
        draws, low = self._around(self.centre, torch.cat([shifts, -shifts])), dict(self.centre)
        high = {name: x + 3 for name, x in wide.items()}
        for _ in range(_SCALE_STEPS):  # by bisection, entry by entry
            middle = {name: (low[name] + high[name]) / 2 for name in names}
            for name, slope in zip(names, self._slopes(names, [free | middle for free in draws]), strict=True):
                low[name], high[name] = (
                    middle[name].where(slope > 0, low[name]),
                    high[name].where(slope > 0, middle[name]),
                )
        self.centre |= {name: (low[name] + high[name]) / 2 for name in names}

    def _spread_of_scale(self, name: str) -> Tensor:
        """From the curvature of the marginal likelihood, whose slope is the prior's under the posterior."""
        size = sum(self.centre[free].numel() for free in self.free)
        noise, centre, curvatures = torch.randn(_TRIAL_DRAWS // 2, size).sign(), self.centre[name], []
        for nudge in torch.eye(centre.numel()).view(-1, *centre.shape) * _NUDGE:
            up, down = (
                self._slopes([name], self._draws_around_mode(self.centre | {name: centre + x}, noise))[0]
                for x in (nudge, -nudge)
            )
            curvatures.append(((down - up) * nudge).sum() / (2 * _NUDGE**2))
        return torch.stack(curvatures).view(centre.shape).clamp_min(0.25).rsqrt()
