"""Squared distances from one point to 32 points, or 32 boxes, at once.

Numba does not keep such sums in vector registers by itself, so this loop is spelt out in LLVM's portable
vector operations. The neighbour search and k-means spend most of their time here.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from benchbk.estimators.base import Array

WIDTH = 32
_LANES = ir.VectorType(ir.DoubleType(), WIDTH)
_ZEROS = ir.Constant(_LANES, None)


def to_blocks(X: Array, padding: float = np.inf) -> Array:
    """Rows × columns becomes blocks × columns × WIDTH, starting on a cache line."""
    whole, rest = divmod(len(X), WIDTH)
    size = (whole + bool(rest)) * X.shape[1] * WIDTH
    space = np.empty(size + 8)
    blocks = space[-space.ctypes.data % 64 // 8 :][:size].reshape(-1, X.shape[1], WIDTH)
    blocks[:whole] = X[: whole * WIDTH].reshape(whole, WIDTH, X.shape[1]).transpose(0, 2, 1)
    blocks[whole:] = padding
    blocks[whole:, :, :rest] = X[whole * WIDTH :].T
    return blocks


@intrinsic
def to_points(_: Any, blocks: Any, block: Any, X: Any, row: Any, out: Any, start: Any) -> Any:
    """Fills `out[start : start + WIDTH]` with the squared distances from `X[row]`, and gives the least."""

    def gap(builder: Any, value: Any, points: Any) -> Any:
        return builder.fsub(points, value)

    return types.float64(blocks, types.intp, X, types.intp, out, types.intp), _summing(gap)


@intrinsic
def to_boxes(_: Any, lows: Any, highs: Any, block: Any, X: Any, row: Any, out: Any, start: Any) -> Any:
    """Likewise, to the nearest point of each box."""

    def gap(builder: Any, value: Any, low: Any, high: Any) -> Any:
        def larger(a: Any, b: Any) -> Any:
            return builder.select(builder.fcmp_ordered(">", a, b), a, b)

        return larger(larger(builder.fsub(low, value), builder.fsub(value, high)), _ZEROS)

    return types.float64(lows, highs, types.intp, X, types.intp, out, types.intp), _summing(gap)


def _summing(gap: Callable[..., Any]) -> Callable[..., Any]:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        *sources, block, X, row, out, start = zip(signature.args, arguments, strict=True)
        zero = context.get_constant(types.intp, 0)

        def address(array: Any, *indices: Any) -> Any:
            made = context.make_array(array[0])(context, builder, array[1])
            return cgutils.get_item_pointer(context, builder, array[0], made, indices)

        def lanes(array: Any, *indices: Any) -> Any:
            return builder.bitcast(address(array, *indices), _LANES.as_pointer())

        total = cgutils.alloca_once_value(builder, _ZEROS)
        columns = builder.extract_value(context.make_array(X[0])(context, builder, X[1]).shape, 1)
        with cgutils.for_range(builder, columns) as loop:
            value = _spread(builder, builder.load(address(X, row[1], loop.index)))
            loaded = [builder.load(lanes(source, block[1], loop.index, zero), align=8) for source in sources]
            gaps = gap(builder, value, *loaded)
            squares = builder.fmul(gaps, gaps, flags=["contract"])
            builder.store(builder.fadd(builder.load(total), squares, flags=["contract"]), total)
        builder.store(builder.load(total), lanes(out, start[1]), align=8)
        return _least(builder, builder.load(total))

    return generate


def _spread(builder: Any, value: Any) -> Any:
    first = builder.insert_element(_ZEROS, value, ir.IntType(32)(0))
    return builder.shuffle_vector(first, _ZEROS, ir.Constant(ir.VectorType(ir.IntType(32), WIDTH), None))


def _least(builder: Any, lanes: Any) -> Any:
    kind = ir.FunctionType(ir.DoubleType(), [_LANES])
    reduce = cgutils.get_or_insert_function(builder.module, kind, f"llvm.vector.reduce.fmin.v{WIDTH}f64")
    return builder.call(reduce, [lanes], fastmath=["nnan"])
