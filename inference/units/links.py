"""Fit the story of content units: learn its rates from a sample of the documents, then link their sentences."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
import torch
from scipy import optimize, sparse, special
from torch.distributions import biject_to

from ...models import Story, StoryError
from ...models.core.story import arguments_of
from ...models.units.data import Pairs
from ...models.units.story import story as bundled
from ..runtime import isolated
from .belief_propagation import propagate
from .candidates import Candidates
from .factors import LinkFactors, StoryReader, Values, check_guide

SMALLEST = 0.02  # less likely links are not stored
LEARNING_STEPS = 12
# The story takes a word's pieces for independent, and so is too sure. This recalibration was fitted to people's links.
POSTERIOR_WEIGHT, PRIOR_WEIGHT, SHIFT = 0.55, 0.16, -0.55  # in log odds
PAST_EVEN = 0.4  # what is left of log odds above 0: even the same words often state another fact


@dataclass(frozen=True)
class PairPosterior:
    """The guide's parameters."""

    relation: np.ndarray  # "relation.probs": pairs x relations
    links: np.ndarray  # "links.probs": relations x candidate links x states
    marginals: np.ndarray  # candidate links x states
    evidence: float  # the Bethe approximation to the log of the density, with the links and relations summed out
    surrogate: torch.Tensor  # has the evidence's gradient


@dataclass(frozen=True)
class Links:
    """Symmetric tables over all sentences, and the rates that were learned."""

    shared: sparse.csr_array  # the calibrated probability that two sentences share a fact
    whole: sparse.csr_array  # that each retells the whole of the other
    rates: dict[str, Any]


def fit_pair(pairs: Pairs, factors: LinkFactors) -> PairPosterior:
    """Return the posterior of the links by loopy belief propagation, run once for each relation."""
    matches, pair = pairs.matches, pairs.pair.numpy()
    offsets = matches.offer_match.numpy().searchsorted(np.arange(len(matches.uses) + 1))
    graph = matches.sentence_offsets.numpy(), offsets, matches.offer_link.numpy(), matches.offer_share.numpy()
    own, given = _array(factors.own), zip(_array(factors.links), _array(factors.taken), strict=True)
    evidence, gains, beliefs = map(np.array, zip(*(propagate(*each, own, *graph) for each in given), strict=True))
    joint = _array(factors.pairs).T + np.column_stack([np.bincount(pair, each, pairs.size) for each in evidence])
    joint[np.isnan(joint)] = -np.inf
    if not np.isfinite(joint.max(1)).all():
        raise StoryError("the story rules out every relation, or every state of a link")
    relation = special.softmax(joint, 1)
    weights = relation.T[:, pair, None] * beliefs
    parts = (factors.links, weights), (factors.pairs, relation.T), (factors.taken, np.nan_to_num(weights * gains))
    surrogate = factors.rest + sum((t.nan_to_num(neginf=0) * torch.from_numpy(w)).sum() for t, w in parts if t.grad_fn)
    total = special.logsumexp(joint, 1).sum() + factors.rest.item()
    return PairPosterior(relation, beliefs, weights.sum(0), float(total), surrogate)


def learn_rates(reader: StoryReader, pairs: Pairs) -> Values:
    """Return the MAP estimates of the continuous sites, by L-BFGS on the evidence in unconstrained coordinates."""
    maps = {name: biject_to(site["fn"].support) for name, site in reader.rates.items()}
    starts = {name: maps[name].inv(site["value"]) for name, site in reader.rates.items()}
    if not starts:
        return {}

    def unpack(point: torch.Tensor) -> tuple[Values, torch.Tensor]:
        parts = zip(starts.items(), point.split([start.numel() for start in starts.values()]), strict=True)
        free = {name: part.reshape(start.shape) for (name, start), part in parts}
        rates = {name: maps[name](value) for name, value in free.items()}
        return rates, torch.stack([maps[n].log_abs_det_jacobian(free[n], rates[n]).sum() for n in free]).sum()

    def loss(values: np.ndarray) -> tuple[float, np.ndarray]:
        point = torch.tensor(values, requires_grad=True)
        rates, volume = unpack(point)
        factors = reader.factors(pairs, rates)
        posterior = fit_pair(pairs, factors)
        # Each document takes a turn as the source, so the data count twice; the priors must too.
        twice = 2 * volume + factors.rest
        (slope,) = torch.autograd.grad(posterior.surrogate + twice, point)
        return -posterior.evidence - twice.item(), -slope.numpy()

    start = torch.cat([start.flatten() for start in starts.values()]).double().numpy()
    options = {"maxiter": LEARNING_STEPS, "maxfun": 2 * LEARNING_STEPS, "gtol": 0.3}
    found = optimize.minimize(loss, start, jac=True, method="L-BFGS-B", options=options)
    return unpack(torch.from_numpy(found.x))[0]


