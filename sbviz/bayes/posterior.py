"""Predictions from the kept draws: a mixture over trees, in the user's units."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import ClassVar, NamedTuple

import numpy as np
from scipy import linalg
from scipy.spatial.distance import cdist
from scipy.special import chdtri, logsumexp, ndtri

from sbviz.bayes.checks import number_between
from sbviz.bayes.events import Draws
from sbviz.bayes.leaves import solve_leaves
from sbviz.bayes.nodes import LEAF, NODE, Floats, Integers
from sbviz.bayes.problem import Problem, Scaling
from sbviz.bayes.processes import LEAST_NUGGET, NUGGET, TAU2
from sbviz.bayes.sampler import one_blas_thread
from sbviz.bayes.tree import Forest
from sbviz.bayes.weights import resampled, thinned
from sbviz.errors import unknown_name

INTERVALS = ("mean", "observation")
_QUANTILE_SAMPLES = 2000
_GOLDEN = (5**0.5 - 1) / 2


class Normals(NamedTuple):
    """For each draw and row: the function is N(centre, spread²), and noise comes on top."""

    centre: Floats
    spread: Floats
    noise: Floats


@dataclass(frozen=True, eq=False)
class Posterior(ABC):
    """Whatever is random here was drawn once, so a row's prediction depends on no other row."""

    leaf: str
    scaling: Scaling
    forest: Forest
    weights: Floats
    block_rows: ClassVar[int] = 256

    @abstractmethod
    def _means(self, X: Floats) -> Floats:
        """For each draw and row, on the scaled target."""

    @abstractmethod
    def _normals(self, X: Floats) -> Normals: ...

    def _blocks(self, n_rows: int) -> Iterator[slice]:
        return (
            slice(start, start + self.block_rows) for start in range(0, n_rows, self.block_rows)
        )

    def mean(self, X: Floats) -> Floats:
        means = np.empty(len(X))
        for block in self._blocks(len(X)):
            means[block] = np.einsum("d,dr->r", self.weights, self._means(X[block]))
        return self.scaling.centre + self.scaling.spread * means

    def interval(self, X: Floats, level: float = 0.9, of: str = "observation") -> Floats:
        """The lower and upper end for each row, with equal tails."""
        if of not in INTERVALS:
            raise unknown_name("kind of interval", of, INTERVALS)
        tail = (1 - number_between("level", level, 0.01, 0.999)) / 2
        picks, ends = resampled(self.weights, _QUANTILE_SAMPLES), np.empty((len(X), 2))
        # Evenly spread normal numbers give steadier quantiles than random ones.
        deviates = ndtri((0.5 + _GOLDEN * np.arange(_QUANTILE_SAMPLES)) % 1)
        for block in self._blocks(len(X)):
            centre, spread, noise = self._normals(X[block])
            deviation = spread if of == "mean" else np.sqrt(spread**2 + noise**2)
            samples = np.ascontiguousarray(centre[picks].T + deviation[picks].T * deviates)
            ends[block] = np.quantile(np.sort(samples), [tail, 1 - tail], axis=1).T
        return self.scaling.centre + self.scaling.spread * ends

    def log_density(self, X: Floats, y: Floats) -> Floats:
        """Of each new observation, in the units of y."""
        logs, scaled = np.empty(len(X)), self.scaling.target(y)
        for block in self._blocks(len(X)):
            centre, spread, noise = self._normals(X[block])
            variance = spread**2 + noise**2
            each = -((scaled[block] - centre) ** 2 / variance + np.log(2 * np.pi * variance)) / 2
            logs[block] = logsumexp(each + np.log(self.weights)[:, None], axis=0)
        return logs - float(np.log(self.scaling.spread or 1.0))


@dataclass(frozen=True, eq=False)
class LinearPosterior(Posterior):
    """Constant or linear leaves. Each array has a row for each leaf of each draw."""

    coefficients: Floats
    sampled_coefficients: Floats
    sampled_noise: Floats

    def _values(self, X: Floats, leaves: Integers, coefficients: Floats) -> Floats:
        values: Floats = coefficients[:, 0][leaves]
        for column, factors in enumerate(self.scaling.basis(X, self.leaf).T[1:], 1):
            values += coefficients[:, column][leaves] * factors
        return values

    def _means(self, X: Floats) -> Floats:
        return self._values(X, self.forest.leaves_of(X), self.coefficients)

    def _normals(self, X: Floats) -> Normals:
        leaves = self.forest.leaves_of(X)
        centre = self._values(X, leaves, self.sampled_coefficients)
        return Normals(centre, np.zeros((len(centre), 1)), self.sampled_noise[leaves])


