"""The tree shaded by impact, the selected subtree, and the edits."""

from collections.abc import Callable

import ipywidgets

from sbviz.figures.model import impact_drawing, output_figure
from sbviz.figures.model_text import IMPACT_NOTE
from sbviz.figures.text import note_html, number
from sbviz.inspection import Assessment, Editor
from sbviz.widgets.background import Submit
from sbviz.widgets.maths import MathsView
from sbviz.widgets.parts import button, column, note, row, set_visible, text_field
from sbviz.widgets.plot import PlotView
from sbviz.widgets.tree import TreeView

Edit = Callable[[Callable[[], bool], str], None]
"""Queues an edit, with what to say while it runs."""


class TreePanel(ipywidgets.VBox):
    """Selecting a node shows its subtree. The root stands for the whole formula."""

    def __init__(self, editor: Editor, submit: Submit, edit: Edit) -> None:
        self._editor, self._submit, self._edit = editor, submit, edit
        self._model: Assessment | None = None
        self.node = 0
        self._is_edited_here = False
        self.tree = TreeView(height="345px", on_select=self.select)
        self.heading, self.maths = ipywidgets.HTML(), MathsView(height="84px")
        self.output = PlotView(height="190px")
        self.typed = text_field(
            "",
            self._replace_by_typed,
            placeholder="a number or a formula",
            layout={"flex": "1 1 80px", "width": "80px", "min_width": "0"},
        )
        self.size = ipywidgets.BoundedIntText(30, min=1, max=10**6)
        self.loss = ipywidgets.BoundedFloatText(5, min=0, max=10**6)
        replacing = row(
            self.typed,
            button("Replace", self._replace_by_typed, "Put what you typed in place of the subtree"),
            button("Use its mean", self._replace, "Put a constant in place of the subtree"),
        )
        side = column(40, self.heading, self.maths, self.output, replacing)
        super().__init__([row(column(60, self.tree), side), self._whole_tree_edits()])

    def _whole_tree_edits(self) -> ipywidgets.Box:
        editor, edit = self._editor, self._edit

        def to_size() -> bool:
            return editor.prune(max_nodes=self.size.value)

        def to_loss() -> bool:
            return editor.prune(tolerance=self.loss.value / 100)

        return row(
            button("Fold", lambda: edit(editor.fold, "Folding"), "Merge constants and like terms"),
            button(
                "Refit constants",
                lambda: edit(editor.refit, "Refitting"),
                "Least squares on all constants",
            ),
            button("Prune to size", lambda: edit(to_size, "Pruning"), "Cut what matters least"),
            self.size,
            note("nodes"),
            button(
                "Prune by loss",
                lambda: edit(to_loss, "Pruning"),
                "Cut while the error stays this close",
            ),
            self.loss,
            note("% more error"),
        )

    def draw(self, model: Assessment) -> None:
        self._model = model
        around = self.node if self._is_edited_here else None
        self.node, self._is_edited_here = around or 0, False
        self.tree.show(impact_drawing(model, self.node), around=around)
        self._draw_subtree(model)

    def mark_input(self, position: int) -> None:
        """Point out where an input occurs."""
        if self._model:
            self.tree.show(impact_drawing(self._model, column=position))

    def select(self, node: int) -> None:
        clicked_in = self._model

        def show() -> None:
            if clicked_in is self._editor.current:
                self.node = node
                self._draw_subtree(self._editor.current)

        self._submit(show)

    def _draw_subtree(self, model: Assessment) -> None:
        node, subtree = self.node, model.subtree(self.node)
        self.tree.selected = node
        self.output.show(output_figure(model, node))
        self.typed.value = str(subtree)
        set_visible(self.maths, node != 0)
        if node == 0:
            self.heading.value = "<b>The whole tree.</b> Click a node to see and edit its subtree."
            self.heading.value += "<br>" + note_html(IMPACT_NOTE)
            return
        self.heading.value = (
            f"<b>Node {node}</b>: size {subtree.n_nodes}, impact {number(model.impacts[node])}"
        )
        from sbviz.formula.typesetting import typeset  # late, as it brings sympy

        shown = typeset(subtree, model.sample.X, "output", letters="srt")
        self.maths.show(shown.lines, shown.legend)

    def _replace_by_typed(self) -> None:
        self._replace(self.typed.value)

    def _replace(self, text: str | None = None) -> None:
        def replace() -> bool:
            self._is_edited_here = self._editor.replace(self.node, text)
            return self._is_edited_here

        self._edit(replace, "Replacing")
