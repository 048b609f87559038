"""The stepper: a player for one variation, with presets, ancestry and what-ifs around it."""

import os
from typing import Any

import ipywidgets

from sbviz.course.presets import PRESETS, Preset, preset
from sbviz.errors import InputError
from sbviz.figures.frames import Frame, Step, Story
from sbviz.figures.steps import variation_story
from sbviz.figures.text import html_text
from sbviz.runs import Run, Variation
from sbviz.runs.chains import ChainRun, ReopenedMove
from sbviz.widgets.ancestry import AncestryBar
from sbviz.widgets.base import ASSETS, close_all
from sbviz.widgets.bayes.stepper import MoveStepper, first_move
from sbviz.widgets.own_case import OwnCase
from sbviz.widgets.parts import set_visible
from sbviz.widgets.player import Player
from sbviz.widgets.view import View
from sbviz.widgets.what_if import WhatIfs

_WAITING = "Getting the engine ready. The first time on a computer, it is compiled."
_PATIENCE_SECONDS = 0.3


def step_through(
    source: Any = "worked-example",
    *,
    frame: int | str | None = None,
    controls: bool = True,
    run: Run | None = None,
) -> "Stepper | MoveStepper":
    """Step through a variation, or a move of a Bayesian tree's chain, frame by frame.

    `source` is a Variation, the name of a preset, or a run or fitted model, which opens on the
    variation that made its best tree. `frame` is a position or a title such as "Search". With
    `controls=False` there is only the player. Give a variation's `run` to get the ancestry too.
    """
    if isinstance(source, str):
        chosen = preset(source)
        return Stepper(chosen, chosen.frame if frame is None else frame, controls)
    source = getattr(source, "run_", source)
    if isinstance(source, ChainRun | ReopenedMove):
        move = first_move(source) if isinstance(source, ChainRun) else source
        return MoveStepper(move, frame or 0, controls)
    if isinstance(source, Run):
        return Stepper(_last_change(source), frame or 0, controls, source)
    if not isinstance(source, Variation):
        raise InputError(
            "step_through takes a variation, a run, a preset's name, or a fitted model. "
            "A loaded model has no run: save and load model.run_ for that."
        )
    return Stepper(source, frame or 0, controls, run)


def _last_change(run: Run) -> Variation:
    if variation := run.last_change():
        return variation
    raise InputError(
        "The run's best tree is a random one from the first population, so no variation made it. "
        "Run more generations, or open any member with run.variation(generation, index)."
    )


class Stepper(View):
    """Made by `step_through`. Its `player` can be moved from Python: `player.go("Graft")`."""

    stylesheets = (ASSETS / "stepper.css",)

    def __init__(
        self, start: Variation | Preset, frame: int | str, controls: bool, run: Run | None = None
    ) -> None:
        if isinstance(start, Variation):
            self.player = Player(variation_story(start), frame)
        else:
            self.player = Player(Story("", [], [Step("Wait", None, lambda _: Frame(_WAITING))]))
        self._controls = controls
        self._what_ifs = WhatIfs(self.player, self._toggle_form, is_offered=controls)
        self._preset_bar: ipywidgets.HBox | None = None
        self.ancestry: AncestryBar | None = None
        self.form: OwnCase | None = None
        super().__init__(self.player)
        if isinstance(start, Variation):
            self._settle(start, run)
            return
        self._preset, self._first_frame = start, frame
        if controls:
            self._preset_bar = self._make_preset_bar()
            self._lay_out()
        # A preset may be the first use of the engine, and the cell should not wait for that.
        self._background.submit(self._load_preset)
        self.wait(_PATIENCE_SECONDS)

    @property
    def variation(self) -> Variation:
        """The variation on show, which may be a what-if."""
        self.wait()
        return self._what_ifs.variation

    def show(self, variation: Variation, frame: int | str = 0, run: Run | None = None) -> None:
        """Open another variation, which is quicker than making another stepper."""
        self.player.show(variation_story(variation), frame)
        self._settle(variation, run)

    def export(self, path: str | os.PathLike[str]) -> None:
        """Write what is on show as one HTML file that plays offline."""
        self.wait()
        self.player.export(path)

    def _fail(self, error: Exception) -> None:
        self.player.complain(error)

    def _lay_out(self) -> None:
        self._arrange(self._preset_bar, self.ancestry, self.player, self.form)

    def _settle(self, variation: Variation, run: Run | None) -> None:
        self._what_ifs.start_from(variation)
        if run and self._controls:
            self.ancestry = self.ancestry or AncestryBar(self._open_ancestor)
            self.ancestry.follow(run, variation)
        elif self.ancestry:
            close_all(self.ancestry)
            self.ancestry = None
        self._lay_out()

    def _open_ancestor(self, run: Run, generation: int, index: int) -> None:
        def open_it() -> None:
            variation = run.variation(generation, index)
            self.show(variation, self.player.matching_step(variation_story(variation)), run)

        self.player.attempt(open_it)

    def _toggle_form(self) -> None:
        if self.form:
            set_visible(self.form, self.form.layout.display == "none")
        else:
            self.form = OwnCase(self.variation, lambda: self.player.attempt(self._open_own))
            self._lay_out()

    def _open_own(self) -> None:
        assert self.form is not None
        self._what_ifs.show(self.form.variation(self.variation.settings).what_if(), "Clone")

    def _make_preset_bar(self) -> ipywidgets.HBox:
        options = [(each.title, each) for each in PRESETS.values()]
        layout = {"flex": "none", "width": "auto"}
        self.presets = menu = ipywidgets.Dropdown(
            options=options, value=self._preset, layout=layout
        )
        idea = ipywidgets.HTML(html_text(self._preset.idea))

        def choose(_change: object) -> None:
            self._preset, self._first_frame = menu.value, menu.value.frame
            idea.value = html_text(self._preset.idea)
            self._background.submit(self._load_preset)

        menu.observe(choose, "value")
        return ipywidgets.HBox([menu, idea])

    def _load_preset(self) -> None:
        variation, run = self._preset.open()
        try:
            self.show(variation, self._first_frame, run)
        except InputError:
            self.show(variation, 0, run)
            raise
