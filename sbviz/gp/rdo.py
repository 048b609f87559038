"""Lines 4 to 6 of the Random Desired Operator, for a batch of offspring at a time."""

import math
from typing import NamedTuple

import numpy as np

from sbviz.compiling import kernel, step
from sbviz.gp.backpropagation import HAS_IMPOSSIBLE_ROW, PLAIN, backpropagate, midpoint
from sbviz.gp.breeding import Brood, Walk
from sbviz.gp.codes import CANDIDATE_TILE, QUERY_TILE, SUMMARY_FIELDS, are_equal, encode, multiply
from sbviz.gp.evaluation import fill
from sbviz.gp.lanes import aligned_empty
from sbviz.gp.library import Library
from sbviz.gp.nodes import NONE, Records, descend
from sbviz.gp.outputs import Scratch, Store
from sbviz.gp.scaling import Target, moments
from sbviz.gp.search import bound_distances, match_node, nearest_tree, tree_or_constant
from sbviz.gp.tree import Floats, Integers
from sbviz.gp.variations import (
    AGX,
    CONSTANT_GRAFTED,
    CONSTANT_PARENT,
    GRAFTED,
    IMPOSSIBLE_ROW,
    NO_EFFECT,
    Rules,
)

BATCH = 32
"""Queries that share one pass over the library."""

QUERY = np.dtype(
    [
        *SUMMARY_FIELDS,
        ("variance", "f8"),
        ("slot", "i8"),
        ("reach", "i8"),  # the number of candidates that fit
        ("code_row", "i8"),  # NONE if it has free rows, or no spread to encode
        ("twin", "i8"),  # an earlier query that must have the same nearest tree, or NONE
        ("tree", "i8"),
        ("has_free_rows", "?"),
    ],
    align=True,
)


class Batch(NamedTuple):
    """One thread's room for `BATCH` queries."""

    queries: Records
    desired: Floats
    """A row per query, and a last one for the weights of a query with free rows."""
    codes: Records
    reaches: Integers
    products: Records
    bounds: Floats

    @staticmethod
    def allocate(length: int, library_size: int) -> "Batch":
        return Batch(
            np.zeros(BATCH, QUERY),
            aligned_empty((BATCH + 1, length)),
            aligned_empty((BATCH + QUERY_TILE, length), np.int16),
            np.empty(BATCH, np.int64),
            np.empty((BATCH + QUERY_TILE, library_size + CANDIDATE_TILE), np.int32),
            np.empty(library_size),
        )


@kernel
def desire(
    store: Store,
    roots: Integers,
    variations: Records,
    slot: int,
    target: Target,
    rules: Rules,
    scratch: Scratch,
    walk: Walk,
    desired: Floats,
) -> tuple[int, int]:
    """Backpropagate to a variation's node, as `backpropagate`. The root's b must not be 0."""
    variation = variations[slot]
    parent, goal = roots[variation["parent"]], target.values
    if variation["origin"] == AGX:
        midpoint(store, parent, roots[variation["mate"]], scratch, desired)
        goal = desired
    a, b = 0.0, 1.0
    if rules.scale_target:
        a, b = store.facts[parent]["a"], store.facts[parent]["b"]
    sides = walk.sides[: descend(store.nodes, parent, variation["node"], walk.path, walk.sides)]
    return backpropagate(store, walk.path, sides, goal, target.weights, a, b, scratch, desired)


@kernel
def leave_out_free_rows(desired: Floats, base: Floats, weights: Floats) -> int:
    """Give free rows no weight, and a finite value. Returns the heaviest row, or `NONE`."""
    total, anchor = 0.0, 0
    for row in range(len(desired)):
        weights[row] = base[row] if math.isfinite(desired[row]) else 0.0
        total += weights[row]
        if weights[row] > weights[anchor]:
            anchor = row
    if total == 0:
        return NONE
    for row in range(len(desired)):
        weights[row] /= total
        if weights[row] == 0:
            desired[row] = desired[anchor]
    return anchor


