"""Turn a tree into something else, from the leaves up."""

from collections.abc import Callable
from typing import TypeVar

from sbviz.gp.functions import FUNCTIONS, Function
from sbviz.gp.tree import CONSTANT, INPUT, Tree

Result = TypeVar("Result")


def from_leaves(
    tree: Tree,
    constant: Callable[[float], Result],
    column: Callable[[int], Result],
    call: Callable[[Function, list[Result]], Result],
) -> Result:
    """The root's result, where `call` combines a node's children's. Any depth works."""
    stack: list[Result] = []
    for op, value in zip(tree.ops[::-1].tolist(), tree.values[::-1].tolist(), strict=True):
        if op == CONSTANT:
            stack.append(constant(value))
        elif op == INPUT:
            stack.append(column(int(value)))
        else:
            function = FUNCTIONS[op]
            stack.append(call(function, [stack.pop() for _ in range(function.arity)]))
    return stack[0]
