"""The small pieces that the tools are laid out with. Their styles are in view.css."""

from collections.abc import Callable
from typing import Any

import ipywidgets

from sbviz.errors import SbvizError
from sbviz.figures.text import note_html
from sbviz.widgets.base import close_all
from sbviz.widgets.lifetime import detach_from_cell
from sbviz.widgets.view import View


def button(label: str, action: Callable[[], object], tooltip: str = "") -> ipywidgets.Button:
    made = ipywidgets.Button(description=label, tooltip=tooltip)
    made.on_click(lambda _: action())
    return made


def text_field(value: str, on_enter: Callable[[], object], **traits: Any) -> ipywidgets.Text:
    """One line of text, which Enter submits."""
    field = ipywidgets.Text(value, **traits)
    field.on_msg(lambda _field, message, _buffers: message.get("event") == "submit" and on_enter())
    return field


def note(text: str = "") -> ipywidgets.HTML:
    return ipywidgets.HTML(note_html(text))


def row(*controls: ipywidgets.Widget) -> ipywidgets.Box:
    """Controls at their own widths, on as many lines as they need."""
    return ipywidgets.Box(controls, _dom_classes=["sb-row"])


def column(share: int, *children: ipywidgets.Widget) -> ipywidgets.VBox:
    """Takes `share` percent of a row's width."""
    layout = {"flex": f"{share} 1 0", "min_width": f"{share * 7}px", "align_self": "stretch"}
    return ipywidgets.VBox(children, layout=layout)


def set_visible(widget: ipywidgets.Widget, is_visible: object) -> None:
    widget.layout.display = None if is_visible else "none"


class Panel(ipywidgets.VBox):
    """A view under a heading and a sentence."""

    def __init__(self, area: str, view: ipywidgets.Widget, *tools: ipywidgets.Widget) -> None:
        self._heading = ipywidgets.HTML(_dom_classes=["sb-panel-heading"])
        classes = ["sb-panel", f"sb-{area}-panel"]
        super().__init__([self._heading, view, *tools], _dom_classes=classes)

    def describe(self, title: str, html: str = "") -> None:
        self._heading.value = f'<h3>{title}</h3> <span class="sb-note">{html}</span>'


class Slot(ipywidgets.VBox):
    """Holds one tool inside another. It keeps what the user did until the subject changes."""

    children: tuple[ipywidgets.Widget, ...]
    _subject: object = None

    @property
    def tool(self) -> View | None:
        return next((child for child in self.children if isinstance(child, View)), None)

    def show(self, subject: object, open_tool: Callable[[], View]) -> None:
        """`open_tool` may return the present tool. If it says why it cannot open, that is shown."""
        if subject == self._subject:
            return
        try:
            content = open_tool()
            detach_from_cell(content)
        except SbvizError as reason:
            content = note(str(reason))
        if content not in self.children:
            self.clear()
        self.children, self._subject = (content,), subject

    def clear(self) -> None:
        contents, self.children, self._subject = self.children, (), None
        for content in contents:
            content.close()
            close_all(content)

    def close(self) -> None:
        super().close()
        self._subject = None  # it may be a whole run
