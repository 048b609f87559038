import numpy as np
import pytest

from sbviz.formula import parse
from sbviz.gp.evaluation import evaluate
from sbviz.gp.folding import fold
from tests.formula.examples import EVERY, PAPER, random_tree


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("3 + 2.5*(v*u)", "2.5*u*v + 3"),
        ("1 + 2*(3 + 4*(5 + 6*u))", "48*u + 47"),
        ("0 + 1*(u - 0)/1", "u"),
        ("exp(0)*aq(u, 0) + sqrt(4)", "u + 2"),
        ("0*sin(u) + aq(0, v)", "0"),
        ("u*v + 2*(v*u) - u + u", "3*u*v"),
        ("(u + v) + (u - v)", "2*u"),
        ("2*(u - v) + 3*(u - v)", "5*(u - v)"),
        ("(2*u - 3*v) + (4*u - 5*v)", "6*u - 8*v"),
        ("2*(u + v) + 5*(u + v) - 7*v", "7*u"),
        ("1 + (-2)*u", "1 - 2*u"),
        ("(2*u + 1)*(4*v + 2)", "8*(u + 0.5)*(v + 0.5)"),
        ("3*aq(2*u, v)", "6*aq(u, v)"),
        ("3*(v*aq(2, u))", "aq(6, u)*v"),
        ("(2*u)^2/(4*v)", "u^2/v"),
        ("3*u*v/u", "3*v"),
        ("0.1*u + 0.2*u - 0.3*u + v", "v"),
        ("2*(3*(u - 1e12))", "6*(u - 1000000000000)"),
        ("(1e6 - 2*u) + 3*v - 999990", "3*v - 2*u + 10"),
        ("0.5*(4e6*u + 2e6*v + 2*(u*u))", "2000000*u + 1000000*v + u*u"),
        ("u/0", "u/0"),
        ("u + log(-1)", "u + log(-1)"),
        ("1e200*(1e200*u)", "1e+200*(1e+200*u)"),
    ],
)
def test_folds_to(text, expected):
    assert str(parse(text, ["u", "v"]).folded()) == expected


@pytest.mark.parametrize("functions", [EVERY, PAPER, ("+", "-"), ("*", "/", "-", "square")])
def test_keeps_predictions_and_never_grows(functions):
    rng = np.random.default_rng(1)
    X = rng.uniform(0.5, 2, (30, 3))
    before = after = 0
    for _ in range(500):
        tree = random_tree(rng, rng.integers(1, 50), functions=functions)
        folded, exact = fold(tree), evaluate(tree, X)
        # Rows where the last digits of the inputs decide the output cannot be compared.
        with np.errstate(all="ignore"):
            stable = (np.abs(evaluate(tree, X * (1 + 1e-13)) - exact) < 1e-9) & (abs(exact) < 1e6)
        np.testing.assert_allclose(evaluate(folded, X)[stable], exact[stable], 1e-7, 1e-7)
        assert folded.is_well_formed(3)
        assert len(folded) <= len(tree)
        before, after = before + len(tree), after + len(folded)
    assert after < 0.85 * before


@pytest.mark.parametrize(
    "text",
    [
        "0.1 + 0.3*(0.7 + 0.9*(s - 1e12))",
        "0.3*(s - 1e12) + 0.7*(t - 1e12) + z",
        "(s - 1e12) + 0.123",
        "z + (s - t)",
        "(s - 1e12) + z - (t - 1e12) + 0.5",
        "0.7*z - 0.3*(t - s)",
        "0.3*(s - t + z) + 0.1*z",
        "(s - t) + 3*(s - w)",
        "0.3*(2*s - 2*t)",
        "0.3*(s - t) + 0.4*(s - t)",
        "aq(0.3*(s - 1e12), z)*(0.1*(t - 1e12) + 0.2)",
    ],
)
def test_large_offsets_cost_no_digits(text):
    X = np.random.default_rng(0).normal(size=(50, 4)) + np.array([1e12, 1e12, 1e12, 0])
    formula = parse(text, ["s", "t", "w", "z"])
    np.testing.assert_allclose(formula.folded().predict(X), formula.predict(X), atol=1e-12)
