"""The one drawing of a tree, for every view. It knows nothing of what the nodes mean."""

import math
import unicodedata
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal

from sbviz.figures import tree_layout
from sbviz.figures.text import html_text, number, short_name
from sbviz.figures.theme import FONT, SHADES, colour, theme_next_output
from sbviz.sentences import counted

_LEVEL_HEIGHT = 33
_HALF_HEIGHT = 10
_GAP = 6
_MARGIN = 8
_KEY_HEIGHT = 20
_FOLD_WIDTH = 30
_BADGE_HEIGHT = 13


@dataclass(frozen=True)
class Role:
    """How a kind of node looks. Roles shown together differ in more than colour."""

    name: str
    """Shown in the legend and the tooltip, unless empty."""
    concept: str | None = None
    """A concept of the theme's palette."""
    shape: Literal["round", "box", "hexagon", "slanted"] = "round"
    heavy: bool = False
    """A heavy outline, and a heavy edge to the parent."""
    dashed: bool = False
    faint: bool = False


_PLAIN = Role("")


@dataclass(frozen=True)
class ColourScale:
    """A number per node, shown as a shade and as the length of a bar. NaN is left plain."""

    title: str
    values: Sequence[float]
    logarithmic: bool = False
    """For values of many magnitudes. Those at or below zero take the first shade."""

    @cached_property
    def limits(self) -> tuple[float, float]:
        """The values at the two ends of the scale."""
        least = 0 if self.logarithmic else -math.inf
        usable = [value for value in self.values if least < value < math.inf]
        return min(usable, default=1.0), max(usable, default=1.0)

    def share(self, node: int) -> float | None:
        """Where a node lies on the scale, from 0 to 1."""
        value, (low, high) = self.values[node], self.limits
        if math.isnan(value):
            return None
        if not low < value < high:
            return float(value > low)
        if self.logarithmic:
            value, low, high = math.log(value), math.log(low), math.log(high)
        return (value - low) / (high - low)


@dataclass(frozen=True)
class TreeDrawing:
    """A tree to draw. Nodes are numbered from 0 in any order, and all text is plain text."""

    labels: Sequence[str]
    parents: Sequence[int]
    """The root's is -1. Children go from left to right by number."""
    roles: Mapping[int, Role] = field(default_factory=dict)
    badges: Mapping[int, str] = field(default_factory=dict)
    """A few characters above a node."""
    tooltips: Mapping[int, str] = field(default_factory=dict)
    scale: ColourScale | None = None
    focus: Collection[int] = ()
    """Nodes that are never hidden at first. Subtrees far from them are folded."""
    most_shown: int = 45
    longest_label: int = 12

    def folded(self) -> set[int]:
        """The nodes whose subtrees are hidden at first."""
        return tree_layout.distant_subtrees(list(self.parents), self.focus, self.most_shown)

    def svg(self, folded: Collection[int] | None = None) -> str:
        """The drawing as a complete SVG document. `folded=()` shows every node."""
        return _Sheet(self, self.folded() if folded is None else folded).svg()

    def stored(self) -> dict[str, str | None]:
        """Plain data for `mountStoredTree` in tree.js, which unfolds without Python."""
        return {"svg": self.svg(), "whole": self.svg(()) if self.folded() else None}

    def _ipython_display_(self) -> None:
        from IPython.display import display_svg

        theme_next_output()
        display_svg(self.svg(), raw=True)  # type: ignore[no-untyped-call]


