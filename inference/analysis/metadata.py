"""What a story does with its documents' groups and fields, found by running it on changed ones."""

from dataclasses import replace
from typing import Any

import torch
from torch import Tensor
from torch.overrides import TorchFunctionMode

from ...models import Data, Facet, StoryError
from ..data import INDEX
from .probe import Probe


def check_batching(probe: Probe, fewer: Data, reads_fields: bool) -> None:
    """Refuse a story in which anything depends on who shares a batch. `fewer` lacks the probe's first document."""
    if not reads_fields and not any(probe.data.size in s.fn.shape() for s in probe.sites.values() if not s.local):
        return
    redrawn = []

    def choose(name: str, fn: Any) -> Tensor:
        site, other = probe.sites[name], probe.random_value(name, fn, fewer)
        value = site.value[1:] if site.local and not site.is_class else site.value
        if value.shape == other.shape:
            return value
        if not site.local:
            raise StoryError(f"the site '{name}' has a value for each document; put it in `with data.documents():`")
        redrawn.append(name)
        return other

    again = probe.rerun({}, fewer, choose)
    for name, site in probe.sites.items() if reads_fields and not redrawn else ():
        if site.local and not torch.allclose(site.log_prob()[..., 1:], again[name].log_prob(), 1e-4, 1e-4, True):
            raise StoryError(
                f"at the site '{name}' a document depends on the others of its batch, as through x.mean(); "
                "use covariate(name, standardize=True), or a constant"
            )


def check_side_data(probe: Probe, documents: int) -> None:
    """Refuse a tensor that the model indexes by `batch.index`, unless it has a row for each of the `documents`."""

    class Watching(TorchFunctionMode):
        def __torch_function__(self, func: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
            rows = args[1] if func is Tensor.__getitem__ else None
            if (rows[0] if isinstance(rows, tuple) and rows else rows) is probe.data.positions and len(
                args[0]
            ) != documents:
                raise StoryError(
                    f"the story takes batch.index of a tensor with {len(args[0]):,} rows, but the corpus has "
                    f"{documents:,} documents; its rows must follow corpus.documents, which lack copies and empty texts"
                )
            return func(*args, **kwargs or {})

    with Watching():
        probe.rerun({})


def find_responses(probe: Probe) -> dict[str, bool]:
    """Return the documents' observed sites besides the words, and whether each observes their groups."""
    observed = [site for site in probe.sites.values() if site.local and site.observed and not site.auxiliary]
    observed = [site for site in observed if site is not probe.words]
    moved = probe.rerun({}, _regrouped(probe)) if observed else {}
    return {site.name: not torch.equal(site.value, moved[site.name].value) for site in observed}


def response_fields(probe: Probe, fields: set[str], responses: dict[str, bool]) -> frozenset[str]:
    """Return those of the fields that change nothing but the responses' values."""
    tried = fields if responses else fields & {INDEX}
    return frozenset(name for name in tried if not _matters(probe, _with_other(probe.data, name), [*responses]))


def reads_groups(probe: Probe) -> bool:
    """Return whether a document's probability depends on its group."""
    return _matters(probe, _regrouped(probe), [])


def _matters(probe: Probe, changed: Data, responses: list[str]) -> bool:
    """Return whether the documents' log densities differ on the changed data, if these responses stay as they were."""
    sites, moved = probe.sites, probe.rerun({}, changed)
    moved |= {name: replace(moved[name], value=sites[name].value, mask=sites[name].mask) for name in responses}
    local = [name for name in sites if sites[name].local]
    return not all(torch.allclose(sites[n].log_prob(), moved[n].log_prob(), equal_nan=True) for n in local)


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
