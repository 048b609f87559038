"""scikit-learn estimators."""

from sbviz.estimators.symbolic import SymbolicRegressor

__all__ = ["SymbolicRegressor"]
