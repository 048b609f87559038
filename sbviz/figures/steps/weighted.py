"""The operators of `auto`: weigh the rows, find a subtree, graft, tidy, and fit the constants."""

from dataclasses import dataclass
from functools import partial

from sbviz.figures.frames import Frame, Picks, Step, Story
from sbviz.figures.steps import choosing, weighted_search, words
from sbviz.figures.steps.scene import Scene
from sbviz.figures.steps.tuning import tuning_steps
from sbviz.figures.steps.weighing import weighing_frame
from sbviz.figures.theme import mark
from sbviz.formula import Formula


@dataclass(frozen=True)
class _Operator:
    title: str
    fate: str
    """What happens to the chosen node."""
    grafted: str
    finding: str = "T, a′, b′ ← WeightedSearch(d, w, L)"
    choice: str = "Choose a node at random"


OPERATORS = {
    "weighted rdo": _Operator("Weighted RDO", "be replaced", "a′ + b′×T"),
    "add term": _Operator("Add Term", "stay, and get a new term", "N + (a′ + b′×T)"),
    "add factor": _Operator("Add Factor", "stay, and get a new factor", "N × (a′ + b′×T)"),
    "wrap": _Operator(
        "Wrap", "go inside a random function", "a′ + b′×T", "T, a′, b′ ← Fit(RandomFunction(N))"
    ),
    "cut": _Operator(
        "Cut",
        "become a constant",
        "c",
        "c ← Constant(d, w)",
        "Of a few random nodes, choose the one that is cheapest to lose",
    ),
}


def story(scene: Scene) -> Story:
    variation = scene.variation
    operator = OPERATORS[variation.operator]
    code = [
        f"function {operator.title.replace(' ', '')}(y, P, L)",
        choosing.CODE[0],
        "N ← ChooseNode(O)",
        "d, w ← Weigh(N, y)",
        operator.finding,
        f"O ← ReplaceSubtree(N, {operator.grafted})",
        "O ← Tidy(O)",
        "O ← FitConstants(O)",
        "return O",
    ]
    steps = [
        choosing.clone_step(scene),
        Step("Node", 3, partial(_node, scene, operator)),
        Step("Weigh", 4, partial(weighing_frame, scene)),
        *weighted_search.finding_steps(scene, 5),
        *tuning_steps(scene, (6, 7, 8, 9)),
    ]
    return scene.story(operator.title, code, steps)


def _node(scene: Scene, operator: _Operator, picks: Picks) -> Frame:
    variation, node = scene.variation, scene.variation.node
    subtree = words.named(Formula(variation.parent.tree.subtree(node), variation.names))
    note = f"<p>This is node {node}, at depth {len(variation.path) - 1}.</p>"
    if len(scene.inputs) < len(variation.names):
        example = words.code(variation.names[-1])
        note += f"<p>An input such as {example} is standardised: mean 0, deviation 1.</p>"
    return scene.frame(
        picks,
        f"{operator.choice}: {mark('chosen', subtree)} will {operator.fate}.",
        scene.parent.drawing(scene.path_roles, {}, [node]),
        choosing.prediction(scene),
        note=note,
    )
