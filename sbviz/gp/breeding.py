"""The random choices of a generation, and the grafts that end it."""

from typing import Any, NamedTuple

import numpy as np

from sbviz.arrays import Floats, Integers, Records
from sbviz.compiling import kernel, step
from sbviz.gp.nodes import NONE, PLUS, TIMES, descend, make, make_constant, make_scaled, replace
from sbviz.gp.outputs import Scratch
from sbviz.gp.random_trees import random_tree
from sbviz.gp.scaling import SCALED, SHIFTED
from sbviz.gp.tree import ARITY
from sbviz.gp.variations import (
    ADD_FACTOR,
    ADD_TERM,
    AGX,
    CONSTANT_GRAFTED,
    CROSSED,
    CROSSOVER,
    ELITE,
    ELITISM,
    GRAFTED,
    MUTATED,
    MUTATION,
    TOO_LARGE,
    VARIATION,
    Grammar,
    Rules,
)
from sbviz.streams import Stream, below, open_stream, uniform


class Brood(NamedTuple):
    """A generation in the making, with an entry per offspring."""

    variations: Records
    depths: Integers
    replaced_sizes: Integers
    subtrees: Integers
    """The node to be grafted, before any scaling, or `NONE`."""

    @staticmethod
    def allocate(size: int) -> "Brood":
        return Brood(
            np.zeros(size, VARIATION),
            np.zeros(size, np.int64),
            np.zeros(size, np.int64),
            np.full(size, NONE),
        )


class Walk(NamedTuple):
    """One thread's room to walk down a tree."""

    path: Integers
    sides: Integers
    level: Integers
    """Two rows: the nodes of the levels walked so far, and their prefix positions."""

    @staticmethod
    def allocate(max_nodes: int, max_height: int) -> "Walk":
        path = np.empty(max_height + 1, np.int64)
        return Walk(path, np.empty_like(path), np.empty((2, max_nodes + 2), np.int64))


@step
def _choose_node(
    nodes: Records, root: int, stream: Stream, level: Integers
) -> tuple[int, int, int]:
    """A uniform depth, then a uniform node there. Returns its position, depth and number."""
    depth = below(stream, nodes[root]["height"] + 1)
    numbers, positions = level[0], level[1]
    numbers[0], positions[0], start, end = root, 0, 0, 1
    for remaining in range(depth - 1, -1, -1):
        count = end
        for at in range(start, end):
            # Only subtrees that reach the depth are followed, without a branch to mispredict.
            node = nodes[numbers[at]]
            left = nodes[node["left"]]
            numbers[count], positions[count] = node["left"], positions[at] + 1
            count += left["height"] >= remaining
            numbers[count], positions[count] = node["right"], positions[at] + 1 + left["size"]
            count += (nodes[node["right"]]["height"] >= remaining) & (ARITY[node["op"]] == 2)
        start, end = end, count
    at = start + below(stream, end - start)
    return positions[at], depth, numbers[at]


class Selection(NamedTuple):
    costs: Floats
    """The members' errors, or their logarithms if size counts too."""
    sizes: Integers
    pressures: Floats
    """What a node may add to the cost. Each tournament draws one."""
    tournament_size: int
    elites: Integers


@step
def _tournament(selection: Selection, stream: Stream) -> int:
    costs, sizes, pressures = selection.costs, selection.sizes, selection.pressures
    pressure = pressures[below(stream, len(pressures))] if len(pressures) else 0.0
    winner = below(stream, len(costs))
    for _ in range(selection.tournament_size - 1):
        rival = below(stream, len(costs))
        if costs[rival] + pressure * sizes[rival] < costs[winner] + pressure * sizes[winner]:
            winner = rival
    return winner


