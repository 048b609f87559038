"""Pictures of a finished model: its front, its fit, its inputs and its tree."""

from typing import Any

import numpy as np
import plotly.graph_objects as go

from sbviz.arrays import Floats
from sbviz.figures.formula_tree import CHOSEN, formula_drawing
from sbviz.figures.inputs import input_axis, spread_out
from sbviz.figures.ranges import Trace, framing, plain_ticks
from sbviz.figures.text import number, plot_text, short_name
from sbviz.figures.theme import axis, colour, log_scale, new_figure
from sbviz.figures.tree import ColourScale, Role, TreeDrawing
from sbviz.gp.tree import CONSTANT, INPUT
from sbviz.inspection import Assessment
from sbviz.inspection.assessment import Dependence, Points
from sbviz.tables.indicators import Indicator

_CONCEPTS = ("training", "held-out")
_SYMBOLS = ("circle", "diamond")
_MOST_BARS = 15
_RUG_ROWS = 300


class _ImpactScale(ColourScale):
    """Fixed ends let trees be compared, and keep one delicate node from paling all the others."""

    limits = (0.01, 100.0)


def front_figure(model: Assessment) -> go.Figure:
    """Size against error. A point's customdata is its position in the front."""
    subject, front = model.subject, model.subject.front
    labels = subject.fitting.label, subject.held_out.label if subject.held_out else "validation"
    hover = "size %{x}, or %{text} as printed<br>NMSE %{y:.3g}"
    traces: list[dict[str, Any]] = [
        {
            "x": front["nodes"].tolist(),
            "y": front[column].tolist(),
            "customdata": list(range(len(front))),
            "text": list(map(str, front["printed_nodes"])),
            "name": label,
            "mode": "lines+markers",
            "line": {"shape": "hv", "width": 1, "color": colour(concept)},
            "marker": {"symbol": symbol, "size": 7, "color": colour(concept)},
            "hovertemplate": hover,
        }
        for column, label, concept, symbol in zip(
            ("train_nmse", "held_out_nmse"), labels, _CONCEPTS, _SYMBOLS, strict=True
        )
        if front[column].notna().any()
    ]
    errors = [score.nmse for score in model.scores]
    this = {
        "x": [model.nodes] * len(errors),
        "y": errors,
        "name": "this model",
        "mode": "markers",
        "marker": {
            "symbol": "circle-open",
            "size": 16,
            "line": {"width": 2.5},
            "color": colour("ink"),
        },
        "hoverinfo": "skip",
    }
    sizes = [*front["nodes"], model.nodes]
    return new_figure(
        [*traces, this],
        xaxis=axis("nodes", **_scale(sizes)),
        yaxis=axis("NMSE (%)", **_scale([*front["train_nmse"], *front["held_out_nmse"], *errors])),
        showlegend=True,
    )


def _scale(values: list[float]) -> dict[str, Any]:
    """Logarithmic if the values span more than a decade and none is zero."""
    finite = [value for value in values if np.isfinite(value)] or [0]
    if not 0 < 10 * min(finite) < max(finite):
        return {"type": "linear", "rangemode": "tozero"}
    margin = (max(finite) / min(finite)) ** 0.08  # room for the ring around this model
    return log_scale(min(finite) / margin, max(finite) * margin)


def fit_figure(model: Assessment) -> go.Figure:
    """Predicted against observed."""
    target = model.subject.target
    observed = np.concatenate([points.rows.y for points in model.points])
    ends = [float(observed.min()), float(observed.max())]
    perfect = {
        "x": ends,
        "y": ends,
        "mode": "lines",
        "name": "perfect",
        "line": _guide(),
        "hoverinfo": "skip",
    }
    clouds = [_cloud(model, i, p.rows.y, p.predictions) for i, p in enumerate(model.points)]
    return _scatter(clouds, f"observed {target}", f"predicted {target}", perfect)


def residual_figure(model: Assessment, column: int | None = None) -> go.Figure:
    """Residuals against an input, or by default against the prediction."""

    def across(points: Points) -> Floats:
        return points.predictions if column is None else points.rows.X[:, column]

    title = f"predicted {model.subject.target}" if column is None else model.formula.names[column]
    zero = {"type": "line", "xref": "paper", "x0": 0, "x1": 1, "y0": 0, "y1": 0, "line": _guide()}
    clouds = [_cloud(model, i, across(p), p.residuals) for i, p in enumerate(model.points)]
    return _scatter(clouds, title, "observed − predicted", shapes=[zero], showlegend=True)


def importance_figure(model: Assessment, chosen: int | None = None) -> go.Figure:
    """The inputs that matter most. A bar's customdata is its column."""
    columns = list(model.importances)[:_MOST_BARS]
    rises = [model.importances[column] for column in columns]
    places = list(range(len(columns)))
    bars = {
        "type": "bar",
        "orientation": "h",
        "x": rises,
        "y": places,
        "customdata": columns,
        "text": list(map(number, rises)),
        "textposition": "outside",
        "cliponaxis": False,
        "hoverinfo": "none",
        "marker": {
            "color": [colour("chosen-fill" if c == chosen else "training-fill") for c in columns],
            "line": {"color": colour("ink"), "width": [2 if c == chosen else 0.5 for c in columns]},
        },
    }
    names = [plot_text(short_name(model.formula.names[column], 22)) for column in columns]
    top = f" (top {len(columns)} of {len(model.importances)})"
    return new_figure(
        [bars],
        xaxis=axis("rise in NMSE when shuffled" + top * (len(columns) < len(model.importances))),
        yaxis={
            "tickvals": places,
            "ticktext": names,
            "range": [max(len(columns), 4) - 0.5, -0.5],
            "showgrid": False,
        },
        margin={"r": 40},
    )


