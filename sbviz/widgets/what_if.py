"""Controls that change one thing in a copy of the variation on show."""

from collections.abc import Callable
from typing import Any

import ipywidgets

from sbviz.errors import InputError
from sbviz.figures.frames import NODE
from sbviz.figures.steps.search import CANDIDATE
from sbviz.runs import Variation
from sbviz.widgets.own_case import OwnCase
from sbviz.widgets.player import Player


class WhatIfBar(ipywidgets.VBox):
    """`attempt` runs an action and reports its errors. `show` takes a variation and a frame's
    title, or None for the same frame."""

    children: tuple[ipywidgets.Widget, ...]
    variation: Variation
    _original: Variation

    def __init__(
        self,
        player: Player,
        attempt: Callable[[Callable[[], object]], None],
        show: Callable[[Variation, str | None], None],
        show_errors: Callable[[Variation], None],
    ) -> None:
        self._player, self._attempt = player, attempt
        self._show, self._show_errors = show, show_errors
        self._is_following = False
        self.form: OwnCase | None = None
        self.scale_root = self._switch("Scale the root", "scale_root")
        self.scale_search = self._switch("Scale in search", "scale_search")
        self.buttons = {
            label: self._button(label, tooltip, action)
            for label, tooltip, action in (
                ("Vary at picked node", "Pick a node of the parent first", self._vary_at_node),
                ("Graft picked candidate", "Pick one in the search frame first", self._graft),
                ("Try every node", "Colour each node by the error that it would give", self._map),
                ("Type your own", "A parent, a library and a table", self._toggle_form),
                ("Reset", "Back to the original variation", self._reset),
            )
        }
        controls = [ipywidgets.HTML("<b>What if</b>"), self.scale_root, self.scale_search]
        controls += self.buttons.values()
        super().__init__([ipywidgets.HBox(controls, layout={"flex_flow": "row wrap"})])

    def follow(self, variation: Variation, is_original: bool = False) -> None:
        """Set the controls to a variation that is now on show."""
        self.variation = variation
        if is_original:
            self._original = variation
        self._is_following = True
        self.scale_root.value = variation.settings.scale_error
        self.scale_search.value = variation.settings.search_scaling != "none"
        self._is_following = False
        self.scale_search.disabled = not variation.backpropagates
        self.buttons["Graft picked candidate"].disabled = not variation.has_searched
        self.buttons["Reset"].disabled = variation is self._original

    def _button(self, label: str, tooltip: str, action: Callable[[], None]) -> ipywidgets.Button:
        button = ipywidgets.Button(description=label, tooltip=tooltip, layout={"width": "auto"})
        button.on_click(lambda _: self._attempt(action))
        return button

    def _switch(self, label: str, parameter: str) -> ipywidgets.Checkbox:
        layout = {"width": "auto", "margin": "2px 8px"}
        switch = ipywidgets.Checkbox(description=label, indent=False, layout=layout)

        def changed(_change: object) -> None:
            if not self._is_following:
                self._attempt(lambda: self._change(None, **{parameter: switch.value}))

        switch.observe(changed, "value")
        return switch

    def _open(self, variation: Variation, frame: str | None) -> None:
        self._show(variation, frame)
        self.follow(variation)

    def _change(self, frame: str | None, **change: Any) -> None:
        try:
            self._open(self.variation.what_if(**change), frame)
        finally:
            self.follow(self.variation)

    def _vary_at_node(self) -> None:
        if (node := self._player.meaning(NODE)) is None:
            raise InputError("First click a node of the parent, in a frame before the search.")
        self._change("Node", node=node)

    def _graft(self) -> None:
        if (candidate := self._player.meaning(CANDIDATE)) is None:
            raise InputError("First go to the Search frame, and click a candidate in its table.")
        self._change("Graft", candidate=candidate)

    def _map(self) -> None:
        self._show_errors(self.variation)
        self.buttons["Reset"].disabled = False

    def _reset(self) -> None:
        self._open(self._original, None)

    def _toggle_form(self) -> None:
        if self.form is None:
            self.form = OwnCase(self.variation, lambda: self._attempt(self._open_own))
            self.children = *self.children, self.form
        else:
            self.form.layout.display = None if self.form.layout.display else "none"

    def _open_own(self) -> None:
        assert self.form is not None
        self._open(self.form.variation(self.variation.settings).what_if(), "Clone")
