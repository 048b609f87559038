"""Predictions from the kept draws: a mixture over trees, in the user's units."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import ClassVar, NamedTuple

import numpy as np
from scipy.special import logsumexp, ndtri

from sbviz.arrays import Floats, Integers, Records
from sbviz.bayes.events import Draws
from sbviz.bayes.forest import Forest, Walk, enter
from sbviz.bayes.kriging import Kriging
from sbviz.bayes.leaves import factor_gram, fill_gram
from sbviz.bayes.nodes import LEAF, record_type
from sbviz.bayes.problem import Problem, Scaling
from sbviz.bayes.sampler import one_blas_thread
from sbviz.bayes.weights import resampled, thinned
from sbviz.checks import number_between
from sbviz.compiling import kernel
from sbviz.errors import unknown_name
from sbviz.memory import require_memory

INTERVALS = ("mean", "observation")
_QUANTILE_SAMPLES = 2000
_ROWS_PER_MEAN = 8192
_FIT = record_type("rows", "tau2 squares log_det")
_GOLDEN = (5**0.5 - 1) / 2


class Normals(NamedTuple):
    """For each draw and row: the function is N(centre, spread²), and noise comes on top."""

    centre: Floats
    spread: Floats
    noise: Floats


def _blocks(n_rows: int, size: int) -> Iterator[slice]:
    return (slice(start, start + size) for start in range(0, n_rows, size))


@dataclass(frozen=True, eq=False)
class Posterior(ABC):
    """Whatever is random here was drawn once, so a row's prediction depends on no other row."""

    leaf: str
    scaling: Scaling
    forest: Forest
    weights: Floats
    block_rows: ClassVar[int] = 256

    @abstractmethod
    def _mean(self, X: Floats) -> Floats:
        """For each row, on the scaled target."""

    @abstractmethod
    def _normals(self, X: Floats) -> Normals: ...

    def mean(self, X: Floats) -> Floats:
        means = np.empty(len(X))
        for block in _blocks(len(X), _ROWS_PER_MEAN):
            means[block] = self._mean(X[block])
        return self.scaling.centre + self.scaling.spread * means

    def interval(self, X: Floats, level: float = 0.9, of: str = "observation") -> Floats:
        """The lower and upper end for each row, with equal tails."""
        if of not in INTERVALS:
            raise unknown_name("kind of interval", of, INTERVALS)
        tail = (1 - number_between("level", level, 0.01, 0.999)) / 2
        picks, ends = resampled(self.weights, _QUANTILE_SAMPLES), np.empty((len(X), 2))
        # Evenly spread normal numbers give steadier quantiles than random ones.
        deviates = ndtri((0.5 + _GOLDEN * np.arange(_QUANTILE_SAMPLES)) % 1)
        shares, ranks = np.modf(np.array([tail, 1 - tail]) * (_QUANTILE_SAMPLES - 1))
        for block in _blocks(len(X), self.block_rows):
            centre, spread, noise = (part[picks] for part in self._normals(X[block]))
            deviation = spread if of == "mean" else np.sqrt(spread**2 + noise**2)
            samples = np.ascontiguousarray((centre + deviation * deviates[:, None]).T)
            samples.sort()
            below, above = samples[:, ranks.astype(int)], samples[:, ranks.astype(int) + 1]
            ends[block] = below + shares * (above - below)
        return self.scaling.centre + self.scaling.spread * ends

    def log_density(self, X: Floats, y: Floats) -> Floats:
        """Of each new observation, in the units of y."""
        logs, scaled = np.empty(len(X)), self.scaling.target(y)
        for block in _blocks(len(X), self.block_rows):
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

    @cached_property
    def _by_cell(self) -> Floats:
        return self.forest.by_cell(self.weights[self.forest.trees, None] * self.coefficients)

    def _mean(self, X: Floats) -> Floats:
        coefficients = self.forest.totals(X, self._by_cell)
        return np.asarray((coefficients * self.scaling.basis(X, self.leaf)).sum(axis=1))

    def _normals(self, X: Floats) -> Normals:
        leaves, coefficients = self.forest.leaves_of(X), self.sampled_coefficients
        centre = coefficients[:, 0][leaves]
        for column, factors in enumerate(self.scaling.basis(X, self.leaf).T[1:], 1):
            centre += coefficients[:, column][leaves] * factors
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

    def _leaves(self, X: Floats) -> Iterator[tuple[int, Integers, Kriging]]:
        """Each leaf that some rows of X reach: its draw, those rows, and its process."""
        known, basis, y = self._training
        for draw, leaves in enumerate(self.forest.leaves_of(X)):
            for leaf in np.unique(leaves):
                old, parameters = known[draw] == leaf, self.parameters[leaf]
                process = Kriging(basis[old], y[old], parameters, self.variance_priors[leaf])
                yield draw, np.flatnonzero(leaves == leaf), process

    def _mean(self, X: Floats) -> Floats:
        mean, basis = np.zeros(len(X)), self.scaling.basis(X, self.leaf)
        with one_blas_thread(self.leaf):
            for draw, rows, process in self._leaves(X):
                mean[rows] += self.weights[draw] * process.mean(basis[rows])
        return mean

    def _normals(self, X: Floats) -> Normals:
        normals, basis = np.empty((3, len(self.weights), len(X))), self.scaling.basis(X, self.leaf)
        with one_blas_thread(self.leaf):
            for draw, rows, process in self._leaves(X):
                normals[:, draw, rows] = process.normals(basis[rows])
        return Normals(*normals)


@kernel
def _solve_leaves(
    walk: Walk, design: Floats, grams: Floats, coefficients: Floats, fits: Records
) -> None:
    """For each leaf of each draw, complete its record in `fits`, and give its coefficients.

    `coefficients[leaf, 0]` gets their mean. `coefficients[leaf, 1]` comes with standard normal
    numbers, and gets a deviation from that mean for a leaf variance of 1.
    """
    cells, gram, factor, target = walk.cells, grams[0], grams[1], design.shape[1] - 1
    for cell in cells.visits:
        first, last = enter(walk, cell)
        leaves = cells.leaves[cells.starts[cell] : cells.starts[cell + 1]]
        if len(leaves):
            fill_gram(gram, design, walk.order[first:last])
        for leaf in leaves:
            for i in range(len(gram)):
                for j in range(i + 1):
                    factor[i, j] = gram[i, j]
            fits[leaf]["rows"] = last - first
            factor_gram(fits[leaf], factor, fits[leaf]["tau2"])
            for i in range(target - 1, -1, -1):
                coefficients[leaf, 0, i] = factor[target, i]
                for solution in coefficients[leaf]:
                    for j in range(i + 1, target):
                        solution[i] -= factor[j, i] * solution[j]
                    solution[i] /= factor[i, i]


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
    advice = "Lower draws, raise min_leaf or use fewer inputs."
    require_memory(48 * len(a) * width, f"A model of {len(a):,} drawn leaves", advice)
    solved, fits = random.normal(size=(len(a), 2, width - 1)), np.empty(len(a), _FIT)
    fits["tau2"] = draws.states["tau2"][forest.trees]
    grams = np.zeros((2, width, width))
    _solve_leaves(forest.walk(problem.X), problem.rows.design, grams, solved, fits)
    freedom = a + fits["rows"] - (leaf == "constant")
    noise = np.sqrt((g + fits["squares"]) / random.chisquare(freedom))
    means = solved[:, 0].copy()
    return LinearPosterior(*shared, means, means + noise[:, None] * solved[:, 1], noise)
