"""A run's errors and sizes, generation by generation, beside those of other runs."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import plotly.graph_objects as go
from numpy.typing import NDArray

from sbviz.errors import unknown_name
from sbviz.figures.text import number, plot_text
from sbviz.figures.theme import SYMBOLS, axis, colour, log_scale, new_figure, series_colour
from sbviz.gp.events import Generation
from sbviz.runs import Run

_MOST_POINTS = 400
_EXACT = 1e-10
"""Smaller errors, which a logarithmic axis cannot show if they are 0, are drawn at this one."""
_X_TITLES = {"generation": "Generation", "time": "Seconds"}


@dataclass(frozen=True)
class Curves:
    """What the figure shows of one run. It is small, so it can outlive the run."""

    name: str
    columns: dict[str, NDArray[np.float64]]
    held_out_rows: str

    @classmethod
    def of(cls, run: Run, name: str | None = None) -> Self:
        """A long run is thinned to a few hundred generations."""
        events = run.events[:]
        picks = np.linspace(0, len(events) - 1, min(len(events), _MOST_POINTS)).round()
        rows = [
            (
                *(event.number, event.seconds, len(event.best), *event.size_quartiles[1::2]),
                *(event.train_nmse, event.held_out_nmse, *event.error_quartiles[1::2]),
            )
            for event in (events[int(pick)] for pick in picks)
        ]
        errors = ("training", "held-out", "error low", "error high")
        names = ("generation", "time", "size", "size low", "size high", *errors)
        columns = dict(zip(names, np.reshape(rows, (-1, len(names))).T, strict=True))
        columns |= {error: np.clip(columns[error], _EXACT, 1e30) for error in errors}
        return cls(name or run.settings.algorithm, columns, run.held_out_rows or "held-out")


def convergence_figure(
    run: Run,
    generation: int | None = None,
    *,
    others: Iterable[Run | Curves] = (),
    by: str = "generation",
) -> go.Figure:
    """Training and held-out NMSE above model size, by "generation" or by "time".

    Bands hold the middle half of the population. `generation` gets a vertical line and its
    errors in the legend, and `others` are thin overlays. A point's customdata is its generation.
    """
    if by not in _X_TITLES:
        raise unknown_name("value of by", by, _X_TITLES)
    marked = None if generation is None else run.events[generation]
    own = Curves.of(run)
    overlays = [other if isinstance(other, Curves) else Curves.of(other) for other in others]
    traces = [
        *_band(own, by, "error", "training", name="population"),
        *_band(own, by, "size", "size", yaxis="y2", showlegend=False),
        *(trace for order, other in enumerate(overlays) for trace in _overlay(other, by, order)),
        *_own_lines(own, by, marked),
    ]
    shapes = []
    if marked:
        x = marked.number if by == "generation" else marked.seconds
        line = {"color": colour("ink"), "width": 1}
        shapes = [{"x0": x, "x1": x, "y0": 0, "y1": 1, "yref": "paper", "line": line}]
    return new_figure(
        traces,
        xaxis=axis(_X_TITLES[by], anchor="y2", rangemode="nonnegative", uirevision=by),
        yaxis=axis("NMSE", domain=[0.3, 1], **_error_scale([own, *overlays])),
        yaxis2=axis("Nodes", domain=[0, 0.23], rangemode="tozero", nticks=3),
        shapes=shapes,
        legend={"traceorder": "normal", "font": {"size": 12}},
        hoverdistance=60,
        uirevision=f"{run.data.target} {len(overlays)}",
    )


def _error_scale(runs: Sequence[Curves]) -> dict[str, Any]:
    """The best models set the range: a wild population or test error must not flatten them."""
    training = np.concatenate([curves.columns["training"] for curves in runs])
    if not np.isfinite(training).any():
        return {"type": "log"}
    test = np.concatenate([curves.columns["held-out"] for curves in runs])
    shown = np.append(training, test[test < 3 * np.nanmax(training)])
    return log_scale(np.nanmin(shown) / 1.2, np.nanmax(shown) * 1.4)


def _line(curves: Curves, by: str, column: str, **style: Any) -> dict[str, Any]:
    return {"x": curves.columns[by], "y": curves.columns[column], "mode": "lines", **style}


def _band(own: Curves, by: str, of: str, concept: str, **style: Any) -> list[dict[str, Any]]:
    edge = {"line": {"width": 0}, "hoverinfo": "skip", "legendgroup": "population", **style}
    fill = {"fill": "tonexty", "fillcolor": colour(f"{concept}-fill"), "legendrank": 3}
    return [
        _line(own, by, f"{of} low", **edge | {"showlegend": False}),
        _line(own, by, f"{of} high", **edge | fill),
    ]


def _own_lines(own: Curves, by: str, marked: Generation | None) -> list[dict[str, Any]]:
    generations = own.columns["generation"].astype(int).tolist()
    values = {"training": marked.train_nmse, "held-out": marked.held_out_nmse} if marked else {}

    def line(column: str, name: str, dash: str, **style: Any) -> dict[str, Any]:
        return _line(
            own,
            by,
            column,
            mode="lines" if len(generations) > 1 else "markers",
            name=f"{name} {number(values[column])}" if column in values else name,
            line={"color": colour(column), "width": 2.5, "dash": dash},
            customdata=generations,
            hovertemplate=f"generation %{{customdata}}<br>{name} %{{y:.3g}}<extra></extra>",
            **style,
        )

    lines = [line("training", "training", "solid", legendrank=1)]
    if not np.isnan(own.columns["held-out"]).all():
        lines.append(line("held-out", own.held_out_rows, "6px,3px", legendrank=2))
    return [*lines, line("size", "nodes", "solid", yaxis="y2", showlegend=False)]


def _overlay(other: Curves, by: str, order: int) -> list[dict[str, Any]]:
    # The first two series colours resemble those of the current run.
    tint, name = series_colour(2 + order % 5), plot_text(other.name)
    shared = {"name": name, "legendgroup": f"other {order}", "line": {"color": tint, "width": 1.3}}
    marker = {"symbol": SYMBOLS[order % len(SYMBOLS)], "size": 7, "maxdisplayed": 4}
    dotted = {"line": {"color": tint, "width": 1.3, "dash": "dot"}}
    styles: dict[tuple[str, str], dict[str, Any]] = {
        ("training", "training"): {"mode": "lines+markers", "marker": marker},
        ("held-out", other.held_out_rows): {"showlegend": False, **dotted},
        ("size", "nodes"): {"showlegend": False, "yaxis": "y2"},
    }
    return [
        _line(other, by, column, **shared | style)
        | {"hovertemplate": f"{name}<br>{label} %{{y:.3g}}<extra></extra>"}
        for (column, label), style in styles.items()
    ]
