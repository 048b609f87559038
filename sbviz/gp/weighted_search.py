"""Library search with row weights, for a batch of offspring at a time.

A weighted fit needs a candidate's weighted mean, square and product with the desired output: three
products of codes. They shortlist a few candidates, and float64 decides among those.
"""

import math
from typing import Any, NamedTuple

import numpy as np

from sbviz.arrays import Floats, Integers, Records
from sbviz.compiling import kernel, step
from sbviz.gp.breeding import Brood, Walk
from sbviz.gp.codes import LENGTH, TILE, multiply
from sbviz.gp.lanes import aligned_empty, row_loop
from sbviz.gp.library import Library
from sbviz.gp.nodes import MINUS, NONE, PLUS, TIMES
from sbviz.gp.outputs import Scratch, Store
from sbviz.gp.scaling import SCALED, Target, moments
from sbviz.gp.search import match_node
from sbviz.gp.tree import CONSTANT
from sbviz.gp.variations import CONSTANT_GRAFTED, CUT, GRAFTED, NO_EFFECT, WEIGHTED_RDO
from sbviz.gp.weighting import DESIRED, EFFECTS, WEIGHTS, weigh

BATCH = 16
SHORTLIST = 4

_NODE_COST = 0.002
"""The share by which each of a candidate's nodes makes its distance count more."""

_SETTLED_ERROR = 1e-20
"""Distances below this share of the variance are all exact, so that size decides."""

QUERY = np.dtype(
    [
        ("mean", "f8"),
        ("variance", "f8"),
        ("units", "f8", 3),  # what 1 stands for in each of its codes
        ("anchor", "i8"),
        ("slot", "i8"),
        ("replaced", "i8"),  # the node that is no candidate, as it is there already
    ],
    align=True,
)


class Squares(NamedTuple):
    """The codes of the candidates' squares, in the library's order."""

    codes: Records
    rows: Integers
    units: Floats
    handicaps: Floats
    """The factor by which each candidate's size makes its distance count more."""


class WeightedBatch(NamedTuple):
    """One thread's room for `BATCH` queries."""

    queries: Records
    rows: Floats
    codes: Records
    picks: Integers
    reaches: Integers
    products: Records
    estimates: Floats

    @staticmethod
    def allocate(length: int, library_size: int) -> "WeightedBatch":
        return WeightedBatch(
            np.zeros(BATCH, QUERY),
            aligned_empty((BATCH, 3, length)),
            aligned_empty((3, BATCH, length), np.int16),
            np.arange(BATCH),
            np.empty(BATCH, np.int64),
            np.empty((3, BATCH, library_size + TILE), np.int32),
            np.empty(library_size),
        )


def _term(one: Any, other: Any, value: Any, mean: Any) -> Any:
    return one * other * (value - mean)


_squared_length = row_loop([lambda *row: (_term(*row) * _term(*row),)], sums=1, writes=False)
_rounded = row_loop([lambda gain, *row: (np.rint(gain * _term(*row)),)])


@step
def _encode_product(one: Any, other: Any, value: Any, mean: float, code: Records) -> float:
    """Write the code of one * other * (value - mean), and return its unit."""
    length = math.sqrt(_squared_length(0, (one, other, value, mean))[0])
    is_usable = 1e-150 < length < math.inf
    _rounded(0, (code, LENGTH / length if is_usable else 0.0, one, other, value, mean))
    return length / LENGTH if is_usable else 0.0


@kernel
def _encode_squares(codes: Records, library: Library, squares: Squares) -> None:
    for at in range(len(library.nodes)):
        code = codes[library.code_rows[at]]
        squares.units[at] = _encode_product(code, code, LENGTH**-2, 0.0, squares.codes[at])


def encode_squares(store: Store, library: Library) -> Squares:
    count = len(library.nodes)
    squares = Squares(
        aligned_empty((count + TILE, store.codes.shape[1]), np.int16),
        np.arange(count + TILE),
        np.empty(count),
        1 + _NODE_COST * store.nodes["size"][library.nodes],
    )
    _encode_squares(store.codes, library, squares)
    return squares


@step
def _estimate(
    query: Any, products: Records, number: int, squares: Squares, estimates: Floats
) -> None:
    """Each candidate's distance with its handicap, from codes, in which its variance is 1."""
    variance, units = query["variance"], query["units"]
    cross, linear, square = products[0, number], products[1, number], products[2, number]
    cross_unit, linear_unit, square_unit = units[0] / LENGTH, units[1] / LENGTH, units[2]
    for at in range(len(estimates)):
        mean, unit = linear[at] * linear_unit, square_unit * squares.units[at]
        # The margin covers rounding, and holds back a tree that barely varies where it matters.
        spread = abs(square[at] * unit - mean * mean) + 1e-3 + 1e-4 * LENGTH**2 * unit
        explained = (cross[at] * cross_unit) ** 2 / spread
        estimates[at] = abs(variance - explained) * squares.handicaps[at]


