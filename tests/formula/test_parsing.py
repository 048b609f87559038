import pickle
import subprocess
import sys

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sbviz.errors import InputError
from sbviz.formula import Formula, FormulaError, parse
from sbviz.gp.tree import Tree
from tests.formula.examples import AWKWARD, random_table, random_tree

X = random_table(["x", "z"])
x, z = X.to_numpy().T


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("x^2 + x**2 + x²", 3 * x**2),
        ("-x^2", -(x**2)),
        ("-2^2 + x", x - 4),
        ("2^-x * z", 2**-x * z),
        ("x^z^2", x ** (z**2)),
        (
            "(-x)^3 + x^-2 + x^1.5 + z^0.3 + z⁻¹ + x^0",
            -(x**3) + x**-2 + x**1.5 + z**0.3 + 1 / z + 1,
        ),
        ("x · z × 1e-3 ÷ .5 − 2.", x * z * 1e-3 / 0.5 - 2),
        ("x - z - 1 - -x + +z", 2 * x - 1),
        ("x / z / 2", x / z / 2),
        ("y = SIN (pi*x) + ln(z) + e^x + √(z)", np.sin(np.pi * x) + np.log(z) + np.exp(x) + z**0.5),
        ("aq('x',\n \"z\")", x / np.sqrt(1 + z * z)),
    ],
)
def test_reads_what_people_type(text, expected):
    np.testing.assert_allclose(parse(text, X.columns).predict(X), expected, rtol=1e-12)


def test_keeps_the_typed_structure():
    formula = parse("x*(x + 1)")
    assert (formula.names, formula.n_nodes) == (("x",), 5)
    assert formula.tree.subtree(4) == Tree.constant(1)


@pytest.mark.parametrize("text", ["2.5*u*v + 3", "-16 + 5*(x*x)", "-x^2 - (-3)", "aq(x, -(x + 1))"])
def test_prints_as_typed(text):
    assert str(parse(text)) == text


def test_a_format_shortens_constants():
    assert f"{parse('pi*x'):.3g}" == "3.14*x"


def test_text_is_read_back_as_the_same_tree():
    rng = np.random.default_rng(0)
    for _ in range(500):
        formula = Formula(random_tree(rng, rng.integers(1, 40), len(AWKWARD)), AWKWARD)
        assert parse(str(formula), AWKWARD) == formula


@settings(max_examples=100, derandomize=True, deadline=None)
@given(st.text())
def test_any_name_is_read_back(name):
    formula = Formula(Tree.input(0).scaled(1, 2), [name])
    assert parse(str(formula), [name]) == formula


@pytest.mark.parametrize(
    ("text", "position", "message"),
    [
        ("", 0, "is missing"),
        ("x + ", 3, "is missing"),
        ("2x", 1, "operator"),
        ("x(x + 1)", 0, r"'\*' is missing"),
        ("x * (x + 1", 4, "never closed"),
        ("x + 1)", 5, "never opened"),
        ("1,5*x", 1, "point"),
        ("x + sine(x)", 4, "Did you mean 'sin'"),
        ("1 + X", 4, "Did you mean 'x'"),
        ("aq(x)", 0, "takes 2"),
        ("sin x", 0, "needs brackets"),
        ("2*flow rate", 2, "`flow rate`"),
        ("x + `flow", 4, "quote is never closed"),
        ("x % 2", 2, "no meaning"),
        ("1e999", 0, "too large"),
        ("x^1e300", 2, "at most"),
        ("__import__('os')", 0, "Unknown function"),
    ],
)
def test_mistakes_are_pointed_at(text, position, message):
    with pytest.raises(FormulaError, match=message) as caught:
        parse(text, ["x", "flow rate"])
    assert caught.value.position == position
    assert str(caught.value).endswith(f"\n{text}\n{' ' * position}^")
    assert pickle.loads(pickle.dumps(caught.value)).position == position  # noqa: S301


@pytest.mark.parametrize(
    "text",
    [
        "x" * 500_001,
        "(" * 501 + "x" + ")" * 501,
        "-" * 9999 + "x",
        "x+" * 5001 + "x",
        "x" + "³ " * 30,
        "+" * 50_000 + "x",
        "x" + "^1" * 2001,
        "x" + "² " * 502,
    ],
    ids=["characters", "brackets", "signs", "nodes", "powers", "tokens", "towers", "printed"],
)
def test_limits(text):
    with pytest.raises(InputError, match="at most"):
        parse(text, ["x"])


def test_the_deepest_formula_is_read_and_written():
    text = "1 - (" * 500 + "1 - x" + ")" * 500
    assert str(parse(text)) == text


def test_columns_are_matched_by_name():
    formula = parse("x - z", ["x", "z"])
    np.testing.assert_array_equal(formula.predict(X.assign(other="text").iloc[:, ::-1]), x - z)
    with pytest.raises(InputError, match="'z'"):
        formula.predict(X[["x"]])


def test_sympy_is_imported_only_when_needed():
    code = "import sys, sbviz.formula as f; str(f.parse('x')); print('sympy' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "False"


@pytest.mark.parametrize(
    ("text", "value"), [("x^(4/2)", 4), ("x^2^2", 16), ("x^(1 - 2)", -0.5), ("x^(2 + 1)", -8)]
)
def test_a_computed_whole_exponent_takes_a_negative_base(text, value):
    assert parse(text).predict([[-2.0]]).tolist() == [value]
