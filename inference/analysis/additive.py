"""Word distributions for every combination of groups and levels, kept as the deviations that they are the sum of.

`(background.log() + deviations[:, None] + author_deviations).softmax(-1)` has groups x authors x words numbers, of
which a corpus needs one for each of its entries and a normaliser for each row. So the story's sum is not carried out.
"""

from collections.abc import Callable, Sequence
from functools import cached_property, reduce
from typing import Any

import torch
from torch import Tensor
from torch.overrides import TorchFunctionMode

from ...models.core.lazy import LazyTensor

LEAST_SIZE = 1 << 19  # numbers; a smaller table is simply built
_ADDING = {torch.add, Tensor.add, Tensor.__add__, Tensor.__radd__}
_NORMALISING = {torch.softmax, Tensor.softmax, torch.nn.functional.softmax}


class Additive(LazyTensor):
    """A broadcast sum of `parts`, each with the same number of dimensions; or, if `normalised`, its softmax."""

    normalised: bool

    @classmethod
    def of(cls, parts: list[Tensor], normalised: bool = False) -> "Additive":
        shape = _broadcast_shape(parts)
        table = cls.shaped(shape, parts[0])
        table.parts, table.normalised = tuple(part[(None,) * (len(shape) - part.dim())] for part in parts), normalised
        return table

    @property
    def requires_grad(self) -> bool:  # type: ignore[override]
        return any(part.requires_grad for part in self.parts)

    @cached_property
    def dense(self) -> Tensor:
        # Not a sum, which `Deferring` would put off again.
        total = reduce(lambda left, right: torch.sub(left, right, alpha=-1), self.parts)
        return total.softmax(-1) if self.normalised else total

    def at(self, index: Sequence[Tensor]) -> Tensor:
        parts = [*self.parts, -self.log_normalisers()[..., None]] if self.normalised else self.parts
        total = torch.stack([part.reshape(-1)[positions(index, part.shape)] for part in parts]).sum(0)
        return total.exp() if self.normalised else total

    def log_normalisers(self) -> Tensor:
        """Return each row's log-sum-exp, by one product of matrices."""
        *others, largest = sorted(self.parts, key=Tensor.numel)
        halves = reduce(torch.add, others), largest
        peaks = [half.detach().amax(-1) for half in halves]
        left, right = ((half - peak[..., None]).exp() for half, peak in zip(halves, peaks, strict=True))
        return torch.einsum("...v,...v->...", left, right).log() + peaks[0] + peaks[1]


class Deferring(TorchFunctionMode):
    """Turns a large sum over words, which is larger than each of its operands, into an `Additive`."""

    def __init__(self, num_words: int) -> None:
        super().__init__()
        self.num_words = num_words

    def __torch_function__(self, func: Callable[..., Any], types: Any, args: Any = (), kwargs: Any = None) -> Any:
        if func in _ADDING and not kwargs and len(args) == 2 and all(map(self._is_over_words, args)):
            parts = [part for x in args for part in (x.parts if isinstance(x, Additive) else [x])]
            shape = torch.Size(_broadcast_shape(parts))
            fits = all(a == b or a == 1 for part in parts for a, b in zip(part.shape[::-1], shape[::-1], strict=False))
            if fits and shape.numel() >= LEAST_SIZE and all(part.numel() < shape.numel() for part in parts):
                return Additive.of(parts)
        elif func in _NORMALISING and isinstance(args[0], Additive) and not args[0].normalised:
            options = kwargs or {}
            if (args[1:] or [options.get("dim")])[0] in (-1, args[0].dim() - 1) and options.get("dtype") is None:
                return Additive.of(list(args[0].parts), normalised=True)
        return func(*args, **kwargs or {})

    def _is_over_words(self, x: Any) -> bool:
        plain = type(x) is Tensor or (isinstance(x, Additive) and not x.normalised)
        return plain and x.shape[-1:] == (self.num_words,) and x.dtype == torch.get_default_dtype()


def positions(index: Sequence[Tensor], shape: torch.Size) -> Tensor:
    """Return each entry's position in a tensor that is broadcast along its dimensions of size 1."""
    cells = torch.zeros_like(index[0])
    for ids, size in zip(index, shape, strict=True):
        cells = cells * size + ids if size > 1 else cells
    return cells


def _broadcast_shape(parts: list[Tensor]) -> tuple[int, ...]:
    """As `torch.broadcast_shapes`, which would import sympy."""
    dims = max(part.dim() for part in parts)
    return tuple(map(max, zip(*((1,) * (dims - part.dim()) + tuple(part.shape) for part in parts), strict=True)))
