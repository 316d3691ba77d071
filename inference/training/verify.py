"""The gradient check at the end of a fit. The fast updates rest on guesses about a story's structure, which it tests.

A collapsed fit leaves each token out of its own statistics, so it is no exact stationary point of the log joint, and
the gradient over a sample of documents is mostly noise. The story's gradient is therefore taken in two exact parts:

1. On a sample, the gradient of the words' own `log_prob` must equal that of the E-step's expected counts (Fisher's
   identity). So the expected counts of the whole corpus can stand for the words.
2. With those counts and every other site's own `log_prob`, no gradient may promise a gain.
"""

import copy
from dataclasses import replace
from functools import reduce

import numpy as np
import torch
from torch import Tensor
from torch.distributions import Beta

from ...models import SparseDirichlet
from ..analysis.conjugacy import cells_of
from ..analysis.handlers import Trace
from ..analysis.plan import Block, Plan
from ..data import Batcher
from ..likelihoods.base import Sweep
from ..likelihoods.classes import ClassEStep, class_terms, word_terms
from ..svi.blocks import BlockOptimizer, is_summed
from ..svi.curvature import flat
from ..svi.engine import Engine
from ..svi.gamma import plug_in
from ..svi.newton import newton_direction
from ..svi.steps import fit_documents
from .distributed import Processes

_SAMPLE_COUNTS, _SAMPLE_DOCUMENTS = 4096, (4, 64)  # non-zero counts in the sample; its fewest and most documents
_DISAGREEMENT = 1e-3  # of two gradients in logits, which is the share of the tokens that they assign differently
_LEAST_GAIN, _NEGLIGIBLE = 2.0, 0.1  # nats: for an iterative update, and for one in closed form
_FAILING = 0.1  # a trust radius, to which Newton's steps shrink only by failing again and again


def wrongly_fitted(engine: Engine, batcher: Batcher, tolerance: float) -> list[str]:
    """Return the sites whose fast update was wrong. All processes get the same answer.

    Args:
        tolerance: the gain of a step, in nats a token, at which the fit counted as converged.
    """
    plan = engine.plan
    if not plan.likelihood.has_e_step:
        return []
    sample, trace = _on_sample(engine, batcher)
    wrong = set[str]()
    if not _e_step_agrees(sample, trace):  # a guess about the weights is the likely fault; failing that, trust nothing
        wrong = {name for name, link in plan.conjugate.items() if link.factor_of} or {*trace.guide}
    wrong |= {name for name in plan.variances if _variance_gain(plan, trace, name) > _NEGLIGIBLE}
    for block in plan.blocks:
        if _can_gain(engine, block, 10 * tolerance * batcher.tokens):
            wrong |= {name for name in plan.points if plan.point_estimates.get(name, {name}) & {*block.parameters}}
    names = sorted({*plan.points, *trace.guide})
    (votes,) = engine.runtime.processes.sum([torch.tensor([float(name in wrong) for name in names], device="cpu")])
    return [name for name, count in zip(names, votes, strict=True) if count]


def least_gain(objective: Tensor) -> Tensor:
    """Return the least gain that counts, given the objective's rounding error."""
    return _LEAST_GAIN + 10 * torch.finfo(objective.dtype).eps * objective.detach().abs()


