"""Axes that a few wild values cannot flatten. Those values are marked at the plot's edge."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from sbviz.arrays import Floats, Integers
from sbviz.figures.theme import colour

FEW_POINTS = 30
"""Up to so many, every point matters and stays in view."""
_REACH = 3
"""How far from the middle 80% a value may lie, in widths of that middle."""

Trace = dict[str, Any]


class Framing(NamedTuple):
    """What to add to a figure. The axes have no range if plotly's own will do."""

    traces: list[Trace]
    xaxis: dict[str, Any]
    yaxis: dict[str, Any]


def bulk(values: Floats) -> Floats:
    """The finite values, without any that lie far from the rest."""
    finite: Floats = values[np.isfinite(values)]
    if len(finite) <= FEW_POINTS:
        return finite
    low, high = np.quantile(finite, [0.1, 0.9])
    reach = _REACH * (high - low)
    # If nearly all values are the same, as in an indicator, the others are all there is to see.
    return finite[(finite >= low - reach) & (finite <= high + reach)] if reach else finite


def _is_flat(values: Floats) -> bool:
    """Whether they differ by rounding alone, as a desired output does once a tree is exact."""
    return not len(values) or bool(np.ptp(values) <= 1e-12 * np.abs(values).max())


def padded_range(*values: Floats) -> list[float]:
    """An axis range that holds every finite value."""
    finite = (joined := np.concatenate(values))[np.isfinite(joined)]
    low, high = (float(finite.min()), float(finite.max())) if len(finite) else (0.0, 0.0)
    margin = 0.1 * ((abs(high) or 1.0) if _is_flat(finite) else high - low)
    return [low - margin, high + margin]


def plain_ticks(values: Floats) -> dict[str, Any]:
    """An axis's settings. Close values far from zero, such as timestamps, are written in full."""
    size = np.abs(values).max(initial=0)
    is_offset = 1e5 < size < 1e15 and np.ptp(values) < size / 100
    return {"exponentformat": "none", "nticks": 4} if is_offset else {}


def off_scale(
    clouds: Sequence[Trace], x_range: Sequence[float], y_range: Sequence[float]
) -> list[Trace]:
    """One trace, or none, that marks the points beyond the ranges. It keeps their customdata."""
    points = np.hstack([np.array([cloud["x"], cloud["y"]], float) for cloud in clouds]).T
    places = np.clip(points, *np.transpose([x_range, y_range]))
    beyond: Integers = np.flatnonzero(np.isfinite(points).all(1) & (places != points).any(1))
    if not len(beyond):
        return []
    custom = [each for cloud in clouds for each in cloud.get("customdata", ())]
    return [
        {
            "x": places[beyond, 0].tolist(),
            "y": places[beyond, 1].tolist(),
            "customdata": [custom[at] for at in beyond] if custom else None,
            "text": [f"{x:.4g}, {y:.4g}" for x, y in points[beyond]],
            "hovertemplate": "%{text}<extra></extra>",
            "name": "off the scale",
            "mode": "markers",
            "cliponaxis": False,
            "marker": {"symbol": "x-thin-open", "size": 7, "color": colour("problem")},
        }
    ]


def framing(*clouds: Trace, x_range: list[float] | None = None) -> Framing:
    """Ranges for the bulk of some traces' points, unless `x_range` is given."""
    xs, ys = (
        np.concatenate([bulk(np.asarray(cloud[side], float)) for cloud in clouds]) for side in "xy"
    )
    x_range, y_range = x_range or padded_range(xs), padded_range(ys)
    traces = off_scale(clouds, x_range, y_range)
    xaxis, yaxis = plain_ticks(xs), plain_ticks(ys)
    if traces or _is_flat(xs) or _is_flat(ys):
        xaxis["range"], yaxis["range"] = x_range, y_range
    return Framing(traces, xaxis, yaxis)
