"""Choosing each site's update, from the story's trace alone."""

import math
from collections.abc import Container, Iterable, Mapping
from dataclasses import replace
from typing import Any

import numpy as np
from torch.distributions import Dirichlet, Gamma, constraints

from ...models import BY_USE, Data, Story, StoryError
from ..data import INDEX, Batcher, Indexed
from ..svi.curvature import DENSE
from .autoguide import choose_families
from .conjugacy import concentration_names, find_variances
from .guide_probe import GuideProbe, probe_guide
from .handlers import Site
from .hierarchy import Hierarchy
from .kinks import find_kinks
from .metadata import check_batching, check_side_data, find_responses, reads_groups, response_fields
from .plan import Block, Plan, Pooling
from .probe import Probe

_UPDATES = "collapsed", "mean-field", "fixed-point", "newton", "gradient"
_PROBE_SIZE = 11  # documents; an unusual size, so that a dimension over documents is recognised
_ENTRIES_A_SCALE, _MOST_DRAWS = 3000, 4  # a scale's estimate is to rest on so many drawn numbers


def plan_inference(
    story: Story,
    arguments: dict[str, Any],
    batcher: Batcher,
    likelihoods: Mapping[type, Any],
    demoted: frozenset[str] = frozenset(),
) -> Plan:
    """Check the story against the contract on a few documents, and plan its inference.

    The sites in `demoted` take gradient steps, since a faster update has proved wrong for them.
    """
    spread = np.linspace(0, batcher.size - 1, _PROBE_SIZE).round().astype(np.int64)
    data = batcher.batch(spread)
    probe = Probe(story, arguments, data, likelihoods, demoted)
    of_model = {INDEX} if probe.reads_index else set()
    check_batching(probe, batcher.batch(spread[1:]), reads_fields=bool(of_model or batcher.fields_in_use()))
    if of_model and not isinstance(batcher.training, Indexed):  # a part of a corpus keeps the whole one's positions
        check_side_data(probe, batcher.size)
    hierarchy, kinks, responses = Hierarchy(probe), find_kinks(probe), find_responses(probe)
    conjugate, variances, forced = probe.likelihood.find_conjugate(probe), find_variances(probe), _forced(probe.sites)
    sampled, newton = ({name for name in forced if forced[name] == update} for update in ("gradient", "newton"))
    families = choose_families(hierarchy, conjugate, variances, sampled | demoted | kinks, newton - demoted)
    guide = probe_guide(probe, families)
    forced |= _forced(guide.sites) | dict.fromkeys(demoted, "gradient")
    fields, of_guide = of_model | {name for name, _ in batcher.fields_in_use()}, {INDEX} if guide.reads_index else set()
    unread = response_fields(probe, fields, responses) - of_guide
    closed_form = _closed_form(probe, guide, conjugate, variances)
    exact = _points(probe, guide) - kinks | closed_form.keys()
    exact = _demote(probe, guide, forced, exact, conjugate & closed_form.keys())
    closed_form = {name: found for name, found in closed_form.items() if name in exact}
    points, local = exact - closed_form.keys(), _local_parameters(guide, data)
    blocks = _blocks(hierarchy, guide, closed_form, points, local, responses)
    pooling = _pooling(hierarchy, guide, blocks, variances.keys() & closed_form.keys())
    learned = {name for block in blocks if block.newton and not block.local for name in blocks[block]}
    learned = {name for name in learned if hierarchy.sets_prior(name) and not hierarchy.over_words(name)}
    learned = {name for name in learned if probe.dependencies.children(name) or name in hierarchy.multipliers}
    tables = zip(probe.tables, probe.dependencies.tables, strict=True)
    estimates = guide.point_estimates()

    def parameters_of(names: Iterable[str]) -> tuple[str, ...]:
        found = (closed_form[n][1:] if n in closed_form else guide.parameters.get(n, [n]) for n in names)
        return tuple(sorted({parameter for parameters in found for parameter in parameters}))

    accelerated = {name for name in pooling.scales if name in exact and not hierarchy.is_location(name)}
    plan = Plan(
        words=probe.words.name,
        likelihood=probe.likelihood,
        fallback=probe.fallback,
        dependencies=probe.dependencies,
        conjugate={name: link for name, link in conjugate.items() if name in closed_form},
        variances={name: variance for name, variance in variances.items() if name in closed_form},
        closed_form=closed_form,
        points=frozenset(points),
        point_estimates=estimates,
        blocks=list(blocks),
        scales=frozenset(filter(hierarchy.is_scale, probe.values)),
        pooling=pooling,
        accelerated=parameters_of(accelerated),
        watched=parameters_of(learned | accelerated),
        unpooled={
            name: sites
            for name, below in hierarchy.governed.items()
            if (sites := below & estimates.keys() - pooling.scales.get(name, set())) and not hierarchy.is_location(name)
        },
        made=guide.made,
        local_parameters=local,
        memberships=tuple(p for p in parameters_of(_memberships(probe, closed_form)) if p in local),
        networks=guide.networks,
        uses_modules=probe.uses_modules,
        joint_site=guide.joint_site(),
        responses=responses,
        response_fields=unread,
        side_data=frozenset((fields | of_guide) - unread),
        latent_class=probe.latent_class,
        demoted=demoted,
        ignores_groups=probe.learned.group_words is BY_USE and not (any(responses.values()) or reads_groups(probe)),
        defers=probe.likelihood.takes_additive(probe.words.fn),
        largest_table=max((t.numel() for t, sources in tables if not sources & closed_form.keys()), default=0),
    )
    for name in forced.keys() - demoted:
        if (found := plan.update(name, "collapsed")) != forced[name]:
            raise StoryError(
                f"the site '{name}' cannot take {forced[name]} steps, because of its place in the model or its guide; "
                f"it would take {found} steps"
            )
    return plan


