"""The end of a tuned variation: graft, tidy, and fit all constants."""

from typing import NamedTuple

import numpy as np

from sbviz.arrays import Floats, Integers, Records
from sbviz.compiling import kernel
from sbviz.gp.breeding import Brood, Walk, grafted_subtree
from sbviz.gp.constants import Tape, descend_constants
from sbviz.gp.forest import unfold
from sbviz.gp.nodes import NONE, PLUS, TIMES, descend, make_constant, make_tree, replace
from sbviz.gp.outputs import Scratch, Store
from sbviz.gp.tidying import tidy
from sbviz.gp.tree import CONSTANT, Ops
from sbviz.gp.variations import TOO_LARGE, Rules

ROOT_NODES = 4
"""The nodes of a + b * T above T."""

_LEAST_GAIN = 0.01
"""A step that gains a smaller share of the error is an offspring's last."""


class Drafts(NamedTuple):
    """Offspring in prefix order under their root scaling, a row each."""

    ops: Ops
    values: Floats
    sizes: Integers
    """0 where the parent stays."""

    @staticmethod
    def allocate(count: int, max_nodes: int) -> "Drafts":
        shape = count, ROOT_NODES + max_nodes
        drafts = Drafts(np.empty(shape, np.int8), np.zeros(shape), np.zeros(count, np.int64))
        drafts.ops[:, :ROOT_NODES] = PLUS, CONSTANT, TIMES, CONSTANT
        return drafts


@kernel
def draft(
    store: Store,
    table: Records,
    roots: Integers,
    brood: Brood,
    rules: Rules,
    scratch: Scratch,
    walk: Walk,
    drafts: Drafts,
) -> None:
    """Graft and tidy each offspring. The limits apply to the tidy tree."""
    nodes = store.nodes
    for slot in range(len(drafts.sizes)):
        variation = brood.variations[slot]
        parent = roots[variation["parent"]]
        depth = descend(nodes, parent, variation["node"], walk.path, walk.sides)
        subtree = grafted_subtree(
            nodes, table, variation, brood.subtrees[slot], walk.path[depth], rules
        )
        if subtree == NONE:
            continue
        rough = replace(nodes, table, walk.path, walk.sides, depth, subtree)
        size = unfold(nodes, rough, scratch.ops, scratch.values, scratch.waiting)
        a, b, tree = tidy(nodes, table, scratch.ops[:size], scratch.values[:size], scratch)
        if tree == NONE:
            tree = make_constant(nodes, table, 1.0)
        if nodes[tree]["size"] > rules.max_nodes or nodes[tree]["height"] > rules.max_height:
            variation["outcome"] = TOO_LARGE
            continue
        ops, values, known = drafts.ops[slot], drafts.values[slot], store.facts[parent]
        values[1], values[3] = known["a"] + known["b"] * a, known["b"] * b
        size = unfold(nodes, tree, ops[ROOT_NODES:], values[ROOT_NODES:], scratch.waiting)
        drafts.sizes[slot] = ROOT_NODES + size


@kernel
def tune(
    drafts: Drafts,
    inputs: Floats,
    y: Floats,
    root_weights: Floats,
    iterations: int,
    tape: Tape,
    thread: int,
    threads: int,
) -> None:
    for slot in range(thread, len(drafts.sizes), threads):
        size = drafts.sizes[slot]
        if size:
            ops, values = drafts.ops[slot, :size], drafts.values[slot, :size]
            descend_constants(ops, values, inputs, y, root_weights, iterations, _LEAST_GAIN, tape)


@kernel
def plant(
    nodes: Records,
    table: Records,
    roots: Integers,
    variations: Records,
    drafts: Drafts,
    waiting: Integers,
    offspring: Integers,
) -> None:
    """Make the drafts into shared nodes."""
    for slot, size in enumerate(drafts.sizes):
        offspring[slot] = parent = roots[variations[slot]["parent"]]
        if size:
            ops, values = drafts.ops[slot, ROOT_NODES:size], drafts.values[slot, ROOT_NODES:size]
            offspring[slot] = make_tree(nodes, table, ops, values, waiting)
            variations[slot]["changed"] = offspring[slot] != parent
