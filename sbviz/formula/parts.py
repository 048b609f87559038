"""Cut a large tree into parts that each fit on a line, naming repeated subtrees once."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from sbviz.gp.functions import Function
from sbviz.gp.tree import CONSTANT, Tree
from sbviz.gp.walking import from_leaves

LINE_WIDTH = 100
"""The room for one part, in roughly counted characters."""
_OVERRUN = 25
_REPEAT_WIDTH = 20
_CONSTANT_WIDTH, _FUNCTION_WIDTH, _PART_WIDTH = 5, 2, 2


class _Node(NamedTuple):
    """A distinct subtree: a leaf, or a function of earlier ones."""

    head: Tree | str
    children: tuple[int, ...] = ()


def split(tree: Tree, name_widths: Sequence[int]) -> list[Tree]:
    """The root's part, then the others in reading order.

    Part k appears in the other parts as the input in column `len(name_widths) + k`.
    """
    nodes = _distinct(tree)
    named = _choose_parts(nodes, name_widths)
    order = [len(nodes) - 1]

    def build(index: int, is_part_root: bool = False) -> Tree:
        if index in named and not is_part_root:
            if index not in order:
                order.append(index)
            return Tree.input(len(name_widths) + order.index(index))
        head, children = nodes[index]
        return head if isinstance(head, Tree) else Tree.call(head, *map(build, children))

    return [build(index, is_part_root=True) for index in order]  # `order` grows meanwhile


def _distinct(tree: Tree) -> list[_Node]:
    """Each different subtree once, children before their parents."""
    indices: dict[_Node, int] = {}

    def index(head: Tree | str, children: Sequence[int] = ()) -> int:
        return indices.setdefault(_Node(head, tuple(children)), len(indices))

    def call(function: Function, children: list[int]) -> int:
        return index(function.name, children)

    from_leaves(tree, lambda c: index(Tree.constant(c)), lambda i: index(Tree.input(i)), call)
    return list(indices)


def _choose_parts(nodes: list[_Node], name_widths: Sequence[int]) -> set[int]:
    uses = Counter(child for node in nodes for child in set(node.children))
    named: set[int] = set()
    widths: list[int] = []
    for index, (head, children) in enumerate(nodes):
        if isinstance(head, Tree):
            is_constant = head.ops[0] == CONSTANT
            widths.append(_CONSTANT_WIDTH if is_constant else name_widths[int(head.values[0])])
            continue
        # A line may overrun to take a last leaf, rather than leave it a line of its own.
        room = LINE_WIDTH + _OVERRUN * any(not nodes[child].children for child in children)
        while (width := _FUNCTION_WIDTH + sum(widths[child] for child in children)) > room:
            widest = max(children, key=widths.__getitem__)
            named.add(widest)
            widths[widest] = _PART_WIDTH
        if uses[index] > 1 and width >= _REPEAT_WIDTH:
            named.add(index)
            width = _PART_WIDTH
        widths.append(width)
    return named
