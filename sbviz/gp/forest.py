"""A frozen copy of a population's trees, compact because they still share their subtrees."""

from dataclasses import dataclass

import numpy as np

from sbviz.arrays import Floats, Integers, Records
from sbviz.compiling import kernel
from sbviz.gp.nodes import NONE, make, number_reachable
from sbviz.gp.settings import MAX_HEIGHT, MAX_NODES
from sbviz.gp.tree import ARITY, INPUT, Ops, Tree

STORED_NODE = np.dtype([("op", "i1"), ("left", "<i4"), ("right", "<i4"), ("value", "<f8")])


@kernel
def _store(nodes: Records, numbers: Integers, stored: Records) -> None:
    for old, new in enumerate(numbers):
        if new != NONE:
            node, copy = nodes[old], stored[new]
            is_leaf = node["op"] < 0
            copy["op"], copy["value"] = node["op"], node["value"] if is_leaf else 0.0
            copy["left"] = NONE if is_leaf else numbers[node["left"]]
            copy["right"] = NONE if is_leaf else numbers[node["right"]]


@kernel
def _restore(stored: Records, nodes: Records, table: Records, numbers: Integers) -> None:
    for old in range(len(stored)):
        node = stored[old]
        left, right = NONE, NONE
        if node["op"] >= 0:
            left, right = numbers[node["left"]], numbers[node["right"]]
        numbers[old] = make(nodes, table, node["op"], left, right, node["value"])


@kernel
def unfold(stored: Records, root: int, ops: Ops, values: Floats, waiting: Integers) -> int:
    """Write a tree in prefix order and return its size, or 0 if the arrays are too short."""
    count, top, waiting[0] = 0, 0, root
    while top >= 0:
        if count == len(ops) or top + 1 == len(waiting):
            return 0
        node = stored[waiting[top]]
        ops[count], values[count] = node["op"], node["value"]
        count += 1
        waiting[top] = node["right"]
        top += ARITY[node["op"]] - 1
        if node["op"] >= 0:
            waiting[top] = node["left"]
    return count


@dataclass(frozen=True, eq=False)
class Forest:
    """Nodes with children before parents, and the root of each tree."""

    nodes: Records
    roots: Integers

    @staticmethod
    def of(nodes: Records, roots: Integers) -> "Forest":
        """Copy some trees out of live nodes."""
        numbers = np.empty(len(nodes), np.int64)
        stored = np.empty(number_reachable(nodes, roots, 0, numbers), STORED_NODE)
        _store(nodes, numbers, stored)
        return Forest(stored, numbers[roots])

    def restore(self, nodes: Records, table: Records) -> Integers:
        """Add the trees to live nodes that have room for them, and return their roots there."""
        numbers = np.empty(len(self.nodes), np.int64)
        _restore(self.nodes, nodes, table, numbers)
        return numbers[self.roots]

    def __len__(self) -> int:
        return len(self.roots)

    def __getitem__(self, index: int) -> Tree:
        ops, values = np.empty(2 * MAX_NODES, np.int8), np.empty(2 * MAX_NODES)
        waiting = np.empty(2 * MAX_HEIGHT, np.int64)
        size = unfold(self.nodes, int(self.roots[index]), ops, values, waiting)
        return Tree(ops[:size], values[:size])

    @property
    def nbytes(self) -> int:
        return self.nodes.nbytes + self.roots.nbytes

    def is_well_formed(self, n_inputs: int) -> bool:
        """Whether arrays from outside can be walked safely. Kernels do not check."""
        nodes, roots = self.nodes, self.roots
        if nodes.dtype != STORED_NODE or roots.dtype != np.int64 or nodes.ndim * roots.ndim != 1:
            return False
        ops = nodes["op"]
        if not ((ops >= INPUT) & (ops < len(ARITY) - 2)).all():
            return False
        inner = np.flatnonzero(ops >= 0)
        left, right = nodes["left"][inner], nodes["right"][inner]
        return bool(
            ((left >= 0) & (left < inner) & (right >= 0) & (right < inner)).all()
            and (left == right)[ARITY[ops[inner]] == 1].all()
            and np.isin(nodes["value"][ops == INPUT], np.arange(n_inputs)).all()
            and ((roots >= 0) & (roots < len(nodes))).all()
        )
