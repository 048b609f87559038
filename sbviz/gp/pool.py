"""Memory for a population: it grows on demand, and is handed back as nodes die."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from sbviz.arrays import Floats, Integers, Records
from sbviz.compiling import kernel
from sbviz.gp.evaluation import on_numbers
from sbviz.gp.forest import Forest
from sbviz.gp.lanes import LANES, aligned_empty
from sbviz.gp.nodes import (
    AFFINE,
    FIXED,
    NODE,
    NONE,
    VARYING,
    make_tree,
    new_table,
    number_reachable,
    renumber,
    unwrap,
)
from sbviz.gp.outputs import COMPUTE, FACTS, MEASURE, SCORE, UNKNOWN, Store
from sbviz.gp.tree import INPUT, Tree
from sbviz.memory import available_bytes, require_memory

LESS_MEMORY = "Lower population_size or max_nodes, or use algorithm='auto' with fewer search_rows."


class Rows:
    """Rows of an array that are lent out and returned, the last returned being lent first."""

    def __init__(self, rows: Any, reserved: int, limit: int) -> None:
        self.array, self._used, self._limit = rows, reserved, limit
        self._returned = np.empty(0, np.int64)

    def lend(self, count: int) -> Integers:
        """So many rows, or as many as the limit allows."""
        kept = max(len(self._returned) - count, 0)
        reused, self._returned = self._returned[kept:], self._returned[:kept]
        start = self._used
        self._used = max(start, min(start + count - len(reused), self._limit))
        if self._used > len(self.array):
            row_bytes = self.array[0].nbytes
            require_memory(self._used * row_bytes, "The population's next step", LESS_MEMORY)
            # Pages cost nothing until they are written, so room to spare is cheaper than copies.
            spare = min(3 * self._used, available_bytes() // (8 * row_bytes))
            shape = min(self._used + spare, self._limit), self.array.shape[1]
            old, self.array = self.array, aligned_empty(shape, self.array.dtype.type)
            self.array[:start] = old[:start]
        return np.concatenate([reused, np.arange(start, self._used)])

    def take_back(self, rows: Integers) -> None:
        self._returned = np.concatenate([self._returned, rows])


@kernel
def _move_facts(
    nodes: Records, facts: Records, numbers: Integers, known: int, freed: Integers, lanes: Floats
) -> tuple[int, int]:
    """Renumber the first `known` facts and start the others. List the rows that dead nodes held."""
    rows = code_rows = 0
    for old, new in enumerate(numbers):
        if new == NONE and old < known:
            freed[0, rows], freed[1, code_rows] = facts[old]["row"], facts[old]["code_row"]
            rows += facts[old]["row"] != NONE and nodes[old]["op"] != INPUT
            code_rows += facts[old]["code_row"] != NONE
        elif new != NONE and old < known:
            facts[new] = facts[old]
            facts[new]["chores"] = 0
        elif new != NONE:
            node, fresh = nodes[old], facts[new]
            fresh["row"] = int(node["value"]) if node["op"] == INPUT else NONE
            fresh["code_row"], fresh["state"], fresh["error"] = NONE, UNKNOWN, np.nan
            fresh["chores"] = 0
            if node["kind"] == FIXED and node["op"] >= 0:
                left, right = nodes[node["left"]]["value"], nodes[node["right"]]["value"]
                node["value"] = on_numbers(node["op"], left, right, lanes)
    return rows, code_rows


@kernel
def _list_needs(
    nodes: Records,
    facts: Records,
    cached_from: int,
    cached_to: int,
    measured_to: int,
    max_height: int,
    library_height: int,
    library_nodes: int,
    least_kind: int,
    needs: Integers,
) -> tuple[int, int]:
    """List the nodes that lack a row of the cache, and those that lack a code."""
    rows = code_rows = 0
    for number in range(len(nodes)):
        node, known = nodes[number], facts[number]
        needs[1, code_rows] = number
        # Scaling nodes need no row, unless they lie below as many more as a view can stand for.
        base = unwrap(nodes, number)[0] if known["row"] == NONE else number
        needs[0, rows] = base
        is_read = node["kind"] != FIXED and nodes[base]["height"] < max_height  # by a parent
        if facts[base]["row"] == NONE and is_read and cached_from <= base < cached_to:
            rows += not facts[base]["chores"] & COMPUTE
            facts[base]["chores"] |= COMPUTE
        fits = (
            (node["height"] <= library_height)
            & (node["size"] <= library_nodes)
            & (node["kind"] >= least_kind)
        )
        code_rows += fits & (known["code_row"] == NONE) & (number < measured_to)
    return rows, code_rows


@kernel
def _assign_chores(
    facts: Records, needs: Integers, rows: Integers, code_rows: Integers, members: Integers
) -> int:
    """Hand out the rows. Then list the nodes that have chores, in `needs[0]`."""
    for at in range(len(rows)):
        facts[needs[0, at]]["row"] = rows[at]
    for at in range(len(code_rows)):
        facts[needs[1, at]]["code_row"] = code_rows[at]
        facts[needs[1, at]]["chores"] |= MEASURE
    for member in members:
        if np.isnan(facts[member]["error"]):
            facts[member]["chores"] |= SCORE
    count = 0
    for number in range(len(facts)):
        needs[0, count] = number
        if facts[number]["row"] == NONE:  # the cache is full
            facts[number]["chores"] &= ~COMPUTE
        count += facts[number]["chores"] != 0
    return count


class Pool:
    """Live nodes with their outputs and codes. The first `pinned` never die and are not cached."""

    def __init__(self, inputs: Floats, cache_bytes: int, caches_late: bool = False) -> None:
        """`inputs` has a padded row per input.

        With `caches_late`, a node gets its row only once it has outlived a `keep`. Most never do.
        """
        self._caches_late = caches_late
        self.nodes, self.facts, self.table = np.empty(0, NODE), np.empty(0, FACTS), new_table(0)
        self.pinned = self._known = self._survivors = 0
        self._cache = Rows(inputs, len(inputs), len(inputs) + cache_bytes // inputs[0].nbytes)
        self._codes = Rows(aligned_empty((1, inputs.shape[1]), np.int16), 0, 2**31)

    def __len__(self) -> int:
        return int(self.table[-1])

    @property
    def store(self) -> Store:
        return Store(self.nodes, self.facts, self._cache.array, self._codes.array)

    def make_room(self, more: int) -> None:
        """Kernels do not check for room, so this comes before any that makes nodes."""
        count = len(self)
        if count + more > len(self.nodes):
            capacity = (count + more) * 5 // 4
            nodes, facts = np.empty(capacity, NODE), np.empty(capacity, FACTS)
            nodes[:count], facts[: self._known] = self.nodes[:count], self.facts[: self._known]
            self.nodes, self.facts, self.table = nodes, facts, new_table(capacity)
            renumber(self.nodes, self.table, np.arange(count))

    def add_trees(self, trees: Iterable[Tree]) -> Integers:
        roots = []
        for tree in trees:
            self.make_room(len(tree))
            arrays = tree.ops.copy(), tree.values.copy(), np.empty(len(tree), np.int64)
            roots.append(make_tree(self.nodes, self.table, *arrays))
        return np.array(roots, np.int64)

    def add_forest(self, forest: Forest) -> Integers:
        self.make_room(len(forest.nodes))
        return forest.restore(self.nodes, self.table)

    def forest(self, roots: Integers) -> Forest:
        return Forest.of(self.nodes[: len(self)], roots)

    def keep(self, roots: Integers) -> Integers:
        """Forget the nodes that no root reaches, and return the roots' new numbers."""
        numbers, freed = np.empty(len(self), np.int64), np.empty((2, len(self) + 1), np.int64)
        count = number_reachable(self.nodes, roots, self.pinned, numbers)
        rows, code_rows = _move_facts(
            self.nodes, self.facts, numbers, self._known, freed, np.empty((2, LANES))
        )
        renumber(self.nodes, self.table, numbers)
        self._cache.take_back(freed[0, :rows])
        self._codes.take_back(freed[1, :code_rows])
        self._survivors = int(numbers[: self._known].max(initial=NONE)) + 1
        self._known = count
        return numbers[roots]

    def introduce(self) -> None:
        """Let the outputs of the newest nodes be read, though they are not cached."""
        numbers, unused = np.arange(len(self)), np.empty((2, 1), np.int64)
        _move_facts(self.nodes, self.facts, numbers, self._known, unused, np.empty((2, LANES)))
        self._known = len(self)

    def assign_chores(
        self,
        members: Integers,
        max_height: int,
        library_height: int,
        library_nodes: int,
        with_affine: bool,
    ) -> Integers:
        """After `keep`, list the nodes that need an output, a code or an error.

        If any are pinned, only those get codes.
        """
        nodes, facts = self.nodes[: len(self)], self.facts[: len(self)]
        needs = np.empty((2, len(self) + 1), np.int64)
        cached = self.pinned, self._survivors if self._caches_late else len(self)
        limits = *cached, self.pinned or len(self), max_height, library_height, library_nodes
        rows, codes = _list_needs(nodes, facts, *limits, AFFINE if with_affine else VARYING, needs)
        count = _assign_chores(
            facts, needs, self._cache.lend(rows), self._codes.lend(codes), members
        )
        return needs[0, :count]
