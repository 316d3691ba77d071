"""The E-step of a `WordMixture`: sweeps over the counts, and the expected counts that they leave."""

from collections.abc import Iterator
from typing import Any, Self

import torch
from torch import Tensor

from ...models import Data, Topics, WordMixture
from ...models.core.mixture import log_rising
from ..analysis.conjugacy import concentration_of
from ..analysis.handlers import Trace, part_of
from ..analysis.plan import Plan
from ..runtime import Runtime
from ..svi.dirichlet import mean_log
from ..sweep import make_sweeper
from ..sweep.protocol import TINY, Factors
from .additive_table import AdditiveTable, is_additive
from .base import EStep, Likelihood, Sweep
from .mixture_analysis import check_mixture, find_conjugate
from .statistics import Shares, WordTable


class MixtureEStep(EStep):
    """Expected counts of each token's source, by document and by word."""

    def __init__(self, plan: Plan, data: Data, trace: Trace, runtime: Runtime, earlier: Self | None) -> None:
        super().__init__(plan, data, trace, runtime, earlier)
        self.components = trace.words.fn.components
        self.topical = [index for index, part in enumerate(self.components) if isinstance(part, Topics)]
        conjugate = plan.conjugate
        self.shares = {name: Shares(trace.model[name]) for name, link in conjugate.items() if link.factor_of}
        sites = {link.table_of: trace.model[name] for name, link in conjugate.items()}
        for index, component in enumerate(self.components):
            kept = earlier.tables[index] if earlier and not earlier.tables[index].local else None
            if is_additive(component):
                kept = AdditiveTable(component, data.counts, kept)
            self.tables.append(kept or WordTable(component, sites.get(index)))
        # What a sweep is to take each component for.
        self.layouts = [t.layout if is_additive(c) else c for t, c in zip(self.tables, self.components, strict=True)]
        # For each component, its (site, cells) factors. The last is the most specific.
        self.links: list[list[tuple[str, slice]]] = [[] for _ in self.components]
        for name in self.shares:
            for index, cell in conjugate[name].factor_of.items():
                self.links[index].append((name, slice(None) if cell is None else slice(cell, cell + 1)))
        for links in self.links:
            links.sort(key=lambda link: link[1] == slice(None))
        self.rests = [self._rest(trace, index) for index in range(len(self.components))]
        concentration = trace.words.fn.concentrations(data.size)
        self.concentration = None if concentration is None else data.full(data.size, 0).copy_(concentration.detach())
        self.document_counts = [torch.zeros_like(rest) for rest in self.rests]

    def set_collapsed(self, collapsed: bool) -> None:
        self.collapsed = collapsed
        self.sweeper = make_sweeper(self.data.counts, self.layouts, collapsed, self.runtime)

    def read(self, trace: Trace) -> None:
        dependencies, moves = self.plan.dependencies, self.plan.moves
        for name, shares in self.shares.items():
            shares.prior = concentration_of(trace.model[name].base).detach()
        for index, (table, component) in enumerate(zip(self.tables, trace.words.fn.components, strict=True)):
            if moves(dependencies.parents[table.site] if table.site else dependencies.tables[index]):
                table.read(component, trace.model[table.site] if table.site else None)
            if moves(dependencies.weights[index]):
                self.rests[index] = self._rest(trace, index)
        if self.concentration is not None:
            self.concentration.copy_(trace.words.fn.concentrations(self.data.size).detach())

    def sweep(self, settings: Sweep) -> Tensor:
        geometric, factors = not self.collapsed, []
        for weights, table in zip(self.weights(geometric), self.tables, strict=True):
            learning = settings.learn or table.local
            as_geometric = geometric if learning else settings.geometric_tables
            factors.append(Factors(*weights, *table.factors(as_geometric, learning and self.collapsed)))
        self.document_counts, self.swept, scores = self.sweeper.sweep(factors, self.concentration, settings)
        if settings.score and self.concentration is not None:
            scores.sub_(log_rising(self.concentration, self.data.lengths))
        self._count_shares()
        for table, counts in zip(self.tables, self.swept, strict=True):
            if table.local:
                table.set_counts(counts)
        if settings.learn:
            self.update_statistics(1, 1)
        return scores

    def weights(self, geometric: bool = False) -> list[tuple[Tensor, Tensor]]:
        """Return each component's weights, as means or as exp E[log], with their slopes for a collapsed step."""
        cells = {name: shares.concentration() for name, shares in self.shares.items()}
        totals = {name: each.sum(1, keepdim=True) for name, each in cells.items()}
        found = []
        for rest, links in zip(self.rests, self.links, strict=True):
            if geometric or not links:
                for name, used in links:
                    rest = rest * mean_log(cells[name][:, used], totals[name]).exp()
                found.append((rest, torch.zeros_like(rest)))
                continue
            *outer, (name, used) = links
            divisor = totals[name]
            for other, its in outer:
                divisor = divisor * totals[other] / cells[other][:, its]
            slopes, leaf = rest / divisor, cells[name][:, used]
            found.append((slopes * leaf, slopes if leaf.shape == rest.shape else torch.zeros_like(rest)))
        return found

    def terms(self, trace: Trace) -> Iterator[tuple[bool, Tensor]]:
        return mixture_terms(trace.words.fn, self, self.document_counts, trace.words.scale)

    def topic_use(self) -> tuple[Tensor, Tensor]:
        none, means = self.data.full((self.data.size, 0), 0), [mean for mean, _ in self.weights()]
        weights, counts = ([none, *(parts[index] for index in self.topical)] for parts in (means, self.document_counts))
        return torch.cat(weights, 1), torch.cat(counts, 1)

    def state(self, *, documents: bool) -> dict[str, Tensor]:
        state = super().state(documents=documents)
        if documents:
            state |= {f"documents/{index}": counts for index, counts in enumerate(self.document_counts)}
            state |= {f"memory/{name}": part for name, part in self.sweeper.responsibilities.state().items()}
        return state

    def restore(self, state: dict[str, Tensor]) -> None:
        super().restore(state)
        for index, counts in part_of(state, "documents").items():
            self.document_counts[int(index)] = counts
        self.sweeper.responsibilities.restore(part_of(state, "memory"))

    def _count_shares(self) -> None:
        """Give each document's conjugate sites the counts of the components that they are a factor of."""
        for name, shares in self.shares.items():
            uses = [(self.document_counts[index], cell) for index, cell in self.plan.conjugate[name].factor_of.items()]
            if len(uses) == 1 and uses[0][1] is None:
                shares.counts.copy_(uses[0][0])
            elif [cell for _, cell in uses] == [*range(shares.counts.shape[1])]:  # as for dTM-SAGE's λ
                torch.stack([c.sum(1) if c.shape[1] > 1 else c[:, 0] for c, _ in uses], 1, out=shares.counts)
            else:
                shares.counts.zero_()
                for counts, cell in uses:
                    shares.counts.add_(counts) if cell is None else shares.counts[:, cell].add_(counts.sum(1))

    def _rest(self, trace: Trace, index: int) -> Tensor:
        """What remains of a component's weights when the conjugate sites' placeholders are divided out."""
        weights = trace.words.fn.components[index].weights(self.data.size).detach()
        for name, _ in self.links[index]:
            weights = weights * self.shares[name].prior.shape[1]
        return weights.contiguous()


