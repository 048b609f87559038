"""Checks on what a tree does between and just beyond the training rows."""

import math

import numpy as np

from sbviz.compiling import kernel, step
from sbviz.gp.evaluation import execute, operand
from sbviz.gp.forest import unfold
from sbviz.gp.functions import FUNCTIONS
from sbviz.gp.lanes import LANES, aligned_empty, padded
from sbviz.gp.nodes import Records
from sbviz.gp.outputs import Scratch, Store
from sbviz.gp.pool import Pool
from sbviz.gp.problem import Problem
from sbviz.gp.rowwise import apply
from sbviz.gp.tree import INPUT, Floats, Integers, Tree

PROBES = 256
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
    pool = Pool(box)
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


class Guard:
    """Rows that the data could plausibly have held, on which a prediction should stay in range."""

    def __init__(self, problem: Problem, levels: int, knobs: Floats) -> None:
        self.box = problem.box
        random = np.random.default_rng(0)
        X, y = problem.X, problem.y
        one, other = random.integers(len(y), size=(2, PROBES))
        sources = np.arange(X.shape[1]) if problem.sources is None else problem.sources
        # Half of the probes are a row with one input moved to an end of its range or a bit past it.
        probes = X[one].copy()
        half = PROBES // 2
        columns = random.integers(sources.max() + 1, size=half)
        share = np.where(random.random(half) < 0.5, -knobs[3], 1 + knobs[3]) * np.sqrt(
            random.random(half) ** 0
        )
        ends = self.box[0] + share[:, None] * (self.box[1] - self.box[0])
        probes[:half] = np.where(sources == columns[:, None], ends, probes[:half])
        # The others lie on the line through two rows.
        probes[half:] += random.uniform(-knobs[3] * 2, 0.5, (half, 1)) * (X[other] - X[one])[half:]
        self._probes = padded(probes.T)
        margin = knobs[4] * np.ptp(y)
        self._low, self._high = np.full(PROBES, y.min() - margin), np.full(PROBES, y.max() + margin)
        self._stack = aligned_empty((levels, PROBES))

    def excess(self, store: Store, roots: Integers, scratch: Scratch) -> Floats:
        """For each tree, the mean square by which its predictions leave the range."""
        excess = np.empty(len(roots))
        _excess(store, roots, self._probes, self._low, self._high, scratch, self._stack, excess)
        return excess
