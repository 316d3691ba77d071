"""A negative Hessian that is only ever multiplied by, an approximate factor of it, and Gaussian draws from both."""

import math
from collections.abc import Callable, Sequence
from functools import cache

import numpy as np
import torch
from torch import Tensor

Reduce = Callable[[Sequence[Tensor]], list[Tensor]]  # a sum over processes
Operator = Callable[[Tensor], Tensor]  # linear, on a batch of flat vectors

DENSE = 128  # numbers, up to which the whole Hessian is formed
# Added for a simplex's logits. A rare cell's are skewed, and a Normal of their curvature would reach far too high.
LOGIT_PRECISION = 0.25
_ROWS = 48  # in a word's block, at most
_PROBES, _ROUNDS = 4, 3  # to equilibrate what is in no block
_NUMBERS_AT_ONCE = 1 << 22
_LOG_NODES = -32, 52, 2  # start, end and step of a quadrature, good to 0.1% for eigenvalues from 0.001 to 10,000


def flat(tensors: Sequence[Tensor]) -> Tensor:
    return torch.cat([tensor.reshape(-1) for tensor in tensors])


def unflat(vectors: Tensor, like: Sequence[Tensor]) -> list[Tensor]:
    parts = vectors.split([tensor.numel() for tensor in like], -1)
    return [part.reshape((*vectors.shape[:-1], *tensor.shape)) for part, tensor in zip(parts, like, strict=True)]


def pullback(output: Tensor, leaves: Sequence[Tensor]) -> Operator:
    """Multiplication by the transposed Jacobian of a flat `output`."""

    def multiply(vectors: Tensor) -> Tensor:
        found: Sequence[Tensor | None] = [None] * len(leaves)
        if output.requires_grad:
            options = {"retain_graph": True, "allow_unused": True, "is_grads_batched": True}
            found = torch.autograd.grad(output, leaves, vectors, **options)
        size = len(vectors)
        pairs = zip(found, leaves, strict=True)
        return torch.cat([x.new_zeros(size, x.numel()) if g is None else g.reshape(size, -1) for g, x in pairs], 1)

    return multiply


def precision_of(objective: Tensor, leaves: Sequence[Tensor], reduce: Reduce = list) -> Operator:
    """Multiplication by the objective's negative Hessian."""
    hessian = pullback(flat(torch.autograd.grad(objective, leaves, create_graph=True, materialize_grads=True)), leaves)
    return lambda vectors: reduce([-hessian(vectors)])[0]


@cache
def signs(shape: tuple[int, ...], dtype: torch.dtype, device: torch.device) -> Tensor:
    """Random, but the same at every step and in every process."""
    return torch.as_tensor(np.random.default_rng(0).integers(0, 2, shape) * 2 - 1, dtype=dtype).to(device)


