"""Trees, semantics and linear scaling."""

import numpy as np
import pandas as pd

from sbviz.course.exercise import Exercise
from sbviz.formula import parse
from sbviz.gp.problem import nmse
from sbviz.gp.replay import Score
from sbviz.runs import vary

_X, _Y = pd.DataFrame({"x": [0, 1, 2, 3]}), np.array([12.0, 7, 8, 19])
_TREE = "x*x - 2*x"


def _scaling() -> Score:
    return vary(_TREE, _X, _Y, node=0).parent_score


EXERCISES = {
    "tree-size": Exercise(
        lambda: parse(_TREE).n_nodes,
        "Draw it, with the minus at the root. Every sign, every x and the 2 is a node.",
        [(4, "Those are the leaves. The functions are nodes too."), (3, "Count the leaves too.")],
    ),
    "semantics": Exercise(
        lambda: parse(_TREE).predict(_X), "Put in each x in turn. For x = 3 it is 3·3 − 2·3."
    ),
    "a-and-b": Exercise(
        lambda: [_scaling().a, _scaling().b],
        "The means are 0.5 and 11.5. Take them off, then b = Σ o·y / Σ o² and a = 11.5 − 0.5 b.",
        [([3, 10], "Give a first, then b.")],
    ),
    "scaled-nmse": Exercise(
        lambda: nmse(_Y, _scaling().a + _scaling().b * parse(_TREE).predict(_X)),
        "Take the mean of (y − a − b·o)², divide by var(y) = 22.25, and multiply by 100.",
        [(2, "That is the MSE. Now relate it to the variance of y.")],
    ),
}
