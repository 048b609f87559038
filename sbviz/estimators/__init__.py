"""scikit-learn estimators."""

from sbviz.estimators.bayesian import BayesianTreeRegressor
from sbviz.estimators.symbolic import SymbolicRegressor

__all__ = ["BayesianTreeRegressor", "SymbolicRegressor"]
