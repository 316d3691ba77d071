"""M-steps in closed form for the blocks of dTM-SAGE, which need neither autograd nor a trace of the story.

A block is recognised by its form, in a trace at far-flung parameters. Any edit that changes the form falls back to
`blocks.BlockOptimizer`, which the tests also take as the reference.
"""

import copy
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import cast

import torch
from torch import Tensor
from torch.distributions import Dirichlet, Exponential, Gamma, LogNormal, Normal

from ...models import Jeffreys
from ..analysis.handlers import Parameters, Trace
from ..analysis.plan import Block
from ..likelihoods.mixture import MixtureEStep
from ..sweep.sums import summing_dtype
from .elbo import site_terms
from .engine import ClosedForm, Engine
from .gamma import Variance, mean_precision
from .newton import in_logs

_FAR = 12  # how far parameters are moved, so that a clamp or another late bend in the story shows


@dataclass(frozen=True)
class SparseDeviations(ClosedForm):
    """Word distributions softmax(θ + η_g), with softmax(θ) ~ Dirichlet(α), η ~ Normal(μ, σ) and a Gamma over σ."""

    table: int  # the mixture's component
    names: list[str]  # of the parameters θ (words), η (groups x words), and σ's shape and rate (groups x words)
    prior: Tensor  # α
    mean: Tensor  # μ
    variance: Variance

    def step(self, engine: Engine, rate: float) -> Tensor:
        parameters, table = engine.parameters, _mixture(engine).tables[self.table]
        logits, deviations = map(parameters.release, self.names[:2])
        shape, inverse_scale = (parameters[name] for name in self.names[2:])
        counts, precision = table.counts.view(deviations.shape), mean_precision(shape, inverse_scale)
        moves = sage_moves(logits, deviations, counts, self.prior, self.mean, precision)
        for parameter, move in zip((logits, deviations), moves, strict=True):
            parameter.add_(move)
        self.publish(engine)
        best = self.variance.best_gamma((deviations - self.mean).square_().mul_(0.5), shape)
        shape.copy_(best[0])
        return inverse_scale.copy_(best[1]).sum()

    def publish(self, engine: Engine) -> None:
        words = (engine.parameters[self.names[0]] + engine.parameters[self.names[1]]).softmax(-1)
        _mixture(engine).tables[self.table].base.copy_(words.view(-1, 1))

    def bound(self, parameters: Parameters) -> Tensor:
        logits, deviations, shape, inverse_scale = (parameters[name] for name in self.names)
        terms = self.variance.bound(shape, inverse_scale)
        terms.addcmul_((deviations - self.mean).square_(), mean_precision(shape, inverse_scale), value=-0.5)
        return terms.sum() + (self.prior * logits.log_softmax(-1)).sum()


def sage_moves(
    logits: Tensor, deviations: Tensor, counts: Tensor, prior: Tensor, mean: Tensor, precision: Tensor
) -> tuple[Tensor, Tensor]:
    """An approximate Newton step in θ and η for  Σ c log softmax(θ + η) + Σ α log softmax(θ) - Σ τ (η - μ)² / 2.

    With each group's log normaliser as one more variable, the Hessian in η is diagonal, and η is eliminated exactly.
    One Gauss-Seidel pass then solves the Schur complement for θ and for the normalisers.

    Args:
        logits: θ, one for each word.
        deviations: η, groups x words.
        counts: the expected counts c, groups x words.
        prior: α, one for each word.
        mean: μ, groups x words.
        precision: τ = E[1/σ], groups x words.
    """
    predicted = (logits + deviations).softmax(-1).mul_(counts.sum(-1, keepdim=True))
    residual, curvature = counts - predicted, predicted + precision
    alone = residual.addcmul(precision, deviations - mean, value=-1).div_(curvature)  # η's move if all else stood still
    residual.addcmul_(predicted, alone, value=-1)
    absorbed = predicted.div_(curvature)  # the part of a change in θ that η would take back
    schur, of_prior = absorbed * precision, logits.softmax(-1).mul_(prior.sum())
    of_logits = residual.sum(0).add_(prior).sub_(of_prior).div_(schur.sum(0).add_(of_prior).clamp_min_(1e-6))
    residual.addcmul_(schur, of_logits, value=-1)
    of_normalisers = residual.sum(-1, keepdim=True).div_(schur.sum(-1, keepdim=True).clamp_min_(1e-6))
    of_deviations = in_logs(alone.addcmul_(absorbed, of_logits, value=-1))
    return in_logs(of_logits), of_deviations.addcmul_(absorbed, in_logs(of_normalisers), value=-1)


@dataclass(frozen=True)
class Burstiness(ClosedForm):
    """The concentration c of a Dirichlet-multinomial, with a Normal prior on log c."""

    mean: Tensor
    precision: Tensor

    def step(self, engine: Engine, rate: float) -> Tensor:
        """One Newton step in log c on  Σ_d draws_d log c - log Γ(c + n_d) + log Γ(c), plus the prior."""
        e_step, data, free = _mixture(engine), engine.data, engine.parameters.release(self.block.parameters[0])
        now = free.to(summing_dtype(free)).exp()  # the differences below cancel where c is large
        ends = data.lengths.to(now.dtype) + now
        predicted = (ends.digamma() - now.digamma()).sum() * now
        bend = predicted.addcmul((ends.polygamma(1) - now.polygamma(1)).sum(), now.square())
        draws = torch.stack([counts.sum() for counts in e_step.document_counts]).sum()
        slope, bend = engine.runtime.processes.sum([draws - predicted, bend.clamp_min_(0)])
        scale = data.plate_size / data.size
        slope = ((self.mean - free) * self.precision).add(slope, alpha=scale)
        free.add_(in_logs(slope / self.precision.add(bend, alpha=scale)), alpha=rate)
        self.publish(engine)
        return free

    def publish(self, engine: Engine) -> None:
        cast(Tensor, _mixture(engine).concentration).copy_(engine.parameters[self.block.parameters[0]].exp())

    def bound(self, parameters: Parameters) -> Tensor:
        return (parameters[self.block.parameters[0]] - self.mean).square_().mul_(self.precision).mul_(-0.5)


