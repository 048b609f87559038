"""An input's name and axis. An indicator, such as colour=red, has two named places."""

from typing import Any

import numpy as np

from sbviz.arrays import Floats
from sbviz.figures.text import plot_text, short_name, shortened
from sbviz.figures.theme import axis
from sbviz.tables.indicators import Indicator

_LONGEST_NAME, _LONGEST_LEVEL = 36, 16
_SPREAD = 0.15


def level_names(name: Indicator) -> tuple[str, str]:
    """Plain words for an indicator's 0 and its 1."""
    others = [level for level in name.levels if level != name.level]
    level = shortened(name.level, _LONGEST_LEVEL)
    return shortened(others[0], _LONGEST_LEVEL) if len(others) == 1 else f"not {level}", level


def input_axis(name: str, **settings: Any) -> dict[str, Any]:
    """The axis for a column, or for any other quantity with a plain name."""
    if isinstance(name, Indicator):
        labels = list(map(plot_text, level_names(name)))
        settings |= {"tickvals": [0, 1], "ticktext": labels, "range": [-0.5, 1.5]}
        name = name.column
    return axis(plot_text(short_name(name, _LONGEST_NAME)), **settings)


def spread_out(values: Floats) -> Floats:
    """An indicator's points are scattered about their 0 and 1, or they would hide one another."""
    return values + np.random.default_rng(0).uniform(-_SPREAD, _SPREAD, len(values))
