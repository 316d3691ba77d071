"""A fitted story's log joint in unconstrained coordinates, whose curvature Laplace approximations take."""

from collections.abc import Iterable
from typing import Any

import torch
from torch import Tensor
from torch.distributions import Laplace, SoftmaxTransform, biject_to, constraints

from ...models import SparseDirichlet
from ..analysis.conjugacy import concentration_of
from ..analysis.handlers import Trace
from ..program import posterior_mean
from ..svi.curvature import LOGIT_PRECISION
from ..svi.dirichlet import log_evidence
from ..svi.engine import Engine

Values = dict[str, Tensor]

_LEAST_LOG = -69  # for a probability that has underflowed


class LogJoint:
    """The model on an engine's batch. Sites that are given no coordinates stay at their posterior means.

    A simplex's coordinates are its logits, as in `point`.
    """

    def __init__(self, engine: Engine) -> None:
        self.engine, self.parameters, self.counts = engine, engine.posterior(), engine.e_step.expected_counts()
        self.at_means = engine.program.trace(engine.data, posterior_mean, self.parameters)
        self.sites = {name: s for name, s in self.at_means.model.items() if not s.observed and not s.is_class}
        self.means = {name: site.value.detach() for name, site in self.sites.items()}
        supports = {n: s.base.support for n, s in self.sites.items() if not isinstance(s.base, SparseDirichlet)}
        self.coordinates = {
            n: SoftmaxTransform() if s is constraints.simplex else biject_to(s) for n, s in supports.items()
        }

    def centre(self, names: Iterable[str]) -> Values:
        """Return the coordinates of these sites' posterior means."""
        return {name: self.coordinates[name].inv(self.means[name]).nan_to_num(neginf=_LEAST_LOG) for name in names}

    def values(self, free: Values) -> Values:
        return {name: self.coordinates[name](x) for name, x in free.items()}

    def trace(self, free: Values) -> Trace:
        return self.engine.program.replay(self.engine.data, self.means | self.values(free), self.parameters)

    def log_prior(self, free: Values, trace: Trace) -> Tensor:
        """Return all of the log joint but the words, as far as it depends on coordinates that require a gradient."""
        terms = [self._log_jacobian(name, x).sum() for name, x in free.items() if x.requires_grad]
        for name, site in trace.model.items():
            if site is trace.words or not any(tensor.requires_grad for tensor in site.tensors()):
                continue
            if name in free or name not in self.counts:
                terms.append(site.log_prob().sum())
            else:
                sparse = site.base if isinstance(site.base, SparseDirichlet) else None
                terms.append(log_evidence(concentration_of(site.base), self.counts[name], sparse, True).sum())
        return torch.stack(terms).sum()

    def curved_prior(self, free: Values, trace: Trace) -> Tensor:
        """Return `log_prior` with quadratics added where it has no curvature, so that a Gaussian exists."""
        total = self.log_prior(free, trace)
        for name, leaf in ((name, x) for name, x in free.items() if x.requires_grad):
            fn: Any = trace.model[name].base
            if name in self.counts and fn.support is constraints.simplex:  # nothing else fixes the logits' sum
                size = (fn.concentration.detach() + self.counts[name]).sum(-1)
                total = total - (size * (self.means[name] * leaf).sum(-1).square()).sum() / 2
            elif fn.support is constraints.simplex:
                total = total - LOGIT_PRECISION * leaf.square().sum() / 2
            elif isinstance(fn, Laplace):  # a Normal of its variance stands in
                total = total - ((trace.model[name].value - fn.loc).square() / fn.variance.detach()).sum() / 2
        return total

    def _log_jacobian(self, name: str, free: Tensor) -> Tensor:
        if isinstance(transform := self.coordinates[name], SoftmaxTransform):
            return free.log_softmax(-1)
        return transform.log_abs_det_jacobian(free, transform(free))
