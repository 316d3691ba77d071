"""A latent class for each document: an enumerated discrete site, or a `MixtureSameFamily` of the counts.

The E-step gives each document its responsibilities, the exact posterior over its class. Under a `WordMixture` or a
Multinomial it touches only the non-zero counts; any other distribution is scored by its own `log_prob`.
"""

from collections.abc import Iterator
from functools import reduce
from typing import Any, Self

import torch
from torch import Tensor
from torch.distributions import Beta, MixtureSameFamily, Multinomial

from ...models import AspectChain, Data, Own, Rows, StoryError, Topics, WordMixture
from ...models.core.mixture import Component, log_rising, take_rows
from ..analysis.conjugacy import Conjugate, may_be_conjugate
from ..analysis.contract import check_learned
from ..analysis.handlers import Trace, part_of
from ..analysis.plan import Plan
from ..analysis.probe import Probe
from ..internals import tensors_in, unexpanded_probs
from ..runtime import Runtime
from ..sweep.protocol import TINY, fresh_draws
from ..sweep.sums import sum_by_index
from .base import EStep, Likelihood, Sweep
from .mixture import MixtureLikelihood, mixture_terms
from .mixture_analysis import check_components, check_observation
from .plain import next_word_probabilities, topic_shares
from .statistics import WordTable


def sparse_mixture(fn: Any) -> WordMixture | None:
    """Return the words' distribution given each class as a `WordMixture`, if its tables belong to the corpus."""
    if type(fn) is WordMixture:
        return None if any(isinstance(part, Own) or part.is_per_document for part in fn.components) else fn
    is_mixture = isinstance(fn, MixtureSameFamily)
    if not isinstance(each := fn.component_distribution if is_mixture else fn, Multinomial):
        return None
    probs = unexpanded_probs(each)
    probs = probs[(None,) * (3 - probs.dim())].transpose(0, int(is_mixture))  # classes x documents x words
    if probs.shape[1] > 1:
        return None
    return WordMixture(Rows(1, probs[:, 0], torch.arange(len(probs), device=probs.device)[:, None]))


def class_terms(trace: Trace) -> Iterator[Tensor]:
    """Yield the log densities that depend on the class, but for the words': each classes x documents, unscaled."""
    if isinstance(fn := trace.words.fn, MixtureSameFamily):
        yield fn.mixture_distribution.logits.T
    for site in trace.by_class.values():
        yield site.log_prob() / trace.words.scale


def word_terms(fn: Any, counts: Tensor) -> Tensor:
    """Return the log probability of each document's words given each class: classes x documents."""
    if isinstance(fn, MixtureSameFamily):
        return fn.component_distribution.log_prob(counts.unsqueeze(-2)).T
    return fn.log_prob(counts)


def class_log_joint(trace: Trace) -> Tensor:
    """Return log p(class, what depends on it) at the trace's values: classes x documents."""
    fn, counts = trace.words.fn, trace.words.value
    if (mixture := sparse_mixture(fn)) is None:
        return reduce(torch.add, class_terms(trace), word_terms(fn, counts))
    return reduce(torch.add, class_terms(trace), mixture.log_prob(counts) + _log_orderings(fn, counts))


def _log_orderings(fn: Any, counts: Any) -> Tensor | int:
    """A Multinomial scores counts, and a `WordMixture` one sequence of words."""
    if isinstance(fn, WordMixture):
        return 0
    return (counts.lengths + 1).lgamma() - counts.sum_by_document((counts.values + 1).lgamma())


