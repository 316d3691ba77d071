"""Grouping parameters into the blocks that take a step together, and into the Laplace approximations under scales."""

import math
from collections.abc import Container, Iterable
from dataclasses import replace

from torch.distributions import constraints

from ..svi.curvature import DENSE
from .guide_probe import GuideProbe
from .hierarchy import Hierarchy
from .plan import Block, Pooling

_ENTRIES_A_SCALE, _MOST_DRAWS = 3000, 4  # a scale's estimate is to rest on so many drawn numbers


def find_blocks(
    hierarchy: Hierarchy,
    guide: GuideProbe,
    closed_form: Container[str],
    points: set[str],
    local: frozenset[str],
    responses: Iterable[str],
) -> dict[Block, set[str]]:
    """Group the parameters without a closed-form update into blocks. Returns each block with the names of its sites."""
    probe, dependencies = hierarchy.probe, hierarchy.dependencies
    governed = hierarchy.under_scales

    def sees_documents(name: str) -> bool:
        involved = [other for other in [name, *dependencies.children(name)] if other in probe.sites]
        in_weights = any(name in term for term in dependencies.weights)
        return in_weights or any(probe.sites[other].local for other in involved)

    shaped = [n for n in probe.values if dependencies.in_likelihood(n) and (n in closed_form or probe.sites[n].local)]
    # A response that pulled on mixtures before any topics have formed would have them fit nothing but itself.
    shaped = [name for name in [*shaped, *responses] if not probe.sites[name].has_class_dim]  # classes start formed
    priors = {above for name in shaped for above in dependencies.ancestors(name) if hierarchy.sets_prior(above)}
    priors -= {name for name, site in probe.sites.items() if site.local}
    served = {name: [name] for name in probe.model_parameters}
    for name in guide.sites:
        if name not in closed_form:
            for parameter in sorted(guide.parameters[name]):
                served.setdefault(parameter, []).append(name)
    found: dict[tuple[int, bool, bool, bool, bool], list[str]] = {}
    for parameter, names in served.items():
        newton = all(name in points for name in names)
        # A scale and the deviations under it are not jointly concave, so they take turns.
        level = 0 if not newton or not all(map(hierarchy.sets_prior, names)) else 1 if governed & {*names} else 2
        key = level, newton, parameter in local, any(map(sees_documents, names)), priors >= set(names)
        found.setdefault(key, []).append(parameter)
    blocks = {}
    for key, parameters in sorted(found.items()):
        sites = {name for parameter in parameters for name in served[parameter]}
        block = Block(tuple(parameters), *key[1:], any(map(dependencies.in_likelihood, sites)))
        if block.newton and not block.local and hierarchy.size(*sites) > 1:
            coupled = bool(sites & governed) or hierarchy.couples(sites) or hierarchy.size(*sites) <= DENSE
            real = [name for name in sites if name not in probe.sites or probe.sites[name].unbounded]
            regression = block.sees_documents and bool(real) and not any(map(hierarchy.over_words, sites))
            block = replace(block, coupled=coupled or regression, regression=regression)
        elif block.newton and block.local:
            block = replace(block, coupled=hierarchy.couples(sites))
        blocks[block] = sites
    return blocks


def plan_pooling(
    hierarchy: Hierarchy, guide: GuideProbe, blocks: dict[Block, set[str]], variances: set[str]
) -> Pooling:
    """Plan the EM steps of learned scales: the MAP sites below each, and the blocks of their Laplace approximation."""
    newton = {name: block for block, names in blocks.items() if block.newton for name in names}
    setters: dict[Block | str, set[str]] = {name: {name} for name in variances}
    setters.update(blocks.items())
    scales, shifted = dict[str, set[str]](), {}
    for setter, names in setters.items():
        below = {name: hierarchy.governed[name] & newton.keys() - names for name in names & hierarchy.governed.keys()}
        scales |= {name: sites for name, sites in below.items() if sites}
        if parameters := {p for sites in below.values() for site in sites for p in guide.parameters[site]}:
            shifted[setter] = frozenset(parameters)
    uncertain = {name for names in scales.values() for name in names}
    for term in hierarchy.dependencies.all():  # such as the background, which deviations trade off with
        if term & uncertain:
            uncertain |= {name for name in term & newton.keys() & guide.sites.keys() if not hierarchy.sets_prior(name)}
    together = []
    for local in False, True:
        names = {name for name in uncertain if newton[name].local == local}
        if any(names & sites for sites in scales.values()):
            own = tuple(sorted({parameter for name in names for parameter in guide.parameters[name]}))
            together.append(Block(own, True, local, any(newton[name].sees_documents for name in names), False))
    sizes = {name: hierarchy.size(*sites) / hierarchy.size(name) for name, sites in scales.items()}
    entrywise = any(hierarchy.over_words(name) for setter in shifted for name in setters[setter] - scales.keys())
    simplex = [name for name in uncertain if hierarchy.probe.sites[name].base.support is constraints.simplex]
    return Pooling(
        scales=scales,
        shifted=shifted,
        together=together,
        logits=frozenset(parameter for name in simplex for parameter in guide.parameters[name]),
        draws=min(_MOST_DRAWS, math.ceil(_ENTRIES_A_SCALE / (1 if entrywise else min(sizes.values(), default=1)))),
    )
