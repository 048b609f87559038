"""Backpropagation by hand."""

from typing import Any

import pandas as pd

from sbviz.arrays import Floats
from sbviz.course.exercise import Exercise
from sbviz.runs import Variation, vary


def paper_case(**options: Any) -> Variation:
    """The case that this notebook and the next work through."""
    return vary(
        "x*x - x*2", pd.DataFrame({"x": [-1, 1, 2, 3]}), [-4, 0, -4, -12], node=6, **options
    )


def _desired(parent: str, s: list[float], o: list[float]) -> Floats | None:
    return vary(parent, pd.DataFrame({"s": s}), o, node=2, algorithm="rdo").desired


EXERCISES = {
    "undo-minus": Exercise(
        lambda: paper_case(algorithm="rdo").desired_along_path[1],
        "The sibling x·x gives s = (1, 1, 4, 9). Solve s − ? = y on each row.",
        [
            ([-3, 1, 0, -3], "That solves ? − s = y. Our branch is on the right of the minus."),
            ([-5, -1, -8, -21], "The signs are reversed: s − ? = y gives ? = s − y."),
        ],
    ),
    "undo-times": Exercise(
        lambda: paper_case(algorithm="rdo").desired,
        "Now o is your last answer, and the sibling is x. Solve x · ? = o on each row.",
        [([4, 0, -2, -4], "You divided y. Divide what is desired of the product, one level up.")],
    ),
    "undo-scaling": Exercise(
        lambda: vary("o", pd.DataFrame({"o": [2, 2, -4]}), [4, 8, 18], node=0).desired,
        "Solve 10 − 2 · ? = y: take off a, then divide by b.",
        [([2, -6, -26], "That applies the scaling to y. It has to be undone.")],
    ),
    "special-rows": Exercise(
        lambda: _desired("s*1", [2, 0, 0, -1], [6, 0, 3, 4]),
        "Which numbers solve 0 · ? = 0, and which solve 0 · ? = 3?",
        [([3, "impossible", "impossible", -4], "0 · ? = 0 does have solutions. How many?")],
    ),
    "denominator": Exercise(
        lambda: _desired("aq(s, 1)", [5, 5, 5], [3, 5, 6]),
        "√(1 + ?²) = s / o, and the left side is never below 1. Keep the positive root.",
    ),
}
