"""The player for one move of a chain, with a finder above it and moves by hand below."""

import os
from collections.abc import Callable
from contextlib import suppress

import ipywidgets

from sbviz.bayes.nodes import ANY, KINDS, OUTCOMES, SKIPPED
from sbviz.errors import InputError
from sbviz.figures.bayes.chains import move_title
from sbviz.figures.bayes.story import move_story
from sbviz.figures.bayes.trees import rule_text
from sbviz.figures.frames import NODE
from sbviz.runs.chains import ChainRun, ReopenedMove
from sbviz.runs.chains.reopened import TAKES_INPUT, TAKES_THRESHOLD
from sbviz.widgets.bayes import STYLESHEET
from sbviz.widgets.parts import button, row, set_visible
from sbviz.widgets.player import Player
from sbviz.widgets.view import View

_KINDS = [(move_title(kind), kind) for kind in KINDS]


def first_move(run: ChainRun) -> ReopenedMove:
    """A move worth opening a run on: a grow after burn-in, or else the last move."""
    for outcome in ("accepted", None):
        with suppress(InputError):
            return run.find_move("grow", outcome)
    return run.move()


class MoveStepper(View):
    """Made by `step_through`. `move` is on show, and `player.go("Ratio")` turns to a frame."""

    stylesheets = (STYLESHEET,)

    def __init__(self, move: ReopenedMove, frame: int | str = 0, controls: bool = True) -> None:
        self.player = Player(move_story(move), frame)
        self.chain = ipywidgets.Dropdown(
            options=range(move.run.settings.chains), description="Chain"
        )
        self.number = ipywidgets.IntText(description="Move")
        self.wanted_kind = ipywidgets.Dropdown(options=[("any move", ""), *_KINDS])
        outcomes = [(outcome, outcome) for outcome in OUTCOMES[:SKIPPED]]
        self.wanted_outcome = ipywidgets.Dropdown(options=[("accepted or rejected", ""), *outcomes])
        finder = row(
            self.chain,
            self.number,
            self._button("Open", self._numbered, "Open the move with this number"),
            self._button("Next move", self._following, "The move that follows"),
            self.wanted_kind,
            self.wanted_outcome,
            self._button("Find next", self._found, "The next move of this kind and outcome"),
        ).add_class("sb-finder")

        self.kind = ipywidgets.Dropdown(options=_KINDS, description="By hand")
        self.node = ipywidgets.Dropdown(description="at")
        columns = [(name, index) for index, name in enumerate(move.run.data.names)]
        self.column = ipywidgets.Dropdown(options=[("any input", ANY), *columns], description="on")
        self.threshold = ipywidgets.Text(placeholder="any cut", description="≤")
        self.propose = self._button("Propose", self._by_hand, "Try this move on a copy", "Propose")
        by_hand = row(self.kind, self.node, self.column, self.threshold, self.propose)
        by_hand.add_class("sb-by-hand")
        for bar in (finder, by_hand):
            set_visible(bar, controls)
        super().__init__(finder, self.player, by_hand, self.error)
        self._follow(move)
        self.kind.observe(lambda _: self._offer_nodes(), "value")
        self.player.observe(self._take_picked_node, "state")

    def show(self, move: ReopenedMove, frame: int | str = 0) -> None:
        """Open another move of the same run."""
        self.player.show(move_story(move), frame)
        self._follow(move)

    def export(self, path: str | os.PathLike[str]) -> None:
        """Write what is on show as one HTML file that plays offline."""
        self.player.export(path)

    def _follow(self, move: ReopenedMove) -> None:
        self.move, self.error.value = move, ""
        self.chain.value = move.chain
        if not move.by_hand:
            self.number.value = move.number
        self._offer_nodes()

    def _button(
        self, label: str, make: Callable[[], ReopenedMove], tooltip: str, frame: str | None = None
    ) -> ipywidgets.Button:
        def open_it() -> None:
            wanted = frame or self.player.story.steps[self.player.step].title
            move = make()
            titles = [step.title for step in move_story(move).steps]
            self.show(move, wanted if wanted in titles else -1)

        return button(label, lambda: self._attempt(open_it), tooltip)

    def _following(self) -> ReopenedMove:
        return self.move.following()

    def _numbered(self) -> ReopenedMove:
        return self.move.run.move(self.chain.value, self.number.value)

    def _found(self) -> ReopenedMove:
        wanted = self.wanted_kind.value or None, self.wanted_outcome.value or None
        return self.move.run.find_move(*wanted, chain=self.chain.value, start=self.number.value + 1)

    def _by_hand(self) -> ReopenedMove:
        text = "" if self.threshold.disabled else self.threshold.value.strip().replace("−", "-")
        try:
            threshold = float(text) if text else None
        except ValueError:
            raise InputError(f"The cut must be a number such as 2.5, not {text!r}.") from None
        column = None if self.column.disabled or self.column.value == ANY else self.column.value
        node = None if self.node.value == ANY else self.node.value
        return self.move.propose(self.kind.value, node, column, threshold)

    def _offer_nodes(self) -> None:
        kind, tree, chosen = self.kind.value, self.move.before, self.node.value
        names, nodes = self.move.run.data.names, self.move.eligible(kind)
        labels = ["leaf" if n in tree.leaves else rule_text(tree, names, n) for n in nodes]
        options = [(f"node {n}: {label}", n) for n, label in zip(nodes, labels, strict=True)]
        self.node.options = [("any node", ANY), *options]
        self.node.index = nodes.index(chosen) + 1 if chosen in nodes else 0
        self.column.disabled = kind not in TAKES_INPUT
        self.threshold.disabled = kind not in TAKES_THRESHOLD

    def _take_picked_node(self, _change: object) -> None:
        node = self.player.meaning(NODE) if NODE in self.player.picks else None
        if node in self.move.eligible(self.kind.value):
            self.node.value = node
