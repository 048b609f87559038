"""Every function's value, inverse and slope as a loop over padded rows."""

from collections.abc import Callable
from typing import Any

from sbviz.arrays import Floats
from sbviz.compiling import step
from sbviz.gp.functions import FUNCTIONS, Function
from sbviz.gp.lanes import row_loop

View = tuple[Floats, float, float]
"""A row, a and b that stand for the output a + b * row, which saves the passes to compute it."""

Body = Callable[..., tuple[Any, ...]]


def _value(function: Function) -> Body:
    return lambda *arguments: (function.value(*arguments[: function.arity]),)


def _value_of_views(function: Function) -> Body:
    return lambda x, a, b, y, c, d: _value(function)(a + b * x, c + d * y)


def _inverse(function: Function, side: int) -> Body:
    return lambda o, shift, gain, s, a, b: (
        (function.inverses[side]((o - shift) * gain, a + b * s),) * 2
    )


def _chained_slope(function: Function, side: int) -> Body:
    return lambda above, *arguments: (above * function.slopes[side](*arguments[: function.arity]),)


# Two entries a function, so that 2 * op + side finds one.
_SIDES = [(function, side % function.arity) for function in FUNCTIONS for side in (0, 1)]
_values = row_loop([_value(function) for function in FUNCTIONS])
_values_of_views = row_loop([_value_of_views(function) for function in FUNCTIONS])
_inverses = row_loop([_inverse(*pair) for pair in _SIDES], sums=1)
_slopes = row_loop([_chained_slope(*pair) for pair in _SIDES])


@step
def apply(op: int, left: Floats, right: Floats, output: Floats) -> None:
    """Compute a function. One of a single argument ignores `right`."""
    _values(op, (output, left, right))


@step
def apply_to_views(op: int, left: View, right: View, output: Floats) -> None:
    _values_of_views(op, (output, *left, *right))


@step
def invert(op: int, side: int, above: View, sibling: View, desired: Floats) -> float:
    """Compute what a child must give for its parent to give (row - a) / b of `above`.

    Returns the sum over the rows, which is finite only if every row is a plain value.
    """
    total: float = _inverses(2 * op + side, (desired, above[0], above[1], 1 / above[2], *sibling))[
        0
    ]
    return total


@step
def chain(op: int, side: int, above: Floats, left: Floats, right: Floats, slope: Floats) -> None:
    """Multiply the root's derivative by a node with the node's derivative by one child."""
    _slopes(2 * op + side, (slope, above, left, right))
