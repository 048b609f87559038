"""A run: its rows, its settings, and everything that has happened so far."""

import math
import threading
import time
from collections.abc import Iterable, Iterator, Mapping
from contextlib import closing
from typing import Any

import pandas as pd
from numpy.typing import NDArray

from sbviz.budget import Budget, thread_count
from sbviz.checks import positive_number, whole_number
from sbviz.errors import InputError
from sbviz.formula import Formula
from sbviz.gp.events import Generation
from sbviz.gp.evolution import evolve
from sbviz.gp.nodes import NONE
from sbviz.gp.pool import LESS_MEMORY
from sbviz.gp.replay import Case
from sbviz.gp.scouting import scout
from sbviz.gp.settings import Settings
from sbviz.gp.variations import ELITISM, ORIGINS
from sbviz.runs import frames, packing
from sbviz.runs.models import Models, finish, finishing_seconds, warm_up, with_root_scaling
from sbviz.runs.record import Member, Record
from sbviz.runs.variation import Place, Variation, as_tree
from sbviz.runs.workspace import Workspace
from sbviz.tables import Data

RECORD_MEGABYTES = 256
SCOUTING_SHARE = 0.3
"""Of a budget in seconds."""


class Run:
    """Nothing happens until `advance` is iterated. Another thread may read the run meanwhile."""

    def __init__(
        self,
        data: Data,
        settings: Settings,
        seed: int = 0,
        n_jobs: int | None = 1,
        record_megabytes: float = RECORD_MEGABYTES,
        seed_formulas: Iterable[Formula | str] = (),
    ) -> None:
        self.data, self.settings, self.n_jobs = data, settings, n_jobs
        self.seed = whole_number("seed", seed, 0, 2**63 - 1)
        self.record_megabytes = positive_number("record_megabytes", record_megabytes)
        thread_count(n_jobs)
        if isinstance(seed_formulas, str | Formula):
            seed_formulas = [seed_formulas]
        self.seed_trees = tuple(as_tree(formula, data.names) for formula in seed_formulas)
        if len(self.seed_trees) > settings.population_size:
            raise InputError("There are more seed_formulas than population_size.")
        for tree in self.seed_trees:
            settings.check_fits(tree)
        self.workspace = Workspace(data, settings, self.seed)
        settings.check_rows(len(self.workspace.search.y))
        self._models: tuple[int, Models] | None = None
        self._record = Record(self.record_megabytes * 1e6)
        self._lock = threading.RLock()

    def __repr__(self) -> str:
        state = "not started"
        if self.events:
            last = self.events[-1]
            state = f"generation {last.number}, training NMSE {last.train_nmse:.4g}"
        return f"Run({self.settings.algorithm!r}, seed {self.seed}, {state})"

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "_lock"}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state, _lock=threading.RLock())

    def advance(
        self, generations: int | None = None, max_seconds: float | None = None
    ) -> Iterator[Generation]:
        """Yield the events of so many more generations, or of so much more wall time.

        The first population comes on top of that. To pause, stop iterating; a later call goes on as
        if nothing had happened, also after an interrupt.
        """
        if generations is None and max_seconds is None:
            generations = self.settings.generations
        return self._advance(Budget(generations, max_seconds))

    def _advance(self, budget: Budget) -> Iterator[Generation]:
        warm_up(self.settings)
        after = self.events[-1] if self.events else None
        start, started, pace = after.number if after else 0, time.perf_counter(), 0.0
        seed_trees = self.seed_trees
        if after is None and self.settings.scouts:
            seconds = SCOUTING_SHARE * (budget.max_seconds or math.inf)
            seed_trees += tuple(scout(self.workspace.search, self.settings, self.seed, seconds))
        events = evolve(
            self.workspace.search,
            self.settings,
            self.seed,
            held_out=self.workspace.test or self.workspace.validation,
            threads=thread_count(self.n_jobs),
            seed_trees=seed_trees[: self.settings.population_size],
            after=after,
            seconds_before=time.perf_counter() - started,
        )
        with closing(events):
            while after is None or budget.allows_another(
                after.number - start,
                time.perf_counter() - started,
                pace + finishing_seconds(self.workspace, self.settings, pace),
            ):
                try:
                    event = next(events)
                except MemoryError:
                    raise InputError(f"The run has run out of memory. {LESS_MEMORY}") from None
                with self._lock:
                    # Another iterator may have got here first, with the same event.
                    if event.number == len(self.events):
                        self._record.append(event)
                if after:  # the first population also pays for memory, so it sets no pace
                    latest = event.seconds - after.seconds
                    # Smoothed, since a large table's finish is judged to take many times as long.
                    pace = (latest + 2 * (pace or latest)) / 3
                after = event
                yield event

    @property
    def events(self) -> list[Generation]:
        """One for each generation so far. Do not change the list."""
        return self._record.events

    @property
    def first_kept(self) -> int:
        """The oldest generation whose members the memory budget still holds."""
        return self._record.first_kept

    @property
    def history(self) -> pd.DataFrame:
        """A row per generation."""
        return frames.history(list(self.events))

    def _event(self, generation: int | None) -> Generation:
        """A generation's event. With None, the latest of those with the least training error."""
        events = list(self.events)
        if not events:
            raise InputError("The run has not started: iterate over run.advance() first.")
        if generation is None:
            return min(reversed(events), key=lambda event: event.train_nmse)
        return events[whole_number("generation", generation, -len(events), len(events) - 1)]

    def _finished(self) -> Models:
        self._event(None)
        with self._lock:
            count, front = len(self.events), self._record.front.models
        if self._models is None or self._models[0] != count:
            self._models = count, finish(front, self.workspace, self.settings)
        return self._models[1]

    def best(self, generation: int | None = None) -> Formula:
        """The run's model, or the best member of one generation, with the root's scaling."""
        if generation is None and self.settings.is_weighted:
            return self._finished().chosen
        event = self._event(generation)
        tree = with_root_scaling(event.best, event.a, event.b, self.settings)
        return Formula(self.workspace.in_users_units(tree), self.data.names)

    @property
    def front(self) -> pd.DataFrame:
        """By size, each model that no smaller one matches on the training rows."""
        return self._finished().front.copy()

    @property
    def n_nodes(self) -> int:
        """The size of `best()`, in which a standardised input counts as one node."""
        return self._finished().nodes if self.settings.is_weighted else self.best().n_nodes

    @property
    def held_out_rows(self) -> str | None:
        """What the held-out errors are measured on: "test" rows, "validation" rows, or none."""
        return (
            "test" if self.workspace.test else "validation" if self.workspace.validation else None
        )

    def members(self, generation: int) -> pd.DataFrame:
        """A row for each member of a generation: its error, its size and how it was made."""
        with self._lock:
            return frames.members(self._record.population(self._event(generation).number))

    def variation(self, generation: int, index: int) -> Variation:
        """Do again the variation that made a member, whatever its outcome.

        The elite is a plain copy, so for it this is the variation that made the tree.
        """
        generation = self._event(generation).number
        index = whole_number("index", index, 0, self.settings.population_size - 1)
        with self._lock:
            if (generation, index) in self._record.ancestors:
                return self._change((generation, index))
            recorded = self._record.population(generation).variations[index]
            if generation == 0 or recorded["origin"] == ELITISM:
                if change := self._record.last_change(generation, index):
                    return self._change(change)
                raise InputError(
                    f"Member {index} of generation {generation} is a random tree of the first "
                    "population, so no variation made it."
                )
            parents = self._record.population(generation - 1).trees
            matches = self._record.population(generation).matches
        _, _, parent, mate, node, mate_node, origin, *_ = recorded.item()
        is_random = ORIGINS[origin] in ("crossover", "mutation", "wrap")
        case = Case(
            self.workspace.search,
            self.settings,
            ORIGINS[origin],
            parents[parent],
            node,
            None if mate == NONE else parents[mate],
            matches[index] if is_random else None,
            parents,
        )
        place = Place(generation, index, parent, mate_node)
        return Variation(
            case, self.workspace.names, self.data.target, place, known_match=case.subtree
        )

    def _change(self, member: Member) -> Variation:
        with self._lock:
            change = self._record.ancestor(*member)
            parents = self.events[member[0] - 1].population
        case = Case(
            self.workspace.search,
            self.settings,
            ORIGINS[change.origin],
            change.parent,
            change.node,
            change.mate,
            change.subtree,
            parents.trees if parents else None,
        )
        place = Place(*member, change.parent_index, change.mate_node, parents is not None)
        return Variation(
            case, self.workspace.names, self.data.target, place, known_match=change.subtree
        )

    def last_change(self, generation: int | None = None) -> Variation | None:
        """The variation that made a generation's best tree, or None if it is an initial one."""
        event = self._event(generation)
        with self._lock:
            member = self._record.last_change(event.number, event.best_index)
            return member and self._change(member)

    def ancestry(self, generation: int | None = None) -> pd.DataFrame:
        """The variations that built the best model, oldest first. `variation` opens each."""
        event = self._event(generation)
        with self._lock:
            return frames.ancestry(self._record.line(event.number, event.best_index))

    def to_arrays(self) -> tuple[dict[str, Any], dict[str, NDArray[Any]]]:
        """The whole run as a description that JSON can hold, and arrays of plain numbers."""
        with self._lock:
            arrays = packing.pack(self.data, self._record, self.seed_trees)
        return packing.describe(self.data, self.settings, self.seed, self.record_megabytes), arrays

    @classmethod
    def from_arrays(
        cls, description: Mapping[str, Any], arrays: Mapping[str, NDArray[Any]]
    ) -> "Run":
        """The reverse of `to_arrays`. Arrays that do not fit together raise `InputError`."""
        data, settings = (
            packing.unpack_data(description, arrays),
            Settings(**description["settings"]),
        )
        seeds = [
            Formula(tree, data.names)
            for tree in packing.unpack_trees(arrays, "seeds", len(data.names))
        ]
        run = cls(data, settings, description["seed"], 1, description["record_megabytes"], seeds)
        packing.unpack_record(arrays, len(run.workspace.names), settings, run._record)
        return run