def _on_sample(engine: Engine, batcher: Batcher) -> tuple[Engine, Trace]:
    """Return a copy of the engine, fitted to some documents, and its trace with the posterior means as leaves."""
    program = copy.copy(engine.program)
    program.parameters = engine.posterior()
    size = np.clip(_SAMPLE_COUNTS * batcher.size // batcher.training.counts.nnz, *_SAMPLE_DOCUMENTS)
    data = batcher.batch(np.unique(np.linspace(0, batcher.size - 1, size).astype(np.int64)))
    sample = Engine(program, replace(engine.runtime, processes=Processes(), draws_topics=False), data, True)
    sample.adopt(program.parameters, documents=False)
    fit_documents(sample, 2)
    plan, guide, posteriors = engine.plan, sample.current.guide, sample.e_step.posteriors()
    means = {name: site.fn.mean if name in plan.closed_form else site.value for name, site in guide.items()}
    for name in (name for name in posteriors if guide[name].local):
        x, fn = posteriors[name], guide[name].base
        sample.e_step.set_posteriors({name: x * 1e6})  # as good as its mean, with or without a token left out
        cells = fn.normalize(x) if isinstance(fn, SparseDirichlet) else x / x.sum(-1, keepdim=True)
        means[name] = cells[..., 0] if isinstance(fn, Beta) else cells
    leaves = {name: mean.detach().requires_grad_() for name, mean in means.items()}
    return sample, replace(program.replay(data, leaves, program.parameters), guide=guide)


def _e_step_agrees(engine: Engine, trace: Trace) -> bool:
    """Return whether the expected counts give the gradient of the words' `log_prob` in the values of `trace`."""
    plan, e_step, data = engine.plan, engine.e_step, engine.data
    sites = [trace.model[name] for name in trace.guide if plan.dependencies.in_likelihood(name)]
    if not sites:
        return True
    if isinstance(e_step, ClassEStep):
        own = reduce(torch.add, class_terms(trace), word_terms(trace.words.fn, trace.words.value)).logsumexp(0).sum()
    else:
        own = trace.words.log_prob().sum()
    e_step.sweep(Sweep(score=True))
    e_step.update_statistics(1, 1)
    counts, difference = e_step.expected_counts(), data.full((), 0)
    others = {site.name: site.value for site in sites if site.name not in counts}
    terms = [term for _, term in e_step.terms(trace)] if others else []
    expected = dict(zip(others, _slopes(terms, [*others.values()]), strict=True)) if others else {}
    for site, slope in zip(sites, _slopes(own, [site.value for site in sites]), strict=True):
        value = site.value.detach()
        if site.name in counts:  # in the logits of its cells
            cells = cells_of(site.base, value)
            slope = torch.stack([slope, 0 * slope], -1) if isinstance(site.base, Beta) else slope
            error = (cells * slope).sub_(counts[site.name])
            error.addcmul_(cells, error.sum(-1, keepdim=True), value=-1)
        else:
            error = (slope - expected[site.name]) * (1 if site.unbounded else value)
        difference += error.abs_().sum()
    return not difference > _DISAGREEMENT * data.lengths.sum() * max(1, data.largest_covariate())


def _variance_gain(plan: Plan, trace: Trace, name: str) -> Tensor | float:
    """Return about how much the ELBO could gain from rescaling each entry of a variance's Gamma posterior.

    The log joint's slope is read at E[σ], and the update read it at 1 / E[1/σ], so a wrong form shows too.
    """
    variance, gamma = plan.variances[name], trace.guide[name].base
    if variance.absorbing or name in plan.pooling.shifted:  # no stationary point is sought for these
        return 0
    pull = variance.pull({site: trace.model[site] for site in (name, *plan.dependencies.children(name))}, name)
    return (1 + pull / plug_in(gamma) + variance.power - variance.decay * gamma.mean).square().sum() / 2


def _can_gain(engine: Engine, block: Block, allowed: float) -> bool:
    """Return whether Newton's method on the story's own gradient promises a gain that the block's update misses.

    A closed form takes one more step here, and must deliver half of the promise. Steps that keep failing, as at a
    kink, may leave no gain, and any others `allowed` nats.
    """
    is_noisy = is_summed(block) and engine.data.plate_size != engine.data.size
    if not block.newton or is_noisy or block in engine.plan.pooling.shifted:
        return False
    form = next((form for form, _ in engine.closed_forms if form.block is block), None)
    optimizer = BlockOptimizer(engine, block, 1)
    with optimizer.leaves() as free:
        objective = optimizer.objective()
        (slopes,) = optimizer.reduce([flat(_slopes(objective, free))])
        steps = newton_direction(objective, free, 0 if form else 1, optimizer.reduce)
    promised, before = slopes @ flat(steps) / 2, flat(free)
    if form:
        form.step(engine, 1)
        return bool(promised > _NEGLIGIBLE and slopes @ (flat(free) - before) < promised)
    prefix = f"{'local' if block.local else 'shared'}/trust/"  # blocks that step together use the first one's radius
    radii = [radius for key, radius in engine.optimizer.items() if key.startswith(prefix)]
    trust = engine.optimizer.get(prefix + block.parameters[0], min(radii, default=1))
    return bool(promised > least_gain(optimizer.reduce([objective.detach()])[0]) + (0 if trust < _FAILING else allowed))


def _slopes(objective: Tensor | list[Tensor], leaves: list[Tensor]) -> tuple[Tensor, ...]:
    return torch.autograd.grad(objective, leaves, retain_graph=True, materialize_grads=True)