def fit_links(
    pieces: sparse.csr_array,
    offsets: np.ndarray,
    *,
    within: bool = False,
    story: Story = bundled,
    arguments: dict[str, Any] | None = None,
    texts: Sequence[str] = (),
    progress: Callable[[list[np.ndarray]], Iterable[np.ndarray]] = iter,
) -> Links:
    """Link the sentences of every two documents. The same input gives the same result.

    Document d owns rows offsets[d] to offsets[d + 1] of `pieces`. Each document of a pair takes a turn as the source
    and the two posteriors are averaged in log odds, so the documents' order does not matter. With `within`, the
    sentences of a single document are linked to one another. `progress` wraps the list of batches, as tqdm does.
    """
    settled, candidates = story.settle(arguments or {}), Candidates(pieces, offsets, texts, within)
    blocks, sample = candidates.blocks()
    found, rates = [np.empty((3, 0))], {}
    with isolated(0, threads=1):
        if len(sample) and (data := candidates.pairs(sample)).candidates:
            reader = StoryReader(partial(story.model, **arguments_of(story.model, settled)), data)
            if story.guide:
                guide = partial(story.guide, **arguments_of(story.guide, settled))
                check_guide(guide, data, reader.relations, reader.states)
            rates = learn_rates(reader, data)
            for batch in progress(candidates.batches(blocks)):
                data = candidates.pairs(batch)
                with torch.no_grad():
                    found.append(_one_way(data, reader.factors(data, rates), pieces.shape[0]))
    keys, odds, wholes = np.concatenate(found, axis=1)
    shared, whole = _both_ways(keys, odds, wholes, pieces.shape[0])
    return Links(shared, whole, {name: _array(v).round(4).tolist() for name, v in rates.items()})


def _one_way(pairs: Pairs, factors: LinkFactors, size: int) -> np.ndarray:
    """Return 3 x candidate links: a key for the two sentences, the log odds, and the probability of a whole."""
    posterior = fit_pair(pairs, factors)
    by_relation = factors.links.softmax(-1).nan_to_num().numpy()
    priors = np.einsum("cr,rcs->cs", posterior.relation[pairs.pair.numpy()], by_relation)
    odds = POSTERIOR_WEIGHT * _log_odds(posterior.marginals) + PRIOR_WEIGHT * _log_odds(priors) + SHIFT
    ends = np.sort([pairs.source.index.numpy(), pairs.retold.index.numpy()], axis=0)
    return np.stack([ends[0] * size + ends[1], odds, posterior.marginals[:, -1]])


def _both_ways(keys: np.ndarray, odds: np.ndarray, wholes: np.ndarray, size: int) -> list[sparse.csr_array]:
    """Each key is there twice, once for each direction."""
    forth, back = np.argsort(keys).reshape(-1, 2).T
    mean = (odds[forth] + odds[back]) / 2
    shared = special.expit(np.minimum(mean, PAST_EVEN * mean))
    forth, back, shared = (values[shared >= SMALLEST] for values in (forth, back, shared))
    places = np.divmod(keys[forth].astype(np.int64), size)
    whole = np.minimum(wholes[forth], wholes[back])
    halves = (sparse.csr_array((table, places), (size, size)) for table in (shared, whole))
    return [half + half.T for half in halves]


def _log_odds(probabilities: np.ndarray) -> np.ndarray:
    """Of any link against none, which is the first state."""
    return np.log(probabilities[:, 1:].sum(1).clip(1e-12) / probabilities[:, 0].clip(1e-12))


def _array(tensor: torch.Tensor) -> np.ndarray:
    return np.array(tensor.detach().numpy(), np.float64, order="C")
