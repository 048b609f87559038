"""Subtree mutation."""

from dataclasses import replace
from functools import partial

from sbviz.figures.formula_tree import LIBRARY
from sbviz.figures.frames import Frame, Picks, Step, Story
from sbviz.figures.steps import choosing, grafting, words
from sbviz.figures.steps.blind import blind_frame
from sbviz.figures.steps.scene import Scene
from sbviz.figures.steps.subject import Subject
from sbviz.figures.theme import mark

_GROWN = replace(LIBRARY, name="random tree")


def story(scene: Scene) -> Story:
    return scene.story(
        "Subtree mutation",
        ["function Mutation(P)", *choosing.CODE, "T ← GrowRandomTree()", *grafting.CODE],
        [
            *choosing.choosing_steps(scene),
            Step("Grow", 4, partial(_growth, scene)),
            *grafting.grafting_steps(scene, 6, _GROWN),
        ],
    )


def _growth(scene: Scene, picks: Picks) -> Frame:
    match = scene.match
    drawing = Subject("", match).drawing(dict.fromkeys(range(match.n_nodes), _GROWN), None, [0])
    sentence = f"Grow a new subtree at random: {mark('library', words.named(match))}."
    return blind_frame(scene, picks, sentence).beside("Random tree T", drawing)
