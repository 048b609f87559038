"""The output of one tree on any rows."""

import numpy as np
from numpy.typing import NDArray

from sbviz.compiling import kernel, step, viewing_step
from sbviz.errors import InputError
from sbviz.gp.lanes import LANES, aligned_empty, padded_length
from sbviz.gp.rowwise import apply
from sbviz.gp.tree import ARITY, CONSTANT, INPUT, Floats, Integers, Tree

BLOCK = 256
"""Rows evaluated together: few enough that a tree's working rows stay in the fastest cache."""


@step
def fill(row: Floats, value: float) -> None:
    for i in range(len(row)):
        row[i] = value


@step
def copy(source: Floats, target: Floats) -> None:
    for i in range(len(target)):
        target[i] = source[i]


@viewing_step
def _operand(
    ops: NDArray[np.int8], values: Floats, node: int, inputs: Floats, own: Floats
) -> Floats:
    if ops[node] == INPUT:
        return inputs[int(values[node])]  # type: ignore[no-any-return]
    return own[:LANES] if ops[node] == CONSTANT else own


@kernel
def _evaluate(
    ops: NDArray[np.int8],
    values: Floats,
    X: Floats,
    used: Integers,
    inputs: Floats,
    stack: Floats,
    waiting: Integers,
    outputs: Floats,
) -> None:
    """Write the outputs of as many nodes, from the root on, as `outputs` has rows."""
    for start in range(0, len(X), inputs.shape[1]):
        rows = min(inputs.shape[1], len(X) - start)
        for column in used:
            for i in range(rows):
                inputs[column, i] = X[start + i, column]
        top = -1
        for node in range(len(ops) - 1, -1, -1):
            op, first = ops[node], top
            top += 1 - ARITY[op]
            if op == CONSTANT:
                fill(stack[top] if node < len(outputs) else stack[top, :LANES], values[node])
            elif op != INPUT:
                right = _operand(ops, values, waiting[top], inputs, stack[top])
                if len(right) == LANES:  # about to be overwritten while still being read
                    copy(right, stack[-1, :LANES])
                    right = stack[-1, :LANES]
                left = _operand(ops, values, waiting[first], inputs, stack[first])
                apply(op, right if first == top else left, right, stack[top])
            waiting[top] = node
            if node < len(outputs):
                result = inputs[int(values[node])] if op == INPUT else stack[top]
                copy(result, outputs[node, start : start + rows])


def _outputs(tree: Tree, X: Floats, nodes: int) -> Floats:
    used = np.unique(tree.values[tree.ops == INPUT]).astype(np.int64)
    if X.ndim != 2 or (len(used) and used[-1] >= X.shape[1]):
        raise InputError(f"The formula needs a table with more columns than shape {X.shape}.")
    rows = np.require(X, np.float64, "C").view()
    rows.flags.writeable = False  # one compiled version serves read-only arrays too
    block = padded_length(min(max(len(X), 1), BLOCK))
    levels = int(np.cumsum(1 - ARITY[tree.ops[::-1]]).max())
    inputs, stack = aligned_empty((X.shape[1], block)), aligned_empty((levels + 1, block))
    inputs[used] = 0.0  # stray subnormal numbers in the padding would be slow
    outputs = np.empty((nodes, len(X)))
    _evaluate(tree.ops, tree.values, rows, used, inputs, stack, np.empty(levels, np.int64), outputs)
    return outputs


def evaluate(tree: Tree, X: Floats) -> Floats:
    """The tree's output for each row of X."""
    return _outputs(tree, X, 1).reshape(-1)


def node_outputs(tree: Tree, X: Floats) -> Floats:
    """The output of every node, in prefix order: nodes by rows."""
    return _outputs(tree, X, len(tree))
