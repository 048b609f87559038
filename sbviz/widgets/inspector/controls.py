"""The small pieces that the inspector's panels are laid out with."""

from collections.abc import Callable
from typing import Any

import ipywidgets

from sbviz.figures.text import note_html

Submit = Callable[[Callable[[], object]], None]
"""Queues work for the inspector's thread, after which the views catch up."""


def button(label: str, tooltip: str, on_click: Callable[[], object]) -> ipywidgets.Button:
    widget = ipywidgets.Button(
        description=label, tooltip=tooltip, layout={"width": "max-content", "flex": "none"}
    )
    widget.on_click(lambda _: on_click())
    return widget


def note(text: str = "") -> ipywidgets.HTML:
    return ipywidgets.HTML(note_html(text))


def row(*children: ipywidgets.Widget) -> ipywidgets.HBox:
    box = ipywidgets.HBox(children)
    box.add_class("sb-inspector-row")
    return box


def column(share: int, *children: ipywidgets.Widget, **layout: Any) -> ipywidgets.VBox:
    """Takes `share` percent of a row's width."""
    return ipywidgets.VBox(
        children, layout={"flex": f"{share} 1 0", "min_width": f"{share * 7}px", **layout}
    )
