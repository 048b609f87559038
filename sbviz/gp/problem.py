"""The rows of a regression problem, and how error on them is reported."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from sbviz.arrays import Floats, Integers
from sbviz.errors import InputError
from sbviz.gp.codes import code_basis
from sbviz.gp.lanes import padded
from sbviz.gp.scaling import Target, moments


@dataclass(frozen=True, eq=False)
class Problem:
    """Finite training rows, with the forms of them that kernels read."""

    X: Floats
    y: Floats
    weights: Floats | None = None
    ranges: Floats | None = None
    """The least and greatest value of each input, if these rows are a sample of more."""
    sources: Integers | None = None
    """If some inputs are standardised copies, the column that each input comes from."""

    @cached_property
    def box(self) -> Floats:
        return np.array([self.X.min(0), self.X.max(0)]) if self.ranges is None else self.ranges

    @cached_property
    def target(self) -> Target:
        weights = np.ones(len(self.y)) if self.weights is None else self.weights
        values, shares = padded(self.y), padded(weights / weights.sum(), 0.0)
        anchor = int(shares.argmax())
        mean, variance = moments(values, shares, anchor)
        if not np.isfinite(mean * mean + variance):
            raise InputError("The target's values are too large to square. Use a larger unit.")
        return Target(values, shares, anchor, mean, variance)

    @cached_property
    def inputs(self) -> Floats:
        """A padded row per input."""
        return padded(self.X.T)

    @cached_property
    def basis(self) -> Floats:
        return code_basis(self.target.weights)

    @cached_property
    def error_scale(self) -> float:
        """What NMSE divides by: the variance of y, or for a constant y its square (1 for 0)."""
        return self.target.variance or self.target.mean**2 or 1.0

    @cached_property
    def exact_nmse(self) -> float:
        """An NMSE that rounding alone explains. Below it, all fits are equally good."""
        return 100 * (1e-20 + 1e-28 * self.target.mean**2 / self.error_scale)

    def nmse(self, predictions: Floats) -> float:
        """100 × MSE / var(y). It is infinite if a prediction is undefined."""
        with np.errstate(all="ignore"):
            error = np.average((self.y - predictions) ** 2, weights=self.weights)
        return float(100 * error / self.error_scale) if np.isfinite(error) else np.inf


def nmse(y: Floats, predictions: Floats, weights: Floats | None = None) -> float:
    """100 × MSE / var(y), as every part of sbviz reports it. It is NaN for no rows."""
    return Problem(np.empty((len(y), 0)), y, weights).nmse(predictions) if len(y) else np.nan
