"""How a plot shows that rows count unequally."""

import numpy as np
from numpy.typing import NDArray

from sbviz.arrays import Floats
from sbviz.figures.ranges import FEW_POINTS

_LIGHT = 0.05
"""Of the mean weight."""


def point_sizes(weights: Floats, usual: float) -> list[float]:
    """A point's area goes with its weight, within limits that keep each one visible."""
    relative = np.sqrt(weights / (weights.mean() or 1))
    return list(np.clip(usual * relative, 0.4 * usual, 3 * usual).tolist())


def sets_the_range(weights: Floats) -> NDArray[np.bool_]:
    """Rows that hardly count may ask for wild values. Among many rows, axes leave them out."""
    return np.asarray(weights >= _LIGHT * weights.mean() * (len(weights) > FEW_POINTS))
