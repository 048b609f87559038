"""The output of one tree on any rows."""

import numpy as np

from sbviz.arrays import Floats, Integers
from sbviz.compiling import kernel, step, viewing_step
from sbviz.errors import InputError
from sbviz.gp.lanes import LANES, aligned_empty, padded_length
from sbviz.gp.rowwise import apply
from sbviz.gp.tree import ARITY, CONSTANT, INPUT, Ops, Tree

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


@step
def on_numbers(op: int, left: float, right: float, lanes: Floats) -> float:
    """A function of two numbers, computed in the first vectors of two rows."""
    first, second = lanes[0, :LANES], lanes[1, :LANES]
    fill(first, left)
    fill(second, right)
    apply(op, first, second, first)
    return float(first[0])


@viewing_step
def operand(ops: Ops, values: Floats, node: int, inputs: Floats, own: Floats) -> Floats:
    """Where a node's output is: among the inputs, or in its own row of the stack."""
    if ops[node] == INPUT:
        return inputs[int(values[node])]  # type: ignore[no-any-return]
    return own[:LANES] if ops[node] == CONSTANT else own


@step
def execute(
    ops: Ops, values: Floats, node: int, inputs: Floats, stack: Floats, waiting: Integers, top: int
) -> int:
    """Run one node of a tree, taken from last to first, on a stack of rows. Returns the new top.

    `waiting` names the node at each level. The stack's last row is spare.
    """
    op, first = ops[node], top
    top += 1 - int(ARITY[op])
    if op == CONSTANT:
        fill(stack[top, :LANES], values[node])
    elif op != INPUT:
        right = operand(ops, values, waiting[top], inputs, stack[top])
        if len(right) == LANES:  # a constant would be overwritten while it is still being read
            copy(right, stack[-1, :LANES])
            right = stack[-1, :LANES]
        left = operand(ops, values, waiting[first], inputs, stack[first])
        apply(op, right if first == top else left, right, stack[top])
    waiting[top] = node
    return top


@kernel
def _evaluate(
    ops: Ops,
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
            top = execute(ops, values, node, inputs, stack, waiting, top)
            if node < len(outputs):
                result = operand(ops, values, node, inputs, stack[top])
                if ops[node] == CONSTANT:
                    fill(outputs[node, start : start + rows], values[node])
                else:
                    copy(result, outputs[node, start : start + rows])


def _outputs(tree: Tree, X: Floats, nodes: int) -> Floats:
    used = np.bincount(tree.values[tree.ops == INPUT].astype(np.int64)).nonzero()[0]
    if X.ndim != 2 or (len(used) and used[-1] >= X.shape[1]):
        raise InputError(f"The formula needs a table with more columns than shape {X.shape}.")
    rows = np.require(X, np.float64, "C").view()
    rows.flags.writeable = False  # one compiled version serves read-only arrays too
    block = padded_length(min(max(len(X), 1), BLOCK))
    levels = int((1 - ARITY).take(tree.ops[::-1]).cumsum().max())
    room = aligned_empty((levels + 1 + X.shape[1], block))
    stack, inputs = room[: levels + 1], room[levels + 1 :]
    inputs[used] = 0.0  # stray subnormal numbers in the padding would be slow
    outputs = np.empty((nodes, len(X)))
    ops, values, waiting = tree.ops.copy(), tree.values.copy(), np.empty(levels, np.int64)
    _evaluate(ops, values, rows, used, inputs, stack, waiting, outputs)
    return outputs


def evaluate(tree: Tree, X: Floats) -> Floats:
    """The tree's output for each row of X."""
    return _outputs(tree, X, 1).reshape(-1)


def node_outputs(tree: Tree, X: Floats) -> Floats:
    """The output of every node, in prefix order: nodes by rows."""
    return _outputs(tree, X, len(tree))
