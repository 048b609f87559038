"""The training rows, scaled and ranked for the sampler."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from sbviz.arrays import Floats, Integers
from sbviz.bayes.nodes import LEAF
from sbviz.bayes.target import Rows
from sbviz.bayes.tree import SplitTree
from sbviz.errors import InputError
from sbviz.memory import require_memory

MAX_INPUTS = {"constant": 2000, "linear": 200, "gp": 200}
MAX_GP_ROWS = 2000


@dataclass(frozen=True, eq=False)
class Scaling:
    """Inputs are scaled to [-½, ½]. The target is centred and divided by its range."""

    low: Floats
    high: Floats
    centre: float
    spread: float
    """Zero for a constant target, which is then predicted exactly."""

    def basis(self, X: Floats, leaf: str) -> Floats:
        """What a leaf's coefficients multiply: a one and, unless it is constant, the inputs."""
        if leaf == "constant":
            return np.ones((len(X), 1))
        widths = np.where(self.high > self.low, self.high - self.low, np.inf)
        return np.column_stack([np.ones(len(X)), (X - (self.low / 2 + self.high / 2)) / widths])

    def target(self, y: Floats) -> Floats:
        return (y - self.centre) / (self.spread or 1.0)


class Problem:
    """Finite rows, for one kind of leaf."""

    def __init__(self, X: Floats, y: Floats, leaf: str) -> None:
        self.X, self.y, self.leaf = X, y, leaf
        if X.shape[1] > MAX_INPUTS[leaf]:
            raise InputError(
                f"With {leaf} leaves the limit is {MAX_INPUTS[leaf]:,} inputs, "
                f"but there are {X.shape[1]:,}."
            )
        if leaf == "gp" and len(y) > MAX_GP_ROWS:
            raise InputError(
                f"With gp leaves the limit is {MAX_GP_ROWS:,} rows, but there are {len(y):,}: "
                "their cost grows with the cube of the rows. Use a sample, or linear leaves."
            )
        # Per cell: its rank, two lists of distinct values, a centred rank and the design.
        needed = len(y) * (X.shape[1] * (28 if leaf == "constant" else 44) + 100)
        what = f"A Bayesian tree on {len(y):,} rows of {X.shape[1]:,} inputs"
        require_memory(needed, what, "Use a sample of the rows, or fewer inputs.")
        with np.errstate(over="ignore", invalid="ignore"):
            spread, widths = float(np.ptp(y)), np.ptp(X, axis=0)
            centre = float(y.mean() if spread else y[0])
            if not np.isfinite([spread, centre, *widths]).all():
                raise InputError("The values are too large to scale. Use larger units.")
        self.scaling = Scaling(X.min(axis=0), X.max(axis=0), centre, spread)
        self.values = [np.unique(column) for column in X.T]
        """The candidate thresholds of each input."""

    @cached_property
    def rows(self) -> Rows:
        columns = zip(self.values, self.X.T, strict=True)
        ranks: Any = np.array([np.searchsorted(*column) for column in columns], np.uint32)
        n_cuts, y = np.array([len(values) for values in self.values]), self.scaling.target(self.y)
        design = np.ascontiguousarray(np.column_stack([self.scaling.basis(self.X, self.leaf), y]))
        return Rows(ranks, n_cuts, -np.log(len(n_cuts) * n_cuts), _correlations(ranks), y, design)

    @cached_property
    def _all_values(self) -> tuple[Floats, Integers]:
        return np.concatenate(self.values), np.cumsum(self.rows.n_cuts) - self.rows.n_cuts

    def thresholds(self, rules: Integers) -> Floats:
        """Of (input, cut) pairs, in the inputs' units."""
        values, starts = self._all_values
        splits = rules[:, 0] != LEAF
        return np.where(splits, values[(starts[rules[:, 0]] + rules[:, 1]) * splits], 0.0)

    def tree(self, rules: Integers) -> SplitTree:
        return SplitTree(tuple(rules[:, 0].tolist()), tuple(self.thresholds(rules).tolist()))

    def cut(self, column: int, threshold: float) -> int:
        """The cut that sends the same rows left as a threshold does; -1 if that is none."""
        return int(np.searchsorted(self.values[column], threshold, side="right")) - 1


def _correlations(ranks: Integers) -> Floats:
    """Spearman's, between the inputs. A constant input is correlated only with itself."""
    centred = np.empty(ranks.shape)
    for index, column in enumerate(ranks):
        ties = np.bincount(column)
        middles = (np.cumsum(ties) - ties / 2)[column] - len(column) / 2
        centred[index] = middles / (np.linalg.norm(middles) or 1.0)
    # Rounded, so that no sign rests on how a BLAS happens to add.
    correlations: Floats = np.round(centred @ centred.T, 9)
    np.fill_diagonal(correlations, 1.0)
    return correlations
