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
    """Those that grow when the story is given one more. Equal sizes prove nothing: three slopes are no three groups."""
    sizes = {GROUP: len(batcher.training.groups)} | {name: len(levels) for name, levels in batcher.levels.items()}
    axes: dict[str, list[str | None]] = {name: [None] * site.value.dim() for name, site in sites.items()}
    for axis, size in sizes.items():
        if not any(size in site.value.shape[len(site.plates) * _in_groups_plate(site) :] for site in sites.values()):
            continue
        with suppress(RuntimeError, ValueError, IndexError):  # the story has a size of its own written in
            for name, shape in _shapes(program, _with_one_more(batcher.batch(slice(2)), axis)).items():
                for dim, pair in enumerate(zip(sites[name].value.shape if name in sites else (), shape, strict=False)):
                    if pair == (size, size + 1):
                        axes[name][dim] = axis
    return {name: tuple(found) for name, found in axes.items()}


def _in_groups_plate(site: Site) -> bool:
    return [plate.name for plate in site.plates] == ["groups"]


def _with_one_more(data: Data, axis: str) -> Data:
    def read_facet(name: str, separator: str | None) -> Facet:
        facet = data.facet(name, separator=separator)
        return replace(facet, levels=(*facet.levels, None)) if name == axis else facet

    return replace(data, num_groups=data.num_groups + (axis == GROUP), read_facet=read_facet)


def _shapes(program: Program, data: Data) -> dict[str, tuple[int, ...]]:
    parameters = Parameters(modules=program.plan.uses_modules)
    with Deterministic() as computed:
        sites = run(program.model, data, {}, parameters, lambda name, fn: random_value(name, fn, data.frequencies))[0]
    return {name: tuple(site.value.shape) for name, site in (computed.sites | sites).items()}
