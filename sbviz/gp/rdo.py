"""Lines 4 to 6 of the Random Desired Operator, for a batch of offspring at a time."""

import math

from sbviz.arrays import Floats, Integers, Records
from sbviz.compiling import inlined_step, kernel
from sbviz.gp.backpropagation import HAS_IMPOSSIBLE_ROW, PLAIN, backpropagate, midpoint
from sbviz.gp.breeding import Brood, Walk
from sbviz.gp.library import Library
from sbviz.gp.nodes import NONE, VARYING, descend
from sbviz.gp.outputs import Scratch, Store, cached_row
from sbviz.gp.queries import BATCH, WINDOW, Batch, bounds_of, enter, multiply_leaders
from sbviz.gp.scaling import Ahead, Target, moments
from sbviz.gp.search import match_node, nearest_tree, tree_or_constant
from sbviz.gp.variations import (
    AGX,
    CONSTANT_GRAFTED,
    CONSTANT_PARENT,
    GRAFTED,
    IMPOSSIBLE_ROW,
    NO_EFFECT,
    TOO_LARGE,
    Rules,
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


@inlined_step
def _last_siblings(store: Store, root: int, position: int, walk: Walk) -> Ahead:
    """The deepest two that backpropagation will read, which the fewest other trees share."""
    last = other = root
    for depth in range(descend(store.nodes, root, position, walk.path, walk.sides)):
        node = store.nodes[walk.path[depth]]
        if node["kind"] == VARYING:
            last, other = node["left"] if walk.sides[depth] else node["right"], last
    return cached_row(store, last), cached_row(store, other)


@inlined_step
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
    query, desired = batch.queries[number % WINDOW], batch.desired[number % BATCH]
    variation = brood.variations[query["slot"]]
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
        variation["outcome"] = IMPOSSIBLE_ROW
        return
    if query["reach"] == NONE:
        variation["outcome"] = TOO_LARGE
        return
    if query["twin"] != NONE and batch.queries[query["twin"]]["tree"] != NONE:
        tree = match_node(store, batch.queries[query["twin"]]["tree"], target, scaling, scratch)
    else:
        bounds = bounds_of(batch, number % WINDOW, library, store.codes, scaling)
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
    count = 0
    for start in range(thread * BATCH, len(slots), threads * BATCH):
        first = count
        for at in range(start, min(start + BATCH, len(slots))):
            slot, following = slots[at], brood.variations[slots[min(at + 1, len(slots) - 1)]]
            variation, desired = brood.variations[slot], batch.desired[count % BATCH]
            if rules.scale_target and store.facts[roots[variation["parent"]]]["b"] == 0:
                variation["outcome"] = CONSTANT_PARENT
                continue
            given = store, roots, brood.variations, slot, target, rules
            found, _ = desire(*given, scratch, walk, desired)
            if found == HAS_IMPOSSIBLE_ROW:
                variation["outcome"] = IMPOSSIBLE_ROW
                continue
            query = batch.queries[count % WINDOW]
            query["slot"], query["reach"] = slot, reaches[slot]
            query["has_free_rows"] = found != PLAIN
            ahead = _last_siblings(store, roots[following["parent"]], following["node"], walk)
            enter(batch, count, target, basis, rules.scaling, ahead)
            count += 1
        multiply_leaders(batch, first, count, library, store.codes)
        for number in range(first, count):
            _answer(store, library, batch, number, target, rules.scaling, scratch, brood)
