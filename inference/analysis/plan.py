"""Which step moves which site, decided from the story's trace alone."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import torch
from pyro.distributions import Delta
from torch.distributions import Gamma

from ...models import BY_USE, Data, Story, StoryError
from ..data import Batcher
from ..svi.gamma import Variance
from .autoguide import AutoSite
from .conjugacy import Linear, concentration_names, find_variances
from .dependencies import Dependencies
from .handlers import Site
from .probe import GuideProbe, Probe

_PROBE_SIZE = 11  # documents; an unusual size, so that a dimension over documents is recognised


@dataclass(frozen=True)
class Block:
    """Parameters that take a step together."""

    parameters: tuple[str, ...]
    newton: bool  # otherwise Adam, on a sampled ELBO
    local: bool  # they belong to documents
    sees_documents: bool  # their objective has a term for each document
    waits: bool  # they set the prior of topics or mixtures; fitted to the first, shapeless ones, it would keep them so


@dataclass(frozen=True)
class Plan:
    """Each latent site's update: conjugate, a Gamma fixed point, Newton's method, or gradient ascent."""

    words: str  # the observed site
    likelihood: Any  # its `Likelihood` class
    dependencies: Dependencies
    linear: dict[str, Linear]
    variances: dict[str, Variance]
    closed_form: dict[str, tuple[str, ...]]  # the guide's parameters for each of the sites above
    points: frozenset[str]  # the sites with Newton steps
    blocks: list[Block]
    # For a block or variance that sets the prior of many MAP values: their sites, each as a block of its own.
    pooled: dict[Block | str, dict[str, Block]]
    made: list[AutoSite]
    local_parameters: frozenset[str]
    ignores_groups: bool
    largest_table: int  # numbers in the largest word distributions that the story computes

    def update(self, site: str, inference: str) -> str:
        """How the site is fitted, in a word."""
        if inference == "adam":
            return "adam"
        if site in self.linear:
            return inference
        if site in self.variances:
            return "fixed-point"
        return "newton" if site in self.points else "gradient"

    def moves(self, sources: frozenset[str]) -> bool:
        """Whether something computed from these sites changes under Newton or gradient steps."""
        return any(name not in self.linear for name in sources)


def plan_inference(story: Story, arguments: dict[str, Any], batcher: Batcher, likelihoods: Mapping[type, Any]) -> Plan:
    """Check the story against the contract on a few documents, and plan its inference."""
    spread = np.linspace(0, batcher.size - 1, _PROBE_SIZE).round().astype(np.int64)
    data = batcher.batch(spread)
    probe = Probe(story, arguments, data, likelihoods)
    _check_shared_shapes(probe, lambda: Probe(story, arguments, batcher.batch(spread[1:]), likelihoods))
    linear, variances = probe.likelihood.find_linear(probe), find_variances(probe)
    made: dict[str, AutoSite] = {}

    def complete(given: dict[str, Site], data: Data) -> None:
        for name in probe.values:
            if name not in given:
                if name not in made:
                    made[name] = AutoSite.plan(probe, name, linear=name in linear, variance=name in variances)
                made[name].sample(data)

    guide = probe.guide(complete)
    closed_form = _closed_form(probe, guide, linear, variances)
    points = {name for name, site in guide.sites.items() if isinstance(site.base, Delta) and not guide.parents[name]}
    points -= probe.kinked()
    # What shares a term with a sampled site sees only noisy gradients, and so takes Adam's steps too.
    while True:
        sampled = {name for name in guide.sites if name not in closed_form and name not in points}
        near = {name for term in probe.dependencies.all() if term & sampled for name in term}
        near |= {name for name in points for other in sampled if guide.parameters[name] & guide.parameters[other]}
        if not (demoted := near & (points | (closed_form.keys() & variances.keys()))):
            break
        points -= demoted
        closed_form = {name: found for name, found in closed_form.items() if name not in demoted}
    local = _local_parameters(guide, data)
    blocks = _blocks(probe, guide, closed_form, points, local)
    setters: dict[Block | str, set[str]] = {name: {name} for name in variances if name in closed_form}
    setters.update(blocks.items())
    tables = zip(probe.tables, probe.dependencies.tables, strict=True)
    return Plan(
        words=probe.words.name,
        likelihood=probe.likelihood,
        dependencies=probe.dependencies,
        linear={name: link for name, link in linear.items() if name in closed_form},
        variances={name: variance for name, variance in variances.items() if name in closed_form},
        closed_form=closed_form,
        points=frozenset(points),
        blocks=list(blocks),
        pooled={key: _pooled(probe, guide, names, blocks) for key, names in setters.items()},
        made=list(made.values()),
        local_parameters=local,
        ignores_groups=probe.learned.group_words is BY_USE and not probe.reads_groups(),
        largest_table=max((t.numel() for t, sources in tables if not sources & closed_form.keys()), default=0),
    )


def _check_shared_shapes(probe: Probe, on_fewer_documents: Callable[[], Probe]) -> None:
    """What stands outside the documents' plate is summed over batches, so no dimension of it can mean a document."""
    shapes = probe.shared_shapes()
    if any(probe.data.size in shape for shape in shapes.values()):  # perhaps by chance
        with torch.random.fork_rng([]):
            fewer = on_fewer_documents()
        for complaint, shape in fewer.shared_shapes().items():
            if shapes.get(complaint) != shape:
                raise StoryError(complaint)


