"""Walks through the variations that built a run's best model."""

from collections.abc import Callable

import ipywidgets

from sbviz.figures.steps.ancestry import ancestor_labels, ancestry_plot
from sbviz.runs import Run, Variation
from sbviz.widgets.plot import PlotView


class AncestryBar(ipywidgets.HBox):
    """`on_open` is given each variation that the user turns to."""

    def __init__(self, run: Run, on_open: Callable[[Variation], object]) -> None:
        self._run, self._on_open, self._ancestry = run, on_open, run.ancestry()
        self._members = list(
            zip(self._ancestry["generation"], self._ancestry["index"], strict=True)
        )
        self._is_following = False
        options = [(label, at) for at, label in enumerate(ancestor_labels(self._ancestry))]
        self.choice = ipywidgets.Dropdown(options=options, value=None, layout={"width": "auto"})
        self.choice.observe(self._open, "value")
        self.earlier = ipywidgets.Button(description="Earlier", layout={"width": "auto"})
        self.later = ipywidgets.Button(description="Later", layout={"width": "auto"})
        self.earlier.on_click(lambda _: self._move(-1))
        self.later.on_click(lambda _: self._move(1))
        self._plot = PlotView(height="100px", on_click=lambda click: self._choose(click.custom))
        heading = ipywidgets.HTML(f"<b>Ancestry</b> of the best model: {len(options)} variations")
        controls = [heading, self.choice, ipywidgets.HBox([self.earlier, self.later])]
        super().__init__([ipywidgets.VBox(controls, layout={"flex": "0 0 auto"}), self._plot])

    def follow(self, variation: Variation) -> None:
        """Mark the variation on show, if it is an ancestor."""
        member = variation.generation, variation.index
        position = self._members.index(member) if member in self._members else None
        self._is_following = True
        self.choice.value = position
        self._is_following = False
        self.earlier.disabled = position == 0 or not self._members
        self.later.disabled = position in (None, len(self._members) - 1)
        self._plot.show(ancestry_plot(self._ancestry, position))

    def _move(self, offset: int) -> None:
        position = len(self._members) if self.choice.value is None else self.choice.value
        self._choose(position + offset)

    def _choose(self, position: int) -> None:
        if 0 <= position < len(self._members):
            self.choice.value = position

    def _open(self, _change: object) -> None:
        if not self._is_following and self.choice.value is not None:
            self._on_open(self._run.variation(*self._members[self.choice.value]))
