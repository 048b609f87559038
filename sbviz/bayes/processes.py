"""Gaussian process leaves. Their ranges, nugget and tau2 cannot be integrated out."""

import math
from typing import Any, NamedTuple

import llvmlite.binding
import numba
import numpy as np
from numba.extending import get_cython_function_address

from sbviz.arrays import Floats, Integers
from sbviz.bayes.leaves import factor_gram
from sbviz.bayes.nodes import Record
from sbviz.compiling import step
from sbviz.streams import Stream, uniform

NUGGET, TAU2 = -2, -1
"""A leaf's parameters are a range for each input, and then these two."""
LEAST_NUGGET = 1e-6
"""Added to each nugget, so that tied rows leave the correlation matrix positive definite."""
TAU2_LIMITS = (1e-2, 1e4)

FARTHEST = 40.0
_TAYLOR = tuple(1 / math.factorial(power) for power in range(10, -1, -1))


# SciPy's LAPACK is called by a symbol, because numba cannot cache a caller that holds an address.
CHOLESKY_SYMBOL = "sbviz_dpotrf"
llvmlite.binding.add_symbol(
    CHOLESKY_SYMBOL, get_cython_function_address("scipy.linalg.cython_lapack", "dpotrf")
)
_cholesky: Any = numba.types.ExternalFunction(CHOLESKY_SYMBOL, numba.void(*[numba.uintp] * 5))


class Processes(NamedTuple):
    """The parameters of each node, and room for the largest leaf's matrices."""

    parameters: Floats
    proposed: Floats
    points: Floats
    matrix: Floats
    whitened: Floats
    lower: Integers
    size: Integers
    failure: Integers


def new_processes(n_rows: int, n_inputs: int, n_nodes: int) -> Processes:
    return Processes(
        parameters=np.ones((n_nodes, n_inputs + 2)),
        proposed=np.ones((n_nodes, n_inputs + 2)),
        points=np.empty((n_inputs, n_rows)),
        matrix=np.empty(n_rows * n_rows),
        whitened=np.empty((n_inputs + 2, n_rows)),
        lower=np.array([ord("L")], np.uint8),
        size=np.zeros(1, np.int32),
        failure=np.zeros(1, np.int32),
    )


@step
def _decay(distance: float) -> float:
    """exp(-distance) to 13 digits, in arithmetic that runs on vectors. It never gets subnormal."""
    small, value = -min(distance, FARTHEST) / 256, 0.0
    for coefficient in _TAYLOR:
        value = value * small + coefficient
    for _ in range(8):
        value *= value
    return value


@step
def _fill_correlations(points: Floats, n_rows: int, nugget: float, matrix: Floats) -> None:
    for j in range(n_rows):
        column = matrix[j * n_rows + j : (j + 1) * n_rows]
        for i in range(len(column)):
            column[i] = 0.0
        for axis in range(len(points)):
            others, here = points[axis, j:n_rows], points[axis, j]
            for i in range(len(column)):
                column[i] += (others[i] - here) * (others[i] - here)
        for i in range(len(column)):
            column[i] = _decay(column[i])
        column[0] += nugget


@step
def _whiten(factor: Floats, n_rows: int, columns: Floats) -> None:
    """Forward substitution, with a factor that is stored column by column."""
    for j in range(n_rows):
        below = factor[j * n_rows + j + 1 : (j + 1) * n_rows]
        for column in range(len(columns)):
            columns[column, j] /= factor[j * n_rows + j]
            rest, solved = columns[column, j + 1 : n_rows], columns[column, j]
            for i in range(len(below)):
                rest[i] -= solved * below[i]


@step
def fit_process(
    leaf: Record, parameters: Floats, design: Floats, order: Integers, gram: Floats, gp: Processes
) -> None:
    """Whiten a leaf's rows by the Cholesky factor of their correlations, and regress on those."""
    rows = order[leaf["first"] : leaf["last"]]
    n_rows, whitened = len(rows), gp.whitened
    for column in range(len(whitened)):
        for i in range(n_rows):
            whitened[column, i] = design[rows[i], column]
    for axis in range(len(gp.points)):
        scale = 1 / math.sqrt(parameters[axis])
        for i in range(n_rows):
            gp.points[axis, i] = whitened[axis + 1, i] * scale
    _fill_correlations(gp.points, n_rows, LEAST_NUGGET + parameters[NUGGET], gp.matrix)

    gp.size[0] = n_rows
    size = gp.size.ctypes.data
    _cholesky(gp.lower.ctypes.data, size, gp.matrix.ctypes.data, size, gp.failure.ctypes.data)
    _whiten(gp.matrix, n_rows, whitened)

    for j in range(len(gram)):
        for k in range(j + 1):
            total = 0.0
            for i in range(n_rows):
                total += whitened[j, i] * whitened[k, i]
            gram[j, k] = total
    factor_gram(leaf, gram, parameters[TAU2])
    for i in range(n_rows):
        leaf["log_det"] += 2 * math.log(gp.matrix[i * n_rows + i])
    if gp.failure[0]:
        leaf["log_det"] = math.inf


@step
def _exponential(stream: Stream) -> float:
    return -math.log(1 - uniform(stream))


@step
def draw_parameters(parameters: Floats, stream: Stream) -> None:
    """From the prior. A range is ½ Gamma(1, rate 20) + ½ Gamma(10, rate 10)."""
    for axis in range(len(parameters) - 2):
        shape, rate = (1, 20.0) if uniform(stream) < 0.5 else (10, 10.0)
        parameters[axis] = 0.0
        for _ in range(shape):
            parameters[axis] += _exponential(stream) / rate
    parameters[NUGGET] = _exponential(stream)
    low, high = TAU2_LIMITS
    parameters[TAU2] = low * (high / low) ** uniform(stream)


@step
def log_parameter_prior(parameters: Floats) -> float:
    """The prior's log density for the logarithms of the parameters."""
    low, high = TAU2_LIMITS
    if not low <= parameters[TAU2] <= high:
        return -math.inf
    total = math.log(parameters[NUGGET] / math.log(high / low)) - parameters[NUGGET]
    for reach in parameters[:NUGGET]:
        wiggly = 20 * reach * math.exp(-20 * reach)
        smooth = math.exp(10 * math.log(10 * reach) - 10 * reach - math.lgamma(10.0))
        total += math.log((wiggly + smooth) / 2)
    return float(total)


@step
def copy_parameters(source: Floats, target: Floats) -> None:
    for index in range(len(source)):
        target[index] = source[index]


@step
def nudge_parameters(parameters: Floats, ranges: bool, stream: Stream) -> None:
    """A symmetric step in the logarithms of the ranges, or else of the nugget and tau2."""
    n_ranges = len(parameters) - 2
    first, last = (0, n_ranges) if ranges else (n_ranges, n_ranges + 2)
    width = 6 * uniform(stream) / math.sqrt(last - first)
    for index in range(first, last):
        parameters[index] *= math.exp(width * (uniform(stream) - 0.5))
