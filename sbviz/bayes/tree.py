"""A regression tree's rules, in the units of the user's inputs."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from sbviz.arrays import Floats, Integers
from sbviz.bayes.nodes import LEAF


def is_forest(inputs: Integers, sizes: Integers) -> bool:
    """Whether inputs in prefix order make whole trees of these sizes, one after another."""
    if sizes.sum() != len(inputs) or (sizes < 1).any():
        return False
    # Leaves outnumber splits by one more each time a tree ends, and never sooner.
    surplus = np.maximum.accumulate(np.cumsum(np.where(inputs == LEAF, 1, -1)))
    ends = np.searchsorted(surplus, np.arange(1, len(sizes) + 1))
    return np.array_equal(ends, np.cumsum(sizes) - 1)


@dataclass(frozen=True)
class SplitTree:
    """Nodes in prefix order. A row goes left where its input is at most the threshold."""

    inputs: tuple[int, ...] = (LEAF,)
    thresholds: tuple[float, ...] = (0.0,)
    """Zero for a leaf."""

    def __len__(self) -> int:
        return len(self.inputs)

    @cached_property
    def sizes(self) -> tuple[int, ...]:
        """The number of nodes in each node's subtree."""
        sizes = [1] * len(self)
        for node in reversed(range(len(self))):
            if self.inputs[node] != LEAF:
                sizes[node] += sizes[node + 1] + sizes[node + 1 + sizes[node + 1]]
        return tuple(sizes)

    def children(self, node: int) -> tuple[int, ...]:
        return () if self.inputs[node] == LEAF else (node + 1, node + 1 + self.sizes[node + 1])

    def subtree(self, node: int) -> range:
        return range(node, node + self.sizes[node])

    @cached_property
    def parents(self) -> tuple[int, ...]:
        """The root's is -1."""
        parents = {child: node for node in range(len(self)) for child in self.children(node)}
        return tuple(parents.get(node, -1) for node in range(len(self)))

    @cached_property
    def depths(self) -> tuple[int, ...]:
        depths = [0]
        for parent in self.parents[1:]:
            depths.append(depths[parent] + 1)
        return tuple(depths)

    @cached_property
    def leaves(self) -> tuple[int, ...]:
        return tuple(node for node, column in enumerate(self.inputs) if column == LEAF)

    @property
    def height(self) -> int:
        return max(self.depths)

    def rows(self, X: Floats) -> list[Integers]:
        """The rows of X that reach each node."""
        rows = [np.arange(len(X))] * len(self)
        for node, column in enumerate(self.inputs):
            if column != LEAF:
                goes_left = X[rows[node], column] <= self.thresholds[node]
                left, right = self.children(node)
                rows[left], rows[right] = rows[node][goes_left], rows[node][~goes_left]
        return rows

    def leaf_of(self, X: Floats) -> Integers:
        """The node in which each row of X ends."""
        rows, ends = self.rows(X), np.zeros(len(X), int)
        for leaf in self.leaves:
            ends[rows[leaf]] = leaf
        return ends

    def cells(self, low: Floats, high: Floats) -> Floats:
        """For each node, the lower and the upper corner of its part of a box."""
        cells = np.tile(np.array([low, high], float), (len(self), 1, 1))
        for node, column in enumerate(self.inputs):
            if column != LEAF:
                left, right = self.children(node)
                cells[left] = cells[right] = cells[node]
                edge = np.clip(self.thresholds[node], *cells[node, :, column])
                cells[left, 1, column] = cells[right, 0, column] = edge
        return cells
