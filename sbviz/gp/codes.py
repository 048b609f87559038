"""Outputs as short integer codes, whose products shortlist the library.

An output is centred, scaled to a fixed length and rounded to 16-bit integers. The product of two
codes is then their correlation, exact but for that rounding, whose size is measured. Processors
multiply such integers twice as fast as float32, and the result is the same on all of them.
"""

import math
from itertools import chain, product
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from sbviz.arrays import Floats, Integers, Records
from sbviz.compiling import step
from sbviz.gp.lanes import LANES, padded, row_loop, shuffle, vector_at
from sbviz.gp.scaling import SCALED, SHIFTED, Ahead

LENGTH = 32000.0
"""The length of a code. No element can overflow 16 bits, and no product 32."""

EQUALITY_TOLERANCE = 1e-10
"""Outputs, and distances to them, are equal if they differ by at most this share of the spread."""

SUMMARY_FIELDS = [
    ("mean", "f8"),
    ("spread", "f8"),  # the standard deviation
    ("norm", "f8"),  # the code's squared length, as a share of LENGTH squared
    ("slack", "f8"),  # how far rounding moved the code, as a share of LENGTH
    ("fingerprint", "f8"),  # two projections of the unrounded code, to find equal outputs
    ("second_fingerprint", "f8"),
]

TILE = 4
"""Candidates that are multiplied together."""


def code_basis(weights: Floats) -> Floats:
    """The two rows that `encode` needs: the roots of the padded weights, and a fixed probe."""
    return padded(np.array([np.sqrt(weights), np.sin(np.arange(1.0, len(weights) + 1) ** 2)]))


def _code_terms(root_weight: Any, probe: Any, value: Any, mean: Any, gain: Any) -> tuple[Any, ...]:
    exact = (value - mean) * root_weight * gain
    code = np.rint(exact)
    projected = exact * probe
    return code, code * code, (exact - code) * (exact - code), projected, projected * probe


_encode = row_loop([_code_terms], sums=4, fetches=2)


@step
def encode(
    values: Floats,
    mean: float,
    variance: float,
    basis: Floats,
    code: Records,
    summary: Any,
    ahead: Ahead,
) -> None:
    """Write the code and summary of an output whose variance is finite and not 0."""
    spread = math.sqrt(variance)
    norm, moved, first, second = _encode(
        0, (code, basis[0], basis[1], values, mean, LENGTH / spread, *ahead)
    )
    summary["mean"], summary["spread"], summary["norm"] = mean, spread, norm / LENGTH**2
    # The mean and the spread were rounded too, and distances between codes will be.
    summary["slack"] = math.sqrt(moved) / LENGTH + 1e-15 * abs(mean) / spread + 2e-7
    summary["fingerprint"], summary["second_fingerprint"] = first / LENGTH, second / LENGTH


@step
def are_equal(one: Any, other: Any, scaling: int) -> bool:
    """Whether two summaries are of outputs that are equal up to what `scaling` fits."""
    sign = -1 if scaling == SCALED and one["fingerprint"] * other["fingerprint"] < 0 else 1
    gap = abs(one["fingerprint"] - sign * other["fingerprint"])
    gap += abs(one["second_fingerprint"] - sign * other["second_fingerprint"])
    if scaling != SCALED:
        moved = 0.0 if scaling == SHIFTED else abs(one["mean"] - other["mean"])
        gap += (abs(one["spread"] - other["spread"]) + moved) / one["spread"]
    return bool(gap <= EQUALITY_TOLERANCE)


def _add_across(builder: Any, totals: list[Any]) -> Any:
    """The sums of four vectors as one, without moving elements between halves until the end."""
    picks = 0, 2, 8, 10, 4, 6, 12, 14
    while len(totals) > 1:
        totals = [
            builder.add(*(shuffle(builder, one, other, [at + k for at in picks]) for k in (0, 1)))
            for one, other in zip(totals[::2], totals[1::2], strict=True)
        ]
    both = totals[0]
    return builder.add(*(shuffle(builder, both, both, range(at, at + 4)) for at in (0, 4)))


def _emit_tile(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    queries, candidates, results = (
        [context.make_array(kind.dtype)(context, builder, row) for row in unpacked]
        for kind, rows in zip(signature.args[:3], arguments[:3], strict=True)
        for unpacked in [cgutils.unpack_tuple(builder, rows)]
    )
    index, whole = ir.IntType(64), ir.IntType(32)
    half = ir.VectorType(whole, LANES // 2)
    totals = [[cgutils.alloca_once_value(builder, half(None)) for _ in candidates] for _ in queries]
    with cgutils.for_range_slice(builder, index(0), queries[0].nitems, index(LANES)) as at:
        left, right = (
            [builder.load(vector_at(builder, row.data, at[0]), align=2) for row in rows]
            for rows in (queries, candidates)
        )
        for total, pair in zip(chain(*totals), product(left, right), strict=True):
            # Widen, multiply and add neighbours: the pattern that LLVM makes one instruction of.
            terms = builder.mul(*(builder.sext(v, ir.VectorType(whole, LANES)) for v in pair))
            even, odd = (shuffle(builder, terms, terms, range(k, LANES, 2)) for k in (0, 1))
            builder.store(builder.add(builder.load(total), builder.add(even, odd)), total)
    for result, own in zip(results, totals, strict=True):
        sums = _add_across(builder, [builder.load(total) for total in own])
        place = builder.gep(result.data, [arguments[3]])
        builder.store(sums, builder.bitcast(place, sums.type.as_pointer()), align=4)
    return context.get_dummy_value()


def _type_tile(_context: Any, queries: Any, candidates: Any, results: Any, _at: Any) -> Any:
    """Write each query's products with four codes, from `at` on in its row of results."""
    return types.none(queries, candidates, results, types.int64), _emit_tile


_tile: Any = intrinsic(_type_tile)


@step
def multiply(
    queries: Records,
    picks: Integers,
    reaches: Integers,
    codes: Records,
    rows: Integers,
    products: Records,
) -> None:
    """Multiply each picked query with the codes in its first `reach` rows, which must not increase.

    `rows` and `products`, which has a row for each of `queries`, are padded to whole tiles.
    """
    count = len(reaches)
    for at in range(0, reaches[0] if count else 0, TILE):
        tile = codes[rows[at]], codes[rows[at + 1]], codes[rows[at + 2]], codes[rows[at + 3]]
        while reaches[count - 1] <= at:
            count -= 1
        for pair in range(1, count, 2):
            one, other = np.uint64(picks[pair - 1]), np.uint64(picks[pair])
            _tile((queries[one], queries[other]), tile, (products[one], products[other]), at)
        if count % 2:
            _tile((queries[picks[count - 1]],), tile, (products[picks[count - 1]],), at)
