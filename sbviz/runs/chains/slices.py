"""One or two inputs over their range, with the others held still: what a plot can show."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from sbviz.arrays import Floats, Integers
from sbviz.bayes.nodes import LEAF
from sbviz.bayes.posterior import Posterior
from sbviz.bayes.tree import SplitTree
from sbviz.runs.chains.summaries import FittedTree

LEVEL = 0.9
_POINTS = {1: 240, 2: 32}
_MOST_ROWS = 1500


class Bands(NamedTuple):
    """On a slice's grid. The intervals have a column for each end."""

    mean: Floats
    of_mean: Floats
    of_observation: Floats


@dataclass(frozen=True, eq=False)
class Slice:
    X: Floats
    y: Floats
    names: tuple[str, ...]
    target: str
    columns: tuple[int, ...]
    through: Integers | None = None
    """The other inputs are at the medians of these rows, or by default of all."""

    @cached_property
    def point(self) -> Floats:
        return np.asarray(np.median(self.X if self.through is None else self.X[self.through], 0))

    @cached_property
    def axes(self) -> list[Floats]:
        ends = [(self.X[:, column].min(), self.X[:, column].max()) for column in self.columns]
        return [np.linspace(low, high, _POINTS[len(ends)]) for low, high in ends]

    @cached_property
    def grid(self) -> Floats:
        """Rows in which the first column runs fastest."""
        values = np.column_stack([mesh.ravel() for mesh in np.meshgrid(*self.axes)])
        rows = np.tile(self.point, (len(values), 1))
        rows[:, self.columns] = values
        return rows

    def shown(self, rows: Integers | None = None) -> Integers:
        """Of some rows or of all, as many as a plot needs."""
        rows = np.arange(len(self.y)) if rows is None else rows
        return rows[:: len(rows) // _MOST_ROWS + 1]

    def bands(self, posterior: Posterior) -> Bands:
        intervals = (posterior.interval(self.grid, LEVEL, of) for of in ("mean", "observation"))
        return Bands(posterior.mean(self.grid), *intervals)

    def _cells(self, tree: SplitTree) -> dict[int, Floats]:
        """The corners, in the slice's columns, of each node that the slice passes through."""
        cells, found, waiting = tree.cells(self.X.min(axis=0), self.X.max(axis=0)), {}, [0]
        while waiting:
            node = waiting.pop()
            found[node], column = cells[node][:, self.columns], tree.inputs[node]
            children = tree.children(node)
            if column != LEAF and column not in self.columns:
                children = (children[int(self.point[column] > tree.thresholds[node])],)
            waiting += children[::-1]
        return found

    def cuts(self, tree: SplitTree) -> list[Floats]:
        """Each cut that the slice crosses, as its two ends. In one column those are the same."""
        segments = []
        for node, corners in self._cells(tree).items():
            if tree.inputs[node] in self.columns:
                corners[:, self.columns.index(tree.inputs[node])] = tree.thresholds[node]
                segments.append(corners)
        return segments

    def levels(self, tree: FittedTree) -> list[tuple[Floats, float]]:
        """For a slice in one column: the ends of each leaf on it, and the leaf's mean target."""
        cells = self._cells(tree.splits)
        return [(cells[n][:, 0], tree.means[n]) for n in cells if tree.splits.inputs[n] == LEAF]


def expected_splits(posterior: Posterior) -> Floats:
    """For each input, the expected number of splits on it."""
    forest, n_inputs = posterior.forest, len(posterior.scaling.low)
    weights = np.repeat(posterior.weights, forest.sizes)
    return np.bincount(forest.inputs - LEAF, weights, n_inputs + 1)[1:].astype(float)
