"""The median course of many runs, and the middle half around it."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from sbviz.arrays import Floats
from sbviz.study.fitting import CURVE

_POINTS = 101
_HUGE = 1e30


class Band(NamedTuple):
    at: Floats
    low: Floats
    median: Floats
    high: Floats


def quartiles(values: Floats) -> Floats:
    """Along the first axis. An infinite error counts as huge, since it cannot be interpolated."""
    return np.asarray(np.quantile(np.minimum(values, _HUGE), [0.25, 0.5, 0.75], axis=0))


def band(curves: Sequence[Floats], measure: str, by: str) -> Band:
    """Each run counts at every point with its latest value, also after it has ended."""
    x, y = CURVE.index(by), CURVE.index(measure)
    start, end = (max(curve[place, x] for curve in curves) for place in (0, -1))
    at = np.linspace(start, end, _POINTS)
    at = np.unique(at.round() if by == "generation" else at)
    values = [curve[np.searchsorted(curve[:, x], at, side="right") - 1, y] for curve in curves]
    return Band(at, *quartiles(np.array(values)))
