"""Chains, live: controls above the panels, and a tab that steps through any move."""

import time
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import islice
from typing import Any

import ipywidgets

from sbviz.bayes.events import Stretch
from sbviz.bayes.leaves import LEAVES
from sbviz.bayes.priors import PRIORS
from sbviz.bayes.settings import MIXES, Settings
from sbviz.errors import InputError
from sbviz.figures.text import notes_html
from sbviz.runs.chains import ChainRun
from sbviz.widgets.bayes import STYLESHEET
from sbviz.widgets.bayes.panels import ChainPanels
from sbviz.widgets.bayes.stepper import MoveStepper, first_move
from sbviz.widgets.echo import Echo
from sbviz.widgets.fitting import FullScreenButton
from sbviz.widgets.parts import Slot, button, row
from sbviz.widgets.sources import named_sources, open_data, take_file_options
from sbviz.widgets.view import View

_FRAME_SECONDS = 0.3
_DRAWING_SHARE = 0.2
_STARTING = "Starting. The first time on a computer, the sampler is compiled."


def explore_chains(
    X: Any = "sinusoid",
    y: Any = None,
    *,
    target: str | None = None,
    seed: int | None = None,
    n_jobs: int = 1,
    start: bool = False,
    **settings: Any,
) -> "ChainExplorer":
    """Watch chains of Bayesian trees, which use every row.

    Give inputs and a target, a file, a data set's name, or a fitted BayesianTreeRegressor or its
    run. `start` presses Run. Further keywords are those of BayesianTreeRegressor, or the
    options of `read_table`.
    """
    settings["target"] = target
    options = take_file_options(settings)
    notes: Sequence[str] = ()
    if isinstance(run := getattr(X, "run_", X), ChainRun):
        if settings or options or seed is not None or y is not None:
            raise InputError("A run brings its own data and settings. Change them in the view.")
    else:
        source = open_data(X, y, options, 0.0, named_sources(0.0)).source()
        notes = source.notes
        run = ChainRun(source.rows(0), Settings.checked(**settings), seed or 0, n_jobs)
    explorer = ChainExplorer(run, notes)
    if start:
        explorer.start()
    return explorer


def _choice(label: str, options: dict[str, Any], value: Any) -> ipywidgets.Dropdown:
    if value not in options.values():
        options = {"as given": value} | options
    return ipywidgets.Dropdown(options=options, value=value, description=label)


class ChainExplorer(View):
    """Made by `explore_chains`. One thread runs and draws; the buttons only queue requests."""

    stylesheets = (STYLESHEET,)

    def __init__(self, run: ChainRun, notes: Sequence[str]) -> None:
        self.run, settings = run, run.settings
        self._events: Iterator[Stretch] | None = None
        self._is_stale, self._next_turn, self._next_drawing = True, 0.0, 0.0

        self.choices = {
            "leaf": _choice("Leaves", {leaf: leaf for leaf in LEAVES}, settings.leaf),
            "prior": _choice(
                "Prior", {name: make() for name, make in PRIORS.items()}, settings.prior
            ),
            "mix": _choice("Moves", {name: Settings(mix=name).mix for name in MIXES}, settings.mix),
            "tempering": ipywidgets.Checkbox(
                settings.tempering, description="Tempering", indent=False
            ),
        }
        for control in self.choices.values():
            control.observe(lambda _: self.reset(), "value")
        self.full_speed = ipywidgets.Checkbox(description="Full speed", indent=False)
        controls = row(
            button("Run", self.start, "Run to the end"),
            button("Pause", self.pause, "Stop here"),
            button("Step", self.step, "One stretch of moves in each chain"),
            button("Reset", self.reset, "Start again from single leaves"),
            self.full_speed,
            *self.choices.values(),
            FullScreenButton(),
        )
        self._status = ipywidgets.HTML().add_class("sb-run-status")
        self._moves = Slot()
        self.panels = ChainPanels(run, partial(self._submit, self._redraw))
        self.tabs = ipywidgets.Tab([self.panels, self._moves], titles=("Chains", "One move"))
        self.tabs.observe(lambda _: self._background.submit(self._open_tab), "selected_index")
        self._echo = Echo()
        left_out = ipywidgets.HTML(notes_html(notes), _dom_classes=["sb-optional"])
        super().__init__(self._echo, controls, left_out, self.error, self._status, self.tabs)
        self._submit()

    @property
    def stepper(self) -> View | None:
        """The tool in the One move tab, once that has been opened."""
        return self._moves.tool

    def start(self) -> None:
        self._submit(self._start)

    def pause(self) -> None:
        if self._background.is_busy:
            self._background.submit(self._stop)

    def step(self) -> None:
        """Make one stretch of moves in each chain."""
        self._submit(self._step, self._open_tab)

    def reset(self) -> None:
        """Start again, with the settings that the controls show."""
        self._submit(self._reset)

    def _start(self) -> None:
        self._events = self.run.advance()

    def _step(self) -> None:
        self._start()
        self._turn()
        self._stop()

    def _stop(self) -> None:
        self._events = None
        self._redraw()

    def _redraw(self) -> None:
        self._is_stale, self._next_drawing = True, 0.0

    def _reset(self) -> None:
        self._stop()
        chosen = {name: control.value for name, control in self.choices.items()}
        old = self.run
        if chosen["leaf"] != old.settings.leaf:
            # A number that suits one kind of leaf may take hours with another.
            chosen["moves"] = None
        self.run = ChainRun(old.data, replace(old.settings, **chosen), old.seed, old.n_jobs)
        self.tabs.selected_index = 0

    def _turn(self) -> None:
        if not self.run.events:
            self._status.value = f'<span class="sb-busy">{_STARTING}</span>'
        if not list(islice(self._events or (), self.run.settings.chains)):
            self._stop()
        self._is_stale = True

    def _open_tab(self) -> None:
        self._redraw()
        if self.tabs.selected_index == 1:
            self._stop()
            self._moves.show(self.run, self._new_stepper)

    def _new_stepper(self) -> MoveStepper:
        if not self.run.events:
            self._step()
        return MoveStepper(first_move(self.run))

    def _work(self) -> float | None:
        if self._events and (self.full_speed.value or time.monotonic() >= self._next_turn):
            self._next_turn = time.monotonic() + _FRAME_SECONDS
            self._turn()
        page_is_behind = self._events is not None and self._echo.is_awaited
        started = time.monotonic()
        if self._is_stale and started >= self._next_drawing and not page_is_behind:
            self._draw()
            cost = time.monotonic() - started
            hurried = max(cost / _DRAWING_SHARE, _FRAME_SECONDS)
            self._next_drawing = started + (hurried if self.full_speed.value else 2 * cost)
        if not self._events:
            return None
        return 0.0 if self.full_speed.value else max(self._next_turn - time.monotonic(), 0.0)

    def _draw(self) -> None:
        run, self._is_stale = self.run, False
        if self.tabs.selected_index == 0:
            self.panels.show(run, is_moving=self._events is not None)
        state = "Running" if self._events else "Paused" if run.events else "Ready"
        if run.moves_made == run.total_moves and not self._events:
            state = "Finished"
        self._status.value = (
            f"{state}: <b>{run.moves_made:,}</b> of {run.total_moves:,} moves, over all chains"
        )
        self._echo.ping()

    def _fail(self, error: Exception) -> None:
        self._events, self._is_stale = None, False
        self._status.value = "Stopped"
        self._show_error(error)

    def _release(self) -> None:
        self._events = None
        super()._release()
