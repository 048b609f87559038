"""The stepper: a player for one variation, with presets, ancestry and what-ifs around it."""

import os
from collections.abc import Callable
from typing import Any

import ipywidgets

from sbviz.course.presets import PRESETS, Preset, preset
from sbviz.errors import InputError, SbvizError
from sbviz.figures.frames import Frame, Step, Story
from sbviz.figures.steps import variation_story
from sbviz.figures.steps.error_map import error_map_story
from sbviz.figures.text import html_text
from sbviz.runs import Run, Variation
from sbviz.widgets.ancestry import AncestryBar
from sbviz.widgets.background import Background, error_html
from sbviz.widgets.base import close_all
from sbviz.widgets.player import Player
from sbviz.widgets.what_if import WhatIfBar

_WAITING = "Getting the engine ready. The first time on a computer, it is compiled."
_PATIENCE_SECONDS = 0.3


def step_through(
    source: Any = "worked-example",
    *,
    frame: int | str | None = None,
    controls: bool = True,
    run: Run | None = None,
) -> "Stepper":
    """Step through a variation, frame by frame.

    `source` is a Variation, the name of a preset, or a run or fitted model, which opens on the
    variation that made its best tree. `frame` is a position or a title such as "Search". With
    `controls=False` there is only the player. Give a variation's `run` to get the ancestry too.
    """
    if isinstance(source, str):
        chosen = preset(source)
        return Stepper(chosen, chosen.frame if frame is None else frame, controls)
    source = getattr(source, "run_", source)
    if isinstance(source, Run):
        return Stepper(_last_change(source), frame or 0, controls, source)
    if not isinstance(source, Variation):
        raise InputError(
            "step_through takes a variation, a run, a preset's name, or a model that was fitted "
            "in this session. A loaded model has no run: save and load model.run_ for that."
        )
    return Stepper(source, frame or 0, controls, run)


def _last_change(run: Run) -> Variation:
    if variation := run.last_change():
        return variation
    raise InputError(
        "The run's best tree is a random one from the first population, so no variation made it. "
        "Run more generations, or open any member with run.variation(generation, index)."
    )


class Stepper(ipywidgets.VBox):
    """Made by `step_through`. Its `player` can be moved from Python: `player.go("Graft")`."""

    children: tuple[ipywidgets.Widget, ...]

    def __init__(
        self, start: Variation | Preset, frame: int | str, controls: bool, run: Run | None = None
    ) -> None:
        super().__init__(layout={"width": "100%"})
        self._controls = controls
        self.ancestry: AncestryBar | None = None
        self._above, self.message = ipywidgets.VBox(), ipywidgets.HTML()
        self._loader = Background(self._load_preset, self._complain)
        waiting = Story("", [], [Step("Wait", None, lambda _: Frame(_WAITING))])
        try:
            is_ready = isinstance(start, Variation)
            story = variation_story(start) if isinstance(start, Variation) else waiting
            self.player = Player(story, frame if is_ready else 0)
        except SbvizError:
            self.children = self._above, self.message
            self.close()
            raise
        self.what_if = WhatIfBar(self.player, self._attempt, self._show, self._show_errors)
        self.what_if.layout.display = "none"
        self.children = self._above, self.player, self.message, self.what_if
        if isinstance(start, Variation):
            self._set_run(run)
            self._settle(start)
            return
        self._preset, self._first_frame = start, frame
        if controls:
            self.children = self._preset_bar(), *self.children
        # A preset may be the first use of the engine, and the cell should not wait for that.
        self._loader.wake()
        self._loader.wait(_PATIENCE_SECONDS)

    @property
    def variation(self) -> Variation:
        """The variation on show, which may be a what-if."""
        self._loader.wait()
        return self.what_if.variation

    def show(self, variation: Variation, frame: int | str = 0) -> None:
        """Open another variation."""
        self.player.show(variation_story(variation), frame)
        self._settle(variation)

    def export(self, path: str | os.PathLike[str]) -> None:
        """Write what is on show as one HTML file that plays offline."""
        self._loader.wait()
        self.player.export(path)

    def close(self) -> None:
        """Remove the stepper and free all its widgets."""
        if self.comm is not None:
            close_all(self)

    def _settle(self, variation: Variation) -> None:
        self.message.value = ""
        self.what_if.follow(variation, is_original=True)
        self.what_if.layout.display = None if self._controls else "none"
        if self.ancestry:
            self.ancestry.follow(variation)

    def _same_frame(self, story: Story) -> int | str:
        title = self.player.story.steps[self.player.step].title
        titles = [step.title for step in story.steps]
        return title if titles.count(title) == 1 else min(self.player.step, len(titles) - 1)

    def _show(self, variation: Variation, frame: str | None) -> None:
        story = variation_story(variation)
        self.player.show(story, frame or self._same_frame(story))

    def _show_errors(self, variation: Variation) -> None:
        self.player.show(error_map_story(variation))

    def _open_ancestor(self, variation: Variation) -> None:
        self.show(variation, self._same_frame(variation_story(variation)))

    def _attempt(self, action: Callable[[], object]) -> None:
        self.message.value = ""
        try:
            action()
        except SbvizError as error:
            self._complain(error)

    def _complain(self, error: Exception) -> None:
        # A formula's error points at its place with a caret, which needs letters of one width.
        style = "font-family:monospace" if "\n" in str(error) else ""
        self.message.value = f'<div style="{style}">{error_html(error)}</div>'

    def _set_run(self, run: Run | None) -> None:
        if self.ancestry:
            close_all(self.ancestry)
        self.ancestry = AncestryBar(run, self._open_ancestor) if run and self._controls else None
        self._above.children = [self.ancestry] if self.ancestry else []

    def _preset_bar(self) -> ipywidgets.HBox:
        options = [(each.title, each) for each in PRESETS.values()]
        self.presets = ipywidgets.Dropdown(options=options, value=self._preset)
        self.presets.layout.flex, self.presets.layout.width = "none", "auto"
        idea = ipywidgets.HTML(html_text(self._preset.idea))
        idea.add_class("sb-note")

        def choose(_change: object) -> None:
            self._preset, self._first_frame = self.presets.value, self.presets.value.frame
            idea.value = html_text(self._preset.idea)
            self._loader.wake()

        self.presets.observe(choose, "value")
        return ipywidgets.HBox([self.presets, idea])

    def _load_preset(self) -> None:
        variation, run = self._preset.open()
        if self.comm is None:
            return
        self._set_run(run)
        try:
            self.show(variation, self._first_frame)
        except InputError:
            self.show(variation)
            raise