def _closed_form(
    probe: Probe, guide: GuideProbe, linear: dict[str, Linear], variances: dict[str, Variance]
) -> dict[str, tuple[str, ...]]:
    """The sites whose posterior is of the right family, with free parameters of its own."""
    found = {}
    for name, site in guide.sites.items():
        arguments = None
        if name in linear and concentration_names(site.base) == concentration_names(probe.sites[name].base):
            arguments = concentration_names(site.base)
        elif name in variances and isinstance(site.base, Gamma):
            arguments = ("concentration", "rate")
        independent = not any(name in parents for parents in guide.parents.values())
        if arguments and independent and (parameters := guide.parameters_as(name, arguments)):
            found[name] = parameters
    return found


def _local_parameters(guide: GuideProbe, data: Data) -> frozenset[str]:
    """Parameters with one part a document, as against those that the documents' posteriors share."""
    sizes = data.size, data.size + data.counts.num_entries
    used = {
        local: {p for name, site in guide.sites.items() if site.local == local for p in guide.parameters[name]}
        for local in (True, False)
    }
    return frozenset(p for p in used[True] - used[False] if any(size in guide.values[p].shape for size in sizes))


def _blocks(
    probe: Probe, guide: GuideProbe, closed_form: dict[str, tuple[str, ...]], points: set[str], local: frozenset[str]
) -> dict[Block, set[str]]:
    """Each block, with the sites and model parameters that it moves."""
    dependencies = probe.dependencies

    def sees_documents(name: str) -> bool:
        involved = [other for other in [name, *dependencies.children(name)] if other in probe.sites]
        in_weights = any(name in term for term in dependencies.weights)
        return in_weights or any(probe.sites[other].local for other in involved)

    shaped = [n for n in probe.values if dependencies.in_likelihood(n) and (n in closed_form or probe.sites[n].local)]
    priors = {
        ancestor
        for name in shaped
        for ancestor in dependencies.ancestors(name)
        if not dependencies.in_likelihood(ancestor)
    }
    priors -= {name for name, site in probe.sites.items() if site.local}
    served = {name: [name] for name in probe.model_parameters}
    for name in guide.sites:
        if name not in closed_form:
            for parameter in sorted(guide.parameters[name]):
                served.setdefault(parameter, []).append(name)
    blocks: dict[tuple[bool, ...], list[str]] = {}
    for parameter, names in served.items():
        newton = all(name in points for name in names)
        # A scale and the deviations under it are not jointly concave, so they take turns.
        prior_only = newton and not any(dependencies.in_likelihood(name) for name in names)
        key = prior_only, newton, parameter in local, any(sees_documents(name) for name in names), priors >= set(names)
        blocks.setdefault(key, []).append(parameter)
    return {
        Block(tuple(parameters), *key[1:]): {name for parameter in parameters for name in served[parameter]}
        for key, parameters in sorted(blocks.items())
    }


def _pooled(probe: Probe, guide: GuideProbe, names: set[str], blocks: Iterable[Block]) -> dict[str, Block]:
    """The real MAP sites whose prior depends on one of `names` that has fewer entries, such as a global scale."""
    found = {}
    for site, value in probe.values.items():
        above = [probe.values.get(name, guide.values.get(name)) for name in names & probe.dependencies.ancestors(site)]
        if site in names or not any(other is not None and other.numel() < value.numel() for other in above):
            continue
        real_point = probe.sites[site].unbounded and isinstance(guide.sites[site].base, Delta)
        if real_point and (own := guide.parameters_as(site, ("v",))):
            block = next(block for block in blocks if own[0] in block.parameters)
            if block.newton:
                found[site] = replace(block, parameters=own)
    return found
