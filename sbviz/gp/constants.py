"""Fit all constants of a tree at once, by Levenberg-Marquardt."""

import math
from typing import NamedTuple

import numpy as np

from sbviz.arrays import Floats, Integers
from sbviz.compiling import kernel, step, viewing_step
from sbviz.gp.evaluation import copy, fill
from sbviz.gp.lanes import LANES, aligned_empty, row_loop
from sbviz.gp.problem import Problem
from sbviz.gp.rowwise import apply, chain
from sbviz.gp.tree import ARITY, CONSTANT, INPUT, Ops, Tree

BLOCK = 256
_TILE = 4

_residuals = row_loop(
    [lambda root_weight, y, output: _with_square(root_weight * (y - output))], sums=1
)
_products = row_loop(
    [lambda one, *four: tuple(one * other for other in four)], sums=4, writes=False
)


def _with_square(value: Floats) -> tuple[Floats, Floats]:
    return value, value * value


class Tape(NamedTuple):
    """Room to differentiate a tree on a block of rows."""

    outputs: Floats
    """A row per node."""
    slopes: Floats
    """The weighted derivative of the root by each node, and a last row for the residual."""
    links: Integers
    """Three rows: each node's right child, whether it has a constant below, and the constants."""
    normal: Floats
    """The normal equations, and their damped factor."""
    vectors: Floats

    @staticmethod
    def allocate(max_nodes: int) -> "Tape":
        side = max_nodes // 2 + 2 + _TILE
        return Tape(
            aligned_empty((max_nodes, BLOCK)),
            aligned_empty((max_nodes + 1, BLOCK)),
            np.empty((3, max_nodes + 1 + _TILE), np.int64),
            np.empty((2, side, side)),
            np.empty((2, side)),
        )


@step
def _link(ops: Ops, links: Integers) -> int:
    """Fill the links and return the number of constants."""
    ends, count = links[2], 0
    for node in range(len(ops) - 1, -1, -1):
        if ops[node] < 0:
            ends[node], links[1, node] = node + 1, ops[node] == CONSTANT
        else:
            right = ends[node + 1] if ARITY[ops[node]] == 2 else node + 1
            ends[node], links[0, node] = ends[right], right
            links[1, node] = links[1, node + 1] | links[1, right]
    for node in range(len(ops)):
        links[2, count] = node
        count += ops[node] == CONSTANT
    return count


@viewing_step
def _output(
    ops: Ops, values: Floats, node: int, inputs: Floats, start: int, rows: int, tape: Tape
) -> Floats:
    if ops[node] == INPUT:
        return inputs[int(values[node]), start : start + rows]
    return tape.outputs[node, : LANES if ops[node] == CONSTANT else rows]


@step
def _accumulate(tape: Tape, count: int, rows: int, residual: int) -> None:
    """Add a block to the lower triangle of [J r]ᵀ[J r]."""
    listed, slopes, normal = tape.links[2], tape.slopes, tape.normal[0]
    for at in range(count, count + _TILE):
        listed[at] = residual
    for one in range(count + 1):
        for other in range(0, min(one + 1, count), _TILE):
            tile = listed[other : other + _TILE]
            four = slopes[tile[0]], slopes[tile[1]], slopes[tile[2]], slopes[tile[3]]
            sums = _products(0, (slopes[listed[one], :rows], four[0], four[1], four[2], four[3]))
            for k in range(_TILE):
                normal[one, other + k] += sums[k]


