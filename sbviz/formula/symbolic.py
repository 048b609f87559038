"""Between trees and sympy expressions."""

import math
import operator
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from functools import reduce

import numpy as np
import sympy
from sympy.core.parameters import distribute

from sbviz.errors import InputError
from sbviz.formula.parsing import power
from sbviz.formula.tracing import UFUNCS, translate
from sbviz.gp.tree import Tree

_OPERATORS = {
    "*": operator.mul,
    "/": operator.truediv,
    "^": operator.pow,
}
_STAND_INS = {name: sympy.Function(name) for name in ("sin", "cos", "tanh")}
"""Unless it may multiply out, sympy moves a minus sign in and out of its own ones for ever."""
_LARGEST_INTEGER = 1e6
_LARGE_EXPONENT = 20


@contextmanager
def building() -> Iterator[None]:
    """Inside this, sympy leaves `2*(t - 1.7e12)` as it is. Multiplying out would lose digits."""
    try:
        with distribute(False):
            yield
    except RecursionError:
        raise InputError("This formula nests too deeply for sympy. Prune it first.") from None


def number(value: float) -> sympy.Expr:
    # With sympy's default of 15 digits, printing and lambdify would drop the last two.
    is_whole = value.is_integer() and abs(value) < _LARGEST_INTEGER
    return sympy.Integer(int(value)) if is_whole else sympy.Float(repr(value), 17)


def expression(tree: Tree, symbol: Callable[[int], sympy.Expr]) -> sympy.Expr:
    """The tree in sympy, with `symbol(column)` for each input. Call it inside `building()`.

    It prints as it should, but to compute with it, pass it through `with_real_functions`.
    """
    terms = translate(tree, lambda c: [number(c)], lambda column: [symbol(column)], _terms)
    return sympy.Add(*terms)


def _terms(name: str, arguments: list[list[sympy.Expr]]) -> list[sympy.Expr]:
    """Sums stay lists until they are used, because sympy sorts a sum at every addition."""
    first, last = arguments[0], arguments[-1]
    if name == "+":
        return first + last
    if name == "-":
        return [*first, -sympy.Add(*last)]
    return [_operation(name, [sympy.Add(*terms) for terms in arguments])]


def _operation(name: str, arguments: list[sympy.Expr]) -> sympy.Expr:
    if all(argument.is_number for argument in arguments):
        # Exactly, exp(exp(exp(9))) would never be finished.
        function: Callable[..., float] = UFUNCS.get(name) or getattr(np, name)
        with np.errstate(all="ignore"):
            return number(float(function(*map(_real, arguments))))
    if name in _OPERATORS:
        return _with_plain_factor(_OPERATORS[name](*arguments))
    offset, rest = arguments[0].as_coeff_Add()
    if name == "exp" and offset.is_Float and abs(offset) > _LARGE_EXPONENT:
        # sympy takes a float out of an exponent, and exp(t) alone could overflow.
        return sympy.exp(rest + int(offset)) * sympy.exp(offset - int(offset))
    return _STAND_INS.get(name, getattr(sympy, name))(*arguments)


def with_real_functions(value: sympy.Expr) -> sympy.Expr:
    """The expression with sympy's own functions for the stand-ins, and nothing else changed."""
    arguments = tuple(map(with_real_functions, value.args))
    if value.func in _STAND_INS.values():
        return getattr(sympy, value.name)(*arguments, evaluate=False)
    return value if arguments == value.args else value.func(*arguments, evaluate=False)


def _with_plain_factor(value: sympy.Expr) -> sympy.Expr:
    """The factor becomes a float before repeated squares can double its digits without end."""
    factor, rest = value.as_coeff_Mul()
    is_long = factor.is_Rational and max(abs(factor.p), factor.q) > _LARGEST_INTEGER
    return number(float(factor)) * rest if is_long or math.isinf(factor) else value


def _real(value: sympy.Expr) -> float:
    return float(value) if value.is_extended_real else math.nan


def tree_of(value: sympy.Expr, leaves: Mapping[sympy.Expr, Tree]) -> Tree:
    """A tree that computes a sympy expression. What is not a real number becomes NaN."""
    if value in leaves:
        return leaves[value]
    if value.is_number:
        return Tree.constant(_real(value))
    arguments = [tree_of(argument, leaves) for argument in value.args]
    if value.is_Pow:
        return power(*arguments)
    if value.is_Add or value.is_Mul:
        sign = "+" if value.is_Add else "*"
        return reduce(lambda left, right: Tree.call(sign, left, right), arguments)
    return Tree.call(type(value).__name__, *arguments)
