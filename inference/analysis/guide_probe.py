"""A guide traced at the model probe's values, to learn which parameters serve which site."""

from dataclasses import dataclass
from typing import Any

import torch
from pyro.distributions import Delta
from pyro.infer.autoguide import AutoGuide
from torch import Tensor

from ...models import StoryError
from .autoguide import AutoSite
from .contract import check_guide, check_support
from .dependencies import sources_of
from .handlers import Site, run
from .modules import runnable
from .probe import Probe
from .values import random_value, uniform


@dataclass(frozen=True)
class GuideProbe:
    sites: dict[str, Site]
    made: list[AutoSite]  # for the sites that the story's guide leaves out
    values: dict[str, Tensor]  # of the parameters
    parameters: dict[str, frozenset[str]]  # those that each site depends on
    parents: dict[str, frozenset[str]]  # the other sites that it depends on
    networks: frozenset[str]  # the parameters of torch modules, but for an autoguide's
    reads_index: bool

    def point_estimates(self) -> dict[str, frozenset[str]]:
        """Return the MAP sites, with their parameters."""
        deltas = [name for name, site in self.sites.items() if isinstance(site.base, Delta)]
        return {name: self.parameters[name] for name in deltas if not self.parents[name]}

    def joint_site(self) -> str | None:
        """Return an auxiliary site outside the documents' plate, of which their sites are parts."""
        parts = [name for name, site in self.sites.items() if site.local and isinstance(site.base, Delta)]
        above = [self.sites[parent] for name in parts for parent in self.parents[name]]
        return next((site.name for site in above if site.auxiliary and not site.local), None)

    def parameters_as(self, name: str, arguments: tuple[str, ...]) -> tuple[str, ...] | None:
        """Return the parameters that *are* these arguments of the site's distribution and serve no other site."""
        others = {parameter for site, used in self.parameters.items() if site != name for parameter in used}
        tensors = [getattr(self.sites[name].base, argument) for argument in arguments]
        found = [p for tensor in tensors for p in self.parameters[name] - others if torch.equal(self.values[p], tensor)]
        return tuple(found) if len(set(found)) == len(arguments) else None


def probe_guide(probe: Probe, families: dict[str, type]) -> GuideProbe:
    """Trace and check the story's guide, and complete it with these families for the sites that it leaves out."""
    data, parameters, modules, values = probe.data, probe.parameters, probe.parameters.modules, dict(probe.values)
    guide = probe.story.guide and runnable(probe.story.guide)
    assert modules

    def choose(name: str, fn: Any) -> Tensor | None:
        if name not in values and fn.has_rsample:  # an auxiliary site
            values[name] = random_value(name, fn, data.frequencies).requires_grad_()
        return values.get(name)

    def trace() -> dict[str, Site]:
        return probe.run_checked("guide", guide, choose)[0] if guide else {}

    def complete() -> dict[str, Site]:
        return run(lambda data: [site.sample(data) for site in made], data, {}, parameters, choose)[0]

    of_model = dict(modules.originals)
    data.forget_index()
    given, reads_index = trace(), data.forget_index()  # the first run makes the parameters
    check_guide(given, probe.sites)
    made = [AutoSite.plan(probe, name, families[name]) for name in probe.values if name not in given]
    complete()
    if twice := [name for name, original in of_model.items() if modules.originals[name] is not original]:
        raise StoryError(f"the model and the guide each have a parameter '{twice[0]}'; give one another name")
    parameters.modules = modules if modules.seen else None
    networks = frozenset(of_model if isinstance(probe.story.guide, AutoGuide) else modules.originals)
    for name in parameters:  # random values tell apart parameters that start equal
        if name not in probe.model_parameters:
            free = parameters.release(name)
            free.add_(0 if name in networks else uniform(free.shape, free)).requires_grad_()
    sites, starts = trace() | complete(), {name: parameters[name].detach() for name in parameters}
    for name in given.keys() & probe.values.keys():
        fn = sites[name].base
        own = [parameters.constraints[p] for p, x in starts.items() if isinstance(fn, Delta) and torch.equal(x, fn.v)]
        check_support(sites[name], probe.sites[name], getattr(fn, "range", own[0] if own else None))
    return GuideProbe(
        sites=sites,
        made=made,
        values=starts,
        parameters={name: sources_of(site.fn, parameters.free) for name, site in sites.items()},
        parents={name: sources_of(site.fn, values) for name, site in sites.items()},
        networks=networks,
        reads_index=reads_index,
    )
