"""A guide traced at the model probe's values, to learn which parameters serve which site."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import torch
from pyro.distributions import Delta
from pyro.infer.autoguide import AutoGuide
from torch import Tensor

from ...models import Data, StoryError
from .contract import check_guide, check_support
from .dependencies import sources_of
from .handlers import Site, run
from .modules import runnable
from .probe import Probe
from .values import random_value, uniform


@dataclass(frozen=True)
class GuideProbe:
    sites: dict[str, Site]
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


def probe_guide(probe: Probe, complete: Callable[[dict[str, Site], Data], None]) -> GuideProbe:
    """Trace and check the story's guide, followed by `complete`, which samples the sites that the guide left out."""
    data, parameters, modules, values = probe.data, probe.parameters, probe.parameters.modules, dict(probe.values)
    guide = probe.story.guide and runnable(probe.story.guide)
    assert modules

    def choose(name: str, fn: Any) -> Tensor | None:
        if name not in values and fn.has_rsample:  # an auxiliary site
            values[name] = random_value(name, fn, data.frequencies).requires_grad_()
        return values.get(name)

    def trace() -> tuple[dict[str, Site], dict[str, Site], bool]:
        data.forget_index()
        given = probe.run_checked("guide", guide, choose)[0] if guide else {}
        check_guide(given, probe.sites)
        reads_index = data.forget_index()
        return given, run(lambda data: complete(given, data), data, {}, parameters, choose)[0], reads_index

    of_model = dict(modules.originals)
    trace()  # makes the parameters
    if twice := [name for name, original in of_model.items() if modules.originals[name] is not original]:
        raise StoryError(f"the model and the guide each have a parameter '{twice[0]}'; give one another name")
    parameters.modules = modules if modules.seen else None
    networks = frozenset(of_model if isinstance(probe.story.guide, AutoGuide) else modules.originals)
    for name in parameters:  # random values tell apart parameters that start equal
        if name not in probe.model_parameters:
            free = parameters.release(name)
            free.add_(0 if name in networks else uniform(free.shape, free)).requires_grad_()
    given, made, reads_index = trace()
    sites, starts = given | made, {name: parameters[name].detach() for name in parameters}
    for name in given.keys() & probe.values.keys():
        fn = given[name].base
        own = [parameters.constraints[p] for p, x in starts.items() if isinstance(fn, Delta) and torch.equal(x, fn.v)]
        check_support(given[name], probe.sites[name], getattr(fn, "range", own[0] if own else None))
    return GuideProbe(
        sites=sites,
        values=starts,
        parameters={name: sources_of(site.fn, parameters.free) for name, site in sites.items()},
        parents={name: sources_of(site.fn, values) for name, site in sites.items()},
        networks=networks,
        reads_index=reads_index,
    )