class _Sheet:
    """A drawing laid out with certain subtrees folded."""

    def __init__(self, drawing: TreeDrawing, folded: Collection[int]) -> None:
        self.drawing = drawing
        children = tree_layout.children_of(drawing.parents)
        root = list(drawing.parents).index(-1)
        self.folded = {node for node in folded if children[node]}
        self.sizes = tree_layout.subtree_sizes(children, root)
        self.shown = tree_layout.top_down(children, root, self.folded)
        self.labels = {n: short_name(drawing.labels[n], drawing.longest_label) for n in self.shown}
        room = {node: self._room(node) for node in self.shown}
        positions = tree_layout.tidy_positions(children, root, self.folded, room)
        badged = sorted({positions[node][1] for node in drawing.badges if node in positions})
        self.places = {
            node: (
                round(x + _MARGIN, 1),
                _MARGIN
                + _HALF_HEIGHT
                + depth * _LEVEL_HEIGHT
                + _BADGE_HEIGHT // 2 * sum(level <= depth for level in badged),
            )
            for node, (x, depth) in positions.items()
        }
        self.width = round(max(x + room[n] / 2 for n, (x, _) in self.places.items())) + _MARGIN
        self.height = _MARGIN + max(
            y + _HALF_HEIGHT * (3 if n in self.folded else 1) for n, (_, y) in self.places.items()
        )

    def _role(self, node: int) -> Role:
        return self.drawing.roles.get(node, _PLAIN)

    def _node_width(self, node: int) -> float:
        corners = 16 if self._role(node).shape in ("hexagon", "slanted") else 10
        return max(2.2 * _HALF_HEIGHT, _text_width(self.labels[node]) + corners)

    def _room(self, node: int) -> float:
        badge = _text_width(self.drawing.badges.get(node, ""), size=11)
        return max(self._node_width(node), badge, _FOLD_WIDTH * (node in self.folded)) + _GAP

    def svg(self) -> str:
        keys = self._keys()
        width = max([self.width, *(key_width for key_width, _ in keys)])
        legend, x, y = "", 0, self.height
        for key_width, key in keys:
            if x + key_width > width:
                x, y = 0, y + _KEY_HEIGHT
            legend += (
                f'<svg class="sb-key" x="{x}" y="{y}" width="{key_width}" height="{_KEY_HEIGHT}" '
                f'font-size="12">{key}</svg>'
            )
            x += key_width
        height = y + _KEY_HEIGHT * bool(keys)
        focus = [self.places[n] for n in self.drawing.focus if n in self.places]
        focus_x, focus_y = focus[-1] if focus else self.places[self.shown[0]]
        return (
            f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" '
            f'viewBox="0 0 {width} {height}" style="background:{colour("paper")}" '
            f'font-family="{html_text(FONT)}"><g class="sb-canvas" font-size="13" '
            f'text-anchor="middle" data-width="{self.width}" data-height="{self.height}" '
            f'data-focus-x="{focus_x}" data-focus-y="{focus_y}">'
            + "".join(map(self._edge, self.shown[1:]))
            + "".join(self._fold(node) for node in self.shown if node in self.folded)
            + "".join(map(self._node, self.shown))
            + f"</g>{legend}</svg>"
        )

    def _edge(self, node: int) -> str:
        parent, role = self.drawing.parents[node], self._role(node)
        (x, y), (parent_x, parent_y) = self.places[node], self.places[parent]
        stroke = colour("path" if role.heavy else "grid" if role.faint else "edge")
        reach = _HALF_HEIGHT - 2  # from rim to rim, so that no edge passes behind a neighbour
        dashes = ' stroke-dasharray="4 3"' * self._role(parent).dashed
        return (
            f'<path d="M{parent_x} {parent_y + reach}L{x} {y - reach}" stroke="{stroke}" '
            f'stroke-width="{3.5 if role.heavy else 1.3}"{dashes}/>'
        )

    def _fold(self, node: int) -> str:
        (x, y), hidden, role = self.places[node], self.sizes[node] - 1, self._role(node)
        return (
            f'<g class="sb-fold" data-node="{node}" transform="translate({x} {y})">'
            f"<title>{counted(hidden, 'more node')}. Click to unfold; "
            "Shift-click a node to fold it.</title>"
            f'<path d="M-4 8h8l{_FOLD_WIDTH / 2 - 4} 12v10h-{_FOLD_WIDTH}v-10z" {_paint(role)}/>'
            f'<text y="26.5" font-size="11" fill="{colour("muted")}">+{hidden}</text></g>'
        )

    def _node(self, node: int) -> str:
        drawing, role, (x, y) = self.drawing, self._role(node), self.places[node]
        width, fill, extras = self._node_width(node), None, ""
        tooltip = [drawing.labels[node], role.name, drawing.tooltips.get(node, "")]
        if drawing.scale and (share := drawing.scale.share(node)) is not None:
            fill = SHADES[round(share * (len(SHADES) - 1))]
            tooltip.append(f"{drawing.scale.title}: {number(drawing.scale.values[node])}")
            extras += _bar(-10, _HALF_HEIGHT + 2.5, 20 * share)
        if badge := drawing.badges.get(node):
            extras += (
                f'<text y="{-_HALF_HEIGHT - 3}" font-size="11" font-weight="600" '
                f'fill="{colour(role.concept or "ink")}" stroke="{colour("paper")}" '
                f'stroke-width="3" paint-order="stroke">{html_text(badge)}</text>'
            )
        title = html_text("\n".join(filter(None, tooltip)))
        return (
            f'<g class="sb-node" data-node="{node}" data-parent="{drawing.parents[node]}" '
            f'data-x="{x}" data-y="{y}" transform="translate({x} {y})"><title>{title}</title>'
            f"{_shape(role, width / 2, _HALF_HEIGHT, fill)}"
            f'<text y="4.5" fill="{colour("edge" if role.faint else "ink")}">'
            f"{html_text(self.labels[node])}</text>{extras}</g>"
        )

    def _keys(self) -> list[tuple[int, str]]:
        """The legend's entries, each with its width."""
        keys = []
        for role in dict.fromkeys(self.drawing.roles.values()):
            if role.name:
                sample = f'<g transform="translate(13 10)">{_shape(role, 10, 6)}</g>'
                keys.append(_key(sample, 27, role.name))
        if scale := self.drawing.scale:
            low, high = map(number, scale.limits)
            start, sample = _key("", 2, f"{scale.title}:  {low}")
            for step, shade in enumerate(SHADES):
                x = start + 16 * step
                sample += f'<rect x="{x}" y="3" width="16" height="11" fill="{shade}"/>'
                sample += _bar(x + 1, 17, 14 * step / (len(SHADES) - 1))
            keys.append(_key(sample, start + 16 * len(SHADES) + 5, high))
        return keys


