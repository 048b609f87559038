"""A study's median curves and the spread of its runs, with a panel for each data set."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from sbviz.errors import unknown_name
from sbviz.figures.text import plot_text, shortened
from sbviz.figures.theme import DASHES, axis, colour, log_scale, new_figure, series_colour
from sbviz.study.bands import band, quartiles
from sbviz.study.fitting import CURVE
from sbviz.study.record import Study
from sbviz.study.significance import EXACT
from sbviz.study.trials import MEASURES

CURVE_MEASURES = CURVE[2:]
X_TITLES = {"generation": "Generation", "seconds": "Seconds"}
_MEAN_TITLE = "Mean over the data sets"
_COLUMNS = 4
_LONGEST_LABEL = 32

Traces = list[dict[str, Any]]
Panel = tuple[Traces, dict[str, Any], dict[str, Any]]
"""Its traces, and the settings of its x and y axes."""


def study_curves_figure(
    study: Study, measure: str = "train_nmse", *, by: str = "generation", datasets: Any = None
) -> go.Figure:
    """The median of each algorithm's best model, by "generation" or by "seconds".

    Bands hold the middle half of the seeds. A regressor without generations is a level line.
    """
    if measure not in CURVE_MEASURES:
        raise unknown_name("measure", measure, CURVE_MEASURES)
    if by not in X_TITLES:
        raise unknown_name("value of by", by, X_TITLES)
    results = study.select(datasets=datasets).dropna(subset=measure)
    panels = {
        str(dataset): _curves_panel(study, runs, measure, by)
        for dataset, runs in results.groupby("dataset")
    }
    listed = set()
    for trace in (trace for traces, _, _ in panels.values() for trace in traces):
        trace["showlegend"] = "name" in trace and trace["legendgroup"] not in listed
        listed |= {trace["legendgroup"]} if trace["showlegend"] else set()
    above_titles = {"xref": "container", "y": 1, "yref": "container", "yanchor": "top"}
    legend = {"traceorder": "normal"} | (above_titles if len(panels) > 1 else {})
    return _grid(list(panels.items()), 250, 56, legend=legend)


def study_runs_figure(study: Study, measure: str = "seconds", *, datasets: Any = None) -> go.Figure:
    """A point for each run, on a box of the middle half with whiskers at 10% and 90%.

    A point's customdata is its algorithm's position in the study, and its seed.
    """
    if measure not in MEASURES:
        raise unknown_name("measure", measure, MEASURES)
    results = study.select(datasets=datasets).dropna(subset=measure)
    groups = [(str(dataset), runs) for dataset, runs in results.groupby("dataset")]
    if measure.endswith("seconds") and len(groups) > 1:
        seeds = results.groupby(["algorithm", "seed"])[measure]
        groups.insert(0, (_MEAN_TITLE, seeds.mean()[seeds.count() == len(groups)].reset_index()))
    names = list(study.plan.algorithms)
    panels = [
        (title, _runs_panel(runs, measure, names, labelled=position % _COLUMNS == 0))
        for position, (title, runs) in enumerate(groups)
    ]
    return _grid(panels, 100 + 24 * len(names), 26, showlegend=False)


def _curves_panel(study: Study, runs: pd.DataFrame, measure: str, by: str) -> Panel:
    bands, levels = {}, {}
    for algorithm, own in runs.groupby("algorithm"):
        keys = own[["dataset", "algorithm", "seed"]].itertuples(index=False, name=None)
        curves = [study.finished[key].curve for key in keys]  # type: ignore[index]
        if len(curves[0]):
            bands[algorithm] = band(curves, measure, by)
        else:
            levels[algorithm] = quartiles(own[measure].to_numpy())
    ends = np.array([0, max((each.at[-1] for each in bands.values()), default=1)])
    courses: dict[Any, Any] = {name: (ends, *np.c_[both, both]) for name, both in levels.items()}
    fills, lines, shown = [], [], []
    for order, name in enumerate(study.plan.algorithms):
        if course := (courses | bands).get(name):
            at, (low, median, high) = course[0], np.maximum(course[1:], EXACT)
            fills.append(_fill(at, low, high, order))
            lines.append(_line(at, median, name, order))
            # The first few generations would take most of the height.
            shown += [low.min(), median[len(median) // 20 :].max()]
    return fills + lines, axis(X_TITLES[by], nticks=6), _value_axis(measure, shown)


def _fill(at: Any, low: Any, high: Any, order: int) -> dict[str, Any]:
    return {
        "x": np.r_[at, at[::-1]],
        "y": np.r_[low, high[::-1]],
        "mode": "none",
        "fill": "toself",
        "fillcolor": series_colour(order),
        "opacity": 0.16,
        "hoverinfo": "skip",
        "legendgroup": str(order),
    }


def _line(at: Any, median: Any, name: str, order: int) -> dict[str, Any]:
    return {
        "x": at,
        "y": median,
        "mode": "lines" if len(at) > 1 else "markers",
        "line": {"color": series_colour(order), "width": 2, "dash": DASHES[order % len(DASHES)]},
        "name": _label(name),
        "legendgroup": str(order),
        "legendrank": order,
        "hovertemplate": f"{plot_text(name)}<br>median %{{y:.3g}} at %{{x:.4~g}}<extra></extra>",
    }


def _runs_panel(runs: pd.DataFrame, measure: str, names: list[str], *, labelled: bool) -> Panel:
    """A wild run is drawn at the edge, so that it neither flattens the others nor disappears."""
    values = np.maximum(runs[measure].to_numpy(), EXACT)
    medians = runs.groupby("algorithm")[measure].median().to_numpy()
    edge = 10 * max(medians[np.isfinite(medians)].max(initial=0) or 100, EXACT)
    drawn, orders = np.minimum(values, edge), runs["algorithm"].cat.codes.to_numpy()
    traces: Traces = []
    for order in np.unique(orders).tolist():
        own, tint = orders == order, series_colour(order)
        seeds, name = runs["seed"][own].tolist(), plot_text(names[order])
        marks = np.quantile(drawn[own], [0.1, 0.25, 0.5, 0.75, 0.9])[:, None].tolist()
        box = dict(zip(("lowerfence", "q1", "median", "q3", "upperfence"), marks, strict=True))
        style = {"line": {"color": tint, "width": 1.5}, "fillcolor": colour("panel"), "width": 0.7}
        symbols = np.where(values[own] > edge, "triangle-right", "circle").tolist()
        traces += [
            {"type": "box", "y": [order], "orientation": "h", "hoverinfo": "skip", **box, **style},
            {
                "x": drawn[own].tolist(),
                "y": (order + np.linspace(-0.3, 0.3, len(seeds) + 2)[1:-1]).tolist(),
                "mode": "markers",
                "marker": {"color": tint, "size": 7, "opacity": 0.7, "symbol": symbols},
                "customdata": [[order, seed] for seed in seeds],
                "text": [f"{value:.4g}" for value in runs[measure][own]],
                "hovertemplate": f"{name}, seed %{{customdata[1]}}<br>%{{text}}<extra></extra>",
            },
        ]
    rows = {
        "range": [len(names) - 0.4, -0.6],
        "tickvals": list(range(len(names))),
        "ticktext": list(map(_label, names)),
        "showticklabels": labelled,
        "showgrid": False,
    }
    return traces, _value_axis(measure, drawn.tolist()) | {"tickangle": 0}, rows


def _value_axis(measure: str, shown: Sequence[float]) -> dict[str, Any]:
    title = MEASURES[measure]
    title = title[0].upper() + title[1:]
    if measure == "nodes" or not shown:
        return axis(title, rangemode="tozero")
    least, most = min(shown) / 1.1, max(shown) * 1.1
    if most < 3 * least:
        return axis(title, range=[least, most], nticks=6)
    return axis(title, minorloglabels="complete", **log_scale(least, most))


def _label(name: str) -> str:
    return plot_text(shortened(name, _LONGEST_LABEL))


def _grid(
    panels: Sequence[tuple[str, Panel]], row_height: int, top: int, **layout: Any
) -> go.Figure:
    """Panels in rows. Only those at the left and bottom have axis titles; a lone one, no name."""
    columns = max(1, min(len(panels), _COLUMNS))
    rows, traces, titles = max(1, math.ceil(len(panels) / columns)), [], []
    for position, (title, (own, x_axis, y_axis)) in enumerate(panels):
        number = position + 1 if position else ""
        x, y = f"x{number}", f"y{number}"
        traces += [trace | {"xaxis": x, "yaxis": y} for trace in own]
        untitled = {"title": {"text": ""}}
        layout[f"xaxis{number}"] = x_axis | (untitled if position + columns < len(panels) else {})
        layout[f"yaxis{number}"] = y_axis | (untitled if position % columns else {})
        place = {"x": 0, "y": 1, "xref": f"{x} domain", "yref": f"{y} domain", "yanchor": "bottom"}
        titles.append({"text": f"<b>{_label(title)}</b>", "showarrow": False, **place})
    grid = {"rows": rows, "columns": columns, "pattern": "independent", "xgap": 0.18, "ygap": 0.3}
    return new_figure(
        traces,
        grid=grid,
        annotations=titles if len(panels) > 1 else [],
        height=max(rows * row_height + 70, 360),
        margin={"t": top if len(panels) > 1 else 8, "l": 8, "r": 16, "b": 8},
        **layout,
    )
