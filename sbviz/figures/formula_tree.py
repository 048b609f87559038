"""A formula as a tree drawing, and the roles that nodes play in a variation.

The colours are those of Figure 3 in Virgolin, Alderliesten and Bosman (2019).
"""

from typing import Any

from sbviz.figures.text import number
from sbviz.figures.tree import Role, TreeDrawing
from sbviz.formula import Formula
from sbviz.gp.functions import FUNCTIONS
from sbviz.gp.tree import CONSTANT, INPUT

PATH = Role("path", "path", heavy=True)
CHOSEN = Role("chosen node", "chosen", "hexagon", heavy=True)
LIBRARY = Role("library tree", "library", "box")
SCALING = Role("scaling", "scaling", "slanted")
ROOT_SCALING = Role("root scaling", dashed=True)
DIMMED = Role("", faint=True)

_SIGNS = {"*": "×", "-": "−", "/": "÷"}


def node_labels(formula: Formula) -> list[str]:
    """What each node shows, in prefix order."""

    def label(op: int, value: float) -> str:
        if op == CONSTANT:
            return number(value)
        if op == INPUT:
            return formula.names[int(value)]
        return _SIGNS.get(FUNCTIONS[op].name, FUNCTIONS[op].name)

    return list(map(label, formula.tree.ops.tolist(), formula.tree.values.tolist()))


def formula_drawing(formula: Formula, **marks: Any) -> TreeDrawing:
    """The formula's tree, its nodes numbered in prefix order. `marks` are the other fields of
    TreeDrawing: roles, badges, tooltips, scale, focus and so on."""
    return TreeDrawing(node_labels(formula), formula.tree.parents.tolist(), **marks)
