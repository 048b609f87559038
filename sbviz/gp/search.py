"""Library search: the candidate, or constant, that is nearest to a desired output.

Products of codes give a lower bound on every candidate's distance. Only those whose bound does not
rule them out are compared in float64, so the winner is that of a brute-force search.
"""

import math
from typing import Any

from sbviz.compiling import kernel, step
from sbviz.gp.codes import EQUALITY_TOLERANCE, LENGTH
from sbviz.gp.library import MEAN, NORM, SLACK, SPREAD, Library, is_preferred
from sbviz.gp.nodes import NONE, Records
from sbviz.gp.outputs import SETTLED, Scratch, Store, output
from sbviz.gp.scaling import SCALED, UNSCALED, Target, fit
from sbviz.gp.tree import Floats, Integers

Match = tuple[int, float, float, float]
"""A node (`NONE` for the constant a), its a and b, and its mean squared distance."""


@step
def bound_distances(
    query: Any, products: Records, library: Library, scaling: int, bounds: Floats
) -> None:
    """Write a lower bound on the squared distance to each of the first candidates."""
    mean, spread, norm, slack = query["mean"], query["spread"], query["norm"], query["slack"]
    means, spreads = library.summaries[MEAN], library.summaries[SPREAD]
    norms, slacks = library.summaries[NORM], library.summaries[SLACK]
    for at in range(len(bounds)):
        correlation = products[at] * LENGTH**-2
        if scaling == SCALED:
            correlation = abs(correlation)
        # By the triangle inequality, the unrounded unit vectors are at least this far apart.
        gap = math.sqrt(abs(norm + norms[at] - 2 * correlation)) - (slack + slacks[at] + 1e-7)
        gap = gap * gap if gap > 0 else 0.0
        if scaling == SCALED:
            bounds[at] = spread * spread * gap * (1 - gap / 4)
        else:
            apart = mean - means[at] if scaling == UNSCALED else 0.0
            bounds[at] = apart * apart + (spread - spreads[at]) ** 2 + spread * spreads[at] * gap


@step
def _tie_band(target: Target, distance: float) -> tuple[float, float]:
    """The squared distances that count as equal to this one."""
    root = math.sqrt(distance)
    margin = EQUALITY_TOLERANCE * max(root, math.sqrt(target.variance))
    return max(root - margin, 0.0) ** 2, (root + margin) ** 2


@step
def match_node(store: Store, node: int, target: Target, scaling: int, scratch: Scratch) -> Match:
    a, b, distance = fit(target, output(store, node, scratch, 0, SETTLED), scaling)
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
    """The nearest of the candidates that have bounds."""
    best, low, high = (NONE, 0.0, 1.0, math.inf), math.inf, math.inf
    likeliest, least = 0, math.inf
    for at in range(len(bounds)):
        if bounds[at] < least:
            likeliest, least = at, bounds[at]
    for turn in range(-1 if len(bounds) else 0, len(bounds)):
        at = likeliest if turn < 0 else turn
        if bounds[at] > high or turn == likeliest:
            continue
        node = candidates[at]
        wins_tie = best[0] != NONE and is_preferred(store.nodes[node], store.nodes[best[0]])
        if bounds[at] < low or wins_tie:
            match = match_node(store, node, target, scaling, scratch)
            if match[3] < low or (wins_tie and match[3] <= high):
                best = match
                low, high = _tie_band(target, match[3])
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
