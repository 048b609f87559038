"""The structure of a population: immutable nodes that all its trees share.

A node is made once for each distinct subtree, after its children, so equal subtrees have equal
numbers and counting upwards visits children first. An offspring is only a new path to the root.
"""

import numpy as np
from numpy.typing import NDArray

from sbviz.arrays import Floats, Integers, Records
from sbviz.compiling import kernel, step
from sbviz.gp.functions import FUNCTIONS, op_of
from sbviz.gp.tree import ARITY, CONSTANT, INPUT, Ops
from sbviz.streams import scramble

NONE = -1
FIXED, AFFINE, VARYING = range(3)
"""A node's kind: it has no input below it; it scales and shifts one child; or any other."""

NODE = np.dtype(
    [
        ("value", "f8"),  # as in Tree; for a FIXED function, its output once that is known
        ("hash", "u8"),  # of the subtree alone, so it orders trees alike in any population
        ("left", "i4"),
        ("right", "i4"),  # the same as left under a function of one argument
        ("size", "i4"),
        ("height", "i2"),
        ("op", "i1"),
        ("kind", "i1"),
    ],
    align=True,
)
PLUS, MINUS, TIMES = op_of("+"), op_of("-"), op_of("*")
IS_AFFINE = np.array([[side in function.affine_in for side in (0, 1)] for function in FUNCTIONS])


