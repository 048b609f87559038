"""Predictions of one GP leaf of one draw."""

import numpy as np
from scipy import linalg
from scipy.spatial.distance import cdist
from scipy.special import chdtri

from sbviz.arrays import Floats
from sbviz.bayes.processes import FARTHEST, LEAST_NUGGET, NUGGET, TAU2


class Kriging:
    """A process, given its training rows. All rows are a one followed by the scaled inputs."""

    def __init__(self, known: Floats, y: Floats, parameters: Floats, prior: Floats) -> None:
        self._scales, self._nugget = np.sqrt(parameters[:NUGGET]), LEAST_NUGGET + parameters[NUGGET]
        self._points, tau2 = known[:, 1:] / self._scales, parameters[TAU2]
        covariance = self._correlations(known) + self._nugget * np.eye(len(y))
        self._factor = linalg.cholesky(covariance, lower=True)
        target, self._basis = self._solve(y), self._solve(known)
        self._precision = self._basis.T @ self._basis + np.eye(known.shape[1]) / tau2
        self._trend = np.linalg.solve(self._precision, self._basis.T @ target)
        residuals, (a, g, uniform) = target - self._basis @ self._trend, prior
        squares = residuals @ residuals + self._trend @ self._trend / tau2
        self._variance = (g + squares) / chdtri(a + len(y), uniform)
        self._pulls = self._solve(residuals, "T")

    def _correlations(self, rows: Floats) -> Floats:
        distances: Floats = cdist(rows[:, 1:] / self._scales, self._points, "sqeuclidean")
        # Capping the distances keeps subnormal numbers, which are slow, out of the factor.
        np.minimum(distances, FARTHEST, out=distances)
        return np.exp(np.negative(distances, out=distances), out=distances)

    def _solve(self, sides: Floats, trans: str = "N") -> Floats:
        solved = linalg.solve_triangular(self._factor, sides, trans, lower=True, check_finite=False)
        return np.asarray(solved)

    def _centre(self, rows: Floats, correlations: Floats) -> Floats:
        return np.asarray(rows @ self._trend + correlations @ self._pulls)

    def mean(self, rows: Floats) -> Floats:
        return self._centre(rows, self._correlations(rows))

    def normals(self, rows: Floats) -> Floats:
        """For each row: the function's mean and standard deviation, and that of the noise."""
        correlations = self._correlations(rows)
        links = self._solve(correlations.T)
        unexplained = rows.T - self._basis.T @ links
        from_trend = (unexplained * np.linalg.solve(self._precision, unexplained)).sum(axis=0)
        spread = np.sqrt(self._variance * (np.maximum(1 - (links**2).sum(axis=0), 0) + from_trend))
        noise = np.full(len(rows), np.sqrt(self._variance * self._nugget))
        return np.array([self._centre(rows, correlations), spread, noise])
