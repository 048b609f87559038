"""The inspector's tabs on the fit, the inputs and the exports."""

from collections.abc import Callable

import ipywidgets

from sbviz.figures import model as figures
from sbviz.figures.model_text import EXPORTS, export_html
from sbviz.figures.text import note_html
from sbviz.inspection import Assessment, Editor
from sbviz.widgets.background import Submit
from sbviz.widgets.download import DownloadButton
from sbviz.widgets.inspector.input_settings import InputSettings
from sbviz.widgets.parts import button, column, note, row, set_visible
from sbviz.widgets.plot import Click, PlotView

_PREDICTION = -1


def _input_options(editor: Editor) -> list[tuple[str, int]]:
    return [(name, position) for position, name in enumerate(editor.formula.names)]


class FitPanel(ipywidgets.VBox):
    """Predicted against observed, and residuals against anything."""

    def __init__(self, editor: Editor, submit: Submit) -> None:
        self.fit, self.residuals = PlotView(height="375px"), PlotView(height="343px")
        self.against = ipywidgets.Dropdown(
            options=[("the prediction", _PREDICTION), *_input_options(editor)]
        )
        self.against.observe(lambda _: submit(lambda: self.draw(editor.current)), "value")
        choice = row(note("Residuals against"), self.against)
        super().__init__([row(column(45, self.fit), column(55, choice, self.residuals))])

    def draw(self, model: Assessment) -> None:
        against = None if self.against.value == _PREDICTION else self.against.value
        self.fit.show(figures.fit_figure(model))
        self.residuals.show(figures.residual_figure(model, against))


class InputsPanel(ipywidgets.VBox):
    """Importance, and partial dependence on one input with a slider for each of the others."""

    def __init__(self, editor: Editor, submit: Submit, find: Callable[[int], object]) -> None:
        self._editor, self._submit = editor, submit
        self.importance = PlotView(height="375px", on_click=self._choose_bar)
        self.dependence = PlotView(height="343px")
        self.input = ipywidgets.Dropdown(options=_input_options(editor), value=None)
        self.input.observe(self._redraw, "value")
        self._is_waiting = False
        self._hint = note()
        self.settings = InputSettings(editor.subject, self._redraw)
        locate = button("Find in tree", lambda: find(self.input.value), "Mark this input's leaves")
        choice = row(note("Dependence on"), self.input, locate)
        super().__init__(
            [
                row(
                    column(34, self.importance),
                    column(41, choice, self.dependence),
                    column(25, self._hint, self.settings),
                )
            ]
        )

    def draw(self, model: Assessment) -> None:
        self._is_waiting = False
        if self.input.value is None:
            self.input.value = next(iter(model.importances), 0)
        chosen = self.input.value
        others = [position for position in model.importances if position != chosen]
        self._hint.value = note_html("Set the other inputs" if others else "")
        point = self.settings.show(others)
        curves = model.dependence(chosen, point)
        self.dependence.show(figures.dependence_figure(model, curves, "as you set the others"))
        self.importance.show(figures.importance_figure(model, chosen))

    def _choose_bar(self, click: Click) -> None:
        self.input.value = click.custom

    def _redraw(self, _change: object = None) -> None:
        """Dragging sends many values, and only the newest is worth drawing."""
        if not self._is_waiting:
            self._is_waiting = True
            self._submit(lambda: self.draw(self._editor.current))


class ExportPanel(ipywidgets.VBox):
    """The model as source code to copy, or as a saved file."""

    def __init__(self, editor: Editor, submit: Submit) -> None:
        self.language = ipywidgets.ToggleButtons(
            options=list(EXPORTS), style={"button_width": "110px"}
        )
        self.language.observe(lambda _: submit(lambda: self.draw(editor.current)), "value")
        self.source = ipywidgets.HTML()
        hint = note(
            "Click the text to select it. In Python, the inspector's .formula is this model."
        )
        subject = editor.subject
        self.download = DownloadButton(
            "model.sbviz",
            lambda: subject.saved_model(editor.formula),
            submit,
            "This model as it stands, for sbviz predict, sbviz report and sbviz.load",
        )
        set_visible(self.download, subject.estimator is not None or subject.run is not None)
        super().__init__([row(self.language, self.download, hint), self.source])

    def draw(self, model: Assessment) -> None:
        self.source.value = export_html(model, self.language.value)
