"""Backpropagation by derivatives: what a node should give, and how much each row matters.

If the root changes by `slope` for each unit at the node, the Gauss-Newton step asks the node for
`residual / slope` more, and a miss costs `slope²` at the root. No row is ever impossible.
"""

import math
from typing import Any

import numpy as np

from sbviz.arrays import Floats
from sbviz.compiling import step
from sbviz.gp.breeding import Walk
from sbviz.gp.evaluation import fill
from sbviz.gp.lanes import row_loop
from sbviz.gp.nodes import MINUS, NONE, PLUS, as_scaling, descend
from sbviz.gp.outputs import SETTLED, Scratch, Store, output
from sbviz.gp.rowwise import chain
from sbviz.gp.scaling import Target
from sbviz.gp.variations import ADD_FACTOR, ADD_TERM

DESIRED, WEIGHTS, EFFECTS = range(3)
"""The rows of a weighted query. A weight is the row's own weight times its effect, slope²."""


def _desired(slope: Any, y: Any, root: Any, a: Any, b: Any, own: Any, keep: Any, one: Any) -> Any:
    change = (y - (a + b * root)) / slope
    return (keep * own + one + np.where(np.abs(change) < 1e100, change, 0.0),)


_times = row_loop([lambda one, other, gain: (one * other * gain,)])
_total_effect = row_loop([lambda weight, slope: (weight * slope * slope,)], sums=1, writes=False)
_desired_row = row_loop([_desired])


@step
def weigh(
    store: Store,
    parent: int,
    position: int,
    origin: int,
    target: Target,
    scratch: Scratch,
    walk: Walk,
    rows: Floats,
) -> tuple[int, float]:
    """Fill a query's three rows for the tree that replaces a node, is added, or multiplies it.

    Returns the heaviest row (`NONE` if no row has a finite effect), and the factor that turns a
    weighted distance into the root's mean squared error.
    """
    depth = descend(store.nodes, parent, position, walk.path, walk.sides)
    a, b, slopes = store.facts[parent]["a"], store.facts[parent]["b"], rows[EFFECTS]
    fill(slopes, 1.0)
    gain = b
    for level in range(depth):
        node, side = store.nodes[walk.path[level]], walk.sides[level]
        child, _, factor = as_scaling(store.nodes, walk.path[level])
        if child == walk.path[level + 1]:
            gain *= factor
        elif node["op"] == PLUS or node["op"] == MINUS:
            gain = -gain if node["op"] == MINUS and side else gain
        else:
            left = output(store, node["left"], scratch, 0, SETTLED)
            right = output(store, node["right"], scratch, 1, SETTLED)
            chain(node["op"], side, slopes, left, right, slopes)
    own = output(store, walk.path[depth], scratch, 0, SETTLED)
    root = output(store, parent, scratch, 1, SETTLED)
    is_factor = origin == ADD_FACTOR
    _times(0, (slopes, slopes, own if is_factor else scratch.ones, gain))
    total: float = _total_effect(0, (target.weights, slopes))[0]
    if not 0 < total < math.inf:
        return NONE, 0.0
    keep = not is_factor and origin != ADD_TERM
    _desired_row(0, (rows[DESIRED], slopes, target.values, root, a, b, own, keep, is_factor))
    _times(0, (slopes, slopes, slopes, 1 / total))
    weights = rows[WEIGHTS]
    _times(0, (weights, slopes, target.weights, 1.0))
    anchor, heaviest = 0, 0.0
    for row in range(len(weights)):
        if weights[row] > heaviest:
            anchor, heaviest = row, weights[row]
    return anchor, total
