"""The two kinds of algorithm, and how each becomes a fitted model."""

import inspect
import time
from collections.abc import Callable, Mapping
from dataclasses import asdict, dataclass, field
from typing import Any, NamedTuple

import joblib
import numpy as np
import pandas as pd

from sbviz.arrays import Floats
from sbviz.budget import Budget
from sbviz.gp.events import Generation
from sbviz.gp.settings import Settings
from sbviz.runs import Run
from sbviz.runs.models import warm_up, with_root_scaling
from sbviz.tables import Data

CURVE = ("generation", "seconds", "train_nmse", "test_nmse", "nodes")
NO_CURVE = np.empty((0, len(CURVE)))
MOST_CURVE_POINTS = 256


class Fit(NamedTuple):
    """A fitted model. Its curve has the columns of CURVE, and no rows without generations."""

    predict: Callable[[Floats], Any]
    nodes: float
    seconds: float
    cpu_seconds: float
    curve: Floats = NO_CURVE


@dataclass(frozen=True)
class Evolution:
    """Genetic programming with certain settings."""

    settings: Settings
    budget: Budget
    seed_formulas: tuple[str, ...] = ()

    def new_run(self, data: Data, seed: int) -> Run:
        return Run(data, self.settings, seed, seed_formulas=self.seed_formulas)

    def fit(self, data: Data, seed: int) -> Fit:
        warm_up(self.settings)
        elapsed = _stopwatch()
        run = self.new_run(data, seed)
        for _ in run.advance(self.budget.generations, self.budget.max_seconds):
            pass
        model = run.best()
        return Fit(model.predict, run.n_nodes, *elapsed(), _curve(run))

    def description(self) -> dict[str, Any]:
        """All that decides a run, but for its rows and seed."""
        return {
            "settings": asdict(self.settings),
            "budget": asdict(self.budget),
            "seed_formulas": self.seed_formulas,
        }


@dataclass(frozen=True)
class Baseline:
    """A scikit-learn regressor. One that was read from a store has only its parameters."""

    parameters: dict[str, str]
    estimator: Any = field(default=None, compare=False)

    @staticmethod
    def of(estimator: Any) -> "Baseline":
        template = _for_one_run(estimator, seed=0)
        parameters = {"class": template, **template.get_params()}
        return Baseline({name: _fingerprint(value) for name, value in parameters.items()}, template)

    def fit(self, data: Data, seed: int) -> Fit:
        model = _for_one_run(self.estimator, seed)
        elapsed = _stopwatch()
        model.fit(_named(data.X_train, data), data.y_train)
        nodes = getattr(model, "n_nodes_", np.nan)
        return Fit(lambda X: model.predict(_named(X, data)), nodes, *elapsed())

    def description(self) -> dict[str, Any]:
        return {"parameters": self.parameters}


Algorithm = Evolution | Baseline


def from_description(description: Mapping[str, Any]) -> Algorithm:
    if "parameters" in description:
        return Baseline(description["parameters"])
    settings, budget = Settings(**description["settings"]), Budget(**description["budget"])
    return Evolution(settings, budget, tuple(description["seed_formulas"]))


def _stopwatch() -> Callable[[], tuple[float, float]]:
    """Wall time, and the CPU time of this thread alone: a Dask worker may have several."""
    wall, cpu = time.perf_counter(), time.thread_time()
    return lambda: (time.perf_counter() - wall, time.thread_time() - cpu)


def _curve(run: Run) -> Floats:
    """A long run is thinned, least at its start, where the error falls fastest."""
    events = run.events
    if len(events) > MOST_CURVE_POINTS:
        picks = np.linspace(0, 1, MOST_CURVE_POINTS) ** 2 * (len(events) - 1)
        events = [events[pick] for pick in np.unique(picks.round().astype(int))]
    return np.array([_point(run, event) for event in events])


def _point(run: Run, event: Generation) -> tuple[float, ...]:
    """As in a study's results, a standardised input is one node, and validation is no test."""
    nodes = len(with_root_scaling(event.best, event.a, event.b, run.settings))
    test_nmse = event.held_out_nmse if run.held_out_rows == "test" else np.nan
    return event.number, event.seconds, event.train_nmse, test_nmse, nodes


def _named(X: Floats, data: Data) -> pd.DataFrame:
    """A copy, as a regressor may work in place, with the names that a pipeline may select by."""
    return pd.DataFrame(X, columns=data.names, copy=True)


def _for_one_run(estimator: Any, seed: int) -> Any:
    """An unfitted copy in which every part has the run's seed and one thread."""
    from sklearn.base import clone

    fixed, copy = {"random_state": seed, "n_jobs": 1}, clone(estimator)
    parts = {name: name.rpartition("__")[2] for name in copy.get_params()}
    return copy.set_params(**{name: fixed[last] for name, last in parts.items() if last in fixed})


def _fingerprint(value: Any) -> str:
    """Text that differs if a parameter does, and is the same in every process."""
    if value is None or isinstance(value, str | int | float):
        return repr(value)
    if isinstance(value, list | tuple):
        return f"[{', '.join(map(_fingerprint, value))}]"
    if isinstance(value, dict):
        return _fingerprint(list(value.items()))
    if hasattr(value, "get_params") and not inspect.isclass(value):
        return type(value).__qualname__ + _fingerprint(value.get_params(deep=False))
    if inspect.isfunction(value):
        cells = [cell.cell_contents for cell in value.__closure__ or ()]
        return value.__name__ + _fingerprint([value.__code__, value.__defaults__, cells])
    if inspect.iscode(value):
        value = _fingerprint([value.co_code, value.co_consts, value.co_names])
    return str(joblib.hash(value))
