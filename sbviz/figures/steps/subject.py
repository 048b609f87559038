"""A tree on show in a frame, under its root's scaling and with badges above its nodes."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from sbviz.figures.formula_tree import (
    ROOT_SCALING,
    formula_drawing,
)
from sbviz.figures.frames import NODE, Picks
from sbviz.figures.text import number
from sbviz.figures.tree import Role, TreeDrawing
from sbviz.formula import Formula
from sbviz.gp.replay import Score
from sbviz.gp.tree import Tree

SMALL_TREE = 25
"""Up to this size, one row's value is shown above every node."""

_TINY_TREE = 11
_WHOLE_TREE = 45
ROOT_SCALING_NODES = 4
_FIGURE_SPACE = "\u2007"

Roles = Mapping[int, Role]


@dataclass(frozen=True, eq=False)
class Subject:
    """A tree on show. Its nodes count as in the formula, whatever is drawn above its root."""

    caption: str
    formula: Formula
    score: Score | None = None
    """The root's scaling, if it is drawn."""

    @property
    def offset(self) -> int:
        """The root's number in the drawing."""
        return ROOT_SCALING_NODES if self.score else 0

    @cached_property
    def model(self) -> Tree:
        """The tree as it predicts."""
        tree = self.formula.tree
        return tree.scaled(self.score.a, self.score.b) if self.score else tree

    def drawing(
        self, roles: Roles, badges: Mapping[int, str] | None, focus: Sequence[int], **marks: Any
    ) -> TreeDrawing:
        """The root's scaling has the nodes from -4 to -1 here. With `badges=None`, the drawing
        leaves no room for them."""
        offset, size = self.offset, len(self.model)
        drawing = formula_drawing(Formula(self.model, self.formula.names))
        labels = list(drawing.labels)
        if self.score:
            labels[1], labels[3] = f"a = {labels[1]}", f"b = {labels[3]}"
        # In a small tree, blank badges of one width keep the nodes still from frame to frame.
        width = 0 if badges is None or size > SMALL_TREE else 11 if size <= _TINY_TREE else 4
        badges = badges or {}
        shown = {
            node: _beside_edge(badges.get(node - offset, ""), width, node, drawing.parents[node])
            for node in range(size)
            if width or node - offset in badges
        }
        # Of a large tree, little more than the way to the focus is shown, so that it is legible.
        depth = max(self.formula.tree.depths[node] for node in focus)
        marks.setdefault("most_shown", size if size <= _WHOLE_TREE else offset + 2 * depth + 13)
        return replace(
            drawing,
            labels=labels,
            roles=dict.fromkeys(range(offset), ROOT_SCALING)
            | {node + offset: role for node, role in roles.items()},
            badges=shown,
            tooltips={node: f"node {node - offset}" for node in range(offset, size)},
            focus=[node + offset for node in focus],
            longest_label=14,
            **marks,
        )

    def picked(self, picks: Picks) -> int | None:
        """The picked node. The root's scaling counts as the root."""
        return max(0, picks[NODE] - self.offset) if NODE in picks else None


def desired_badge(desired: float) -> str:
    """One row's desired output, for above a node."""
    if np.isfinite(desired):
        return f"want {number(desired)}"
    return "anything" if np.isnan(desired) else "impossible"


def _beside_edge(badge: str, width: int, node: int, parent: int) -> str:
    """The badge, padded so that it leans away from the edge to the node's parent."""
    if node:
        lean = _FIGURE_SPACE * (len(badge) // 2 + 1)
        badge = badge + lean if node == parent + 1 else lean + badge
    return badge.center(width, _FIGURE_SPACE)
