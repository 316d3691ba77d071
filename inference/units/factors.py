"""Tabulate the log density of a story of content units, by tracing it once for each relation and state of a link.

That is exact if every site concerns one link, one pair, or neither. A site that does not is refused by name.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from typing import Any

import pyro.distributions as dist
import torch
from pyro import poutine
from pyro.poutine.messenger import Messenger
from torch import Tensor

from ...models import StoryError
from ...models.units.data import Pairs, Retold

Model = Callable[[Pairs], Any]
Values = dict[str, Tensor]
ENUMERATED = ("relation", "links")


@dataclass(frozen=True)
class LinkFactors:
    """The story's log density at given rates, apart from that of the pieces, and what the pieces are drawn from."""

    links: Tensor  # relations x candidate links x states
    pairs: Tensor  # relations x pairs
    rest: Tensor  # the rates' priors
    taken: Tensor  # relations x candidate links x states
    own: Tensor  # matches


class StoryReader:
    """Finds a story's latent sites, checks that it factorizes, and gives its `LinkFactors` at any rates."""

    def __init__(self, model: Model, pairs: Pairs) -> None:
        self.model = model
        first = _run(model, pairs, {})
        for name in ENUMERATED:
            site = first.get(name)
            if not site or site["is_observed"] or not isinstance(site["fn"], dist.Categorical):
                raise StoryError(f"a story of content units needs a Categorical site '{name}' that is not observed")
        if "pieces" not in first or not isinstance(first["pieces"]["fn"], Retold) or not first["pieces"]["is_observed"]:
            raise StoryError("a story of content units must observe `Retold` at the site 'pieces'")
        if _is_weighted(first["pieces"]):
            raise StoryError("the site 'pieces' cannot be scaled or masked; change what a link takes instead")
        for name, size in zip(ENUMERATED, (pairs.size, pairs.candidates), strict=True):
            if first[name]["value"].shape != (size,):
                raise StoryError(f"the site '{name}' must stand in its plate, and in no other")
        self.relations, self.states = (first[name]["fn"].probs.shape[-1] for name in ENUMERATED)
        self.rates = {name: site for name, site in first.items() if not (site["is_observed"] or name in ENUMERATED)}
        self._check(pairs)

    def factors(self, pairs: Pairs, rates: Values) -> LinkFactors:
        """Return the tables for these pairs, with the continuous sites at `rates`."""
        if self._is_plain:
            return self._plain_factors(pairs, rates)
        runs = [[self._uniform_run(pairs, rates, r, s) for s in range(self.states)] for r in range(self.relations)]

        def total(sites: dict[str, Any], size: int | None) -> Tensor:
            parts = (log for log in _logs(sites, pairs).values() if (len(log) if log.dim() else None) == size)
            return sum(parts, torch.zeros(() if size is None else size, dtype=torch.float64))

        links = torch.stack([torch.stack([total(sites, pairs.candidates) for sites in row], -1) for row in runs])
        taken = torch.stack([torch.stack([sites["pieces"]["fn"].taken for sites in row], -1) for row in runs])
        # Where each pair has one candidate, its factors are among those of the links.
        by_pair = torch.stack([total(row[0], pairs.size) for row in runs]).double()
        by_pair = by_pair if pairs.size != pairs.candidates else torch.zeros_like(by_pair)
        return LinkFactors(links, by_pair, total(runs[0][0], None), taken.double(), runs[0][0]["pieces"]["fn"].own)

    def _plain_factors(self, pairs: Pairs, rates: Values) -> LinkFactors:
        """The same for a story with no factors of its own, from a third of the runs and in 0.6 of the time."""
        count = max(self.relations, self.states)
        runs = [self._uniform_run(pairs, rates, n % self.relations, n % self.states) for n in range(count)]
        priors = (sites["links"]["fn"] for sites in runs[: self.relations])
        links = torch.stack([_log_probabilities(prior, pairs.candidates) for prior in priors])
        taken = torch.stack([sites["pieces"]["fn"].taken for sites in runs[: self.states]], -1).double()
        rest = sum(_logs({name: runs[0][name] for name in self.rates}, pairs).values(), links.new_zeros(()))
        by_pair = _log_probabilities(runs[0]["relation"]["fn"], pairs.size).T
        return LinkFactors(links, by_pair, rest, taken.expand_as(links), runs[0]["pieces"]["fn"].own)

    def _check(self, pairs: Pairs) -> None:
        """At random relations and links, each site must have the values that the tables give it."""
        rates = {name: site["value"].clone().requires_grad_() for name, site in self.rates.items()}
        runs = [[self._uniform_run(pairs, rates, r, s) for s in range(self.states)] for r in range(self.relations)]
        own = runs[0][0]["pieces"]["fn"].own
        if own.requires_grad:
            slopes = torch.autograd.grad(own.sum(), [*rates.values()], allow_unused=True)
            name = next((name for name, slope in zip(rates, slopes, strict=True) if slope is not None), "pieces")
            raise StoryError(f"the site '{name}' changes the background, which is counted and cannot be learned")
        if not (own > 0).all():
            raise StoryError("at the site 'pieces', every rate of the background must be above 0")
        tables = [[_parts(sites, pairs) for sites in row] for row in runs]
        is_weighted = any(_is_weighted(runs[0][0][name]) for name in ENUMERATED)
        self._is_plain = not is_weighted and all(
            sites.keys() == {*ENUMERATED, "pieces", *rates}
            and torch.equal(sites["pieces"]["fn"].taken, runs[0][state]["pieces"]["fn"].taken)
            for row in runs
            for state, sites in enumerate(row)
        )
        for _ in range(3):
            relation, link = torch.randint(self.relations, (pairs.size,)), torch.randint(self.states, pairs.pair.shape)
            probe = _parts(_run(self.model, pairs, rates | {"relation": relation, "links": link}), pairs)
            for key in dict.fromkeys([*probe, *(key for row in tables for parts in row for key in parts)]):
                values = [parts.get(key) for row in tables for parts in row]
                if key not in probe or any(value is None or value.shape != probe[key].shape for value in values):
                    raise StoryError(f"the site '{key[0]}' comes and goes with the relations or the links")
                table = torch.stack(values).unflatten(0, (self.relations, self.states))  # type: ignore[arg-type]
                if table.isnan().any() or table.isposinf().any() or (key[1] == "taken" and (table < 0).any()):
                    raise StoryError(f"the site '{key[0]}' has no valid density; see the story's arguments")
                if not _follows(table, probe[key], key[1], relation, link, pairs):
                    raise StoryError(
                        f"the site '{key[0]}' depends on several links or pairs at once, which belief propagation "
                        "cannot take; give it one value for each link, inside the plate 'candidates' and with no sum"
                    )

    def _uniform_run(self, pairs: Pairs, rates: Values, relation: int, state: int) -> dict[str, Any]:
        given = {"relation": torch.full((pairs.size,), relation), "links": torch.full((pairs.candidates,), state)}
        return _run(self.model, pairs, rates | given)


