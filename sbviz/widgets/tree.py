"""A tree drawing in a widget, with zoom, pan, folding and selection."""

import threading
from collections.abc import Callable
from typing import Any

import traitlets

from sbviz.figures import tree_layout
from sbviz.figures.assets import bundle
from sbviz.figures.tree import TreeDrawing
from sbviz.widgets.base import ASSETS, DrawnWidget

_NODES_PER_UNFOLDING = 15


class TreeView(DrawnWidget):
    """Shows one drawing at a time. `selected` is the ringed node, which Python can set too."""

    _esm = bundle(ASSETS / "tree_view.js")
    svg = traitlets.Unicode("").tag(sync=True)
    anchor = traitlets.Int(None, allow_none=True).tag(sync=True)
    selected = traitlets.Int(None, allow_none=True).tag(sync=True)

    def __init__(
        self,
        drawing: TreeDrawing | None = None,
        *,
        height: str = "360px",
        on_select: Callable[[int], object] | None = None,
    ) -> None:
        super().__init__(layout={"height": height, "width": "100%"})
        self._on_select = on_select
        self._lock = threading.Lock()
        self.drawing: TreeDrawing | None = None
        self._folded: set[int] = set()
        self.show(drawing)

    def show(self, drawing: TreeDrawing | None, *, around: int | None = None) -> None:
        """Replace the drawing. With `around`, keep the zoom and that node's place on the screen,
        and also the user's folds if the tree has the same shape."""
        with self._lock:
            old, self.drawing = self.drawing, drawing
            same_shape = old and drawing and list(old.parents) == list(drawing.parents)
            if around is None or not same_shape:
                self._folded = drawing.folded() if drawing else set()
            self._redraw(around)

    def toggle(self, node: int) -> None:
        """Fold a node's subtree, or unfold its top levels."""
        with self._lock:
            # A click can arrive after a live run has replaced the tree.
            if self.drawing is None or node >= len(self.drawing.parents):
                return
            if node in self._folded:
                children = tree_layout.children_of(self.drawing.parents)
                self._folded -= set(tree_layout.top_down(children, node)[:_NODES_PER_UNFOLDING])
            else:
                self._folded.add(node)
            self._redraw(node)

    def _redraw(self, anchor: int | None) -> None:
        with self.hold_sync():
            self.anchor = anchor
            self.svg = self.drawing.svg(self._folded) if self.drawing else ""

    def receive(self, message: dict[str, Any]) -> None:
        if message["kind"] == "toggle":
            self.toggle(message["node"])
        elif self._on_select:
            self.selected = message["node"]
            self._on_select(message["node"])
