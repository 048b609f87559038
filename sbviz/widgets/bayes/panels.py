"""The four panels of the live view."""

from collections.abc import Callable

import ipywidgets

from sbviz.figures.bayes.chains import acceptance_figure, mixing_html, trace_figure
from sbviz.figures.bayes.fit import slice_figure
from sbviz.figures.bayes.trees import rules_drawing
from sbviz.figures.text import shortened
from sbviz.runs.chains import ChainRun
from sbviz.runs.chains.slices import Slice
from sbviz.sentences import counted
from sbviz.widgets.parts import Panel, row, set_visible
from sbviz.widgets.plot import PlotView
from sbviz.widgets.tree import TreeView

_TARGET = -1
_LIVE_SHARE = 0.1
"""Of the draws, while the chains are moving."""


class ChainPanels(ipywidgets.Box):
    """The fit, one chain's tree, the traces and the acceptance rates."""

    def __init__(self, run: ChainRun, on_change: Callable[[], object]) -> None:
        inputs = [(shortened(name, 18), index) for index, name in enumerate(run.data.names)]
        self.across = ipywidgets.Dropdown(options=inputs, tooltip="The input across")
        self.upwards = ipywidgets.Dropdown(
            options=[(shortened(run.data.target, 18), _TARGET), *inputs],
            tooltip="What goes upwards",
        )
        self.upwards.index = 2 if len(inputs) == 2 else 0
        chains = [(f"chain {chain}", chain) for chain in range(run.settings.chains)]
        self.chain = ipywidgets.Dropdown(options=chains)
        for control in (self.across, self.upwards, self.chain):
            control.observe(lambda _: on_change(), "value")
        axes = row(self.upwards, ipywidgets.Label("by"), self.across)
        set_visible(axes, len(inputs) > 1)

        self.fit, self.traces, self.acceptance = (PlotView(height="auto") for _ in range(3))
        self.tree = TreeView(height="auto")
        self._fit, self._traces = Panel("fit", self.fit, axes), Panel("traces", self.traces)
        self._tree = Panel("rules", self.tree, row(self.chain))
        rates = Panel("acceptance", self.acceptance)
        rates.describe("Acceptance", "by move, burn-in included")
        super().__init__([self._fit, self._tree, self._traces, rates])
        self.add_class("sb-chains")
        self._slice: Slice | None = None

    def show(self, run: ChainRun, *, is_moving: bool) -> None:
        data, tree = run.data, run.current_tree(self.chain.value)
        chosen = (self.across.value, self.upwards.value)
        columns = tuple(column for column in dict.fromkeys(chosen) if column != _TARGET)
        if self._slice is None or self._slice.columns != columns:  # it keeps the medians
            self._slice = Slice(data.X_train, data.y_train, data.names, data.target, columns)
        posterior = run.posterior(_LIVE_SHARE if is_moving else 1.0) if run.has_draws else None
        self.fit.show(slice_figure(self._slice, posterior, tree))
        sliced = "other inputs at their medians" * (len(columns) < len(data.names))
        self._fit.describe("Fit", sliced if posterior else "appears after burn-in")
        self.tree.show(rules_drawing(tree))
        self._tree.describe("Current tree", counted(tree.n_leaves - 1, "split"))
        self.acceptance.show(acceptance_figure(run.acceptance) if run.events else None)
        length = run.schedule.moves * run.settings.restarts
        traces = trace_figure(run.history, run.schedule.burn_in, length) if run.events else None
        self.traces.show(traces)
        self._traces.describe("Traces", mixing_html(run.diagnostics) if run.has_draws else "")
