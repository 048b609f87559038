"""Semantic backpropagation: from the root's target to the output desired of one node."""

import math

from sbviz.arrays import Floats, Integers
from sbviz.compiling import step
from sbviz.gp.functions import IMPOSSIBLE
from sbviz.gp.lanes import row_loop
from sbviz.gp.nodes import as_scaling
from sbviz.gp.outputs import SETTLED, Scratch, Store, output, view
from sbviz.gp.rowwise import View, invert
from sbviz.gp.tree import ARITY

PLAIN, HAS_FREE_ROWS, HAS_IMPOSSIBLE_ROW = range(3)
"""What a desired output holds. A free row is one where anything works."""

_unscaled = row_loop([lambda target, a, b: ((target - a) / b,) * 2], sums=1)
_midpoint = row_loop([lambda one, a, b, other, c, d: (((a + b * one) + (c + d * other)) / 2,)])


@step
def midpoint(store: Store, parent: int, mate: int, scratch: Scratch, target: Floats) -> None:
    """AGX's target: halfway between the predictions of two members."""
    one, other = store.facts[parent], store.facts[mate]
    first, second = (
        output(store, parent, scratch, 0, SETTLED),
        output(store, mate, scratch, 1, SETTLED),
    )
    _midpoint(0, (target, first, one["a"], one["b"], second, other["a"], other["b"]))


@step
def _check(desired: Floats, weights: Floats, sibling: View, total: float) -> int:
    if math.isfinite(total):
        return PLAIN
    found = PLAIN
    for row in range(len(desired)):
        if math.isfinite(desired[row]):
            continue
        # An undefined sibling also gives NaN, which must not pass for "anything works".
        if not math.isfinite(sibling[1] + sibling[2] * sibling[0][row % len(sibling[0])]):
            desired[row] = IMPOSSIBLE
        if math.isinf(desired[row]) and weights[row] > 0:
            return HAS_IMPOSSIBLE_ROW
        found = HAS_FREE_ROWS
    return found


@step
def _is_moderate(gain: float) -> bool:
    return 1e-100 < abs(gain) < 1e100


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
    # What is desired so far is (row - a) / b. Nodes that only scale change a and b, not the row.
    row, found, depth, is_written = target, PLAIN, 0, False
    while depth < len(sides) and found != HAS_IMPOSSIBLE_ROW:
        node, side = store.nodes[path[depth]], sides[depth]
        child, shift, gain = as_scaling(store.nodes, path[depth])
        depth += 1
        if child == path[depth] and _is_moderate(b * gain) and math.isfinite(a + b * shift):
            a, b = a + b * shift, b * gain
            continue
        sibling = scratch.ones, 0.0, 1.0
        if ARITY[node["op"]] == 2:
            other = node["left"] if side else node["right"]
            sibling = view(store, other, scratch, 0, SETTLED)
        total = invert(node["op"], side, (row, a, b), sibling, desired)
        row, a, b, is_written = desired, 0.0, 1.0, True
        found = _check(desired, weights, sibling, total)
    if a != 0 or b != 1 or not is_written:
        found = _check(
            desired, weights, (scratch.ones, 0.0, 1.0), _unscaled(0, (desired, row, a, b))[0]
        )
    return found, depth