def dependence_figure(
    model: Assessment, dependence: Dependence, point_label: str = "other inputs at their medians"
) -> go.Figure:
    """The prediction over one input, with the range of the data shaded and its values as a rug."""
    column, grid, average, at_point, (low, high) = dependence
    name, upwards = model.formula.names[column], input_axis(f"predicted {model.subject.target}")
    is_indicator = isinstance(name, Indicator)
    values = model.sample.sample(_RUG_ROWS).X[:, column]
    traces: list[dict[str, Any]] = [
        {
            "x": grid,
            "y": average,
            "name": "average over rows",
            "mode": "markers" if is_indicator else "lines",
            "line": {"color": colour("training"), "width": 2.5},
            "marker": {"color": colour("training"), "size": 12},
        },
        {
            "x": grid,
            "y": at_point,
            "name": point_label,
            "mode": "markers" if is_indicator else "lines",
            "line": {"color": colour("desired"), "dash": "dash"},
            "marker": {"color": colour("desired"), "size": 16, "symbol": "diamond-open"},
        },
    ][: 1 + (len(model.formula.used_columns) > 1)]
    if is_indicator:
        return new_figure(traces, xaxis=input_axis(name), yaxis=upwards)
    rug = {
        "x": values,
        "y": np.zeros(len(values)),
        "yaxis": "y2",
        "mode": "markers",
        "marker": {"symbol": "line-ns-open", "size": 14, "color": colour("muted"), "opacity": 0.5},
        "hoverinfo": "skip",
        "showlegend": False,
    }
    seen = {
        "type": "rect",
        "x0": low,
        "x1": high,
        "yref": "paper",
        "y0": 0,
        "y1": 1,
        "layer": "below",
        "fillcolor": colour("training-fill"),
        "opacity": 0.45,
        "line": {"width": 0},
        "label": {
            "text": f"range of the {model.sample.label} rows",
            "textposition": "top center",
            "font": {"size": 12},
        },
    }
    return new_figure(
        [*traces, rug],
        xaxis=input_axis(name, range=[grid[0], grid[-1]], **plain_ticks(grid)),
        yaxis=upwards,
        yaxis2={"overlaying": "y", "range": [0, 1], "visible": False, "fixedrange": True},
        shapes=[seen],
    )


def output_figure(model: Assessment, node: int) -> go.Figure:
    """A subtree's output against its input if it has just one, else against the target."""
    columns, (rows, output) = model.subtree(node).used_columns, model.output(node)
    if len(columns) == 1:
        across, title = rows.X[:, columns[0]], model.formula.names[columns[0]]
    else:
        across, title = rows.y, f"observed {model.subject.target}"
    return _scatter([_cloud(model, 0, across, output)], title, f"output of node {node}")


def impact_drawing(model: Assessment, node: int = 0, column: int | None = None) -> TreeDrawing:
    """The tree shaded by impact and unfolded down to `node`, with one input's leaves marked."""
    tree = model.formula.tree
    impacts = np.where(tree.ops == CONSTANT, np.nan, model.impacts)
    roles: dict[int, Role] = {}
    if column is not None:
        role = Role(short_name(model.formula.names[column], 22), None, CHOSEN.shape, heavy=True)
        leaves = np.flatnonzero((tree.ops == INPUT) & (tree.values == column))
        roles = dict.fromkeys(leaves.tolist(), role)
    return formula_drawing(
        model.formula,
        scale=_ImpactScale("impact", impacts.tolist(), logarithmic=True),
        roles=roles,
        focus=[*roles] or [node],
    )


def _scatter(
    clouds: list[Trace], across: str, upwards: str, *guides: Trace, **layout: Any
) -> go.Figure:
    x_range = None
    if isinstance(across, Indicator):
        hover, x_range = {"hovertemplate": "%{y:.4g}"}, input_axis(across)["range"]
        clouds = [cloud | hover | {"x": spread_out(cloud["x"])} for cloud in clouds]
    frame = framing(*clouds, x_range=x_range)
    return new_figure(
        [*clouds, *guides, *frame.traces],
        xaxis=input_axis(across, **frame.xaxis),
        yaxis=input_axis(upwards, **frame.yaxis),
        **layout,
    )


def _guide() -> dict[str, Any]:
    return {"color": colour("muted"), "width": 1, "dash": "dash"}


def _cloud(model: Assessment, row_set: int, x: Floats, y: Floats) -> dict[str, Any]:
    rows = model.subject.row_sets[row_set]
    shown = f" ({len(x):,} of {len(rows.y):,} rows)" if len(x) < len(rows.y) else ""
    return {
        "x": x,
        "y": y,
        "name": rows.label + shown,
        "mode": "markers",
        "marker": {
            "color": colour(_CONCEPTS[row_set]),
            "symbol": _SYMBOLS[row_set],
            "size": 5 if len(x) > 100 else 7,
            "opacity": 0.6,
        },
        "hovertemplate": "%{x:.4g}, %{y:.4g}",
    }
