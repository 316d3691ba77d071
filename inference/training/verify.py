"""The check at the end of a fit. The fast updates rest on guesses about a story's structure, so their result is tested.

| test | finds | remedy |
| --- | --- | --- |
| the E-step's log-likelihood against the story's `log_prob` | a site that is not conjugate |  gradient steps |
| the Gamma update's coefficients at two values | a variance that is not of that form | gradient steps |
| a gradient that is not zero, where Newton's steps keep failing | a kink | gradient steps |
| the Hessian's lowest eigenvalue | a saddle point | a step along its eigenvector |

Where the two log-likelihoods agree, so do their gradients (Fisher's identity), and the last two tests may use the
E-step's, which costs no pass over the corpus.
"""

import copy
from dataclasses import replace
from functools import reduce

import numpy as np
import torch
from torch import Tensor

from ..analysis.plan import Block
from ..data import Batcher
from ..likelihoods.base import Sweep
from ..likelihoods.classes import ClassEStep, class_terms, word_terms
from ..program import posterior_mean
from ..svi.blocks import BlockOptimizer, is_summed
from ..svi.curvature import flat, signs, unflat
from ..svi.engine import Engine
from ..svi.newton import newton_direction
from ..svi.steps import fit_documents
from .distributed import Processes

_DOCUMENTS = 16  # on which the log-likelihoods are compared
_DISAGREEMENT = 1e-3  # nats a token; rounding gives a hundredth of it
_SHARPNESS = 1e4  # a Dirichlet this much more concentrated is as good as its mean
_LEAST_GAIN = 2.0  # nats
_FAILING = 0.1  # a trust radius, to which Newton's steps shrink only by failing again and again
_KRYLOV_STEPS = 8


def wrongly_fitted(engine: Engine, batcher: Batcher) -> dict[str, str]:
    """Return the sites whose fast update was wrong, each with the reason. All processes get the same answer."""
    if not engine.plan.likelihood.has_e_step:
        return {}
    program = copy.copy(engine.program)
    program.parameters = engine.posterior()
    documents = np.unique(np.linspace(0, batcher.size - 1, _DOCUMENTS).astype(np.int64))
    runtime = replace(engine.runtime, processes=Processes(), draws_topics=False)
    few = Engine(program, runtime, batcher.batch(documents), engine.e_step.collapsed)
    few.adopt(program.parameters, documents=False)
    found = dict.fromkeys(_stalled(engine), "Newton's steps stalled where the gradient is not zero, as at a kink")
    tested = {name for form, _ in engine.closed_forms for name in form.sites}  # when those forms were chosen
    found |= dict.fromkeys(
        _other_form(few, engine.plan.variances.keys() - tested), "it is not simply the variance of Normal sites"
    )
    found |= dict.fromkeys(_not_conjugate(few), "the words' probabilities are not linear in it")
    names = sorted(engine.plan.dependencies.parents)
    (votes,) = engine.runtime.processes.sum([torch.tensor([float(name in found) for name in names], device="cpu")])
    return {name: found.get(name, "another process found it wrong") for name, n in zip(names, votes, strict=True) if n}


def _not_conjugate(engine: Engine) -> list[str]:
    """Return the conjugate sites that the story does not use as the E-step assumes, at their posterior means."""
    plan, e_step, data = engine.plan, engine.e_step, engine.data
    if not plan.conjugate:
        return []
    fit_documents(engine, 2)
    local = {name: x * _SHARPNESS for name, x in e_step.posteriors().items() if engine.current.model[name].local}
    e_step.set_posteriors(local)
    parameters, others = engine.posterior(), {name: site.value for name, site in engine.current.guide.items()}
    trace = engine.program.trace(
        data, lambda n, fn: posterior_mean(n, fn) if n in plan.conjugate else others[n], parameters
    )
    if isinstance(e_step, ClassEStep):
        stock = reduce(torch.add, class_terms(trace), word_terms(trace.words.fn, trace.words.value)).logsumexp(0)
    else:
        stock = trace.words.log_prob()
    if not (stock - e_step.sweep(Sweep(score=True))).abs().sum() > _DISAGREEMENT * data.lengths.sum():
        return []
    # A table that is its site's value is used as assumed, so the fault lies with the others.
    tables = plan.likelihood.inputs(trace.words.fn, data)[1]
    return [
        name
        for name, link in plan.conjugate.items()
        if link.table_of is None or not torch.allclose(tables[link.table_of], trace.model[name].value, atol=0)
    ]


