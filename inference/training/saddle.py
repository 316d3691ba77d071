"""Leaving a saddle point, such as a product of sites that are all zero, along a direction of positive curvature."""

import torch
from torch import Tensor

from ..analysis.plan import Block
from ..svi.blocks import BlockOptimizer
from ..svi.curvature import flat, signs, unflat
from ..svi.engine import Engine
from .verify import least_gain

_KRYLOV_STEPS = 8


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
    if (
        gain < least_gain(before) * (engine.data.plate_size / engine.data.size) ** 2
    ):  # a minibatch's noise is scaled up too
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
