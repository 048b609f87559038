"""What the drawn widgets share: the theme, their scripts and the one copy of plotly.js."""

from pathlib import Path
from typing import Any

import anywidget
import ipywidgets

from sbviz.figures import assets, theme

ASSETS = Path(__file__).parent / "assets"


class DrawnWidget(anywidget.AnyWidget):
    """A widget whose script can call `loadPlotly(model)` of plotly_loader.js.

    It brings the theme's stylesheet to the page, for the plain widgets around it too.
    """

    _css = theme.stylesheet()

    def __init__(self, **traits: Any) -> None:
        super().__init__(**traits)
        self.add_class("sb-view")
        self.on_msg(self._receive)

    def _receive(self, _widget: object, message: dict[str, Any], _buffers: object) -> None:
        if message.get("kind") == "plotly":
            self.send({"kind": "plotly"}, [assets.plotly_js().encode()])
        else:
            self.receive(message)

    def receive(self, message: dict[str, Any]) -> None:
        """Handle what the script passed to `model.send`."""


def close_all(widget: ipywidgets.Widget) -> None:
    """Close a widget with its children, layouts and styles, which ipywidgets keeps for ever."""
    parts = [getattr(widget, name, None) for name in ("layout", "style")]
    ipywidgets.Widget.close(widget)
    for part in [*getattr(widget, "children", ()), *parts]:
        if isinstance(part, ipywidgets.Widget):
            part.close()  # it may have more to stop or free
            close_all(part)
