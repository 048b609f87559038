"""A plotly figure in a widget."""

from collections.abc import Callable
from typing import Any, NamedTuple

import plotly.graph_objects as go
import traitlets

from sbviz.figures.assets import bundle
from sbviz.figures.theme import new_figure
from sbviz.widgets.base import ASSETS, DrawnWidget

_HIDDEN = {"visible": False}


class Click(NamedTuple):
    """The point that the user clicked; `custom` is its entry in the trace's customdata."""

    trace: int
    point: int
    x: Any
    y: Any
    custom: Any


class PlotView(DrawnWidget):
    """Shows one figure at a time, in the page's theme and as wide as the room."""

    _esm = bundle(ASSETS / "plot_view.js")
    figure_json = traitlets.Unicode("").tag(sync=True)

    def __init__(
        self,
        figure: go.Figure | None = None,
        *,
        height: str = "300px",
        on_click: Callable[[Click], object] | None = None,
    ) -> None:
        super().__init__(layout={"height": height, "width": "100%"})
        self._on_click = on_click
        if figure is not None:
            self.show(figure)

    def show(self, figure: go.Figure | None) -> None:
        """Replace the figure, or clear it. Give it a `uirevision` to keep the user's zoom."""
        self.figure_json = (
            new_figure(xaxis=_HIDDEN, yaxis=_HIDDEN) if figure is None else figure
        ).to_json()

    def receive(self, message: dict[str, Any]) -> None:
        if self._on_click:
            self._on_click(Click(*map(message["click"].get, Click._fields)))
