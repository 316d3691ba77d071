"""Any other distribution of documents' words: no E-step, and its own `log_prob` in the ELBO."""

from collections.abc import Iterator
from typing import Any, Self

import torch
from torch import Tensor
from torch.distributions import constraints

from ...models import BY_USE, Data, StoryError, Topics, WordMixture
from ..analysis.contract import Unsupported, check_learned
from ..analysis.handlers import Trace, base_of
from ..analysis.plan import Plan
from ..analysis.probe import Probe
from ..internals import tensors_in
from ..runtime import Runtime
from .base import EStep, Likelihood, Sweep
from .mixture import MixtureLikelihood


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
        trace, size = self._trace, self.data.size
        weights = _mixtures(trace.model, trace.learned, trace.words)
        if weights is None:
            topics = 0 if trace.learned.topic_words is None else len(trace.learned.topic_words)
            weights = self.data.full((size, topics), 1 / max(topics, 1))
        return weights.detach(), weights.detach() * self.data.lengths[:, None]


class PlainLikelihood(Likelihood):
    e_step, has_e_step = PlainEStep, False

    @staticmethod
    def check(probe: Probe) -> None:
        learned, words = probe.learned, probe.words
        topics = getattr(learned, "topic_words", None)
        check_learned(learned, len(topics) if isinstance(topics, Tensor) else 0, probe.data, probe.leaves)
        if BY_USE in (learned.group_words, learned.background) and _mixtures(probe.sites, learned, words) is None:
            raise StoryError("BY_USE needs the documents' mixtures; return them as Learned(document_topics=...)")
        raise Unsupported(f"is a {type(words.base).__name__}, and no WordMixture")

    @staticmethod
    def inputs(fn: Any, data: Data) -> tuple[list[Tensor | None], list[Tensor]]:
        if isinstance(fn, WordMixture):
            weights, tables = MixtureLikelihood.inputs(fn, data)
            return [*weights, *tables], []
        return [*tensors_in(fn)], []

    @staticmethod
    def predict(fn: Any, data: Data) -> Tensor:
        if isinstance(fn, WordMixture):
            return MixtureLikelihood.predict(fn, data)
        rates = getattr(base_of(fn), "probs", None) if base_of(fn).event_shape else None
        rates = (fn.mean if rates is None else rates).expand(data.counts.shape)
        return (rates / rates.sum(1, keepdim=True))[data.counts.documents, data.counts.words]


def _mixtures(sites: dict[str, Any], learned: Any, words: Any) -> Tensor | None:
    """Documents x topics: as the model returns them, as its mixture has them, or its one site of that kind."""
    size = len(words.value)
    if learned.document_topics is not None or learned.topic_words is None:
        return learned.document_topics
    if topical := [part for part in getattr(words.fn, "components", ()) if isinstance(part, Topics)]:
        return torch.cat([part.weights(size) for part in topical], 1)
    found = [site.value for site in sites.values() if site.local and site.base.support is constraints.simplex]
    found = [value for value in found if value.shape == (size, len(learned.topic_words))]
    return found[0] if len(found) == 1 else None
