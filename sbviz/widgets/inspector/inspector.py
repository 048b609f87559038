"""The inspector's frame: the errors, the front, the formula and the tabs, kept on one model."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Any

import ipywidgets
from numpy.typing import ArrayLike

from sbviz.figures.model import front_figure
from sbviz.figures.model_text import summary_html
from sbviz.figures.text import error_html, note_html
from sbviz.formula import Formula
from sbviz.inspection import Assessment, Editor, subject_of
from sbviz.runs.variation import as_tree
from sbviz.sentences import counted
from sbviz.widgets.background import Request
from sbviz.widgets.inspector.formula_panel import FormulaPanel
from sbviz.widgets.inspector.panels import ExportPanel, FitPanel, InputsPanel
from sbviz.widgets.inspector.tree_panel import TreePanel
from sbviz.widgets.parts import button, column, row, set_visible
from sbviz.widgets.plot import Click, PlotView
from sbviz.widgets.view import View


def inspect(
    model: Any,
    X: ArrayLike | None = None,
    y: ArrayLike | None = None,
    *,
    formula: Formula | str | None = None,
) -> "Inspector":
    """Open a fitted estimator, a run, a Formula or a typed formula in the inspector.

    A model that carries its training rows needs no X and y; any that are given are then only
    scored, never fitted. `formula` starts on another formula over the same columns.
    """
    subject = subject_of(model, X, y)
    if formula is not None:
        names = subject.formula.names
        subject = replace(subject, formula=Formula(as_tree(formula, names), names))
    return Inspector(Editor(subject))


class Inspector(View):
    """Edits happen on a copy: `formula` is the model as it now stands.

    All work runs in order on one thread, so the notebook stays responsive.
    """

    stylesheets = (Path(__file__).with_name("inspector.css"),)

    def __init__(self, editor: Editor) -> None:
        self.editor = editor
        self._drawn: dict[ipywidgets.Widget, Assessment] = {}
        self.summary = ipywidgets.HTML(note_html("Assessing the model. The first time compiles."))
        self.summary.add_class("sb-summary")
        hint = "Click a point on the front to open that model." * bool(len(editor.subject.front))
        self.status = ipywidgets.HTML(note_html(hint))
        self.status.add_class("sb-status")
        self.undo = button("Undo", lambda: self.edit(editor.undo), "Take back the last edit")
        self.redo = button("Redo", lambda: self.edit(editor.redo), "Make the edit again")
        self.adopt = button(
            "Use in the estimator",
            lambda: self._submit(self._adopt),
            "Make this the model that the estimator predicts with",
        )
        set_visible(self.adopt, editor.subject.estimator is not None)
        self.front = PlotView(height="232px", on_click=self._open_from_front)
        self.equations = FormulaPanel("200px", self._fail)
        self.tree = TreePanel(editor, self._submit, self.edit)
        self.fit = FitPanel(editor, self._submit)
        self.inputs = InputsPanel(editor, self._submit, self._find_in_tree)
        self.export = ExportPanel(editor, self._submit)
        self.tabs = ipywidgets.Tab(
            [self.tree, self.fit, self.inputs, self.export],
            titles=["Tree", "Fit", "Inputs", "Export"],
        )
        self.tabs.observe(lambda _: self._background.submit(), "selected_index")
        super().__init__(
            self.summary,
            row(column(34, self.front), column(66, self.equations)),
            row(self.status, self.undo, self.redo, self.adopt),
            self.tabs,
        )
        self.add_class("sb-inspector")
        self._background.submit()

    @property
    def formula(self) -> Formula:
        return self.editor.formula

    def edit(self, change: Callable[[], bool], doing: str = "") -> None:
        """Queue one of the editor's methods, and redraw after it."""

        def job() -> None:
            self.status.value = note_html(doing and f"{doing}…")
            is_changed = change()
            done = self.editor.last_change or "As it was opened"
            self.status.value = note_html(f"{done}." if is_changed else "That changed nothing.")

        self._submit(job)

    def wait(self, timeout: float | None = None) -> bool:
        """Block until every view is up to date. False if the time ran out first."""
        return super().wait(timeout) and self.equations.background.wait(timeout)

    def pause(self) -> None:
        """Stop simplifying. The notebook's stop button calls this."""
        self.equations.cancel()

    def __repr__(self) -> str:
        return (
            f"Inspector({counted(self.formula.n_nodes, 'node')} for {self.editor.subject.target!r})"
        )

    def _submit(self, *requests: Request) -> None:
        # The views catch up at once, since the next request may refer to what they show.
        self._background.submit(*requests, self._work)

    def _work(self) -> None:
        """Draw what is on screen. The equations take longest, so they come last."""
        model, tab = self.editor.current, self.tabs.children[self.tabs.selected_index or 0]
        is_new = self._drawn.get(self) is not model
        if is_new:
            self._drawn[self] = model
            self.equations.expect_change()
            self._draw_summary(model)
            self.front.show(front_figure(model))
        try:
            if self._drawn.get(tab) is not model:
                self._drawn[tab] = model
                tab.draw(model)
        finally:
            if is_new:
                self.equations.show(model)

    def _draw_summary(self, model: Assessment) -> None:
        estimator = self.editor.subject.estimator
        self.summary.value = summary_html(model, self.editor.previous)
        self.undo.disabled = self.editor.previous is None
        self.redo.disabled = not self.editor.can_redo
        self.adopt.disabled = estimator is None or estimator.formula_ == model.formula

    def _fail(self, error: Exception) -> None:
        self.status.value = error_html(error)

    def _open_from_front(self, click: Click) -> None:
        if click.custom is not None:
            rival = self.editor.subject.front["formula"].iloc[click.custom]
            self.edit(lambda: self.editor.open(rival))

    def _adopt(self) -> None:
        self.editor.subject.estimator.use(self.formula)
        self.status.value = note_html("The estimator now predicts with this model.")
        self._draw_summary(self.editor.current)

    def _find_in_tree(self, position: int) -> None:
        def mark() -> None:
            self.tabs.selected_index = 0
            self._work()
            self.tree.mark_input(position)

        self._submit(mark)