@step
def _sweep(
    ops: Ops,
    values: Floats,
    inputs: Floats,
    y: Floats,
    root_weights: Floats,
    count: int,
    tape: Tape,
) -> float:
    """The mean squared error. With a `count` of constants, also their normal equations."""
    error, last = 0.0, len(tape.slopes) - 1
    for one in range(count + 1 if count else 0):
        fill(tape.normal[0, one, : count + _TILE], 0.0)
    for node in range(len(ops)):
        if ops[node] == CONSTANT:
            fill(tape.outputs[node, :LANES], values[node])
    for start in range(0, len(y), BLOCK):
        rows = min(BLOCK, len(y) - start)
        for node in range(len(ops) - 1, -1, -1):
            if ops[node] >= 0:
                left = _output(ops, values, node + 1, inputs, start, rows, tape)
                right = _output(ops, values, tape.links[0, node], inputs, start, rows, tape)
                apply(ops[node], left, right, tape.outputs[node, :rows])
        root = _output(ops, values, 0, inputs, start, rows, tape)
        weights = root_weights[start : start + rows]
        error += _residuals(0, (tape.slopes[last, :rows], weights, y[start : start + rows], root))[
            0
        ]
        if count == 0:
            continue
        copy(weights, tape.slopes[0, :rows])
        for node in range(len(ops)):
            for side in range(ARITY[ops[node]]):
                child = tape.links[0, node] if side else node + 1
                if tape.links[1, child]:
                    left = _output(ops, values, node + 1, inputs, start, rows, tape)
                    right = _output(ops, values, tape.links[0, node], inputs, start, rows, tape)
                    chain(
                        ops[node], side, tape.slopes[node], left, right, tape.slopes[child, :rows]
                    )
        _accumulate(tape, count, rows, last)
    return error if math.isfinite(error) else math.inf


@step
def _solve(normal: Floats, count: int, damping: float, factor: Floats, change: Floats) -> None:
    """Solve the damped normal equations by Cholesky. A constant with no effect does not move."""
    for row in range(count + 1):  # the last row, of the right-hand side, is forward substitution
        for column in range(min(row + 1, count)):
            total = normal[row, column] * (1 + damping if row == column else 1.0)
            for k in range(column):
                total -= factor[row, k] * factor[column, k]
            if row == column:
                factor[row, row] = 1 / math.sqrt(total) if 0 < total < math.inf else 0.0
            else:
                factor[row, column] = (
                    total * factor[column, column] if factor[column, column] else 0.0
                )
    for row in range(count - 1, -1, -1):
        total = factor[count, row]
        for k in range(row + 1, count):
            total -= factor[k, row] * change[k] if change[k] else 0.0
        change[row] = total * factor[row, row] if factor[row, row] else 0.0


@kernel
def descend_constants(
    ops: Ops,
    values: Floats,
    inputs: Floats,
    y: Floats,
    root_weights: Floats,
    iterations: int,
    least_gain: float,
    tape: Tape,
) -> float:
    """Improve the constants in `values`, and return the mean squared error. It never rises.

    It stops early at a step that gains less than the share `least_gain`.
    """
    count = _link(ops, tape.links)
    listed, change, before = tape.links[2, :count], tape.vectors[0], tape.vectors[1]
    error, damping, is_stale = math.inf, 1e-3, True
    for _ in range(max(iterations, 1)):
        if is_stale:
            error = _sweep(ops, values, inputs, y, root_weights, count, tape)
        if count == 0 or iterations == 0 or not 0 < error < math.inf:
            break
        _solve(tape.normal[0], count, damping, tape.normal[1], change)
        for at, node in enumerate(listed):
            before[at] = values[node]
            values[node] += change[at]
        trial = _sweep(ops, values, inputs, y, root_weights, 0, tape)
        is_stale = trial < error
        if is_stale:
            is_done, error, damping = (
                trial > error * (1 - least_gain),
                trial,
                max(damping / 10, 1e-14),
            )
        else:
            is_done, damping = damping > 1e6, damping * 10
            for at, node in enumerate(listed):
                values[node] = before[at]
        if is_done:
            break
    return error


def fitted(tree: Tree, problem: Problem, iterations: int = 50) -> Tree:
    """The tree with the constants that give the least weighted error near its own."""
    ops, values, tape = tree.ops.copy(), tree.values.copy(), Tape.allocate(len(tree))
    rows = problem.inputs, problem.target.values, problem.basis[0]
    descend_constants(ops, values, *rows, iterations, 1e-9, tape)
    return Tree(ops, values)


def fit_constants(tree: Tree, X: Floats, y: Floats, weights: Floats | None = None) -> Tree:
    """`fitted`, for plain arrays."""
    return fitted(tree, Problem(X, y, weights))
