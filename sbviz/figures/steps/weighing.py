"""What a weighted operator asks of its new subtree, and how much each row counts."""

from dataclasses import replace

import numpy as np
import plotly.graph_objects as go

from sbviz.arrays import Floats
from sbviz.figures.frames import NODE, Frame, Picks
from sbviz.figures.ranges import padded_range
from sbviz.figures.steps import choosing, words
from sbviz.figures.steps.plots import Comparison, Output, plotted_rows, row_ring
from sbviz.figures.steps.scene import Scene
from sbviz.figures.steps.subject import desired_badge
from sbviz.figures.theme import axis, colour, mark, new_figure
from sbviz.figures.weights import point_sizes, sets_the_range
from sbviz.gp.evaluation import evaluate
from sbviz.gp.tree import Tree

_ADDED = {"add term": ("new term", 0.0), "add factor": ("new factor", 1.0)}
"""What is added, and the value of it that changes nothing."""


def as_it_stands(scene: Scene) -> tuple[str, Output]:
    """The name of what is sought, and what the parent has in its place."""
    if scene.variation.operator not in _ADDED:
        return "node", scene.output_of(scene.variation.node)
    name, neutral = _ADDED[scene.variation.operator]
    return name, Output("as it is now", Tree.constant(neutral), "chosen")


def against_desired(scene: Scene, *outputs: Output) -> Comparison:
    variation = scene.variation
    if variation.desired is None:
        return scene.against_target(*outputs)
    return Comparison("d, desired", variation.desired, outputs, variation.weights)


def weighing_frame(scene: Scene, picks: Picks) -> Frame:
    variation, row, node = scene.variation, scene.row(picks), scene.variation.node
    (name, now), desired, weights = as_it_stands(scene), variation.desired, variation.weights
    if desired is None or weights is None:
        sentence = f"A small change of the {name} has no usable effect on the prediction."
        drawing = scene.parent.drawing(scene.path_roles, {}, [node])
        return scene.frame(picks, sentence, drawing, choosing.prediction(scene))
    heaviest = np.sort(weights)[::-1]
    half = int(np.searchsorted(heaviest.cumsum(), 0.5 * weights.sum())) + 1
    spread = f"Half of the weight is on {half:,} of the {len(weights):,} rows."
    if np.allclose(weights, weights[0], rtol=1e-9, atol=0):
        spread = "Here all rows weigh the same."
    frame = scene.frame(
        picks,
        f"On each row, the prediction has some <i>slope</i> in the {name}. A change of residual / "
        f"slope would be just right, which gives the {mark('desired', 'desired output d')}. A miss "
        f"costs slope²: the row's <b>weight</b>, drawn as its size. {spread}",
        scene.parent.drawing(scene.path_roles, {node: desired_badge(desired[row])}, [node]),
        against_desired(scene, now),
        note=_working(scene, row, name, now.tree, desired[row], weights[row]),
    )
    if len(scene.inputs) == 1 or NODE in picks:
        return frame
    return replace(frame, plots={next(iter(frame.plots)): _weights_plot(desired, weights, row)})


def _working(scene: Scene, row: int, name: str, now: Tree, desired: float, weight: float) -> str:
    inputs = scene.variation.X[row : row + 1]
    residual = scene.variation.y[row] - evaluate(scene.parent.model, inputs)[0]
    current = evaluate(now, inputs)[0]
    note = scene.row_heading(row) + words.sum_line("residual", words.value(residual))
    # The engine reports d and not the slope, which can be told from d unless they nearly cancel.
    if abs(desired - current) > 1e-9 * abs(current):
        slope = words.operand(residual / (desired - current))
        working = f"{words.value(current)} + {words.operand(residual)} / {slope}"
        note += words.sum_line(
            f"d = {name} now + residual / slope", f"{working} = {words.value(desired)}"
        )
    return note + words.sum_line("weight, its share of all slope²", words.share(weight), True)


def _weights_plot(desired: Floats, weights: Floats, picked: int) -> go.Figure:
    rows = np.union1d(plotted_rows(desired), picked)
    x_range = padded_range(desired[sets_the_range(weights)], desired[[picked]])
    points = {
        "x": desired[rows].tolist(),
        "y": (100 * weights[rows]).tolist(),
        "customdata": rows.tolist(),
        "name": "a row",
        "mode": "markers",
        "marker": {"color": colour("desired"), "size": point_sizes(weights[rows], 7)},
        "opacity": 0.8,
        "hovertemplate": "d %{x:.4g}, weight %{y:.3g}%",
    }
    ring = row_ring(
        desired[picked], 100 * weights[picked], picked, desired[picked] > np.mean(x_range)
    )
    return new_figure(
        [points, ring],
        xaxis=axis("d, desired", range=x_range),
        yaxis=axis("weight (%)", rangemode="tozero"),
        margin={"l": 52, "b": 40, "t": 26, "r": 8},
    )
