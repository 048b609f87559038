"""Checks on what a tree does between and just beyond the training rows."""

import math
from functools import cached_property
from typing import Any

import numpy as np

from sbviz.arrays import Floats, Integers, Records
from sbviz.compiling import kernel, step
from sbviz.gp.evaluation import evaluate, execute, operand
from sbviz.gp.forest import unfold
from sbviz.gp.functions import FUNCTIONS
from sbviz.gp.lanes import LANES, aligned_empty, padded, padded_length
from sbviz.gp.outputs import Scratch, Store
from sbviz.gp.pool import Pool
from sbviz.gp.problem import Problem
from sbviz.gp.rowwise import apply
from sbviz.gp.tree import INPUT, Tree

_RIVALS = 16
"""A neighbour is the nearest of so many random rows."""
_OVERSHOOT = 0.5
"""How far past a row a probe may lie, as a share of the way to the neighbour."""
_MARGIN = 0.15
"""How far past the two rows' targets a prediction may lie, as a share of the target's range."""
_BLOCK = 256
"""Probes that are made together, so that a wide table needs no large temporaries."""
_TURNS = np.array([function.turning_points for function in FUNCTIONS])


@step
def _point(op: int, low: float, high: float, which: int) -> float:
    """One of four values of an argument, among which the function takes its extremes."""
    if which < 2:
        return high if which else low
    turn, period = _TURNS[op, 0], _TURNS[op, 1]
    if period:
        turn += period * (np.ceil((low - turn) / period) + which - 2)
    return float(min(max(turn, low), high))


@kernel
def _bound(nodes: Records, box: Floats, lanes: Floats, bounds: Floats) -> None:
    """Interval arithmetic: bounds on each node over the box of the inputs, or NaN if undefined."""
    for number in range(len(nodes)):
        node, own = nodes[number], bounds[number]
        if node["op"] < 0:
            for end in range(2):
                own[end] = box[end, int(node["value"])] if node["op"] == INPUT else node["value"]
            continue
        left, right = bounds[node["left"]], bounds[node["right"]]
        for lane in range(LANES):
            # Equal arguments move together, so that x * x is known not to be negative.
            other = lane % 4 if node["left"] == node["right"] else lane // 4
            lanes[0, lane] = _point(node["op"], left[0], left[1], lane % 4)
            lanes[1, lane] = _point(node["op"], right[0], right[1], other)
        apply(node["op"], lanes[0], lanes[1], lanes[0])
        low, high, total = math.inf, -math.inf, left[0] + right[0]
        for value in lanes[0]:
            low, high, total = min(low, value), max(high, value), total + value
        own[0], own[1] = (low, high) if math.isfinite(total) else (math.nan, math.nan)


def are_defined(nodes: Records, roots: Integers, box: Floats) -> Records:
    """Whether each tree is sure to be finite for inputs between the two rows of `box`."""
    bounds = np.empty((len(nodes), 2))
    _bound(nodes, box, np.empty((2, LANES)), bounds)
    return np.isfinite(bounds[:, 0]).take(roots)


def is_defined(tree: Tree, box: Floats) -> bool:
    pool = Pool(padded(box.T), 0)
    roots = pool.add_trees([tree])
    return bool(are_defined(pool.nodes[: len(pool)], roots, box)[0])


@kernel
def _excess(
    store: Store,
    roots: Integers,
    probes: Floats,
    low: Floats,
    high: Floats,
    scratch: Scratch,
    stack: Floats,
    excess: Floats,
) -> None:
    ops, values = scratch.ops, scratch.values
    for at, root in enumerate(roots):
        top = -1
        for node in range(unfold(store.nodes, root, ops, values, scratch.waiting) - 1, -1, -1):
            top = execute(ops, values, node, probes, stack, scratch.waiting, top)
        outputs, total = operand(ops, values, 0, probes, stack[0]), 0.0
        for row in range(len(outputs)):
            prediction = store.facts[root]["a"] + store.facts[root]["b"] * outputs[row]
            beyond = max(prediction - high[row], low[row] - prediction)
            total += beyond * beyond if beyond > 0 else 0.0
        excess[at] = total / len(outputs)


class Probes:
    """Made-up rows near the real ones, on which a prediction should stay near theirs.

    Each mixes a row with a neighbour, input by input, or lies on the line through the two.
    """

    def __init__(self, problem: Problem, count: int, seed: int) -> None:
        count = padded_length(count)
        random, X, y = np.random.default_rng(seed), problem.X, problem.y
        sources = np.arange(X.shape[1]) if problem.sources is None else problem.sources
        raw = X[:, : sources.max() + 1]
        places = (raw - raw.min(0)) / np.maximum(np.ptp(raw, axis=0), 1e-300)
        one = np.resize(random.permutation(len(y)), count)
        rivals = random.integers(len(y), size=(_RIVALS, count))
        mixes = random.integers(2, size=(count, raw.shape[1])).astype(bool)
        along = random.uniform(-_OVERSHOOT, 1, (count // 2, 1))
        self.X, other = np.empty((count, X.shape[1])), np.empty_like(one)
        for start in range(0, count, _BLOCK):
            block = slice(start, start + _BLOCK)
            own = places[one[block]]
            gaps = np.array([np.abs(own - places[at]).sum(axis=1) for at in rivals[:, block]])
            nearest = np.where(gaps > 0, gaps, np.inf).argmin(axis=0)
            other[block] = rivals[:, block][nearest, np.arange(len(own))]
            shares = mixes[block].astype(float)
            shares[::2] = along[start // 2 : block.stop // 2]
            self.X[block] = X[one[block]] + shares[:, sources] * (X[other[block]] - X[one[block]])
        margin = _MARGIN * np.ptp(y)
        self._low = np.minimum(y[one], y[other]) - margin
        self._high = np.maximum(y[one], y[other]) + margin

    @cached_property
    def _inputs(self) -> Floats:
        return padded(self.X.T)

    def excess(self, store: Store, roots: Integers, scratch: Scratch) -> Floats:
        """For each tree, the mean square by which its predictions stray past the margin."""
        excess, stack = np.empty(len(roots)), aligned_empty((len(scratch.stack), len(self.X)))
        _excess(store, roots, self._inputs, self._low, self._high, scratch, stack, excess)
        return excess

    def excess_of(self, tree: Tree) -> float:
        predictions = evaluate(tree, self.X)
        with np.errstate(all="ignore"):
            beyond = np.fmax(np.maximum(predictions - self._high, self._low - predictions), 0)
            return float(np.mean(beyond**2))


@np.errstate(all="ignore")
def distrusted(errors: Any, excess: Any) -> Any:
    """Errors with a small excess added. A large one counts less, so an exact law still wins."""
    return errors * (1 + np.log1p(excess / errors))
