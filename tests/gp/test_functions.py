import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import sbviz
from sbviz.formula import Formula
from sbviz.gp.evaluation import evaluate, node_outputs
from sbviz.gp.functions import FUNCTIONS
from sbviz.gp.tree import Tree
from tests.gp import twins

seeds = st.integers(0, 2**32)
SIDES = [(function, side) for function in FUNCTIONS for side in range(function.arity)]
each_side = pytest.mark.parametrize(
    ("function", "side"), SIDES, ids=[f"{function.name}{side}" for function, side in SIDES]
)


@given(seeds, st.sampled_from([1, 5, 16, 17, 256, 700]))
def test_every_node_gives_what_numpy_gives(seed, rows):
    rng = np.random.default_rng(seed)
    X, tree = rng.uniform(-2, 2, (rows, 3)), twins.random_tree(rng, 4, 3, list(twins.VALUES))
    expected = [twins.output(tree, X, node) for node in range(len(tree))]
    np.testing.assert_allclose(node_outputs(tree, X), expected, rtol=1e-6, atol=1e-12)
    np.testing.assert_array_equal(evaluate(tree, X), node_outputs(tree, X)[0])


@each_side
def test_an_inversion_round_trips(function, side):
    X = np.random.default_rng(0).uniform(0.1, 1.5, (40, 3))
    parent = Tree.call(function.name, *map(Tree.input, range(function.arity)))
    y = twins.output(parent, X, replaced={1 + side: X[:, 2]})
    step = sbviz.vary(Formula(parent, ("x0", "x1", "x2")), X, y, node=1 + side, algorithm="rdo")
    np.testing.assert_allclose(step.desired, X[:, 2], rtol=1e-9)


@each_side
def test_a_slope_is_the_derivative(function, side):
    arguments = np.random.default_rng(0).uniform(0.2, 1.5, (function.arity, 20))
    nudge = 1e-6 * (np.arange(function.arity) == side)[:, None]
    value = twins.VALUES[function.name]
    expected = (value(*arguments + nudge) - value(*arguments - nudge)) / 2e-6
    np.testing.assert_allclose(
        function.slopes[side](*arguments) + 0 * expected, expected, rtol=1e-6
    )


@pytest.mark.parametrize(
    ("parent", "node", "s", "o", "expected"),
    [
        ("x1 * x0", 1, 0, 0, "anything"),
        ("x1 * x0", 1, 0, 2, "impossible"),
        ("0 * x1", 2, 1, 2, "impossible"),
        ("aq(x0, x1)", 2, 0, 0, "anything"),
        ("aq(x0, x1)", 2, 0, 1, "impossible"),
        ("aq(x0, x1)", 2, 1, 0, "impossible"),
        ("aq(x0, x1)", 2, 1, 2, "impossible"),
        ("aq(x0, x1)", 2, -2, 1, "impossible"),
        ("aq(x0, x1)", 2, -2, -2, "value"),
        ("x0 / x1", 2, 0, 1, "impossible"),
        ("x0 / x1", 2, 0, 0, "anything"),
        ("square(x1)", 1, 0, -1, "impossible"),
        ("sqrt(x1)", 1, 0, -1, "impossible"),
        ("exp(x1)", 1, 0, 0, "impossible"),
        ("sin(x1)", 1, 0, 1.5, "impossible"),
        ("tanh(x1)", 1, 0, 1, "impossible"),
        ("x1 + log(x0)", 1, -1, 1, "impossible"),
        ("(x1 + x0 * x1) * x0", 2, 0, 0, "anything"),
    ],
)
def test_special_rows(parent, node, s, o, expected):
    X = np.array([[s, 1.0], [2.0, 0.5], [3.0, 0.7]])
    step = sbviz.vary(parent, X, [o, 0.5, 0.25], node=node, algorithm="rdo")
    first = step.desired[0]
    assert (
        "anything" if np.isnan(first) else "impossible" if np.isinf(first) else "value"
    ) == expected
    assert (step.outcome == "impossible") == (expected == "impossible")


@pytest.mark.parametrize("algorithm", ["rdo", "rdo+ils", "rdo+ls", "rdo+ls+xls"])
def test_the_desired_output_makes_the_root_give_the_target(algorithm):
    rng, checked = np.random.default_rng(1), 0
    for _ in range(120):
        X, y = rng.uniform(0.5, 2, (21, 2)), rng.uniform(0.1, 0.2, 21)
        tree = twins.random_tree(rng, 4, 2)
        node = int(rng.integers(len(tree)))
        step = sbviz.vary(Formula(tree, ("x0", "x1")), X, y, node=node, algorithm=algorithm)
        if step.has_searched:
            root = twins.output(tree, X, replaced={node: step.desired})
            if "+ls" in algorithm:
                root = step.parent_score.a + step.parent_score.b * root
            np.testing.assert_allclose(root, y, rtol=1e-6)
            checked += 1
    assert checked > 60


def test_tanh_is_right_to_the_last_digits():
    random = np.random.default_rng(0)
    x = np.concatenate([random.uniform(-25, 25, 5000), np.geomspace(1e-300, 1e300, 5000)])
    tanh = Tree.call("tanh", Tree.input(0))
    np.testing.assert_allclose(evaluate(tanh, x[:, None]), np.tanh(x), rtol=2e-15)
    assert np.abs(evaluate(tanh, x[:, None])).max() == 1
    ends = np.array([np.inf, -np.inf, np.nan, 0])
    np.testing.assert_array_equal(evaluate(tanh, ends[:, None]), [1, -1, np.nan, 0])
