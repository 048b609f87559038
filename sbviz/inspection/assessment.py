"""How well one formula fits, and what its nodes and inputs do."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from sbviz.arrays import Floats
from sbviz.checks import whole_number
from sbviz.errors import InputError
from sbviz.formula import Formula
from sbviz.formula.sizes import counted_nodes
from sbviz.gp.evaluation import evaluate
from sbviz.gp.pruning import impacts
from sbviz.inspection.subject import Rows, Subject
from sbviz.tables.indicators import Indicator, column_of

SAMPLE_ROWS = 1500
"""Plots, impacts and importances use at most this many rows. Errors use all."""
_AVERAGED_ROWS = 200
_GRID_POINTS = 60
_BEYOND = 0.15
_SHUFFLES = 3


class Score(NamedTuple):
    rows: Rows
    nmse: float
    rmse: float
    undefined: int
    """The number of rows on which the formula has no finite value."""


class Points(NamedTuple):
    """A sample of rows with the formula's output on them."""

    rows: Rows
    predictions: Floats

    @property
    def residuals(self) -> Floats:
        return self.rows.y - self.predictions


class Dependence(NamedTuple):
    """The prediction as one input moves over its range and a little beyond, or from 0 to 1."""

    column: int
    grid: Floats
    average: Floats
    """The mean over rows, each keeping its own other inputs."""
    at_point: Floats
    """With the other inputs fixed at a point."""
    seen: tuple[float, float]
    """The input's range in the fitting rows."""


@dataclass(frozen=True, eq=False)
class Assessment:
    """A formula on a subject's rows. Each result is computed when first asked for."""

    subject: Subject
    formula: Formula

    def __post_init__(self) -> None:
        if len(self.defined.y) < 2:
            raise InputError(
                f"The formula has no finite value on the {self.subject.fitting.label} rows. "
                "Look for a division by zero, or a root or logarithm of a negative number."
            )

    @cached_property
    def nodes(self) -> int:
        """The size on the front, or for any other formula the size as printed."""
        return counted_nodes(self.formula, self.subject.front)

    @cached_property
    def defined(self) -> Rows:
        """The fitting rows on which the formula has a value."""
        rows = self.subject.fitting
        is_defined = np.isfinite(rows.predictions(self.formula))
        return rows if is_defined.all() else rows.where(is_defined)

    @cached_property
    def scores(self) -> list[Score]:
        """For the fitting rows, then the held-out ones if there are any."""

        def score(rows: Rows) -> Score:
            predictions = rows.predictions(self.formula)
            undefined = int((~np.isfinite(predictions)).sum())
            with np.errstate(all="ignore"):
                rmse = np.sqrt(np.average((rows.y - predictions) ** 2, weights=rows.weights))
            return Score(rows, rows.error(predictions), float(rmse), undefined)

        return list(map(score, self.subject.row_sets))

    @cached_property
    def points(self) -> list[Points]:
        samples = (rows.sample(SAMPLE_ROWS) for rows in self.subject.row_sets)
        return [Points(rows, rows.predictions(self.formula)) for rows in samples]

    @cached_property
    def sample(self) -> Rows:
        return self.defined.sample(SAMPLE_ROWS)

    @cached_property
    def impacts(self) -> Floats:
        """For each node, how far NMSE rises if its subtree is replaced by its mean."""
        return impacts(self.formula.tree, self.sample.X, self.sample.y, self.sample.weights)

    @cached_property
    def importances(self) -> dict[int, float]:
        """For each column in use, how far NMSE rises if it is shuffled. The largest comes first."""
        rows = self.sample
        predictions = rows.predictions(self.formula)
        orders = [np.random.default_rng(seed).permutation(len(rows.y)) for seed in range(_SHUFFLES)]
        error = rows.error(predictions)

        def rise(column: int, order: np.ndarray) -> float:
            shuffled = rows.X.copy()
            shuffled[:, column] = rows.X[order, column]
            moved = evaluate(self.formula.tree, shuffled)
            # Shuffling can make a row that is outside the formula's domain; it then counts as is.
            return rows.error(np.where(np.isfinite(moved), moved, predictions)) - error

        rises = {
            column: float(np.mean([rise(column, order) for order in orders]))
            for column in self.formula.used_columns
        }
        return dict(sorted(rises.items(), key=lambda item: -item[1]))

    def dependence(self, column: int, point: Mapping[int, float] | None = None) -> Dependence:
        """Partial dependence on a column. Inputs that `point` does not set are at their median."""
        low, _, high = self.subject.spans[column].tolist()
        margin = _BEYOND * (high - low or abs(high) or 1.0)
        grid = np.linspace(low - margin, high + margin, _GRID_POINTS)
        names = self.formula.names
        is_indicator = isinstance(names[column], Indicator)
        if is_indicator:
            grid = np.array([0.0, 1.0])
        fixed = self.subject.spans[:, 1].copy()
        for other, value in (point or {}).items():
            fixed[other] = value
        rows = self.sample.sample(_AVERAGED_ROWS)
        table = np.repeat(np.vstack([fixed, rows.X])[None], len(grid), axis=0)
        if is_indicator:  # a row has one level
            table[1][:, [column_of(name) == column_of(names[column]) for name in names]] = 0
        table[:, :, column] = grid[:, None]
        curves = evaluate(self.formula.tree, table.reshape(-1, len(fixed))).reshape(len(grid), -1)
        with np.errstate(all="ignore"):
            average = np.average(curves[:, 1:], axis=1, weights=rows.weights)
        return Dependence(column, grid, average, curves[:, 0], (low, high))

    def subtree(self, node: int) -> Formula:
        node = whole_number("node", node, 0, self.formula.n_nodes - 1)
        return Formula(self.formula.tree.subtree(node), self.formula.names)

    def output(self, node: int) -> Points:
        """What a node's subtree gives."""
        return Points(self.sample, self.sample.predictions(self.subtree(node)))
