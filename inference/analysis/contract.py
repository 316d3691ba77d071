"""What a story must be for inference to fit it, checked on one trace. Every error names a site."""

from collections.abc import Iterable
from typing import Any

import torch
from pyro.distributions import Delta
from torch import Tensor
from torch.distributions import TransformedDistribution, constraints
from torch.distributions.constraints import Constraint

from ...models import BY_USE, Data, Learned, SparseDirichlet, StoryError
from ...models.core.data import DOCUMENTS
from ...models.core.lazy import LazyTensor
from ..internals import stored_arguments
from .dependencies import sources_of
from .handlers import Site, base_of

_TOLERANCE = 1e-3
BATCH_HINT = (
    "; the documents' plate holds the current batch, which may be smaller than the corpus, so take a tensor of your "
    "own as tensor[batch.index]"
)


class Unsupported(Exception):
    """A likelihood is valid, but its E-step cannot take it. The message says why."""


def find_words(sites: dict[str, Site], kinds: tuple[type, ...], data: Data) -> Site:
    """Return the one site that observes the documents' words."""
    observed = [site for site in sites.values() if isinstance(site.fn, kinds)]
    observed = observed or [site for site in sites.values() if site.observed and site.value.shape == data.counts.shape]
    if len(observed) != 1:
        found = f"it has {listed(site.name for site in observed)}" if observed else "the site 'words' is missing"
        raise StoryError(f'a model needs one pyro.sample("words", WordMixture(...), obs=batch.counts); {found}')
    words = observed[0]
    if not words.local or len(words.plates) != 1:
        raise StoryError(f"the site '{words.name}' must stand in `with data.documents() as batch:` and no other plate")
    return words


def check_site(site: Site, role: str, latent_class: Site | None = None) -> None:
    """Check that each batch dimension has its plate, and that the distribution's arguments are valid."""
    declared, shape = {plate.dim for plate in site.plates}, tuple(site.fn.batch_shape)
    if not site.observed and site.fn.has_enumerate_support:
        _check_class(site, role, latent_class)
    if latent_class and site.local:
        if len(site.plates) > 1:
            raise StoryError(
                f"after the class '{latent_class.name}', the site '{site.name}' needs .to_event(n), not a plate"
            )
        declared |= {-2} if shape[:-1] == latent_class.value.shape[:1] else set()
    rows = site.value.shape[: site.value.dim() - site.fn.event_dim][-1:]
    is_side_data = site.local and site.observed and not hasattr(site.fn, "components")
    if is_side_data and not isinstance(site.value, LazyTensor) and rows not in ((), (1,), shape[-1:]):
        raise StoryError(f"the site '{site.name}' observes {rows[0]} values for {shape[-1]} documents{BATCH_HINT}")
    if any(size > 1 and dim not in declared for dim, size in zip(range(-len(shape), 0), shape, strict=True)):
        raise StoryError(
            f"the site '{site.name}' of the {role} has batch shape {shape}, but stands in "
            f"{'the plates ' + listed(plate.name for plate in site.plates) if site.plates else 'no plate'}; "
            "put it in the right plate, or mark its last dimensions with .to_event(n)"
        )
    for plate in site.plates:
        if plate.name != DOCUMENTS and plate.full_size not in (None, plate.size):
            raise StoryError(f"the site '{site.name}' stands in the subsampled plate '{plate.name}'; use batch_size")
    _check_arguments(site.name, site.fn)


def _check_class(site: Site, role: str, earlier: Site | None) -> None:
    if role == "guide":
        raise StoryError(f"the site '{site.name}' is discrete and is summed out exactly; take it out of the guide")
    if not site.local or len(site.plates) > 1:
        raise StoryError(
            f"the site '{site.name}' is discrete, and only a document's class can be; put it in "
            "`with data.documents() as batch:` and no other plate, or sum it out, as MixtureSameFamily does"
        )
    if earlier:
        raise StoryError(
            f"the sites '{earlier.name}' and '{site.name}' are both discrete; draw one class for each of their "
            "combinations, and split it with // and %"
        )


def _check_arguments(name: str, fn: Any) -> None:
    fn = base_of(fn)
    required = (
        {"concentration": constraints.positive}
        if isinstance(fn, SparseDirichlet | torch.distributions.Beta)
        else getattr(fn, "arg_constraints", {})
    )
    holder = stored_arguments(fn)
    for argument, constraint in required.items():
        value = holder.get(argument)
        if isinstance(value, Tensor) and not constraints.is_dependent(constraint):
            value = _without_repeats(value.detach())
            if not (constraint.check(value).all() and value.isfinite().all()):
                raise StoryError(f"the site '{name}' has a {argument} that is not finite or not {constraint}")


