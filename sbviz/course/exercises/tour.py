"""The quick tour."""

from sbviz.course.exercise import Exercise
from sbviz.formula import parse

_PARENT, _MATCH = parse("x*(x + 1)").tree, parse("x*x - x").tree

EXERCISES = {
    "graft-size": Exercise(
        lambda: len(_PARENT.replace(4, _MATCH.scaled(2, 3))),
        "The yellow node goes, and the green and the pink nodes come.",
        [(9, "The library tree brings its scaling nodes too."), (14, "The chosen node is gone.")],
    ),
    "generations-needed": Exercise(
        lambda run: (run.history["train_nmse"] < 25).idxmax(),
        "Hover along the training line. The first population is generation 0.",
    ),
}
