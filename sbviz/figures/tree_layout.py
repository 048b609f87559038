"""Which nodes of a tree are shown, and where."""

import heapq
from collections.abc import Collection, Mapping, Sequence

Children = Sequence[Sequence[int]]


def children_of(parents: Sequence[int]) -> list[list[int]]:
    """Each node's children, in the order of their numbers. The root's parent is -1."""
    children: list[list[int]] = [[] for _ in parents]
    for node, parent in enumerate(parents):
        if parent >= 0:
            children[parent].append(node)
    return children


def top_down(children: Children, root: int, folded: Collection[int] = ()) -> list[int]:
    """The nodes that no fold hides, level by level from the left."""
    order = [root]
    for node in order:
        if node not in folded:
            order.extend(children[node])
    return order


def subtree_sizes(children: Children, root: int) -> list[int]:
    """The number of nodes at and below each node."""
    sizes = [1] * len(children)
    for node in reversed(top_down(children, root)):
        sizes[node] += sum(sizes[child] for child in children[node])
    return sizes


def distant_subtrees(parents: Sequence[int], focus: Collection[int], most_shown: int) -> set[int]:
    """Nodes to fold, so that the focus and the nodes nearest to it are what is shown.

    The way from the root to the focus is always open, even if it takes more than `most_shown`.
    """
    children, root = children_of(parents), parents.index(-1)
    opened = {root}
    for node in focus:
        while (node := parents[node]) >= 0 and node not in opened:
            opened.add(node)
    shown = [root, *(child for node in opened for child in children[node])]
    # What hangs below the focus opens before what hangs beside the way to it.
    waiting = [(0 if node in focus else 2, node) for node in shown if node not in opened]
    heapq.heapify(waiting)
    room = most_shown - len(shown)
    while waiting:
        distance, node = heapq.heappop(waiting)
        if len(children[node]) <= room:
            room -= len(children[node])
            opened.add(node)
            for child in children[node]:
                heapq.heappush(waiting, (distance + 1, child))
    return {node for node in range(len(parents)) if children[node] and node not in opened}


def tidy_positions(
    children: Children, root: int, folded: Collection[int], widths: Mapping[int, float]
) -> dict[int, tuple[float, int]]:
    """(x, depth) of each shown node: subtrees packed as closely as their outlines allow, and
    each parent centred over its children (Reingold and Tilford). The left edge is at x = 0."""
    order = top_down(children, root, folded)
    offsets = {root: 0.0}
    outlines: dict[int, list[tuple[float, float]]] = {}
    for node in reversed(order):
        own = (-widths[node] / 2, widths[node] / 2)
        if node in folded or not children[node]:
            # A fold's mark takes room on the level below.
            outlines[node] = [own, own] if node in folded else [own]
            continue
        packed: list[tuple[float, float]] = []
        for child in children[node]:
            outline = outlines.pop(child)
            shared = list(zip(packed, outline, strict=False))
            offsets[child] = shift = max((left[1] - right[0] for left, right in shared), default=0)
            packed = (
                [(left[0], right[1] + shift) for left, right in shared]
                + packed[len(shared) :]
                + [(start + shift, end + shift) for start, end in outline[len(shared) :]]
            )
        middle = offsets[children[node][-1]] / 2
        for child in children[node]:
            offsets[child] -= middle
        outlines[node] = [own, *((start - middle, end - middle) for start, end in packed)]

    positions = {root: (-min(start for start, _ in outlines[root]), 0)}
    for node in order:
        x, depth = positions[node]
        if node not in folded:
            positions.update({child: (x + offsets[child], depth + 1) for child in children[node]})
    return positions
