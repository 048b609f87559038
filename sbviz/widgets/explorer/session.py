"""What the explorer is doing: its run, the generation on show, and when to move or draw."""

import math
import time
from collections import deque
from collections.abc import Callable, Iterator
from functools import cache
from typing import Protocol

from sbviz.figures.convergence import Curves
from sbviz.gp.events import Generation
from sbviz.runs import Run, vary
from sbviz.widgets.explorer.controls import Recipe

_REPLAY_PACE = 4.0
_SHARE_AT_FULL_SPEED, _SHARE_AT_A_PACE = 0.04, 0.1
_MOST_OVERLAYS = 5
_SETTLING_SECONDS = 0.15


@cache
def _compile_reopening(is_weighted: bool) -> None:
    """While the starting message is up, and not as a freeze at generation 1."""
    vary(
        "x0*x0",
        [[1], [2], [3]],
        [1, 2, 4],
        node=1,
        algorithm="auto" if is_weighted else "rdo+ls+xls",
    )


class Screen(Protocol):
    """What a session draws on."""

    def is_behind(self) -> bool: ...
    def show_starting(self) -> None: ...
    def show_status(self) -> None: ...
    def show_generation(self, run: Run) -> None: ...
    def show_details(self, run: Run) -> None:
        """Draw what is too slow to draw at every generation."""


class _Chore:
    """Drawing that a moving run must wait for, so it gets only a share of the time."""

    def __init__(self, draw: Callable[[Run], None], usual_cost: float) -> None:
        self._draw, self._cost = draw, usual_cost
        self.is_stale = False
        self.since = time.monotonic()

    def due(self, share: float) -> float:
        return self.since + self._cost / share

    def do(self, run: Run) -> None:
        self.is_stale, started = False, time.monotonic()
        self._draw(run)
        self.since = time.monotonic()
        self._cost = (self._cost + self.since - started) / 2


class Session:
    """Only the explorer's thread calls its methods."""

    def __init__(self, screen: Screen, recipe: Recipe, run: Run) -> None:
        self.recipe, self.run = recipe, run
        self.generation = self.latest
        self.goal = self.generation
        """The generation at which moving stops."""
        self.pace: float | None = None
        """Generations a second, or None for full speed."""
        self.earlier: list[Curves] = []
        self._screen, self._first = screen, recipe
        self._events: Iterator[Generation] | None = None
        self._next_move = self._settled = 0.0
        self._farthest_goal = 0
        self._views = _Chore(screen.show_generation, usual_cost=0.015)
        self._details = _Chore(screen.show_details, usual_cost=0.15)

    @property
    def is_moving(self) -> bool:
        return self.generation < self.goal

    @property
    def latest(self) -> int:
        return len(self.run.events) - 1

    @property
    def end(self) -> int:
        """The last generation that there is, or that Run has been heading for."""
        return max(self.latest, self.recipe.settings.generations, self._farthest_goal)

    def reset(self, recipe: Recipe) -> None:
        """Start a run at its first population. The last one stays as an overlay."""
        self.pause()
        self._screen.show_starting()
        is_unused = self.latest < 0 and recipe == self.recipe
        run = self.run if is_unused else recipe.new_run()
        deque(run.advance(generations=0), maxlen=0)
        _compile_reopening(run.settings.is_weighted)
        if recipe.source != self.recipe.source:
            self.earlier = []
        elif self.latest > 0:
            name = self.recipe.name(beside=self._first)
            kept = [curves for curves in self.earlier if curves.name != name]
            self.earlier = [*kept, Curves.of(self.run, name)][-_MOST_OVERLAYS:]
        self.recipe, self.run, self._farthest_goal = recipe, run, 0
        self.go_to(0)

    def play(self, recipe: Recipe) -> None:
        """Move on to the end of the budget, or if that is behind, through another budget."""
        self._adopt(recipe)
        self._move_to(self.end + recipe.settings.generations * (self.generation == self.end))

    def step(self, recipe: Recipe) -> None:
        self._adopt(recipe)
        self._move_to(self.generation + 1)

    def replay(self) -> None:
        """Go through the generations so far again, slowly."""
        self.go_to(0)
        self.pace = self.pace or _REPLAY_PACE
        self._move_to(self.latest)
        self._next_move = time.monotonic() + 1 / self.pace

    def pause(self) -> None:
        self.go_to(self.generation)

    def go_to(self, generation: int) -> None:
        # Dropping the iterator frees the engine's memory and threads.
        self._events = None
        self.generation = self.goal = min(generation, self.latest)
        self._settled = time.monotonic() + _SETTLING_SECONDS
        self.redraw()

    def set_pace(self, pace: float | None) -> None:
        self.pace, self._next_move = pace, 0.0

    def clear_earlier(self) -> None:
        self.earlier = []
        self.redraw()

    def redraw(self) -> None:
        self._views.is_stale = self._details.is_stale = self.latest >= 0

    def _adopt(self, recipe: Recipe) -> None:
        if self.latest < 0 or not recipe.gives_same_run(self.recipe):
            self.reset(recipe)
        if recipe != self.recipe:
            self.recipe, self._farthest_goal = recipe, 0

    def _move_to(self, goal: int) -> None:
        self._events, self.goal, self._next_move = None, goal, 0.0
        self._farthest_goal = max(self._farthest_goal, goal)
        self._views.since = self._details.since = time.monotonic()
        self._screen.show_status()
        self.redraw()

    def work(self) -> float | None:
        """Draw or move once. Returns the seconds until there is more to do, if there is."""
        now = time.monotonic()
        due: dict[_Chore, float]
        if not self.is_moving:
            due = {self._views: 0.0, self._details: self._settled}
        elif self._screen.is_behind():
            due = {}
        elif self.pace is None:
            due = {each: each.due(_SHARE_AT_FULL_SPEED) for each in (self._views, self._details)}
        else:
            # A slow pace leaves time to draw every generation; a very slow one, to typeset it.
            typeset = 0.0 if self.pace <= 1 else self._details.due(_SHARE_AT_A_PACE)
            due = {self._views: 0.0, self._details: typeset}
        waiting = {chore: at for chore, at in due.items() if chore.is_stale}
        if ready := [chore for chore, at in waiting.items() if at <= now]:
            # They take turns: a slow page is behind again as soon as the views are drawn.
            min(ready, key=lambda chore: chore.since if self.is_moving else 0.0).do(self.run)
            return 0.0
        if self.is_moving and self._next_move <= now:
            self._next_move = now + 1 / self.pace if self.pace else 0.0
            self._move()
            return 0.0
        soonest = min([*waiting.values(), self._next_move if self.is_moving else math.inf])
        return None if soonest == math.inf else soonest - now

    def _move(self) -> None:
        if self.generation < self.latest:
            self.generation = self.generation + 1 if self.pace else min(self.goal, self.latest)
        else:
            self._events = self._events or self.run.advance(self.goal - self.generation)
            self.generation = next(self._events).number
        if not self.is_moving:
            self._events = None
        self.redraw()

    def halt(self) -> None:
        """Pause after an error. Drawing again could fail again, for ever."""
        self.pause()
        self._views.is_stale = self._details.is_stale = False
