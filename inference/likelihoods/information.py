"""How much a mixture's words say of its weights and tables, when their sources are unknown.

Expected counts treat every token as if its source had been seen. A token with responsibility r for a source has only
r² of that information about it, and shares it with the other sources. Both forms here are Gauss-Newton ones.
"""

from collections.abc import Iterator, Sequence
from functools import singledispatch

import numpy as np
import torch
from scipy import sparse
from torch import Tensor

from ...models import Data, Own
from ...models.core.mixture import Component, log_rising
from ..analysis.handlers import Trace
from ..svi.curvature import Operator, flat, precision_of, pullback
from ..sweep.protocol import TINY, fresh_draws
from ..sweep.sums import sum_by_index
from .additive_table import AdditiveTable, is_additive
from .base import EStep, LogLikelihoodTerms
from .mixture import MixtureEStep

_LEAST_RESPONSIBILITY = 2e-3  # below which a source is left out of an entry's row


def _entry_weights(probabilities: Tensor, data: Data, concentration: Tensor | None) -> tuple[Tensor, Tensor]:
    """Each entry's draws from the mixture, and its information on its log probability. Repeats add little."""
    values = data.counts.values
    if concentration is None:
        return values, values
    mass = concentration.detach()[data.counts.documents] * probabilities
    information = 1 + mass.square() * ((mass + 1).polygamma(1) - (mass + values).polygamma(1))
    return fresh_draws(mass, values), information.where(values > 0, 0)


@singledispatch
def separate_information(e_step: EStep, current: Trace) -> LogLikelihoodTerms:
    """Terms whose curvature at `current` is that of the log-likelihood, with the discrete variables summed out.

    By default they are the complete-data terms, which overstate it.
    """
    return e_step.terms


def has_joint_information(e_step: EStep) -> bool:
    """Whether `joint_information` applies. It would have to build an additive table."""
    return isinstance(e_step, MixtureEStep) and not any(map(is_additive, e_step.components))


@separate_information.register
def _of_mixture(e_step: MixtureEStep, current: Trace) -> LogLikelihoodTerms:
    """Of each weight and each table's cell with all others held fixed: a quadratic in their logs."""
    data, total = e_step.data, e_step.runtime.processes.sum
    documents, means = data.counts.documents, [mean for mean, _ in e_step.weights()]
    cells = [layout.cells(data.counts) for layout in e_step.layouts]
    tables = [table.factors(False, False)[0] for table in e_step.tables]
    joint = [mean[documents] * table[own] for mean, table, own in zip(means, tables, cells, strict=True)]
    probabilities = torch.stack([part.sum(1) for part in joint]).sum(0).clamp_min(TINY)
    draws, information = _entry_weights(probabilities, data, e_step.concentration)
    lengths, of_weights, of_tables = data.counts.sum_by_document(draws)[:, None], {}, {}
    moves, dependencies = e_step.plan.moves, e_step.plan.dependencies
    for index, table in enumerate(e_step.tables):
        shares = joint[index] / probabilities[:, None]
        seen, complete = information[:, None] * shares.square(), draws[:, None] * shares
        if moves(dependencies.weights[index]):
            sums = [sum_by_index(part, documents, data.size) for part in (seen, complete)]
            of_weights[index] = _share(*sums) * lengths * means[index]
        if table.site or table.local or not moves(dependencies.tables[index]):
            continue
        if isinstance(table, AdditiveTable):
            of_tables[index] = torch.div(*total([seen.sum(), complete.sum()]))
        else:
            sums = total([sum_by_index(part, cells[index], len(table.base)) for part in (seen, complete)])
            share, counts = table.layout.from_cells(_share(*sums)), table.site_counts()
            of_tables[index] = share * counts.sum(-1, keepdim=True) * table.layout.from_cells(table.base)

    def terms(trace: Trace) -> Iterator[tuple[bool, Tensor]]:
        for index, (now, then) in enumerate(zip(trace.words.fn.components, current.words.fn.components, strict=True)):
            if index in of_weights:
                change = _log(now.weights(data.size)) - _log(then.weights(data.size)).detach()
                yield True, -trace.words.scale * (of_weights[index] * change.square()).sum() / 2
            if index in of_tables and is_additive(now):
                yield False, of_tables[index] * e_step.tables[index].log_likelihood(now)
            elif index in of_tables:
                yield False, -(of_tables[index] * (_log(now.table) - _log(then.table).detach()).square()).sum() / 2

    return terms


