"""How much each subtree matters, and making a tree smaller by that."""

from collections.abc import Iterator

import numpy as np

from sbviz.arrays import Floats, Integers
from sbviz.compiling import kernel
from sbviz.gp.constants import fitted
from sbviz.gp.evaluation import evaluate, fill, node_outputs
from sbviz.gp.folding import fold
from sbviz.gp.lanes import LANES, padded
from sbviz.gp.problem import Problem
from sbviz.gp.rowwise import apply
from sbviz.gp.scaling import Target, prediction_error
from sbviz.gp.tree import ARITY, CONSTANT, Ops, Tree

_BLOCK = 1024
"""Rows held at a time, so that memory does not grow with the table."""


@kernel
def _add_errors_without(
    ops: Ops,
    parents: Integers,
    sizes: Integers,
    outputs: Floats,
    means: Floats,
    target: Target,
    rows: Floats,
    errors: Floats,
) -> None:
    for cut in range(len(ops)):
        fill(rows[0, :LANES], means[cut])
        node, changed = cut, rows[0, :LANES]
        while node > 0:
            above = parents[node]
            left = changed if node == above + 1 else outputs[above + 1]
            right = changed
            if node == above + 1 and ARITY[ops[above]] == 2:
                right = outputs[node + sizes[node]]
            apply(ops[above], left, right, rows[1])
            node, changed = above, rows[1]
        errors[cut] += prediction_error(target, changed, 0.0, 1.0)


def _means_and_errors(tree: Tree, problem: Problem) -> tuple[Floats, Floats]:
    """Each node's mean output, and the tree's NMSE with that constant in the node's place."""
    whole, means, errors = problem.target, np.zeros(len(tree)), np.zeros(len(tree))
    blocks = [slice(start, start + _BLOCK) for start in range(0, len(problem.y), _BLOCK)]
    with np.errstate(all="ignore"):
        for block in blocks:
            outputs = node_outputs(tree, problem.X[block])
            means += np.einsum("ij,j->i", outputs, whole.weights[block][: outputs.shape[1]])
    means = np.where(tree.ops == CONSTANT, tree.values, means)
    structure = tree.ops.copy(), tree.parents, tree.sizes
    for block in blocks:
        outputs = padded(node_outputs(tree, problem.X[block]))
        target = whole._replace(values=whole.values[block], weights=whole.weights[block])
        _add_errors_without(*structure, outputs, means, target, padded(outputs[[0, 0]]), errors)
    return means, errors * (100 / problem.error_scale)


def impacts(tree: Tree, X: Floats, y: Floats, weights: Floats | None = None) -> Floats:
    """For each node, the rise in NMSE when its subtree is replaced by its mean output."""
    problem = Problem(X, y, weights)
    rise = _means_and_errors(tree, problem)[1] - problem.nmse(evaluate(tree, X))
    return np.where(tree.ops == CONSTANT, 0.0, rise)


def _cuts(tree: Tree, problem: Problem, count: int) -> list[Tree]:
    """Smaller trees, each without a subtree whose loss per node saved is among the least."""
    means, errors = _means_and_errors(tree, problem)
    rise = errors - problem.nmse(evaluate(tree, problem.X))
    cuts: list[Tree] = []
    for node in np.argsort(rise / (tree.sizes + 1), kind="stable").tolist():
        if tree.ops[node] != CONSTANT and np.isfinite(means[node]):
            cut = fold(tree.replace(node, Tree.constant(means[node])))
            if len(cut) < len(tree) and cut not in cuts:
                cuts.append(cut)
            if len(cuts) == count:
                break
    return cuts


def prunings(tree: Tree, problem: Problem) -> Iterator[tuple[Tree, float]]:
    """Ever smaller trees with their NMSE, from the folded tree down to a constant.

    Each step cuts a subtree and refits the constants. For a small tree several cuts are tried.
    """

    def error_of(candidate: Tree) -> float:
        return problem.nmse(evaluate(candidate, problem.X))

    tree = fold(tree)
    error = error_of(tree)
    while True:
        yield tree, error
        is_small = len(tree) <= 60
        cuts = [
            fitted(cut, problem, 8 if is_small else 1)
            for cut in _cuts(tree, problem, 1 + 3 * is_small)
        ]
        if not cuts:
            return
        errors = [error_of(cut) for cut in cuts]
        costs = [
            (new - error) / (len(tree) - len(cut)) for cut, new in zip(cuts, errors, strict=True)
        ]
        tree, error = cuts[int(np.argmin(costs))], errors[int(np.argmin(costs))]


def prune(
    tree: Tree,
    X: Floats,
    y: Floats,
    weights: Floats | None = None,
    *,
    max_nodes: int | None = None,
    max_nmse: float | None = None,
) -> Tree:
    """Cut a tree down to `max_nodes`, and then on for as long as it stays within `max_nmse`."""
    problem, chosen = Problem(X, y, weights), tree
    for smaller, error in prunings(tree, problem):
        must_shrink = max_nodes is not None and len(chosen) > max_nodes
        if not (must_shrink or (max_nmse is not None and error <= max_nmse)):
            break
        chosen = smaller
    return chosen if chosen is tree else fitted(chosen, problem)
