"""Compiled loops for additive cubic B-splines. The dense design matrix is never built.

Arrays are feature-major. A row touches four basis functions per feature: ``spans`` holds the first
one's index and ``basis`` their values.
"""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from cfr_core.compiled import kernel

ORDER = 4
_BLOCK = ORDER * ORDER
_TOGETHER = 4


@kernel(error_model="numpy")
def fill_basis(x: np.ndarray, knots: np.ndarray, spans: np.ndarray, basis: np.ndarray) -> None:
    """Evaluate one feature's basis by the Cox-de Boor recurrence. ``x`` is held inside [0, 1]."""
    intervals = len(knots) - 7
    # The recurrence divides by knot distances, which depend on the interval alone.
    inverse = np.empty((intervals, 6))
    for span in range(intervals):
        t = knots[span + 1 : span + 7]
        for i, (low, high) in enumerate(((2, 3), (1, 3), (2, 4), (0, 3), (1, 4), (2, 5))):
            inverse[span, i] = 1.0 / (t[high] - t[low])
    # Counting knots has no branches to mispredict, so it beats a binary search.
    spans[:] = 0
    for knot in knots[ORDER:-ORDER]:
        for row in range(len(x)):
            spans[row] += x[row] >= knot
    for row in range(len(x)):
        value, span = min(max(x[row], 0.0), 1.0), spans[row]
        left1, left2, left3 = value - knots[span + 3], value - knots[span + 2], value - knots[span + 1]
        right1, right2, right3 = knots[span + 4] - value, knots[span + 5] - value, knots[span + 6] - value
        a = right1 * inverse[span, 0] * inverse[span, 1]
        b = left1 * inverse[span, 0] * inverse[span, 2]
        c = right1 * a * inverse[span, 3]
        d = (left2 * a + right2 * b) * inverse[span, 4]
        e = left1 * b * inverse[span, 5]
        basis[row, 0] = right1 * c
        basis[row, 1] = left3 * c + right2 * d
        basis[row, 2] = left2 * d + right3 * e
        basis[row, 3] = left1 * e


@kernel()
def add_spline(spans: np.ndarray, basis: np.ndarray, coefficients: np.ndarray, total: np.ndarray) -> None:
    for row in range(len(total)):
        for i in range(ORDER):
            total[row] += basis[row, i] * coefficients[np.uint32(spans[row] + i)]


@intrinsic
def _add_outer_product(_: Any, total: Any, at: Any, basis: Any, one: Any, other: Any) -> Any:
    """Add the outer product of two rows of ``basis`` to ``total[at:at + 16]``, in vector registers.

    Numba does not vectorise such a small block by itself, and this is the fit's innermost step.
    """

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        def pointer(position: int, offset: Any, lanes: int) -> Any:
            array = cgutils.create_struct_proxy(signature.args[position])(
                context, builder, arguments[position]
            )
            return builder.bitcast(
                builder.gep(array.data, [offset]), ir.VectorType(ir.DoubleType(), lanes).as_pointer()
            )

        def spread(position: int, lanes: list[int]) -> Any:
            start = builder.mul(arguments[position], arguments[position].type(ORDER))
            values = builder.load(pointer(2, start, ORDER), align=8)
            return builder.shuffle_vector(
                values, values, ir.Constant(ir.VectorType(ir.IntType(32), _BLOCK), lanes)
            )

        rows, columns = [i // ORDER for i in range(_BLOCK)], [i % ORDER for i in range(_BLOCK)]
        product = builder.fmul(spread(3, rows), spread(4, columns), flags=["contract"])
        target = pointer(0, arguments[1], _BLOCK)
        builder.store(
            builder.fadd(builder.load(target, align=8), product, flags=["contract"]), target, align=8
        )

    return types.void(total, types.intp, basis, types.intp, types.intp), generate


@kernel()
def add_normal_equations(
    feature: int,
    spans: np.ndarray,
    basis: np.ndarray,
    offsets: np.ndarray,
    target: np.ndarray,
    gram: np.ndarray,
    moments: np.ndarray,
) -> None:
    """Add one feature's rows of B'B (from the diagonal block rightwards) and of B't."""
    own_spans, own_basis, top = spans[feature], basis[feature], offsets[feature]
    own_intervals = offsets[feature + 1] - top - 3
    for row in range(len(target)):
        for i in range(ORDER):
            moments[top + own_spans[row] + i] += own_basis[row, i] * target[row]
    # One contiguous 4 x 4 block per pair of intervals, aligned to cache lines.
    spare = np.empty(own_intervals * _TOGETHER * np.diff(offsets).max() * _BLOCK + 8)
    blocks = spare[8 - np.int64(spare.ctypes.data) // 8 % 8 :]
    rows, last = len(target), len(spans) - 1
    # Successive rows often hit the same block and must wait for each other. Working on several other
    # features together fills that wait; the last group is padded with repeats that are not read.
    for first in range(feature, len(spans), _TOGETHER):
        width = np.diff(offsets[first : first + _TOGETHER + 1]).max() - 3
        stride = own_intervals * width
        blocks[: _TOGETHER * stride * _BLOCK] = 0.0
        for row in range(rows):
            cell = own_spans[np.uint32(row)] * width
            for i in range(_TOGETHER):
                other = min(first + i, last)
                at = (i * stride + cell + spans[np.uint32(other), np.uint32(row)]) * _BLOCK
                _add_outer_product(blocks, at, basis, feature * rows + row, other * rows + row)  # type: ignore[call-arg]
        for other in range(first, min(first + _TOGETHER, len(spans))):
            for own in range(own_intervals):
                for span in range(offsets[other + 1] - offsets[other] - 3):
                    at = ((other - first) * stride + own * width + span) * _BLOCK
                    for i in range(ORDER):
                        for j in range(ORDER):
                            gram[top + own + i, offsets[other] + span + j] += blocks[at + i * ORDER + j]
