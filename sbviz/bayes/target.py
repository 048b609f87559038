"""The density that a chain samples, term by term, and the arrays that define it.

With h the shape prior times the leaves' marginal likelihoods, a chain at inverse temperature k
samples h^k times the rule prior and the priors of all parameters.
"""

import math
from typing import NamedTuple

from sbviz.arrays import Floats, Integers, Records
from sbviz.bayes.leaves import (
    CONSTANT,
    fit_constant,
    fit_linear,
    hash_rows,
    log_marginal,
)
from sbviz.bayes.nodes import FRESH, LEAF, SAME_ROWS, Record, record_type
from sbviz.bayes.processes import Processes, copy_parameters, draw_parameters, fit_process
from sbviz.compiling import step
from sbviz.streams import Stream

PLAN = record_type(
    "leaf min_leaf max_nodes samples_variance seed repetition burn_in one_move",
    "log_prune_odds variance_term log_rules",
)
"""A call's settings, and two terms of the current state that are kept between moves."""

A_RATE, G_RATE, LEAST_A, LEAST_G = 0.2, 10.0, 2.0, 1e-6
LINEAR_TAU2_LIMITS = (1e-2, 1e8)


class Rows(NamedTuple):
    """The training rows as kernels read them."""

    ranks: Integers
    """For each input and row, the place of its value among the input's distinct values."""
    n_cuts: Integers
    log_rules: Floats
    """The log prior probability of any one rule on each input."""
    correlations: Floats
    y: Floats
    design: Floats


class ShapeTables(NamedTuple):
    """A shape prior, as log factors."""

    by_leaves: Floats
    by_depth: Floats
    """At each depth, for a leaf and for a split."""
    by_balance: Floats
    """For a split over so many leaves, with so many on its left. Empty if there is none."""


@step
def log_priors(tree: Records, shapes: ShapeTables, log_rules: Floats) -> tuple[float, float]:
    """Of a tree's shape, and of its rules."""
    shape, rules = shapes.by_leaves[(tree[0]["size"] + 1) >> 1], 0.0
    for index in range(tree[0]["size"]):
        node = tree[index]
        shape += shapes.by_depth[node["depth"], int(node["input"] != LEAF)]
        if node["input"] != LEAF:
            rules += log_rules[node["input"]]
            if len(shapes.by_balance):
                left = tree[index + 1]
                shape += shapes.by_balance[(node["size"] + 1) >> 1, (left["size"] + 1) >> 1]
    return shape, rules


@step
def subtree_likelihood(tree: Records, top: int) -> float:
    total = 0.0
    for node in tree[top : top + tree[top]["size"]]:
        if node["input"] == LEAF:
            total += node["log_marginal"]
    return total


@step
def score_leaves(tree: Records, top: int, kind: int, a: float, g: float, shared: float) -> float:
    """Set the marginal likelihoods of a subtree's fitted leaves, and return their log product."""
    for node in tree[top : top + tree[top]["size"]]:
        if node["input"] == LEAF:
            node["log_marginal"] = log_marginal(node, kind, a, g, shared)
    return subtree_likelihood(tree, top)


@step
def _leaf_with_rows(tree: Records, top: int, leaf: Record) -> int:
    for index in range(top, top + tree[top]["size"]):
        if tree[index]["input"] == LEAF and tree[index]["key"] == leaf["key"]:
            return index
    return FRESH


@step
def fit_constants(tree: Records, top: int, y: Floats, order: Integers) -> None:
    for node in tree[top : top + tree[top]["size"]]:
        if node["input"] == LEAF:
            fit_constant(node, y, order)


@step
def fit_new_regressions(
    tree: Records,
    proposal: Records,
    top: int,
    design: Floats,
    order: Integers,
    gram: Floats,
    tau2: float,
    stream: Stream,
    gp: Processes | None,
) -> None:
    """Fit a proposal's linear or GP leaves, but for those that the current tree already has."""
    for index in range(top, top + proposal[top]["size"]):
        leaf = proposal[index]
        if leaf["input"] != LEAF:
            continue
        hash_rows(leaf, order)
        twin = _leaf_with_rows(tree, top, leaf)
        if gp is None or leaf["source"] == SAME_ROWS:
            leaf["source"] = twin
        if gp is not None:
            if leaf["source"] == FRESH:
                draw_parameters(gp.proposed[index], stream)
            else:
                copy_parameters(gp.parameters[leaf["source"]], gp.proposed[index])
        if twin != FRESH and twin == leaf["source"]:
            leaf["squares"], leaf["log_det"] = tree[twin]["squares"], tree[twin]["log_det"]
        elif gp is None:
            fit_linear(leaf, design, order, gram, tau2)
        elif gp is not None:
            fit_process(leaf, gp.proposed[index], design, order, gram, gp)


@step
def fit_all(
    tree: Records,
    kind: int,
    rows: Rows,
    order: Integers,
    gram: Floats,
    tau2: float,
    gp: Processes | None,
) -> None:
    for index in range(tree[0]["size"]):
        leaf = tree[index]
        if leaf["input"] != LEAF:
            continue
        hash_rows(leaf, order)
        if gp is not None:
            fit_process(leaf, gp.parameters[index], rows.design, order, gram, gp)
        elif kind == CONSTANT:
            fit_constant(leaf, rows.y, order)
        else:
            fit_linear(leaf, rows.design, order, gram, tau2)


@step
def log_variance_prior(a: float, g: float) -> float:
    if a <= LEAST_A or g < LEAST_G:
        return -math.inf
    return math.log(A_RATE * G_RATE) - A_RATE * (a - LEAST_A) - G_RATE * (g - LEAST_G)
