"""The M-step: every site that is not conjugate moves once, given the expected counts."""

from collections.abc import Callable
from dataclasses import replace
from functools import cache, partial

import torch
from torch import Tensor
from torch.distributions import Gamma, Independent, Normal

from ...models import Data
from ..analysis.plan import Block, Plan
from ..likelihoods.base import Sweep
from ..runtime import torch_threads
from ..transfers import without_waiting
from .blocks import BlockOptimizer, Shift, is_summed
from .engine import Engine
from .gamma import plug_in
from .hyperparameters import Hyperparameters
from .laplace_samples import LaplaceSamples

HELD_STEPS = 15  # for which an absorbing variance or a learned prior keeps its start, so that what it governs can form
_LARGE_TABLE = 200_000  # numbers; from here torch's own threads pay

NextBatch = Callable[[], Data] | None


def m_step(
    engine: Engine,
    step: int,
    *,
    local: bool = True,
    shared: bool = True,
    rate: float = 1,
    is_last: bool = False,
    next_batch: NextBatch = None,
) -> Tensor | float:
    """Take a Newton or Adam step in each block of parameters, then update each variance's Gamma posterior.

    Args:
        step: how many steps came before. Learned priors are held fixed at first.
        local: move the documents' sites.
        shared: move the global sites.
        rate: damps the global parameters that a minibatch alone informs.
        is_last: this ends a step of the training loop, which will call `Engine.settle`.
        next_batch: gives the next minibatch. The engine moves to it if its trace can also test this step's ascent.

    Returns:
        The NaN flag: a scalar that is 0, or NaN after a failure. Reading it is left to the caller, as that waits for
        the device.
    """
    plan, is_late = engine.plan, step >= HELD_STEPS
    forms = [form for form, _ in engine.closed_forms if shared]
    blocks = [b for b in engine.autograd_blocks if (local if b.local else shared) and (is_late or not b.waits)]
    variances = [name for name in plan.variances if shared and all(name not in form.sites for form in forms)]
    variances = [name for name in variances if is_late or not plan.variances[name].absorbing]
    with torch_threads(engine.runtime.threads if plan.largest_table > _LARGE_TABLE else 1):
        results = [form.step(engine, rate) for form in forms]
        if blocks or variances:
            with without_waiting(engine.runtime.device):
                results += _by_autograd(engine, blocks, variances, shared, rate, next_batch)
                if not is_last:
                    engine.settle(may_wait=False)
    return torch.stack(results).sum().mul_(0) if results else 0


def fit_documents(engine: Engine, sweeps: int, geometric_tables: bool = False) -> Tensor | float:
    """Fit the documents' own sites, with the global ones held fixed. Returns the NaN flag."""
    flag: Tensor | float = 0
    for sweep in range(sweeps):
        engine.e_step.sweep(Sweep(geometric_tables=geometric_tables))
        flag = flag + m_step(engine, sweep, shared=False)
    if engine.plan.local_parameters.intersection(engine.moving):  # callers want a trace without a graph
        engine.refresh()
    return flag


def _by_autograd(
    engine: Engine, blocks: list[Block], variances: list[str], shared: bool, rate: float, next_batch: NextBatch
) -> list[Tensor]:
    """Move the blocks and variances that have no closed form. Returns scalars that are finite if all went well."""
    plan, hyperparameters = engine.plan, Hyperparameters(engine)
    before = {name: x.clone() for name, x in hyperparameters.values().items()} if shared else {}
    rates = {block: rate if _is_damped(plan, block) else 1 for block in blocks}
    one_trace = _needs_one_trace(plan, blocks, variances)
    if one_trace:
        results = _on_one_trace(engine, rates, variances, next_batch)
    else:
        results = _block_by_block(engine, rates, variances, rate)
    if before:
        hyperparameters.after_step(before, {name for b in blocks if rates[b] < 1 for name in b.parameters}, rate)
    if not one_trace:
        engine.refresh()
    return results


