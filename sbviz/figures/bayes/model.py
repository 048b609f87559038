"""Figures of a fitted Bayesian tree."""

from collections.abc import Sequence

import numpy as np
import plotly.graph_objects as go
from numpy.typing import ArrayLike

from sbviz.arrays import Floats
from sbviz.errors import InputError, unknown_name
from sbviz.estimators import BayesianTreeRegressor
from sbviz.figures.bayes.fit import slice_figure
from sbviz.figures.inputs import input_axis
from sbviz.figures.text import plot_text, short_name
from sbviz.figures.theme import axis, colour, new_figure
from sbviz.runs.chains.slices import LEVEL, Slice
from sbviz.tables import input_matrix
from sbviz.tables.columns import named_vector


def rows_for(
    model: BayesianTreeRegressor, X: ArrayLike | None, y: ArrayLike | None
) -> tuple[Floats, Floats]:
    """The given rows, checked, or else the model's training rows."""
    if not hasattr(model, "summary_"):
        raise InputError("Expected a fitted BayesianTreeRegressor.")
    if X is not None and y is not None:
        inputs = input_matrix(X, model.tree_.names)
        if not len(inputs):
            raise InputError("X has no rows.")
        return inputs, named_vector(y, "y", len(inputs))[0]
    if model.run_ is None or X is not None or y is not None:
        raise InputError("Pass both X and y. Only a model that has its run can do without them.")
    return model.run_.data.X_train, model.run_.data.y_train


def posterior_figure(
    model: BayesianTreeRegressor,
    X: ArrayLike | None = None,
    y: ArrayLike | None = None,
    columns: str | Sequence[str] | None = None,
) -> go.Figure:
    """The fit over one or two inputs, with the most probable tree's cuts.

    Other inputs are held at their medians. A loaded model needs rows.
    """
    rows, names = rows_for(model, X, y), model.tree_.names
    chosen = [columns] if isinstance(columns, str) else list(dict.fromkeys(columns or names[:2]))
    for name in chosen:
        if name not in names:
            raise unknown_name("column", name, names)
    if len(chosen) > 2:
        raise InputError("A figure shows one or two columns.")
    view = Slice(*rows, names, model.target_name_, tuple(map(names.index, chosen)))
    return slice_figure(view, model.summary_.posterior, model.tree_)


def coverage_figure(observed: Floats, means: Floats, ends: Floats, target: str) -> go.Figure:
    """Each observation against its prediction, with the interval for a new observation."""
    order, gaps = np.argsort(means), np.full(len(means), np.nan)
    inside = (ends[:, 0] <= observed) & (observed <= ends[:, 1])
    intervals = {
        "x": np.column_stack([means, means, gaps])[order].ravel(),
        "y": np.column_stack([ends, gaps])[order].ravel(),
        "name": f"{LEVEL:.0%} intervals",
        "mode": "lines",
        "line": {"color": colour("training-fill"), "width": 2},
        "hoverinfo": "skip",
    }
    groups = [("inside", inside, "training", "circle"), ("outside", ~inside, "held-out", "x")]
    points = [
        {
            "x": means[rows],
            "y": observed[rows],
            "name": f"{name}: {rows.mean():.1%}",
            "mode": "markers",
            "marker": {"color": colour(concept), "symbol": symbol, "size": 5},
        }
        for name, rows, concept, symbol in groups
    ]
    across, upwards = (input_axis(f"{kind} {target}") for kind in ("predicted", "observed"))
    return new_figure([intervals, *points], xaxis=across, yaxis=upwards)


def splits_figure(splits: Floats, names: Sequence[str], columns: Sequence[int]) -> go.Figure:
    """How many splits a tree of the posterior has on each of some inputs."""
    labels = [plot_text(short_name(names[column], 30)) for column in columns]
    places = list(range(len(columns)))
    bars = {"type": "bar", "orientation": "h", "x": splits[list(columns)], "y": places}
    return new_figure(
        [{**bars, "marker": {"color": colour("training")}, "hoverinfo": "x"}],
        xaxis=axis("expected number of splits"),
        yaxis={"tickvals": places, "ticktext": labels, "autorange": "reversed"},
    )
