"""The palette: one colour per concept, for the light and the dark theme.

Figures are always built in the light colours, so a saved one needs no stylesheet. In a dark
page, `stylesheet()` and plot.js swap each light colour for its dark twin.
"""

from collections.abc import Iterable
from functools import cache
from typing import Any

import numpy as np
import plotly.graph_objects as go

from sbviz.figures import assets

FONT = 'system-ui, -apple-system, "Segoe UI", Helvetica, Arial, sans-serif'

# Light colours are unique, because they are the keys of the swap.
_NEUTRALS = {
    "paper": ("#ffffff", "#111111"),
    "panel": ("#f5f6f8", "#22252a"),
    "grid": ("#e2e5ea", "#363a42"),
    "edge": ("#98a0ab", "#737b87"),
    "muted": ("#5b6470", "#a9b1bc"),
    "ink": ("#1b1f24", "#eceff3"),
}
# Each concept has a line colour, then a pale fill on which ink is legible.
_CONCEPTS = {
    "chosen": (("#9a7100", "#f5c935"), ("#ffe273", "#6b5500")),
    "library": (("#1b7f45", "#5fd38d"), ("#b9ebc6", "#17512f")),
    "scaling": (("#c2297d", "#ff8cc6"), ("#ffcde6", "#6d1f49")),
    "path": (("#27476e", "#b5d0f5"), ("#dde7f4", "#2a3d58")),
    "desired": (("#6a3fc0", "#bda2ff"), ("#e3d8fb", "#41307a")),
    "training": (("#1668c1", "#62adff"), ("#d3e5f9", "#1b3657")),
    "held-out": (("#c85a00", "#ffa052"), ("#ffe0c4", "#5f3410")),
    "size": (("#0b7c84", "#4fd0d8"), ("#cbedef", "#124247")),
    "problem": (("#c62828", "#ff8a80"), ("#fdd9d7", "#5e1f1c")),
}
_SHADES = (
    ("#fffaf0", "#26221c"),
    ("#feeccb", "#43331a"),
    ("#fdd9a0", "#614016"),
    ("#fdc078", "#7f4a12"),
    ("#fba457", "#9a4f0e"),
    ("#f58742", "#b5500b"),
)
_SERIES = (
    ("#0072b2", "#56b4e9"),
    ("#d55e00", "#ff9147"),
    ("#008a65", "#3ed0a5"),
    ("#b3568b", "#e9a0c9"),
    ("#a87400", "#e6b84a"),
    ("#5d4bb7", "#a99bf2"),
    ("#6b6b6b", "#bdbdbd"),
)
_PALETTE = {
    **_NEUTRALS,
    **{name: line for name, (line, _) in _CONCEPTS.items()},
    **{f"{name}-fill": fill for name, (_, fill) in _CONCEPTS.items()},
    **{f"shade-{step}": pair for step, pair in enumerate(_SHADES)},
    **{f"series-{step}": pair for step, pair in enumerate(_SERIES)},
}

SHADES = tuple(light for light, _ in _SHADES)
"""Fills from little to much."""

DASHES = ("solid", "dash", "dot", "dashdot", "longdash")
SYMBOLS = ("circle", "square", "diamond", "triangle-up", "cross", "x")


def colour(concept: str) -> str:
    """The colour of a concept such as "chosen" or "chosen-fill"; in CSS, var(--sb-chosen)."""
    return _PALETTE[concept][0]


def series_colour(index: int) -> str:
    """A colour for the index-th of several like things. Pair it with DASHES or SYMBOLS."""
    return _SERIES[index % len(_SERIES)][0]


def theme_next_output() -> None:
    """Have a cell's next output, a picture in the light colours, follow JupyterLab's theme."""
    from IPython.display import display_html

    style = f'<style class="sb-themed">{assets.read("figure.css")}</style>'
    display_html(style, raw=True)  # type: ignore[no-untyped-call]


