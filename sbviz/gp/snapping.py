"""Give an exact law the constants that a person would write."""

import numpy as np

from sbviz.gp.constants import fitted
from sbviz.gp.evaluation import evaluate
from sbviz.gp.folding import fold
from sbviz.gp.problem import Problem
from sbviz.gp.tree import CONSTANT, Tree

_MOST_NODES = 80


def snapped(tree: Tree, problem: Problem) -> Tree:
    """Round each constant as far as the fit stays exact. Those that become 0 or 1 fold away."""
    if len(tree) > _MOST_NODES:
        return tree

    def error_of(candidate: Tree) -> float:
        return problem.nmse(evaluate(candidate, problem.X))

    tree = fitted(tree, problem)
    allowed = max(100 * error_of(tree), problem.exact_nmse)
    while True:
        for node in np.flatnonzero(tree.ops == CONSTANT).tolist():
            value = tree.values[node]
            for rounded in (0.0, *(float(f"{value:.{digits}g}") for digits in range(1, 8))):
                if error_of(trial := tree.replace(node, Tree.constant(rounded))) <= allowed:
                    tree = trial
                    break
        folded = fold(tree)
        if len(folded) == len(tree) or error_of(folded) > 100 * allowed:
            return tree
        tree = folded
