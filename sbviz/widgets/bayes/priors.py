"""Tree priors side by side."""

from collections.abc import Sequence

import ipywidgets

from sbviz.bayes.priors import PRIORS, Prior, as_prior
from sbviz.figures.bayes.priors import depth_figure, prior_title, size_figure
from sbviz.figures.bayes.trees import shape_drawing
from sbviz.figures.text import number
from sbviz.widgets.bayes import STYLESHEET
from sbviz.widgets.parts import Panel, button, row, set_visible
from sbviz.widgets.plot import PlotView
from sbviz.widgets.view import View

_SAMPLES = 6


def show_priors(*priors: Prior | str, mean_leaves: float | None = None) -> "PriorsView":
    """Sample trees, and the laws of size and depth, for CGM, DMS and pinball or the given priors.

    With `mean_leaves`, each is tuned to expect that many leaves. With no argument, that is 5.
    """
    if not priors:
        return PriorsView([make() for make in PRIORS.values()], mean_leaves or 5.0)
    return PriorsView([as_prior(prior) for prior in priors], mean_leaves)


class PriorsView(View):
    """Made by `show_priors`. `priors` are those on show."""

    stylesheets = (STYLESHEET,)

    def __init__(self, priors: Sequence[Prior], mean_leaves: float | None) -> None:
        self._given, self._seed = priors, 0
        self.priors = self._matched(mean_leaves)
        self._samples = [ipywidgets.HTML() for _ in priors]
        self._panels = [Panel("shapes", samples) for samples in self._samples]
        self.sizes, self.depths = PlotView(height="auto"), PlotView(height="auto")
        laws = [Panel("law", self.sizes), Panel("law", self.depths)]
        laws[0].describe("Size", "before the data rule out trees with small leaves")
        laws[1].describe("Depth", "the root is at depth 0")
        self.mean_leaves = ipywidgets.FloatSlider(
            mean_leaves or 5.0, min=1.1, max=20, description="Mean leaves", continuous_update=False
        )
        set_visible(self.mean_leaves, mean_leaves)
        self.mean_leaves.observe(lambda _: self._attempt(self._resize), "value")
        super().__init__(
            row(self.mean_leaves, button("Draw again", self.draw_again, "Other sample trees")),
            self.error,
            *(ipywidgets.Box(panels).add_class("sb-priors") for panels in (self._panels, laws)),
        )
        self._show()

    def draw_again(self) -> None:
        self._seed += 1
        self._attempt(self._show_samples)

    def _matched(self, mean: float | None) -> list[Prior]:
        return [prior if mean is None else prior.with_mean_leaves(mean) for prior in self._given]

    def _resize(self) -> None:
        self.priors = self._matched(self.mean_leaves.value)
        self._show()

    def _show(self) -> None:
        for prior, panel in zip(self.priors, self._panels, strict=True):
            panel.describe(prior_title(prior), f"{number(prior.mean_leaves)} leaves on average")
        self.sizes.show(size_figure(self.priors))
        self.depths.show(depth_figure(self.priors))
        self._show_samples()

    def _show_samples(self) -> None:
        for index, (prior, samples) in enumerate(zip(self.priors, self._samples, strict=True)):
            trees = prior.sample(_SAMPLES, self._seed * len(self.priors) + index)
            cells = (f'<div class="sb-tree">{shape_drawing(tree).svg(())}</div>' for tree in trees)
            samples.value = f'<div class="sb-shapes">{"".join(cells)}</div>'