def check_guide(guide: Model, pairs: Pairs, relations: int, states: int) -> None:
    """Belief propagation gives the bundled guide's parameters, so a guide that means something else is refused."""
    shapes = {"relation.probs": (pairs.size, relations), "links.probs": (relations, pairs.candidates, states)}
    given = {name: torch.rand(shape).softmax(-1) for name, shape in shapes.items()}
    given["relation"] = torch.randint(relations, (pairs.size,))
    links = given["links.probs"][given["relation"][pairs.pair], torch.arange(pairs.candidates)]
    wanted = {"relation": given["relation.probs"], "links": links}
    sites = _run(guide, pairs, given)
    for name in dict.fromkeys([*sites, *wanted]):
        probs = getattr(sites[name]["fn"], "probs", None) if name in sites and name in wanted else None
        if probs is None or probs.shape != wanted[name].shape or not torch.allclose(probs.float(), wanted[name]):
            raise StoryError(
                f"the guide's site '{name}' is not as in `differentia story units`. Belief propagation fits that "
                "guide only; keep it, or leave the guide out"
            )


class _Given(Messenger):
    """Gives latent sites their values, a rate without one its prior's mean, and keeps Pyro's parameter store out."""

    def __init__(self, values: Values) -> None:
        super().__init__()
        self.values = values

    def _pyro_param(self, site: Any) -> None:
        if site["name"] not in self.values:
            raise StoryError(f"the parameter '{site['name']}' would not be fitted; make it a site with a prior")
        site["value"], site["stop"] = self.values[site["name"]], True

    def _pyro_sample(self, site: Any) -> None:
        name, prior = site["name"], site["fn"]
        if site["is_observed"] or poutine.util.site_is_subsample(site):
            return
        if name in self.values:
            site["value"] = self.values[name]
        elif name in ENUMERATED:
            site["value"] = torch.zeros(prior.shape(), dtype=torch.long)
        elif prior.support.is_discrete or any(p.name in ("pairs", "candidates") for p in site["cond_indep_stack"]):
            raise StoryError(
                f"the site '{name}' cannot be learned: besides 'relation' and 'links', a story of content units "
                "may have only continuous sites outside the plates 'pairs' and 'candidates'"
            )
        else:
            site["value"] = _start(prior)


