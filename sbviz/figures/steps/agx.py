"""Approximately geometric crossover: RDO that aims halfway between two parents."""

from functools import partial

from sbviz.figures.frames import Frame, Picks, Step, Story
from sbviz.figures.steps import choosing, words
from sbviz.figures.steps.plots import Comparison, Output
from sbviz.figures.steps.rdo import matching_code, matching_steps
from sbviz.figures.steps.scene import Scene
from sbviz.figures.theme import mark
from sbviz.formula import Formula
from sbviz.gp.evaluation import evaluate


def story(scene: Scene) -> Story:
    return scene.story(
        "Approximately geometric crossover",
        ["function AGX(P, Q, L)", *choosing.CODE, "m ← (P(X) + Q(X)) / 2", *matching_code("m")],
        [
            *choosing.choosing_steps(scene),
            Step("Midpoint", 4, partial(_midpoint, scene)),
            *matching_steps(scene, 5, "m"),
        ],
    )


def _midpoint(scene: Scene, picks: Picks) -> Frame:
    variation, row = scene.variation, scene.row(picks)
    assert isinstance(variation.mate, Formula)
    mate = scene.subject("Mate Q", variation.mate, scene.probe(variation.mate.tree, 0).parent_score)
    outputs = [Output("parent", scene.parent.model), Output("mate", mate.model, "held-out", "x")]
    one, other = (evaluate(output.tree, variation.X[row : row + 1])[0] for output in outputs)
    sum_ = f"({words.value(one)} + {words.operand(other)}) / 2 = {words.value(variation.goal[row])}"
    frame = scene.frame(
        picks,
        f"AGX does not aim at {scene.target}. Its target {mark('desired', 'm')} is halfway between "
        f"the predictions of the {mark('training', 'parent')} and of a {mark('held-out', 'mate')}, "
        f"{words.named(variation.mate)}. The rest is as in RDO.",
        scene.parent.drawing(scene.path_roles, None, [variation.node]),
        Comparison("m, the midpoint", variation.goal, outputs),
        note=scene.row_heading(row) + words.sum_line("the midpoint", sum_, is_now=True),
    )
    return frame.beside(mate.caption, mate.drawing({}, None, [0]))