class ThemedFigure(go.Figure):
    """As the value of a cell, it follows JupyterLab's theme."""

    def _ipython_display_(self) -> None:
        theme_next_output()
        super()._ipython_display_()


def new_figure(traces: Iterable[dict[str, Any]] = (), **layout: Any) -> go.Figure:
    """A figure in the theme, from nested dicts as in plotly.js (no `xaxis_title` shorthand).

    plotly's validation is skipped: it costs more than a generation of the search.
    """
    layout = {"template": _template(), **layout}
    return ThemedFigure({"data": list(traces), "layout": layout}, _validate=False)


def axis(title: str, **settings: Any) -> dict[str, Any]:
    """An axis for `new_figure`. Pass users' text through `plot_text` first."""
    return {"title": {"text": title}, **settings}


def log_scale(least: float, most: float) -> dict[str, Any]:
    """A logarithmic axis whose ticks read as whole values, however short its range."""
    low, high = np.log10([least, most]).tolist()
    scale = {"type": "log", "range": [low, high], "minexponent": 3}
    if high - low < 2.5:
        steps = (1, 1.5, 2, 3, 5, 7) if high - low < 1.3 else (1, 2, 5)
        powers = range(int(np.floor(low)), int(high) + 1)
        scale["tickvals"] = [float(f"{step}e{power}") for power in powers for step in steps]
    return scale


def _template() -> dict[str, Any]:
    axes = {
        "automargin": True,
        # By default, plotly writes 1.7e9 as 1.7B and 2e-6 as 2µ.
        "exponentformat": "e",
        "minexponent": 5,
        "gridcolor": colour("grid"),
        "linecolor": colour("edge"),
        "showline": True,
        "zeroline": False,
        "title": {"standoff": 6, "font": {"size": 13}},
        "tickfont": {"size": 12},
    }
    clear = "rgba(0,0,0,0)"
    return {
        "layout": {
            "font": {"family": FONT, "size": 13, "color": colour("ink")},
            "paper_bgcolor": colour("paper"),
            "plot_bgcolor": colour("paper"),
            "colorway": [light for light, _ in _SERIES],
            "margin": {"l": 8, "r": 8, "t": 8, "b": 8},
            "title": {"x": 0, "xref": "paper", "automargin": True, "font": {"size": 14}},
            "legend": {"orientation": "h", "x": 0, "y": 1, "yanchor": "bottom", "bgcolor": clear},
            "modebar": {"orientation": "v", "bgcolor": colour("paper"), "color": colour("edge")},
            "hovermode": "closest",
            "hoverlabel": {"bgcolor": colour("panel"), "font": {"color": colour("ink")}},
            "xaxis": axes,
            "yaxis": axes,
        }
    }


@cache
def stylesheet() -> str:
    """The CSS that every widget and page shares: the palette, and how trees and plots sit."""
    light = "".join(f"--sb-{name}:{pair[0]};" for name, pair in _PALETTE.items())
    dark = "".join(
        f"--sb-{name}:{twin};--sb-swap-{original[1:]}:{twin};"
        for name, (original, twin) in _PALETTE.items()
    )
    swaps = "".join(
        f'.sb-tree [{paint}="{original}"]{{{paint}:var(--sb-{name})}}'
        for name, (original, _) in _PALETTE.items()
        for paint in ("fill", "stroke")
    )
    marks = "".join(
        f".sb-mark-{name}{{background:var(--sb-{name}-fill);border-color:var(--sb-{name})}}"
        for name in _CONCEPTS
    )
    return (
        f"body{{--sb-font:{FONT};{light}}}\n"
        f'body[data-jp-theme-light="false"],body.vscode-dark{{{dark}}}\n'
        f"@media screen and (prefers-color-scheme:dark){{body.sb-page{{{dark}}}}}\n"
        f"{assets.read('shared.css')}{swaps}\n{marks}\n"
    )


def mark(concept: str, html: str) -> str:
    """HTML that shows words in a sentence in their concept's colour."""
    return f'<span class="sb-mark sb-mark-{concept}">{html}</span>'
