"""Your own data. The answers come from the learner's own model."""

import pandas as pd

from sbviz.course.exercise import Exercise
from sbviz.formula import Formula


def _smallest(front: pd.DataFrame) -> int:
    errors = front["validation_nmse"]
    return int(front.loc[errors <= errors.min() + 1, "nodes"].min())


def _prediction(formula: Formula) -> float:
    row = [60, 2, *[1] * len(formula.names)][: len(formula.names)]
    return float(formula.predict([row])[0])


EXERCISES = {
    "smallest-good-model": Exercise(
        _smallest,
        "Find the least validation_nmse and add 1. Then read down to the first row below that.",
    ),
    "predict-by-hand": Exercise(
        _prediction, "Put the values into the printed formula. aq(a, b) is a / √(1 + b²)."
    ),
}
