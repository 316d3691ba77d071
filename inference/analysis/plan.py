"""The result of a story's analysis: each site's update, and the blocks of parameters that are updated together."""

from dataclasses import dataclass
from typing import Any

from ..svi.gamma import Variance
from .autoguide import AutoSite
from .conjugacy import Conjugate
from .dependencies import Dependencies

FALLBACK = "fallback"  # the `update` of a demoted site, by which a saved fit gets the same plan again


@dataclass(frozen=True)
class Block:
    """Parameters that take a step together."""

    parameters: tuple[str, ...]
    newton: bool  # otherwise Adam, on a sampled ELBO
    local: bool  # they belong to documents
    sees_documents: bool  # their objective has a term for each document
    waits: bool  # they set the prior of topics or mixtures, and are held fixed until topics have formed
    in_likelihood: bool = False  # the words depend on them directly
    coupled: bool = False  # their Hessian is far from diagonal
    regression: bool = False  # they are coefficients that the documents share


@dataclass(frozen=True)
class Pooling:
    """How scales are fitted by EM, to a Laplace approximation of the MAP sites below them; see `hierarchy`."""

    scales: dict[str, set[str]]  # the sites below each
    shifted: dict[Block | str, frozenset[str]]  # those sites' parameters, for the block or variance that holds scales
    together: list[Block]  # the parameters of one Laplace approximation: the corpus's, the documents'
    logits: frozenset[str]  # those among them that stand for a simplex
    draws: int  # antithetic pairs of Laplace samples


@dataclass(frozen=True)
class Plan:
    """Each latent site's update: conjugate, a Gamma fixed point, Newton's method, or gradient ascent."""

    words: str  # the observed site
    likelihood: Any  # its `Likelihood` class
    fallback: str | None  # why it has no E-step
    dependencies: Dependencies
    conjugate: dict[str, Conjugate]
    variances: dict[str, Variance]
    closed_form: dict[str, tuple[str, ...]]  # the guide's parameters for each of the sites above
    points: frozenset[str]  # the sites with Newton steps
    point_estimates: dict[str, frozenset[str]]  # all MAP sites, whatever their steps, with their parameters
    blocks: list[Block]
    scales: frozenset[str]  # the sites that set the spread of other real sites, and do nothing else
    pooling: Pooling
    accelerated: tuple[str, ...]  # the parameters of scales, whose EM steps are lengthened
    watched: tuple[str, ...]  # those of learned priors: the fit goes on while they move
    unpooled: dict[str, set[str]]  # scales that are fitted to these sites' point estimates, for want of a posterior
    made: list[AutoSite]  # the posteriors of the sites that the guide leaves out
    local_parameters: frozenset[str]  # those with a part for each document
    memberships: tuple[str, ...]  # the parameters of documents' shares of components that start alike
    networks: frozenset[str]  # the parameters of torch modules
    uses_modules: bool
    joint_site: str | None  # a site of the guide that spans all documents, and so serves no others
    responses: dict[str, bool]  # the other observed sites of documents, and whether each observes their groups
    response_fields: frozenset[str]  # the metadata that only those read
    side_data: frozenset[str]  # the metadata that the rest of the story reads, `INDEX` included
    latent_class: str | None  # the documents' discrete site
    demoted: frozenset[str]  # sites whose fast update proved wrong at the end of a fit
    ignores_groups: bool  # no document's probability depends on its group
    defers: bool  # a table is a large sum of deviations, which is never built
    largest_table: int  # numbers in the largest word distributions that the story computes

    def update(self, site: str, inference: str) -> str:
        """Return the name of the site's update, as `Fit.sites` shows it."""
        if inference == "adam":
            return "adam"
        if site in self.demoted:
            return FALLBACK
        if site in self.conjugate:
            return inference
        if site in self.variances:
            return "fixed-point"
        return "newton" if site in self.points else "gradient"

    def moves(self, sources: frozenset[str]) -> bool:
        """Whether something computed from these sites changes under Newton or gradient steps."""
        return any(name not in self.conjugate for name in sources)
