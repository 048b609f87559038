"""The fewest digits that keep a formula's predictions, found by evaluating."""

from collections import deque

import numpy as np
from numpy.typing import ArrayLike

from sbviz.arrays import Floats
from sbviz.formula.model import Formula
from sbviz.gp.evaluation import evaluate
from sbviz.gp.tree import CONSTANT, Tree
from sbviz.tables import input_matrix

TOLERANCE = 1e-3
"""Rounding moves no prediction by more than this share of the predictions' standard deviation."""
CHECKED_ROWS = 2000
_USUAL_DIGITS = 4
_ALL_DIGITS = 17
_MOST_TRIALS = 250


def rounded(formula: Formula, X: ArrayLike) -> Formula:
    """The formula with short constants, for showing. X is the rows on which it must still hold."""
    shorter = short_constants(formula.tree, checked_rows(formula, X))
    return Formula(_with_constants(formula.tree, shorter), formula.names)


def checked_rows(formula: Formula, X: ArrayLike) -> Floats:
    """All rows, or for a large table an even sample with the extremes of each input."""
    rows = input_matrix(X, formula.names)
    if len(rows) <= CHECKED_ROWS:
        return rows
    sample = np.linspace(0, len(rows) - 1, CHECKED_ROWS).astype(int)
    return rows.take(np.unique([*sample, *rows.argmin(axis=0), *rows.argmax(axis=0)]), axis=0)


@np.errstate(all="ignore")
def short_constants(tree: Tree, rows: Floats) -> dict[float, float]:
    """What to write for each of the tree's constants."""
    exact = evaluate(tree, rows)
    rows, exact = rows[np.isfinite(exact)], exact[np.isfinite(exact)]
    constants = list(dict.fromkeys(tree.values[tree.ops == CONSTANT].tolist()))
    if len(rows) == 0:
        return _to_digits(constants, _USUAL_DIGITS)
    limit = TOLERANCE * (exact.std() if np.ptp(exact) else abs(exact[0]) / 10)

    def holds(replacements: dict[float, float]) -> bool:
        moved = evaluate(_with_constants(tree, replacements), rows) - exact
        return bool(np.abs(moved).max() <= limit)

    enough = (d for d in range(1, _ALL_DIGITS) if holds(_to_digits(constants, d)))
    digits = next(enough, _ALL_DIGITS)
    shortest = _to_digits(constants, digits)
    # One delicate constant, such as a large offset, should not make all the others long. Halving
    # finds the few that are delicate without trying each one.
    groups = deque([(constants, _USUAL_DIGITS)] if digits > _USUAL_DIGITS else [])
    for _ in range(_MOST_TRIALS):
        if not groups:
            break
        group, fewer = groups.popleft()
        if holds(trial := shortest | _to_digits(group, fewer)):
            shortest = trial
        elif len(group) > 1:
            groups += [(group[: len(group) // 2], fewer), (group[len(group) // 2 :], fewer)]
        elif fewer + 2 < digits:
            groups.append((group, fewer + 2))
    return shortest


def _to_digits(constants: list[float], digits: int) -> dict[float, float]:
    """Rounded to significant digits, but never so far that 1234 is written as 1200."""
    return {
        value: float(f"{value:.0f}" if 10**digits <= abs(value) < 1e6 else f"{value:.{digits}g}")
        for value in constants
    }


def _with_constants(tree: Tree, replacements: dict[float, float]) -> Tree:
    values, places = tree.values.copy(), tree.ops == CONSTANT
    values[places] = [replacements.get(value, value) for value in values[places].tolist()]
    return Tree(tree.ops, values)
