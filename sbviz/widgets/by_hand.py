"""Sliders for the a and b of linear scaling."""

import ipywidgets
from numpy.typing import ArrayLike

from sbviz.figures.steps.by_hand import scaled_by_hand, slider_reaches
from sbviz.figures.steps.scene import Scene
from sbviz.formula import Formula
from sbviz.runs import vary
from sbviz.widgets.plot import PlotView
from sbviz.widgets.tree import TreeView


def scale_by_hand(formula: Formula | str, X: ArrayLike, y: ArrayLike) -> ipywidgets.VBox:
    """Slide and stretch a formula's output onto y, and watch the error."""
    scene = Scene(vary(formula, X, y, node=0))
    sliders = [
        ipywidgets.FloatSlider(start, min=-reach, max=reach, step=reach / 100, description=name)
        for name, start, reach in zip(
            ("slide, a", "stretch, b"), (0, 1), slider_reaches(scene), strict=True
        )
    ]
    best = ipywidgets.Button(description="Best a and b")
    error, tree, plot = ipywidgets.HTML(), TreeView(height="320px"), PlotView(height="320px")

    def draw(_change: object = None) -> None:
        error.value, drawing, figure = scaled_by_hand(scene, sliders[0].value, sliders[1].value)
        tree.show(drawing)
        plot.show(figure)

    def fit(_button: object) -> None:
        score = scene.variation.parent_score
        sliders[0].value, sliders[1].value = score.a, score.b

    for slider in sliders:
        slider.observe(draw, "value")
    best.on_click(fit)
    draw()
    controls = ipywidgets.HBox([*sliders, best, error], layout={"flex_flow": "row wrap"})
    return ipywidgets.VBox([controls, ipywidgets.HBox([tree, plot])])