def mixture_terms(
    mixture: WordMixture, e_step: EStep, by_document: list[Tensor], scale: Tensor | float, classes: Tensor | int = 1
) -> Iterator[tuple[bool, Tensor]]:
    """Yield the terms of a mixture's expected complete-data log-likelihood that require a gradient.

    Args:
        by_document: each component's expected counts, [classes x] documents x width.
        scale: the number of documents that each one of the batch stands for.
        classes: the responsibilities of a latent class, classes x documents.
    """
    data = e_step.data
    for component, counts, table in zip(mixture.components, by_document, e_step.tables, strict=True):
        if any(getattr(getattr(component, name, None), "requires_grad", False) for name in ("weight", "mix")):
            yield True, scale * (counts * component.weights(data.size).clamp_min(TINY).log()).sum()
        if component.table.requires_grad:
            yield table.local, table.log_likelihood(component) * (scale if table.local else 1)
    concentration = mixture.concentrations(data.size)
    if concentration is not None and concentration.requires_grad:
        draws = sum(counts.sum(-1) for counts in by_document)
        yield True, scale * (draws * concentration.log() - classes * log_rising(concentration, data.lengths)).sum()


class MixtureLikelihood(Likelihood):
    """The analysis of a `WordMixture`."""

    e_step = MixtureEStep
    check, find_conjugate = staticmethod(check_mixture), staticmethod(find_conjugate)

    @staticmethod
    def inputs(fn: Any, data: Data) -> tuple[list[Tensor | None], list[Tensor]]:
        weights = [part.weights(data.size) for part in fn.components]
        return [*weights, fn.concentrations(data.size)], [part.table for part in fn.components]

    @staticmethod
    def takes_additive(fn: Any) -> bool:
        return any(map(is_additive, fn.components))

    @staticmethod
    def predict(fn: Any, data: Data) -> Tensor:
        return fn.next_word_probabilities(data.counts)