@step
def _answer(
    store: Store,
    library: Library,
    squares: Squares,
    batch: WeightedBatch,
    number: int,
    scratch: Scratch,
    brood: Brood,
) -> None:
    query, rows = batch.queries[number], batch.rows[number]
    variation, estimates = brood.variations[query["slot"]], batch.estimates[: batch.reaches[number]]
    target = Target(rows[DESIRED], rows[WEIGHTS], query["anchor"], query["mean"], query["variance"])
    _estimate(query, batch.products, number, squares, estimates)
    least_cost = math.inf
    for _ in range(SHORTLIST):
        pick, least = NONE, math.inf
        for at in range(len(estimates)):
            if estimates[at] < least and library.nodes[at] != query["replaced"]:
                pick, least = at, estimates[at]
        if pick == NONE:
            break
        estimates[pick] = math.inf
        node, a, b, distance = match_node(store, library.nodes[pick], target, SCALED, scratch)
        cost = max(distance, _SETTLED_ERROR * target.variance) * squares.handicaps[pick]
        if cost < least_cost:
            least_cost, brood.subtrees[query["slot"]] = cost, node
            variation["outcome"], variation["a"], variation["b"] = GRAFTED, a, b


@step
def _cut_value(store: Store, walk: Walk, depth: int, target: Target) -> float:
    """The constant to put in: the best one, or for a constant the one that makes it vanish."""
    if depth and store.nodes[walk.path[depth]]["op"] == CONSTANT:
        op = store.nodes[walk.path[depth - 1]]["op"]
        if op in (PLUS, MINUS):
            return 0.0
        if op == TIMES:
            return math.copysign(1.0, store.nodes[walk.path[depth]]["value"])
    return target.mean


@kernel
def find_weighted_matches(
    store: Store,
    library: Library,
    squares: Squares,
    roots: Integers,
    brood: Brood,
    slots: Integers,
    all_reaches: Integers,
    target: Target,
    basis: Floats,
    scratch: Scratch,
    walk: Walk,
    batch: WeightedBatch,
    thread: int,
    threads: int,
) -> None:
    """Find or fit the subtree of each slot. The slots' reaches must not increase."""
    for start in range(thread * BATCH, len(slots), threads * BATCH):
        count = 0
        for slot in slots[start : start + BATCH]:
            query, rows = batch.queries[count], batch.rows[count]
            variation, subtree = brood.variations[slot], brood.subtrees[slot]
            parent, origin = roots[variation["parent"]], variation["origin"]
            position = variation["node"]
            anchor, _ = weigh(store, parent, position, origin, target, scratch, walk, rows)
            variation["outcome"] = NO_EFFECT
            if anchor == NONE:
                continue
            mean, variance = moments(rows[DESIRED], rows[WEIGHTS], anchor)
            goal = Target(rows[DESIRED], rows[WEIGHTS], anchor, mean, variance)
            if origin == CUT:
                variation["a"], variation["b"] = (
                    _cut_value(store, walk, brood.depths[slot], goal),
                    0.0,
                )
                variation["outcome"] = CONSTANT_GRAFTED
            elif subtree != NONE:
                _, variation["a"], variation["b"], _ = match_node(
                    store, subtree, goal, SCALED, scratch
                )
                variation["outcome"] = GRAFTED
            else:
                query["slot"], query["anchor"] = slot, anchor
                query["mean"], query["variance"] = mean, variance
                query["replaced"] = (
                    walk.path[brood.depths[slot]] if origin == WEIGHTED_RDO else NONE
                )
                effects, codes, units = rows[EFFECTS], batch.codes, query["units"]
                units[0] = _encode_product(effects, basis[0], rows[DESIRED], mean, codes[0, count])
                units[1] = _encode_product(effects, basis[0], scratch.ones, 0.0, codes[1, count])
                units[2] = _encode_product(
                    effects, scratch.ones, scratch.ones, 0.0, codes[2, count]
                )
                batch.reaches[count] = all_reaches[slot]
                count += 1
        picks, reaches, products = batch.picks, batch.reaches[:count], batch.products
        multiply(batch.codes[0], picks, reaches, store.codes, library.code_rows, products[0])
        multiply(batch.codes[1], picks, reaches, store.codes, library.code_rows, products[1])
        multiply(batch.codes[2], picks, reaches, squares.codes, squares.rows, products[2])
        for number in range(count):
            _answer(store, library, squares, batch, number, scratch, brood)
