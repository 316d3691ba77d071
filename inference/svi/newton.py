"""Newton's method for MAP sites, on whatever objective autograd can differentiate twice.

The Hessian is never formed. Conjugate gradients solve with it, and they need few iterations because the
preconditioner is nearly exact for word distributions: there the Hessian couples only the entries of one word
(θ0's with each group's η), but for a low-rank term from the softmax. Where a prior couples more, or there are few
numbers, a `Factor` takes its place.
"""

from collections.abc import Callable, Sequence

import torch
from torch import Tensor

from .curvature import Factor, Operator, Reduce, flat, pullback, signs, unflat

_LEAST_CURVATURE = 1e-3


def newton_direction(
    objective: Tensor,
    parameters: Sequence[Tensor],
    iterations: int,
    reduce: Reduce = list,
    factorize: Callable[[Operator], Factor] | None = None,
) -> list[Tensor]:
    """Solve -H x = g for the objective's Hessian and gradient, by so many preconditioned conjugate gradients.

    Args:
        reduce: sums tensors over the processes that share the objective.
        factorize: gives the preconditioner, from multiplication by -H.

    Returns:
        One move for each parameter.
    """
    # Negated at the root, so that no product with the Hessian needs a change of sign.
    descent = torch.autograd.grad(-objective, parameters, create_graph=True, materialize_grads=True)
    slopes = flat(descent)

    def curvature(slope: Tensor) -> list[Tensor]:  # given a vector as `grad_outputs`, torch would import sympy
        if not slope.requires_grad:
            return [torch.zeros_like(parameter) for parameter in parameters]
        return reduce(torch.autograd.grad(slope, parameters, retain_graph=True, materialize_grads=True))

    precondition: Operator
    if factorize:
        precondition = factorize(lambda vectors: reduce([pullback(slopes, parameters)(vectors)])[0]).inverse_times
    else:
        flips = [signs(x.shape[-1:], x.dtype, x.device) for x in parameters]
        probes = [curvature((slope * flip).sum()) for slope, flip in zip(descent, flips, strict=True)]
        precondition = _by_word(probes, flips)
    (residual,) = reduce([-slopes.detach()])
    search = precondition(residual)
    solution = torch.zeros_like(search) if iterations else search
    alignment = first_alignment = residual @ search
    for iteration in range(iterations):
        bent = flat(curvature(slopes @ search))
        bend = search @ bent
        # Where the objective is not concave, the first direction still ascends; later ones are dropped.
        unsolved = alignment > first_alignment * torch.finfo(alignment.dtype).eps ** 1.5
        length = torch.where((bend > 0) & unsolved, alignment / bend, float(iteration == 0))
        solution = solution.addcmul(length, search)
        if iteration + 1 < iterations:
            residual = residual.addcmul(length, bent, value=-1)
            steepest = precondition(residual)
            previous, alignment = alignment, residual @ steepest
            search = steepest.addcmul(torch.where(previous > 0, alignment / previous, 0), search)
    return unflat(solution, parameters)


def in_logs(move: Tensor) -> Tensor:
    """Shorten a Newton move: for a count n with expectation m it proposes n/m - 1, where log(n/m) is right."""
    return move.abs().log1p_().copysign_(move)


def _by_word(probes: list[list[Tensor]], flips: list[Tensor]) -> Callable[[Tensor], Tensor]:
    """Invert each word's block of the Hessian, by the Schur complement of the one parameter that all rows share.

    Args:
        probes: for each parameter, -H times its `flips`, which are random signs along the words. That leaves each
            word's block, and averages the rest of the Hessian away.
    """
    diagonal = [(probes[i][i] * flip).abs().clamp_min(_LEAST_CURVATURE) for i, flip in enumerate(flips)]
    whole, shapes = flat(diagonal), [*enumerate(part.shape for part in diagonal)]
    pairs = [(i, b.numel(), j) for i, a in shapes for j, b in shapes if len(a) == 1 < len(b) and a[0] == b[-1]]
    if not pairs:
        return lambda vector: vector / whole
    shared, _, rows = min(pairs)  # the fewest rows have the most counts
    border, axes = probes[shared][rows] * flips[rows], tuple(range(diagonal[rows].dim() - 1))
    ratio = border / diagonal[rows]
    schur = (diagonal[shared] - (border * ratio).sum(axes)).maximum(diagonal[shared] * 1e-4)

    def solve(vector: Tensor) -> Tensor:
        given, solved = unflat(vector, diagonal), unflat(vector / whole, diagonal)
        solved[shared] = (given[shared] - (ratio * given[rows]).sum(axes)) / schur
        solved[rows] = solved[rows] - ratio * solved[shared]
        return flat(solved)

    return solve