class Factor:
    """L with L Lᵀ near a precision H: a dense block for each word's entries, and a diagonal for the rest.

    In a story's Hessian, priors and sums of deviations couple only the entries of one word. So one product with random
    signs along the words gives a column of all their blocks at once. A small H is a single block.
    `length` is the number of words; or of documents, for their own sites, which are as separate.
    `average(name, estimate)` may blend the estimates with earlier ones.
    """

    def __init__(
        self,
        precision: Operator,
        leaves: Sequence[Tensor],
        length: int,
        average: Callable[[str, Tensor], Tensor] = lambda name, estimate: estimate,
    ) -> None:
        like, self.size = leaves[0].detach(), sum(leaf.numel() for leaf in leaves)
        self._cells = _cells_along(leaves, length)  # rows x words
        rows, words = self._cells.shape
        self._scale, self._inverse = like.new_ones(self.size), like.new_zeros(words, rows, rows)
        if rows:
            flips, columns = signs((words,), like.dtype, like.device), []
            for some in self._cells.split(max(1, _NUMBERS_AT_ONCE // self.size)):
                probes = like.new_zeros(len(some), self.size).scatter_(1, some, flips.expand(some.shape))
                columns.append(precision(probes)[:, self._cells] * flips)
            blocks = torch.cat(columns).permute(2, 0, 1)
            self._inverse = _inverse_factor(average("blocks", (blocks + blocks.mT) / 2))
        if self._cells.numel() < self.size:
            probes = signs((_PROBES, self.size), like.dtype, like.device)
            for _ in range(_ROUNDS):  # until every row of L⁻¹ H L⁻ᵀ has a norm near 1
                norms = self.solve(precision(self.solve_transposed(probes))).square().mean(0).sqrt()
                self._scale = (self._scale / norms.clamp_min(1e-6).sqrt()).clamp_max(30)
            self._scale = average("diagonal", self._scale**-2).rsqrt()

    def solve(self, vectors: Tensor) -> Tensor:
        """L⁻¹ v."""
        return self._apply(self._inverse, vectors)

    def solve_transposed(self, vectors: Tensor) -> Tensor:
        return self._apply(self._inverse.mT, vectors)

    def inverse_times(self, vector: Tensor) -> Tensor:
        """(L Lᵀ)⁻¹ v, for a single vector."""
        return self.solve_transposed(self.solve(vector[None]))[0]

    def _apply(self, blocks: Tensor, vectors: Tensor) -> Tensor:
        result = vectors * self._scale
        result[:, self._cells] = (blocks @ vectors[:, self._cells].permute(2, 1, 0)).permute(2, 1, 0)
        return result


def correlated(
    precision: Operator, factor: Factor, noise: Tensor, iterations: int, least: float, power: float = -0.5
) -> Tensor:
    """Rows with covariance H⁻¹ from rows z with covariance I: L⁻ᵀ (L⁻¹ H L⁻ᵀ)^power z, by Lanczos' method.

    An eigenvalue λ counts as √(λ² + least²), since H need not be definite away from a mode.
    """
    length = noise.norm(dim=1, keepdim=True).clamp_min(1e-20)
    basis, diagonal, beside = [noise / length], [], [torch.zeros_like(length)]
    for index in range(min(iterations, factor.size)):
        product = factor.solve(precision(factor.solve_transposed(basis[-1])))
        diagonal.append((product * basis[-1]).sum(1, keepdim=True))
        product.addcmul_(diagonal[-1], basis[-1], value=-1).addcmul_(beside[-1], basis[index - 1], value=-1)
        norm = product.norm(dim=1, keepdim=True)
        beside.append(norm.where(norm > 1e-3, 0))  # below that the space is exhausted, and the rest is rounding
        basis.append(product.mul_((1 / norm).where(norm > 1e-3, 0)))
    weights = _tridiagonal_power(diagonal, beside[1:-1], least, power) * length
    result = torch.zeros_like(noise)
    for weight, vector in zip(weights.T, basis, strict=False):
        result.addcmul_(weight[:, None], vector)
    return factor.solve_transposed(result)


def _tridiagonal_power(diagonal: list[Tensor], beside: list[Tensor], least: float, power: float) -> Tensor:
    """The first column of (T² + least²)^(power / 2), for a batch of symmetric tridiagonal T and -2 < power < 0.

    `torch.linalg.eigh` would wait for the device. So this takes x^-q = sin(πq) / π · ∫ t^-q / (t + x) dt by the
    trapezoid rule in log t, with 1 / (T² + s²) as the imaginary part of 1 / (T - is) / s, by Thomas' algorithm.

    Args:
        diagonal: T's n diagonal entries, each batch x 1.
        beside: the n - 1 entries beside them.
    """
    q, like = -power / 2, diagonal[0]
    nodes = torch.arange(*_LOG_NODES, dtype=like.dtype, device=like.device).exp()
    shifts = (nodes + least**2).sqrt()
    pivots = [torch.complex(*torch.broadcast_tensors(entry, -shifts)) for entry in diagonal]
    for index in reversed(range(len(beside))):
        pivots[index] = pivots[index] - beside[index].square() / pivots[index + 1]
    column = [1 / pivots[0]]
    for entry, pivot in zip(beside, pivots[1:], strict=True):
        column.append(-entry * column[-1] / pivot)
    return torch.stack(column, 1).imag @ (nodes ** (1 - q) / shifts) * (_LOG_NODES[2] * math.sin(math.pi * q) / math.pi)


def _cells_along(leaves: Sequence[Tensor], length: int) -> Tensor:
    """Positions in the flat vector. The smallest leaves that have a dimension of that length come first."""
    positions = torch.arange(sum(leaf.numel() for leaf in leaves), device=leaves[0].device)
    if len(positions) <= DENSE:
        return positions[:, None]
    rows = positions.new_zeros(0, length)
    for part in sorted(unflat(positions, leaves), key=Tensor.numel):
        if length in part.shape and len(rows) + part.numel() // length <= _ROWS:
            axis = part.dim() - 1 - part.shape[::-1].index(length)
            rows = torch.cat([rows, part.movedim(axis, -1).reshape(-1, length)])
    return rows


def _inverse_factor(blocks: Tensor) -> Tensor:
    """Of Cholesky's factor; of the diagonal's, where a block is not positive definite."""
    diagonal = blocks.diagonal(dim1=1, dim2=2).abs().clamp_min(1e-3)
    lower, failed = torch.linalg.cholesky_ex(blocks + (1e-6 * diagonal + 1e-4).diag_embed())
    lower = lower.where(failed[:, None, None] == 0, diagonal.sqrt().diag_embed())
    return torch.linalg.solve_triangular(lower, torch.ones_like(diagonal).diag_embed(), upper=False)
