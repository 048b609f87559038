"""Slow, obvious statements of the model, which share no code with the sampler."""

import functools
import itertools
import math

import numpy as np
from scipy import stats
from scipy.special import gammaln


def scaled(y):
    return (y - y.mean()) / np.ptp(y)


def unit_box(X):
    return (X - X.min(axis=0)) / np.ptp(X, axis=0) - 0.5


def constant_marginal(n, squares, a, g):
    shape = (a + n - 1) / 2
    prior = a / 2 * np.log(g / 2) - gammaln(a / 2)
    fit = gammaln(shape) - shape * np.log((g + squares) / 2)
    return prior + fit - n / 2 * np.log(2 * np.pi) - np.log(n) / 2


def leaf_covariance(X, tau2, ranges=None, nugget=None):
    """Of a linear or GP leaf's targets, over its variance. X is in the unit box."""
    basis, noise = np.column_stack([np.ones(len(X)), X]), np.eye(len(X))
    if ranges is not None:
        distances = ((X[:, None] - X[None]) ** 2 / ranges).sum(axis=2)
        noise = np.exp(-distances) + (nugget + 1e-6) * noise
    return noise + tau2 * basis @ basis.T


def student_marginal(y, covariance, a, g):
    return stats.multivariate_t(np.zeros(len(y)), covariance * g / a, df=a).logpdf(y)


def all_trees(X, min_leaf):
    """Every valid tree, as nested (input, cut, left, right), with a leaf as ("leaf", rows)."""
    values = [np.unique(column) for column in X.T]

    @functools.cache
    def on(rows):
        trees = [("leaf", rows)]
        for column, cuts in enumerate(values):
            for cut, value in enumerate(cuts):
                left = tuple(row for row in rows if X[row, column] <= value)
                right = tuple(row for row in rows if X[row, column] > value)
                if min(len(left), len(right)) >= min_leaf:
                    pairs = itertools.product(on(left), on(right))
                    trees += [(column, cut, *pair) for pair in pairs]
        return trees

    return on(tuple(range(len(X))))


def leaves(tree):
    return [list(tree[1])] if tree[0] == "leaf" else leaves(tree[2]) + leaves(tree[3])


def rules(tree):
    return ((-1, 0),) if tree[0] == "leaf" else (tree[:2], *rules(tree[2]), *rules(tree[3]))


def log_rule_prior(tree, X):
    counts = [len(np.unique(column)) for column in X.T]
    return -sum(math.log(X.shape[1] * counts[column]) for column, _ in rules(tree) if column >= 0)


def cgm(tree, alpha, beta, depth=0):
    split = alpha * (1 + depth) ** -beta
    if tree[0] == "leaf":
        return 1 - split
    return split * cgm(tree[2], alpha, beta, depth + 1) * cgm(tree[3], alpha, beta, depth + 1)


def dms(tree, rate):
    n = len(leaves(tree))
    return rate**n / (math.expm1(rate) * math.factorial(n)) / (math.comb(2 * n - 2, n - 1) / n)


def pinball(tree, rate, p):
    def deals(node):
        if node[0] == "leaf":
            return 1.0
        n, i = len(leaves(node)), len(leaves(node[2]))
        both = p ** (i - 1) * (1 - p) ** (n - 1 - i) + (1 - p) ** (i - 1) * p ** (n - 1 - i)
        return math.comb(n - 2, i - 1) * both / 2 * deals(node[2]) * deals(node[3])

    splits = len(leaves(tree)) - 1
    return math.exp(-rate) * rate**splits / math.factorial(splits) * deals(tree)


def one_input_posterior(y, a, g, min_leaf=5, alpha=0.5, beta=2.0, depths=14):
    """The log evidence, mean leaf count and mean fit for rows sorted by a distinct input.

    Entry (i, j) of each matrix is about rows i to j - 1. The inside pass sums over the subtrees of
    an interval, and the outside pass over the rest of the tree.
    """
    z, n = scaled(y), len(y)
    sums, squares = (np.r_[0, np.cumsum(power)] for power in (z, z * z))
    first, last = np.indices((n + 1, n + 1))
    rows = np.maximum(last - first, 1)
    means = (sums[last] - sums[first]) / rows
    residuals = np.maximum(squares[last] - squares[first] - rows * means**2, 0)
    # One factor of e for each row keeps the products in range.
    logs = constant_marginal(rows, residuals, a, g) - rows
    marginal = np.exp(np.where(last - first >= min_leaf, logs, -np.inf))
    split = alpha * (1.0 + np.arange(depths)) ** -beta
    inside = [np.zeros_like(marginal)]
    for p in split[::-1]:
        inside.insert(0, (1 - p) * marginal + p / n * inside[0] @ inside[0])
    outside, is_leaf = np.zeros_like(marginal), np.zeros_like(marginal)
    outside[0, n] = 1 / inside[0][0, n]
    for p, below in zip(split, inside[1:], strict=True):
        is_leaf += outside * (1 - p) * marginal
        outside = p / n * np.triu(outside @ below.T + below.T @ outside)
    weighted = is_leaf * means
    fit = np.cumsum(weighted.sum(axis=1) - weighted.sum(axis=0))[:n]
    return np.log(inside[0][0, n]) + n, is_leaf.sum(), y.mean() + np.ptp(y) * fit


def variance_grid(a_range, g_range, points):
    """Values of a and g, even in log(a - 2) and log(g), and the log prior mass of each pair."""
    extra, g = np.meshgrid(np.geomspace(*a_range, points), np.geomspace(*g_range, points))
    return (2 + extra).ravel(), g.ravel(), (np.log(extra * g) - 0.2 * extra - 10 * g).ravel()