def use_closed_forms(engine: Engine) -> None:
    """Give the engine a closed form for each block that has one, and make sure of each variance's `child`."""
    plan, parameters = engine.plan, engine.parameters
    pooled = {*plan.watched, *(name for block in plan.pooling.together for name in block.parameters)}
    blocks = [block for block in plan.blocks if block.newton and block.in_likelihood and len(block.parameters) <= 2]
    blocks = [block for block in blocks if not (block.local or block.waits or pooled & {*block.parameters})]
    if not blocks and not plan.variances:
        return
    far = copy.copy(engine)
    rates = [plan.closed_form[site][1] for site in plan.variances]
    far.parameters = parameters.shifted({name: _far(parameters[name]) for b in blocks for name in b.parameters})
    far.parameters.load({name: parameters[name] * _far(parameters[name]).exp() for name in rates})
    with torch.random.fork_rng([]):
        trace = far.trace()
    for name, variance in plan.variances.items():
        if variance.child and not _close(trace.model[variance.child].base.scale.square(), trace.model[name].value):
            plan.variances[name] = replace(variance, child=None)
    for block in blocks if type(engine.e_step) is MixtureEStep else ():
        for form in *_deviations(far, trace, block), *_burstiness(far, trace, block):
            terms = [value.sum() for _, value in site_terms(engine.current, engine.e_step, only=form.sites)]
            engine.closed_forms.append((form, torch.stack(terms).sum() - form.bound(parameters)))
    for name in (name for site in plan.variances for name in plan.closed_form[site]):  # about to change in place
        parameters.assign(name, parameters[name].clone(memory_format=torch.contiguous_format))


def _deviations(engine: Engine, trace: Trace, block: Block) -> Iterator[ClosedForm]:
    plan, graph = engine.plan, engine.plan.dependencies
    names = sorted(block.parameters, key=lambda name: engine.parameters[name].dim())
    values = [engine.parameters[name] for name in names]
    if [value.dim() for value in values] != [1, 2] or values[0].shape != values[1].shape[1:]:
        return
    for index, sources in enumerate(graph.tables):
        if len(sources) != 2 or not sources <= plan.points & trace.guide.keys():
            continue
        background, deviations = sorted(sources, key=lambda name: trace.model[name].value.dim())
        logs, component = values[0].log_softmax(-1), trace.words.fn.components[index]
        variances = next((name for name, variance in plan.variances.items() if variance.child == deviations), None)
        if (
            variances
            and not (graph.parents[background] or plan.variances[variances].absorbing)
            and _is_point(engine, trace, background, Dirichlet, logs.exp(), -logs.sum())
            and _is_point(engine, trace, deviations, Normal, values[1], logs.new_zeros(()))
            and _is_plain(trace, variances, (Exponential, Gamma, Jeffreys))
            and component.width == 1
            and _close(component.table, (values[0] + values[1]).softmax(-1))
        ):
            names += plan.closed_form[variances]
            priors = trace.model[background].base.concentration, trace.model[deviations].base.loc
            yield SparseDeviations(block, sources | {variances}, index, names, *priors, plan.variances[variances])


def _burstiness(engine: Engine, trace: Trace, block: Block) -> Iterator[ClosedForm]:
    graph, free = engine.plan.dependencies, engine.parameters[block.parameters[0]]
    sites, concentration = graph.weights[-1], trace.words.fn.concentration
    if len(block.parameters) == len(sites) == 1 and not free.dim() and sites <= engine.plan.points & trace.guide.keys():
        (name,) = sites
        is_plain = not graph.parents[name] and _is_point(engine, trace, name, LogNormal, free.exp(), -free)
        if is_plain and _close(concentration, free.exp()):
            yield Burstiness(block, sites, trace.model[name].base.loc, trace.model[name].base.scale ** -2)


def _is_point(engine: Engine, trace: Trace, name: str, prior: type, value: Tensor, log_density: Tensor) -> bool:
    """Whether a site has this prior and this Delta for a guide, and enters the log joint in one other place."""
    graph, guide = engine.plan.dependencies, trace.guide[name]
    is_alone = sum(name in term for term in graph.all()) == 2 and _is_plain(trace, name, prior)
    return is_alone and _close(guide.value, value) and _close(guide.log_prob().sum(), log_density)


def _is_plain(trace: Trace, name: str, prior: type | tuple[type, ...]) -> bool:
    """Whether a site is neither masked nor scaled, and has this prior."""
    model, guide = trace.model[name], trace.guide[name]
    return model.is_plain and guide.is_plain and isinstance(model.base, prior) and model.fn.shape() == guide.value.shape


def _mixture(engine: Engine) -> MixtureEStep:
    return cast(MixtureEStep, engine.e_step)


def _close(found: Tensor, expected: Tensor) -> bool:
    return found.shape == expected.shape and torch.allclose(found, expected, rtol=1e-4, atol=1e-30)


def _far(like: Tensor) -> Tensor:
    """Return large, irregular shifts, without drawing on the fit's generator."""
    return _FAR * torch.arange(1, like.numel() + 1, device=like.device).sin().view(like.shape).to(like.dtype)