@kernel
def plan(
    nodes: Records,
    table: Records,
    roots: Integers,
    selection: Selection,
    rate_limits: Floats,
    grammar: Grammar,
    seed: int,
    generation: int,
    stream: Stream,
    scratch: Scratch,
    walk: Walk,
    brood: Brood,
) -> None:
    """Draw each offspring's operator, parents and node.

    Neighbouring slots are a couple: they share an operator, and each is the other's mate.
    """
    for slot in range(len(roots)):
        variation = brood.variations[slot]
        open_stream(stream, seed, generation, -1 - slot // 2)
        couple = (
            _tournament(selection, stream),
            _tournament(selection, stream),
        )
        draw, origin = uniform(stream), 0
        while draw >= rate_limits[origin]:
            origin += 1
        variation["origin"], variation["parent"] = origin, couple[slot % 2]
        variation["mate"] = couple[1 - slot % 2] if origin in (AGX, CROSSOVER) else NONE
        open_stream(stream, seed, generation, slot)
        chosen = _choose_node(nodes, roots[variation["parent"]], stream, walk.level)
        variation["node"], brood.depths[slot], variation["b"] = chosen[0], chosen[1], 1.0
        brood.replaced_sizes[slot] = nodes[chosen[2]]["size"]
        if origin == CROSSOVER:
            donated = _choose_node(nodes, roots[variation["mate"]], stream, walk.level)
            variation["mate_node"], brood.subtrees[slot] = donated[0], donated[2]
            variation["outcome"] = CROSSED
        elif origin == MUTATION:
            brood.subtrees[slot] = random_tree(nodes, table, grammar, False, stream, scratch)
            variation["outcome"] = MUTATED
    open_stream(stream, seed, generation, len(roots))
    for elite in selection.elites:
        variation = brood.variations[below(stream, len(roots))]
        while variation["origin"] == ELITISM:
            variation = brood.variations[below(stream, len(roots))]
        variation["origin"], variation["outcome"] = ELITISM, ELITE
        variation["parent"], variation["mate"], variation["node"] = elite, NONE, 0


@step
def grafted_subtree(
    nodes: Records, table: Records, variation: Any, subtree: int, replaced: int, rules: Rules
) -> int:
    """What goes in at the node: the subtree under its scaling. `NONE` if the parent stays."""
    outcome, a, b = variation["outcome"], variation["a"], variation["b"]
    if outcome == CONSTANT_GRAFTED:
        return make_constant(nodes, table, a)
    if outcome != GRAFTED:
        return subtree if outcome in (CROSSED, MUTATED) else NONE
    if rules.scaling == SCALED:
        subtree = make_scaled(nodes, table, a, b, subtree)
    elif rules.scaling == SHIFTED:
        subtree = make(nodes, table, PLUS, make_constant(nodes, table, a), subtree, 0.0)
    if variation["origin"] in (ADD_TERM, ADD_FACTOR):
        op = PLUS if variation["origin"] == ADD_TERM else TIMES
        subtree = make(nodes, table, op, replaced, subtree, 0.0)
    return subtree


@kernel
def graft(
    nodes: Records,
    table: Records,
    roots: Integers,
    brood: Brood,
    rules: Rules,
    walk: Walk,
    offspring: Integers,
) -> None:
    """Put each subtree into its parent, under its scaling. Over a limit, the parent stays."""
    for slot in range(len(offspring)):
        variation = brood.variations[slot]
        offspring[slot] = parent = roots[variation["parent"]]
        depth = descend(nodes, parent, variation["node"], walk.path, walk.sides)
        replaced = walk.path[depth]
        subtree = grafted_subtree(nodes, table, variation, brood.subtrees[slot], replaced, rules)
        if subtree == NONE:
            continue
        size = nodes[parent]["size"] - nodes[replaced]["size"] + nodes[subtree]["size"]
        if size > rules.max_nodes or depth + nodes[subtree]["height"] > rules.max_height:
            variation["outcome"] = TOO_LARGE
            continue
        offspring[slot] = replace(nodes, table, walk.path, walk.sides, depth, subtree)
        variation["changed"] = offspring[slot] != parent
