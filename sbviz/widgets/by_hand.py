"""Sliders for the a and b of linear scaling."""

import ipywidgets
from numpy.typing import ArrayLike

from sbviz.figures.steps.by_hand import scaled_by_hand, slider_reaches
from sbviz.figures.steps.scene import Scene
from sbviz.formula import Formula
from sbviz.runs import vary
from sbviz.widgets.parts import button, row
from sbviz.widgets.plot import PlotView
from sbviz.widgets.tree import TreeView
from sbviz.widgets.view import View


def scale_by_hand(formula: Formula | str, X: ArrayLike, y: ArrayLike) -> "ScalingSliders":
    """Slide and stretch a formula's output onto y, and watch the error."""
    return ScalingSliders(Scene(vary(formula, X, y, node=0)))


class ScalingSliders(View):
    """Made by `scale_by_hand`."""

    def __init__(self, scene: Scene) -> None:
        self._scene = scene
        self.a, self.b = (
            ipywidgets.FloatSlider(at, min=-reach, max=reach, step=reach / 100, description=name)
            for name, at, reach in zip(
                ("slide, a", "stretch, b"), (0, 1), slider_reaches(scene), strict=True
            )
        )
        self.best = button("Best a and b", self._fit, "Least squares")
        self.verdict = ipywidgets.HTML(layout={"flex": "1 1 320px"})
        self._tree, self._plot = TreeView(height="320px"), PlotView(height="320px")
        pictures = ipywidgets.HBox([self._tree, self._plot])
        super().__init__(row(self.a, self.b, self.best, self.verdict), self.error, pictures)
        for slider in (self.a, self.b):
            slider.observe(lambda _: self._attempt(self._draw), "value")
        self._draw()

    def _draw(self) -> None:
        self.verdict.value, tree, figure = scaled_by_hand(self._scene, self.a.value, self.b.value)
        self._tree.show(tree)
        self._plot.show(figure)

    def _fit(self) -> None:
        score = self._scene.variation.parent_score
        self.a.value, self.b.value = score.a, score.b