def joint_information(trace: Trace, data: Data, leaves: list[Tensor]) -> Operator:
    """Of all weights and tables together: Sᵀ W S, where a row of S has the responsibilities for one entry."""
    mixture, counts = trace.words.fn, data.counts
    components: Sequence[Component] = mixture.components
    joint = [part.joint(counts).detach() for part in components]
    probabilities = torch.stack([part.sum(1) for part in joint]).sum(0).clamp_min(TINY)
    concentration = mixture.concentrations(data.size)
    draws, information = _entry_weights(probabilities, data, concentration)
    lengths, logs, columns, unseen = counts.sum_by_document(draws)[:, None], [], [], []
    for part, own in zip(components, joint, strict=True):
        shares = own / probabilities[:, None]
        inputs: list[tuple[Tensor, Tensor, int | None]] = [(part.weights(data.size), counts.documents, None)]
        if not isinstance(part, Own):
            inputs.append((part.by_cell(part.table), part.cells(counts), part.num_rows))
        for values, places, rows in (each for each in inputs if each[0].requires_grad):
            found = sum_by_index(draws[:, None] * shares, places, len(values))
            totals = lengths
            if rows is not None:
                totals = found.view(rows, -1, part.width).sum(1).repeat_interleave(data.num_words, 0)
            # The curvature belongs to the counts that are expected, and S has those that were found.
            expected = totals * values.detach()
            ratios = (expected / found.clamp_min(TINY)).clamp_max(1)
            scaled = shares * (information[:, None] * ratios[places]).sqrt()
            entry, source = (shares > _LEAST_RESPONSIBILITY).nonzero(as_tuple=True)
            at = entry.numpy(), (places[entry] * part.width + source).numpy()
            columns.append(sparse.csr_array((scaled[entry, source].numpy(), at), (len(shares), values.numel())))
            logs.append(_log(values))
            unseen.append((expected - found).clamp_min(0))
    of_bursts: Operator = torch.zeros_like
    if concentration is not None and concentration.requires_grad:
        of_bursts = precision_of(_log_bursts(probabilities, data, concentration), leaves)
    if not logs:
        return of_bursts
    matrix, outputs, diagonal = sparse.hstack(columns, format="csr"), flat(logs), flat(unseen)
    transposed, dual = matrix.T.tocsr(), torch.zeros_like(outputs, requires_grad=True)
    pulled = flat(torch.autograd.grad(outputs, leaves, dual, create_graph=True, materialize_grads=True))
    forward, backward = pullback(pulled, [dual]), pullback(outputs, leaves)

    def multiply(vectors: Tensor) -> Tensor:
        changes = forward(vectors)
        products = transposed @ (matrix @ np.ascontiguousarray(changes.numpy().T))
        return backward(torch.from_numpy(products).T + diagonal * changes) + of_bursts(vectors)

    return multiply


def _log_bursts(probabilities: Tensor, data: Data, concentration: Tensor) -> Tensor:
    words = log_rising(concentration[data.counts.documents] * probabilities, data.counts.values)
    return words.sum() - log_rising(concentration, data.lengths).sum()


def _share(seen: Tensor, complete: Tensor) -> Tensor:
    """Where few words were found, near the share of the whole."""
    return (seen + seen.sum() / complete.sum().clamp_min(TINY)) / (complete + 1)


def _log(tensor: Tensor) -> Tensor:
    return tensor.clamp_min(TINY).log()
