"""Newton's method for MAP sites, on whatever objective autograd can differentiate twice.

The Hessian is never formed. Conjugate gradients solve with it, and they need few iterations because the
preconditioner is nearly exact for word distributions: there the Hessian couples only the entries of one word
(θ0's with each group's η), but for a low-rank term from the softmax. Where a prior couples more, or there are few
numbers, a `Factor` takes its place.
"""

from collections.abc import Callable, Sequence
from functools import partial

import torch
from torch import Tensor

from .curvature import Factor, Operator, Reduce, flat, pullback, signs, unflat

Vector = list[Tensor]  # one tensor a parameter
Factorize = Callable[[Operator, Vector], Factor]

_LEAST_CURVATURE = 1e-3


def newton_direction(
    objective: Tensor, parameters: Vector, iterations: int, reduce: Reduce = list, factorize: Factorize | None = None
) -> Vector:
    """Solve -H x = g for the objective's Hessian and gradient, by so many preconditioned conjugate gradients."""
    # Negated at the root, so that no product with the Hessian needs a change of sign.
    descent = torch.autograd.grad(-objective, parameters, create_graph=True, materialize_grads=True)

    def curvature(vector: Sequence[Tensor | None]) -> Vector:
        # Given the vector as `grad_outputs`, torch would import sympy.
        slopes = [_dot([g], [v]) for g, v in zip(descent, vector, strict=True) if v is not None and g.grad_fn]
        if not slopes:
            return [torch.zeros_like(parameter) for parameter in parameters]
        return reduce(torch.autograd.grad(slopes, parameters, retain_graph=True, materialize_grads=True))

    precondition: Callable[[Vector], Vector]
    if factorize:
        precision = pullback(flat(descent), parameters)
        precondition = partial(_solve, factorize(lambda vectors: reduce([precision(vectors)])[0], parameters))
    else:
        precondition = _preconditioner(curvature, parameters)
    residual = reduce([-slope.detach() for slope in descent])
    search = precondition(residual)
    if not iterations:
        return search
    solution = [torch.zeros_like(parameter) for parameter in parameters]
    alignment = first_alignment = _dot(residual, search)
    for iteration in range(iterations):
        bent = curvature(search)
        bend = _dot(search, bent)
        # Where the objective is not concave, the first direction still ascends; later ones are dropped.
        unsolved = alignment > first_alignment * torch.finfo(alignment.dtype).eps ** 1.5
        length = torch.where((bend > 0) & unsolved, alignment / bend, float(iteration == 0))
        solution = _add(solution, length, search)
        if iteration + 1 < iterations:
            residual = _add(residual, -length, bent)
            steepest = precondition(residual)
            previous, alignment = alignment, _dot(residual, steepest)
            search = _add(steepest, torch.where(previous > 0, alignment / previous, 0), search)
    return solution


def newton_step(
    objective: Callable[[], Tensor],
    parameters: Vector,
    trust: Tensor,
    iterations: int,
    reduce: Reduce,
    rate: float,
    factorize: Factorize | None = None,
    of_counts: bool = True,
) -> Tensor:
    """Try one step, and keep it if it ascends. Returns a number that is finite only if all went well.

    `trust` shortens the next step after a failure. There is no loop of retries, since to
    decide on one the host would have to wait for the device.
    """
    before = objective()
    direction = newton_direction(before, parameters, iterations, reduce, factorize)
    starts = [parameter.detach().clone() for parameter in parameters]
    reach = trust * rate
    for parameter, move in zip(parameters, direction, strict=True):
        parameter.data.addcmul_(in_logs(move) if of_counts else move, reach)
    before, after = reduce([before.detach(), objective().detach()])
    ascends = after >= before - 4 * torch.finfo(before.dtype).eps * before.abs()
    for parameter, start in zip(parameters, starts, strict=True):
        torch.where(ascends, parameter.data, start, out=parameter.data)
    trust.copy_(torch.where(ascends, trust * 2, trust / 4).clamp(1e-3, 1))
    return before + sum(move.sum() for move in direction)


def in_logs(move: Tensor) -> Tensor:
    """Shorten a Newton move: for a count n with expectation m it proposes n/m - 1, where log(n/m) is right."""
    return move.abs().log1p_().copysign_(move)


def _solve(factor: Factor, vector: Vector) -> Vector:
    return unflat(factor.solve_transposed(factor.solve(flat(vector)[None]))[0], vector)


def _preconditioner(
    curvature: Callable[[Sequence[Tensor | None]], Vector], parameters: Vector
) -> Callable[[Vector], Vector]:
    """Invert each word's block of the Hessian, by the Schur complement of the one parameter that all rows share.

    Multiplying by random signs along the words leaves that block, and averages the rest of the Hessian away.
    """
    flips = [signs(p.shape[-1:], p.dtype, p.device).expand(p.shape) for p in parameters]
    probes = [curvature([s if i == j else None for j, s in enumerate(flips)]) for i in range(len(parameters))]
    diagonal = [(probes[i][i] * s).abs().clamp_min(_LEAST_CURVATURE) for i, s in enumerate(flips)]

    def rows_under(shared: Tensor) -> list[int]:
        return [i for i, p in enumerate(parameters) if shared.dim() == 1 < p.dim() and p.shape[-1] == len(shared)]

    shared = next((i for i, parameter in enumerate(parameters) if rows_under(parameter)), None)
    if shared is None:
        return lambda vector: [v / d for v, d in zip(vector, diagonal, strict=True)]
    rows = min(rows_under(parameters[shared]), key=lambda i: parameters[i].numel())  # these have the most counts
    border, axes = probes[shared][rows] * flips[rows], tuple(range(parameters[rows].dim() - 1))
    ratio = border / diagonal[rows]
    schur = (diagonal[shared] - (border * ratio).sum(axes)).maximum(diagonal[shared] * 1e-4)

    def solve(vector: Vector) -> Vector:
        solved = [v / d for v, d in zip(vector, diagonal, strict=True)]
        solved[shared] = (vector[shared] - (ratio * vector[rows]).sum(axes)) / schur
        solved[rows] = solved[rows] - ratio * solved[shared]
        return solved

    return solve


def _dot(left: Vector, right: Vector) -> Tensor:
    first, *others = (a.reshape(-1) @ b.reshape(-1) for a, b in zip(left, right, strict=True))
    return sum(others, first)


def _add(left: Vector, factor: Tensor, right: Vector) -> Vector:
    return [a.addcmul(factor, b) for a, b in zip(left, right, strict=True)]
