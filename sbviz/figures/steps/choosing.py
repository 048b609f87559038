"""The frames that every operator begins with: clone, then choose a depth and a node."""

from dataclasses import replace
from functools import partial

import numpy as np

from sbviz.figures.formula_tree import CHOSEN
from sbviz.figures.frames import Frame, Picks, Step
from sbviz.figures.steps import words
from sbviz.figures.steps.plots import Comparison, Output
from sbviz.figures.steps.scene import Scene
from sbviz.figures.steps.subject import Subject
from sbviz.figures.theme import mark
from sbviz.gp.evaluation import evaluate
from sbviz.sentences import counted

CODE = ("O ← Clone(P)", "N ← EqualDepthProbability(O)")
"""Lines 2 and 3 of every operator."""

_AT_DEPTH = replace(CHOSEN, name="at this depth", shape="round", heavy=False)


def clone_step(scene: Scene) -> Step:
    return Step("Clone", 2, partial(_clone, scene))


def choosing_steps(scene: Scene) -> list[Step]:
    return [
        clone_step(scene),
        Step("Depth", 3, partial(_depth, scene)),
        Step("Node", 3, partial(_node, scene)),
    ]


def prediction_note(scene: Scene, subject: Subject, row: int) -> str:
    """From one row's output to its squared error."""
    inputs, y = scene.variation.X[row : row + 1], scene.variation.y[row]
    output, predicted = (evaluate(t, inputs)[0] for t in (subject.formula.tree, subject.model))
    note = scene.row_heading(row) + words.sum_line("the root gives", words.value(output))
    if score := subject.score:
        sum_ = f"{words.value(score.a)} + {words.operand(score.b)} × {words.operand(output)}"
        note += words.sum_line("prediction, a + b × root", f"{sum_} = {words.value(predicted)}")
    with np.errstate(all="ignore"):
        squared = 0.0 if np.isclose(y, predicted, 1e-12, 0) else (y - predicted) ** 2
    gap = f"({words.value(y)} − {words.operand(predicted)})² = {words.value(squared)}"
    return note + words.sum_line("squared error", gap)


def prediction(scene: Scene) -> Comparison:
    return scene.against_target(Output("prediction", scene.parent.model))


def _clone(scene: Scene, picks: Picks) -> Frame:
    variation, parent, row = scene.variation, scene.parent, scene.row(picks)
    error = f"{scene.error_name} <b>{words.value(scene.error(variation.parent_score))}</b>"
    judged = f"Its output misses {mark('desired', scene.target)} with {error}."
    if score := parent.score:
        judged = (
            f"Scaled by a = {words.value(score.a)} and b = {words.value(score.b)}, its "
            f"{mark('training', 'prediction')} of {mark('desired', scene.target)} has {error}."
        )
    return scene.frame(
        picks,
        f"Start from a copy of the parent, {words.named(variation.parent)}. {judged}",
        parent.drawing({}, scene.outputs_on_row(parent, row, [0]), [0]),
        prediction(scene),
        note=prediction_note(scene, parent, row),
    )


def _peers(scene: Scene) -> list[int]:
    depths = scene.variation.parent.tree.depths
    return [int(node) for node in np.flatnonzero(depths == depths[scene.variation.node])]


def _depth(scene: Scene, picks: Picks) -> Frame:
    variation, peers = scene.variation, _peers(scene)
    height, depth = variation.parent.tree.height, len(variation.path) - 1
    return scene.frame(
        picks,
        f"Choose a depth, each from 0 to {height} being equally likely. Here it is "
        f"{mark('chosen', f'depth {depth}')}, which has {counted(len(peers), 'node')}.",
        scene.parent.drawing(dict.fromkeys(peers, _AT_DEPTH), {}, [variation.node]),
        prediction(scene),
        note="<p>Most nodes of a tree are near its leaves. Choosing the depth first gives those "
        "near the root a fair chance.</p>",
    )


def _node(scene: Scene, picks: Picks) -> Frame:
    variation, node = scene.variation, scene.variation.node
    tree, peers = variation.parent.tree, len(_peers(scene))
    below = int(tree.sizes[node]) - 1
    with_it = f", with the {counted(below, 'node')} below it" if below else ""
    kept = "The rest of the tree stays as it is." if node else "It is the root, so nothing stays."
    chance = f"1/{tree.height + 1} × 1/{peers} = 1/{(tree.height + 1) * peers}"
    return scene.frame(
        picks,
        f"Choose a node at that depth: {mark('chosen', words.code(scene.labels[node]))} will be "
        f"replaced{with_it}. {kept}",
        scene.parent.drawing(scene.path_roles, {}, [node]),
        prediction(scene),
        note=words.sum_line(f"the chance of node {node}: depth, then node", chance),
    )
