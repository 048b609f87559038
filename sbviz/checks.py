"""Checks of users' parameters."""

import math
from numbers import Integral, Real
from typing import Any

from sbviz.errors import InputError


def number_between(name: str, value: object, least: float, most: float) -> float:
    """The parameter as a float, or an error that names it and its range."""
    if isinstance(value, Real) and not isinstance(value, bool) and least <= float(value) <= most:
        return float(value)
    raise InputError(f"{name} must be a number from {least:g} to {most:g}, not {value!r}.")


def whole_number(name: str, value: object, least: int, most: int | None = None) -> int:
    """The parameter as an int, or an error that names it and its range."""
    if isinstance(value, Integral) and not isinstance(value, bool):
        number = int(value)
        if number >= least and (most is None or number <= most):
            return number
    allowed = f"of at least {least:,}" if most is None else f"from {least:,} to {most:,}"
    raise InputError(f"{name} must be a whole number {allowed}, not {value!r}.")


def positive_number(name: str, value: object) -> float:
    """The parameter as a finite float above 0, or an error that names it."""
    if isinstance(value, Real) and not isinstance(value, bool) and 0 < float(value) < math.inf:
        return float(value)
    raise InputError(f"{name} must be a number above 0, not {value!r}.")


def switch(name: str, value: object) -> bool:
    if value not in (True, False):
        raise InputError(f"{name} must be True or False, not {value!r}.")
    return bool(value)


def ordered_pair(name: str, pair: Any) -> tuple[Any, Any]:
    is_pair = isinstance(pair, tuple | list) and len(pair) == 2
    if not (is_pair and all(is_number(end) for end in pair) and pair[0] <= pair[1]):
        raise InputError(f"{name} must be two numbers, the lower first, not {pair!r}.")
    return pair[0], pair[1]


def is_number(value: object) -> bool:
    return isinstance(value, Real) and math.isfinite(value)
