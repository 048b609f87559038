"""What is recorded of each offspring, and the limits and choices that kernels read."""

from typing import NamedTuple

import numpy as np

from sbviz.arrays import Floats, Integers
from sbviz.gp.settings import OPERATORS

ORIGINS = (*OPERATORS, "elitism", "initial")
(RDO, AGX, CROSSOVER, MUTATION, WEIGHTED_RDO, ADD_TERM, ADD_FACTOR, WRAP, CUT, ELITISM, INITIAL) = (
    range(len(ORIGINS))
)

OUTCOMES = (
    "grafted",  # a library tree replaced the node
    "constant",  # a constant did
    "impossible",  # no value of the node gives the target on some row
    "too large",  # the offspring broke a limit, so the parent stays
    "constant parent",  # the root's b is 0, so its scaling cannot be undone
    "no effect",  # anything works on every row
    "crossed",
    "mutated",
    "elite",
    "initial",
)
(
    GRAFTED,
    CONSTANT_GRAFTED,
    IMPOSSIBLE_ROW,
    TOO_LARGE,
    CONSTANT_PARENT,
    NO_EFFECT,
    CROSSED,
    MUTATED,
    ELITE,
    FIRST,
) = range(len(OUTCOMES))

VARIATION = np.dtype(
    [
        ("a", "<f8"),  # of the match, or the constant
        ("b", "<f8"),
        ("parent", "<i4"),  # an index into the previous population
        ("mate", "<i4"),  # the donor in crossover, the other parent in AGX
        ("node", "<i4"),  # a prefix position in the parent
        ("mate_node", "<i4"),
        ("origin", "i1"),
        ("outcome", "i1"),
        ("changed", "?"),  # whether the offspring differs from its parent
    ]
)


class Rules(NamedTuple):
    """Settings as numbers."""

    max_height: int
    max_nodes: int
    scale_target: bool
    scaling: int
    """Of library search. It adds as many levels, and twice as many nodes, above the match."""


class Grammar(NamedTuple):
    """What random trees are made of."""

    ops: Integers
    n_inputs: int
    n_terminals: int
    """One more than the inputs if there are random constants."""
    constant_range: Floats
    heights: Integers
    """The least and the greatest."""
