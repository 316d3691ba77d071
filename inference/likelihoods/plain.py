"""Any other distribution of documents' words: no E-step, and its own `log_prob` in the ELBO."""

from collections.abc import Callable, Iterator
from typing import Any, Self

import torch
from torch import Tensor
from torch.distributions import MixtureSameFamily, Multinomial, Poisson, constraints

from ...models import Data, Topics, WordMixture
from ..analysis.contract import Unsupported, check_learned
from ..analysis.handlers import Trace, base_of
from ..analysis.plan import Plan
from ..analysis.probe import Probe
from ..internals import tensors_in
from ..runtime import Runtime
from ..sweep.protocol import TINY
from .base import EStep, Likelihood, Sweep
from .mixture import MixtureLikelihood

_SHARE_ITERATIONS = 30


class PlainEStep(EStep):
    def __init__(self, plan: Plan, data: Data, trace: Trace, runtime: Runtime, earlier: Self | None) -> None:
        super().__init__(plan, data, trace, runtime, earlier)
        self._trace = trace

    def read(self, trace: Trace) -> None:
        self._trace = trace

    def sweep(self, settings: Sweep) -> Tensor:
        if not settings.score:
            return self.data.full(self.data.size, 0)
        return self._trace.words.log_prob().detach() * (self.data.size / self.data.plate_size)

    def terms(self, trace: Trace) -> Iterator[tuple[bool, Tensor]]:
        yield True, trace.words.log_prob().sum()

    def topic_use(self) -> tuple[Tensor, Tensor]:
        weights = topic_shares(self._trace, self.data).detach()
        return weights, weights * self.data.lengths[:, None]


class PlainLikelihood(Likelihood):
    e_step, has_e_step = PlainEStep, False

    @staticmethod
    def check(probe: Probe) -> None:
        check_learned(probe.learned, None, probe.data, probe.leaves)
        raise Unsupported(f"is a {type(probe.words.base).__name__}, and no WordMixture")

    @staticmethod
    def inputs(fn: Any, data: Data) -> tuple[list[Tensor | None], list[Tensor]]:
        if isinstance(fn, WordMixture):
            weights, tables = MixtureLikelihood.inputs(fn, data)
            return [*weights, *tables], []
        return [*tensors_in(fn)], []

    @staticmethod
    def predict(fn: Any, data: Data) -> Tensor:
        if isinstance(fn, WordMixture):
            return fn.next_word_probabilities(data.counts)
        return next_word_probabilities(fn, data, lambda fn, counts: fn.log_prob(counts))


def next_word_probabilities(fn: Any, data: Data, log_prob: Callable[[Any, Tensor], Tensor]) -> Tensor:
    """Return, for each non-zero count, the probability that its document's next token is that word.

    Under any distribution P of counts x it is proportional to (x_w + 1) P(x + e_w) / P(x). That lets a word that was
    seen be likelier again, as under a Dirichlet-multinomial or a negative binomial. `log_prob(fn, x)` gives log P.
    """
    counts, dense = data.counts, data.counts.dense
    is_mixture = isinstance(fn, MixtureSameFamily)
    base = base_of(fn.component_distribution if is_mixture else fn)
    if base.event_shape and not isinstance(base, Multinomial):
        return _by_whole_documents(fn, data, log_prob)
    seen = dense[:, None] if is_mixture else dense
    if isinstance(base, Multinomial | Poisson) or base.support is not constraints.nonnegative_integer:
        rates = base.probs if isinstance(base, Multinomial) else base.mean
    else:
        rates = (seen + 1) * (base.log_prob(seen + 1) - base.log_prob(seen)).exp()
    rates = rates.expand(torch.broadcast_shapes(rates.shape, seen.shape))
    rates = rates.movedim(1, 0) if is_mixture else rates
    return (rates / rates.sum(-1, keepdim=True))[..., counts.documents, counts.words]


def _by_whole_documents(fn: Any, data: Data, log_prob: Callable[[Any, Tensor], Tensor]) -> Tensor:
    """Add one word to every document at a time. Given its length, a document's ratios sum to that length plus 1."""
    counts, dense = data.counts, data.counts.dense
    before = log_prob(fn, dense)
    ranks = torch.arange(counts.num_entries, device=data.device) - counts.offsets[counts.documents]
    ratios = before.new_zeros(*before.shape[:-1], counts.num_entries)
    for rank in ranks.unique():
        places = counts.documents[ranks == rank], counts.words[ranks == rank]
        after = log_prob(fn, dense.index_put(places, dense[places] + 1))
        ratios[..., ranks == rank] = (after - before)[..., places[0]].exp()
    return ratios * (counts.values + 1) / (counts.lengths + 1)[counts.documents]


def topic_shares(trace: Trace, data: Data) -> Tensor:
    """Return documents x topics: as the model returns them, as its mixture has them, or as its one site of that kind.

    For a story that has none of these, they are the shares of its topics under which each document is likeliest.
    """
    learned, counts = trace.learned, data.counts
    if learned.document_topics is not None:
        return learned.document_topics
    if learned.topic_words is None:
        return data.full((data.size, 0), 0)
    if topical := [part for part in getattr(trace.words.fn, "components", ()) if isinstance(part, Topics)]:
        return torch.cat([part.weights(data.size) for part in topical], 1)
    shape = data.size, len(learned.topic_words)
    found = [site.value for site in trace.model.values() if site.local and site.base.support is constraints.simplex]
    if len(found := [value for value in found if value.shape == shape]) == 1:
        return found[0]
    shares, drawn = data.full(shape, 1 / shape[1]).T, learned.topic_words.detach()[:, counts.words]
    for _ in range(_SHARE_ITERATIONS):  # EM
        joint = shares[:, counts.documents] * drawn
        shares = counts.sum_by_document(joint * (counts.values / joint.sum(0).clamp_min(TINY))) + 1e-6
        shares = shares / shares.sum(0)
    return shares.T