def check_guide(guide: dict[str, Site], model: dict[str, Site]) -> None:
    """Check that each site of the guide is a latent site of the model, of the same shape, and reparameterized."""
    for name, site in guide.items():
        if site.auxiliary:
            continue
        if name not in model or model[name].observed:
            raise StoryError(f"the guide has the site '{name}', which is no latent site of the model; remove it")
        ours, theirs = tuple(site.fn.shape()), tuple(model[name].fn.shape()[model[name].has_class_dim :])
        if ours != theirs or site.local != model[name].local:
            raise StoryError(
                f"the site '{name}' has shape {theirs} in the model and {ours} in the guide, or other plates; "
                "mend the guide, or take the site out of it to have its posterior made for you"
            )
        if not site.fn.has_rsample:
            raise StoryError(f"the guide's site '{name}' needs a distribution with rsample")


def check_support(guide: Site, model: Site, range_of_point: Constraint | None) -> None:
    """Check that a guide's site has the model's support, which one that is left over from another prior may lack."""
    declared = range_of_point if isinstance(guide.base, Delta) else _support(guide.base)
    ours, theirs = _describe(declared), _describe(_support(model.base))
    if ours and theirs and ours != theirs:
        raise StoryError(
            f"the site '{guide.name}' is {theirs} in the model but {ours} in the guide; "
            "mend the guide, or take the site out of it to have its posterior made for you"
        )


def _support(fn: Any) -> Constraint | None:
    """Return the support, or None for a chain of transforms, whose declared one may be too wide."""
    vague = isinstance(fn, TransformedDistribution) and type(fn).support is TransformedDistribution.support
    return None if vague else fn.support


def _describe(support: Any) -> str | None:
    while isinstance(support, constraints.independent):
        support = support.base_constraint
    if support is constraints.real or support is constraints.simplex:
        return "any real number" if support is constraints.real else "on the simplex"
    sides = hasattr(support, "lower_bound"), hasattr(support, "upper_bound")
    return {(True, True): "in an interval", (True, False): "bounded below", (False, True): "bounded above"}.get(sides)


def check_learned(learned: Any, topics: int | None, data: Data, leaves: dict[str, Tensor]) -> None:
    """Check what a model returns. `topics` is their number in its likelihood, or None if any number will do."""
    if not isinstance(learned, Learned):
        raise StoryError(
            f"a model must return Learned(group_words=..., background=..., topic_words=...), not {learned!r:.60}"
        )
    if topics is None:
        topics = len(learned.topic_words) if isinstance(learned.topic_words, Tensor) else 0
    shapes = {
        "group_words": (data.num_groups, data.num_words),
        "background": (data.num_words,),
        "topic_words": (topics, data.num_words),
    }
    for name, shape in shapes.items():
        value = getattr(learned, name)
        if name == "topic_words" and value is None and not topics:
            continue
        if name != "topic_words" and value is BY_USE and topics:
            continue
        if value is BY_USE:
            raise StoryError(f"the output '{name}' is BY_USE, which needs topics; return Learned(topic_words=...)")
        if not isinstance(value, Tensor):
            raise StoryError(f"the output '{name}' of Learned is missing; it needs a tensor of shape {shape}")
        if value.shape != shape:
            raise StoryError(
                f"the output '{name}'{origin_of(value, leaves)} has shape {tuple(value.shape)}, not {shape}"
            )
        if not is_normalised(value):
            raise StoryError(f"the rows of the output '{name}'{origin_of(value, leaves)} do not sum to 1")


def is_normalised(rows: Tensor) -> bool:
    rows = rows.detach()
    return bool(rows.min() >= 0 and (rows.sum(-1) - 1).abs().max() < _TOLERANCE)


def _without_repeats(tensor: Tensor) -> Tensor:
    """Undo `expand`, so that a check costs what the tensor stores."""
    return tensor[tuple(slice(0, 1) if stride == 0 else slice(None) for stride in tensor.stride())]


def origin_of(thing: Any, leaves: dict[str, Tensor]) -> str:
    """Return, for an error message, the sites that a tensor was computed from."""
    sources = sources_of(thing, leaves)
    return f" (from {listed(sorted(sources))})" if sources else ""


def listed(names: Iterable[str]) -> str:
    return ", ".join(f"'{name}'" for name in names)
