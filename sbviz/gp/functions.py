"""The functions that trees are made of. Each is defined here and nowhere else.

The lambdas are numpy expressions. Called on arrays they compute; called on tracing objects they
give the compiled kernels, the sympy form and the exports.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from sbviz.errors import unknown_name

ANYTHING = np.nan
"""The desired output of a row where any value works. It stays so through every inverse."""

IMPOSSIBLE = np.inf
"""The desired output of a row that no value can satisfy. Minus infinity means the same."""


@dataclass(frozen=True)
class Function:
    """One function. Its tuples have an entry per argument."""

    name: str
    value: Callable[..., Any]
    inverses: tuple[Callable[[Any, Any], Any], ...]
    """What the argument must be to give the output `o` beside the sibling's output `s`."""
    inverse_texts: tuple[str, ...]
    """The inverses as a student would write them, with `{o}` and `{s}` to fill in."""
    slopes: tuple[Callable[..., Any], ...]
    """The derivative by the argument, given all the arguments."""
    affine_in: tuple[int, ...] = ()
    """The arguments that it merely scales and shifts when the other one is a constant."""
    turning_points: tuple[float, float] = (0.0, 0.0)
    """One argument value where it turns or has a pole, and the period of those (0 for none)."""

    @property
    def arity(self) -> int:
        return len(self.inverses)


def _unless(impossible: Any, value: Any) -> Any:
    return np.where(impossible, IMPOSSIBLE, value)


def _aq_denominator(o: Any, s: Any) -> Any:
    # The denominator is at least 1, so it can neither enlarge s nor change its sign.
    ratio = s / o
    return _unless(ratio < 1, np.sqrt(ratio * ratio - 1))


# Saved files and seeds refer to functions by position, so new ones go at the end.
FUNCTIONS = (
    Function(
        "+",
        value=lambda a, b: a + b,
        inverses=(lambda o, s: o - s,) * 2,
        inverse_texts=("{o} − {s}",) * 2,
        slopes=(lambda a, b: 1.0,) * 2,
        affine_in=(0, 1),
    ),
    Function(
        "-",
        value=lambda a, b: a - b,
        inverses=(lambda o, s: o + s, lambda o, s: s - o),
        inverse_texts=("{o} + {s}", "{s} − {o}"),
        slopes=(lambda a, b: 1.0, lambda a, b: -1.0),
        affine_in=(0, 1),
    ),
    Function(
        "*",
        value=lambda a, b: a * b,
        # Division marks the special rows by itself: 0 / 0 is NaN, any other o / 0 is infinite.
        inverses=(lambda o, s: o / s,) * 2,
        inverse_texts=("{o} / {s}",) * 2,
        slopes=(lambda a, b: b, lambda a, b: a),
        affine_in=(0, 1),
    ),
    Function(
        "aq",
        value=lambda a, b: a / np.sqrt(1 + b * b),
        inverses=(lambda o, s: o * np.sqrt(1 + s * s), _aq_denominator),
        inverse_texts=("{o} · √(1 + {s}²)", "+√(({s} / {o})² − 1)"),
        slopes=(
            lambda a, b: 1 / np.sqrt(1 + b * b),
            lambda a, b: -a * b / ((1 + b * b) * np.sqrt(1 + b * b)),
        ),
        affine_in=(0,),
    ),
    Function(
        "/",
        value=lambda a, b: a / b,
        inverses=(lambda o, s: _unless(s == 0, o * s), lambda o, s: _unless(s / o == 0, s / o)),
        inverse_texts=("{o} · {s}", "{s} / {o}"),
        slopes=(lambda a, b: 1 / b, lambda a, b: -a / (b * b)),
        affine_in=(0,),
    ),
    Function(
        "square",
        value=lambda a: a * a,
        inverses=(lambda o, s: _unless(o < 0, np.sqrt(o)),),
        inverse_texts=("+√{o}",),
        slopes=(lambda a: 2 * a,),
    ),
    Function(
        "sqrt",
        value=lambda a: np.sqrt(a),
        inverses=(lambda o, s: _unless(o < 0, o * o),),
        inverse_texts=("{o}²",),
        slopes=(lambda a: 0.5 / np.sqrt(a),),
    ),
    Function(
        "exp",
        value=lambda a: np.exp(a),
        inverses=(lambda o, s: _unless(o <= 0, np.log(o)),),
        inverse_texts=("log {o}",),
        slopes=(lambda a: np.exp(a),),
    ),
    Function(
        "log",
        value=lambda a: np.log(a),
        inverses=(lambda o, s: np.exp(o),),
        inverse_texts=("exp {o}",),
        slopes=(lambda a: 1 / a,),
    ),
    Function(
        "sin",
        value=lambda a: np.sin(a),
        inverses=(lambda o, s: _unless(np.abs(o) > 1, np.arcsin(o)),),
        inverse_texts=("arcsin {o}",),
        slopes=(lambda a: np.cos(a),),
        turning_points=(np.pi / 2, np.pi),
    ),
    Function(
        "cos",
        value=lambda a: np.cos(a),
        inverses=(lambda o, s: _unless(np.abs(o) > 1, np.arccos(o)),),
        inverse_texts=("arccos {o}",),
        slopes=(lambda a: -np.sin(a),),
        turning_points=(0.0, np.pi),
    ),
    Function(
        "tanh",
        value=lambda a: np.tanh(a),
        inverses=(lambda o, s: _unless(np.abs(o) >= 1, np.arctanh(o)),),
        inverse_texts=("artanh {o}",),
        slopes=(lambda a: 1 - np.tanh(a) * np.tanh(a),),
    ),
)

_OPS = {function.name: op for op, function in enumerate(FUNCTIONS)}


def op_of(name: str) -> int:
    """The position in `FUNCTIONS` of the function with this name."""
    if not isinstance(name, str) or name not in _OPS:
        raise unknown_name("function", name, _OPS)
    return _OPS[name]