def _forced(sites: dict[str, Site]) -> dict[str, str]:
    """Return the updates that sites ask for, with infer={"update": ...}."""
    forced = {name: site.infer["update"] for name, site in sites.items() if "update" in site.infer}
    for name, update in forced.items():
        if update not in _UPDATES:
            raise StoryError(f"the site '{name}' asks for the update {update!r}; choose from {', '.join(_UPDATES)}")
    return {name: "collapsed" if update == "mean-field" else update for name, update in forced.items()}


def _closed_form(
    probe: Probe, guide: GuideProbe, conjugate: Container[str], variances: Container[str]
) -> dict[str, tuple[str, ...]]:
    """Return the sites whose posterior is of the family that their update needs, with its own free parameters."""
    found = {}
    for name, site in guide.sites.items():
        arguments = None
        if name in conjugate and concentration_names(site.base) == concentration_names(probe.sites[name].base):
            arguments = concentration_names(site.base)
        elif name in variances and isinstance(site.base, Gamma):
            arguments = ("concentration", "rate")
        independent = not any(name in parents for parents in guide.parents.values())
        if arguments and independent and (parameters := guide.parameters_as(name, arguments)):
            found[name] = parameters
    return found


def _local_parameters(guide: GuideProbe, data: Data) -> frozenset[str]:
    """Return the parameters with one part a document, as against those that the documents' posteriors share."""
    sizes = data.size, data.size + data.counts.num_entries
    used = {
        local: {p for name, site in guide.sites.items() if site.local == local for p in guide.parameters[name]}
        for local in (True, False)
    }
    return frozenset(p for p in used[True] - used[False] if any(size in guide.values[p].shape for size in sizes))


def _points(probe: Probe, guide: GuideProbe) -> set[str]:
    """Return the MAP sites, and the model's small parameters, that Newton's method could move."""
    small = {name: frozenset([name]) for name in probe.model_parameters if probe.leaves[name].numel() <= DENSE}
    points = guide.point_estimates() | small if probe.likelihood.has_e_step else {}
    return {name for name, parameters in points.items() if not parameters & guide.networks}


def _memberships(probe: Probe, closed_form: Container[str]) -> list[str]:
    """Return the documents' Dirichlet sites that mix the rows of another site, as of super-topics."""
    values, sites = probe.values, probe.sites
    shares = [n for n in values if sites[n].local and isinstance(sites[n].base, Dirichlet) and n not in closed_form]
    pairs = [
        (n, other) for term in probe.dependencies.weights for n in term & {*shares} for other in term & values.keys()
    ]
    return [n for n, other in pairs if values[other].shape[sites[other].local : -1] == values[n].shape[1:]]


def _demote(
    probe: Probe, guide: GuideProbe, forced: dict[str, str], exact: set[str], conjugate: Iterable[str]
) -> set[str]:
    """Return those of the `exact` sites that keep their update.

    A site that shares a term of the log joint with a sampled one sees only noisy gradients, and so goes to Adam too.
    """
    exact = {name for name in exact if forced.get(name) != "gradient"}
    while True:
        sampled = {*guide.sites, *probe.model_parameters} - exact
        near = {name for term in probe.dependencies.all() if term & sampled for name in term}
        shared = {parameter for name in sampled for parameter in guide.parameters.get(name, ())}
        near |= {name for name in exact if shared & guide.parameters.get(name, frozenset())}
        if not (demoted := near & exact - {*conjugate, *forced}):
            return exact
        exact -= demoted


def _blocks(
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


def _pooling(hierarchy: Hierarchy, guide: GuideProbe, blocks: dict[Block, set[str]], variances: set[str]) -> Pooling:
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