@dataclass(frozen=True, eq=False)
class ProcessPosterior(Posterior):
    """GP leaves, which predict from the training rows themselves."""

    X: Floats
    y: Floats
    parameters: Floats
    """For each leaf of each draw."""
    variance_priors: Floats
    """For each leaf: a, g, and the uniform number that picks its variance."""
    block_rows: ClassVar[int] = 2048

    @cached_property
    def _training(self) -> tuple[Integers, Floats, Floats]:
        basis = self.scaling.basis(self.X, self.leaf)
        return self.forest.leaves_of(self.X), basis, self.scaling.target(self.y)

    def _means(self, X: Floats) -> Floats:
        return self._normals(X).centre

    def _normals(self, X: Floats) -> Normals:
        (known, known_basis, y), basis = self._training, self.scaling.basis(X, self.leaf)
        normals = np.empty((3, len(known), len(X)))
        with one_blas_thread(self.leaf):
            for draw, leaves in enumerate(self.forest.leaves_of(X)):
                for leaf in np.unique(leaves):
                    old, new = known[draw] == leaf, leaves == leaf
                    normals[:, draw, new] = self._krige(leaf, known_basis[old], y[old], basis[new])
        return Normals(*normals)

    def _krige(self, leaf: int, known: Floats, y: Floats, new: Floats) -> Floats:
        parameters, (a, g, uniform) = self.parameters[leaf], self.variance_priors[leaf]
        nugget, scales = LEAST_NUGGET + parameters[NUGGET], np.sqrt(parameters[:NUGGET])
        points = np.vstack([known, new])[:, 1:] / scales
        # Capping the distances keeps subnormal numbers, which are slow, out of the factor.
        correlations = np.exp(-np.minimum(cdist(points[: len(y)], points, "sqeuclidean"), 40))
        factor = linalg.cholesky(correlations[:, : len(y)] + nugget * np.eye(len(y)), lower=True)
        sides = np.column_stack([y, known, correlations[:, len(y) :]])
        whitened = linalg.solve_triangular(factor, sides, lower=True, check_finite=False)
        target, basis, links = np.split(whitened, [1, 1 + known.shape[1]], axis=1)
        precision = basis.T @ basis + np.eye(known.shape[1]) / parameters[TAU2]
        coefficients = np.linalg.solve(precision, basis.T @ target[:, 0])
        residuals, unexplained = target[:, 0] - basis @ coefficients, new.T - basis.T @ links
        squares = residuals @ residuals + coefficients @ coefficients / parameters[TAU2]
        variance = (g + squares) / chdtri(a + len(y), uniform)
        from_trend = (unexplained * np.linalg.solve(precision, unexplained)).sum(axis=0)
        spread = np.sqrt(variance * (np.maximum(1 - (links**2).sum(axis=0), 0) + from_trend))
        noise = np.full(len(new), np.sqrt(variance * nugget))
        return np.array([new @ coefficients + residuals @ links, spread, noise])


def posterior_of(
    problem: Problem, draws: Draws, weights: Floats, seed: int, share: float = 1.0
) -> Posterior:
    """The mixture of some weighted draws. With `share` below 1 it is rougher, and quicker."""
    n_rows, leaf = len(problem.y), problem.leaf
    most = {"constant": 4000, "linear": 1000, "gp": 200 if n_rows <= 500 else 50}[leaf]
    chosen, weights = thinned(weights, int(most * share))
    draws, random = draws.take(chosen), np.random.default_rng(seed)
    forest = Forest(draws.sizes, draws.rules[:, 0].copy(), problem.thresholds(draws.rules))
    a, g = (np.repeat(draws.states[name], draws.states["leaves"]) for name in "ag")
    shared = leaf, problem.scaling, forest, weights
    if leaf == "gp":
        priors = np.column_stack([a, g, random.random(len(a))])
        parameters = draws.parameters[forest.inputs == LEAF]
        return ProcessPosterior(*shared, problem.X, problem.y, parameters, priors)

    width = problem.rows.design.shape[1]
    solved, fits = random.normal(size=(len(a), 2, width - 1)), np.empty((len(a), 2))
    solve_leaves(
        draws.rules,
        draws.states,
        problem.rows.ranks,
        problem.rows.design,
        np.zeros(draws.sizes.max(), NODE),
        np.zeros(n_rows, np.uint32),
        np.zeros((width, width)),
        solved,
        fits,
    )
    noise = np.sqrt((g + fits[:, 1]) / random.chisquare(a + fits[:, 0] - (leaf == "constant")))
    means = solved[:, 0].copy()
    return LinearPosterior(*shared, means, means + noise[:, None] * solved[:, 1], noise)
