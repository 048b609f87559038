"""The rows, the fit and the partition, on a slice of one or two inputs."""

from collections.abc import Iterable
from typing import Any

import numpy as np
import plotly.graph_objects as go

from sbviz.arrays import Floats, Integers
from sbviz.bayes.posterior import Posterior
from sbviz.figures.inputs import input_axis
from sbviz.figures.ranges import Trace, framing
from sbviz.figures.theme import SHADES, colour, new_figure
from sbviz.runs.chains import FittedTree
from sbviz.runs.chains.slices import LEVEL, Bands, Slice


def on_slice(view: Slice, traces: list[Trace]) -> go.Figure:
    """A figure of one input against the target, or against a second input."""
    across, upwards, *_ = [*(view.names[column] for column in view.columns), view.target]
    frame = framing(*(trace for trace in traces if trace.get("mode") == "markers"))
    return new_figure(
        [*traces, *frame.traces],
        xaxis=input_axis(across, showgrid=False, **frame.xaxis),
        yaxis=input_axis(upwards, showgrid=False, **frame.yaxis),
        showlegend=True,
        uirevision=str(view.columns),
    )


def rows_trace(view: Slice, name: str, rows: Integers | None = None, **marker: Any) -> Trace:
    rows = view.shown(rows)
    upwards = view.y[rows] if len(view.columns) == 1 else view.X[rows, view.columns[1]]
    return {
        "x": view.X[rows, view.columns[0]].tolist(),
        "y": upwards.tolist(),
        "name": name,
        "mode": "markers",
        "marker": {"color": colour("muted"), "size": 4, "opacity": 0.7} | marker,
    }


def _segments(pairs: Iterable[tuple[Any, Any]], name: str, **line: Any) -> Trace:
    pairs = list(pairs)
    x, y = ([v for pair in pairs for v in (*map(float, pair[side]), None)] for side in (0, 1))
    return {"x": x, "y": y, "name": name, "mode": "lines", "line": line, "hoverinfo": "skip"}


def cuts_trace(view: Slice, tree: FittedTree, name: str, concept: str, dash: str) -> Trace:
    whole = view.y.min(), view.y.max()
    pairs = ((ends[:, 0], (*ends.T[1:], whole)[0]) for ends in view.cuts(tree.splits))
    return _segments(pairs, name, color=colour(concept), width=1.5, dash=dash)


def levels_trace(view: Slice, tree: FittedTree, name: str, concept: str, dash: str) -> Trace:
    """For a slice in one input: each leaf's mean, from edge to edge."""
    pairs = ((ends, (mean, mean)) for ends, mean in view.levels(tree) if np.isfinite(mean))
    return _segments(pairs, name, color=colour(concept), width=3, dash=dash)


def _band(x: Floats, ends: Floats, name: str, opacity: float) -> Trace:
    return {
        "x": np.r_[x, x[::-1]],
        "y": np.r_[ends[:, 0], ends[::-1, 1]],
        "name": name,
        "mode": "lines",
        "line": {"width": 0},
        "fill": "toself",
        "fillcolor": colour("training"),
        "opacity": opacity,
        "hoverinfo": "skip",
    }


def _curves(view: Slice, bands: Bands) -> list[Trace]:
    (x,) = view.axes
    return [
        _band(x, bands.of_observation, f"{LEVEL:.0%} for new rows", 0.16),
        _band(x, bands.of_mean, f"{LEVEL:.0%} for the mean", 0.36),
        {"x": x, "y": bands.mean, "name": "mean", "line": {"color": colour("training")}},
    ]


def _surface(view: Slice, bands: Bands) -> Trace:
    x, y = view.axes
    return {
        "type": "heatmap",
        "x": x,
        "y": y,
        "z": bands.mean.reshape(len(y), -1).tolist(),
        "customdata": bands.of_observation.reshape(len(y), -1, 2).tolist(),
        "colorscale": [[step / (len(SHADES) - 1), shade] for step, shade in enumerate(SHADES)],
        "colorbar": {
            "title": input_axis(view.target)["title"] | {"side": "right"},
            "thickness": 10,
        },
        "hovertemplate": f"mean %{{z:.4g}}<br>{LEVEL:.0%} for new rows: "
        "%{customdata[0]:.4g} to %{customdata[1]:.4g}<extra></extra>",
    }


def slice_figure(view: Slice, posterior: Posterior | None, tree: FittedTree | None) -> go.Figure:
    """The posterior mean with its bands, and one tree's cuts. Either may be missing."""
    traces = []
    if posterior is not None:
        bands = view.bands(posterior)
        traces = _curves(view, bands) if len(view.columns) == 1 else [_surface(view, bands)]
    # Many rows would hide a curve, and a surface would hide the rows.
    traces.insert(len(traces) - (len(traces) > 1), rows_trace(view, "rows"))
    if tree is not None:
        traces.append(cuts_trace(view, tree, "cuts", "path", "dot"))
    return on_slice(view, traces)
