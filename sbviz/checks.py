"""Checks of users' parameters."""

from numbers import Real

from sbviz.errors import InputError


def number_between(name: str, value: object, least: float, most: float) -> float:
    """The parameter as a float, or an error that names it and its range."""
    if isinstance(value, Real) and not isinstance(value, bool) and least <= float(value) <= most:
        return float(value)
    raise InputError(f"{name} must be a number from {least:g} to {most:g}, not {value!r}.")
