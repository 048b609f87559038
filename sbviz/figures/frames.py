"""A step-through as plain data. Nothing here knows which algorithm is being shown."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import asdict, dataclass, field, replace
from typing import Any

import plotly.graph_objects as go

from sbviz.errors import InputError, unknown_name
from sbviz.figures.tree import TreeDrawing

Picks = Mapping[str, int]
"""What the viewer has picked, by kind, such as {"row": 3}."""

NODE = "node"
"""The kind of pick that a click in a frame's first tree makes."""

UNFOLDED = "unfolded"
"""The player's own pick: trees are shown whole."""


@dataclass(frozen=True)
class Table:
    """Every text here is HTML, so pass users' text through `html_text`."""

    caption: str
    header: Sequence[str]
    rows: Sequence[Sequence[str]]
    pick: str | None = None
    """The kind of pick that a click on a row makes."""
    keys: Sequence[int] = ()
    """The value of that pick for each row."""
    picked: int | None = None
    """The key of the row that is lit."""
    total: int = 0
    """If more keys exist than are listed, their number. The viewer can then type one, from 1."""


@dataclass(frozen=True)
class Frame:
    """All that is on the screen at one step."""

    sentence: str
    """HTML."""
    trees: Mapping[str, TreeDrawing] = field(default_factory=dict)
    """By their plain captions, side by side."""
    plots: Mapping[str, go.Figure] = field(default_factory=dict)
    """By their plain captions. Several are poses of one plot, which glides from each to the next
    as far as their traces' `y` and the y axis's range are lists of the same length."""
    tables: Sequence[Table] = ()
    note: str = ""
    """HTML under the pseudocode, such as one row's arithmetic."""
    plot_pick: str | None = None
    """The kind of pick that a click on a point makes. The value is the point's customdata."""
    meanings: Mapping[str, Any] = field(default_factory=dict)
    """What the picks stand for, by kind, for controls beside the player. It is not drawn."""

    def beside(self, caption: str, tree: TreeDrawing) -> "Frame":
        """A copy with one more tree."""
        return replace(self, trees={**self.trees, caption: tree})

    def stored(self, unfolded: bool = False) -> dict[str, Any]:
        """What player.js draws."""
        return {
            "sentence": self.sentence,
            "trees": [
                {"caption": caption, "svg": tree.svg(() if unfolded else None)}
                for caption, tree in self.trees.items()
            ],
            "plots": [
                {"caption": caption, "figure": figure.to_dict()}
                for caption, figure in self.plots.items()
            ],
            "tables": list(map(asdict, self.tables)),
            "note": self.note,
            "plotPick": self.plot_pick,
        }


@dataclass(frozen=True)
class Step:
    title: str
    """A word or two of plain text, for the timeline."""
    line: int | None
    """The lit line of the pseudocode, from 1."""
    draw: Callable[[Picks], Frame]
    """Called only when the frame is needed. It may ignore the picks."""


@dataclass(frozen=True)
class Story:
    """The steps of one pass through an algorithm. Its own texts are plain."""

    title: str
    code: Sequence[str]
    steps: Sequence[Step]
    flag: str = ""
    """A label that stands out beside the title, such as "What if"."""
    lasting: Sequence[str] = ("row",)
    """The kinds of pick that are kept from one step to the next."""

    def position(self, step: int | str) -> int:
        """A step given by its title, or by its position from 0; -1 is the last."""
        titles = [known.title for known in self.steps]
        if isinstance(step, str):
            if step.lower() not in (lower := [title.lower() for title in titles]):
                raise unknown_name("frame", step, titles)
            return lower.index(step.lower())
        if step not in range(-len(titles), len(titles)):
            raise InputError(f"frame must be a title or from 0 to {len(titles) - 1}, not {step!r}.")
        return int(step) % len(titles)

    def frame(self, step: int | str, **picks: int) -> Frame:
        return self.steps[self.position(step)].draw(picks)

    def stored_frame(self, step: int, picks: Picks) -> dict[str, Any]:
        return self.frame(step, **picks).stored(unfolded=UNFOLDED in picks)

    def outline(self) -> dict[str, Any]:
        """What player.js needs beside the frames."""
        return {
            "title": self.title,
            "flag": self.flag,
            "code": list(self.code),
            "steps": [{"title": step.title, "line": step.line} for step in self.steps],
            "lasting": list(self.lasting),
        }
