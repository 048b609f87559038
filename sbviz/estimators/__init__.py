"""scikit-learn estimators."""

from sbviz.estimators.adopting import as_model
from sbviz.estimators.bayesian import BayesianTreeRegressor
from sbviz.estimators.symbolic import SymbolicRegressor

__all__ = ["BayesianTreeRegressor", "SymbolicRegressor", "as_model"]
