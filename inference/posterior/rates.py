"""The posterior of each word's rate in each group, which a comparison shows beside its counts.

A group's rate is the story's expected rate in its documents. Where the story reads side data, the effect of the
groups' different side data is taken out by standardization (the g-formula; Robins 1986). The log rate's variance has
three parts: a Laplace approximation in each word's own parameters; Dirichlet noise for the other word distributions;
and the variation of the documents' mixtures, as the Bayesian bootstrap gives it.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import reduce

import numpy as np
import torch
from torch import Tensor
from torch.distributions import constraints

from ...models import AspectChain, Data, Own, WordMixture
from ...models.core.mixture import Component
from ..analysis.additive import Additive
from ..analysis.handlers import Trace
from ..data import Batcher
from ..likelihoods.chain import expect
from ..likelihoods.classes import ClassEStep, class_terms, sparse_mixture
from ..likelihoods.plain import topic_shares
from ..svi.curvature import Factor, Operator, flat, signs, unflat
from ..sweep.protocol import TINY
from ..sweep.sums import sum_by_index
from .joint import LogJoint, Values

SAMPLE = 4096  # documents, which stand for a corpus that is not fitted whole
_STANDARD = 256  # documents, whose side data every group is given


@dataclass(frozen=True)
class _Source:
    """Some of the word distributions that documents mix."""

    weights: Tensor  # classes x documents x width, with one class where there are none
    rows: Tensor  # classes x documents: into `table`
    table: Tensor  # rows x width x words

    def by_group(self, data: Data, sizes: Tensor) -> Tensor:
        """Return each group's expected tokens, given its documents' `sizes`: groups x classes x rows x width."""
        classes, rows = len(self.weights), len(self.table)
        cells = (data.groups * classes + torch.arange(classes, device=data.device)[:, None]) * rows + self.rows
        tokens = (self.weights * sizes[:, None]).flatten(0, 1)
        sums = sum_by_index(tokens, cells.flatten(), data.num_groups * classes * rows)
        return sums.unflatten(0, (data.num_groups, classes, rows))


def stratified_sample(group_ids: np.ndarray, size: int) -> np.ndarray:
    """Return about `size` documents, as evenly from all groups as they allow."""
    order = np.random.default_rng(0).permutation(len(group_ids))
    by_group = np.argsort(group_ids[order], kind="stable")
    ranks = np.arange(len(order)) - group_ids[order][by_group].searchsorted(group_ids[order][by_group])
    return np.sort(order[by_group[np.argsort(ranks, kind="stable")[:size]]])


def group_rates(joint: LogJoint, batcher: Batcher) -> dict[str, Tensor]:
    """Return the fields of `Distributions` that hold the rates. `joint` has the corpus, or a stratified sample."""
    data, plan, e_step = joint.engine.data, joint.engine.plan, joint.engine.e_step
    counts, group_ids = batcher.training.counts, batcher.training.group_ids
    sizes = torch.from_numpy(np.bincount(group_ids, counts.sum(axis=1), data.num_groups)).to(data.frequencies)
    fed = set[str]().union(*plan.dependencies.tables or plan.dependencies.weights) - plan.conjugate.keys()
    over_words = [
        name
        for name, site in joint.sites.items()
        if name in fed and not site.local and site.value.shape[-1:] == (data.num_words,)
        if site.unbounded or site.base.support is constraints.simplex
    ]
    leaves = {name: x.requires_grad_() for name, x in joint.centre(over_words).items()}
    trace = joint.trace(leaves) if leaves else joint.at_means
    sources = _sources(trace, data, e_step.responsibilities if isinstance(e_step, ClassEStep) else None)
    rates = standardized = _rates(sources, data)
    found = {"log_rates": rates.log(), "group_sizes": sizes}
    if plan.side_data:
        standardized, as_observed = _standardize(joint, leaves, batcher)
        found["side_effects"] = as_observed.log() - standardized.log()
        found["log_rates"] = found["log_rates"] - found["side_effects"]
    variances = sum(_sampling_variances(source, trace, data, rates.detach(), sizes) for source in sources)
    if standardized.requires_grad:
        variances = variances + _parameter_variances(joint, leaves, trace, standardized, sizes / sizes.sum())
    return found | {"log_rate_variances": torch.as_tensor(variances)}


def _sources(trace: Trace, data: Data, classes: Tensor | None) -> list[_Source]:
    """Return what the documents' words come from, but for their own distributions. `classes` are responsibilities."""
    fn, learned = trace.words.fn, trace.learned
    if isinstance(fn, AspectChain):
        text = fn.sentences
        tokens = expect(fn).chances * text.on_device(text.token_offsets).diff()[:, None]
        shares = tokens.new_zeros(data.size, tokens.shape[1]).index_add(0, text.on_device(text.documents), tokens)
        shares = shares / shares.sum(1, keepdim=True).clamp_min(TINY)
        return [_Source(shares[None], fn.rows()[None], fn.words.reshape(-1, *fn.words.shape[-2:]))]
    if isinstance(mixture := sparse_mixture(fn) if classes is not None else fn, WordMixture):
        return [_source(part, data, classes) for part in mixture.components if not isinstance(part, Own)]
    if isinstance(learned.group_words, Tensor):
        return [_Source(data.full((1, data.size, 1), 1), data.groups[None], learned.group_words[:, None])]
    assert learned.topic_words is not None  # BY_USE needs them
    weights = topic_shares(trace, data) if classes is None or len(classes) != len(learned.topic_words) else classes.T
    return [_Source(weights.detach()[None], torch.zeros_like(data.groups)[None], learned.topic_words[None])]