def _other_form(engine: Engine, names: set[str]) -> list[str]:
    """Return the variances whose coefficient of 1/σ, which the Gamma update takes as constant, changes with σ."""
    values, found = {name: site.value.detach() for name, site in engine.current.guide.items()}, []
    for name in names:
        variance, pulls = engine.plan.variances[name], []
        for value in values[name], values[name] * 4:
            trace = engine.program.replay(
                engine.data, values | {name: value.clone().requires_grad_()}, engine.parameters
            )
            pulls.append(variance.pull(trace.model, name))
        size = pulls[0].abs() + values[name] * (1 + variance.decay * values[name])
        if ((pulls[1] - pulls[0]).abs() > 0.05 * size).any():
            found.append(name)
    return found


def _stalled(engine: Engine) -> list[str]:
    """Return the sites of the blocks where Newton's method promises a gain that its steps do not deliver."""
    found, plan = [], engine.plan
    for block in plan.blocks:
        trust = engine.optimizer.get(f"{'local' if block.local else 'shared'}/trust/{block.parameters[0]}")
        is_noisy = block in plan.pooling.shifted or (is_summed(block) and engine.data.plate_size != engine.data.size)
        if trust is None or trust > _FAILING or is_noisy:
            continue
        optimizer = BlockOptimizer(engine, block, 1)
        with optimizer.leaves() as free:
            objective = optimizer.objective()
            slopes = optimizer.reduce(torch.autograd.grad(objective, free, retain_graph=True, materialize_grads=True))
            steps = newton_direction(objective, free, 1, optimizer.reduce)
        if flat(slopes) @ flat(steps) / 2 > _noise(objective):
            found += [site for site, own in plan.point_estimates.items() if own & {*block.parameters}]
    return found


def leave_saddle(engine: Engine) -> bool:
    """If the point estimates lie at or near a saddle point, move them uphill from it. Returns whether they did."""
    plan, is_whole = engine.plan, engine.data.size == engine.data.num_documents
    held = {name for block in plan.blocks if block in plan.pooling.shifted for name in block.parameters}
    held = {name for name in held if engine.parameters.release(name).any()}  # a scale is no mode, unless it never moved
    held |= plan.networks | (frozenset() if is_whole else plan.local_parameters)
    names = sorted(frozenset().union(*plan.point_estimates.values()) - held)
    if not names:
        return False
    optimizer = BlockOptimizer(engine, Block(tuple(names), True, False, True, False), 1)
    with optimizer.leaves() as free:
        objective = optimizer.objective()
        direction = _upward_curve(objective, free, optimizer)
        if direction is None:
            return False
        shifts = [
            dict(zip(names, unflat(direction * size, free), strict=True)) for size in (1, -1, 0.3, -0.3, 0.1, -0.1)
        ]
        before, *after = optimizer.reduce([objective.detach(), *(optimizer.objective(s).detach() for s in shifts)])
    gain, best = (torch.stack(after) - before).nan_to_num(-torch.inf).max(0)
    if gain < _noise(before) * (engine.data.plate_size / engine.data.size) ** 2:  # a minibatch's noise is scaled up too
        return False
    for name, shift in shifts[int(best)].items():
        engine.parameters.release(name).add_(shift)
    engine.refresh()
    return True


def _upward_curve(objective: Tensor, free: list[Tensor], optimizer: BlockOptimizer) -> Tensor | None:
    """Return a direction of positive curvature whose largest entry is 1, if Lanczos' method finds one."""
    slopes = flat(torch.autograd.grad(objective, free, create_graph=True, materialize_grads=True))
    if not slopes.requires_grad:
        return None

    def hessian(vector: Tensor) -> Tensor:
        product = torch.autograd.grad(slopes @ vector, free, retain_graph=True, materialize_grads=True)
        return optimizer.reduce([flat(product)])[0].nan_to_num(0, 0, 0)

    *probes, start = signs((3, len(slopes)), slopes.dtype, slopes.device)
    scale = torch.stack([hessian(probe).square() for probe in probes]).mean(0).clamp_min(1e-2) ** -0.25  # equilibrates
    basis, products = (start / start.norm())[None], []
    for _ in range(min(_KRYLOV_STEPS, len(slopes))):
        products.append(scale * hessian(scale * basis[-1]))
        rest = products[-1] - (basis @ products[-1]) @ basis
        basis = torch.cat([basis, (rest / rest.norm()).where(rest.norm() > 1e-3, 0)[None]])
    values, vectors = torch.linalg.eigh((basis[:-1] @ torch.stack(products).T).cpu())
    direction = scale * (vectors[:, -1].to(basis) @ basis[:-1])
    return direction / direction.abs().max() if values[-1] > 0.01 else None


def _noise(objective: Tensor) -> Tensor:
    """The least gain that counts."""
    return _LEAST_GAIN + 10 * torch.finfo(objective.dtype).eps * objective.detach().abs()
