"""How chains move: their traces, and what became of each kind of move."""

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from sbviz.figures.ranges import bulk, padded_range
from sbviz.figures.theme import DASHES, axis, colour, mark, new_figure, series_colour
from sbviz.runs.chains.summaries import mixing_problem

_MOST_POINTS = 400
_MOST_CHAINS = 8


def move_title(kind: str) -> str:
    """A move's name in words."""
    titles = {"change_variable": "change of variable", "same_input_rotate": "same-input rotate"}
    return titles.get(kind, kind)


def mixing_html(diagnostics: pd.DataFrame) -> str:
    """The worst R-hat and effective sample size, and the verdict on them."""
    r_hat, ess = diagnostics["r_hat"].max(), diagnostics["ess"].min()
    if pd.isna(ess):
        return "too few draws to judge the mixing"
    verdict = ("problem", "not mixed") if mixing_problem(diagnostics) else ("library", "mixed")
    return f"R-hat {r_hat:.2f}, effective sample size {ess:,.0f}: {mark(*verdict)}"


def trace_figure(trace: pd.DataFrame, burn_in: int = 0, moves: int | None = None) -> go.Figure:
    """Leaves and log posterior of the first chains, from `trace_` or a run's `history`.

    The first `burn_in` moves are shaded, and `moves` fixes the length of the axis.
    """
    rows = {"leaves": "y", "log_posterior": "y2"}
    if trace["heat"].min() < 1:
        rows["heat"] = "y3"
    traces = []
    for chain in range(min(trace["chain"].max() + 1, _MOST_CHAINS)):
        own = trace[trace["chain"] == chain]
        own = own[:: len(own) // _MOST_POINTS + 1]
        line = {"color": series_colour(chain), "width": 1, "dash": DASHES[chain % len(DASHES)]}
        shared = {"x": own["move"].to_numpy(float), "mode": "lines", "line": line}
        shared |= {"name": f"chain {chain}", "legendgroup": str(chain)}
        traces += [
            shared | {"y": own[name].to_numpy(float), "yaxis": place, "showlegend": place == "y"}
            for name, place in rows.items()
        ]
    titles, height = ("leaves", "log posterior", "heat k"), 1 / len(rows)
    axes = {
        f"yaxis{place[1:]}": axis(title, domain=[1 - (row + 0.94) * height, 1 - row * height])
        for row, (place, title) in enumerate(zip(rows.values(), titles, strict=False))
    }
    # A chain starts far below where it settles.
    heights = [np.asarray(line["y"]) for line in traces if line["yaxis"] == "y2"]
    axes["yaxis2"]["range"] = padded_range(*map(bulk, heights))
    shade = {"type": "rect", "x0": 0, "x1": burn_in, "yref": "paper", "y0": 0, "y1": 1}
    shade |= {"fillcolor": colour("grid"), "opacity": 0.6, "line": {"width": 0}, "layer": "below"}
    title = "move (burn-in shaded)" if burn_in else "move"
    return new_figure(
        traces,
        xaxis=axis(title, anchor=[*rows.values()][-1], range=[0, moves] if moves else None),
        shapes=[shade] if burn_in else [],
        showlegend=True,
        **axes,
    )


def acceptance_figure(acceptance: pd.DataFrame) -> go.Figure:
    """The share of each kind's tries that were accepted."""
    tried = acceptance[acceptance["tried"] > 0]
    bars = {
        "type": "bar",
        "orientation": "h",
        "x": tried["rate"].tolist(),
        "y": [move_title(kind) for kind in tried.index],
        "text": [
            f"{rate:.1%} of {count:,}"
            for rate, count in zip(tried["rate"], tried["tried"], strict=True)
        ],
        "textposition": "auto",
        "textfont": {"color": colour("ink")},
        "marker": {
            "color": colour("library-fill"),
            "line": {"color": colour("library"), "width": 1},
        },
        "hoverinfo": "skip",
    }
    return new_figure(
        [bars],
        xaxis=axis("accepted", range=[0, 1], tickformat=".0%"),
        yaxis={"autorange": "reversed", "type": "category"},
    )