def _source(component: Component, data: Data, classes: Tensor | None) -> _Source:
    weights = (component.weights(data.size) * (1 if classes is None else classes[..., None])).detach()
    weights, table = weights.reshape(-1, *weights.shape[-2:]), component.table
    used, rows = component.rows(data.size).expand(weights.shape[:2]).unique(return_inverse=True)
    if isinstance(table, Additive):  # only the rows in use are built
        index = torch.unravel_index(used, table.shape[: len(component.index)])
        parts = (part[tuple(ids % size for ids, size in zip(index, part.shape, strict=False))] for part in table.parts)
        table = reduce(torch.add, parts).softmax(-1)
        return _Source(weights, rows, table.reshape(len(used), component.width, -1))
    table = table.reshape(component.num_rows, component.width, -1)
    return _Source(weights, rows, table if len(used) == len(table) else table[used])


def _rates(sources: list[_Source], data: Data) -> Tensor:
    """Return groups x words. A group without words gets even rates."""
    parts = [each.by_group(data, data.lengths).sum(1).flatten(1) @ each.table.flatten(0, 1) for each in sources]
    counts = torch.stack(parts).sum(0) + 1e-12
    return counts / counts.sum(1, keepdim=True)


def _standardize(joint: LogJoint, leaves: Values, batcher: Batcher) -> tuple[Tensor, Tensor]:
    """Return the groups' rates if all had the same side data, and with their own.

    Documents' latent sites are at their prior means, so that side data also counts where it acts through those.
    """
    program, group_ids = joint.engine.program, batcher.training.group_ids

    def rates(documents: np.ndarray, groups: np.ndarray, free: Values) -> Tensor:
        data = batcher.batch(documents, groups=groups)
        values = {name: x for name, x in joint.means.items() if not joint.sites[name].local} | joint.values(free)
        trace = program.replay(data, values, joint.parameters)
        has_classes = isinstance(joint.engine.e_step, ClassEStep)
        return _rates(_sources(trace, data, next(class_terms(trace)).softmax(0) if has_classes else None), data)

    own, size = stratified_sample(group_ids, SAMPLE), len(batcher.training.groups)
    standard = np.random.default_rng(0).permutation(len(group_ids))[: min(_STANDARD, max(16, SAMPLE // size))]
    everywhere = np.tile(standard, size), np.arange(size).repeat(len(standard))
    return rates(*everywhere, leaves), rates(own, group_ids[own], {})


def _sampling_variances(source: _Source, trace: Trace, data: Data, rates: Tensor, sizes: Tensor) -> Tensor:
    """Return what one source adds to the log rates' variances, by the documents' mixtures and by its own noise."""
    table, totals = source.table.detach(), sum_by_index(data.lengths, data.groups, data.num_groups)
    documents = data.lengths / totals.clamp_min(1)[data.groups]  # each one's weight in its group
    shares = source.by_group(data, documents)
    means = shares.sum(2)
    squares = replace(source, weights=(source.weights - means[data.groups].transpose(0, 1)).square())
    spreads, found = squares.by_group(data, documents.square()).sum(2), []
    for share, mean, spread, rate in zip(shares, means, spreads, rates, strict=True):
        words = torch.einsum("crk,rkv->ckv", share / mean.clamp_min(TINY)[:, None], table)
        found.append(spread.flatten() @ words.sub_(rate).square_().flatten(0, 1))
    variances = torch.stack(found)
    if not source.table.requires_grad:
        bursts = trace.words.fn.concentration if isinstance(trace.words.fn, WordMixture) else None
        bursts = torch.as_tensor(torch.inf if bursts is None else bursts).detach().mean()
        effective = data.lengths / (1 + (data.lengths - 1) / (bursts + 1))  # the design effect of bursts
        tokens = source.by_group(data, effective * (sizes / totals.clamp_min(1))[data.groups]).sum((0, 1))
        variances += (shares.sum(1).square() / (tokens + 1)).flatten(1) @ table.flatten(0, 1)
    return variances / rates / rates


def _parameter_variances(joint: LogJoint, leaves: Values, trace: Trace, rates: Tensor, shares: Tensor) -> Tensor:
    """Return the variances of the log rates by the delta method, without what all groups have in common.

    A word's rate depends on its own parameters alone, but for the normaliser. So one backward pass with random signs
    along the words gives the Jacobians of all words, as it gives the blocks of the Hessian.
    """
    inputs, data = list(leaves.values()), joint.engine.data
    objective = joint.curved_prior(leaves, trace) + sum(value for _, value in joint.engine.e_step.terms(trace))
    slopes = torch.autograd.grad(-objective, inputs, create_graph=True, materialize_grads=True)
    factor = Factor(_pullback(flat(slopes), inputs), inputs, data.num_words)
    usual = (shares @ rates).detach()  # as a weight it keeps the normaliser's part small
    contrasts = (rates.log() - shares @ rates.log()) @ (usual * signs((data.num_words,), usual.dtype, usual.device))
    variances = []
    for jacobian in _gradients(iter(contrasts), inputs):
        parts = unflat(jacobian * factor.inverse_times(jacobian), inputs)
        variances.append(torch.cat([part.reshape(-1, data.num_words) for part in parts]).sum(0).abs())
    return torch.stack(variances) / usual / usual / (1 - shares[:, None]).clamp_min(1e-6)


def _pullback(output: Tensor, inputs: list[Tensor]) -> Operator:
    """As `curvature.pullback`, a vector at a time: that one has torch import sympy, which every fit would wait for."""
    return lambda vectors: torch.stack(list(_gradients((output @ vector for vector in vectors), inputs)))


def _gradients(values: Iterator[Tensor], inputs: list[Tensor]) -> Iterator[Tensor]:
    for value in values:
        yield flat(torch.autograd.grad(value, inputs, retain_graph=True, materialize_grads=True))
