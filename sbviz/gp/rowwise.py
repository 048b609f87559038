"""Every function's value, inverse and slope as a loop over padded rows."""

from collections.abc import Callable
from typing import Any

from sbviz.compiling import step
from sbviz.gp.functions import FUNCTIONS, Function
from sbviz.gp.lanes import row_loop
from sbviz.gp.tree import Floats

Body = Callable[..., tuple[Any, ...]]


def _value(function: Function) -> Body:
    return lambda *arguments: (function.value(*arguments[: function.arity]),)


def _inverse(function: Function, side: int) -> Body:
    return lambda o, s: (function.inverses[side](o, s),) * 2


def _chained_slope(function: Function, side: int) -> Body:
    return lambda above, *arguments: (above * function.slopes[side](*arguments[: function.arity]),)


# Two entries a function, so that 2 * op + side finds one.
_SIDES = [(function, side % function.arity) for function in FUNCTIONS for side in (0, 1)]
_values = row_loop([_value(function) for function in FUNCTIONS])
_inverses = row_loop([_inverse(*pair) for pair in _SIDES], sums=1)
_slopes = row_loop([_chained_slope(*pair) for pair in _SIDES])


@step
def apply(op: int, left: Floats, right: Floats, output: Floats) -> None:
    """Compute a function. One of a single argument ignores `right`."""
    _values(op, (output, left, right))


@step
def invert(op: int, side: int, above: Floats, sibling: Floats, desired: Floats) -> float:
    """Compute what a child must give for its parent to give `above`.

    Returns the sum over the rows, which is finite only if every row is a plain value.
    """
    total: float = _inverses(2 * op + side, (desired, above, sibling))[0]
    return total


@step
def chain(op: int, side: int, above: Floats, left: Floats, right: Floats, slope: Floats) -> None:
    """Multiply the root's derivative by a node with the node's derivative by one child."""
    _slopes(2 * op + side, (slope, above, left, right))
