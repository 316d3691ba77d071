"""The ELBO of a story's own model and guide, with expected counts in place of the words (Appendix A's bound)."""

from collections.abc import Container, Iterator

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


def site_terms(
    trace: Trace, e_step: EStep, moving_only: bool = False, only: Container[str] | None = None
) -> Iterator[Term]:
    """E[log p] and -E[log q] of every site but the words, in its batch shape.

    Args:
        moving_only: skip terms that require no gradient, and sum conjugate sites out of their own.
        only: the names of the sites, if not all.
    """
    plan = e_step.plan

    def wanted(site: Site) -> bool:
        is_named = only is None or site.name in only
        return is_named and (not moving_only or any(tensor.requires_grad for tensor in site.tensors()))

    conjugate = [site for name, site in trace.model.items() if name in plan.conjugate and wanted(site)]
    counts = e_step.expected_counts() if conjugate else {}
    for site in conjugate:
        sparse = site.base if isinstance(site.base, SparseDirichlet) else None
        prior = concentration_of(site.base)
        if moving_only:
            term = log_evidence(prior, counts[site.name], sparse, e_step.collapsed)
        else:
            posterior = prior + counts[site.name]
            term = expected_log_density(prior, posterior, sparse) - expected_log_density(posterior, posterior, sparse)
        yield site, site.weigh(term)
    for name, site in trace.model.items():
        if name not in plan.conjugate and site is not trace.words and wanted(site):
            yield site, site.log_prob()
    for name, site in trace.guide.items():
        if name not in plan.closed_form and wanted(site):
            yield site, -site.log_prob()
        elif name in plan.variances and not moving_only and wanted(site):
            yield site, plan.variances[name].correction(site.base)
