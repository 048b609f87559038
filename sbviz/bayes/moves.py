"""The moves that keep the subtrees: each writes a proposal and its Hastings terms.

A choice that the MOVE record already holds is taken as given, which is how a user proposes a move.
"""

import math

from sbviz.arrays import Floats, Integers, Records
from sbviz.bayes.nodes import (
    ANY,
    FRESH,
    GROW,
    LEAF,
    NO_CUT,
    PROPOSED,
    PRUNE,
    ROTATE,
    SAME_INPUT_ROTATE,
    SAME_ROWS,
    SKIPPED,
    SWAP,
    Record,
    Work,
    copy_nodes,
    copy_subtree,
    finish_proposal,
    right_child,
    wide,
)
from sbviz.compiling import step
from sbviz.streams import Stream, below, uniform

_LOW, _HIGH, _FLIPPED_LOW, _FLIPPED_HIGH = range(4)


@step
def is_eligible(kind: int, node: int, size: int, n_rows: int, min_leaf: int) -> bool:
    """Whether a move of this kind can start at a node with so many nodes and rows under it."""
    if kind == GROW:
        return size == 1 and n_rows >= 2 * min_leaf
    if kind == PRUNE:
        return size == 3
    needs_parent = kind in (SWAP, SAME_INPUT_ROTATE, ROTATE)
    return size > 1 and (node > 0 or not needs_parent)


@step
def list_eligible(tree: Records, kind: int, min_leaf: int, listed: Integers) -> int:
    count = 0
    for index in range(tree[0]["size"]):
        node = tree[index]
        listed[count] = index
        count += is_eligible(kind, index, node["size"], node["last"] - node["first"], min_leaf)
    return count


@step
def _valid_cuts(
    node: Record, column: Integers, order: Integers, tally: Integers, min_leaf: int
) -> tuple[int, int]:
    """The first cut that leaves `min_leaf` of a node's rows on each side, and how many do."""
    rows = order[node["first"] : node["last"]]
    low, high = len(tally), 0
    for row in rows:
        rank = column[row]
        tally[rank] += 1
        low, high = min(low, rank), max(high, rank)
    passed = tally[low]
    while passed < min_leaf:
        low += 1
        passed += tally[low]
    passed = tally[high]
    while passed < min_leaf:
        high -= 1
        passed += tally[high]
    for row in rows:
        tally[column[row]] = 0
    return low, high - low


@step
def grow(move: Record, work: Work, ranks: Integers, min_leaf: int) -> int:
    tree, proposal, stream, node = work.tree, work.proposal, work.stream, move["node"]
    if move["input"] == ANY:
        move["input"] = below(stream, len(ranks))
    low, count = _valid_cuts(tree[node], ranks[move["input"]], work.order, work.tally, min_leaf)
    if move["cut"] == ANY:
        if count <= 0:
            return NO_CUT
        move["cut"] = low + below(stream, count)
    for place in range(node, node + 3):
        proposal[place] = tree[node]
    proposal[node]["input"], proposal[node]["cut"] = move["input"], move["cut"]
    proposal[node + 1 + (uniform(stream) < 0.5)]["source"] = FRESH
    finish_proposal(tree, node, proposal, node + 3)
    move["rule_choice"] = math.log(len(ranks) * max(count, 1))
    return PROPOSED


@step
def prune(move: Record, work: Work, ranks: Integers, min_leaf: int) -> int:
    tree, proposal, stream, node = work.tree, work.proposal, work.stream, move["node"]
    column = ranks[tree[node]["input"]]
    _, count = _valid_cuts(tree[node], column, work.order, work.tally, min_leaf)
    proposal[node] = tree[node + 1 + (uniform(stream) < 0.5)]
    finish_proposal(tree, node, proposal, node + 1)
    move["rule_choice"] = -math.log(len(ranks) * count)
    return PROPOSED


@step
def _with_cut(tree: Records, proposal: Records, move: Record) -> int:
    copy_subtree(tree, wide(0), proposal, wide(0))
    move["input"] = tree[move["node"]]["input"]
    proposal[move["node"]]["cut"] = move["cut"]
    return PROPOSED


@step
def change(tree: Records, proposal: Records, move: Record, stream: Stream) -> int:
    """Move a cut to the next value of its input in the whole data set."""
    cut = tree[move["node"]]["cut"]
    upwards = uniform(stream) < 0.5 if move["cut"] == ANY else move["cut"] > cut
    move["cut"] = cut + 1 if upwards else cut - 1
    return NO_CUT if move["cut"] < 0 else _with_cut(tree, proposal, move)


@step
def swap(tree: Records, proposal: Records, move: Record) -> int:
    """Exchange a node's rule with its parent's, if their inputs differ."""
    node, top = move["node"], move["top"]
    if tree[node]["input"] == tree[top]["input"]:
        return SKIPPED
    copy_subtree(tree, wide(0), proposal, wide(0))
    proposal[node]["input"], proposal[node]["cut"] = tree[top]["input"], tree[top]["cut"]
    proposal[top]["input"], proposal[top]["cut"] = tree[node]["input"], tree[node]["cut"]
    return PROPOSED


