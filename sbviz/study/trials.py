"""One run of a study, from its rows to the little that is kept of it."""

from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
from threadpoolctl import threadpool_limits

from sbviz.arrays import Floats
from sbviz.gp.problem import nmse
from sbviz.study.datasets import Rows
from sbviz.study.fitting import NO_CURVE, Algorithm

MEASURES = {
    "train_nmse": "training NMSE",
    "test_nmse": "test NMSE",
    "nodes": "nodes",
    "seconds": "seconds",
    "cpu_seconds": "CPU seconds",
}
"""What is kept of a run: its column in the results, and its name in a sentence."""


class Key(NamedTuple):
    """Which run of a study."""

    dataset: str
    algorithm: str
    seed: int


@dataclass(frozen=True, eq=False)
class Outcome:
    """The values of MEASURES and the convergence curve, or why there are none."""

    measures: Floats = field(default_factory=lambda: np.empty(0))
    curve: Floats = field(default_factory=lambda: NO_CURVE)
    error: str | None = None

    @staticmethod
    def failure(error: BaseException) -> "Outcome":
        return Outcome(error=f"{type(error).__name__}: {error}")


def run_trial(rows: Rows, algorithm: Algorithm, seed: int, test_share: float) -> Outcome:
    """Runs in a worker, which needs nothing but these arguments."""
    data = rows.split(seed, test_share)
    with threadpool_limits(1):
        fit = algorithm.fit(data, seed)
        errors = [
            nmse(y, np.reshape(fit.predict(X), len(y))) if len(y) else np.nan
            for X, y in ((data.X_train, data.y_train), (data.X_test, data.y_test))
        ]
    return Outcome(np.array([*errors, fit.nodes, fit.seconds, fit.cpu_seconds], float), fit.curve)