def _is_weighted(site: Any) -> bool:
    return site["mask"] is not None or bool(torch.as_tensor(site["scale"]).ne(1).any())


def _start(prior: Any) -> Tensor:
    """The prior's median, or else its mean, or else a draw."""
    for find in (lambda: prior.icdf(torch.full(prior.shape(), 0.5)), lambda: prior.mean):
        with suppress(NotImplementedError):
            if (value := find()).isfinite().all():
                return value.detach()
    return prior.sample()


@contextmanager
def _explained() -> Iterator[None]:
    try:
        yield
    except StoryError as error:
        while isinstance(error.__cause__, StoryError):  # Pyro's trace wraps it, and adds a table of shapes
            error = error.__cause__
        raise error from None
    except (AttributeError, IndexError, NameError, RuntimeError, TypeError, ValueError) as error:
        raise StoryError(
            f"the story raised {type(error).__name__}: {str(error).partition(chr(10))[0]}. A story of content units "
            "is called with `Pairs`; `differentia story units` prints one to start from"
        ) from error


def _run(function: Model, pairs: Pairs, values: Values) -> dict[str, Any]:
    with _explained(), poutine.block(), poutine.trace() as tracer, _Given(values):
        function(pairs)
    sites = ((name, site) for name, site in tracer.trace.nodes.items() if site["type"] == "sample")
    return {name: site for name, site in sites if not poutine.util.site_is_subsample(site)}


def _logs(sites: dict[str, Any], pairs: Pairs) -> dict[str, Tensor]:
    """Each site's log density: for each link, for each pair, or in all."""
    logs = {}
    for name, site in sites.items():
        if name != "pieces":
            if "log" not in site:
                log = dist.util.scale_and_mask(_log_density(site["fn"], site["value"]), site["scale"], site["mask"])
                is_rate = not site["is_observed"] and name not in ENUMERATED
                site["log"] = log.sum() if is_rate or log.shape not in [(pairs.size,), pairs.pair.shape] else log
            logs[name] = site["log"]
    return logs


def _log_density(distribution: Any, value: Tensor) -> Tensor:
    if isinstance(distribution, dist.Categorical) and value.dim() == 1 and distribution.probs.dim() <= 2:
        return _log_probabilities(distribution, len(value)).gather(-1, value.long()[:, None])[:, 0]
    return distribution.log_prob(value)


def _log_probabilities(distribution: Any, size: int) -> Tensor:
    """Torch's own logits lift a probability of 0 to 1e-16, which evidence can overcome."""
    probabilities = distribution.probs.double().expand(size, -1)
    return probabilities.masked_fill(probabilities == 0, 1).log().masked_fill(probabilities == 0, -torch.inf)


def _parts(sites: dict[str, Any], pairs: Pairs) -> dict[tuple[str, str], Tensor]:
    retold = sites["pieces"]["fn"]
    parts = {(name, "log"): log for name, log in _logs(sites, pairs).items()}
    parts |= {("pieces", "taken"): retold.taken, ("pieces", "own"): retold.own}
    return {key: value.detach().double() for key, value in parts.items()}


def _follows(table: Tensor, probe: Tensor, part: str, relation: Tensor, link: Tensor, pairs: Pairs) -> bool:
    """`table` is relations x states x the shape of `probe`."""
    if part == "own" or not probe.dim():
        return torch.allclose(table, probe.expand_as(table))
    if len(probe) == pairs.candidates:
        return torch.allclose(table[relation[pairs.pair], link, torch.arange(len(probe))], probe)
    by_state = table[relation, :, torch.arange(len(probe))]
    return torch.allclose(by_state, probe[:, None].expand_as(by_state))