def _text_width(text: str, size: float = 13) -> float:
    """An estimate, since no font is at hand."""
    return size * sum(
        1.0
        if unicodedata.east_asian_width(letter) in "WF" or letter in "mwMW…"
        else 0.34
        if letter in " .,:()'ijltfr"
        else 0.64
        for letter in text
    )


def _key(sample: str, start: int, text: str) -> tuple[int, str]:
    label = f'<text x="{start}" y="14" fill="{colour("ink")}">{html_text(text)}</text>'
    return start + round(_text_width(text, size=12)) + 8, sample + label


def _bar(x: float, y: float, length: float) -> str:
    return f'<path d="M{x} {y}h{length:.1f}" stroke="{colour("ink")}" stroke-width="2.5"/>'


def _paint(role: Role, fill: str | None = None) -> str:
    fill = fill or colour(f"{role.concept}-fill" if role.concept else "panel")
    stroke = colour(role.concept or ("grid" if role.faint else "edge"))
    return f'fill="{fill}" stroke="{stroke}"' + ' stroke-dasharray="4 2"' * role.dashed


def _shape(role: Role, x: float, y: float, fill: str | None = None) -> str:
    """A node's outline, reaching x to either side and y up and down."""
    x = round(x, 1)
    inner = round(x - y * 0.6, 1)
    straight = round(x - y, 1)
    outline = {
        "round": f"M-{straight} -{y}H{straight}a{y} {y} 0 0 1 0 {2 * y}H-{straight}"
        f"a{y} {y} 0 0 1 0 -{2 * y}z",
        "box": f"M-{x} -{y}H{x}V{y}H-{x}z",
        "hexagon": f"M-{x} 0L-{inner} -{y}H{inner}L{x} 0L{inner} {y}H-{inner}z",
        "slanted": f"M-{x} {y}L-{inner} -{y}H{x}L{inner} {y}z",
    }[role.shape]
    weight = 2.2 if role.heavy else 1.2
    return f'<path class="sb-shape" d="{outline}" {_paint(role, fill)} stroke-width="{weight}"/>'
