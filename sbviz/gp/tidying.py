"""Rebuild a tree so that no constant does what another can.

Each subtree is carried upwards as a + b * T. Sums and products pass a and b on, and only the other
functions make them into nodes. What reaches the root is left to the root's own scaling.
"""

from sbviz.arrays import Floats, Records
from sbviz.compiling import step
from sbviz.gp.evaluation import on_numbers
from sbviz.gp.nodes import IS_AFFINE, MINUS, NONE, PLUS, TIMES, make, make_constant
from sbviz.gp.outputs import Scratch
from sbviz.gp.tree import ARITY, CONSTANT, INPUT, Ops

Scaled = tuple[float, float, int]
"""a, b and the node T, which is `NONE` for the constant a."""


@step
def _written(nodes: Records, table: Records, a: float, b: float, tree: int) -> int:
    """a + b * tree in as few nodes as possible."""
    if tree == NONE:
        return make_constant(nodes, table, a)
    if b == -1 and a != 0:
        return make(nodes, table, MINUS, make_constant(nodes, table, a), tree, 0.0)
    op, left = nodes[tree]["op"], nodes[tree]["left"]
    if b != 1 and op > TIMES and IS_AFFINE[op, 0] and nodes[left]["op"] == CONSTANT:
        numerator = make_constant(nodes, table, b * nodes[left]["value"])
        tree = make(nodes, table, op, numerator, nodes[tree]["right"], 0.0)
    elif b != 1:
        tree = make(nodes, table, TIMES, make_constant(nodes, table, b), tree, 0.0)
    return make(nodes, table, PLUS, make_constant(nodes, table, a), tree, 0.0) if a else tree


@step
def _sum(nodes: Records, table: Records, left: Scaled, right: Scaled) -> Scaled:
    (a, b, tree), (c, d, other) = left, right
    if NONE in (tree, other) or tree == other:
        return a + c, b + d, max(tree, other)
    if abs(d) == abs(b):
        return a + c, b, make(nodes, table, PLUS if d == b else MINUS, tree, other, 0.0)
    return a + c, b, make(nodes, table, PLUS, tree, _written(nodes, table, 0.0, d / b, other), 0.0)


@step
def _call(
    nodes: Records, table: Records, op: int, left: Scaled, right: Scaled, lanes: Floats
) -> Scaled:
    (a, b, tree), (c, d, other) = left, right
    if tree == NONE and other == NONE:
        return on_numbers(op, a, c, lanes), 0.0, NONE
    if op in (PLUS, MINUS):
        return _sum(nodes, table, left, right if op == PLUS else (-c, -d, other))
    if op == TIMES and tree == NONE:
        return a * c, a * d, other
    if IS_AFFINE[op, 0] and other == NONE:
        gain = on_numbers(op, 1.0, c, lanes)
        return a * gain, b * gain, tree
    gain = 1.0
    if IS_AFFINE[op, 0]:
        gain = b or a
        a, b = (a / gain, b / gain) if gain else (1.0, 0.0)
    if op == TIMES:
        gain, c, d = gain * d, c / d, 1.0
    first = _written(nodes, table, a, b, tree)
    second = _written(nodes, table, c, d, other)
    return 0.0, gain, make(nodes, table, op, first, second, 0.0)


@step
def tidy(nodes: Records, table: Records, ops: Ops, values: Floats, scratch: Scratch) -> Scaled:
    """A tree in prefix order as a + b * T. It makes at most five nodes for each of the tree's."""
    shifts, gains, trees, top = scratch.numbers[0], scratch.numbers[1], scratch.waiting, -1
    for node in range(len(ops) - 1, -1, -1):
        op, first = ops[node], top
        top += 1 - int(ARITY[op])
        result = values[node], 0.0, NONE
        if op == INPUT:
            result = 0.0, 1.0, make(nodes, table, INPUT, NONE, NONE, values[node])
        elif op != CONSTANT:
            left, right = (
                (shifts[first], gains[first], trees[first]),
                (shifts[top], gains[top], trees[top]),
            )
            result = _call(nodes, table, int(op), left, right, scratch.stack)
        shifts[top], gains[top], trees[top] = result if result[1] else (result[0], 0.0, NONE)
    return shifts[0], gains[0], trees[0]
