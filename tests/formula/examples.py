"""Awkward names and random trees that the tests of formulas share."""

import numpy as np
import pandas as pd

from sbviz.gp.functions import FUNCTIONS
from sbviz.gp.tree import Tree

AWKWARD = (
    *("N", "E", "I", "lambda", "exec", "flow rate (m³/h)", "yield_%", "$x$", "<b>", "=A1", "温度"),
    *("a`b", 'say "hi"', "it's", "back\\", "*/ x /*", "two\nlines", "exp", "pi", "2", "m²", "}"),
)
PAPER = ("+", "-", "*", "aq")
EVERY = tuple(function.name for function in FUNCTIONS)
ARITIES = {function.name: function.arity for function in FUNCTIONS}


def random_tree(rng, nodes, columns=3, functions=EVERY):
    """About `nodes` nodes, with scalings, repeats and neutral constants as in evolved trees."""
    if nodes <= 1:
        if rng.random() < 0.7:
            return Tree.input(rng.integers(columns))
        return Tree.constant(rng.choice([1.0, -1.0, 2.0, *rng.normal(size=5)]))
    if nodes > 4 and rng.random() < 0.3:
        return random_tree(rng, nodes - 4, columns, functions).scaled(*rng.normal(size=2))
    name = str(rng.choice(functions))
    if ARITIES[name] == 1:
        return Tree.call(name, random_tree(rng, nodes - 1, columns, functions))
    size = int(rng.integers(1, max(nodes - 1, 2)))
    left = random_tree(rng, size, columns, functions)
    if abs(2 * size - nodes) < 3 and rng.random() < 0.2:
        return Tree.call(name, left, left)
    return Tree.call(name, left, random_tree(rng, nodes - 1 - size, columns, functions))


def random_table(names, rows=40, seed=0):
    values = np.random.default_rng(seed).uniform(0.5, 2, (rows, len(names)))
    return pd.DataFrame(values, columns=list(names))
