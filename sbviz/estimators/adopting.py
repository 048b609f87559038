"""The fitted estimator for anything that can be saved."""

from sbviz.estimators.bayesian import BayesianTreeRegressor
from sbviz.estimators.symbolic import SymbolicRegressor
from sbviz.runs import Run
from sbviz.runs.chains import ChainRun

Model = SymbolicRegressor | BayesianTreeRegressor


def as_model(model_or_run: Model | Run | ChainRun) -> Model:
    """A model as it is, or the model of a run."""
    if isinstance(model_or_run, ChainRun):
        return BayesianTreeRegressor.from_run(model_or_run)
    if isinstance(model_or_run, Run):
        return SymbolicRegressor.from_run(model_or_run)
    return model_or_run
