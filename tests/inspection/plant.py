"""A small table with awkward column names and a known law."""

import numpy as np

from sbviz import SymbolicRegressor
from tests.formula.examples import random_table

NAMES = ("flow rate (m³/h)", "<b>", "$x$", "温度")
TARGET = "</script>yield_%"
LAW = "3*`flow rate (m³/h)`*`<b>` + 0.5*`$x$`"


def plant(rows=120, seed=0):
    X = random_table(NAMES, rows, seed)
    noise = np.random.default_rng(seed).normal(0, 0.05, rows)
    return X, (3 * X[NAMES[0]] * X["<b>"] + 0.5 * X["$x$"] + noise).rename(TARGET)


def fitted():
    model = SymbolicRegressor("rdo+ls+xls", generations=6, population_size=60, random_state=0)
    return model.fit(*plant())
