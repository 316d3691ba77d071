"""The closed-form half of inference, for the documents at hand: sweeps, and the expected counts that they leave."""

from typing import Any

import torch
from torch import Tensor
from torch.distributions import Beta

from ...models import Data, SparseDirichlet, Topics
from ...models.core.mixture import log_rising
from ..analysis.handlers import Parameters, base_of
from ..analysis.plan import Structure
from ..analysis.program import Trace
from ..runtime import Runtime
from ..sweep.numba_backend import make_sweeper
from ..sweep.torch_backend import Expected, Factors
from .dirichlet import Shares, Table, mean_log


def placeholder(fn: Any, like: Tensor) -> Tensor:
    """An even value for a linear site. Traces run at it, since its own effect on the mixture is known."""
    base = base_of(fn)
    shape = base.concentration.shape if isinstance(base, SparseDirichlet) else fn.shape()
    return like.new_full((), 0.5 if isinstance(base, Beta) else 1 / shape[-1]).expand(shape)


class Expectation:
    """`tables` from earlier batches are kept, but for those that belong to documents."""

    def __init__(
        self, structure: Structure, data: Data, trace: Trace, runtime: Runtime, tables: list[Table] | None = None
    ) -> None:
        self.structure, self.data, self.runtime = structure, data, runtime
        self.components = trace.mixture.components
        self.topical = [index for index, part in enumerate(self.components) if isinstance(part, Topics)]
        linear = structure.linear
        self.shares = {name: Shares(trace.model[name]) for name, link in linear.items() if link.factor_of}
        sites = {link.table_of: trace.model[name] for name, link in linear.items()}
        self.tables = [
            tables[index] if tables and not tables[index].local else Table(component, sites.get(index))
            for index, component in enumerate(self.components)
        ]
        # For each component, its (site, cells) factors. The last is the most specific.
        self.links: list[list[tuple[str, slice]]] = [[] for _ in self.components]
        for name in self.shares:
            for index, cell in linear[name].factor_of.items():
                self.links[index].append((name, slice(None) if cell is None else slice(cell, cell + 1)))
        for links in self.links:
            links.sort(key=lambda link: link[1] == slice(None))
        self.rests = [self._rest(trace, index) for index in range(len(self.components))]
        self.concentration = _detached(trace.mixture.concentrations(data.size))
        self.document_counts = [torch.zeros_like(rest) for rest in self.rests]

    def use(self, collapsed: bool) -> None:
        self.collapsed = collapsed
        self.sweeper = make_sweeper(self.data.counts, self.components, collapsed, self.runtime)

    def read(self, trace: Trace) -> None:
        """Take over all that Newton and gradient steps may have changed."""
        terms, moves = self.structure.terms, self.structure.moves
        for name, shares in self.shares.items():
            shares.read(trace.model[name])
        for index, (table, component) in enumerate(zip(self.tables, trace.mixture.components, strict=True)):
            if moves(terms.parents[table.site] if table.site else terms.tables[index]):
                table.read(component, trace.model[table.site] if table.site else None)
            if moves(terms.weights[index]):
                self.rests[index] = self._rest(trace, index)
        self.concentration = _detached(trace.mixture.concentrations(self.data.size))

    def sweep(
        self,
        *,
        learn: bool,
        score: bool = False,
        geometric_tables: bool = False,
        relaxation: float = 1,
        smoothing: float = 0,
    ) -> Expected:
        """Update the documents' sites, and if `learn`, the corpus's too; otherwise they do not hold these documents."""
        geometric = not self.collapsed
        factors = []
        for (weights, slopes), table in zip(self.weights(geometric, smoothing), self.tables, strict=True):
            learning = learn or table.local
            as_geometric = geometric if learning else geometric_tables
            factors.append(Factors(weights, slopes, *table.factors(as_geometric, learning and self.collapsed)))
        expected = self.sweeper.sweep(factors, self.concentration, relaxation, score)
        if score and self.concentration is not None:
            expected.log_likelihood.sub_(log_rising(self.concentration, self.data.lengths))
        self._absorb_documents(expected.document_counts)
        for table, counts in zip(self.tables, expected.table_counts, strict=True):
            if table.local:
                table.absorb(counts)
        if learn:
            self.absorb_tables(expected)
        return expected

    def absorb_tables(self, expected: Expected, scale: float = 1, rate: float = 1) -> None:
        """A natural-gradient step of size `rate`, for a batch that stands for `scale` times as many documents."""
        shared = [index for index, table in enumerate(self.tables) if not table.local]
        sums = self.runtime.processes.sum([expected.table_counts[index] for index in shared])
        for index, counts in zip(shared, sums, strict=True):
            table = self.tables[index]
            table.absorb(counts if scale == rate == 1 else table.counts.lerp(counts * scale, rate))

    def weights(self, geometric: bool = False, smoothing: float = 0) -> list[tuple[Tensor, Tensor]]:
        """Each component's weights, as means or as exp E[log], with their slopes for a collapsed step."""
        cells = {name: shares.concentration().add_(smoothing) for name, shares in self.shares.items()}
        totals = {name: (each @ each.new_ones(each.shape[1]))[:, None] for name, each in cells.items()}
        found = []
        for rest, links in zip(self.rests, self.links, strict=True):
            if geometric or not links:
                for name, used in links:
                    rest = rest * mean_log(cells[name][:, used], totals[name]).exp()
                found.append((rest, torch.zeros_like(rest)))
                continue
            *outer, (name, used) = links
            scale = 1 / totals[name]
            for other, its in outer:
                scale = scale * cells[other][:, its] / totals[other]
            slopes, leaf = rest * scale, cells[name][:, used]
            found.append((slopes * leaf, slopes if leaf.shape == rest.shape else torch.zeros_like(rest)))
        return found

    def concentrations(self) -> dict[str, Tensor]:
        """The posterior of each linear site."""
        tables = {table.site: table.concentration() for table in self.tables if table.site}
        return tables | {name: shares.concentration() for name, shares in self.shares.items()}

    def store(self, parameters: Parameters) -> None:
        """Write the posteriors into the guide's parameters."""
        for name, concentration in self.concentrations().items():
            names = self.structure.closed_form[name]
            for parameter, value in zip(names, concentration.unbind(-1) if names[1:] else [concentration], strict=True):
                parameters.assign(parameter, value.contiguous())

    def load(self, parameters: Parameters, *, documents: bool) -> None:
        """The inverse of `store`, for the corpus's sites and perhaps the documents'."""
        for table in self.tables:
            if table.site and (documents or not table.local):
                stored = parameters[self.structure.closed_form[table.site][0]].detach()
                table.absorb(table.layout.by_cell(stored).contiguous() - table.base)
        for name, shares in self.shares.items() if documents else ():
            values = [parameters[parameter].detach() for parameter in self.structure.closed_form[name]]
            shares.counts = (torch.stack(values, -1) if values[1:] else values[0]) - shares.prior

    def _absorb_documents(self, document_counts: list[Tensor]) -> None:
        self.document_counts = document_counts
        for name, shares in self.shares.items():
            uses = [(document_counts[index], cell) for index, cell in self.structure.linear[name].factor_of.items()]
            if len(uses) == 1 and uses[0][1] is None:
                shares.counts = uses[0][0]
                continue
            shares.counts = torch.zeros_like(shares.counts)
            for counts, cell in uses:
                if cell is None:
                    shares.counts += counts
                else:
                    shares.counts[:, cell] += counts @ counts.new_ones(counts.shape[1])

    def _rest(self, trace: Trace, index: int) -> Tensor:
        """What remains of a component's weights when the linear sites' placeholders are divided out."""
        weights = trace.mixture.components[index].weights(self.data.size).detach()
        for name, _ in self.links[index]:
            weights = weights * self.shares[name].prior.shape[1]
        return weights.contiguous()


def _detached(tensor: Tensor | None) -> Tensor | None:
    return None if tensor is None else tensor.detach().contiguous()
