import io
import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner

import sbviz
from sbviz.cli import main
from sbviz.formula import parse
from tests.tables import plant

X, Y = sbviz.load_dataset("pendulum")
TABLE = X.assign(period=Y)
QUICK = "--generations 3 --population-size 40 --max-nodes 40"


def sbviz_command(line):
    return CliRunner().invoke(main, line, catch_exceptions=False)


def predictions(result):
    return pd.read_csv(io.StringIO(result.stdout))["prediction"].to_numpy()


@pytest.fixture(autouse=True)
def fit_result(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    TABLE.to_csv("rows.csv", index=False)
    return sbviz_command(f"fit rows.csv {QUICK} --seed 2 -o model.sbviz")


def test_help_imports_nothing_heavy():
    code = "import sys, sbviz.cli; print(*sys.modules)"
    root = Path(sbviz.__file__).parent.parent
    modules = subprocess.check_output([sys.executable, "-c", code], text=True, cwd=root).split()
    assert not {"numpy", "pandas", "numba", "sklearn", "jupyterlab"} & set(modules)


def test_fit_prints_the_saved_model_and_its_errors(fit_result):
    predicted = sbviz.load("model.sbviz").predict(X)
    printed = parse(fit_result.stdout.splitlines()[0].removeprefix("period = "), list(X))
    np.testing.assert_allclose(printed.predict(X), predicted, atol=2e-3 * Y.std())
    train, test = np.split(np.random.default_rng(2).permutation(80), [60])
    errors = [100 * ((predicted - Y) ** 2)[rows].mean() / np.var(Y[rows]) for rows in (train, test)]
    shown = re.findall(r"NMSE: +(\S+) on", fit_result.stdout)
    assert list(map(float, shown)) == pytest.approx(errors, rel=1e-3)
    assert "3/3" in fit_result.stderr


def test_fit_on_every_row_equals_the_estimator():
    line = f"fit rows.csv {QUICK} --target LENGTH --test-share 0 --functions +,* -o all.sbviz"
    assert "on validation rows" in sbviz_command(line).stdout
    model = sbviz.SymbolicRegressor(
        generations=3, population_size=40, max_nodes=40, functions=["+", "*"]
    ).fit(TABLE.drop(columns="length"), X["length"])
    assert sbviz.load("all.sbviz").formula_ == model.formula_


def test_fit_says_when_no_rows_were_held_out():
    line = f"fit rows.csv {QUICK} --test-share 0 --algorithm rdo"
    assert "no rows were held out" in sbviz_command(line).stdout


def test_a_true_law_prints_as_just_that():
    law = pd.DataFrame(np.random.default_rng(0).uniform(1, 5, (100, 2)), columns=["u", "v"])
    law.assign(y=2.5 * law["u"] * law["v"] + 3).to_csv("law.csv", index=False)
    assert sbviz_command("fit law.csv --generations 10").stdout.startswith("y = 2.5*u*v + 3\n")


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("fit rows.csv --target perod", "Did you mean 'period'"),
        ("fit rows.csv --algorithm rdo+lx", "Unknown algorithm"),
        ("fit rows.csv -o ./rows.csv", "would replace an input"),
        ("fit rows.csv -o nowhere/model.sbviz", "does not exist"),
        ("report model.sbviz short.csv", "needs: 'gravity'"),
        ("report model.sbviz rows.csv --target perod", "Did you mean 'period'"),
        ("report model.sbviz rows.csv -o model.sbviz", "would replace an input"),
        ("predict rows.csv model.sbviz", "not a file saved by sbviz"),
        ("predict model.sbviz short.csv", "needs: 'gravity'"),
        ("predict model.sbviz unnamed.csv", "no header and 3 columns"),
    ],
)
def test_a_mistake_gets_one_clear_message(line, message):
    TABLE.drop(columns="gravity").to_csv("short.csv", index=False)
    TABLE.to_csv("unnamed.csv", index=False, header=False)
    result = sbviz_command(line)
    assert (result.exit_code, result.stdout) == (1, "")
    assert message in result.stderr


def test_predict_matches_names_and_keeps_rows_with_gaps():
    table = X.assign(note="text")[["note", "gravity", "length"]].rename(columns=str.title)
    table.loc[[0, 5], "Length"] = np.nan
    table.loc[0] = np.nan
    table.to_csv("new.csv", sep=";", decimal=",", index=False)
    expected = sbviz.load("model.sbviz").predict(X)
    expected[[0, 5]] = np.nan
    result = sbviz_command("predict model.sbviz new.csv")
    np.testing.assert_array_equal(predictions(result), expected)
    assert "2 of 80 rows" in result.stderr


