"""Weights at the node, tidying, and overfitting."""

import pandas as pd

from sbviz.course.exercise import Exercise
from sbviz.formula import parse
from sbviz.gp.tree import CONSTANT


def _cost_of_a_miss() -> list[float]:
    rows = pd.DataFrame({"x": [0.1, 1, 2, 3]})
    missed, exact = (parse(text).predict(rows) for text in ("x*(x + 2)", "x*(x + 1)"))
    return list((missed - exact) ** 2)


def _tidy_constants() -> list[float]:
    tree = parse("1 + 2*(3 + 4*x)").folded().tree
    slope, offset = tree.values[tree.ops == CONSTANT]
    return [offset, slope]


EXERCISES = {
    "cost-of-a-miss": Exercise(
        _cost_of_a_miss,
        "The root is x times the node. If the node is off by 1, the root is off by x.",
        [
            ([0.1, 1, 2, 3], "That is how far the root moves. The error is its square."),
            ([1, 1, 1, 1], "That is the squared miss at the node, which is all that RDO sees."),
        ],
    ),
    "tidy-scalings": Exercise(
        _tidy_constants,
        "Multiply out the bracket, and add the constants that stand alone.",
        [([4, 8], "The 2 multiplies the 3 as well.")],
    ),
    "overfitting-gap": Exercise(
        lambda results: (results["test_nmse"] - results["train_nmse"]).tolist(),
        "In each row of the table, take the training error from the test error.",
    ),
    "chosen-size": Exercise(
        lambda model: int((model.front_["nodes"] > model.n_nodes_).sum()),
        "Find the ringed size in the plot, or model.n_nodes_ in model.front_, and count beyond it.",
    ),
}
