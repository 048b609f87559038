"""The explorer's widget: controls above, tabs below."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any

import ipywidgets

from sbviz.errors import InputError, NotKeptError
from sbviz.figures.population import population_figure
from sbviz.figures.text import html_text
from sbviz.runs import Run
from sbviz.widgets.echo import Echo
from sbviz.widgets.explorer.controls import Controls, Recipe
from sbviz.widgets.explorer.data_picker import DataPicker
from sbviz.widgets.explorer.overview import Overview
from sbviz.widgets.explorer.session import Session
from sbviz.widgets.fitting import FullScreenButton
from sbviz.widgets.inspector import inspect
from sbviz.widgets.parts import Panel, Slot, button, row
from sbviz.widgets.plot import PlotView
from sbviz.widgets.sources import Source, UserFile
from sbviz.widgets.stepper import Stepper, step_through
from sbviz.widgets.view import View

_PACES = (None, 10.0, 4.0, 1.0)
_TABS = ("Overview", "Population", "Step through", "Inspect")
_OVERVIEW, _POPULATION, _STEPPER, _INSPECTOR = range(len(_TABS))


class Explorer(View):
    """The live dashboard. Its methods do what its buttons do, and return at once."""

    stylesheets = (Path(__file__).with_name("explorer.css"),)

    def __init__(
        self,
        recipe: Recipe,
        run: Run,
        choices: Sequence[Source | UserFile],
        overrides: Mapping[str, Any],
        *,
        test_share: float,
        pace: float | None,
    ) -> None:
        self.data = DataPicker(choices, test_share, self._background.submit, self._follow_file)
        self.controls = controls = Controls(recipe, self.data, overrides)
        self._session = session = Session(self, recipe, run)
        session.pace = pace

        self._status = ipywidgets.HTML().add_class("sb-run-status")
        self._echo = Echo()
        self._run_button = button("Run", self.start, "Run to the end of the budget")
        self._pace = ipywidgets.Dropdown(
            options={
                f"{option:g} a second" if option else "Full speed": option
                for option in (*_PACES, pace)
            },
            tooltip="Generations a second",
        )
        self._pace.index = list(self._pace.options.values()).index(pace)
        self._slider = ipywidgets.IntSlider(description="Generation", max=0)
        transport = row(
            self._run_button,
            button("Pause", self.pause, "Stop at this generation"),
            button("Step", self.step, "Step one generation"),
            button("Reset", self.reset, "Start again; this run stays as an overlay"),
            button("Replay", self.replay, "Watch the run so far again, slowly"),
            self._pace,
            self._slider,
            FullScreenButton(),
        )

        self.overview = Overview(self.open_variation, partial(self._submit, session.clear_earlier))
        self.population = PlotView(height="auto", on_click=lambda c: self._open_member(c.custom))
        self._population_panel = Panel("population", self.population)
        self.stepper, self.inspector = Slot(), Slot()
        self._member: tuple[int, int] | None = None
        self.tabs = ipywidgets.Tab(
            [self.overview, self._population_panel, self.stepper, self.inspector], titles=_TABS
        )
        super().__init__(
            self._echo, controls, self.data, transport, self.error, self._status, self.tabs
        )
        self.add_class("sb-explorer")

        self._on_user_change(self._slider, "value", session.go_to)
        self._on_user_change(self._pace, "value", session.set_pace)
        self._on_user_change(self.overview.by, "value", lambda _: session.redraw())
        self._on_user_change(self.tabs, "selected_index", self._change_tab)
        controls.on_change(lambda: self._submit(self.show_status))
        self.show_starting()
        self._submit(self.data.follow_menu)
        if session.latest < 0:
            self.reset()
        else:
            self._submit(session.redraw)

    def __repr__(self) -> str:
        return f"Explorer({self.run!r})"

    @property
    def run(self) -> Run:
        """The current run."""
        return self._session.run

    @property
    def generation(self) -> int:
        """The generation on show."""
        return self._session.generation

    def start(self) -> None:
        """Run on from the generation on show. Changed settings start a new run."""
        self._leave_tools()
        self._with_recipe(self._session.play)

    def pause(self) -> None:
        """Stop at the generation on show."""
        if self._background.is_busy:
            self._background.submit(self._session.pause)

    def step(self) -> None:
        """Go one generation further."""
        self._with_recipe(self._session.step)

    def reset(self) -> None:
        """Start a new run, and keep this one's curves as an overlay."""
        self._with_recipe(self._session.reset)

    def replay(self) -> None:
        """Watch the run so far again, slowly."""
        self._leave_tools()
        self._submit(self._session.replay)

    def go_to(self, generation: int) -> None:
        """Pause, and show a generation."""
        self._submit(partial(self._session.go_to, max(generation, 0)))

    def open_variation(self, generation: int, index: int | None = None) -> None:
        """Step through the variation that made a member, by default the generation's best."""

        def show() -> None:
            self._session.go_to(generation)
            self._member = None if index is None else (generation, index)
            self.tabs.selected_index = _STEPPER

        self._submit(show)

    def _work(self) -> float | None:
        return self._session.work()

    def _fail(self, error: Exception) -> None:
        self._session.halt()
        self._show_error(error)
        self.show_status()

    def _release(self) -> None:
        self._session.pause()
        super()._release()

    def _on_user_change(
        self, widget: ipywidgets.Widget, trait: str, action: Callable[..., object]
    ) -> None:
        def changed(change: dict[str, object]) -> None:
            if not self._background.is_calling():
                self._submit(partial(action, change["new"]))

        widget.observe(changed, trait)

    def _with_recipe(self, action: Callable[[Recipe], None]) -> None:
        # The fields are read on the thread, after any file that it is still reading.
        self._submit(lambda: action(self.controls.recipe()))

    def _follow_file(self) -> None:
        """Show a file at once, unless that would end a run that has begun."""
        self._show_error(None)
        if self._session.latest <= 0 and not self._session.is_moving:
            self._session.reset(self.controls.recipe())
        self.show_status()

    def _leave_tools(self) -> None:
        """The stepper and the inspector are for a run that stands still."""
        if self.tabs.selected_index in (_STEPPER, _INSPECTOR):
            self.tabs.selected_index = _OVERVIEW

    def _open_member(self, index: int) -> None:
        self.open_variation(self.generation, index)

    def _change_tab(self, tab: int) -> None:
        self._member = None
        if tab in (_STEPPER, _INSPECTOR):
            self._session.pause()
        self._session.redraw()

    def is_behind(self) -> bool:
        return self._echo.is_awaited

    def show_starting(self) -> None:
        self._status.value = (
            '<span class="sb-busy">Getting ready. The very first time, the '
            "engine is compiled, which can take a minute.</span>"
        )

    def show_generation(self, run: Run) -> None:
        session, tab = self._session, self.tabs.selected_index
        if not self._background.has_requests:
            # Sent together, the value may be applied first, and the page cuts it to the old end.
            self._slider.max = session.end
            self._slider.value = session.generation
            self._pace.index = list(self._pace.options.values()).index(session.pace)
        if tab == _OVERVIEW:
            self.overview.show(run, session.generation, session.earlier)
        elif tab == _POPULATION:
            self._show_population(run, session.generation)
        self.show_status()
        self._echo.ping()

    def show_details(self, run: Run) -> None:
        tab, generation = self.tabs.selected_index, self.generation
        if tab == _OVERVIEW:
            self.overview.show_expression(run, generation)
        elif tab == _STEPPER:
            member = self._member if self._member and self._member[0] == generation else None
            self.stepper.show((run, generation, member), partial(self._step_through, run, member))
        elif tab == _INSPECTOR:
            # At the end of its run, auto's model is the one it chooses, not its best member.
            is_chosen = run.settings.is_weighted and generation == self._session.latest
            formula = run.best(None if is_chosen else generation)
            self.inspector.show((run, generation), lambda: inspect(run, formula=formula))

    def _step_through(self, run: Run, member: tuple[int, int] | None) -> Stepper:
        variation = run.variation(*member) if member else run.last_change(self.generation)
        if variation is None:
            raise InputError("This tree is a random one of generation 0, so no variation made it.")
        if isinstance(tool := self.stepper.tool, Stepper):  # quicker than a new one
            tool.show(variation, run=run)
            return tool
        return step_through(variation, run=run)

    def _show_population(self, run: Run, generation: int) -> None:
        title = f"Generation {generation}"
        try:
            self.population.show(population_figure(run, generation))
        except NotKeptError as error:
            self.population.show(None)
            self._population_panel.describe(title, html_text(error))
        else:
            hint = "Click a member to step through the variation that made it."
            self._population_panel.describe(title, hint if generation else "Random trees.")

    def show_status(self) -> None:
        session = self._session
        is_changed = not self.controls.describe_the_run_of(session.recipe)
        self._run_button.button_style = "primary" if is_changed or not session.is_moving else ""
        data = session.run.data
        if is_changed:
            state = "Press Run to use the changes"
        elif session.is_moving:
            state = "Running"
        elif session.generation >= session.recipe.settings.generations:
            state = "Finished"
        else:
            state = (
                "Paused" if session.latest > 0 else "Ready" if session.run.events else "Not started"
            )
        searched = len(session.run.workspace.search.y)
        kept = f" ({searched:,} searched on)" * (searched < len(data.y_train))
        self._status.value = (
            f"<b>{state}</b> · showing {html_text(session.recipe.settings.algorithm)} · "
            f"{len(data.y_train):,} training{kept} and {len(data.y_test):,} test rows"
        )
