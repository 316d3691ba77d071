"""The ELBO of a story's own model and guide, with expected counts in place of the words (Appendix A's bound)."""

from collections.abc import Iterator

from torch import Tensor

from ...models import SparseDirichlet
from ..analysis.conjugacy import concentration_of
from ..analysis.handlers import Site, Trace
from ..likelihoods.base import EStep, LogLikelihoodTerms
from .dirichlet import expected_log_density, log_evidence

Term = tuple[Site, Tensor]


def moving_terms(
    trace: Trace, e_step: EStep, log_likelihood: LogLikelihoodTerms | None = None
) -> Iterator[tuple[bool, Tensor]]:
    """Those terms that depend on a parameter that requires a gradient, each with whether it sums over documents.

    `log_likelihood` replaces the E-step's own terms.
    """
    for site, value in site_terms(trace, e_step, moving_only=True):
        yield site.local, value.sum() if value.dim() else value
    yield from (log_likelihood or e_step.terms)(trace)


def site_terms(trace: Trace, e_step: EStep, moving_only: bool = False, collapsed: bool = False) -> Iterator[Term]:
    """E[log p] and -E[log q] of every site but the words, by its batch. `collapsed` leaves out conjugate sites."""
    plan = e_step.plan

    def wanted(site: Site) -> bool:
        return not moving_only or any(tensor.requires_grad for tensor in site.tensors())

    conjugate = [
        site for name, site in trace.model.items() if name in plan.conjugate and wanted(site) and not collapsed
    ]
    posteriors = e_step.posteriors() if conjugate else {}
    counts = e_step.expected_counts() if conjugate and moving_only else {}
    for site in conjugate:
        posterior, sparse = posteriors[site.name], site.base if isinstance(site.base, SparseDirichlet) else None
        if site.name in counts:
            yield (
                site,
                site.weigh(log_evidence(concentration_of(site.base), counts[site.name], sparse, e_step.collapsed)),
            )
            continue
        term = expected_log_density(concentration_of(site.base), posterior, sparse)
        yield site, site.weigh(term if moving_only else term - expected_log_density(posterior, posterior, sparse))
    for name, site in trace.model.items():
        if name not in plan.conjugate and site is not trace.words and wanted(site):
            yield site, site.log_prob()
    for name, site in trace.guide.items():
        if name not in plan.closed_form and wanted(site):
            yield site, -site.log_prob()
        elif name in plan.variances and not moving_only:
            yield site, plan.variances[name].correction(site.base)
