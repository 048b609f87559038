"""Plays any story: forward, back, play and scrub."""

import os
from typing import Any

import traitlets
from plotly.io.json import to_json_plotly

from sbviz.figures import assets, theme
from sbviz.figures.frames import Frame, Picks, Story
from sbviz.report.story import story_page
from sbviz.widgets.background import error_html
from sbviz.widgets.base import ASSETS, DrawnWidget


class Player(DrawnWidget):
    """Shows one story at a time. Observe `state` to hear of the viewer's steps and picks."""

    _esm = assets.bundle(ASSETS / "player_view.js")
    _css = theme.stylesheet() + assets.read("player.css")
    story_json = traitlets.Unicode("").tag(sync=True)
    state = traitlets.Dict().tag(sync=True)

    def __init__(self, story: Story, step: int | str = 0) -> None:
        self._serial = 0
        super().__init__(layout={"width": "100%"}, **self._opened(story, step, {}))

    def _opened(self, story: Story, step: int | str, picks: Picks) -> dict[str, Any]:
        position = story.position(step)
        state = {"step": position, "picks": dict(picks)}
        opening = {"state": state, "frame": story.stored_frame(position, picks)}
        self.story, self._serial = story, self._serial + 1
        stored = {"serial": self._serial, "outline": story.outline(), "opening": opening}
        return {"story_json": to_json_plotly(stored), "state": state}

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

    def meaning(self, kind: str) -> Any:
        """What the viewer's pick of this kind stands for in the frame on show, or None."""
        return self.story.frame(self.step, **self.picks).meanings.get(kind)

    def export(self, path: str | os.PathLike[str]) -> None:
        """Write the story as one HTML file that plays offline."""
        from sbviz.storage import write_atomically  # here, as storage brings scikit-learn

        write_atomically(path, story_page(self.story).encode())

    def receive(self, message: dict[str, Any]) -> None:
        if message["kind"] == "export":
            self.send(message, [story_page(self.story).encode()])
        elif message["serial"] == self._serial:
            try:
                frame = self.story.stored_frame(**message["state"])
            except Exception as error:  # noqa: BLE001 - the browser would wait for ever
                frame = Frame(error_html(error)).stored()
            self.send({**message, "frame": to_json_plotly(frame)})
