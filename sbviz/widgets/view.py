"""What every tool is: a styled column of widgets with a thread, a place for errors, and an end."""

from functools import cached_property
from pathlib import Path

import ipywidgets

from sbviz.figures.text import error_html
from sbviz.widgets.background import Background, Request
from sbviz.widgets.base import ASSETS, close_all
from sbviz.widgets.lifetime import follow_notebook


class View(ipywidgets.VBox):
    """Running its cell again closes it, and Jupyter's stop button pauses it."""

    children: tuple[ipywidgets.Widget, ...]
    stylesheets: tuple[Path, ...] = ()

    def __init__(self, *children: ipywidgets.Widget) -> None:
        sheets = ASSETS / "view.css", *self.stylesheets
        css = "".join(sheet.read_text(encoding="utf-8") for sheet in sheets)
        self._style = ipywidgets.HTML(f"<style>{css}</style>", layout={"display": "none"})
        super().__init__([*children, self._style], _dom_classes=["sb-tool"])
        follow_notebook(self)

    def __repr__(self) -> str:
        return f"{type(self).__name__}()"

    @cached_property
    def error(self) -> ipywidgets.HTML:
        """For a tool to put among its children. It takes no room while it is empty."""
        return ipywidgets.HTML(_dom_classes=["sb-optional"])

    @cached_property
    def _background(self) -> Background:
        return Background(self._fail, self._work)

    def wait(self, timeout: float | None = None) -> bool:
        """Block until all work is done and drawn. False if the time ran out first."""
        return self._background.wait(timeout)

    def pause(self) -> None:
        """Stop whatever would go on for long."""

    def close(self) -> None:
        """Stop, and remove the tool and all its widgets."""
        if getattr(self, "comm", None) is not None:
            close_all(self)
            self._background.close(self._release)

    def _release(self) -> None:
        """Called when the thread has ended. Until then, it may have added widgets."""
        close_all(self)

    def _arrange(self, *children: ipywidgets.Widget | None) -> None:
        self.children = (*filter(None, children), self._style)

    def _submit(self, *requests: Request) -> None:
        """Do what the user asked for on the tool's thread."""
        self._show_error(None)
        self._background.submit(*requests)

    def _attempt(self, action: Request) -> None:
        """Do what the user asked for at once."""
        self._show_error(None)
        try:
            action()
        except Exception as error:  # noqa: BLE001 - no caller is there to catch it
            self._show_error(error)

    def _show_error(self, error: Exception | None) -> None:
        self.error.value = error_html(error) if error else ""

    def _work(self) -> float | None:
        """One short piece of the work that goes on between requests; see `Background`."""
        return None

    def _fail(self, error: Exception) -> None:
        """Called on the thread, after a request or a piece of work has failed."""
        self._show_error(error)
