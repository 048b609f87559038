"""Many drawn trees at once, with the work that they have in common done only once.

A cell is what a path of rules from the root selects. Draws of a chain share most of their paths,
so rows are sorted into each distinct cell, and not through each tree. Cell 0 is the root, and
distinct split number s makes the cells 2s + 1 and 2s + 2.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from sbviz.arrays import Floats, Integers, Records
from sbviz.bayes.nodes import LEAF, partition, record_type
from sbviz.compiling import kernel, step

_SPLIT = record_type("cell input earlier", "threshold")
"""`earlier` is another split of the same cell, or -1."""


class Cells(NamedTuple):
    splits: Records
    visits: Integers
    """Every cell, in an order that finishes with a split before the next one of the same cell."""
    leaves: Integers
    """The leaves of all trees, sorted by cell."""
    starts: Integers
    """Where each cell's leaves start among those."""


class Walk(NamedTuple):
    """Some rows on their way through the cells."""

    cells: Cells
    columns: Floats
    order: Integers
    ends: Integers
    """For each cell that was entered, where its rows start and end in `order`."""


@kernel
def _merge(
    inputs: Integers,
    thresholds: Floats,
    splits: Records,
    latest: Integers,
    stack: Integers,
    cells: Integers,
    visits: Integers,
) -> int:
    """Find the distinct splits and each node's cell, and return the number of splits."""
    count = top = 0
    for node in range(len(inputs)):
        cells[node] = cell = stack[top - 1] if top else 0
        top = max(top - 1, 0)
        column, threshold, found = inputs[node], thresholds[node], latest[cell]
        if column == LEAF:
            continue
        while found >= 0 and not (
            splits[found]["input"] == column and splits[found]["threshold"] == threshold
        ):
            found = splits[found]["earlier"]
        if found < 0:
            found, new = count, splits[count]
            new["cell"], new["input"], new["threshold"] = cell, column, threshold
            new["earlier"], latest[cell] = latest[cell], found
            count += 1
        stack[top], stack[top + 1] = 2 * found + 2, 2 * found + 1
        top += 2
    stack[0], top = 0, 1
    for turn in range(2 * count + 1):
        top -= 1
        visits[turn] = stack[top]
        split = latest[visits[turn]]
        while split >= 0:
            stack[top], stack[top + 1] = 2 * split + 2, 2 * split + 1
            top, split = top + 2, splits[split]["earlier"]
    return count


@step
def enter(walk: Walk, cell: int) -> tuple[int, int]:
    """Where a cell's rows are in `order`, when the cells are entered in the order of visits."""
    cells, columns, order, ends = walk
    if cell == 0:
        ends[0, 0], ends[0, 1] = 0, len(order)
    elif cell & 1:
        split = cells.splits[cell >> 1]
        first, last = ends[split["cell"], 0], ends[split["cell"], 1]
        middle = partition(order, first, last, columns[split["input"]], split["threshold"])
        ends[cell, 0], ends[cell, 1] = first, middle
        ends[cell + 1, 0], ends[cell + 1, 1] = middle, last
    return ends[cell, 0], ends[cell, 1]


@kernel
def _mark_leaves(walk: Walk, trees: Integers, out: Integers) -> None:
    cells = walk.cells
    for cell in cells.visits:
        first, last = enter(walk, cell)
        for leaf in cells.leaves[cells.starts[cell] : cells.starts[cell + 1]]:
            marks = out[trees[leaf]]
            for row in walk.order[first:last]:
                marks[row] = leaf


@kernel
def _add_by_cell(walk: Walk, terms: Floats, sums: Floats) -> None:
    for cell in walk.cells.visits:
        first, last = enter(walk, cell)
        if walk.cells.starts[cell] < walk.cells.starts[cell + 1]:
            own = terms[cell]
            for row in walk.order[first:last]:
                for column in range(len(own)):
                    sums[row, column] += own[column]


@dataclass(frozen=True, eq=False)
class Forest:
    """Trees whose nodes lie one after another. Their leaves are numbered in that order."""

    sizes: Integers
    inputs: Integers
    thresholds: Floats

    @cached_property
    def trees(self) -> Integers:
        """The tree of each leaf."""
        return np.repeat(np.arange(len(self.sizes)), (self.sizes + 1) // 2)

    @cached_property
    def _cells(self) -> Cells:
        inputs, room = self.inputs.astype(np.int64), len(self.inputs) + 1
        splits, latest = np.empty(room // 2, _SPLIT), np.full(room, -1)
        stack, cells, visits = np.empty((3, room), np.int64)
        count = _merge(inputs, self.thresholds.copy(), splits, latest, stack, cells, visits)
        of_leaves = cells[:-1][inputs == LEAF]
        starts = np.cumsum(np.bincount(of_leaves + 1, minlength=2 * count + 2))
        leaves = np.argsort(of_leaves, kind="stable")
        return Cells(splits[:count].copy(), visits[: 2 * count + 1].copy(), leaves, starts)

    def walk(self, X: Floats) -> Walk:
        ends = np.empty((len(self._cells.visits), 2), np.int64)
        # A copy is always writable and in C order, so one compiled form serves all callers.
        return Walk(self._cells, X.T.copy(), np.arange(len(X), dtype=np.uint32), ends)

    def leaves_of(self, X: Floats) -> Integers:
        """The leaf in which each row ends, for each tree."""
        leaves = np.empty((len(self.sizes), len(X)), np.int64)
        _mark_leaves(self.walk(X), self.trees, leaves)
        return leaves

    def by_cell(self, terms: Floats) -> Floats:
        """From a row of numbers for each leaf, their sum for each cell."""
        cells = self._cells
        used, totals = np.diff(cells.starts) > 0, np.zeros((len(cells.visits), terms.shape[1]))
        totals[used] = np.add.reduceat(terms[cells.leaves], cells.starts[:-1][used])
        return totals

    def totals(self, X: Floats, by_cell: Floats) -> Floats:
        """For each row of X, the sum of the terms of its leaves."""
        sums = np.zeros((len(X), by_cell.shape[1]))
        _add_by_cell(self.walk(X), by_cell, sums)
        return sums
