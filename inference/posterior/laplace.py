"""A Laplace approximation for the sites that a fit has only point estimates of.

It is a Gaussian in unconstrained coordinates, whose precision is the log joint's curvature with the words' sources
summed out. The topics and the documents' mixtures are coordinates too, so what is uncertain in them widens the rest. A
scale is no such coordinate, since the joint density has no mode in it.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import torch
from torch import Tensor
from torch.distributions import Laplace, Transform, biject_to, constraints

from ...models import SparseDirichlet
from ..analysis.conjugacy import concentration_of
from ..analysis.handlers import Site, Trace, run
from ..likelihoods.information import has_joint_information, joint_information, separate_information
from ..program import posterior_mean
from ..svi.curvature import LOGIT_PRECISION, Factor, Operator, correlated, flat, precision_of, unflat
from ..svi.dirichlet import log_evidence
from ..svi.engine import Engine

Values = dict[str, Tensor]

_LANCZOS_STEPS, _LEAST_EIGENVALUE = 25, 1e-3
_NUMBERS_AT_ONCE = 1 << 21
_PILOT_DRAWS, _SCALE_STEPS = 12, 8  # to refit scales to a posterior, in place of point estimates
_MOST_SCALES = 16  # shared ones that get a spread of their own
_NUDGE = 0.2  # of such a scale's log, for its curvature


@dataclass(frozen=True)
class _Coordinates:
    """Unconstrained ones: logits on the simplex, as `point` has them."""

    transform: Transform | None

    @classmethod
    def of(cls, site: Site) -> "_Coordinates":
        return cls(None if site.base.support is constraints.simplex else biject_to(site.base.support))

    def free(self, value: Tensor) -> Tensor:
        return (self.transform.inv(value) if self.transform else value.clamp_min(1e-30).log()).detach().clone()

    def value(self, free: Tensor) -> Tensor:
        return self.transform(free) if self.transform else free.softmax(-1)

    def log_jacobian(self, free: Tensor) -> Tensor:
        if self.transform:
            return self.transform.log_abs_det_jacobian(free, self.transform(free)).sum()
        return free.log_softmax(-1).sum()


class LaplaceApproximation:
    def __init__(self, engine: Engine) -> None:
        """`engine` holds the whole training corpus, fitted."""
        self.engine, plan, e_step = engine, engine.plan, engine.e_step
        is_joint = has_joint_information(e_step)
        self.parameters, self.counts = engine.posterior(), e_step.expected_counts()
        trace = engine.program.trace(engine.data, posterior_mean, self.parameters)
        self.sites = {name: site for name, site in trace.model.items() if not site.observed}
        self.means = {name: site.value.detach() for name, site in self.sites.items()}
        smooth = [name for name, site in self.sites.items() if not isinstance(site.base, SparseDirichlet)]
        self.coordinates = {name: _Coordinates.of(self.sites[name]) for name in smooth}
        self.centre = {name: self.coordinates[name].free(self.means[name]) for name in smooth}
        self.scales = [name for name in smooth if name in plan.scales]
        self.free = [n for n in smooth if n not in self.scales and (is_joint or n not in plan.conjugate)]
        e_step.update_statistics(1, 1)  # a saved fit has no expected counts for the tables that the story computes
        self._words = None if is_joint else separate_information(e_step, trace)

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
        at_once = max(1, _NUMBERS_AT_ONCE // factor.size)
        for start in range(0, count, at_once):
            noise = torch.randn(min(at_once, count - start), factor.size)
            for free in self._around(
                self.centre, correlated(precision, factor, noise, _LANCZOS_STEPS, _LEAST_EIGENVALUE)
            ):
                free |= {name: free[name] + spread * torch.randn_like(spread) for name, spread in spreads.items()}
                yield {name: self.coordinates[name].value(free[name]) for name in [*shown, *shared]}

    def _around(self, centre: Values, shifts: Tensor) -> list[Values]:
        parts = dict(zip(self.free, unflat(shifts, [centre[name] for name in self.free]), strict=True))
        return [centre | {name: centre[name] + part[row] for name, part in parts.items()} for row in range(len(shifts))]

    def _trace(self, free: Values) -> Trace:
        engine = self.engine
        values = self.means | {name: self.coordinates[name].value(x) for name, x in free.items()}
        sites, learned = run(engine.program.model, engine.data, {}, self.parameters, lambda name, _: values[name])
        return Trace({}, sites, sites[engine.plan.words], learned)

    def _log_prior(self, free: Values, trace: Trace) -> Tensor:
        """All of the log joint but the words, as far as it depends on coordinates that require a gradient."""
        terms = [self.coordinates[name].log_jacobian(x) for name, x in free.items() if x.requires_grad]
        for name, site in trace.model.items():
            if site is trace.words or not any(tensor.requires_grad for tensor in site.tensors()):
                continue
            if name not in self.counts:
                terms.append(site.log_prob().sum())
            elif name in self.free:
                terms.append(site.log_prob().sum() + _beyond_the_mode(concentration_of(site.base), self.counts[name]))
            else:
                sparse = site.base if isinstance(site.base, SparseDirichlet) else None
                terms.append(log_evidence(concentration_of(site.base), self.counts[name], sparse, True).sum())
        return torch.stack(terms).sum()

    def _precision(self, centre: Values) -> tuple[Operator, Factor]:
        leaves = {name: centre[name].clone().requires_grad_() for name in self.free}
        trace = self._trace(centre | leaves)
        objective = self._log_prior(centre | leaves, trace)
        for name, leaf in leaves.items():
            site: Any = trace.model[name].base
            if name in self.counts and site.support is constraints.simplex:  # nothing else fixes the logits' sum
                total = (site.concentration.detach() + self.counts[name]).sum(-1)
                objective = objective - (total * (self.means[name] * leaf).sum(-1).square()).sum() / 2
            elif site.support is constraints.simplex:
                objective = objective - LOGIT_PRECISION * leaf.square().sum() / 2
            elif isinstance(site, Laplace):  # it has no curvature, so a Normal of its variance stands in
                objective = (
                    objective - ((trace.model[name].value - site.loc).square() / site.variance.detach()).sum() / 2
                )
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
            slopes = torch.autograd.grad(self._log_prior(free, self._trace(free)), [free[name] for name in names])
            found.append(flat(slopes))
        return unflat(torch.stack(found).mean(0), [draws[0][name] for name in names])

    def _pilot(self, centre: Values, noise: Tensor) -> list[Values]:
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
        noise = torch.randn(_PILOT_DRAWS, factor.size).sign()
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
        noise, centre, curvatures = torch.randn(_PILOT_DRAWS // 2, size).sign(), self.centre[name], []
        for nudge in torch.eye(centre.numel()).view(-1, *centre.shape) * _NUDGE:
            up, down = (
                self._slopes([name], self._pilot(self.centre | {name: centre + x}, noise))[0] for x in (nudge, -nudge)
            )
            curvatures.append(((down - up) * nudge).sum() / (2 * _NUDGE**2))
        return torch.stack(curvatures).view(centre.shape).clamp_min(0.25).rsqrt()


def _beyond_the_mode(prior: Tensor, counts: Tensor) -> Tensor:
    """What a Dirichlet's evidence has beyond its joint density at the mode, so that a learned prior gets its own."""

    def rest(total: Tensor) -> Tensor:
        return (total.lgamma() - total * total.log() + total).sum()

    if not prior.requires_grad:
        return prior.new_zeros(())
    as_fitted = log_evidence(prior, counts, None, collapsed=True) - log_evidence(prior, counts, None, collapsed=False)
    return rest(prior + counts) - rest((prior + counts).sum(-1)) + as_fitted.sum()
