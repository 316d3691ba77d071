"""The M-step: every site that is not conjugate moves once, given the expected counts."""

from collections.abc import Callable
from functools import cache, partial

import torch
from torch import Tensor

from ..analysis.plan import Block, Plan
from ..likelihoods.base import Sweep
from ..runtime import torch_threads
from ..transfers import without_waiting
from .blocks import BlockOptimizer, Shift, is_summed
from .engine import Engine
from .hyperparameters import Hyperparameters
from .laplace_samples import LaplaceSamples

HELD_STEPS = 15  # for which an absorbing variance or a learned prior keeps its start, so that what it governs can form
_LARGE_TABLE = 200_000  # numbers; from here torch's own threads pay


def m_step(engine: Engine, step: int, *, local: bool = True, shared: bool = True, rate: float = 1) -> Tensor | float:
    """Take a Newton or Adam step in each block of parameters, then update each variance's Gamma posterior.

    Args:
        step: how many steps came before. Learned priors are held fixed at first.
        local: move the documents' sites.
        shared: move the global sites.
        rate: damps the global parameters that a minibatch alone informs.

    Returns:
        The NaN flag: a scalar that is 0, or NaN after a failure. Reading it is left to the caller, as that waits for
        the device.
    """
    plan, is_late = engine.plan, step >= HELD_STEPS
    forms = [form for form, _ in engine.closed_forms]
    blocks = [b for b in engine.autograd_blocks if (local if b.local else shared) and (is_late or not b.waits)]
    variances = [name for name in plan.variances if shared and all(name not in form.sites for form in forms)]
    with torch_threads(engine.runtime.threads if plan.largest_table > _LARGE_TABLE else 1):
        results = [form.step(engine, rate) for form in forms if shared]
        if blocks or variances:
            variances = [name for name in variances if is_late or not plan.variances[name].absorbing]
            with without_waiting(engine.runtime.device):
                results += _by_autograd(engine, blocks, variances, shared, rate)
    return torch.stack(results).sum().mul_(0) if results else 0


def _by_autograd(engine: Engine, blocks: list[Block], variances: list[str], shared: bool, rate: float) -> list[Tensor]:
    plan, hyperparameters, results = engine.plan, Hyperparameters(engine), []
    before = {name: x.clone() for name, x in hyperparameters.values().items()} if shared else {}
    samples = cache(partial(LaplaceSamples, engine, rate))  # drawn when the first scale needs them
    damped = [block for block in blocks if rate < 1 and _is_damped(plan, block)]
    for block in blocks:
        optimizer = BlockOptimizer(engine, block, rate if block in damped else 1)
        objective: Callable[[], Tensor] = optimizer.objective
        if block in plan.pooling.shifted:
            objective = partial(samples().expectation, optimizer.objective, block.in_likelihood)
        results.append(optimizer.step(objective))
    results += [_update_variance(engine, name, samples) for name in variances]
    if before:
        hyperparameters.after_step(before, {name for block in damped for name in block.parameters}, rate)
    engine.refresh()
    return results


def fit_documents(engine: Engine, sweeps: int, geometric_tables: bool = False) -> Tensor | float:
    """Fit the documents' own sites, with the global ones held fixed. Returns the NaN flag."""
    flag: Tensor | float = 0
    for sweep in range(sweeps):
        engine.e_step.sweep(Sweep(geometric_tables=geometric_tables))
        flag = flag + m_step(engine, sweep, shared=False)
    return flag


def _update_variance(engine: Engine, name: str, samples: Callable[[], LaplaceSamples]) -> Tensor:
    variance, (shape, inverse_scale) = engine.plan.variances[name], engine.plan.closed_form[name]

    def pull(shift: Shift | None = None, _: object = None) -> Tensor:
        return variance.pull(engine.trace(differentiate=name, shifts=shift).model, name)

    expected = samples().expectation(pull, False) if name in engine.plan.pooling.shifted else pull()
    best = variance.best_gamma(expected, engine.parameters[shape])
    engine.parameters.assign(shape, best[0])
    engine.parameters.assign(inverse_scale, best[1])
    return best[1].sum()


def _is_damped(plan: Plan, block: Block) -> bool:
    """Whether a minibatch alone informs the block, or the values that it is the scale of."""
    below = plan.pooling.shifted.get(block, frozenset())
    return any(map(is_summed, [block, *(other for other in plan.pooling.together if below & {*other.parameters})]))
