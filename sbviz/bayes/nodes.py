"""The records that the sampler's kernels work on, and the walks over a tree that they share.

A tree is an array of NODE in prefix order, so a subtree is a slice and a left child follows its
parent. The rows of a node are a slice too, of an array that lists the rows leaf by leaf.
"""

from collections.abc import Callable
from typing import Any, NamedTuple, cast

import numpy as np

from sbviz.arrays import Floats, Integers, Records
from sbviz.compiling import step
from sbviz.streams import Stream

Record = Any

wide = cast(Callable[[Any], int], np.int64)
"""numba compiles a step again for each literal or narrow integer that it is called with."""

LEAF = -1
"""The input of a node that has no rule."""
ANY = -1
"""A choice that is left to chance."""
FRESH, SAME_ROWS = -1, -2
"""Sources of a new leaf's parameters: the prior, or else an old leaf with the very same rows."""

KINDS = (
    "grow",
    "prune",
    "change",
    "swap",
    "same_input_rotate",
    "rotate",
    "perturb",
    "change_variable",
)
GROW, PRUNE, CHANGE, SWAP, SAME_INPUT_ROTATE, ROTATE, PERTURB, CHANGE_VARIABLE = range(len(KINDS))

OUTCOMES = (
    "accepted",
    "rejected",
    "leaf too small",
    "tree too large",
    "no way back",
    "no cut",
    "skipped",
)
ACCEPTED, REJECTED, TOO_SMALL, TOO_LARGE, NO_WAY_BACK, NO_CUT, SKIPPED = range(len(OUTCOMES))
PROPOSED = len(OUTCOMES)
"""What a move returns when its tree still has to be judged."""


def record_type(integers: str, floats: str) -> np.dtype[np.void]:
    """Records with these 64-bit fields."""
    fields = [(name, "<i8") for name in integers.split()]
    return np.dtype(fields + [(name, "<f8") for name in floats.split()], align=True)


NODE = np.dtype(
    [
        ("input", "<i4"),
        ("cut", "<i4"),  # rows whose rank on the input is at most this go left
        ("size", "<i4"),
        ("parent", "<i4"),
        ("depth", "<i4"),
        ("first", "<i4"),
        ("last", "<i4"),
        ("source", "<i4"),  # the node of the current tree whose parameters a leaf has
        ("key", "<u8"),  # a hash of the set of rows
        ("squares", "<f8"),
        ("log_det", "<f8"),
        ("log_marginal", "<f8"),
    ],
    align=True,
)

MOVE = record_type(
    "kind node input cut top outcome",
    "likelihood shape rules node_choice rule_choice heat draw "
    "left_merges right_merges left_back right_back",
)
"""One move. `top` roots the subtree that it replaces, and the ratio's terms are logarithms."""

DRAW = record_type("move rung leaves height", "a g tau2 log_likelihood log_shape log_posterior")
"""The state of a chain after `move` moves, apart from its tree."""


class Work(NamedTuple):
    """A chain's trees and its scratch space."""

    tree: Records
    proposal: Records
    order: Integers
    trial_order: Integers
    tally: Integers
    room: Integers
    pieces: Records
    merge_counts: Floats
    stack: Integers
    gram: Floats
    stream: Stream


@step
def right_child(tree: Records, node: int) -> int:
    return int(node + 1 + tree[node + 1]["size"])


@step
def copy_nodes(source: Records, first: int, last: int, target: Records, at: int) -> int:
    """Append a slice of nodes at `at`, and return the next free place."""
    for offset in range(last - first):
        target[at + offset] = source[first + offset]
    return at + last - first


@step
def copy_subtree(source: Records, root: int, target: Records, at: int) -> int:
    return copy_nodes(source, root, root + source[root]["size"], target, at)


@step
def count_sizes(tree: Records, first: int, last: int) -> None:
    for node in range(last - 1, first - 1, -1):
        size = 1
        if tree[node]["input"] != LEAF:
            size += tree[node + 1]["size"] + tree[right_child(tree, node)]["size"]
        tree[node]["size"] = size


@step
def link(tree: Records, n_nodes: int) -> None:
    """Work out sizes, parents and depths from the inputs alone."""
    count_sizes(tree, 0, n_nodes)
    tree[0]["parent"], tree[0]["depth"] = -1, 0
    for node in range(n_nodes):
        if tree[node]["input"] != LEAF:
            left, right = tree[node + 1], tree[right_child(tree, node)]
            left["parent"] = right["parent"] = node
            left["depth"] = right["depth"] = tree[node]["depth"] + 1


@step
def finish_proposal(tree: Records, top: int, proposal: Records, end: int) -> None:
    """Surround a new subtree, written from `top` to `end`, with the rest of the tree."""
    copy_nodes(tree, 0, top, proposal, 0)
    link(proposal, copy_nodes(tree, top + tree[top]["size"], tree[0]["size"], proposal, end))
    proposal[top]["first"], proposal[top]["last"] = tree[top]["first"], tree[top]["last"]


@step
def partition(order: Integers, first: int, last: int, column: Records, cut: float) -> int:
    """Put first the rows whose value is at most `cut`, and return where the others start."""
    # Unsigned places spare the checks for negative indices, and the loop has no branch.
    middle = np.uint64(first)
    for place in range(middle, np.uint64(last)):
        row = order[place]
        order[place] = order[middle]
        order[middle] = row
        middle += np.uint64(column[row] <= cut)
    return wide(middle)


@step
def route(tree: Records, top: int, ranks: Integers, order: Integers, min_leaf: int) -> bool:
    """Sort the rows of a subtree into its leaves. Stop with False if one gets too few."""
    for index in range(top, top + tree[top]["size"]):
        node = tree[index]
        if node["input"] == LEAF:
            continue
        middle = partition(order, node["first"], node["last"], ranks[node["input"]], node["cut"])
        left, right = tree[index + 1], tree[right_child(tree, index)]
        left["first"], right["last"] = node["first"], node["last"]
        left["last"] = right["first"] = middle
        if min(left["last"] - left["first"], right["last"] - right["first"]) < min_leaf:
            return False
    return True


@step
def plant(tree: Records, rules: Integers, ranks: Integers, order: Integers) -> None:
    """Build a tree from its (input, cut) pairs, and sort all rows into it."""
    for node in range(len(rules)):
        tree[node]["input"], tree[node]["cut"] = rules[node, 0], rules[node, 1]
        tree[node]["source"] = node
    link(tree, len(rules))
    for row in range(len(order)):
        order[row] = row
    tree[0]["first"], tree[0]["last"] = 0, len(order)
    route(tree, wide(0), ranks, order, wide(0))
