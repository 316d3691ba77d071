"""Choosing each site's update, from the story's trace alone."""

from collections.abc import Container, Iterable, Mapping
from typing import Any

import numpy as np
from torch.distributions import Dirichlet, Gamma

from ...models import BY_USE, Data, Story, StoryError
from ..data import INDEX, Batcher, Indexed
from ..svi.curvature import DENSE
from .autoguide import choose_families
from .conjugacy import concentration_names, find_variances
from .grouping import find_blocks, plan_pooling
from .guide_probe import GuideProbe, probe_guide
from .handlers import Site
from .hierarchy import Hierarchy
from .kinks import find_kinks
from .metadata import check_batching, check_side_data, find_responses, reads_groups, response_fields
from .plan import Plan
from .probe import Probe

_UPDATES = "collapsed", "mean-field", "fixed-point", "newton", "gradient"
_PROBE_SIZE = 11  # documents; an unusual size, so that a dimension over documents is recognised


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
    blocks = find_blocks(hierarchy, guide, closed_form, points, local, responses)
    pooling = plan_pooling(hierarchy, guide, blocks, variances.keys() & closed_form.keys())
    learned = {name for block in blocks if block.newton and not block.local for name in blocks[block]}
    tables = zip(probe.tables, probe.dependencies.tables, strict=True)
    estimates = guide.point_estimates()
    unpooled = {n: below & estimates.keys() - pooling.scales.get(n, set()) for n, below in hierarchy.governed.items()}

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
        watched=parameters_of([*filter(hierarchy.is_hyperparameter, learned), *accelerated]),
        unpooled={name: sites for name, sites in unpooled.items() if sites and not hierarchy.is_location(name)},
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
