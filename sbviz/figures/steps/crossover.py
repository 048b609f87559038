"""Subtree crossover."""

from dataclasses import replace
from functools import partial

from sbviz.figures.formula_tree import LIBRARY
from sbviz.figures.frames import Frame, Picks, Step, Story
from sbviz.figures.steps import choosing, grafting, words
from sbviz.figures.steps.blind import blind_frame
from sbviz.figures.steps.scene import Scene
from sbviz.figures.steps.subject import Subject
from sbviz.figures.theme import mark
from sbviz.formula import Formula

_DONATED = replace(LIBRARY, name="from the mate")


def story(scene: Scene) -> Story:
    return scene.story(
        "Subtree crossover",
        [
            "function Crossover(P, Q)",
            *choosing.CODE,
            "T ← EqualDepthProbability(Q)",
            *grafting.CODE,
        ],
        [
            *choosing.choosing_steps(scene),
            Step("Mate", 4, partial(_donation, scene)),
            *grafting.grafting_steps(scene, 6, _DONATED),
        ],
    )


def _donation(scene: Scene, picks: Picks) -> Frame:
    variation, match = scene.variation, scene.match
    mate = variation.mate if isinstance(variation.mate, Formula) else match
    places = (node for node in range(mate.n_nodes) if mate.tree.subtree(node) == match.tree)
    start = variation.place.mate_node if variation.place else next(places, None)
    if start is None or mate.tree.subtree(start) != match.tree:
        mate, start = match, 0
    roles = dict.fromkeys(range(start, start + match.n_nodes), _DONATED)
    sentence = (
        f"Choose a node of a mate in the same way, and copy {mark('library', words.named(match))}."
    )
    drawing = Subject("", mate).drawing(roles, None, [start])
    return blind_frame(scene, picks, sentence).beside("Mate Q", drawing)
