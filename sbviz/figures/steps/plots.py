"""Outputs against a desired output: over the input if there is one, else against each other."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import plotly.graph_objects as go

from sbviz.arrays import Floats, Integers
from sbviz.figures.inputs import input_axis
from sbviz.figures.ranges import FEW_POINTS, Trace, bulk, off_scale, padded_range
from sbviz.figures.text import plot_text, shortened
from sbviz.figures.theme import axis, colour, new_figure
from sbviz.figures.weights import point_sizes, sets_the_range
from sbviz.gp.evaluation import evaluate
from sbviz.gp.tree import Tree

MOST_POINTS = 300
"""More would hide one another, and slow a change of frame."""

_NOTABLE = 10
_CURVE_POINTS = 160
_UNMEASURED = {"automargin": False, "tickangle": 0, "ticklabeloverflow": "allow", "minexponent": 3}
"""Otherwise plotly measures every tick label, and the page is laid out again each time."""


@dataclass(frozen=True)
class Output:
    """A tree to plot and tabulate, in the colour of a concept."""

    name: str
    tree: Tree
    concept: str = "training"
    symbol: str = "diamond"


@dataclass(frozen=True, eq=False)
class Comparison:
    """What is wanted on each row, and what some trees give."""

    name: str
    desired: Floats
    """NaN where anything works, infinite where nothing does."""
    outputs: Sequence[Output]
    weights: Floats | None = None
    """Each row's share in the distance, if rows count unequally."""


def plotted_rows(desired: Floats) -> Integers:
    """Every row, or an even sample with the extremes and the first rows that have no value."""
    rows = np.linspace(0, len(desired) - 1, min(len(desired), MOST_POINTS)).round().astype(int)
    sizes = np.abs(np.nan_to_num(desired, posinf=0, neginf=0))
    largest = np.argpartition(-sizes, min(_NOTABLE, len(sizes) - 1))[:_NOTABLE]
    special = [np.flatnonzero(test(desired))[:_NOTABLE] for test in (np.isinf, np.isnan)]
    return np.unique(np.concatenate([rows, largest, *special]))


def comparison_plot(
    comparison: Comparison,
    X: Floats,
    names: Sequence[str],
    picked: int,
    also_in_view: Sequence[Tree] = (),
) -> go.Figure:
    """Points carry their row as customdata. The y axis also has room for `also_in_view`.

    Columns of X beyond those in `names` are standardised copies.
    """
    rows = np.union1d(plotted_rows(comparison.desired), picked)
    inputs, desired, has_one_input = X[rows], comparison.desired[rows], len(names) == 1
    values = [evaluate(output.tree, inputs) for output in comparison.outputs]
    trees = [*also_in_view, *(output.tree for output in comparison.outputs)]
    weights = None if comparison.weights is None else comparison.weights[rows]
    seen = slice(None) if weights is None else sets_the_range(weights)
    at = int(np.searchsorted(rows, picked))
    across = inputs[:, 0] if has_one_input else desired
    x_range = padded_range(bulk(across if has_one_input else across[seen]), across[[at]])
    at_rows = [desired, *(evaluate(tree, inputs) for tree in trees)]
    heights = [part for each in at_rows for part in (bulk(each[seen]), each[[at]])]
    y_range = _y_range(heights, trees, inputs[seen] if has_one_input else None)
    # Against the desired value, rows that have none stand in the right margin.
    margin = x_range[1] - 0.03 * (x_range[1] - x_range[0])
    x = inputs[:, 0] if has_one_input else np.where(np.isfinite(desired), desired, margin)
    size = 10 if len(rows) <= FEW_POINTS else 5 if weights is None else 7

    def sizes(usual: float) -> float | list[float]:
        return usual if weights is None else point_sizes(weights, usual)

    def points(y: Floats, name: str, **marker: Any) -> Trace:
        return {
            "x": x.tolist(),
            "y": y.tolist(),
            "customdata": rows.tolist(),
            "name": _short(name),
            "mode": "markers",
            "marker": {"size": sizes(size), **marker},
            "opacity": 1 if len(rows) <= FEW_POINTS else 0.75,
            "hovertemplate": "%{y:.4g}",
        }

    traces = _special_rows(x, desired, y_range)
    if has_one_input:
        grid = np.linspace(x_range[0], x_range[1], _CURVE_POINTS)
        for output in comparison.outputs:
            traces.append(
                _line(grid, evaluate(output.tree, _along(inputs, grid)), output.concept, 2)
            )
        ring = {"symbol": "circle-open", "size": sizes(1.5 * size), "line": {"width": size / 4}}
        traces.append(points(desired, comparison.name, color=colour("desired"), **ring))
    else:
        diagonal = _line(np.array(x_range), np.array(x_range), "desired", 2)
        traces.append(diagonal | {"name": "exact match", "showlegend": True})
    if values and len(rows) <= FEW_POINTS:
        gaps = np.column_stack([desired, values[-1], np.full(len(rows), np.nan)]).ravel()
        traces.insert(0, _line(np.repeat(x, 3), gaps, "edge", 1.5, "dot"))
    for output, y in zip(comparison.outputs, values, strict=True):
        traces.append(points(y, output.name, color=colour(output.concept), symbol=output.symbol))

    clouds = [trace for trace in traces if "customdata" in trace]
    beyond = off_scale(clouds, x_range, y_range) if clouds else []
    ringed = desired if (has_one_input and np.isfinite(desired[at])) or not values else values[-1]
    x_title = names[0] if has_one_input else comparison.name
    return new_figure(
        [*traces, row_ring(x[at], ringed[at], picked, x[at] > np.mean(x_range)), *beyond],
        xaxis=input_axis(x_title, range=x_range, **_UNMEASURED),
        yaxis=axis("" if has_one_input else "output", range=y_range, **_UNMEASURED),
        margin={"l": 44 if has_one_input else 62, "b": 40, "t": 26, "r": 8},
        legend={"font": {"size": 12}, "itemsizing": "constant", "itemclick": False},
    )


