"""The four views of a generation, on one screen."""

from collections.abc import Callable, Sequence

import ipywidgets

from sbviz.figures.best import BestModel
from sbviz.figures.convergence import Curves, convergence_figure
from sbviz.formula import Formula
from sbviz.formula.typesetting import typeset
from sbviz.runs import Run
from sbviz.widgets.fitting import LineFitter
from sbviz.widgets.maths import MathsView
from sbviz.widgets.plot import Click, PlotView
from sbviz.widgets.tree import TreeView


class Panel(ipywidgets.VBox):
    """A view under a heading and a sentence."""

    def __init__(self, area: str, view: ipywidgets.Widget, *tools: ipywidgets.Widget) -> None:
        self._heading = ipywidgets.HTML().add_class("sb-panel-heading")
        super().__init__([self._heading, view, *tools])
        self.add_class("sb-panel").add_class(f"sb-{area}-panel")

    def describe(self, title: str, html: str = "") -> None:
        self._heading.value = f'<h3>{title}</h3> <span class="sb-note">{html}</span>'


class Overview(ipywidgets.Box):
    """Convergence, the best tree, its last match, and its expression."""

    def __init__(self, on_generation: Callable[[int], object]) -> None:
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
        self.clear = ipywidgets.Button(
            description="Clear", tooltip="Remove the earlier runs", layout={"display": "none"}
        )
        tools = ipywidgets.Box([self.clear, self.by]).add_class("sb-row")
        self._panels = {
            "convergence": Panel("convergence", self.convergence, tools),
            "match": Panel("match", self.match),
            "tree": Panel("tree", self.tree),
            "expression": Panel("expression", self.expression, LineFitter()),
        }
        super().__init__(list(self._panels.values()))
        self.add_class("sb-overview")
        self._typeset: tuple[Formula, int] | None = None

    def show(self, run: Run, generation: int, earlier: Sequence[Curves]) -> None:
        """Everything but the expression, which takes longer."""
        best, panels = BestModel(run, generation), self._panels
        panels["convergence"].describe("Convergence")
        self.convergence.show(convergence_figure(run, generation, others=earlier, by=self.by.value))
        self.clear.layout.display = None if earlier else "none"

        size = len(best.event.best)
        panels["tree"].describe(f"Best tree, {size} node{'s' * (size > 1)}", best.tree_caption())
        if (drawing := best.drawing()) != self.tree.drawing:
            self.tree.show(drawing)
        panels["match"].describe(best.match_title(), best.match_caption())
        self.match.show(best.match_figure())

    def show_expression(self, run: Run, generation: int) -> None:
        formula = run.best(generation)
        if self._typeset is None or self._typeset[0] != formula:
            equations = typeset(formula, run.data.X_train, run.data.target)
            self.expression.show(equations.lines, equations.legend)
            self._typeset = formula, equations.n_nodes
        self._panels["expression"].describe(
            "Best expression",
            f"Generation {generation}, simplified from {formula.n_nodes} nodes "
            f"{'(with a and b) ' * run.settings.scale_error}to {self._typeset[1]}."
            + " It is in your units. Inspect has the model that auto chooses."
            * run.settings.is_weighted,
        )