class ClassEStep(EStep):
    """Responsibilities, and the expected counts of each token's source under them.

    A collapsed pass scores each document against conjugate word distributions from which its own counts are taken
    out. Otherwise its rare words would hold it in whichever class it began.
    """

    responsibilities: Tensor  # classes x documents

    def __init__(self, plan: Plan, data: Data, trace: Trace, runtime: Runtime, earlier: Self | None) -> None:
        super().__init__(plan, data, trace, runtime, earlier)
        self.mixture = sparse_mixture(trace.words.fn) if plan.dependencies.tables else None
        sites = {link.table_of: trace.model[name] for name, link in plan.conjugate.items()}
        fresh = (WordTable(part, sites.get(index)) for index, part in enumerate(self.components))
        self.tables = earlier.tables if earlier else [*fresh]
        self._by_document: list[Tensor] = []  # for each component: classes x documents x width
        self._by_entry: dict[int, Tensor] = {}  # for each conjugate table: classes x non-zero counts x width
        self.held = 0  # passes for which the responsibilities are still kept as they began
        self.read(trace)
        self._is_stale = True

    @property
    def components(self) -> tuple[Component, ...]:
        return self.mixture.components if self.mixture else ()

    def read(self, trace: Trace) -> None:
        self._trace, self._is_stale = trace, bool(self.plan.blocks)
        self.mixture = self.mixture and sparse_mixture(trace.words.fn)
        for table, component in zip(self.tables, self.components, strict=True):
            table.read(component, trace.model[table.site] if table.site else None)

    def sweep(self, settings: Sweep) -> Tensor:
        """Given the tables a pass is exact, so one that is not scored waits for an M-step."""
        if settings.score or self._is_stale:
            self._log_joint = self.assign(settings, self.responsibilities if self.held else None)
            self.held = max(self.held - 1, 0)
        if settings.learn:
            self.update_statistics(1, 1)
        return self._log_joint.logsumexp(0) if settings.score else self.data.full(self.data.size, 0)

    @torch.no_grad()
    def assign(self, settings: Sweep, responsibilities: Tensor | None = None) -> Tensor:
        """Make one pass, with the given responsibilities or its own. Returns the log joint, classes x documents."""
        counts, words, self._is_stale = self.data.counts, self._trace.words, False
        if not self.mixture:
            log_joint = reduce(torch.add, class_terms(self._trace), word_terms(words.fn, words.value))
            self.responsibilities = log_joint.softmax(0) if responsibilities is None else responsibilities
            return log_joint
        joints = [self._joint(index, settings) for index in range(len(self.tables))]
        probabilities = reduce(torch.add, (joint.sum(-1) for joint in joints)).clamp_min(TINY)
        scores, draws = self._score(probabilities)
        log_joint = reduce(torch.add, class_terms(self._trace), scores + _log_orderings(words.fn, counts))
        self.responsibilities = log_joint.softmax(0) if responsibilities is None else responsibilities
        factor = (self.responsibilities[:, counts.documents] * draws / probabilities)[..., None]
        self._by_document, self.swept = [], []
        for index, (component, table, joint) in enumerate(zip(self.components, self.tables, joints, strict=True)):
            expected, cells = joint * factor, component.cells(counts)
            self._by_document.append(counts.sum_by_document(expected.mT).mT)
            by_cell = expected.flatten(0, 1) if cells.dim() > 1 else expected.sum(0)
            self.swept.append(sum_by_index(by_cell, cells.flatten(), len(table.base)))
            if table.site and cells.dim() > 1:
                self._by_entry[index] = expected
        return log_joint

    def _joint(self, index: int, settings: Sweep) -> Tensor:
        """The probability of each non-zero count's word and source: [classes x] non-zero counts x width."""
        component, counts, size = self.components[index], self.data.counts, self.data.size
        leave_out = settings.learn and self.collapsed and index in self._by_entry
        geometric = not self.collapsed if settings.learn else settings.geometric_tables
        values, inverse_totals = self.tables[index].factors(geometric, leave_out)
        drawn, weights = take_rows(values, component.cells(counts)), component.weights(size)
        if leave_out:
            own, inverse_totals = self._by_entry[index], take_rows(inverse_totals, component.rows(size))
            drawn = drawn.addcmul(own, inverse_totals[:, counts.documents], value=-1).clamp_min_(TINY)
            weights = weights / (1 - counts.sum_by_document(own.mT).mT * inverse_totals).clamp_min(TINY)
        return drawn * weights.index_select(-2, counts.documents)

    def _score(self, probabilities: Tensor) -> tuple[Tensor, Tensor]:
        """Return each document's log-likelihood, and how many of each count's tokens are draws from the mixture."""
        assert self.mixture
        counts, concentration = self.data.counts, self.mixture.concentrations(self.data.size)
        if concentration is None:
            return counts.sum_by_document(counts.values * probabilities.log()), counts.values
        mass = concentration[..., counts.documents] * probabilities
        logs, draws = mass.log() * counts.values.sign(), counts.values.sign().expand_as(mass).clone()
        # Most words occur once, and need no gamma function. To find the others, a GPU would have to be waited for.
        repeated = (counts.values > 1).nonzero()[:, 0] if mass.is_cpu else slice(None)
        mass, values = mass[..., repeated], counts.values[repeated]
        logs[..., repeated] = log_rising(mass, values)
        draws[..., repeated] = fresh_draws(mass, values)
        return counts.sum_by_document(logs) - log_rising(concentration, counts.lengths), draws

    def terms(self, trace: Trace) -> Iterator[tuple[bool, Tensor]]:
        scale, weights = trace.words.scale, self.responsibilities
        mixture = self.mixture and sparse_mixture(trace.words.fn)
        for term in [*class_terms(trace), *([] if mixture else [word_terms(trace.words.fn, trace.words.value)])]:
            if term.requires_grad:
                yield True, scale * (weights * term.where(weights > 0, 0)).sum()
        if mixture:
            yield from mixture_terms(mixture, self, self._by_document, scale, weights)

    def topic_use(self) -> tuple[Tensor, Tensor]:
        """Without `Topics`, a story's topics are its classes."""
        trace, classes = self._trace, self.responsibilities
        topics = trace.learned.topic_words
        if topical := [part for part in getattr(trace.words.fn, "components", ()) if isinstance(part, Topics)]:
            weights = torch.cat([(classes[..., None] * part.weights(self.data.size)).sum(0) for part in topical], 1)
        elif topics is not None and len(topics) == len(classes) and trace.learned.document_topics is None:
            weights = classes.T
        else:
            weights = topic_shares(trace, self.data)
        return weights.detach(), weights.detach() * self.data.lengths[:, None]

    def set_posteriors(self, posteriors: dict[str, Tensor]) -> None:
        super().set_posteriors(posteriors)
        self._is_stale = True

    def state(self, *, documents: bool) -> dict[str, Tensor]:
        state = super().state(documents=documents)
        if documents:
            state |= {f"entries/{index}": counts for index, counts in self._by_entry.items()}
            state |= {f"swept/{index}": counts for index, counts in enumerate(self.swept)}
            state |= {f"documents/{index}": counts for index, counts in enumerate(self._by_document)}
            state |= {"classes": self.responsibilities, "held": torch.tensor(self.held, device="cpu")}
        return state

    def restore(self, state: dict[str, Tensor]) -> None:
        super().restore(state)
        if "classes" in state:
            indexes, self.responsibilities, self.held = range(len(self.tables)), state["classes"], int(state["held"])
            self._by_entry = {int(index): counts for index, counts in part_of(state, "entries").items()}
            self.swept, self._by_document = ([state[f"{key}/{i}"] for i in indexes] for key in ("swept", "documents"))


