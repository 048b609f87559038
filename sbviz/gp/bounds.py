"""Lower bounds on the distances to candidates, from products of codes."""

from typing import Any

import numpy as np

from sbviz.arrays import Floats, Records
from sbviz.compiling import inlined_step, step
from sbviz.gp.codes import LENGTH
from sbviz.gp.lanes import LANES, row_loop
from sbviz.gp.library import MEAN, NORM, SLACK, SPREAD
from sbviz.gp.nodes import NONE
from sbviz.gp.scaling import SCALED, UNSCALED

_STRIDE = 2 * LANES
_LARGEST = 1e308
_least = row_loop([lambda value: (value,)], sums=1, writes=False, least=True)


@inlined_step
def chord(product: float, norms: float, scaling: int) -> float:
    """The distance between two codes, given the sum of their norms. Scaling may flip one."""
    correlation = product * LENGTH**-2
    square = abs(norms - 2 * (abs(correlation) if scaling == SCALED else correlation))
    return float(np.sqrt(np.float32(square)))  # each code's slack covers this rounding


@inlined_step
def distance_at(
    gap: float, mean: float, spread: float, summaries: Floats, at: int, scaling: int
) -> float:
    """The squared distance to a candidate whose unit vector is `gap` from the query's."""
    gap = gap * gap if gap > 0 else 0.0
    if scaling == SCALED:
        return spread * spread * gap * (1 - gap / 4)
    apart, other = mean - summaries[MEAN, at], summaries[SPREAD, at]
    shifted: float = (spread - other) ** 2 + spread * other * gap
    return shifted + apart * apart if scaling == UNSCALED else shifted


@inlined_step
def bound_distances(
    query: Any, leader: Any, products: Records, summaries: Floats, bounds: Floats, scaling: int
) -> None:
    """Bound the query's distances, from the products of a leader that is at most `apart` away."""
    mean, spread, apart = query["mean"], query["spread"], query["apart"]
    norm, slack = leader["norm"], leader["slack"]
    kept, bent = 1 - apart * apart / 4, apart / 8
    for at in range(len(bounds)):
        # The triangle inequality: first for the rounding of both codes, then on the unit sphere.
        gap = chord(products[at], norm + summaries[NORM, at], scaling)
        gap -= slack + summaries[SLACK, at]
        gap = gap * (kept + bent * gap) - apart
        bounds[at] = distance_at(gap, mean, spread, summaries, at, scaling)


@step
def next_within(bounds: Floats, start: int, limit: float) -> int:
    """The first finite bound from `start` on that is at most `limit`, or `NONE`."""
    at, limit = start, min(limit, _LARGEST)
    while at < len(bounds):
        if at % _STRIDE == 0 and _least(0, (bounds[at : at + _STRIDE],))[0] > limit:
            at += _STRIDE
        elif bounds[at] <= limit:
            return at
        else:
            at += 1
    return NONE


@step
def least(bounds: Floats) -> float:
    lowest: float = _least(0, (bounds,))[0]
    return lowest
