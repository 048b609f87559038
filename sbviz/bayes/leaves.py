"""The marginal likelihood of a leaf, with its coefficients and variance integrated out.

Every kind of leaf comes down to two numbers: a residual sum of squares and a log determinant.
"""

import math

import numpy as np

from sbviz.arrays import Floats, Integers
from sbviz.bayes.nodes import Record
from sbviz.compiling import step
from sbviz.streams import scramble

LEAVES = ("constant", "linear", "gp")
CONSTANT, LINEAR, PROCESS = range(len(LEAVES))

_LOG_2PI = math.log(2 * math.pi)


@step
def variance_term(a: float, g: float) -> float:
    """The part of the log marginal likelihood that is the same for all leaves."""
    return a / 2 * math.log(g / 2) - math.lgamma(a / 2)


@step
def log_marginal(leaf: Record, kind: int, a: float, g: float, shared_term: float) -> float:
    n_rows = leaf["last"] - leaf["first"]
    # The flat prior of a constant leaf uses up one degree of freedom.
    shape = (a + n_rows - (kind == CONSTANT)) / 2
    fit = math.lgamma(shape) - shape * math.log((g + leaf["squares"]) / 2)
    return float(shared_term + fit - (n_rows * _LOG_2PI + leaf["log_det"]) / 2)


@step
def fit_constant(leaf: Record, y: Floats, order: Integers) -> None:
    total = squares = 0.0
    for row in order[leaf["first"] : leaf["last"]]:
        total += y[row]
        squares += y[row] * y[row]
    n_rows = leaf["last"] - leaf["first"]
    leaf["squares"] = max(squares - total * total / n_rows, 0.0)
    leaf["log_det"] = math.log(n_rows)


@step
def hash_rows(leaf: Record, order: Integers) -> None:
    key = np.uint64(0)
    for row in order[leaf["first"] : leaf["last"]]:
        key += scramble(np.uint64(row) + np.uint64(1))
    leaf["key"] = key


@step
def factor_gram(leaf: Record, gram: Floats, tau2: float) -> None:
    """Finish a regression from the lower triangle of [F y]ᵀ[F y], which becomes its factor.

    The coefficients' prior variance is tau2 times the leaf's variance.
    """
    last, log_det = len(gram) - 1, 0.0
    for i in range(last + 1):
        for j in range(i + 1):
            rest = gram[i, j]
            for k in range(j):
                rest -= gram[i, k] * gram[j, k]
            if j < i:
                gram[i, j] = rest / gram[j, j]
            elif i < last:
                pivot = max(rest, 0.0) + 1 / tau2
                gram[i, i] = math.sqrt(pivot)
                log_det += math.log(pivot * tau2)
            else:
                leaf["squares"] = max(rest, 0.0)
    leaf["log_det"] = log_det


@step
def fill_gram(gram: Floats, design: Floats, rows: Integers) -> None:
    """`design` holds a one, the inputs and the target of each row."""
    for i in range(len(gram)):
        for j in range(i + 1):
            gram[i, j] = 0.0
    for row in rows:
        values = design[row]
        for i in range(len(gram)):
            sums, value = gram[i], values[i]
            for j in range(i + 1):
                sums[j] += value * values[j]


@step
def fit_linear(leaf: Record, design: Floats, order: Integers, gram: Floats, tau2: float) -> None:
    fill_gram(gram, design, order[leaf["first"] : leaf["last"]])
    factor_gram(leaf, gram, tau2)