@step
def _find_room(tree: Records, node: int, n_cuts: Integers, room: Integers) -> None:
    """For each input, the cuts that a node could take, as it is and with its subtrees exchanged.

    They lie inside its cell, above that input's cuts on the left and below those on the right.
    """
    for column in range(len(n_cuts)):
        room[column, _LOW] = room[column, _FLIPPED_LOW] = 0
        room[column, _HIGH] = room[column, _FLIPPED_HIGH] = n_cuts[column] - 2
    child = node
    while child > 0:
        parent = tree[child]["parent"]
        column, cut = tree[parent]["input"], tree[parent]["cut"]
        if child == parent + 1:
            room[column, _HIGH] = room[column, _FLIPPED_HIGH] = min(room[column, _HIGH], cut - 1)
        else:
            room[column, _LOW] = room[column, _FLIPPED_LOW] = max(room[column, _LOW], cut + 1)
        child = parent
    right = right_child(tree, node)
    for other in range(node + 1, node + tree[node]["size"]):
        column, cut = tree[other]["input"], tree[other]["cut"]
        if column != LEAF:
            low, high = (_LOW, _FLIPPED_HIGH) if other < right else (_FLIPPED_LOW, _HIGH)
            room[column, low] = max(room[column, low], cut + 1)
            room[column, high] = min(room[column, high], cut - 1)


@step
def perturb(
    tree: Records, proposal: Records, move: Record, stream: Stream, n_cuts: Integers, room: Integers
) -> int:
    """Move a cut within a window. Its reach is random, on a log scale, so it needs no tuning."""
    node = tree[move["node"]]
    _find_room(tree, move["node"], n_cuts, room)
    cut, low, high = node["cut"], room[node["input"], _LOW], room[node["input"], _HIGH]
    if low == high:
        return NO_CUT
    reach = int(math.exp(uniform(stream) * math.log(high - low + 1)))
    if move["cut"] != ANY:
        reach = max(reach, abs(move["cut"] - cut))
    start = max(low, cut - reach)
    others = min(high, cut + reach) - start
    if move["cut"] == ANY:
        move["cut"] = start + below(stream, others)
        move["cut"] += move["cut"] >= cut
    others_back = min(high, move["cut"] + reach) - max(low, move["cut"] - reach)
    move["rule_choice"] = math.log(others / max(others_back, 1))
    return _with_cut(tree, proposal, move)


@step
def _cuts_in_room(room: Integers, column: int, flipped: int) -> int:
    return int(max(room[column, _HIGH + 2 * flipped] - room[column, _LOW + 2 * flipped] + 1, 0))


@step
def _affinity_sum(
    correlations: Floats, room: Integers, flipped: int, limit: float
) -> tuple[float, int]:
    """Add |correlation| over the inputs with room until past `limit`. Also give the last input."""
    total, last = 0.0, 0
    for column in range(len(correlations)):
        if total <= limit and _cuts_in_room(room, column, flipped ^ (correlations[column] < 0)):
            total, last = total + abs(correlations[column]), column
    return total, last


@step
def change_variable(
    tree: Records,
    proposal: Records,
    move: Record,
    stream: Stream,
    n_cuts: Integers,
    room: Integers,
    correlations: Floats,
) -> int:
    """Give a node a rule on a correlated input. Its subtrees change sides if they are opposed."""
    node, as_is = move["node"], wide(0)
    old = wide(tree[node]["input"])
    _find_room(tree, node, n_cuts, room)
    total, _ = _affinity_sum(correlations[old], room, as_is, math.inf)
    if move["input"] == ANY:
        limit = uniform(stream) * total
        _, move["input"] = _affinity_sum(correlations[old], room, as_is, limit)
    new = move["input"]
    flipped = wide(correlations[old, new] < 0)
    count = _cuts_in_room(room, new, flipped)
    if count == 0:
        return NO_CUT
    if move["cut"] == ANY:
        move["cut"] = room[new, _LOW + 2 * flipped] + below(stream, count)
    total_back, _ = _affinity_sum(correlations[new], room, flipped, math.inf)
    count_back = _cuts_in_room(room, old, as_is)
    move["rule_choice"] = math.log(total * count / (total_back * count_back))

    left, right = node + 1, right_child(tree, node)
    end = copy_nodes(tree, node, left, proposal, node)
    end = copy_subtree(tree, right if flipped else left, proposal, end)
    end = copy_subtree(tree, left if flipped else right, proposal, end)
    proposal[node]["input"], proposal[node]["cut"] = new, move["cut"]
    for place in range(node, end):
        proposal[place]["source"] = SAME_ROWS
    finish_proposal(tree, node, proposal, end)
    return PROPOSED
