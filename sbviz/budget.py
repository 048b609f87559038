"""What a run may spend: generations, seconds and threads."""

import os
from dataclasses import dataclass

from sbviz.checks import positive_number, whole_number
from sbviz.errors import InputError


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
