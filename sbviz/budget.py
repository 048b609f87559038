"""What a run may spend, and the checks that both cores make of their parameters."""

import math
import os
from dataclasses import dataclass
from numbers import Integral, Real
from typing import Any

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


def thread_count(n_jobs: int | None) -> int:
    """As in scikit-learn, -1 is every core. More threads than cores would only be slower."""
    cores = os.cpu_count() or 1
    if n_jobs == 0:
        raise InputError("n_jobs must be a number of threads, or -1 for all cores, not 0.")
    count = whole_number("n_jobs", 1 if n_jobs is None else n_jobs, -cores)
    return min(count, cores) if count > 0 else cores + 1 + count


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
