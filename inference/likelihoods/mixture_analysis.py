"""What a `WordMixture` must be, and which sites are conjugate to it."""

import torch
from torch.distributions import Beta

from ...models import Data, Own, SparseDirichlet, StoryError, Topics, WordMixture
from ...models.core.mixture import Component
from ..analysis.additive import Additive
from ..analysis.conjugacy import Conjugate, cells_of, may_be_conjugate
from ..analysis.contract import BATCH_HINT, Unsupported, check_learned, is_normalised, listed, origin_of
from ..analysis.dependencies import sources_of
from ..analysis.handlers import Site
from ..analysis.probe import Probe


def check_mixture(probe: Probe) -> None:
    check_components(probe)
    check_observation(probe)
    words, sites, data, leaves = probe.words, probe.sites, probe.data, probe.leaves
    if type(words.fn).log_prob is not WordMixture.log_prob:
        raise Unsupported(f"has the log_prob of {type(words.fn).__name__}")
    for part in (part for part in words.fn.components if not isinstance(part, Own)):
        local = any(sites[name].local for name in sources_of(part.table, leaves) & sites.keys())
        ids = part.index[0] if part.index and len(part.table) == data.size else data.groups
        if local or (ids is not data.groups and ids.tolist() == [*range(data.size)]):
            raise Unsupported("has word distributions for each document")
    topics = sum(part.width for part in words.fn.components if isinstance(part, Topics))
    check_learned(probe.learned, topics, data, leaves)


def check_observation(probe: Probe) -> None:
    """An E-step counts each token of the batch once."""
    if probe.words.value is not probe.data.counts or not probe.words.is_plain:
        raise Unsupported("is masked or scaled, or observes other counts than batch.counts")


def check_components(probe: Probe) -> None:
    """Check the shapes of a `WordMixture`'s weights and tables, and that they sum to 1."""
    words, sites, data, leaves = probe.words, probe.sites, probe.data, probe.leaves
    if words.value.shape != data.counts.shape:
        raise StoryError(f"the site '{words.name}' must be observed, with obs=batch.counts")
    components = words.fn.components
    if not components or not all(isinstance(component, Component) for component in components):
        raise StoryError(f"the site '{words.name}' needs a WordMixture of Topics, Rows or Own")
    weights = []
    for component in components:
        label = f"the site '{words.name}': {type(component).__name__}"
        _check_table(component, label, sites, data, leaves)
        pieces = [component.weight, getattr(component, "mix", None)]
        try:
            weights.append(component.weights(data.size))
            fits = weights[-1].shape[-2:] == (data.size, component.width)
        except RuntimeError:
            fits = False
        if not fits:
            raise StoryError(
                f"{label} needs one weight, and for topics one mix of {component.width}, for each document of the "
                f"batch{origin_of(pieces, leaves)}; compute them in `with data.documents() as batch:`"
                f"{BATCH_HINT}"
            )
    if not is_normalised(torch.stack(torch.broadcast_tensors(*(each.sum(-1) for each in weights)), -1)):
        raise StoryError(
            f"the site '{words.name}': each document's weights and mixes{origin_of(weights, leaves)} must sum to 1"
        )
    concentration = words.fn.concentration
    if concentration is not None:
        value = torch.as_tensor(concentration)
        if value.shape[-1:] not in ((), (1,), (data.size,)) or not (value.isfinite() & (value > 0)).all():
            raise StoryError(f"the site '{words.name}' needs a positive concentration, or one for each document")


def _check_table(component: Component, label: str, sites: dict[str, Site], data: Data, leaves: dict) -> None:
    table, origin = component.table, origin_of(component.table, leaves)
    feeding = [sites[name] for name in sources_of(table, leaves) if name in sites]
    if isinstance(component, Own):
        if not any(isinstance(s.fn, SparseDirichlet) and s.local and s.value is table for s in feeding):
            raise StoryError(f"{label}{origin} takes the value of a SparseDirichlet site in the documents' plate")
        return
    if not component.index and (local := [site.name for site in feeding if site.local]):
        raise StoryError(
            f"{label} has word distributions that depend on {listed(local)}, in the documents' plate; "
            "move it out, or use Own for a document's own words"
        )
    dims = len(component.index) + 1 + isinstance(component, Topics)
    if table.dim() != dims or table.shape[-1] != data.num_words:
        raise StoryError(
            f"{label} needs word distributions with {dims} dimensions, the last of {data.num_words} words, but got "
            f"shape {tuple(table.shape)}{origin}; check their plates"
        )
    for extent, ids in zip(table.shape, component.index, strict=False):
        is_by_class = ids.shape[1:] in ((1,), (data.size,))
        if (
            not (is_by_class or ids.shape == (data.size,))
            or ids.is_floating_point()
            or ids.min() < 0
            or ids.max() >= extent
        ):
            raise StoryError(f"{label} needs for each document an index below {extent}{origin}")
    if not (isinstance(table, Additive) and table.normalised) and not is_normalised(table):
        raise StoryError(f"{label} has word distributions{origin} whose rows do not sum to 1")


def find_conjugate(probe: Probe) -> dict[str, Conjugate]:
    """The Dirichlet and Beta sites that are a component's word distributions, or a factor of its weights."""
    found = {name: _conjugate(probe, name) for name in probe.values if may_be_conjugate(probe, name)}
    return {name: conjugate for name, conjugate in found.items() if conjugate}


def _conjugate(probe: Probe, name: str) -> Conjugate | None:
    site, dependencies = probe.sites[name], probe.dependencies
    *of_weights, of_concentration = dependencies.weights
    if name in of_concentration:
        return None
    tables = [index for index, sources in enumerate(dependencies.tables) if name in sources]
    weights = [index for index, sources in enumerate(of_weights) if name in sources]
    if len(tables) == 1 and not weights and not isinstance(site.base, Beta):
        table = probe.tables[tables[0]]
        same = table is site.value or (table.shape == site.value.shape and torch.equal(table, site.value))
        return Conjugate(tables[0], {}) if same and dependencies.tables[tables[0]] == {name} else None
    if weights and not tables and site.local and not isinstance(site.base, SparseDirichlet):
        return _as_factor(probe, name, weights)
    return None


def _as_factor(probe: Probe, name: str, components: list[int]) -> Conjugate | None:
    """Move the site, and see whether each weight moves in proportion to one of its cells."""
    site, size = probe.sites[name], probe.data.size
    moved = probe.another_value(name)
    cell_ratios = cells_of(site.base, moved) / cells_of(site.base, site.value.detach())
    if cell_ratios.dim() != 2 or len(cell_ratios) != size:
        return None
    after = probe.rerun({name: moved})[probe.words.name].fn.components
    factor_of: dict[int, int | None] = {}
    for index in components:
        ratios = (after[index].weights(size) / probe.words.fn.components[index].weights(size)).detach()
        if ratios.shape == cell_ratios.shape and torch.allclose(ratios, cell_ratios, rtol=1e-4):
            factor_of[index] = None
            continue
        matches = torch.isclose(ratios[:, :, None], cell_ratios[:, None, :], rtol=1e-4).flatten(0, 1).all(0)
        if not matches.any():
            return None
        factor_of[index] = int(matches.nonzero()[0])
    return Conjugate(None, factor_of)
