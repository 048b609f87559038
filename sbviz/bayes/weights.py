"""What each draw of tempered chains counts for."""

import numpy as np

from sbviz.arrays import Floats, Integers, Records

_LEAST_EFFECTIVE_SHARE = 0.2
_LEAST_EFFECTIVE_DRAWS = 20


def importance_weights(states: Records, heats: Floats) -> Floats:
    """Weights that add up to 1, with each rung's share in proportion to its effective draws.

    That combination has the least variance, but it takes each rung's estimate as unbiased, which
    fails where a few draws carry a rung's weight. So it stops at the first such rung.
    """
    log_h, weights = states["log_likelihood"] + states["log_shape"], np.zeros(len(states))
    for rung in np.unique(states["rung"]):
        here = states["rung"] == rung
        ratios = np.exp((1 - heats[rung]) * (log_h[here] - log_h[here].max()))
        effective = effective_draws(ratios)
        needed = max(_LEAST_EFFECTIVE_DRAWS, _LEAST_EFFECTIVE_SHARE * len(ratios))
        if effective < needed and weights.any():
            break
        weights[here] = effective * ratios / ratios.sum()
    return weights / (weights.sum() or 1.0)


def effective_draws(weights: Floats) -> float:
    """n / (1 + cv²), which ignores autocorrelation."""
    return float(weights.sum() ** 2 / (weights**2).sum())


def resampled(weights: Floats, count: int) -> Integers:
    """So many draws of equal weight, by systematic resampling. Heavy ones repeat."""
    places = (np.arange(count) + 0.5) / count * weights.sum()
    return np.asarray(np.searchsorted(np.cumsum(weights), places))


def thinned(weights: Floats, most: int) -> tuple[Integers, Floats]:
    """At most so many draws, with their weights: all that count, or else a resample."""
    counted = np.flatnonzero(weights)
    if len(counted) <= most:
        return counted, weights[counted]
    chosen, repeats = np.unique(resampled(weights, most), return_counts=True)
    return chosen, repeats / most
