"""Fill numba's cache with one family of kernels: `python -m tests.kernels gp`, or `bayes`."""

import sys
import warnings

import numpy as np

import sbviz


def compile_gp():
    X, y = sbviz.load_dataset("pendulum")
    for algorithm in ("auto", "rdo+ls+xls", "sgp"):
        model = sbviz.SymbolicRegressor(algorithm, generations=2, population_size=20).fit(X, y)
        sbviz.step_through(model.run_.variation(2, 19)).close()
    model.formula_.predict(np.ones((100_000, 2)))


def compile_bayes():
    X, y = sbviz.load_dataset("sinusoid")
    for leaf in ("constant", "gp"):
        sbviz.BayesianTreeRegressor(leaf, moves=40, chains=1).fit(X, y).predict_interval(X)


FAMILIES = {"gp": compile_gp, "bayes": compile_bayes}

if __name__ == "__main__":
    warnings.simplefilter("ignore")
    FAMILIES[sys.argv[1]]()
