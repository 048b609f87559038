"""What the Bayesian views share: the explorer's look, and rows of controls."""

from collections.abc import Callable
from pathlib import Path

import ipywidgets

from sbviz.widgets.base import close_all

_SHEETS = [Path(__file__).parents[1] / "explorer/explorer.css", Path(__file__).parent / "bayes.css"]


class View(ipywidgets.VBox):
    """A column of widgets in the explorer's style."""

    def __init__(self, *children: ipywidgets.Widget) -> None:
        css = "".join(sheet.read_text(encoding="utf-8") for sheet in _SHEETS)
        style = ipywidgets.HTML(f"<style>{css}</style>", layout={"display": "none"})
        super().__init__([style, *children], layout={"width": "100%"})
        self.add_class("sb-explorer")

    def __repr__(self) -> str:
        return f"{type(self).__name__}()"

    def close(self) -> None:
        """Remove the view and free all its widgets."""
        if self.comm is not None:
            close_all(self)


def row(*controls: ipywidgets.Widget) -> ipywidgets.Box:
    return ipywidgets.Box(controls).add_class("sb-row")


def button(label: str, action: Callable[[], object], tooltip: str) -> ipywidgets.Button:
    made = ipywidgets.Button(description=label, tooltip=tooltip)
    made.on_click(lambda _: action())
    return made
