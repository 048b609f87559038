"""A variation of one's own making."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any

from numpy.typing import ArrayLike

from sbviz.errors import InputError, unknown_name
from sbviz.formula import Formula
from sbviz.gp.problem import Problem
from sbviz.gp.replay import Case
from sbviz.gp.settings import OPERATORS, WEIGHTED_OPERATORS, Settings
from sbviz.runs.variation import Variation, as_tree
from sbviz.tables import Data


def vary(
    parent: Formula | str,
    X: ArrayLike,
    y: ArrayLike,
    *,
    node: int,
    algorithm: str = "rdo+ls+xls",
    library: Iterable[Formula | str] | None = None,
    operator: str | None = None,
    mate: Formula | str | None = None,
    subtree: Formula | str | None = None,
    **parameters: Any,
) -> Variation:
    """Vary a formula at a node, counted from 0 in prefix order.

    The library is the parent's subtrees unless `library` lists its trees. The operator is the
    algorithm's usual one. "agx" needs a `mate`; "crossover" and "mutation" need the `subtree` to
    put in, and crossover may name the `mate` that it comes from. Other keywords are settings.
    """
    data, settings = Data.from_arrays(X, y), Settings.for_algorithm(algorithm, **parameters)
    operator = operator or max(OPERATORS, key=settings.rate)
    if operator not in OPERATORS:
        raise unknown_name("operator", operator, OPERATORS)
    if operator not in ("crossover", "mutation") and (
        (operator in WEIGHTED_OPERATORS) != settings.is_weighted
    ):
        raise InputError(f"The operator {operator!r} does not go with algorithm={algorithm!r}.")
    if operator == "agx" and mate is None:
        raise InputError("AGX needs a second parent: give mate='...'.")
    if operator in ("crossover", "mutation", "wrap") and subtree is None:
        raise InputError(f"{operator.title()} searches nothing: give subtree='...' to put in.")
    if isinstance(library, str | Formula):
        raise InputError(f"library must be a list of formulas, such as [{str(library)!r}].")
    case = Case(
        Problem(data.X_train, data.y_train),
        settings,
        operator,
        as_tree(parent, data.names),
        node,
        mate=None if mate is None else as_tree(mate, data.names),
        subtree=None if subtree is None else as_tree(subtree, data.names),
    )
    if library is not None:
        case = replace(case, shelf=tuple(as_tree(entry, data.names) for entry in library))
    return Variation(case, data.names, data.target)