def _needs_one_trace(plan: Plan, blocks: list[Block], variances: list[str]) -> bool:
    """Whether nothing is sampled, one test of ascent can serve all blocks, and each variance has a sole child."""
    if any(not block.newton for block in blocks) or plan.pooling.shifted.keys() & {*blocks, *variances}:
        return False
    are_alike = len(blocks) == 1 or {block.local or is_summed(block) for block in blocks} == {False}
    return are_alike and all(plan.variances[name].child for name in variances)


def _on_one_trace(
    engine: Engine, rates: dict[Block, float], variances: list[str], next_batch: NextBatch
) -> list[Tensor]:
    """Differentiate the last step's trace. One new trace serves the test of ascent, the E-step and the next step."""
    blocks = [*rates]
    joined = replace(blocks[0], parameters=tuple(name for block in blocks for name in block.parameters))
    optimizer = BlockOptimizer(engine, joined, rates[blocks[0]])

    def trial() -> Tensor:
        if next_batch and not is_summed(joined):  # its objective is the same on any documents
            engine.move_to(next_batch(), engine.e_step.collapsed)
        else:
            engine.refresh()
        return optimizer.terms(engine.current)

    if engine.moving != {*joined.parameters}:
        with optimizer.leaves():
            engine.refresh()
    flag, engine.was_kept = optimizer.newton_step(lambda: optimizer.terms(engine.current), trial, blocks)
    results, model, guide = [flag], engine.current.model, engine.current.guide
    for name in variances:  # each enters the trace only as the scale of one Normal site, which is mended here
        child = model[str(engine.plan.variances[name].child)]
        gamma = _set_variance(engine, name, (child.value.detach() - child.base.loc).square() / 2)
        value = plug_in(gamma)
        guide[name], model[name] = replace(guide[name], fn=gamma, value=value), replace(model[name], value=value)
        model[child.name] = replace(child, fn=Independent(Normal(child.base.loc, value.sqrt()), child.fn.event_dim))
        results.append(gamma.rate.sum())
    return results


def _block_by_block(engine: Engine, rates: dict[Block, float], variances: list[str], rate: float) -> list[Tensor]:
    """The general M-step, which traces the story for each value of the objective that it needs."""
    plan, results = engine.plan, []
    samples = cache(partial(LaplaceSamples, engine, rate))  # drawn when the first scale needs them
    for block, its_rate in rates.items():
        optimizer = BlockOptimizer(engine, block, its_rate)
        objective: Callable[[], Tensor] = optimizer.objective
        if block in plan.pooling.shifted:
            objective = partial(samples().expectation, optimizer.objective, block.in_likelihood)
        if block.newton:
            results.append(optimizer.newton_step(objective, objective, [block])[0])
        else:
            results.append(optimizer.adam_steps(objective))
    for name in variances:
        pull = partial(_pull, engine, name)
        expected = samples().expectation(pull, False) if name in plan.pooling.shifted else pull()
        results.append(_set_variance(engine, name, expected).rate.sum())
    return results


def _pull(engine: Engine, name: str, shift: Shift | None = None, _: object = None) -> Tensor:
    return engine.plan.variances[name].pull(engine.trace(differentiate=name, shifts=shift).model, name)


def _set_variance(engine: Engine, name: str, pull: Tensor) -> Gamma:
    """Give a variance its best posterior, given the log joint's coefficient of -1/σ."""
    names = engine.plan.closed_form[name]
    best = engine.plan.variances[name].best_gamma(pull, engine.parameters[names[0]])
    engine.parameters.load(dict(zip(names, best, strict=True)))
    return Gamma(*best)


def _is_damped(plan: Plan, block: Block) -> bool:
    """Whether a minibatch alone informs the block, or the values that it is the scale of."""
    below = plan.pooling.shifted.get(block, frozenset())
    return any(map(is_summed, [block, *(other for other in plan.pooling.together if below & {*other.parameters})]))
