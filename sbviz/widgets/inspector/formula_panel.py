"""The model's equations, with sympy's full simplification on a thread of its own."""

import threading
import time
from collections.abc import Callable
from typing import TYPE_CHECKING

import ipywidgets

from sbviz.arrays import Floats
from sbviz.figures.text import note_html
from sbviz.formula import Formula
from sbviz.formula.rounding import checked_rows
from sbviz.inspection import Assessment
from sbviz.sentences import counted
from sbviz.widgets.background import Background
from sbviz.widgets.maths import MathsView
from sbviz.widgets.parts import button, note, row

# Importing sympy takes longer than drawing all the other views, so the panel's thread does it.
if TYPE_CHECKING:
    from sbviz.formula.simplifying import Simplification

_SECONDS = 10
_PAUSE = 0.15
"""Seconds for the other views to be painted, before sympy and MathJax take the processor."""
_LINES_IN_SIGHT = 3


class FormulaPanel(ipywidgets.VBox):
    """Shows the newest model that it was given. Work on an older one is dropped."""

    def __init__(self, height: str, on_error: Callable[[Exception], object]) -> None:
        self.maths, self.remark = MathsView(height=height), note()
        self.simplify = button(
            "Simplify", self._toggle, f"Try sympy's full simplify for up to {_SECONDS} s"
        )
        super().__init__([self.maths, row(self.simplify, self.remark)])
        self._lock = threading.Lock()
        self._model: Assessment | None = None
        self._typeset: Assessment | None = None
        self._due = 0.0
        self._checked: Floats | None = None
        self._attempt: Simplification | None = None
        self.background = Background(on_error, self._work)

    def show(self, model: Assessment) -> None:
        with self._lock:
            self._model, self._due = model, time.monotonic() + _PAUSE
        self.background.submit()

    def expect_change(self) -> None:
        """Stop simplifying, and grey the equations: they are about to be another model's."""
        with self._lock:
            self._model = None
            self.maths.add_class("sb-stale")
        self.cancel()

    def cancel(self) -> None:
        if attempt := self._attempt:
            attempt.cancel()

    def close(self) -> None:
        self.background.close()
        self.expect_change()
        super().close()

    def _rows(self, model: Assessment) -> Floats:
        """Those that rounding is checked on. They are the same for every edit of a model."""
        if self._checked is None:
            self._checked = checked_rows(model.formula, model.subject.fitting.X)
        return self._checked

    def _toggle(self) -> None:
        if self._attempt:
            self.cancel()
        elif model := self._model:
            self.background.submit(lambda: self._begin(model, model.formula))

    def _begin(self, model: Assessment, formula: Formula) -> None:
        from sbviz.formula.simplifying import Simplification

        if model is self._model:
            self._attempt = Simplification(formula, self._rows(model), _SECONDS)

    def _work(self) -> float | None:
        if (wait := self._due - time.monotonic()) > 0:
            return wait
        from sbviz.formula.simplifying import AUTOMATIC_NODES

        model = self._model
        if model and model is not self._typeset:
            self._typeset, folded = model, model.formula.folded()
            size = f"Folded to {counted(folded.n_nodes, 'node')}. "
            size *= folded.n_nodes < model.formula.n_nodes
            self._draw(model, folded, f"{size}Constants are rounded for reading.")
            if folded.n_nodes <= AUTOMATIC_NODES:
                self._begin(model, folded)
        try:
            if self._attempt and model and model is self._model:
                self.simplify.description = "Stop simplifying"
                result = self._attempt.result()
                self._draw(model, result.formula if result.is_simpler else None, result.note)
        finally:
            self._attempt, self.simplify.description = None, "Simplify"
        return None

    def _draw(self, model: Assessment, formula: Formula | None, remark: str) -> None:
        from sbviz.formula.typesetting import typeset

        shown = formula and typeset(formula, self._rows(model), model.subject.target)
        with self._lock:
            if model is not self._model:
                self._typeset = None
                return
            if shown:
                self.maths.show(shown.lines, shown.legend)
                if len(shown.lines) > _LINES_IN_SIGHT:
                    remark += f" Scroll for all {len(shown.lines)} equations."
            self.maths.remove_class("sb-stale")
            self.remark.value = note_html(remark)
