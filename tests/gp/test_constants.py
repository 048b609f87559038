import numpy as np
import pytest
from scipy.optimize import least_squares

from sbviz.formula import parse
from sbviz.gp.constants import fit_constants
from sbviz.gp.problem import nmse
from sbviz.gp.pruning import impacts, prune
from sbviz.gp.tree import CONSTANT, Tree
from tests.gp import twins

RNG = np.random.default_rng(0)
X = RNG.uniform(0.5, 2, (1300, 2))
NOISE, WEIGHTS = RNG.normal(0, 0.05, len(X)), RNG.uniform(0, 2, len(X))


def tree_of(text):
    return parse(text, ["u", "v"]).tree


def test_fitted_constants_are_those_that_scipy_finds():
    y = 1.5 + 2 * np.exp(0.7 * X[:, 0]) / np.sqrt(1 + (3 * X[:, 1]) ** 2) + NOISE
    start = tree_of("1 + aq(1*exp(1*u), 2*v)")
    is_constant = start.ops == CONSTANT

    def residuals(constants):
        values = start.values.copy()
        values[is_constant] = constants
        return np.sqrt(WEIGHTS) * (twins.output(Tree(start.ops, values), X) - y)

    expected = least_squares(residuals, start.values[is_constant], xtol=1e-14, ftol=1e-14).x
    fitted = fit_constants(start, X, y, WEIGHTS)
    np.testing.assert_allclose(fitted.values[is_constant], expected, rtol=1e-3)


@pytest.mark.parametrize("seed", range(30))
def test_fitting_never_raises_the_error(seed):
    tree, y = twins.random_tree(np.random.default_rng(seed), 5, 2, list(twins.VALUES)), X[:, 0] ** 3
    before, after = (nmse(y, twins.output(one, X)) for one in (tree, fit_constants(tree, X, y)))
    assert after <= before * (1 + 1e-9)


@pytest.mark.parametrize("seed", range(8))
def test_an_impact_is_the_rise_in_error_with_the_mean_in_place(seed):
    tree = twins.random_tree(np.random.default_rng(seed), 4, 2, ["+", "-", "*", "aq", "sin"])
    y, expected = X[:, 0] + NOISE, []
    for node in range(len(tree)):
        mean = np.full(len(X), np.average(twins.output(tree, X, node), weights=WEIGHTS))
        expected.append(nmse(y, twins.output(tree, X, replaced={node: mean}), WEIGHTS))
    rise = np.array(expected) - nmse(y, twins.output(tree, X), WEIGHTS)
    np.testing.assert_allclose(impacts(tree, X, y, WEIGHTS), rise, rtol=1e-7, atol=1e-7)


def test_pruning_removes_what_does_not_matter():
    y, tree = 2 * X[:, 0] * X[:, 1] + 3, tree_of("2*u*v + 3 + 0.001*sin(u + v)")
    for pruned in (prune(tree, X, y, max_nodes=7), prune(tree, X, y, max_nmse=0.1)):
        assert len(pruned) == 7
        np.testing.assert_allclose(twins.output(pruned, X), y)
    assert len(prune(tree, X, y, max_nodes=1)) == 1