def new_table(capacity: int) -> NDArray[np.int32]:
    """An empty hash table for so many nodes. Its last entry counts the nodes."""
    return np.zeros((1 << (capacity + capacity // 2).bit_length()) + 1, np.int32)


@step
def _find(nodes: Records, table: Records, key: np.uint64) -> int:
    """The table's entry for a hash: the node's number plus 1, or 0 where it would go."""
    mask = len(table) - 2
    entry = np.int64(key >> np.uint64(1)) & mask
    while table[entry] and nodes[table[entry] - 1]["hash"] != key:
        entry = (entry + 1) & mask
    return int(entry)


@step
def make(nodes: Records, table: Records, op: int, left: int, right: int, value: float) -> int:
    """The node with these parts. A leaf's children are `NONE`."""
    if op < 0:
        key = scramble(scramble(np.uint64(op)) + np.float64(value).view(np.uint64))
    else:
        key = scramble(scramble(nodes[left]["hash"] + np.uint64(op)) + nodes[right]["hash"])
    entry = _find(nodes, table, key)
    if table[entry]:
        return int(table[entry] - 1)
    node = nodes[table[-1]]
    table[-1] += 1
    table[entry] = table[-1]
    node["op"], node["left"], node["right"] = op, left, right
    node["value"], node["hash"] = value, key
    if op < 0:
        node["size"], node["height"], node["kind"] = 1, 0, VARYING if op == INPUT else FIXED
        return int(table[-1] - 1)
    first, second = nodes[left], nodes[right]
    node["size"] = 1 + first["size"] + (ARITY[op] - 1) * second["size"]
    node["height"] = 1 + max(first["height"], second["height"])
    if second["kind"] == FIXED:
        node["kind"] = FIXED if first["kind"] == FIXED else AFFINE if IS_AFFINE[op, 0] else VARYING
    else:
        node["kind"] = AFFINE if first["kind"] == FIXED and IS_AFFINE[op, 1] else VARYING
    return int(table[-1] - 1)


@step
def make_constant(nodes: Records, table: Records, value: float) -> int:
    return make(nodes, table, CONSTANT, NONE, NONE, value)


@step
def make_scaled(nodes: Records, table: Records, a: float, b: float, tree: int) -> int:
    product = make(nodes, table, TIMES, make_constant(nodes, table, b), tree, 0.0)
    return make(nodes, table, PLUS, make_constant(nodes, table, a), product, 0.0)


@kernel
def make_tree(nodes: Records, table: Records, ops: Ops, values: Floats, waiting: Integers) -> int:
    """The root of a tree given in prefix order."""
    top = -1
    for node in range(len(ops) - 1, -1, -1):
        op, first = ops[node], top
        top += 1 - ARITY[op]
        left, right = (waiting[first], waiting[top]) if op >= 0 else (NONE, NONE)
        waiting[top] = make(nodes, table, op, left, right, values[node])
    return int(waiting[0])


@step
def as_scaling(nodes: Records, number: int) -> tuple[int, float, float]:
    """The node as a + b * child, if it only adds or multiplies a constant. Else as 0 + 1 * itself.

    Computing it in that form gives the very same numbers, as -0.0 + 1.0 * x is always x.
    """
    node = nodes[number]
    if node["kind"] != AFFINE or node["op"] > TIMES:
        return number, -0.0, 1.0
    is_left = nodes[node["left"]]["kind"] != FIXED
    child = int(node["left"] if is_left else node["right"])
    constant = nodes[node["right"] if is_left else node["left"]]["value"]
    if node["op"] == TIMES:
        return child, -0.0, constant
    if node["op"] == PLUS:
        return child, constant, 1.0
    return (child, -constant, 1.0) if is_left else (child, constant, -1.0)


@step
def unwrap(nodes: Records, number: int) -> tuple[int, float, float]:
    """As `as_scaling`, but through both levels of a + b * T."""
    child, a, b = as_scaling(nodes, number)
    if b == 1 and nodes[child]["op"] == TIMES:
        child, _, b = as_scaling(nodes, child)
    return child, a, b


@step
def descend(nodes: Records, root: int, position: int, path: Integers, sides: Integers) -> int:
    """Walk to a prefix position and return its depth. `sides` says which child each step took."""
    depth, path[0] = 0, root
    while position > 0:
        node = nodes[path[depth]]
        left_size = nodes[node["left"]]["size"]
        sides[depth] = position > left_size
        position -= 1 + sides[depth] * left_size
        path[depth + 1] = node["right"] if sides[depth] else node["left"]
        depth += 1
    return depth


@step
def replace(
    nodes: Records, table: Records, path: Integers, sides: Integers, depth: int, subtree: int
) -> int:
    """The root of the tree that has another subtree at the end of a path."""
    for level in range(depth - 1, -1, -1):
        node = nodes[path[level]]
        left = node["left"] if sides[level] else subtree
        right = subtree if sides[level] or ARITY[node["op"]] == 1 else node["right"]
        subtree = make(nodes, table, node["op"], left, right, 0.0)
    return subtree


@kernel
def number_reachable(nodes: Records, roots: Integers, pinned: int, numbers: Integers) -> int:
    """Count the nodes below roots, and the first `pinned`. The others' number is `NONE`."""
    for node in range(len(numbers)):
        numbers[node] = node < pinned
    for root in roots:
        numbers[root] = 1
    for node in range(len(numbers) - 1, pinned - 1, -1):
        # A leaf's children are NONE, so it adds nothing to the last entry. A branch costs more.
        marks = numbers[node] & (nodes[node]["op"] >= 0)
        numbers[nodes[node]["left"]] |= marks
        numbers[nodes[node]["right"]] |= marks
    count = 0
    for node in range(len(numbers)):
        is_reached = numbers[node]
        numbers[node] = count if is_reached else NONE
        count += is_reached
    return count


@kernel
def renumber(nodes: Records, table: Records, numbers: Integers) -> None:
    """Move the nodes to their new numbers, and forget those that have none."""
    for entry in range(len(table)):
        table[entry] = 0
    for old, new in enumerate(numbers):
        if new != NONE:
            nodes[new] = nodes[old]
            node = nodes[new]
            if node["op"] >= 0:
                node["left"], node["right"] = numbers[node["left"]], numbers[node["right"]]
            table[_find(nodes, table, node["hash"])] = table[-1] = new + 1
