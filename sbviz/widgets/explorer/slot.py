"""A tab that holds one of the other tools."""

from collections.abc import Callable

import ipywidgets

from sbviz.errors import SbvizError
from sbviz.figures.text import html_text
from sbviz.widgets.base import close_all


class Slot(ipywidgets.VBox):
    """Keeps its tool, and what the user has done in it, until the subject changes."""

    children: tuple[ipywidgets.Widget, ...]
    _subject: object = None

    def show(self, subject: object, open_tool: Callable[[], ipywidgets.Widget]) -> None:
        """`open_tool` may return the present tool. If it says why it cannot open, that is shown."""
        if subject == self._subject:
            return
        try:
            tool = open_tool()
        except SbvizError as reason:
            tool = ipywidgets.HTML(f'<span class="sb-note">{html_text(reason)}</span>')
        if tool not in self.children:
            self.clear()
        self.children, self._subject = (tool,), subject

    def clear(self) -> None:
        tools, self.children, self._subject = self.children, (), None
        for tool in tools:
            tool.close()
            close_all(tool)
