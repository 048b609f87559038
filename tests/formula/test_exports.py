import ctypes
import importlib.util
import os
import shutil
import subprocess

import formulas
import numpy as np
import pandas as pd
import pytest
import sympy
from openpyxl.utils import get_column_letter

import sbviz
from sbviz.errors import InputError
from sbviz.formula import Formula, parse
from sbviz.gp.tree import Tree
from sbviz.tables import Data
from tests.formula.examples import AWKWARD, PAPER, random_table, random_tree

X = random_table(AWKWARD, rows=6)
EVERY_FUNCTION = (
    "aq(N, -E)/(1/2) - (I - lambda) + (-exec)^2 - sqrt(`$x$`)*exp(-`<b>`) + log(`=A1`)"
    "- sin(温度)/(cos(`a``b`)*tanh(`yield_%`)) + 1e-7*`flow rate (m³/h)` + (-2)^2*E^4 - 3^2"
)
EVERY_NAME = Tree.constant(0.25)
for column in range(len(AWKWARD)):
    EVERY_NAME = Tree.call("-", Tree.input(column), EVERY_NAME.scaled(0.1, -0.9))
MODELS = pytest.mark.parametrize(
    "formula",
    [
        parse(EVERY_FUNCTION, AWKWARD),
        Formula(EVERY_NAME, AWKWARD),
        Formula(random_tree(np.random.default_rng(0), 200, len(AWKWARD), PAPER), AWKWARD),
        parse("-1.5", AWKWARD),
    ],
    ids=["functions", "names", "large", "constant"],
)


def assert_predicts(formula, values, rows=X):
    np.testing.assert_allclose(values, formula.predict(rows), rtol=1e-11)


def imported(source, folder):
    (folder / "model.py").write_text(source)
    spec = importlib.util.spec_from_file_location("model", folder / "model.py")
    module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


@MODELS
def test_python_runs_on_tables_dictionaries_and_arrays(formula, tmp_path):
    predict = imported(formula.python(), tmp_path).predict
    named = X.iloc[:, ::-1].assign(extra="text"), X.to_dict("list")
    for table in (*named, X.to_numpy(), X.set_axis(range(X.shape[1]), axis=1)):
        assert predict(table).shape == (len(X),)
        assert_predicts(formula, predict(table))


def test_python_takes_the_deepest_formula(tmp_path):
    formula = parse("aq(1, " * 500 + "N" + ")" * 500, AWKWARD)
    assert_predicts(formula, imported(formula.python("deep"), tmp_path).deep(X))


@MODELS
@pytest.mark.skipif(not (shutil.which("cc") or os.getenv("CI")), reason="needs a C compiler")
def test_c_compiles_without_warnings_and_runs(formula, tmp_path):
    (tmp_path / "model.c").write_text(formula.c())
    flags = ["-std=c99", "-Wall", "-Wextra", "-Werror", "-pedantic", "-shared", "-fPIC"]
    subprocess.run(["cc", *flags, "model.c", "-o", "model.so", "-lm"], cwd=tmp_path, check=True)
    predict = ctypes.CDLL(str(tmp_path / "model.so")).predict
    predict.restype = ctypes.c_double
    assert_predicts(formula, [predict((ctypes.c_double * len(row))(*row)) for row in X.to_numpy()])


@MODELS
def test_a_formula_library_recomputes_the_spreadsheet_formula(formula):
    header = ["id", *reversed(AWKWARD)]
    cell = formulas.Parser().ast(formula.spreadsheet(header, row=7))[1].compile()
    names = {f"{get_column_letter(i + 1)}7": name for i, name in enumerate(header)}
    values = [cell(*(row[names[address]] for address in cell.inputs)) for _, row in X.iterrows()]
    assert_predicts(formula, np.array(values, float).reshape(-1))


def test_exports_read_columns_of_levels(tmp_path):
    table = pd.DataFrame({"a kind": ['5" (Pipe {0}', "b", "c", " B"] * 2, "on": ["yes", "no"] * 4})
    names = Data.from_arrays(table.replace(" B", "b"), range(8)).names
    formula = parse('2*`a kind=5" (Pipe {0}` + 3*`a kind=b` + 7*on', names)
    expected = [9, 3, 7, 3] * 2
    predict = imported(formula.python(), tmp_path).predict
    assert predict(table).tolist() == formula.predict(table).tolist() == expected
    assert np.isnan(predict(table.assign(on="perhaps"))).all()
    cell = formulas.Parser().ast(formula.spreadsheet())[1].compile()
    assert [float(np.ravel(cell(*row))[0]) for row in table.to_numpy()] == expected
    assert {symbol.name for symbol in formula.sympy().free_symbols} == set(names) - {"a kind=c"}
    assert parse(str(formula), names) == formula


