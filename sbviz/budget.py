"""When a run ends, and checks for the parameters that say so."""

import math
from dataclasses import dataclass
from numbers import Integral, Real

from sbviz.errors import InputError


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


@dataclass(frozen=True)
class Budget:
    """Limits on generations and on wall time. The first one reached ends the run."""

    generations: int | None
    max_seconds: float | None

    def __post_init__(self) -> None:
        if self.generations is not None:
            whole_number("generations", self.generations, 0)
        if self.max_seconds is not None:
            positive_number("max_seconds", self.max_seconds)

    def allows_another(self, generations: int, seconds: float, last_seconds: float) -> bool:
        """Whether one more generation, as slow as the last, fits after those already spent."""
        return (self.generations is None or generations < self.generations) and (
            self.max_seconds is None or seconds + last_seconds <= self.max_seconds
        )
