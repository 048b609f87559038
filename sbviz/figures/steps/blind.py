"""A subtree that was chosen without looking at the rows, beside what RDO would have asked for."""

from sbviz.figures.frames import Frame, Picks
from sbviz.figures.steps.plots import Comparison, Output
from sbviz.figures.steps.scene import Scene
from sbviz.figures.theme import mark


def blind_frame(scene: Scene, picks: Picks, sentence: str) -> Frame:
    variation = scene.variation
    output = Output("new subtree", scene.match.tree, "library", "square")
    comparison, sentence = scene.against_target(output), f"{sentence} The rows play no part in it."
    if (desired := scene.desired_of(variation.parent.tree, variation.node)) is not None:
        comparison = Comparison("RDO's desired", desired, [output])
        sentence += f" RDO would work out the {mark('desired', 'desired output')} first."
    drawing = scene.parent.drawing(scene.path_roles, None, [variation.node])
    return scene.frame(picks, sentence, drawing, comparison)