def test_a_formula_too_long_for_a_cell_names_one_that_fits():
    def waves(count):
        return parse(" + ".join(f"sin({np.pi + i}*x)" for i in range(count)))

    with pytest.raises(InputError, match=r"8,192\. The largest .* fits has 499 nodes"):
        waves(500).spreadsheet(front=[waves(2), waves(100), waves(450)])
    with pytest.raises(InputError, match=r"64 functions.*Prune"):
        parse("sin(" * 65 + "x" + ")" * 65).spreadsheet()


def test_bad_export_options_are_named():
    formula = parse("x + z")
    with pytest.raises(InputError, match="'z'"):
        formula.spreadsheet(["x"])
    with pytest.raises(InputError, match="row"):
        formula.spreadsheet(row=0)
    with pytest.raises(InputError, match="plain word"):
        formula.python("f(): pass #")


def through_sympy(formula, rows):
    stand_ins = {sympy.Symbol(name): sympy.Dummy() for name in formula.names}
    with sympy.evaluate(False):
        value = formula.sympy().xreplace(stand_ins)
    return sympy.lambdify(list(stand_ins.values()), value)(*np.asarray(rows).T)


@MODELS
def test_sympy_has_the_columns_as_symbols(formula):
    used = {formula.names[column] for column in formula.folded().used_columns}
    assert formula.sympy().free_symbols == set(map(sympy.Symbol, used))
    assert_predicts(formula, through_sympy(formula, X))


@pytest.mark.parametrize("text", ["0.3*(t - 1000000000000.123)", "2*exp(t - 1000000000000.5)"])
def test_sympy_keeps_large_offsets(text):
    formula, rows = parse(text), 1e12 + X.to_numpy()[:, :1]
    assert_predicts(formula, sympy.lambdify(sympy.Symbol("t"), formula.sympy())(rows[:, 0]), rows)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("3 + 2.5*(u*x12)", r"2.5 \cdot u \cdot x_{12} + 3"),
        ("aq(1e-7, `yield_%`)", r"\frac{1 \cdot 10^{-7}}{\sqrt{\mathrm{yield\_\%}^{2} + 1}}"),
        ("1 - lambda", r"1 - \mathrm{lambda}"),
        (r"`$\input{a}<b>温度`", r"\mathrm{\$\backslash{}input\{a\}{<}b{>}\text{温度}}"),
    ],
)
def test_latex(text, expected):
    assert parse(text).latex() == expected


def test_a_functions_name_is_checked_against_its_own_language():
    formula = parse("exp(x)")
    assert "double yield(" in formula.c("yield")
    assert "def double(" in formula.python("double")
    for export, name in (formula.c, "double"), (formula.c, "exp"), (formula.python, "np"):
        with pytest.raises(InputError, match="another name"):
            export(name)


@pytest.mark.parametrize(
    ("levels", "cells"),
    [
        ("01 02 03", ["01", "02", "03", 2, 2.0, " 3.00"]),
        ("AA Aa aa", ["aa", " Aa", "AA"]),
        ("1.1 1.10 1.2", ["1.10", "1.1", "1.2"]),
    ],
)
def test_exports_match_levels_as_predict_does(levels, cells, tmp_path):
    names = Data.from_arrays({"c": pd.Categorical(levels.split())}, range(3)).names
    formula = parse("`{}` + 2*`{}` + 4*`{}`".format(*names), names)
    expected = formula.predict({"c": cells}).tolist()
    assert set(expected) == {1, 2, 4}
    assert imported(formula.python(), tmp_path).predict({"c": cells}).tolist() == expected
    cell = formulas.Parser().ast(formula.spreadsheet())[1].compile()
    assert [float(np.ravel(cell(value))[0]) for value in cells] == expected


@pytest.mark.parametrize(
    "text", ["tanh(-1 - p - f)", "sin(0 - (p + f))", "aq(p, 1 + 2*tanh(p*(f - 1) - 0.7))"]
)
def test_sympy_takes_negative_sums_under_odd_functions(text):
    formula, rows = sbviz.parse(text, ["p", "f"]), np.array([[0.3, 1.2], [-1, 0.4]])
    value = formula.sympy()
    assert value.has(sympy.tanh, sympy.sin)
    np.testing.assert_allclose(sympy.lambdify(["p", "f"], value)(*rows.T), formula.predict(rows))
    assert formula.latex().count("\\tanh") + formula.latex().count("\\sin") == 1


def test_sympy_gives_the_expression_that_a_user_would_write():
    p, f = sympy.symbols("p f")
    value = sbviz.parse("tanh(p)*f + cos(f)^2 + exp(sin(p)) + 1", ["p", "f"]).sympy()
    assert value == sympy.tanh(p) * f + sympy.cos(f) ** 2 + sympy.exp(sympy.sin(p)) + 1
