"""One generation's members, by size and error."""

import numpy as np
import plotly.graph_objects as go

from sbviz.figures.theme import axis, colour, new_figure
from sbviz.runs import Run

_MARKERS = {
    "grafted": ("library", "square"),
    "constant": ("scaling", "diamond"),
    "crossed": ("training", "circle"),
    "mutated": ("held-out", "triangle-up"),
    "impossible": ("problem", "x"),
    "too large": ("desired", "triangle-down"),
    "constant parent": ("muted", "diamond-open"),
    "no effect": ("muted", "square-open"),
    "initial": ("muted", "circle"),
    "elite": ("chosen", "star"),
}
_WORST_SHOWN = 1e6


def population_figure(run: Run, generation: int = -1) -> go.Figure:
    """A point per member, marked by its variation's outcome. Its customdata is its index.

    Errors above a million, infinite ones included, are drawn at a million.
    """
    members = run.members(generation)
    outcomes, errors = members["outcome"].to_numpy(), members["train_nmse"].to_numpy()
    heights, sizes = np.clip(errors, 1e-10, _WORST_SHOWN), members["nodes"].to_numpy()
    traces = [
        {
            "type": "scatter" if len(members) <= 2000 else "scattergl",
            "mode": "markers",
            "x": sizes[indices],
            "y": heights[indices],
            "customdata": indices.tolist(),
            "text": [f"{error:.4g}" for error in errors[indices]],
            "name": f"{outcome} ({len(indices)})",
            "marker": {
                "color": colour(concept),
                "symbol": symbol,
                "size": 15 if outcome == "elite" else 8,
                "opacity": 0.8,
            },
            "hovertemplate": f"member %{{customdata}}: {outcome}<br>"
            "size %{x}, NMSE %{text}<extra></extra>",
        }
        for outcome, (concept, symbol) in _MARKERS.items()
        if len(indices := np.flatnonzero(outcomes == outcome))
    ]
    return new_figure(
        traces,
        xaxis=axis("Nodes"),
        yaxis=axis("Training NMSE", type="log", minexponent=3, minorloglabels="complete"),
        showlegend=True,
    )
