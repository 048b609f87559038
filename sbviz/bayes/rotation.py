"""Rotations: that of a search tree, and Pratola's for rules on different inputs.

Pratola's lifts a child's rule a above its parent's rule b. It cuts the parent's subtrees L and R
by a, and then merges the two left parts along b, and the two right parts likewise.
"""

import math

from sbviz.arrays import Floats, Integers, Records
from sbviz.bayes.nodes import (
    LEAF,
    NO_WAY_BACK,
    PROPOSED,
    SAME_ROWS,
    SKIPPED,
    Record,
    copy_nodes,
    copy_subtree,
    count_sizes,
    finish_proposal,
    right_child,
    wide,
)
from sbviz.compiling import step
from sbviz.streams import Stream, uniform

_COPY = -1


@step
def rotate_same_input(tree: Records, proposal: Records, move: Record) -> int:
    """Lift a rule above its parent's on the same input. No row changes leaf."""
    node, top = move["node"], move["top"]
    if tree[node]["input"] != tree[top]["input"]:
        return SKIPPED
    proposal[top] = tree[node]
    end = top + tree[top]["size"]
    if node == top + 1:
        at = copy_subtree(tree, node + 1, proposal, top + 1)
        proposal[at] = tree[top]
        copy_nodes(tree, right_child(tree, node), end, proposal, at + 1)
    else:
        at = copy_nodes(tree, top, node, proposal, top + 1)
        copy_nodes(tree, node + 1, end, proposal, at)
    finish_proposal(tree, top, proposal, end)
    return PROPOSED


@step
def _same_rule(one: Record, other: Record) -> bool:
    return bool(one["input"] == other["input"] and one["cut"] == other["cut"])


@step
def _children_with_rule(tree: Records, top: int, rule: Record) -> int:
    return int(_same_rule(tree[top + 1], rule)) + _same_rule(tree[right_child(tree, top)], rule)


@step
def _cut(
    tree: Records, root: int, rule: Record, side: int, pieces: Records, start: int, stack: Integers
) -> int:
    """Append the part of a subtree that lies left (side 1) or right (side -1) of a rule."""
    end, waiting = start, 1
    stack[0] = root
    while waiting:
        waiting -= 1
        index = stack[waiting]
        node = tree[index]
        if node["input"] == rule["input"] and side * (node["cut"] - rule["cut"]) >= 0:
            stack[waiting] = index + 1 if side > 0 else right_child(tree, index)
            waiting += 1
            continue
        pieces[end] = node
        end += 1
        if node["input"] != LEAF:
            stack[waiting], stack[waiting + 1] = right_child(tree, index), index + 1
            waiting += 2
    count_sizes(pieces, start, end)
    return end


@step
def _merge_cases(
    pieces: Records, i: int, j: int, column: int, counts: Floats, origin: int, width: int
) -> tuple[float, float, float]:
    """How many merges of two subtrees start with the left's root, the right's, or a shared one."""
    left, right, here = pieces[i], pieces[j], origin + i * width + j
    from_left = from_right = shared = 0.0
    if left["input"] == column:
        from_left = counts[here + (1 + pieces[i + 1]["size"]) * width]
    if right["input"] == column:
        from_right = counts[here + 1]
    elif left["input"] == LEAF and right["input"] == LEAF:
        shared = 1.0
    elif _same_rule(left, right):
        second = origin + right_child(pieces, i) * width + right_child(pieces, j)
        shared = counts[here + width + 1] * counts[second]
    return from_left, from_right, shared


@step
def _count_merges(pieces: Records, left: int, right: int, column: int, counts: Floats) -> float:
    """How many trees have these two parts under a rule on `column`. Fills the table of pairs."""
    width = wide(pieces[right]["size"])
    origin = -left * width - right
    for i in range(left + pieces[left]["size"] - 1, left - 1, -1):
        for j in range(right + width - 1, right - 1, -1):
            one, two, three = _merge_cases(pieces, i, j, column, counts, origin, width)
            counts[origin + i * width + j] = 1 + one + two + three
    return float(counts[0])


