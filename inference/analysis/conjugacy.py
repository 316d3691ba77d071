"""Finding the Dirichlet and Beta sites that enter the word mixture linearly, which have closed-form steps."""

from dataclasses import dataclass
from typing import Any

import torch
from torch import Tensor
from torch.distributions import Beta, Dirichlet

from ...models import SparseDirichlet
from .probe import Probe


@dataclass(frozen=True)
class Linear:
    """How such a site enters: as one component's word distributions, or as a factor of components' weights."""

    table_of: int | None
    # component -> the site's cell that multiplies all its weights, or None if cell k multiplies weight k
    factor_of: dict[int, int | None]


def concentration_names(fn: Any) -> tuple[str, ...] | None:
    """The arguments of a Dirichlet-like distribution; None for any other."""
    if isinstance(fn, Beta):
        return "concentration1", "concentration0"
    return ("concentration",) if isinstance(fn, Dirichlet | SparseDirichlet) else None


def concentration_of(fn: Any) -> Tensor:
    """A Beta is a Dirichlet over two cells, λ and 1 - λ."""
    return torch.stack([fn.concentration1, fn.concentration0], -1) if isinstance(fn, Beta) else fn.concentration


def cells_of(fn: Any, value: Tensor) -> Tensor:
    return torch.stack([value, 1 - value], -1) if isinstance(fn, Beta) else value


def find_linear(probe: Probe) -> dict[str, Linear]:
    found = {name: _linear(probe, name) for name in probe.values}
    return {name: linear for name, linear in found.items() if linear}


def _linear(probe: Probe, name: str) -> Linear | None:
    site, terms = probe.sites[name], probe.terms
    if not concentration_names(site.base) or site.mask is not None or isinstance(site.scale, Tensor):
        return None
    if site.scale != 1 or terms.children(name) or name in terms.concentration:
        return None
    tables = [index for index, sources in enumerate(terms.tables) if name in sources]
    weights = [index for index, sources in enumerate(terms.weights) if name in sources]
    if len(tables) == 1 and not weights and not isinstance(site.base, Beta):
        table = probe.mixture.components[tables[0]].table
        same = table is site.value or (table.shape == site.value.shape and torch.equal(table, site.value))
        return Linear(tables[0], {}) if same and terms.tables[tables[0]] == {name} else None
    if weights and not tables and site.local and not isinstance(site.base, SparseDirichlet):
        return _as_factor(probe, name, weights)
    return None


def _as_factor(probe: Probe, name: str, components: list[int]) -> Linear | None:
    """Move the site, and see whether each weight moves in proportion to one of its cells."""
    site, size = probe.sites[name], probe.data.size
    moved = probe.another_value(name)
    cell_ratios = cells_of(site.base, moved) / cells_of(site.base, site.value.detach())
    if cell_ratios.dim() != 2 or len(cell_ratios) != size:
        return None
    after = probe.rerun({name: moved})[probe.words.name].fn.components
    factor_of: dict[int, int | None] = {}
    for index in components:
        ratios = (after[index].weights(size) / probe.mixture.components[index].weights(size)).detach()
        if ratios.shape == cell_ratios.shape and torch.allclose(ratios, cell_ratios, rtol=1e-4):
            factor_of[index] = None
            continue
        matches = torch.isclose(ratios[:, :, None], cell_ratios[:, None, :], rtol=1e-4).flatten(0, 1).all(0)
        if not matches.any():
            return None
        factor_of[index] = int(matches.nonzero()[0])
    return Linear(None, factor_of)
