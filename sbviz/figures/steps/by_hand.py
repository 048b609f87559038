"""A tree under a scaling that the learner chooses."""

import math
from dataclasses import replace

import plotly.graph_objects as go

from sbviz.figures.steps import words
from sbviz.figures.steps.plots import Output
from sbviz.figures.steps.scene import Scene
from sbviz.figures.tree import TreeDrawing
from sbviz.gp.evaluation import evaluate


def slider_reaches(scene: Scene) -> list[float]:
    """Round limits for a and b, well beyond their best values."""
    best, reaches = scene.variation.parent_score, []
    for size in (max(abs(best.a), scene.variation.y.std()) or 1.0, max(abs(best.b), 1.0)):
        unit = 10.0 ** math.floor(math.log10(1.5 * size))
        reaches.append(next(unit * step for step in (2, 5, 10) if unit * step > 1.5 * size))
    return reaches


def scaled_by_hand(scene: Scene, a: float, b: float) -> tuple[str, TreeDrawing, go.Figure]:
    """A sentence with the error, the tree and the plot."""
    variation, best = scene.variation, scene.variation.parent_score
    subject = replace(scene.parent, score=replace(best, a=a, b=b))
    nmse = variation.case.problem.nmse(evaluate(subject.model, variation.X))
    sentence = f"MSE <b>{words.value(scene.in_error_units(nmse))}</b>"
    if nmse <= best.nmse * (1 + 1e-6) + 1e-9:
        sentence += ": no other a and b do better."
    comparison = scene.against_target(Output("a + b × tree", subject.model))
    figure = scene.plot(comparison, 0, [variation.parent.tree])
    return sentence, subject.drawing({}, scene.outputs_on_row(subject, 0, [0]), [0]), figure