@step
def _merge(
    pieces: Records,
    left: int,
    right: int,
    rule: Record,
    counts: Floats,
    stack: Integers,
    stream: Stream,
    proposal: Records,
    at: int,
) -> tuple[int, float]:
    """Append one of the merges, all equally likely. Return the next place and their number."""
    column, width = wide(rule["input"]), wide(pieces[right]["size"])
    total, origin = _count_merges(pieces, left, right, column, counts), -left * width - right
    stack[0], stack[1], waiting = left, right, 2
    while waiting:
        waiting -= 2
        i, j = stack[waiting], stack[waiting + 1]
        if j == _COPY:
            at = copy_subtree(pieces, i, proposal, at)
            continue
        from_left, from_right, shared = _merge_cases(pieces, i, j, column, counts, origin, width)
        draw = uniform(stream) * (1 + from_left + from_right + shared)
        if draw < from_left:
            proposal[at], tasks = pieces[i], (right_child(pieces, i), j, i + 1, _COPY)
        elif draw < from_left + from_right:
            proposal[at], tasks = pieces[j], (right_child(pieces, j), _COPY, i, j + 1)
        elif draw >= from_left + from_right + shared:
            proposal[at], tasks = rule, (j, _COPY, i, _COPY)
        elif pieces[i]["input"] != LEAF:
            proposal[at] = pieces[i]
            tasks = (right_child(pieces, i), right_child(pieces, j), i + 1, j + 1)
        else:
            proposal[at] = pieces[i]
            at += 1
            continue
        at += 1
        stack[waiting], stack[waiting + 1], stack[waiting + 2], stack[waiting + 3] = tasks
        waiting += 4
    return at, total


@step
def rotate(
    tree: Records,
    proposal: Records,
    move: Record,
    stream: Stream,
    pieces: Records,
    counts: Floats,
    stack: Integers,
) -> int:
    """Leaves the four parts in `pieces`: the left ones of L and R, then the right ones."""
    top = move["top"]
    lifted, lowered = tree[move["node"]], tree[top]
    if lifted["input"] == lowered["input"]:
        return rotate_same_input(tree, proposal, move)
    left, right, start, side = top + 1, right_child(tree, top), wide(0), wide(1)
    second = _cut(tree, left, lifted, side, pieces, start, stack)
    third = _cut(tree, right, lifted, side, pieces, second, stack)
    fourth = _cut(tree, left, lifted, -side, pieces, third, stack)
    _cut(tree, right, lifted, -side, pieces, fourth, stack)

    proposal[top] = lifted
    end, move["left_merges"] = _merge(
        pieces, start, second, lowered, counts, stack, stream, proposal, top + 1
    )
    end, move["right_merges"] = _merge(
        pieces, third, fourth, lowered, counts, stack, stream, proposal, end
    )
    for place in range(top, end):
        proposal[place]["source"] = SAME_ROWS
    finish_proposal(tree, top, proposal, end)
    ways_back = _children_with_rule(proposal, top, lowered)
    if ways_back == 0:
        return NO_WAY_BACK

    move["left_back"] = _count_merges(pieces, start, third, wide(lifted["input"]), counts)
    move["right_back"] = _count_merges(pieces, second, fourth, wide(lifted["input"]), counts)
    merges = move["left_merges"] * move["right_merges"]
    move["rule_choice"] = math.log(merges / (move["left_back"] * move["right_back"]))
    # A tree of 2k + 3 nodes has k internal ones below its root.
    nodes_ratio = (tree[0]["size"] - 3) / (proposal[0]["size"] - 3)
    move["node_choice"] = math.log(nodes_ratio * ways_back / _children_with_rule(tree, top, lifted))
    return PROPOSED
