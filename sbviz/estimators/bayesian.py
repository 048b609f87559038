"""Bayesian regression trees as a scikit-learn estimator."""

import warnings
from collections.abc import Mapping
from dataclasses import fields
from typing import Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, RegressorMixin
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils.validation import check_is_fitted

from sbviz.arrays import Floats
from sbviz.bayes.priors import Prior
from sbviz.bayes.settings import MIXES, Settings
from sbviz.estimators.checking import GivenColumns, prediction_table, seed_from, training_data
from sbviz.runs.chains import ChainRun, FittedTree, Summary, summaries
from sbviz.tables import input_matrix
from sbviz.tables.columns import named_vector


class BayesianTreeRegressor(RegressorMixin, BaseEstimator):
    """Averages over regression trees, drawn from their posterior by Markov chain Monte Carlo.

    Parameters
    ----------
    leaf : "constant", "linear" or "gp"
        GP leaves take at most 2,000 rows, and a saved model then holds them.
    prior : "cgm", "dms", "pinball", or an instance of `CGM`, `DMS` or `Pinball`
    min_leaf : int
        The fewest training rows in a leaf.
    moves : int or None
        Over all chains and restarts, burn-in included. By default a million, or fewer where
        moves are slow.
    mix : "default", "tgp", "pratola", "all", or a weight for each kind of move
    chains, restarts : int
        Each chain starts `restarts` times from a single leaf.
    burn_in : float
        The share of the moves after each start whose states are not kept.
    draws : int
        How many states are kept.
    tempering, rungs, hottest
        Importance tempering, on a geometric ladder of inverse temperatures from 1 to `hottest`.
    variance_prior : (a, g) or None
        Fixes the leaf variances' prior, whose parameters are otherwise sampled.
    n_jobs : int
        Threads for the chains, or -1 for all cores. They do not change the result.
    random_state : int, RandomState or None

    Attributes
    ----------
    tree_ : FittedTree
        The most probable tree that the chains kept. It prints as rules.
    trace_ : DataFrame
        A row for each kept draw.
    acceptance_ : DataFrame
        For each kind of move: tried, accepted and rate.
    diagnostics_ : DataFrame
        R-hat and effective sample size.
    mixed_ : bool
        Whether those pass. If not, `fit` gives a ConvergenceWarning.
    run_ : ChainRun or None
        The chains and the rows. A model loaded from a file has none.
    """

    def __init__(
        self,
        leaf: str = Settings.leaf,
        *,
        prior: str | Prior = Settings.prior,
        min_leaf: int = Settings.min_leaf,
        moves: int | None = Settings.moves,
        mix: str | Mapping[str, float] = Settings.mix,
        chains: int = Settings.chains,
        restarts: int = Settings.restarts,
        burn_in: float = Settings.burn_in,
        draws: int = Settings.draws,
        tempering: bool = Settings.tempering,
        rungs: int = Settings.rungs,
        hottest: float = Settings.hottest,
        variance_prior: tuple[float, float] | None = Settings.variance_prior,
        n_jobs: int | None = 1,
        random_state: int | np.random.RandomState | None = 0,
    ) -> None:
        self.leaf = leaf
        self.prior = prior
        self.min_leaf = min_leaf
        self.moves = moves
        self.mix = mix
        self.chains = chains
        self.restarts = restarts
        self.burn_in = burn_in
        self.draws = draws
        self.tempering = tempering
        self.rungs = rungs
        self.hottest = hottest
        self.variance_prior = variance_prior
        self.n_jobs = n_jobs
        self.random_state = random_state

    @classmethod
    def from_run(cls, run: ChainRun) -> Self:
        """The fitted estimator of a run that was made elsewhere, as in the live view."""
        mix, prior, names = dict(run.settings.mix), run.settings.prior, run.data.names
        short = {
            "mix": next((name for name, weights in MIXES.items() if weights == mix), mix),
            "prior": prior.name if prior == type(prior)() else prior,
        }
        model = cls(**(vars(run.settings) | short), random_state=run.seed)
        return model.adopt(run.summary(), run, GivenColumns.of_inputs(names))

    def settings(self) -> Settings:
        """The parameters, checked."""
        return Settings(**{field.name: getattr(self, field.name) for field in fields(Settings)})

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Run the chains on these rows. After burn-in, an interrupt keeps the draws so far."""
        data, seed = training_data(X, y, None), seed_from(self.random_state)
        run = ChainRun(data, self.settings(), seed, self.n_jobs)
        try:
            run.finish()
        except KeyboardInterrupt:
            if not run.has_draws:
                raise
            message = f"Interrupted after {run.moves_made:,} moves; the draws so far are kept."
            warnings.warn(message, stacklevel=2)
        self.adopt(run.summary(), run, GivenColumns.of_table(X))
        for problem in self.problems():
            warnings.warn(problem, ConvergenceWarning, stacklevel=2)
        return self

    def adopt(self, summary: Summary, run: ChainRun | None, columns: GivenColumns) -> Self:
        """Become the model of a run's summary."""
        self.summary_, self.run_ = summary, run
        self.tree_: FittedTree = summary.tree
        self.trace_: pd.DataFrame = summary.trace
        self.acceptance_ = summaries.acceptance(summary.counts)
        self.train_nmse_, self.held_out_nmse_ = summary.train_nmse, summary.held_out_nmse
        self.target_name_ = summary.target
        columns.mark(self)
        return self

    @property
    def diagnostics_(self) -> pd.DataFrame:
        """R-hat and effective sample size, of the number of leaves and of the log posterior."""
        return self.summary_.diagnostics

    @property
    def mixed_(self) -> bool:
        return summaries.mixing_problem(self.diagnostics_) is None

    @property
    def input_names_(self) -> tuple[str, ...]:
        """The inputs: the columns of numbers, and the indicators of the others."""
        return self.tree_.names

    @property
    def n_nodes_(self) -> int:
        """The splits and leaves of the most probable tree."""
        return len(self.tree_.splits)

    def problems(self) -> list[str]:
        """What a user should know before trusting the fit."""
        check_is_fitted(self)
        found = [summaries.mixing_problem(self.diagnostics_)]
        if (n_rows := self.tree_.rows[0]) < 2 * self.min_leaf:
            found.append(
                f"With {n_rows} rows and min_leaf={self.min_leaf} no split is possible, "
                "so the model is a single leaf."
            )
        return [problem for problem in found if problem]

    def _rows(self, X: ArrayLike) -> Floats:
        check_is_fitted(self)
        return input_matrix(prediction_table(self, X), self.input_names_)

    def predict(self, X: ArrayLike) -> Floats:
        """The posterior mean for each row. Named columns may come in any order, among others."""
        rows = self._rows(X)
        return self.summary_.posterior.mean(rows)

    def predict_interval(self, X: ArrayLike, level: float = 0.9, of: str = "observation") -> Floats:
        """For each row, the ends of an interval for a new "observation" or for the "mean"."""
        rows = self._rows(X)
        return self.summary_.posterior.interval(rows, level, of)

    def log_score(self, X: ArrayLike, y: ArrayLike) -> float:
        """The mean log predictive density of these observations. Higher is better."""
        rows = self._rows(X)
        observed, _ = named_vector(y, "y", len(rows))
        return float(self.summary_.posterior.log_density(rows, observed).mean())
