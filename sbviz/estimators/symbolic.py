"""Symbolic regression as a scikit-learn estimator."""

import warnings
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import fields
from numbers import Integral
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, RegressorMixin
from sklearn.utils.validation import check_is_fitted

from sbviz.arrays import Floats
from sbviz.errors import InputError
from sbviz.estimators.checking import GivenColumns, prediction_table, seed_from, training_data
from sbviz.estimators.display import model_html
from sbviz.estimators.warm_start import can_continue, generations_left, inherited_formulas
from sbviz.formula import Formula, as_formula
from sbviz.formula.sizes import counted_nodes
from sbviz.gp.evaluation import evaluate
from sbviz.gp.problem import nmse
from sbviz.gp.settings import Settings
from sbviz.runs import Run
from sbviz.runs.run import RECORD_MEGABYTES
from sbviz.sentences import counted
from sbviz.tables import Data
from sbviz.tables.columns import has_names


class SymbolicRegressor(RegressorMixin, BaseEstimator):
    """Finds a formula for y in the columns of X, by genetic programming.

    Parameters
    ----------
    algorithm : str
        The preset that decides every parameter left at None.
    generations, max_seconds
        The budgets. The first one reached ends the run.
    population_size, max_nodes, functions, ..., search_rows
        Changes to the algorithm's `Settings`, under the same names.
    seed_formulas : formulas, typed or not
        Members of the first population.
    record_megabytes : float
        The memory in which `run_` keeps past generations.
    warm_start : bool
        Whether `fit` goes on from the last fit. `generations` then counts both.
    n_jobs : int
        Threads, or -1 for all cores. They do not change the result.
    random_state : int, RandomState or None

    Attributes
    ----------
    formula_ : Formula
        The model, in the units and names of X.
    n_nodes_ : int
        Its size, with a standardised input as one node. `formula_.n_nodes` is the size as printed.
    train_nmse_, held_out_nmse_ : float
        The errors of `predict`, or NaN where there are no such rows.
    held_out_rows_ : "test", "validation" or None
        A validation error is from before the constants were refitted on those rows too.
    front_ : DataFrame
        The best formula of each size, with its errors. `use` makes one the model.
    run_ : Run or None
        The history and the rows. A model loaded from a file has none.
    """

    def __init__(
        self,
        algorithm: str = "auto",
        *,
        generations: int | None = None,
        max_seconds: float | None = None,
        population_size: int | None = None,
        max_nodes: int | None = None,
        functions: Sequence[str] | None = None,
        constants: bool | None = None,
        constant_range: tuple[float, float] | None = None,
        initial_heights: tuple[int, int] | None = None,
        max_height: int | None = None,
        tournament_size: int | None = None,
        elites: int | None = None,
        operator_rates: Mapping[str, float] | None = None,
        scale_error: bool | None = None,
        scale_target: bool | None = None,
        search_scaling: str | None = None,
        library: str | None = None,
        library_height: int | None = None,
        size_pressure: tuple[float, float] | None = None,
        fresh_trees: int | None = None,
        library_nodes: int | None = None,
        tuning_steps: int | None = None,
        scouts: int | None = None,
        probes: int | None = None,
        standardise: bool | None = None,
        validation_share: float | None = None,
        search_rows: int | None = None,
        seed_formulas: Sequence[Formula | str] = (),
        record_megabytes: float = RECORD_MEGABYTES,
        warm_start: bool = False,
        n_jobs: int | None = 1,
        random_state: int | np.random.RandomState | None = 0,
    ) -> None:
        self.algorithm = algorithm
        self.generations = generations
        self.max_seconds = max_seconds
        self.population_size = population_size
        self.max_nodes = max_nodes
        self.functions = functions
        self.constants = constants
        self.constant_range = constant_range
        self.initial_heights = initial_heights
        self.max_height = max_height
        self.tournament_size = tournament_size
        self.elites = elites
        self.operator_rates = operator_rates
        self.scale_error = scale_error
        self.scale_target = scale_target
        self.search_scaling = search_scaling
        self.library = library
        self.library_height = library_height
        self.size_pressure = size_pressure
        self.fresh_trees = fresh_trees
        self.library_nodes = library_nodes
        self.tuning_steps = tuning_steps
        self.scouts = scouts
        self.probes = probes
        self.standardise = standardise
        self.validation_share = validation_share
        self.search_rows = search_rows
        self.seed_formulas = seed_formulas
        self.record_megabytes = record_megabytes
        self.warm_start = warm_start
        self.n_jobs = n_jobs
        self.random_state = random_state

    @classmethod
    def from_run(cls, run: Run) -> Self:
        """The fitted estimator of a run that was made elsewhere, as in the explorer."""
        preset = Settings.for_algorithm(run.settings.algorithm)
        changes = {
            name: getattr(run.settings, name)
            for name in cls()._setting_names()
            if getattr(run.settings, name) != getattr(preset, name)
        }
        model = cls(
            run.settings.algorithm,
            seed_formulas=tuple(Formula(tree, run.data.names) for tree in run.seed_trees),
            random_state=run.seed,
            **changes,
        )
        model._adopt(run, GivenColumns.of_inputs(run.data.names))
        return model

    def fit(self, X: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None = None) -> Self:
        """Evolve a formula on these rows. An interrupt keeps the best model so far."""
        data = training_data(X, y, sample_weight)
        overrides = {name: getattr(self, name) for name in self._setting_names()}
        settings = Settings.for_algorithm(self.algorithm, **overrides)
        earlier = getattr(self, "run_", None) if self.warm_start else None
        if earlier and can_continue(earlier, data, settings):
            run, generations = earlier, generations_left(earlier, self.generations)
            run.n_jobs = self.n_jobs
        else:
            run, generations = self._new_run(data, settings), self.generations
        try:
            for _ in run.advance(generations, self.max_seconds):
                pass
        except KeyboardInterrupt:
            if not run.events:
                raise
            message = f"Interrupted after generation {run.events[-1].number}; its best is kept."
            warnings.warn(message, stacklevel=2)
        self._adopt(run, GivenColumns.of_table(X))
        return self

    def predict(self, X: ArrayLike) -> Floats:
        """The model's value for each row. Named columns may come in any order, among others."""
        check_is_fitted(self)
        formula, table = self.formula_, prediction_table(self, X)
        if table is X and has_names(X) and formula.used_columns:
            # A gap in a column that the formula does not read costs no prediction.
            formula = formula.over(formula.names[column] for column in formula.used_columns)
        return formula.predict(table)

    def sympy(self) -> Any:
        """The model in sympy. Each symbol is named exactly as its column."""
        check_is_fitted(self)
        return self.formula_.sympy()

    def use(self, formula: Formula | str | int) -> Self:
        """Make another formula the model: given, typed, or the front's best within a size."""
        check_is_fitted(self)
        if isinstance(formula, Integral):
            formula = self._best_within(int(formula))
        if not isinstance(formula, Formula | str):
            raise InputError(
                f"use takes a formula, its text or a whole number of nodes, not {formula!r:.60}."
            )
        formula = as_formula(formula, self.formula_.names)
        self.train_nmse_, self.held_out_nmse_ = self._errors(formula)
        self.formula_: Formula = formula
        return self

    @property
    def input_names_(self) -> tuple[str, ...]:
        """The inputs: the columns of numbers, and the indicators of the others."""
        return self.formula_.names

    @property
    def n_nodes_(self) -> int:
        """Every function, constant and input, standardised or not, with the root's scaling."""
        return counted_nodes(self.formula_, self.front_)

    def _setting_names(self) -> Iterable[str]:
        return ({field.name for field in fields(Settings)} - {"algorithm"}) & set(self.get_params())

    def _new_run(self, data: Data, settings: Settings) -> Run:
        seeds = self.seed_formulas
        if self.warm_start and hasattr(self, "formula_"):
            seeds = inherited_formulas(
                [*self.front_["formula"], self.formula_], self.run_, data, settings
            )
        seed = seed_from(self.random_state)
        return Run(data, settings, seed, self.n_jobs, self.record_megabytes, seeds)

    def _adopt(self, run: Run, columns: GivenColumns) -> None:
        data = run.data
        self.run_: Run | None = run
        self.front_: pd.DataFrame = run.front
        self.formula_ = run.best()
        self.held_out_rows_ = run.held_out_rows
        self.train_nmse_, self.held_out_nmse_ = self._errors(self.formula_)
        self.target_name_ = data.target
        self.input_means_, self.input_deviations_ = data.X_train.mean(0), data.X_train.std(0)
        columns.mark(self)

    def _best_within(self, nodes: int) -> Formula:
        small_enough: list[Formula] = list(self.front_["formula"][self.front_["nodes"] <= nodes])
        if not small_enough:
            smallest = counted(self.front_["nodes"].min(), "node")
            raise InputError(f"The front's smallest model has {smallest}.")
        return small_enough[-1]

    def _errors(self, formula: Formula) -> tuple[float, float]:
        known = {
            row["formula"]: (row["train_nmse"], row["held_out_nmse"])
            for row in self.front_.to_dict("records")
        }
        if not self.run_:  # without rows, only the errors that were measured earlier are known
            known[self.formula_] = self.train_nmse_, self.held_out_nmse_
            return known.get(formula, (np.nan, np.nan))
        data = self.run_.data
        training = nmse(data.y_train, evaluate(formula.tree, data.X_train), data.weights)
        if self.held_out_rows_ == "validation":  # any other formula may have learnt from them
            return training, known.get(formula, (np.nan, np.nan))[1]
        return training, nmse(data.y_test, evaluate(formula.tree, data.X_test))

    def _html_repr(self) -> str:
        return model_html(self) if hasattr(self, "formula_") else str(super()._html_repr())
