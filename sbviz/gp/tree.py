"""One expression tree on its own, outside any population."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from sbviz.arrays import Floats, Integers
from sbviz.errors import InputError
from sbviz.gp.functions import FUNCTIONS, op_of

Ops = NDArray[np.int8]

CONSTANT = -1
INPUT = -2
ARITY = np.array([*(function.arity for function in FUNCTIONS), 0, 0])
"""The number of children by op. The two negative ops of the leaves index its end."""


@dataclass(frozen=True, eq=False)
class Tree:
    """An immutable tree in prefix order, so a subtree is a slice. Nodes count from 0."""

    ops: Ops
    """A position in `FUNCTIONS`, or `CONSTANT`, or `INPUT`."""
    values: Floats
    """A constant's value, an input's column, and 0 for a function."""

    def __post_init__(self) -> None:
        for name, dtype in (("ops", np.int8), ("values", np.float64)):
            array = np.array(getattr(self, name), dtype)
            array.flags.writeable = False
            object.__setattr__(self, name, array)

    @staticmethod
    def constant(value: float) -> "Tree":
        return Tree(np.array([CONSTANT]), np.array([value]))

    @staticmethod
    def input(column: int) -> "Tree":
        return Tree(np.array([INPUT]), np.array([column]))

    @staticmethod
    def call(name: str, *arguments: "Tree") -> "Tree":
        """The named function applied to trees."""
        op = op_of(name)
        if len(arguments) != ARITY[op]:
            raise InputError(f"{name} takes {ARITY[op]} argument(s), not {len(arguments)}.")
        return Tree(
            np.concatenate([[op], *(argument.ops for argument in arguments)]),
            np.concatenate([[0.0], *(argument.values for argument in arguments)]),
        )

    def __len__(self) -> int:
        return len(self.ops)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Tree) and self._bytes == other._bytes

    def __hash__(self) -> int:
        return hash(self._bytes)

    def __reduce__(self) -> tuple[type["Tree"], tuple[Ops, Floats]]:
        return Tree, (self.ops, self.values)

    @property
    def _bytes(self) -> bytes:
        return self.ops.tobytes() + self.values.tobytes()

    @property
    def nbytes(self) -> int:
        return self.ops.nbytes + self.values.nbytes

    def is_well_formed(self, n_inputs: int) -> bool:
        """Whether arrays from outside describe one whole tree. Kernels do not check."""
        if self.ops.ndim != 1 or self.ops.shape != self.values.shape or len(self) == 0:
            return False
        if self.ops.min() < INPUT or self.ops.max() >= len(FUNCTIONS):
            return False
        open_places = 1 + np.cumsum(ARITY[self.ops] - 1)
        columns = self.values[self.ops == INPUT]
        return bool(
            open_places[-1] == 0
            and (open_places[:-1] > 0).all()
            and np.isin(columns, np.arange(n_inputs)).all()
        )

    @cached_property
    def parents(self) -> Integers:
        """Each node's parent, and -1 for the root."""
        parents, waiting = [], [-1]
        for node, arity in enumerate(ARITY[self.ops].tolist()):
            parents.append(waiting.pop())
            waiting += [node] * arity
        return np.array(parents)

    @cached_property
    def depths(self) -> Integers:
        depths = [0]
        for parent in self.parents[1:].tolist():
            depths.append(depths[parent] + 1)
        return np.array(depths)

    @cached_property
    def sizes(self) -> Integers:
        """The number of nodes in each node's subtree."""
        sizes, parents = [1] * len(self), self.parents.tolist()
        for node in range(len(self) - 1, 0, -1):
            sizes[parents[node]] += sizes[node]
        return np.array(sizes)

    @property
    def height(self) -> int:
        """A leaf has height 0."""
        return int(self.depths.max())

    def children(self, node: int) -> tuple[int, ...]:
        arity = ARITY[self.ops[node]]
        if arity == 2:
            return node + 1, node + 1 + int(self.sizes[node + 1])
        return (node + 1,) if arity else ()

    def path(self, node: int) -> tuple[int, ...]:
        """The nodes from the root down to this one, both included."""
        path = [node]
        while path[-1] > 0:
            path.append(int(self.parents[path[-1]]))
        return tuple(reversed(path))

    def subtree(self, node: int) -> "Tree":
        end = node + self.sizes[node]
        return Tree(self.ops[node:end], self.values[node:end])

    def replace(self, node: int, subtree: "Tree") -> "Tree":
        """A copy with another subtree at this node."""
        end = node + self.sizes[node]
        return Tree(
            np.concatenate([self.ops[:node], subtree.ops, self.ops[end:]]),
            np.concatenate([self.values[:node], subtree.values, self.values[end:]]),
        )

    def scaled(self, a: float, b: float) -> "Tree":
        """`a + b * tree`: four more nodes, with this tree at node 4."""
        return Tree.call("+", Tree.constant(a), Tree.call("*", Tree.constant(b), self))
