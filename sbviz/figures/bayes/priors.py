"""The laws of size and of height under several priors."""

from collections.abc import Sequence

import numpy as np
import plotly.graph_objects as go

from sbviz.arrays import Floats
from sbviz.bayes.priors import Prior
from sbviz.figures.text import number
from sbviz.figures.theme import DASHES, SYMBOLS, axis, new_figure, series_colour

_TITLES = {"cgm": "CGM", "dms": "DMS", "pinball": "Pinball"}
_SHOWN_MASS = 0.995


def prior_title(prior: Prior) -> str:
    values = (f"{name} {number(value)}" for name, value in vars(prior).items() if value is not None)
    return f"{_TITLES[prior.name]} ({', '.join(values)})"


def _laws_figure(priors: Sequence[Prior], laws: list[Floats], first: int, title: str) -> go.Figure:
    end = max(int(np.searchsorted(law.cumsum(), _SHOWN_MASS)) for law in laws) + 2
    traces = [
        {
            "x": list(range(first, end)),
            "y": law[first:end].tolist(),
            "name": _TITLES[prior.name],
            "mode": "lines+markers",
            "line": {"color": series_colour(index), "dash": DASHES[index % len(DASHES)]},
            "marker": {"symbol": SYMBOLS[index % len(SYMBOLS)], "size": 7},
        }
        for index, (prior, law) in enumerate(zip(priors, laws, strict=True))
    ]
    xaxis = axis(title, dtick=1 + end // 20)
    return new_figure(traces, xaxis=xaxis, yaxis=axis("probability", rangemode="tozero"))


def size_figure(priors: Sequence[Prior]) -> go.Figure:
    return _laws_figure(priors, [prior.size_law() for prior in priors], 1, "leaves")


def depth_figure(priors: Sequence[Prior]) -> go.Figure:
    laws = [prior.height_law() for prior in priors]
    return _laws_figure(priors, laws, 0, "depth of the deepest leaf")
