"""Library search: the candidate, or constant, that is nearest to a desired output.

Products of codes give a lower bound on every candidate's distance. Only those whose bound does not
rule them out are compared in float64, so the winner is that of a brute-force search.
"""

import math

from sbviz.arrays import Floats, Integers
from sbviz.compiling import kernel, step
from sbviz.gp.bounds import least, next_within
from sbviz.gp.codes import EQUALITY_TOLERANCE
from sbviz.gp.library import is_preferred
from sbviz.gp.nodes import NONE
from sbviz.gp.outputs import SETTLED, Scratch, Store, output
from sbviz.gp.scaling import UNSCALED, Target, fit

Match = tuple[int, float, float, float]
"""A node (`NONE` for the constant a), its a and b, and its mean squared distance."""


@step
def _tie_band(target: Target, distance: float) -> tuple[float, float]:
    """The squared distances that count as equal to this one."""
    root = math.sqrt(distance)
    margin = EQUALITY_TOLERANCE * max(root, math.sqrt(target.variance))
    return max(root - margin, 0.0) ** 2, (root + margin) ** 2


@step
def match_node(store: Store, node: int, target: Target, scaling: int, scratch: Scratch) -> Match:
    values = output(store, node, scratch, 0, SETTLED)
    a, b, distance = fit(target, values, scaling, (values, values))
    return node, a, b, distance


@kernel
def nearest_tree(
    store: Store,
    candidates: Integers,
    bounds: Floats,
    target: Target,
    scaling: int,
    scratch: Scratch,
) -> Match:
    """The nearest of the candidates that have bounds, which are padded with infinity."""
    best, low, high = (NONE, 0.0, 1.0, math.inf), math.inf, math.inf
    start = 0
    at = first = next_within(bounds, start, least(bounds))
    while at != NONE:
        node = candidates[at]
        wins_tie = best[0] != NONE and is_preferred(store.nodes[node], store.nodes[best[0]])
        if (bounds[at] < low or wins_tie) and (at != first or start == 0):
            match = match_node(store, node, target, scaling, scratch)
            if match[3] < low or (wins_tie and match[3] <= high):
                best = match
                low, high = _tie_band(target, match[3])
        at = next_within(bounds, start, high)
        start = at + 1
    return best


@kernel
def best_constant(target: Target, scaling: int) -> Match:
    """The mean if search fits a shift, and otherwise the desired value that is nearest to it."""
    value = target.mean
    if scaling == UNSCALED:
        value = target.values[target.anchor]
        least = abs(value - target.mean)
        for row in range(len(target.values)):
            if abs(target.values[row] - target.mean) < least and target.weights[row] > 0:
                value = target.values[row]
                least = abs(value - target.mean)
    return NONE, value, 0.0, target.variance + (value - target.mean) ** 2


@kernel
def tree_or_constant(tree: Match, target: Target, scaling: int) -> Match:
    """The constant wins if it is strictly nearer, or if no tree fits."""
    low = math.inf if tree[0] == NONE else _tie_band(target, tree[3])[0]
    if tree[0] != NONE and target.variance >= low:
        return tree
    constant = best_constant(target, scaling)
    return constant if tree[0] == NONE or constant[3] < low else tree
