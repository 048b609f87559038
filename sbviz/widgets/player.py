"""Plays any story: forward, back, play and scrub."""

import os
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import traitlets
from plotly.io.json import to_json_plotly

from sbviz.figures import assets, theme
from sbviz.figures.frames import Frame, Picks, Story
from sbviz.figures.text import error_html
from sbviz.report.story import story_page
from sbviz.storage import write_atomically
from sbviz.widgets.base import ASSETS, DrawnWidget


@dataclass(frozen=True)
class Control:
    """A button under the player, or a checkbox if `checked` is given. Its texts are plain."""

    label: str
    action: Callable[[], object]
    tooltip: str = ""
    checked: bool | None = None
    disabled: bool = False


class Player(DrawnWidget):
    """Shows one story at a time. Observe `state` to hear of the viewer's steps and picks."""

    _esm = assets.bundle(ASSETS / "player_view.js")
    _css = theme.stylesheet() + assets.read("player.css")
    story_json = traitlets.Unicode("").tag(sync=True)
    state = traitlets.Dict().tag(sync=True)
    offered = traitlets.Dict().tag(sync=True)
    problem = traitlets.Unicode("").tag(sync=True)
    """HTML under the controls, until the next story or action."""

    def __init__(self, story: Story, step: int | str = 0) -> None:
        self._serial = 0
        self.controls: dict[str, Control] = {}
        super().__init__(layout={"width": "100%"}, **self._opened(story, step, {}))

    def _opened(self, story: Story, step: int | str, picks: Picks) -> dict[str, Any]:
        position = story.position(step)
        state = {"step": position, "picks": dict(picks)}
        opening = {"state": state, "frame": story.stored_frame(position, picks)}
        self.story, self._serial = story, self._serial + 1
        stored = {"serial": self._serial, "outline": story.outline(), "opening": opening}
        return {"story_json": to_json_plotly(stored), "state": state, "problem": ""}

    def show(self, story: Story, step: int | str = 0, **picks: int) -> None:
        """Replace the story, and open it at a step given by its position or title."""
        with self.hold_sync():
            for name, value in self._opened(story, step, picks).items():
                setattr(self, name, value)

    def go(self, step: int | str, **picks: int) -> None:
        """Move to a step of the current story."""
        self.state = {"step": self.story.position(step), "picks": picks}

    @property
    def step(self) -> int:
        return int(self.state["step"])

    @property
    def picks(self) -> Picks:
        return dict(self.state["picks"])

    def matching_step(self, story: Story) -> int:
        """The step of another story that has the title on show, or else the same position."""
        title, titles = self.story.steps[self.step].title, [step.title for step in story.steps]
        return titles.index(title) if titles.count(title) == 1 else min(self.step, len(titles) - 1)

    def offer(self, heading: str, controls: Sequence[Control]) -> None:
        """Replace the controls under the player. An exported page has none."""
        self.controls = {control.label: control for control in controls}
        drawn = [{**vars(control), "action": None} for control in controls]
        self.offered = {"heading": heading, "controls": drawn}

    def attempt(self, action: Callable[[], object]) -> None:
        """Do what the viewer asked for, and show any error."""
        self.problem = ""
        try:
            action()
        except Exception as error:  # noqa: BLE001 - no caller is there to catch it
            self.complain(error)

    def complain(self, error: Exception) -> None:
        # A formula's error points at its place with a caret, which needs letters of one width.
        style = "font-family:monospace" if "\n" in str(error) else ""
        self.problem = f'<div style="{style}">{error_html(error)}</div>'

    def meaning(self, kind: str) -> Any:
        """What the viewer's pick of this kind stands for in the frame on show, or None."""
        return self.story.frame(self.step, **self.picks).meanings.get(kind)

    def export(self, path: str | os.PathLike[str]) -> None:
        """Write the story as one HTML file that plays offline."""
        write_atomically(path, story_page(self.story).encode())

    def receive(self, message: dict[str, Any]) -> None:
        if message["kind"] == "export":
            self.send(message, [story_page(self.story).encode()])
        elif message["kind"] == "control":
            if control := self.controls.get(message["label"]):
                self.attempt(control.action)
        elif message["serial"] == self._serial:
            try:
                frame = self.story.stored_frame(**message["state"])
            except Exception as error:  # noqa: BLE001 - the browser would wait for ever
                frame = Frame(error_html(error)).stored()
            self.send({**message, "frame": to_json_plotly(frame)})
