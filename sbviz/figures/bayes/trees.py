"""Trees of rules, for the shared tree drawing."""

import math
from collections.abc import Mapping

from sbviz.bayes.nodes import LEAF
from sbviz.bayes.tree import SplitTree
from sbviz.figures.inputs import level_names
from sbviz.figures.text import number, short_name, shortened
from sbviz.figures.tree import Role, TreeDrawing
from sbviz.runs.chains import FittedTree
from sbviz.tables.indicators import Indicator

LEAF_ROLE = Role("", "training", "box")
PICKED = Role("picked", "chosen", "hexagon", heavy=True)
NEW = Role("new rule", "library", "slanted", heavy=True)
CHANGED_LEAF = Role("its rows change", "scaling", "box", heavy=True)
TOO_SMALL = Role("too few rows", "problem", "box", heavy=True, dashed=True)

_LONGEST_NAME = 12


def rule_text(tree: SplitTree, names: tuple[str, ...], node: int) -> str:
    name = names[tree.inputs[node]]
    if isinstance(name, Indicator) and 0 <= tree.thresholds[node] < 1:
        return f"{shortened(name.column, _LONGEST_NAME)} is {level_names(name)[0]}"
    return f"{short_name(name, _LONGEST_NAME)} ≤ {number(tree.thresholds[node], 4)}"


def rules_drawing(
    tree: FittedTree, roles: Mapping[int, Role] | None = None, *, numbered: bool = False
) -> TreeDrawing:
    """A row goes left where a rule holds. A leaf shows the mean target of its training rows."""
    splits, labels, tooltips = tree.splits, [], {}
    for node, (column, mean) in enumerate(zip(splits.inputs, tree.means, strict=True)):
        level = "empty" if math.isnan(mean) else number(mean, 2 if abs(mean) < 1 else 3)
        labels.append(level if column == LEAF else rule_text(splits, tree.names, node))
        rule = "" if column == LEAF else f"{tree.rule(node)}: "
        tooltips[node] = f"{rule}{tree.rows[node]:,} rows, mean {level}"
    return TreeDrawing(
        labels,
        splits.parents,
        roles=dict.fromkeys(splits.leaves, LEAF_ROLE) | dict(roles or {}),
        badges={node: str(node) for node in range(len(splits))} if numbered else {},
        tooltips=tooltips,
        focus=list(roles or ()),
        most_shown=31,
        longest_label=_LONGEST_NAME + 24,
    )


def shape_drawing(tree: SplitTree) -> TreeDrawing:
    """A tree with neither rules nor rows."""
    return TreeDrawing([""] * len(tree), tree.parents, dict.fromkeys(tree.leaves, LEAF_ROLE))