def test_files_without_headers_are_matched_by_position():
    expected = sbviz.load("model.sbviz").predict(X)
    TABLE[["period", *X]].to_csv("all.csv", index=False, header=False)
    X.to_csv("inputs.csv", index=False, header=False)
    sbviz_command(f"fit all.csv {QUICK} --seed 2 --target x0 -o unnamed.sbviz")
    for files in "model.sbviz inputs.csv", "unnamed.sbviz inputs.csv", "unnamed.sbviz all.csv":
        np.testing.assert_array_equal(predictions(sbviz_command(f"predict {files}")), expected)


def test_a_saved_run_predicts_with_its_best_model():
    model = sbviz.SymbolicRegressor(generations=2, population_size=20).fit(X, Y)
    sbviz.save(model.run_, "run.sbviz")
    result = sbviz_command("predict run.sbviz rows.csv")
    np.testing.assert_array_equal(predictions(result), model.predict(X))


def test_report_writes_a_page_beside_the_model():
    assert "model-report.html" in sbviz_command("report model.sbviz rows.csv").stdout
    assert "A formula for period" in Path("model-report.html").read_text("utf-8")


def test_predictions_that_are_not_finite_are_empty_and_counted():
    sbviz.save(sbviz.load("model.sbviz").use("length / gravity"), "ratio.sbviz")
    Path("new.csv").write_text("length,gravity\n1,0\n-1,0\n0,0\n1,2\n")
    result = sbviz_command("predict ratio.sbviz new.csv")
    np.testing.assert_array_equal(predictions(result), [np.nan, np.nan, np.nan, 0.5])
    assert "3 of 4 rows" in result.stderr


def test_a_messy_table_goes_through_fit_predict_and_report():
    table = plant.X.assign(id=range(60), unused=1.5, y=plant.Y)
    table.loc[0, "colour"] = table.loc[1, "id"] = table.loc[2, "unused"] = None
    table.to_csv("plant.csv", index=False)
    fitted = sbviz_command(f"fit plant.csv {QUICK} -o plant.sbviz")
    assert "Left out the column 'id'" in fitted.stderr
    assert "2 of 60 rows for missing cells: 1 in 'colour' and 1 in 'unused'" in fitted.stderr
    assert "2 of 60 rows" in sbviz_command("report plant.sbviz plant.csv").stderr

    sbviz.save(sbviz.load("plant.sbviz").use(plant.LAW), "law.sbviz")
    table.loc[3, "colour"] = "pink"
    table.assign(stirred=table["stirred"].map({True: "yes", False: "no"})).to_csv("new.csv")
    result = sbviz_command("predict law.sbviz new.csv")
    np.testing.assert_allclose(predictions(result), plant.Y.mask(table.index.isin([0, 3])))
    assert "1 in 'colour'" in result.stderr
    assert "'pink', first in row 5" in result.stderr


def test_the_progress_bar_ends_on_the_error_that_is_printed(fit_result):
    (printed,) = re.findall(r"Training NMSE: +(\S+)", fit_result.stdout)
    assert f"training NMSE {printed}]" in fit_result.stderr


def test_predict_and_report_show_the_notes_of_the_reader():
    Path("units.csv").write_text("length,gravity,period\nm,,s\n1,9.8,2\n2,9.8,2.8\n3,9.7,3.5\n")
    for command in "predict", "report":
        assert "Left out row 2" in sbviz_command(f"{command} model.sbviz units.csv").stderr


@pytest.mark.parametrize("levels", ["1,1 1,10 1,2", "+ - 0", "none 5% 10%"])
def test_levels_that_read_as_numbers_go_through_fit_and_predict(levels):
    rows = [f"{level};{y}\n" for y, level in enumerate(levels.split())]
    Path("all.csv").write_text("c;y\n" + "".join(rows * 9))
    Path("new.csv").write_text("c;y\n" + "".join(rows[1:]))
    sbviz_command(f"fit all.csv {QUICK} --categories c -o levels.sbviz")
    result = sbviz_command("predict levels.sbviz new.csv")
    np.testing.assert_allclose(predictions(result), [1, 2], atol=1e-3)
