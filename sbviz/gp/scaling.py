"""Linear scaling: how near an output is to a target, as it is or after the best a and b."""

import math
from typing import Any, NamedTuple

from sbviz.arrays import Floats
from sbviz.compiling import kernel, step
from sbviz.gp.lanes import row_loop

UNSCALED, SHIFTED, SCALED = range(3)
"""What is fitted, in the order of `SEARCH_SCALINGS`."""

CONSTANT_TOLERANCE = 1e-12
"""An output is constant if its standard deviation is at most this share of its magnitude."""


Ahead = tuple[Floats, Floats]
"""Rows that will be needed next. A loop with much to compute fetches them meanwhile."""


class Target(NamedTuple):
    """Padded values to be matched, with what every comparison needs to know of them."""

    values: Floats
    weights: Floats
    """They add up to 1, and are 0 on the padding."""
    anchor: int
    """The heaviest row. Sums are taken about its value, so that a large offset costs no digits."""
    mean: float
    variance: float


def _moment_terms(weight: Any, value: Any, anchor: Any) -> tuple[Any, ...]:
    weighted = weight * (value - anchor)
    return weighted, weighted * (value - anchor)


def _fit_terms(weight: Any, value: Any, anchor: Any, target: Any, mean: Any) -> tuple[Any, ...]:
    weighted, square = _moment_terms(weight, value, anchor)
    return weighted, square, weighted * (target - mean)


def _error_terms(weight: Any, value: Any, target: Any, a: Any, b: Any) -> tuple[Any, ...]:
    residual = target - (a + b * value)
    return (weight * residual * residual,)


def _centred_error_terms(
    weight: Any, value: Any, anchor: Any, target: Any, target_anchor: Any, a: Any, b: Any
) -> tuple[Any, ...]:
    return _error_terms(weight, value - anchor, target - target_anchor, a, b)


_moments = row_loop([_moment_terms], sums=2, writes=False)
_fit_sums = row_loop([_fit_terms], sums=3, writes=False, fetches=2)
_error = row_loop([_error_terms], sums=1, writes=False)
_centred_error = row_loop([_centred_error_terms], sums=1, writes=False)


@kernel
def moments(values: Floats, weights: Floats, anchor: int) -> tuple[float, float]:
    """The weighted mean and variance."""
    shift, square = _moments(0, (weights, values, values[anchor]))
    return values[anchor] + shift, max(square - shift * shift, 0.0)


@step
def fit(target: Target, output: Floats, scaling: int, ahead: Ahead) -> tuple[float, float, float]:
    """The best a and b that `scaling` allows, and the mean squared distance that is left."""
    weights, values = target.weights, target.values
    if scaling == UNSCALED:
        return 0.0, 1.0, prediction_error(target, output, 0.0, 1.0)
    anchor = output[target.anchor]
    shift, square, product = _fit_sums(0, (weights, output, anchor, values, target.mean, *ahead))
    mean, variance, b = anchor + shift, square - shift * shift, 1.0
    if not math.isfinite(variance):
        return 0.0, 1.0, math.inf
    if scaling == SCALED:
        b = product / variance if variance > (CONSTANT_TOLERANCE * mean) ** 2 else 0.0
    distance = target.variance - b * (2 * product - b * variance)
    # The difference above has too few digits left for a close match or a large offset.
    if not distance > 1e-3 * (target.variance + b * b * square) + 1e-8 * target.mean**2:
        own_anchor = values[target.anchor]
        own_shift = _moments(0, (weights, values, own_anchor))[0]
        if b != 0 and scaling == SCALED:  # undo the rounding of the target's mean
            b = (product - shift * (own_shift - (target.mean - own_anchor))) / variance
        operands = (weights, output, anchor, values, own_anchor, own_shift - b * shift, b)
        distance = _centred_error(0, operands)[0]
    return target.mean - b * mean, b, distance if math.isfinite(distance) else math.inf


@step
def prediction_error(target: Target, output: Floats, a: float, b: float) -> float:
    """The mean squared error of a + b * output, rounded as a prediction would be."""
    error: float = _error(0, (target.weights, output, target.values, a, b))[0]
    return error if math.isfinite(error) else math.inf
