import re
import threading

import numpy as np
import pytest

from sbviz.formula import Formula, parse
from sbviz.formula.parts import split
from sbviz.formula.rounding import TOLERANCE, rounded
from sbviz.formula.simplifying import Simplification
from sbviz.formula.typesetting import typeset
from sbviz.gp.evaluation import evaluate
from sbviz.gp.tree import INPUT
from tests.formula.examples import AWKWARD, PAPER, random_table, random_tree

X = random_table("abc")


def large_model(seed, nodes=500, names="abc"):
    return Formula(random_tree(np.random.default_rng(seed), nodes, len(names), PAPER), names)


def test_a_true_law_is_one_clean_line():
    formula = parse("2.9999999998 + 1.25*(2.0000000001*(b*a))", "abc")
    assert typeset(formula, X, "area").lines == (r"\mathrm{area} = 2.5 \cdot a \cdot b + 3",)
    assert str(rounded(formula.folded(), X)) == "2.5*a*b + 3"


def test_only_delicate_constants_are_long():
    formula = parse("0.123456789*(a - 1000000001.23456789) + 0.87654321*b", "abc")
    assert (
        str(rounded(formula, X + np.array([1e9, 0, 0]))) == "0.1235*(a - 1000000001.235) + 0.8765*b"
    )


@pytest.mark.parametrize("offset", [0, 1000])
def test_rounding_keeps_predictions(offset):
    for seed in range(10):
        formula = large_model(seed, 100)
        exact, short = formula.predict(X + offset), rounded(formula, X + offset)
        assert np.abs(short.predict(X + offset) - exact).max() <= TOLERANCE * exact.std()
        assert len(str(short)) < len(str(formula))


def test_the_parts_add_up_to_the_tree():
    for seed in range(5):
        tree = large_model(seed).tree
        parts = split(tree, [1, 1, 1])
        assert max(map(len, parts)) < 70
        whole = parts[0]
        while len(places := np.flatnonzero((whole.ops == INPUT) & (whole.values >= 3))):
            whole = whole.replace(places[0], parts[int(whole.values[places[0]]) - 3])
        assert whole == tree


def test_a_repeated_part_is_written_once():
    part = "sin(1.5*a*b + 2.5*c + 1)"
    lines = typeset(parse(f"a*{part} + exp({part})", "abc"), X).lines
    assert [line.count("sin") for line in lines] == [0, 1]
    assert lines[0].count("u_{1}") == 2


def read_back(latex):
    """The typed formula that a line of the paper's functions spells."""
    text = re.sub(r"\\left|\\right|_\{(\d+)\}", lambda match: match[1] or "", latex)
    text = text.replace(r"\cdot", "*").replace("}{", ")/(").replace(r"\frac", "").replace("\\", "")
    return text.replace("{", "(").replace("}", ")")


@pytest.mark.parametrize("seed", range(3))
def test_the_equations_as_shown_give_the_predictions(seed):
    formula = large_model(seed)
    equations = dict(read_back(line).split(" = ") for line in typeset(formula, X).lines)
    assert len(equations) > 5

    def value(name):
        if name in X:
            return X[name].to_numpy()
        part = parse(equations[name])
        return evaluate(part.tree, np.column_stack([*map(value, part.names), X]))

    exact = formula.predict(X)
    assert np.abs(value("y") - exact).max() <= 1.001 * TOLERANCE * exact.std()


def test_awkward_names_go_to_the_legend():
    text = " + ".join(str(Formula(parse("x").tree, [name])) for name in AWKWARD)
    shown = typeset(parse(text, AWKWARD), random_table(AWKWARD), "<i>$")
    assert shown.legend[0] == ("y", "<i>$")
    assert {"$x$", "<b>", "=A1", "温度", "flow rate (m³/h)", "}"} < {
        name for _, name in shown.legend
    }
    assert not set("$<>%`") & set("".join(shown.lines))
    assert r"\mathrm{lambda}" in "".join(shown.lines)


def test_symbols_never_clash_with_columns():
    names = ["u1", "x1", "a+b", "y"]
    shown = typeset(large_model(0, 200, names), random_table(names), "y")
    assert shown.legend == (("f", "y"), ("a_{3}", "a+b"))
    assert shown.lines[1].startswith("v_{1} = ")


@pytest.mark.parametrize("text", ["7.123456", "log(-a)", "a/0", "a + log(-1)", "sqrt(a - 1)"])
def test_constant_and_undefined_formulas_are_shown(text):
    (line,) = typeset(parse(text, "abc"), X).lines
    assert line.startswith("y = ")
    assert len(line) < 40


def test_the_deepest_formula_is_shown():
    assert len(typeset(parse("aq(a, " * 500 + "b" + ")" * 500, "abc"), X).lines) > 10


def test_simplify_keeps_a_shorter_form():
    formula = parse("(N + E)^2 - N^2 - E^2 + sin(`<b>`)^2 + cos(`<b>`)^2", AWKWARD)
    assert str(formula.simplified(random_table(AWKWARD), seconds=60)) == "2*N*E + 1"


def test_simplify_refuses_a_form_that_predicts_differently():
    formula = parse("(a - b)*(a + b) + (c + 1)^2 - c^2", "abc")
    result = Simplification(formula, X + 1e12, 60).result()
    assert "differently" in result.note
    assert result.formula == formula.folded()


def test_simplify_is_stopped_by_its_limit_and_on_request():
    assert "stopped after 0.3 s" in Simplification(large_model(0), X, 0.3).result().note
    attempt = Simplification(large_model(0), X, 600)
    threading.Timer(0.7, attempt.cancel).start()
    assert "cancelled" in attempt.result().note