class ClassLikelihood(Likelihood):
    """The analysis of a story with a latent class."""

    e_step = ClassEStep

    @staticmethod
    def check(probe: Probe) -> None:
        words = probe.words
        is_mixture = isinstance(words.fn, MixtureSameFamily)
        if isinstance(words.fn, AspectChain) or (is_mixture and probe.latent_class):
            raise StoryError(f"the site '{words.name}' has classes of its own; remove the site '{probe.latent_class}'")
        check_observation(probe)
        if isinstance(words.fn, WordMixture):
            check_components(probe)
        check_learned(probe.learned, None, probe.data, probe.leaves)

    @staticmethod
    def inputs(fn: Any, data: Data) -> tuple[list[Tensor | None], list[Tensor]]:
        if (mixture := sparse_mixture(fn)) is None:
            return [*tensors_in(fn)], []
        weights, tables = MixtureLikelihood.inputs(mixture, data)
        return [*weights, *tensors_in(getattr(fn, "mixture_distribution", None))], tables

    @staticmethod
    def find_conjugate(probe: Probe) -> dict[str, Conjugate]:
        """The Dirichlet sites that are a component's word distributions."""
        found, dependencies = dict[str, Conjugate](), probe.dependencies
        for index, (table, sources) in enumerate(zip(probe.tables, dependencies.tables, strict=True)):
            for name in sources & probe.values.keys():
                site, uses = probe.sites[name], sum(name in t for t in [*dependencies.weights, *dependencies.tables])
                is_table = table.shape == site.value.shape and torch.allclose(table, site.value, atol=0)
                if is_table and len(sources) == uses == 1 and not isinstance(site.base, Beta):
                    found |= {name: Conjugate(index, {})} if may_be_conjugate(probe, name) else {}
        return found

    @staticmethod
    def predict(fn: Any, data: Data) -> Tensor:
        """Given each class: classes x non-zero counts."""
        if isinstance(mixture := sparse_mixture(fn) or fn, WordMixture):
            return mixture.next_word_probabilities(data.counts)
        return next_word_probabilities(fn, data, word_terms)
