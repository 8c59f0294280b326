"""Compiled loops for additive cubic B-splines. The dense design matrix is never built.

Arrays are feature-major. A row touches four basis functions per feature: ``spans`` holds the first
one's index and ``basis`` their values. Loops stand in for array functions, which take seconds to compile.
"""

from collections.abc import Iterator
from itertools import product
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from cfr_core.compiled import kernel

ORDER = 4
_BLOCK = ORDER * ORDER
TILE = 3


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
    for row in range(len(x)):
        spans[row] = 0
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
def _add_outer_products(_: Any, total: Any, basis: Any, spans: Any, own: Any, other: Any, width: Any) -> Any:
    """For one row, add the 4 x 4 outer product of each pair of a tile to the block of its two spans.

    ``own`` and ``other`` are flat (feature, row) positions of each side's first feature. Numba does not
    vectorise such small blocks by itself, and this is the fit's innermost step.
    """

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        total, basis, spans = (
            cgutils.create_struct_proxy(kind)(context, builder, value)
            for kind, value in zip(signature.args, arguments[:3], strict=False)
        )
        own, other, width = arguments[3:]
        whole, rows = width.type, builder.extract_value(spans.shape, 1)

        def vector_at(array: Any, index: Any, lanes: int) -> Any:
            start = builder.gep(array.data, [builder.mul(index, whole(lanes))])
            return builder.bitcast(start, ir.VectorType(ir.DoubleType(), lanes).as_pointer())

        def side(first: Any, lanes: list[int]) -> Iterator[tuple[Any, Any]]:
            pattern = ir.Constant(ir.VectorType(ir.IntType(32), _BLOCK), lanes)
            for feature in range(TILE):
                at = builder.add(first, builder.mul(rows, whole(feature)))
                values = builder.load(vector_at(basis, at, ORDER), align=8)
                span = builder.sext(builder.load(builder.gep(spans.data, [at])), whole)
                yield builder.shuffle_vector(values, values, pattern), span

        pairs = product(
            side(own, [i // ORDER for i in range(_BLOCK)]), side(other, [i % ORDER for i in range(_BLOCK)])
        )
        for pair, ((down, own_span), (across, other_span)) in enumerate(pairs):
            cell = builder.add(builder.mul(own_span, width), other_span)
            block = vector_at(total, builder.add(builder.mul(cell, whole(TILE * TILE)), whole(pair)), _BLOCK)
            outer = builder.fmul(down, across, flags=["contract"])
            builder.store(
                builder.fadd(builder.load(block, align=8), outer, flags=["contract"]), block, align=8
            )

    return types.void(total, basis, spans, types.intp, types.intp, types.intp), generate


@kernel()
def add_gram_rows(
    first: int, spans: np.ndarray, basis: np.ndarray, offsets: np.ndarray, gram: np.ndarray
) -> None:
    """Add the rows of B'B, from the diagonal rightwards, for the tile of features from ``first``.

    Working on tiles of features reads each basis value once for several pairs. ``spans`` and ``basis``
    are padded with zeros to whole tiles.
    """
    features, rows = len(offsets) - 1, spans.shape[1]
    width = 0
    for feature in range(first, features):
        width = max(width, offsets[feature + 1] - offsets[feature] - 3)
    spare = np.empty(width * width * TILE * TILE * _BLOCK + 8)
    blocks = spare[8 - np.int64(spare.ctypes.data) // 8 % 8 :]  # aligned to cache lines
    for second in range(first, features, TILE):
        for i in range(width * width * TILE * TILE * _BLOCK):
            blocks[i] = 0.0
        for row in range(rows):
            _add_outer_products(blocks, basis, spans, first * rows + row, second * rows + row, width)  # type: ignore[call-arg]
        for own in range(first, min(first + TILE, features)):
            for other in range(max(second, own), min(second + TILE, features)):
                pair = (own - first) * TILE + other - second
                for a in range(offsets[own + 1] - offsets[own] - 3):
                    for b in range(offsets[other + 1] - offsets[other] - 3):
                        at = np.uint64(((a * width + b) * TILE * TILE + pair) * _BLOCK)
                        for i in range(ORDER):
                            for j in range(ORDER):
                                cell = np.uint64(offsets[own] + a + i), np.uint64(offsets[other] + b + j)
                                gram[cell] += blocks[at + np.uint64(i * ORDER + j)]


@kernel()
def weigh_and_project(
    spans: np.ndarray, basis: np.ndarray, roots: np.ndarray, target: np.ndarray, moments: np.ndarray
) -> None:
    """Add one feature's B'Wt to ``moments``, and scale its basis by the square roots of the weights."""
    for row in range(len(target)):
        for i in range(ORDER):
            basis[row, i] *= roots[row]
            moments[np.uint32(spans[row] + i)] += basis[row, i] * roots[row] * target[row]