@step
def _prepare(
    batch: Batch, count: int, coded: int, target: Target, basis: Floats, scaling: int
) -> int:
    """Encode a query, unless an earlier one is equal. Returns the number of codes now in use."""
    query, desired = batch.queries[count], batch.desired[count]
    query["code_row"] = query["twin"] = NONE
    if query["has_free_rows"]:
        return coded
    mean, variance = moments(desired, target.weights, target.anchor)
    query["mean"], query["variance"] = mean, variance
    if query["reach"] == 0 or not 0 < variance < math.inf:
        return coded
    encode(desired, mean, variance, basis, batch.codes[coded], query)
    for earlier in range(count):
        other = batch.queries[earlier]
        is_comparable = other["code_row"] != NONE and other["reach"] == query["reach"]
        if is_comparable and are_equal(query, other, scaling):
            query["twin"] = earlier
            return coded
    query["code_row"], batch.reaches[coded] = coded, query["reach"]
    return coded + 1


@step
def _answer(
    store: Store,
    library: Library,
    batch: Batch,
    number: int,
    base: Target,
    scaling: int,
    scratch: Scratch,
    brood: Brood,
) -> None:
    query, desired = batch.queries[number], batch.desired[number]
    variation, bounds = brood.variations[query["slot"]], batch.bounds[: query["reach"]]
    target = Target(desired, base.weights, base.anchor, query["mean"], query["variance"])
    if query["has_free_rows"]:
        anchor = leave_out_free_rows(desired, base.weights, batch.desired[-1])
        if anchor == NONE:
            variation["outcome"] = NO_EFFECT
            return
        target = Target(
            desired, batch.desired[-1], anchor, *moments(desired, batch.desired[-1], anchor)
        )
    if not math.isfinite(target.mean + target.variance):
        variation["outcome"], query["tree"] = IMPOSSIBLE_ROW, NONE
        return
    if query["twin"] != NONE and batch.queries[query["twin"]]["tree"] != NONE:
        tree = match_node(store, batch.queries[query["twin"]]["tree"], target, scaling, scratch)
    else:
        if query["code_row"] == NONE:
            fill(bounds, 0.0)
        else:
            bound_distances(query, batch.products[query["code_row"]], library, scaling, bounds)
        tree = nearest_tree(store, library.nodes, bounds, target, scaling, scratch)
    query["tree"] = tree[0]
    subtree, variation["a"], variation["b"], _ = tree_or_constant(tree, target, scaling)
    variation["outcome"] = CONSTANT_GRAFTED if subtree == NONE else GRAFTED
    brood.subtrees[query["slot"]] = subtree


@kernel
def find_matches(
    store: Store,
    library: Library,
    roots: Integers,
    brood: Brood,
    slots: Integers,
    reaches: Integers,
    target: Target,
    basis: Floats,
    rules: Rules,
    scratch: Scratch,
    walk: Walk,
    batch: Batch,
    thread: int,
    threads: int,
) -> None:
    """Find the match of each slot, given in order of depth. Threads take turns at batches."""
    for start in range(thread * BATCH, len(slots), threads * BATCH):
        count = coded = 0
        for slot in slots[start : start + BATCH]:
            variation, query = brood.variations[slot], batch.queries[count]
            if rules.scale_target and store.facts[roots[variation["parent"]]]["b"] == 0:
                variation["outcome"] = CONSTANT_PARENT
                continue
            found, _ = desire(
                store,
                roots,
                brood.variations,
                slot,
                target,
                rules,
                scratch,
                walk,
                batch.desired[count],
            )
            if found == HAS_IMPOSSIBLE_ROW:
                variation["outcome"] = IMPOSSIBLE_ROW
                continue
            query["reach"] = reaches[slot]
            query["slot"], query["has_free_rows"] = slot, found != PLAIN
            coded = _prepare(batch, count, coded, target, basis, rules.scaling)
            count += 1
        multiply(batch.codes, batch.reaches[:coded], store.codes, library.code_rows, batch.products)
        for number in range(count):
            _answer(store, library, batch, number, target, rules.scaling, scratch, brood)
