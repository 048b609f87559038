"""Semantic backpropagation: from the root's target to the output desired of one node."""

import math

from sbviz.compiling import step
from sbviz.gp.evaluation import spread_out
from sbviz.gp.functions import IMPOSSIBLE
from sbviz.gp.lanes import row_loop
from sbviz.gp.outputs import Scratch, Store, settled_output
from sbviz.gp.rowwise import invert
from sbviz.gp.tree import ARITY, Floats, Integers

PLAIN, HAS_FREE_ROWS, HAS_IMPOSSIBLE_ROW = range(3)
"""What a desired output holds. A free row is one where anything works."""

_unscaled = row_loop([lambda target, a, b: ((target - a) / b,) * 2], sums=1)
_midpoint = row_loop([lambda one, a, b, other, c, d: (((a + b * one) + (c + d * other)) / 2,)])


@step
def midpoint(store: Store, parent: int, mate: int, scratch: Scratch, target: Floats) -> None:
    """AGX's target: halfway between the predictions of two members."""
    one, other = store.facts[parent], store.facts[mate]
    first, second = (
        settled_output(store, parent, scratch, 0),
        settled_output(store, mate, scratch, 1),
    )
    _midpoint(0, (target, first, one["a"], one["b"], second, other["a"], other["b"]))


@step
def _check(desired: Floats, weights: Floats, total: float) -> int:
    if math.isfinite(total):
        return PLAIN
    found = PLAIN
    for row in range(len(desired)):
        if math.isinf(desired[row]) and weights[row] > 0:
            return HAS_IMPOSSIBLE_ROW
        if not math.isfinite(desired[row]):
            found = HAS_FREE_ROWS
    return found


@step
def backpropagate(
    store: Store,
    path: Integers,
    sides: Integers,
    target: Floats,
    weights: Floats,
    a: float,
    b: float,
    scratch: Scratch,
    desired: Floats,
) -> tuple[int, int]:
    """Undo a + b * root, then each function along `sides`, until a row is impossible.

    Returns what `desired` then holds, and the depth of the node that it is desired of.
    """
    total = _unscaled(0, (desired, target, a, b))[0]
    found, depth = _check(desired, weights, total), 0
    while depth < len(sides) and found != HAS_IMPOSSIBLE_ROW:
        node, side = store.nodes[path[depth]], sides[depth]
        sibling = desired
        if ARITY[node["op"]] == 2:
            sibling = settled_output(store, node["left"] if side else node["right"], scratch, 0)
        total = invert(node["op"], side, desired, sibling, desired)
        if ARITY[node["op"]] == 2 and math.isnan(total):
            # An undefined sibling also gives NaN, which must not pass for "anything works".
            spread_out(sibling, scratch.stack[1])
            for row in range(len(desired)):
                if math.isnan(desired[row]) and not math.isfinite(scratch.stack[1, row]):
                    desired[row] = IMPOSSIBLE
        found = _check(desired, weights, total)
        depth += 1
    return found, depth
