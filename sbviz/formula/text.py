"""A tree as the text that `parse` reads back into the same tree."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from sbviz.formula.tokens import quoted
from sbviz.gp.functions import Function
from sbviz.gp.tree import Tree
from sbviz.gp.walking import from_leaves

NEGATION = "unary -"
BINDING = {"+": 1, "-": 1, "*": 2, "/": 2, NEGATION: 3, "^": 4}
"""How tightly each operator holds its operands."""
ATOM = 5


class Text(NamedTuple):
    """Part of an expression, with the binding of its outermost operator."""

    text: str
    binding: int = ATOM

    def within(self, binding: int) -> str:
        return self.text if self.binding >= binding else f"({self.text})"


def number(value: float, spec: str = "") -> Text:
    """The shortest exact digits, unless a format says otherwise."""
    digits = format(value, spec).removesuffix(".0")
    return Text(digits, BINDING[NEGATION] if digits.startswith("-") else ATOM)


def infix(sign: str, left: Text, right: Text) -> Text:
    """Brackets keep the order of operations, and keep two signs apart."""
    binding = BINDING[sign]
    first = left.within(ATOM if sign == "^" else binding)
    second = right.within(ATOM + 1 if right.text.startswith("-") else binding + 1)
    space = " " if binding == BINDING["+"] else ""
    return Text(f"{first}{space}{sign}{space}{second}", binding)


def call(name: str, arguments: Sequence[Text]) -> Text:
    return Text(f"{name}({', '.join(argument.text for argument in arguments)})")


def written(tree: Tree, names: Sequence[str], spec: str = "") -> str:
    return from_leaves(
        tree, lambda value: number(value, spec), lambda column: Text(quoted(names[column])), _node
    ).text


def _node(function: Function, arguments: list[Text]) -> Text:
    first, last = arguments[0], arguments[-1]
    # "e^2" would be read back as exp(2).
    if function.name == "square" and first != number(math.e):
        return infix("^", first, number(2))
    # "-2" would be read back as one constant, and "-(x + 1)" is how people write it.
    if function.name == "*" and first.text == "-1" and last.text[0] not in "-0123456789":
        return Text("-" + last.within(BINDING["^"]), BINDING[NEGATION])
    if function.name in BINDING:
        return infix(function.name, first, last)
    return call(function.name, arguments)
