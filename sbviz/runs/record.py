"""A run's events within a memory budget.

Past the budget the oldest populations go. What stays of them is the line of parents of every
living member and of every generation's best.
"""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from sbviz.arrays import Integers
from sbviz.errors import NotKeptError
from sbviz.gp.events import Generation, Population
from sbviz.gp.front import Front, Model
from sbviz.gp.nodes import NONE
from sbviz.gp.tree import Tree
from sbviz.gp.variations import CONSTANT_GRAFTED

Member = tuple[int, int]
"""A generation's number and an index into its population."""

_OBJECT_BYTES = 1500
"""An upper estimate of the Python objects around one event or one ancestor."""


@dataclass(frozen=True)
class Ancestor:
    """A variation that changed its parent, kept without the population around it."""

    parent: Tree
    mate: Tree | None
    subtree: Tree
    origin: int
    node: int
    parent_index: int
    mate_node: int
    nodes: int
    """The size of the offspring."""
    before: float
    """The parent's training NMSE."""
    after: float
    previous: Member | None
    """The change before this one, or None if the parent is from the first population."""

    @property
    def nbytes(self) -> int:
        trees = self.parent, self.mate, self.subtree
        return _OBJECT_BYTES + sum(tree.nbytes for tree in trees if tree)


class Record:
    def __init__(self, budget_bytes: float) -> None:
        self.events: list[Generation] = []
        self.first_kept = 0
        """The oldest generation whose population is kept."""
        self.ancestors: dict[Member, Ancestor] = {}
        self.last_changes: dict[Member, Member | None] = {}
        """For the members up to `first_kept` that matter, the ancestor that made their tree."""
        self._front, self._front_to = Front(), 0
        self._budget_bytes, self._bytes = budget_bytes, 0
        self._shrink_at = budget_bytes

    def restore(
        self,
        events: list[Generation],
        ancestors: dict[Member, Ancestor],
        last_changes: dict[Member, Member | None],
        front: list[Model],
    ) -> None:
        self.events, self.ancestors, self.last_changes = events, ancestors, last_changes
        self.first_kept = sum(event.population is None for event in events)
        self._front, self._front_to = Front(front), len(events)
        self.count_bytes()

    def append(self, event: Generation) -> None:
        self.events.append(event)
        self._bytes += self._event_bytes(event.number)
        if self._bytes > self._shrink_at:
            self._shrink()
            # A budget too small for what must stay would otherwise be retried every generation.
            self._shrink_at = max(self._budget_bytes, 1.05 * self._bytes)

    def _event_bytes(self, number: int) -> int:
        event = self.events[number]
        is_shared = number > 0 and event.best is self.events[number - 1].best
        population = event.population.nbytes if event.population else 0
        return _OBJECT_BYTES + population + (0 if is_shared else event.best.nbytes)

    def count_bytes(self) -> int:
        self._bytes = sum(map(self._event_bytes, range(len(self.events))))
        self._bytes += sum(ancestor.nbytes for ancestor in self.ancestors.values())
        return self._bytes

    @property
    def front(self) -> Front:
        """The best tree of each size. It is brought up to date only when it is needed."""
        self._update_front()
        return self._front

    def _update_front(self) -> None:
        populations = [event.population for event in self.events[self._front_to :]]
        self._front.update([population for population in populations if population])
        self._front_to = len(self.events)

    def population(self, generation: int) -> Population:
        population = self.events[generation].population
        if population is None:
            raise NotKeptError(
                f"Generation {generation} is no longer kept: the run's memory budget holds "
                f"generations {self.first_kept} to {len(self.events) - 1} and the best model's "
                "ancestry. Raise record_megabytes to keep more."
            )
        return population

    def last_change(self, generation: int, index: int) -> Member | None:
        """The variation that made a member's tree, or None if it is from the first population."""
        while generation > self.first_kept:
            variation = self.population(generation).variations[index]
            if variation["changed"]:
                return generation, index
            generation, index = generation - 1, int(variation["parent"])
        if generation > 0 and (generation, index) not in self.last_changes:
            self.population(self.first_kept - 1)  # raises
        return self.last_changes.get((generation, index))

    def ancestor(self, generation: int, index: int) -> Ancestor:
        """A variation that changed its parent, from the populations if they are still kept."""
        if (generation, index) in self.ancestors:
            return self.ancestors[generation, index]
        parents, population = self.population(generation - 1), self.population(generation)
        variation: Any = population.variations[index]
        node, parent = int(variation["node"]), int(variation["parent"])
        return Ancestor(
            parents.trees[parent],
            None if variation["mate"] == NONE else parents.trees[variation["mate"]],
            Tree.constant(variation["a"])
            if variation["outcome"] == CONSTANT_GRAFTED
            else population.matches[index],
            int(variation["origin"]),
            node,
            parent,
            int(variation["mate_node"]),
            int(population.members["nodes"][index]),
            float(parents.members["train_nmse"][parent]),
            float(population.members["train_nmse"][index]),
            self.last_change(generation - 1, parent),
        )

    def line(self, generation: int, index: int) -> list[tuple[Member, Ancestor]]:
        """The changes that lead to a member, oldest first."""
        line, change = [], self.last_change(generation, index)
        while change is not None:
            line.append((change, self.ancestor(*change)))
            change = line[-1][1].previous
        return line[::-1]

    def _plan_drop(self) -> tuple[int, Integers]:
        """The first generation to keep, and its members that later ones of interest descend from.

        A tenth of the budget goes at a time, as tracing the ancestry reads every generation.
        """
        number, wanted = len(self.events) - 1, self.first_kept
        excess = self._bytes - 0.9 * self._budget_bytes
        while excess > 0 and wanted < number:
            excess -= self.population(wanted).nbytes
            wanted += 1
        latest = self.population(number)
        alive = np.arange(len(latest.members))
        affordable = latest.nbytes / (_OBJECT_BYTES + 2 * self.events[number].best.nbytes)
        # The lines of the last few generations have not merged yet, and would outweigh them.
        while number > self.first_kept and (number > wanted or len(alive) > max(affordable, 2)):
            parents = self.population(number).variations["parent"]
            number -= 1
            alive = np.union1d(parents[alive], self.events[number].best_index)
        return number, alive

    def _shrink(self) -> None:
        self._update_front()
        keep_from, alive = self._plan_drop()
        needed = [(keep_from, int(index)) for index in alive]
        needed += [(event.number, event.best_index) for event in self.events[:keep_from]]
        last_changes = {member: self.last_change(*member) for member in needed}
        ancestors: dict[Member, Ancestor] = {}
        for start in last_changes.values():
            change = start
            while change is not None and change not in ancestors:
                ancestors[change] = self.ancestor(*change)
                change = ancestors[change].previous
        for number in range(self.first_kept, keep_from):
            self.events[number] = replace(self.events[number], population=None)
        self.first_kept, self.ancestors, self.last_changes = keep_from, ancestors, last_changes
        self.count_bytes()
