"""What a story does with its documents' groups and fields: which it conditions on, and which it predicts."""

from dataclasses import replace

import torch
from torch import Tensor

from ...models import Data, Facet
from ..data import INDEX
from .probe import Probe


def find_responses(probe: Probe) -> dict[str, bool]:
    """Each document's observed sites besides its words, and whether each observes its group."""
    observed = [site for site in probe.sites.values() if site.local and site.observed and not site.auxiliary]
    observed = [site for site in observed if site is not probe.words]
    moved = probe.rerun({}, _regrouped(probe)) if observed else {}
    return {site.name: not torch.equal(site.value, moved[site.name].value) for site in observed}


def response_fields(probe: Probe, fields: set[str]) -> frozenset[str]:
    """Return those of the fields that change nothing but the responses' values."""
    responses, found = find_responses(probe), set()
    for name in fields if responses else fields & {INDEX}:
        moved = probe.rerun({}, _with_other(probe.data, name))
        for site in (site for site in probe.sites.values() if site.local):
            after = (
                replace(moved[site.name], value=site.value, mask=site.mask)
                if site.name in responses
                else moved[site.name]
            )
            if not torch.allclose(site.log_prob(), after.log_prob(), equal_nan=True):
                break
        else:
            found.add(name)
    return frozenset(found)


def reads_groups(probe: Probe) -> bool:
    """Whether a document's probability depends on its group."""
    moved = probe.rerun({}, _regrouped(probe))
    local = [site for site in probe.sites.values() if site.local]
    return not all(torch.allclose(site.log_prob(), moved[site.name].log_prob()) for site in local)


def _regrouped(probe: Probe) -> Data:
    return replace(probe.data, groups=(probe.data.groups + 1) % probe.data.num_groups)


def _with_other(data: Data, field: str) -> Data:
    """The same documents, with other values of a metadata field."""

    def read_facet(name: str, separator: str | None) -> Facet:
        facet = data.facet(name, separator=separator)
        return replace(facet, ids=(facet.ids + (name == field)) % (facet.size - (name == field)))

    def read_covariate(name: str, standardize: bool, missing: float | None) -> Tensor:
        return data.covariate(name, standardize=standardize, missing=missing) + (name == field)

    positions = data.index.roll(int(field == INDEX))
    return replace(data, read_facet=read_facet, read_covariate=read_covariate, positions=positions)
