"""A widget that browses a study and replays its runs in the explorer."""

import os
from collections.abc import Callable

import ipywidgets
import plotly.graph_objects as go

from sbviz.errors import InputError
from sbviz.figures.study import CURVE_MEASURES, X_TITLES, study_curves_figure, study_runs_figure
from sbviz.figures.study_text import CURVES_NOTE, RUNS_NOTE, STYLE, problems_html
from sbviz.figures.text import note_html, number
from sbviz.study.record import Study
from sbviz.study.store import load_study
from sbviz.study.trials import MEASURES, Key
from sbviz.widgets.explorer import explore
from sbviz.widgets.parts import Panel, Slot, note, row
from sbviz.widgets.plot import Click, PlotView
from sbviz.widgets.view import View

_TABS = ("One data set", "All data sets", "Table", "Replay")
_REPLAY = _TABS.index("Replay")


def browse(study: Study | str | os.PathLike[str]) -> "StudyBrowser":
    """Browse a study, or the folder that stores one. A click on a run replays it."""
    if isinstance(study, str | os.PathLike):
        study = load_study(study)
    if not isinstance(study, Study):
        raise InputError(f"browse takes a study or its store, not {type(study).__name__}.")
    if not study.finished:
        raise InputError(" ".join(["No run of this study has finished.", *study.problems()]))
    return StudyBrowser(study)


class StudyBrowser(View):
    """Only the open tab is drawn."""

    stylesheets = (STYLE,)

    def __init__(self, study: Study) -> None:
        self.study = study
        self.dataset = _menu("Data", list(study.results["dataset"].unique()))
        self.measure = _menu("Show", {MEASURES[name]: name for name in study.measures})
        self.by = _menu("By", list(X_TITLES))
        self.algorithm = _menu("Algorithm", list(study.plan.algorithms))
        self.seed = _menu("Seed", sorted({key.seed for key in study.finished}))
        self.curves, self.overview = PlotView(height="auto"), PlotView()
        self.runs = PlotView(height="auto", on_click=self._replay_clicked)
        self.table, self.recorded, self.replayed = ipywidgets.HTML(), ipywidgets.HTML(), Slot()
        self._curves_panel, runs_panel = Panel("curves", self.curves), Panel("runs", self.runs)
        runs_panel.describe("Click a run to replay it", RUNS_NOTE)
        self.tabs = ipywidgets.Tab(
            [
                ipywidgets.Box([self._curves_panel, runs_panel]).add_class("sb-pair"),
                self.overview,
                self.table,
                ipywidgets.VBox([row(self.algorithm, self.seed, self.recorded), self.replayed]),
            ],
            titles=_TABS,
        )
        super().__init__(
            row(self.dataset, self.measure, self.by, note(study.summary())),
            ipywidgets.HTML(problems_html(study)).add_class("sb-optional"),
            self.error,
            self.tabs,
        )
        self.add_class("sb-study")
        for menu in (self.dataset, self.measure, self.by, self.algorithm, self.seed):
            menu.observe(lambda _: self._submit(self._draw), "value")
        self.tabs.observe(lambda _: self._submit(self._draw), "selected_index")
        self._submit(self._draw)

    def __repr__(self) -> str:
        return f"StudyBrowser({self.study.summary()})"

    def _replay_clicked(self, click: Click) -> None:
        self.algorithm.index, self.seed.value = click.custom
        self.tabs.selected_index = _REPLAY

    def _draw(self) -> None:
        drawers: list[Callable[[], None]] = [
            self._draw_one,
            self._draw_all,
            self._draw_table,
            self._draw_replay,
        ]
        drawers[self.tabs.selected_index]()

    def _curves(self, datasets: str | None = None) -> go.Figure:
        measure = self.measure.value if self.measure.value in CURVE_MEASURES else "train_nmse"
        return study_curves_figure(self.study, measure, by=self.by.value, datasets=datasets)

    def _draw_one(self) -> None:
        dataset = self.dataset.value
        self._curves_panel.describe("Convergence", CURVES_NOTE)
        self.curves.show(self._curves(dataset))
        self.runs.show(study_runs_figure(self.study, self.measure.value, datasets=dataset))

    def _draw_all(self) -> None:
        measure = self.measure.value
        figure = (
            self._curves() if measure in CURVE_MEASURES else study_runs_figure(self.study, measure)
        )
        self.overview.layout.height = f"{figure.layout.height}px"
        self.overview.show(figure)

    def _draw_table(self) -> None:
        self.table.value = self.study.table(self.measure.value).to_html()

    def _draw_replay(self) -> None:
        key = Key(self.dataset.value, self.algorithm.value, self.seed.value)
        self.recorded.value = ""
        if outcome := self.study.finished.get(key):
            values = dict(zip(MEASURES, outcome.measures, strict=True))
            errors = (name for name in self.study.measures if name.endswith("nmse"))
            listed = ", ".join(f"{MEASURES[name]} {number(values[name])}" for name in errors)
            self.recorded.value = note_html(f"In the study: {listed}")
        self.replayed.show(key, lambda: explore(self.study.replay(*key), start=True))


def _menu(description: str, options: object) -> ipywidgets.Dropdown:
    return ipywidgets.Dropdown(description=description, options=options)
