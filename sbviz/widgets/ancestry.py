"""Walks through the variations that built a run's best model."""

from collections.abc import Callable

import ipywidgets

from sbviz.figures.steps.ancestry import ancestor_labels, ancestry_plot, listed_ancestors
from sbviz.runs import Run, Variation
from sbviz.widgets.parts import button, row
from sbviz.widgets.plot import PlotView


class AncestryBar(ipywidgets.HBox):
    """`on_open` is given the run, generation and index of each variation that the user turns to."""

    def __init__(self, on_open: Callable[[Run, int, int], object]) -> None:
        self._on_open, self._is_following = on_open, False
        self._members: list[tuple[int, int]] = []
        self._source: tuple[Run, int] | None = None
        self.choice = ipywidgets.Dropdown()
        self.choice.observe(self._open, "value")
        self.earlier = button("Earlier", lambda: self._move(-1))
        self.later = button("Later", lambda: self._move(1))
        self._plot = PlotView(height="100px", on_click=lambda click: self._choose(click.custom))
        heading = ipywidgets.HTML(
            "<b>Ancestry:</b> <span>the variations that built the best model</span>"
        )
        controls = row(heading, self.choice, self.earlier, self.later)
        super().__init__([controls, self._plot], _dom_classes=["sb-ancestry"])

    def follow(self, run: Run, variation: Variation) -> None:
        """Mark the variation on show, if it is an ancestor."""
        member = variation.generation, variation.index
        is_walking = self._source and self._source[0] is run and member in self._members
        self._is_following = True
        # A live run's ancestry is brought up to date, but not under the feet of one who walks it.
        if not is_walking and self._source != (run, len(run.events)):
            self._source, self._ancestry = (run, len(run.events)), run.ancestry()
            members = self._ancestry[["generation", "index"]].to_numpy().tolist()
            self._members = list(map(tuple, members))
        position = next((at for at, each in enumerate(self._members) if each == member), None)
        listed = self._ancestry.iloc[listed_ancestors(len(self._members), position)]
        self.choice.options = list(zip(ancestor_labels(listed), listed.index.tolist(), strict=True))
        self.choice.value = position
        self._is_following = False
        self.earlier.disabled = position == 0 or not self._members
        self.later.disabled = position in (None, len(self._members) - 1)
        self._plot.show(ancestry_plot(listed, position))

    def _move(self, offset: int) -> None:
        position = len(self._members) if self.choice.value is None else self.choice.value
        self._choose(position + offset)

    def _choose(self, position: int) -> None:
        if self._source and 0 <= position < len(self._members):
            self._on_open(self._source[0], *self._members[position])

    def _open(self, _change: object) -> None:
        if not self._is_following and self.choice.value is not None:
            self._choose(self.choice.value)
