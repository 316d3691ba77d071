"""Which dimensions of a story's sites run over the groups, or over a facet's levels."""

from contextlib import suppress
from dataclasses import replace

from ...models import Data, Facet
from ..analysis.handlers import Deterministic, Parameters, Site, run
from ..analysis.values import random_value
from ..data import Batcher
from ..program import Program

GROUP = "group"


def find_axes(program: Program, batcher: Batcher, sites: dict[str, Site]) -> dict[str, tuple[str | None, ...]]:
    """Return "group", a facet's name or None for each dimension of each site.

    The model is run with one more group or level, to see which dimensions grow. Equal sizes alone would prove nothing.
    """
    sizes = {GROUP: len(batcher.training.groups)} | {name: len(levels) for name, levels in batcher.levels.items()}
    axes: dict[str, list[str | None]] = {name: [None] * site.value.dim() for name, site in sites.items()}
    for axis, size in sizes.items():
        if not any(size in site.value.shape[len(site.plates) * _in_groups_plate(site) :] for site in sites.values()):
            continue
        with suppress(RuntimeError, ValueError, IndexError):  # the story has a size of its own written in
            larger = _sites(program, _with_one_more(batcher.batch(slice(2)), axis))
            for name in sites.keys() & larger.keys():
                for dim, pair in enumerate(zip(sites[name].value.shape, larger[name].value.shape, strict=False)):
                    axes[name][dim] = axis if pair == (size, size + 1) else axes[name][dim]
    return {name: tuple(found) for name, found in axes.items()}


def _in_groups_plate(site: Site) -> bool:
    return [plate.name for plate in site.plates] == ["groups"]


def _with_one_more(data: Data, axis: str) -> Data:
    def read_facet(name: str, separator: str | None) -> Facet:
        facet = data.facet(name, separator=separator)
        return replace(facet, levels=(*facet.levels, None)) if name == axis else facet

    return replace(data, num_groups=data.num_groups + (axis == GROUP), read_facet=read_facet)


def _sites(program: Program, data: Data) -> dict[str, Site]:
    parameters = Parameters(modules=program.plan.uses_modules)
    with Deterministic() as computed:
        sites = run(program.model, data, {}, parameters, lambda name, fn: random_value(name, fn, data.frequencies))[0]
    return computed.sites | sites
