"""A story as one page that plays without Python."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from plotly.io.json import to_json_plotly

from sbviz.figures import assets
from sbviz.figures.frames import NODE, UNFOLDED, Frame, Picks, Story
from sbviz.report.page import data_block, page

MOST_CHOICES = 20
"""A page holds a frame for each pick, so larger tables and trees cannot be picked from."""


def story_page(story: Story) -> str:
    """An HTML document with every frame, and with each single pick from small tables and trees."""
    # Frames share most of their fields, so each distinct field is stored once.
    fields: dict[str, int] = {}
    frames = {}
    for step in range(len(story.steps)):
        for picks in _choices(story.frame(step)):
            key = " ".join([str(step), *(f"{kind}={value}" for kind, value in picks.items())])
            frames[key] = {
                name: fields.setdefault(to_json_plotly(value), len(fields))
                for name, value in _offline(story.stored_frame(step, picks)).items()
            }
    stored = {"outline": story.outline(), "frames": frames, "fields": list(fields)}
    return page(
        story.title,
        data_block("sb-story-block", stored),
        scripts=[Path(__file__).parent / "assets/story.js"],
        styles=[Path(assets.__file__).parent / "player.css"],
    )


def _choices(frame: Frame) -> Iterator[Picks]:
    yield {}
    for table in frame.tables:
        if table.pick and len(table.keys) <= MOST_CHOICES:
            yield from ({table.pick: key} for key in table.keys)
    trees = list(frame.trees.values())
    if any(tree.folded() for tree in trees):
        yield {UNFOLDED: 1}
    if trees and len(trees[0].labels) <= MOST_CHOICES:
        yield from ({NODE: node} for node in range(len(trees[0].labels)))


def _offline(frame: dict[str, Any]) -> dict[str, Any]:
    for table in frame["tables"]:
        if len(table["keys"]) > MOST_CHOICES:
            table["pick"] = None
    return frame
