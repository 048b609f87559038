"""Any text gives a located mistake, or a formula that can be printed, read back and exported."""

import ast
from contextlib import suppress

import numpy as np
from hypothesis import example, given, settings
from hypothesis import strategies as st

from sbviz.errors import InputError
from sbviz.formula import FormulaError, parse
from sbviz.formula.tokens import quoted
from sbviz.formula.typesetting import typeset
from tests.formula.examples import AWKWARD, EVERY, random_table

NUMBERS = st.sampled_from(
    ["0", "1", "2", ".5", "500", "1e308", "5e-324", "1e-200", "1e22", "pi", "e", "0.0", "1e-999"]
)
NAMES = st.sampled_from(["x", "x", "z"]) | (st.sampled_from(AWKWARD) | st.text()).map(quoted)
CALLS = st.sampled_from([name for name in EVERY if name.isalpha() and name != "aq"] + ["√", "LN"])
FORMULAS = st.recursive(
    NUMBERS | NAMES,
    lambda part: st.one_of(
        st.builds("{}{}{}".format, part, st.sampled_from([*"+-*/^−·÷", "**"]), part),
        st.builds("({}){}({})".format, part, st.sampled_from("+-*/^"), part),
        st.builds("({}){}".format, part, st.sampled_from(["", "²", "⁻¹", "⁰", "⁵⁰⁰", "^-.5"])),
        st.builds("-{}".format, part),
        st.builds("{}({})".format, CALLS, part),
        st.builds("aq({}, {})".format, part, part),
    ),
    max_leaves=10,
)
PIECES = st.sampled_from([*"x2e.+-*/^(),`'\"²⁻ =\n\0½٣√π\ud800", "aq(", "exp(", "y="])
JUMBLES = st.lists(PIECES | st.characters(), max_size=12).map("".join)


@st.composite
def mistyped(draw):
    text = draw(FORMULAS)
    place = draw(st.integers(0, len(text)))
    return text[:place] + draw(PIECES | st.just("")) + text[place + draw(st.integers(0, 1)) :]


def use(text, names=None):
    try:
        formula = parse(text, names)
    except FormulaError as error:
        position = error.position
    else:
        return check(formula)
    assert 0 <= position <= len(text)
    return None


def check(formula):
    assert parse(str(formula), formula.names) == formula
    X = random_table(formula.names, rows=3)
    predictions = formula.predict(X)
    source = formula.python()
    ast.parse(source)
    exported = {}
    exec(source, exported)  # noqa: S102 (what a user would do with it)
    with np.errstate(all="ignore"):
        assert exported["predict"](X).shape == predictions.shape
    assert formula.c().isascii()
    assert formula.folded().n_nodes <= formula.n_nodes
    for export in (formula.spreadsheet, formula.latex, lambda: typeset(formula, X).lines):
        with suppress(InputError):
            assert export()


@settings(max_examples=4 * settings().max_examples)
@given(JUMBLES | mistyped(), st.sampled_from([None, ["x", "z", "flow rate", ""]]))
def test_any_text(text, names):
    use(text, names)


@settings(max_examples=3 * settings().max_examples)
@given(FORMULAS)
@example("1/0 + x")
@example("square(e)")
@example("x*1e308^2")
@example("9" + "² " * 60 + "*x")
@example("(2*x)" + "² " * 60)
@example("sin(exp(exp(exp(9))))")
@example("exp(" * 30 + "2" + ")" * 30)
def test_any_formula(text):
    use(text)
