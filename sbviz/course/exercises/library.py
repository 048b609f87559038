"""The library, and scaling within search."""

from sbviz.course.exercise import Exercise
from sbviz.course.exercises.backpropagation import paper_case
from sbviz.course.presets import PRESETS
from sbviz.runs import Variation

_LIBRARY = ["x*x", "x + 10", "x*x*x"]


def _search(algorithm: str) -> Variation:
    return paper_case(algorithm=algorithm, library=_LIBRARY)


def _improving_nodes() -> int:
    worse, _ = PRESETS["worse"].open()
    return int((worse.errors_by_node["nmse"] < 0.999 * worse.parent_score.nmse).sum())


EXERCISES = {
    "plain-winner": Exercise(
        lambda: _search("rdo").match,
        "For each tree, square its gaps to d and take the mean. The least of these is 10.",
    ),
    "scaled-winner": Exercise(
        lambda: _search("rdo+xls").match,
        "Plot d against x. Only the shape counts now, however far away the tree is.",
    ),
    "slide-and-stretch": Exercise(
        lambda: [(scaled := _search("rdo+xls")).a, scaled.b],
        "When the winner's output rises by 1, d rises by b′. Then any row gives a′ = d − b′ · T.",
        [([-2, 3], "That fits x. The tree gives 10 more, and the stretch applies to that too.")],
    ),
    "offspring-size": Exercise(
        lambda: _search("rdo+xls").offspring.n_nodes,
        "One node goes. In come the winner's nodes, and those of a′ + b′ × ...",
        [(9, "The scaling is grafted too."), (11, "a′ and b′ each need a function above them.")],
    ),
    "improving-nodes": Exercise(
        _improving_nodes, "Press Try every node, and count the green hexagons."
    ),
}