def _along(X: Floats, grid: Floats) -> Floats:
    """Rows with these values of the only input, and to match of its standardised copy."""
    low, high = X[X[:, 0].argmin()], X[X[:, 0].argmax()]
    rows: Floats = low + np.outer(grid - low[0], (high - low) / (high[0] - low[0] or 1))
    rows[:, 0] = grid
    return rows


def _y_range(heights: list[Floats], trees: Sequence[Tree], X: Floats | None) -> list[float]:
    """Given rows, it holds the trees' curves between them too, unless those swing far."""
    low, high = padded_range(*heights)
    if X is None:
        return [low, high]
    grid = np.linspace(X[X[:, 0].argmin()], X[X[:, 0].argmax()], _CURVE_POINTS)
    wider = padded_range(*heights, *(evaluate(tree, grid) for tree in trees))
    return wider if wider[1] - wider[0] < 1.5 * (high - low) else [low, high]


def _short(text: str) -> str:
    return plot_text(shortened(text, 36))


def _line(x: Floats, y: Floats, concept: str, width: float, dash: str = "solid") -> Trace:
    return {
        "x": x.tolist(),
        "y": y.tolist(),
        "mode": "lines",
        "line": {"color": colour(concept), "width": width, "dash": dash},
        "hoverinfo": "skip",
        "showlegend": False,
    }


def _special_rows(x: Floats, desired: Floats, y_range: list[float]) -> list[Trace]:
    """An upright line at each row that has no desired value."""
    traces = []
    for name, concept, dash, test in (
        ("anything works", "size", "solid", np.isnan),
        ("impossible", "problem", "dash", np.isinf),
    ):
        places = np.unique(x[test(desired)])
        if len(places):
            y = np.tile([*y_range, np.nan], len(places))
            named = {"name": name, "showlegend": True, "opacity": 0.6}
            traces.append(_line(np.repeat(places, 3), y, concept, 4, dash) | named)
    return traces


def row_ring(x: float, y: float, row: int, is_on_the_right: bool) -> Trace:
    return {
        "x": [float(x)],
        "y": [float(y)],
        "mode": "markers+text",
        "text": [f"row {row + 1}"],
        "textposition": "middle left" if is_on_the_right else "middle right",
        "cliponaxis": False,
        "marker": {"symbol": "square-open", "size": 22, "color": colour("ink")},
        "hoverinfo": "skip",
        "showlegend": False,
    }
