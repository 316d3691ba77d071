"""The ELBO of a story's own model and guide, with expected counts in place of the words (Appendix A's bound)."""

from collections.abc import Iterator

from torch import Tensor

from ...models import SparseDirichlet
from ...models.core.mixture import log_rising
from ..analysis.conjugacy import concentration_of
from ..analysis.handlers import Site
from ..analysis.program import Trace
from ..sweep.torch_backend import TINY
from .dirichlet import expected_log_density
from .expectation import Expectation

Term = tuple[Site, Tensor]


def moving_terms(trace: Trace, expectation: Expectation) -> Iterator[tuple[bool, Tensor]]:
    """Those terms that depend on a parameter that requires a gradient, each with whether it sums over documents."""
    for site, value in site_terms(trace, expectation, moving_only=True):
        yield site.local, value.sum()
    size, scale = expectation.data.size, trace.words.scale
    parts = zip(trace.mixture.components, expectation.document_counts, expectation.tables, strict=True)
    for component, document_counts, table in parts:
        if any(getattr(getattr(component, name, None), "requires_grad", False) for name in ("weight", "mix")):
            yield True, scale * (document_counts * component.weights(size).clamp_min(TINY).log()).sum()
        if component.table.requires_grad:
            fit = (table.layout.from_cells(table.counts) * component.table.clamp_min(TINY).log()).sum()
            yield table.local, fit * (scale if table.local else 1)
    concentration = trace.mixture.concentrations(size)
    if concentration is not None and concentration.requires_grad:
        draws = sum(counts.sum(1) for counts in expectation.document_counts)
        yield True, scale * (draws * concentration.log() - log_rising(concentration, expectation.data.lengths)).sum()


def site_terms(
    trace: Trace, expectation: Expectation, moving_only: bool = False, collapsed: bool = False
) -> Iterator[Term]:
    """E[log p] and -E[log q] of every site but the words, by its batch. `collapsed` leaves out linear sites."""
    structure = expectation.structure

    def wanted(site: Site) -> bool:
        return not moving_only or any(tensor.requires_grad for tensor in site.tensors())

    linear = [site for name, site in trace.model.items() if name in structure.linear and wanted(site) and not collapsed]
    posteriors = expectation.concentrations() if linear else {}
    for site in linear:
        posterior, sparse = posteriors[site.name], site.base if isinstance(site.base, SparseDirichlet) else None
        term = expected_log_density(concentration_of(site.base), posterior, sparse)
        yield site, site.weigh(term if moving_only else term - expected_log_density(posterior, posterior, sparse))
    for name, site in trace.model.items():
        if name not in structure.linear and site is not trace.words and wanted(site):
            yield site, site.log_prob()
    for name, site in trace.guide.items():
        if name not in structure.closed_form and wanted(site):
            yield site, -site.log_prob()
        elif name in structure.variances and not moving_only:
            yield site, structure.variances[name].correction(site.base)
