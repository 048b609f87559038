"""A formula as a few short equations that a person can read."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import count

import sympy
from numpy.typing import ArrayLike

from sbviz.formula.latex import latex, name_latex
from sbviz.formula.model import Formula
from sbviz.formula.parts import split
from sbviz.formula.rounding import checked_rows, short_constants
from sbviz.formula.symbolic import building, expression, number, tree_of
from sbviz.gp.tree import Tree

_READABLE_NAME = re.compile(r"[A-Za-z][A-Za-z0-9_ ]{0,19}(?<! )")
"""Any other name gets a symbol: it could look like arithmetic, or be missing from maths fonts."""


@dataclass(frozen=True)
class Typeset:
    """A formula for display: folded, in named parts, and with short constants."""

    lines: tuple[str, ...]
    """LaTeX equations without dollar signs: the target's, then one for each named part."""
    legend: tuple[tuple[str, str], ...]
    """The LaTeX symbol and the plain name of each column that is not written out."""
    n_nodes: int
    """The size of the folded tree."""


def typeset(formula: Formula, X: ArrayLike, target: str = "y", letters: str = "uvw") -> Typeset:
    """The formula's equations, with constants just long enough to hold on the rows X.

    Parts are named after the first of `letters` that no column has taken.
    """
    folded = formula.folded()
    labels, legend = _labels(folded, target)
    parts = split(folded.tree, [len(name) if _is_readable(name) else 2 for name in formula.names])
    letter = _free_letter(letters, [*formula.names, target])
    labels += [f"{letter}_{{{part}}}" for part in range(1, len(parts))]
    # Sympy sorts by name, so these keep the order of the columns and parts.
    symbols = [sympy.Symbol(f"s{position:06}") for position in range(len(labels))]
    part_symbols = symbols[len(formula.names) :]
    with building():
        values = {
            symbol: expression(part, symbols.__getitem__)
            for symbol, part in zip(part_symbols, parts, strict=True)
        }
        shown = _as_tree(values, symbols[: len(formula.names)])
        shorter = short_constants(shown, checked_rows(formula, X))
        names = dict(zip(symbols, labels, strict=True))
        lines = tuple(
            f"{names[symbol]} = {latex(_shortened(value, shorter), names)}"
            for symbol, value in values.items()
        )
    return Typeset(lines, legend, folded.n_nodes)


def _as_tree(values: dict[sympy.Symbol, sympy.Expr], inputs: list[sympy.Symbol]) -> Tree:
    """What the equations compute, so that rounding is checked on the very constants shown."""
    trees = {symbol: Tree.input(column) for column, symbol in enumerate(inputs)}
    waiting = {symbol: value.free_symbols for symbol, value in reversed(values.items())}
    while waiting:
        symbol = next(symbol for symbol, needs in waiting.items() if needs <= trees.keys())
        trees[symbol] = tree_of(values[symbol], trees)
        del waiting[symbol]
    return trees[next(iter(values))]


def _shortened(value: sympy.Expr, shorter: dict[float, float]) -> sympy.Expr:
    floats = value.atoms(sympy.Float)
    return value.xreplace({c: number(shorter.get(float(c), float(c))) for c in floats})


def _labels(formula: Formula, target: str) -> tuple[list[str], tuple[tuple[str, str], ...]]:
    """The LaTeX of each input and then the target, and the legend of those that got a symbol."""
    labels = [name_latex(name) for name in (*formula.names, target)]
    legend = []
    if not _is_readable(target) or target in formula.names:
        labels[-1] = name_latex(_free_letter("yfgh", formula.names))
        legend.append((labels[-1], target))
    letter = _free_letter("xabcd", [*formula.names, target])
    for column in formula.used_columns:
        if not _is_readable(formula.names[column]):
            labels[column] = f"{letter}_{{{column + 1}}}"
            legend.append((labels[column], formula.names[column]))
    return labels, tuple(legend)


def _is_readable(name: str) -> bool:
    return bool(_READABLE_NAME.fullmatch(name))


def _free_letter(letters: str, names: Sequence[str]) -> str:
    """A letter that no column is named after, with or without a number."""
    taken = {name.rstrip("0123456789_") for name in names}
    return next(
        letter * times for times in count(1) for letter in letters if letter * times not in taken
    )
