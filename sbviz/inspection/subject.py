"""From whatever a user wants inspected to a formula, its rows and its rivals on the front."""

from copy import copy
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

from sbviz.arrays import Floats
from sbviz.errors import InputError
from sbviz.formula import Formula, parse
from sbviz.gp.evaluation import evaluate
from sbviz.gp.problem import nmse
from sbviz.runs import Run
from sbviz.runs.models import FRONT_COLUMNS
from sbviz.tables import Data, input_matrix
from sbviz.tables.columns import named_inputs, named_vector


@dataclass(frozen=True, eq=False)
class Rows:
    """Rows with the word that every view calls them by: training, test or given."""

    label: str
    X: Floats
    y: Floats
    weights: Floats | None = None

    def where(self, chosen: NDArray[Any]) -> "Rows":
        weights = None if self.weights is None else self.weights[chosen]
        return Rows(self.label, self.X[chosen], self.y[chosen], weights)

    def sample(self, most: int) -> "Rows":
        """All rows if they are few, else always the same random ones."""
        if len(self.y) <= most:
            return self
        return self.where(np.random.default_rng(0).choice(len(self.y), most, replace=False))

    def predictions(self, formula: Formula) -> Floats:
        return evaluate(formula.tree, self.X)

    def error(self, predictions: Floats) -> float:
        """NMSE in percent, and infinity if a prediction is undefined."""
        return nmse(self.y, predictions, self.weights)


@dataclass(frozen=True, eq=False)
class Subject:
    """What is inspected."""

    formula: Formula
    target: str
    fitting: Rows
    """The rows that edits are fitted to."""
    held_out: Rows | None
    """Rows that are only ever reported."""
    front: pd.DataFrame
    """As a run's. It may have no rows. Without `held_out`, its held-out errors are validation."""
    estimator: Any = None
    run: Run | None = None

    @property
    def row_sets(self) -> list[Rows]:
        return [self.fitting, self.held_out] if self.held_out else [self.fitting]

    def saved_model(self, formula: Formula) -> bytes:
        """The file that `save` writes for its estimator or run, with this formula as the model."""
        from sbviz.estimators import SymbolicRegressor
        from sbviz.storage import save

        model = copy(self.estimator)
        if model is None and self.run:
            model = SymbolicRegressor.from_run(self.run)
        with TemporaryDirectory() as folder:
            path = Path(folder, "model.sbviz")
            save(model.use(formula), path)
            return path.read_bytes()

    @cached_property
    def spans(self) -> Floats:
        """For each column, its least, median and greatest value in the fitting rows."""
        return np.quantile(self.fitting.X, [0, 0.5, 1], axis=0).T


def subject_of(model: Any, X: ArrayLike | None = None, y: ArrayLike | None = None) -> Subject:
    """The subject for an estimator, a run, a Formula or a typed formula.

    If the model has training rows, X and y are held out beside them. If not, they are needed.
    """
    if (X is None) != (y is None):
        raise InputError("Give both X and y, or neither.")
    formula, run, front = _unpacked(model, X)
    estimator = model if hasattr(model, "formula_") else None
    if X is None or y is None:
        if run is None:
            raise InputError("This model carries no rows. Pass X and y to inspect it on.")
        return Subject(formula, run.data.target, *_own_rows(run.data), front, estimator, run)
    inputs = input_matrix(X, formula.names)
    outputs, target = named_vector(y, "y", len(inputs))
    if len(inputs) < 2:
        raise InputError(f"Inspecting needs at least 2 rows, but X has {len(inputs)}.")
    given = Rows("given", inputs, outputs)
    errors = [given.error(given.predictions(rival)) for rival in front["formula"]]
    if run is None:
        front = front.assign(train_nmse=errors, held_out_nmse=np.nan)
        return Subject(formula, target, given, None, front, estimator)
    return replace(subject_of(model), held_out=given, front=front.assign(held_out_nmse=errors))


def _unpacked(model: Any, X: ArrayLike | None) -> tuple[Formula, Run | None, pd.DataFrame]:
    no_front = pd.DataFrame(columns=FRONT_COLUMNS)
    if isinstance(model, str | Path) and str(model).endswith(".sbviz"):
        raise InputError("That is the name of a saved file. Open it with sbviz.load(path) first.")
    if isinstance(model, str):
        return parse(model, None if X is None else named_inputs(X)[1]), None, no_front
    if isinstance(model, Formula):
        return model, None, no_front
    if isinstance(model, Run):
        return model.best(), model, model.front
    if hasattr(model, "formula_"):
        return model.formula_, getattr(model, "run_", None), model.front_
    unfitted = ", which is not fitted or has no formula" * hasattr(model, "fit")
    raise InputError(
        "Expected a fitted SymbolicRegressor, a run, a Formula or a typed formula, "
        f"but got {type(model).__name__}{unfitted}."
    )


def _own_rows(data: Data) -> tuple[Rows, Rows | None]:
    training = Rows("training", data.X_train, data.y_train, data.weights)
    return training, Rows("test", data.X_test, data.y_test) if len(data.y_test) else None
