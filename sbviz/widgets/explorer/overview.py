"""The four views of a generation, on one screen."""

from collections.abc import Callable, Sequence

import ipywidgets

from sbviz.arrays import Floats
from sbviz.errors import InputError
from sbviz.figures.best import BestModel
from sbviz.figures.convergence import Curves, convergence_figure
from sbviz.figures.text import html_text
from sbviz.formula import Formula
from sbviz.formula.rounding import checked_rows
from sbviz.runs import Run
from sbviz.sentences import counted
from sbviz.tables import Data
from sbviz.widgets.fitting import LineFitter
from sbviz.widgets.maths import MathsView
from sbviz.widgets.parts import Panel, button, row, set_visible
from sbviz.widgets.plot import Click, PlotView
from sbviz.widgets.tree import TreeView


class Overview(ipywidgets.Box):
    """Convergence, the best tree, its last match, and its expression."""

    def __init__(
        self, on_generation: Callable[[int], object], on_clear: Callable[[], object]
    ) -> None:
        def clicked(click: Click) -> None:
            if click.custom is not None:
                on_generation(click.custom)

        self.convergence = PlotView(height="auto", on_click=clicked)
        self.match = PlotView(height="auto")
        self.tree = TreeView(height="auto")
        self.expression = MathsView()
        self.by = ipywidgets.Dropdown(
            options={"by generation": "generation", "by time": "time"}, tooltip="Horizontal axis"
        )
        self.clear = button("Clear", on_clear, "Remove the earlier runs")
        set_visible(self.clear, False)
        self._panels = {
            "convergence": Panel("convergence", self.convergence, row(self.clear, self.by)),
            "match": Panel("match", self.match),
            "tree": Panel("tree", self.tree),
            "expression": Panel("expression", self.expression, LineFitter()),
        }
        super().__init__(list(self._panels.values()))
        self.add_class("sb-overview")
        self._checked: tuple[Data, Floats] | None = None
        self._typeset: tuple[Formula, int] | None = None

    def show(self, run: Run, generation: int, earlier: Sequence[Curves]) -> None:
        """Everything but the expression, which takes longer."""
        best, panels = BestModel(run, generation), self._panels
        panels["convergence"].describe("Convergence")
        self.convergence.show(convergence_figure(run, generation, others=earlier, by=self.by.value))
        set_visible(self.clear, earlier)

        size = counted(len(best.event.best), "node")
        panels["tree"].describe(f"Best tree, {size}", best.tree_caption())
        if (drawing := best.drawing()) != self.tree.drawing:
            self.tree.show(drawing)
        panels["match"].describe(best.match_title(), best.match_caption())
        self.match.show(best.match_figure())

    def show_expression(self, run: Run, generation: int) -> None:
        # Importing sympy takes longer than drawing all the other views, so it waits until here.
        from sbviz.formula.typesetting import typeset

        formula = run.best(generation)
        if self._typeset is None or self._typeset[0] != formula:
            if self._checked is None or self._checked[0] is not run.data:
                self._checked = run.data, checked_rows(formula, run.data.X_train)
            try:
                equations = typeset(formula, self._checked[1], run.data.target)
            except InputError as reason:  # no cause to stop the run
                self._typeset = None
                self.expression.show(())
                self._panels["expression"].describe("Best expression", html_text(reason))
                return
            self.expression.show(equations.lines, equations.legend)
            self._typeset = formula, equations.n_nodes
        self._panels["expression"].describe(
            "Best expression",
            f"Generation {generation}, simplified from {counted(formula.n_nodes, 'node')} "
            f"{'(with a and b) ' * run.settings.scale_error}to {self._typeset[1]}."
            + " It is in your units. Inspect has the model that auto chooses."
            * run.settings.is_weighted,
        )
