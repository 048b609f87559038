"""The variations that built a model, as a plot and as labels."""

from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from sbviz.figures.steps import words
from sbviz.figures.theme import axis, colour, new_figure
from sbviz.sentences import counted

_MOST_LISTED, _NEAR = 100, 5


def ancestor_labels(ancestry: pd.DataFrame) -> list[str]:
    """Plain text for each row of `Run.ancestry`."""
    labels = []
    for row in ancestry.to_dict("records"):
        before, after = words.apart(row["parent_nmse"], row["train_nmse"])
        gain = f"{'lost' if row['gain'] < 0 else 'gained'} {words.value(abs(row['gain']), 3)}"
        labels.append(
            f"Generation {row['generation']}: NMSE {before} → {after}, {gain}; "
            f"{counted(row['nodes'], 'node')}"
        )
    return labels


def listed_ancestors(total: int, shown: int | None) -> list[int]:
    """The positions of a short ancestry. Of a long one, an even sample and those near `shown`."""
    sample = np.linspace(0, total - 1, min(total, _MOST_LISTED)).round().astype(int).tolist()
    near = () if shown is None else range(total)[max(shown - _NEAR, 0) : shown + _NEAR + 1]
    return sorted({*sample, *near})


def ancestry_plot(ancestry: pd.DataFrame, shown: int | None) -> go.Figure:
    """Error and size after each variation. Points carry their row's index as customdata."""
    positions, labels = ancestry.index.tolist(), ancestor_labels(ancestry)

    def trace(column: str, concept: str, name: str, symbol: str) -> dict[str, Any]:
        sizes = [13 if at == shown else 6 for at in positions]
        return {
            "x": ancestry["generation"].tolist(),
            "y": ancestry[column].tolist(),
            "customdata": positions,
            "text": labels,
            "hovertemplate": "%{text}<extra></extra>",
            "name": name,
            "mode": "lines+markers",
            "line": {"color": colour(concept), "shape": "hv", "width": 1.5},
            "marker": {"size": sizes, "symbol": symbol, "opacity": 1, "line": {"width": 0}},
        }

    # Over a few generations, plotly would put ticks between them, and round their labels.
    ticks = {"dtick": 1} if len(ancestry) and np.ptp(ancestry["generation"]) < 10 else {}
    return new_figure(
        [
            trace("train_nmse", "training", "training NMSE", "circle"),
            trace("nodes", "size", "nodes", "square") | {"yaxis": "y2"},
        ],
        xaxis=axis("", tickprefix="generation ", showtickprefix="first", tickformat="d", **ticks),
        yaxis=axis("● NMSE", color=colour("training"), rangemode="tozero", nticks=3),
        yaxis2=axis("■ nodes", color=colour("size"), rangemode="tozero", nticks=3)
        | {"overlaying": "y", "side": "right", "showgrid": False, "tickmode": "auto"},
        showlegend=False,
    )
