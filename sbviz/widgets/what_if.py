"""Controls that change one thing in a copy of the variation on show."""

from collections.abc import Callable
from functools import partial
from typing import Any

from sbviz.errors import InputError
from sbviz.figures.frames import NODE
from sbviz.figures.steps import variation_story
from sbviz.figures.steps.error_map import error_map_story
from sbviz.figures.steps.search import CANDIDATE
from sbviz.runs import Variation
from sbviz.widgets.player import Control, Player


class WhatIfs:
    """Keeps the variation on show and its original, and the player's controls in step."""

    variation: Variation
    _original: Variation

    def __init__(self, player: Player, on_own: Callable[[], None], is_offered: bool) -> None:
        self._player, self._on_own, self._is_offered = player, on_own, is_offered

    def start_from(self, variation: Variation) -> None:
        """Take the variation that the player now shows for the original."""
        self.variation = self._original = variation
        self._offer(can_reset=False)

    def show(self, variation: Variation, frame: str | None = None) -> None:
        """Show a copy, by default at the frame that is on show."""
        story = variation_story(variation)
        self._player.show(story, frame or self._player.matching_step(story))
        self.variation = variation
        self._offer(can_reset=variation is not self._original)

    def _offer(self, can_reset: bool) -> None:
        variation, settings = self.variation, self.variation.settings
        root, search = settings.scale_error, settings.search_scaling != "none"
        controls = [
            Control("Scale the root", partial(self._change, scale_root=not root), checked=root),
            Control(
                "Scale in search",
                partial(self._change, scale_search=not search),
                checked=search,
                disabled=not variation.backpropagates,
            ),
            Control("Vary at picked node", self._vary_at_node, "Pick a node of the parent first"),
            Control(
                "Graft picked candidate",
                self._graft,
                "Pick one in the Search frame first",
                disabled=not variation.has_searched,
            ),
            Control("Try every node", self._map, "Colour each node by the error it would give"),
            Control("Type your own", self._on_own, "A parent, a library and a table"),
            Control("Reset", partial(self.show, self._original), disabled=not can_reset),
        ]
        if settings.is_weighted:  # it always scales, and a wrapper belongs to its own node
            del controls[: 3 if variation.operator == "wrap" else 2]
        self._player.offer("What if", controls if self._is_offered else [])

    def _change(self, frame: str | None = None, **change: Any) -> None:
        self.show(self.variation.what_if(**change), frame)

    def _vary_at_node(self) -> None:
        if (node := self._player.meaning(NODE)) is None:
            raise InputError("First click a node of the parent, in a frame before the search.")
        self._change("Node", node=node)

    def _graft(self) -> None:
        if (candidate := self._player.meaning(CANDIDATE)) is None:
            raise InputError("First go to the Search frame, and click a candidate in its table.")
        self._change("Graft", candidate=candidate)

    def _map(self) -> None:
        self._player.show(error_map_story(self.variation))
        self._offer(can_reset=True)
