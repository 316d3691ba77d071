"""Fixed-width SIMD vectors for numba: one lane a topic.

numba's own vectoriser does poorly on loops as short as 20 topics. With the width in the type, LLVM keeps a whole
row in registers, and the kernel can be written as the formula.
"""

import operator
from collections.abc import Callable, Sequence
from itertools import accumulate
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, models, overload, register_model

_FAST = ("contract",)  # fused multiply-add
_CACHE_LINE = 64
_INDEX = ir.IntType(32)
_intrinsic: Callable[[Callable[..., Any]], Any] = intrinsic  # callers pass no typing context


class Lanes(types.Type):
    def __init__(self, dtype: types.Number, width: int) -> None:
        self.dtype, self.width = dtype, width
        # Held as vectors of 16, 8, 4, 2 and 1 lanes: LLVM takes a vector of any other length apart at every branch.
        self.pieces = [16] * (width // 16) + [size for size in (8, 4, 2, 1) if width % 16 & size]
        super().__init__(f"Lanes({dtype}, {width})")


@register_model(Lanes)
class _LanesModel(models.PrimitiveModel):
    def __init__(self, manager: Any, lanes: Lanes) -> None:
        scalar = manager.lookup(lanes.dtype).get_value_type()
        super().__init__(manager, lanes, ir.LiteralStructType([ir.VectorType(scalar, size) for size in lanes.pieces]))


def _pointers(context: Any, builder: Any, array_type: Any, array: Any, row: Any, lanes: Lanes) -> list[Any]:
    """To each piece of a matrix's row, or of a stretch of a vector that starts at `row`."""
    data = context.make_array(array_type)(context, builder, array).data
    first = builder.gep(data, [builder.mul(row, row.type(lanes.width if array_type.ndim > 1 else 1))])
    pieces = zip(accumulate([0, *lanes.pieces]), lanes.pieces, strict=False)
    return [
        builder.bitcast(builder.gep(first, [row.type(start)]), ir.VectorType(data.type.pointee, size).as_pointer())
        for start, size in pieces
    ]


def _split(builder: Any, value: Any) -> list[Any]:
    return [builder.extract_value(value, index) for index in range(len(value.type))]


def _select(builder: Any, vector: Any, lanes: Sequence[int]) -> Any:
    return builder.shuffle_vector(vector, vector, ir.Constant(ir.VectorType(_INDEX, len(lanes)), list(lanes)))


@_intrinsic
def load(typing: Any, array: Any, row: Any, width: Any) -> Any:
    """A row of a C-contiguous matrix. `width` is a tuple as long as the row, since a tuple's length is a type.

    Of a vector, it is the stretch that starts at `row`.
    """
    lanes = Lanes(array.dtype, len(width))

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        pointers = _pointers(context, builder, array, args[0], args[1], lanes)
        pieces = [builder.load(pointer, align=array.dtype.bitwidth // 8) for pointer in pointers]
        return cgutils.make_anonymous_struct(builder, pieces)

    return lanes(array, types.int64, width), emit


@_intrinsic
def store(typing: Any, array: Any, row: Any, lanes: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        pointers = _pointers(context, builder, array, args[0], args[1], lanes)
        for piece, pointer in zip(_split(builder, args[2]), pointers, strict=True):
            builder.store(piece, pointer, align=array.dtype.bitwidth // 8)
        return context.get_dummy_value()

    return types.none(array, types.int64, lanes), emit


@_intrinsic
def prefetch(typing: Any, array: Any, row: Any, width: Any) -> Any:
    """Ask for a row to be brought into the cache. A row outside the array is harmless."""
    size = len(width) * array.dtype.bitwidth // 8

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        first = _pointers(context, builder, array, args[0], args[1], Lanes(array.dtype, len(width)))[0]
        kind = ir.FunctionType(ir.VoidType(), [cgutils.voidptr_t, _INDEX, _INDEX, _INDEX])
        fetch = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        for offset in (*range(0, size - 1, _CACHE_LINE), size - 1) if array.ndim > 1 else (0,):
            address = builder.gep(builder.bitcast(first, cgutils.voidptr_t), [_INDEX(offset)])
            builder.call(fetch, [address, _INDEX(0), _INDEX(3), _INDEX(1)])  # to read, into all levels, as data
        return context.get_dummy_value()

    return types.none(array, types.int64, width), emit


@_intrinsic
def total(typing: Any, lanes: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        def fold(vector: Any, size: int) -> Any:
            while (half := vector.type.count // 2) >= size:
                low, high = _select(builder, vector, range(half)), _select(builder, vector, range(half, 2 * half))
                vector = builder.fadd(low, high)
            return vector

        running, *rest = _split(builder, args[0])
        for piece in rest:
            running = builder.fadd(fold(running, piece.type.count), piece)
        return builder.extract_element(fold(running, 1), _INDEX(0))

    return lanes.dtype(lanes), emit


def _elementwise(build: Callable[[Any, Any, Any], Any]) -> Any:
    """An intrinsic of lanes, and lanes or a number."""

    @_intrinsic
    def apply(typing: Any, left: Any, right: Any) -> Any:
        def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
            if isinstance(right, Lanes):
                others = _split(builder, args[1])
            else:
                number = context.cast(builder, args[1], right, left.dtype)
                single = builder.insert_element(ir.Constant(ir.VectorType(number.type, 1), None), number, _INDEX(0))
                others = [_select(builder, single, [0] * size) for size in left.pieces]
            pairs = zip(_split(builder, args[0]), others, strict=True)
            return cgutils.make_anonymous_struct(builder, [build(builder, a, b) for a, b in pairs])

        return left(left, right), emit

    return apply


# A NaN on the left survives, so that the fit notices it.
at_least = _elementwise(lambda builder, a, b: builder.select(builder.fcmp_ordered("<", a, b), b, a))


@_intrinsic
def cast(typing: Any, lanes: Any, like: Any) -> Any:
    """From whole numbers to the floats of the array `like`, or back."""
    result = Lanes(like.dtype, lanes.width)

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        convert = builder.sitofp if isinstance(like.dtype, types.Float) else builder.fptosi
        pairs = zip(_split(builder, args[0]), context.get_value_type(result).elements, strict=True)
        return cgutils.make_anonymous_struct(builder, [convert(piece, kind) for piece, kind in pairs])

    return result(lanes, like), emit


def _masking(comparison: str) -> Any:
    """An intrinsic that gives `values` in the lanes where `left` and `right` compare so, and 0 in the others."""

    @_intrinsic
    def apply(typing: Any, left: Any, right: Any, values: Any) -> Any:
        def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
            pieces = zip(*(_split(builder, each) for each in args), strict=True)
            kept = [builder.select(builder.fcmp_ordered(comparison, a, b), c, c.type(None)) for a, b, c in pieces]
            return cgutils.make_anonymous_struct(builder, kept)

        return values(left, right, values), emit

    return apply


if_equal, if_less = _masking("=="), _masking("<")


def _define(symbol: Callable[[Any, Any], Any], instruction: str) -> None:
    apply = _elementwise(lambda builder, a, b: getattr(builder, instruction)(a, b, flags=_FAST))

    @overload(symbol)
    def _(left, right):  # type: ignore[no-untyped-def]  # numba wants these two signatures equal
        return (lambda left, right: apply(left, right)) if isinstance(left, Lanes) else None


_define(operator.add, "fadd")
_define(operator.sub, "fsub")
_define(operator.mul, "fmul")
_define(operator.truediv, "fdiv")
