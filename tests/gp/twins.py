"""Slow, obvious versions of what the kernels do. They share no arithmetic with them."""

import numpy as np

from sbviz.gp.functions import FUNCTIONS
from sbviz.gp.tree import CONSTANT, INPUT, Tree

VALUES = {
    "+": np.add,
    "-": np.subtract,
    "*": np.multiply,
    "aq": lambda a, b: a / np.sqrt(1 + b * b),
    "/": np.divide,
    "square": np.square,
    "sqrt": np.sqrt,
    "exp": np.exp,
    "log": np.log,
    "sin": np.sin,
    "cos": np.cos,
    "tanh": np.tanh,
}
PAPER_FUNCTIONS = ("+", "-", "*", "aq")


def output(tree, X, node=0, replaced=None):
    """A node's output. `replaced` maps nodes to outputs that they give instead."""
    if replaced and node in replaced:
        return replaced[node]
    if tree.ops[node] == CONSTANT:
        return np.full(len(X), tree.values[node])
    if tree.ops[node] == INPUT:
        return X[:, int(tree.values[node])]
    arguments = [output(tree, X, child, replaced) for child in tree.children(node)]
    with np.errstate(all="ignore"):
        return VALUES[FUNCTIONS[tree.ops[node]].name](*arguments)


def random_tree(rng, height, n_inputs, functions=PAPER_FUNCTIONS):
    if height == 0 or rng.random() < 0.15:
        if rng.random() < 0.3:
            return Tree.constant(rng.uniform(-3, 3))
        return Tree.input(rng.integers(n_inputs))
    name = str(rng.choice(functions))
    arity = 2 if name in (*PAPER_FUNCTIONS, "/") else 1
    return Tree.call(
        name, *(random_tree(rng, height - 1, n_inputs, functions) for _ in range(arity))
    )


def distance(desired, values, scaling, weights=None):
    """Each output's mean squared distance after scaling, in long doubles, but for NaN rows."""
    kept = ~np.isnan(desired)
    d, o = desired[kept].astype(np.longdouble), values[..., kept].astype(np.longdouble)
    w = np.ones(len(d)) if weights is None else weights[kept]

    def mean(rows):
        return (rows @ w / w.sum())[..., None]

    if scaling != "none":
        d, o = d - d[0], o - o[..., :1]
        d, o = d - mean(d), o - mean(o)
    if scaling == "linear":
        o = o * mean(d * o) / np.where(mean(o * o) > 0, mean(o * o), 1)
    return mean((d - o) ** 2)[..., 0].astype(float)


def subtree_outputs(trees, X):
    """The height and output of every distinct subtree that is finite and clearly not constant."""
    found = {}
    for tree in trees:
        for node in range(len(tree)):
            subtree = tree.subtree(node)
            if subtree not in found:
                found[subtree] = output(subtree, X)
    return {
        tree: values
        for tree, values in found.items()
        if np.isfinite(values).all() and values.std() > 1e-10 * max(np.abs(values).max(), 1e-3)
    }
