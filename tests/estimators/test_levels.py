import pickle

import numpy as np
import pandas as pd
import pytest

import sbviz
from sbviz.estimators import as_model
from sbviz.figures.model_text import export_html
from sbviz.inspection import Assessment, subject_of
from sbviz.tables import TableWarning
from tests.tables.plant import LAW, NAMES, X, Y

pytestmark = pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")


def formula_model(**changes):
    return sbviz.SymbolicRegressor(generations=2, population_size=20, **changes)


@pytest.mark.parametrize(
    "model",
    [formula_model(seed_formulas=[LAW]), sbviz.BayesianTreeRegressor(moves=4000, min_leaf=3)],
    ids=["formula", "tree"],
)
def test_a_model_reads_raw_tables_wherever_it_has_been(model, tmp_path):
    table = X.assign(batch=[f"B{row}" for row in range(60)])
    with pytest.warns(TableWarning, match="'batch'"):
        model.fit(table, Y)
    assert (model.input_names_, list(model.feature_names_in_)) == (NAMES, list(table))
    expected = model.predict(X)
    assert model.score(table, Y) > 0.9
    sbviz.save(model, tmp_path / "model")
    sbviz.save(model.run_, tmp_path / "run")
    loaded, of_run = (as_model(sbviz.load(tmp_path / name)) for name in ("model", "run"))
    for same in loaded, of_run, pickle.loads(pickle.dumps(model)):  # noqa: S301
        np.testing.assert_allclose(same.predict(X.to_dict("list")), expected)
        np.testing.assert_allclose(same.predict(X.iloc[0].to_dict()), expected[:1])
        with pytest.raises(sbviz.InputError, match="not seen: 'pink'"):
            same.predict(X.assign(colour="pink"))
    np.testing.assert_allclose(loaded.predict(table.to_numpy()), expected)


@pytest.mark.parametrize("colours", [["red", "green"], ["RED", "white"], ["green", "dark blue"]])
def test_a_warm_start_follows_the_levels_of_the_new_rows(colours):
    model = formula_model(warm_start=True).fit(X, Y).use(LAW)
    table = X.assign(colour=colours * 30)
    y = 2 * X["flow"] + 5 * (table["colour"].str.lower() == "red") - 3 * X["stirred"]
    model.set_params(generations=0).fit(table, y)
    inherited = [sbviz.Formula(tree, model.input_names_) for tree in model.run_.seed_trees]
    assert any(np.allclose(formula.predict(table), y) for formula in inherited)


def test_a_warm_start_keeps_a_model_that_is_too_large_as_printed():
    model = formula_model(max_nodes=20, warm_start=True).fit(X, Y)
    model.use(LAW + " + 0.0001*flow*flow" * 4)
    assert model.formula_.n_nodes > 20
    model.front_ = model.front_[:1]
    model.set_params(generations=0).fit(X[:50], Y[:50])
    inherited = [sbviz.Formula(tree, model.input_names_) for tree in model.run_.seed_trees]
    assert any(
        len(formula.used_columns) == 3 and np.allclose(formula.predict(X), Y, atol=0.01)
        for formula in inherited
    )


def test_inspecting_and_varying_take_raw_tables():
    subject = subject_of(LAW + " + `colour=green`", X, Y)
    red = Assessment(subject, subject.formula).dependence(NAMES.index("colour=red"))
    assert red.grid.tolist() == [0, 1]
    assert np.diff(red.average) == pytest.approx(5 - (X["colour"] == "green").mean())
    assert sbviz.vary(LAW, X, Y, node=0).parent.predict(X) == pytest.approx(Y)


def test_a_comparison_takes_a_raw_table():
    table = pd.concat([X, Y.mask(Y.index < 2)], axis=1)
    with pytest.warns(TableWarning, match="plant: Left out 2 of 60 rows"):
        study = sbviz.compare({"plant": table}, ["linear"], seeds=1, n_jobs=1, progress=False)
    assert study.results["test_nmse"].max() < 1e-9


def test_predict_needs_only_the_columns_that_the_formula_uses():
    model = formula_model().fit(X, Y).use("2*flow + 5*`colour=red`")
    for table in X.drop(columns="stirred"), X.assign(stirred=np.nan):
        np.testing.assert_allclose(model.predict(table), Y + 3 * X["stirred"])
    with pytest.raises(sbviz.InputError, match="'flow' has a missing value"):
        model.predict(X.assign(flow=np.nan))


def test_a_tree_prints_its_rules_on_levels_in_words():
    model = sbviz.BayesianTreeRegressor(moves=4000, min_leaf=3).fit(X, Y)
    assert "if colour is not red:" in str(model.tree_)
    assert "if stirred is false:" in str(model.tree_)


def test_a_name_in_place_of_its_contents_gets_the_call_to_make(tmp_path):
    model, path = formula_model().fit(X, Y), tmp_path / "model.sbviz"
    sbviz.save(model, path)
    for advice, call, *arguments in [
        ("read_table", model.fit, "plant.csv", "yield"),
        ("read_table", model.predict, "plant.csv"),
        ("not its name", model.fit, X, "flow"),
        ("sbviz.load", sbviz.explore, path),
        ("sbviz.load", sbviz.inspect, str(path), X, Y),
        ("save its run", sbviz.explore, sbviz.load(path)),
    ]:
        with pytest.raises(sbviz.InputError, match=advice):
            call(*arguments)


@pytest.mark.parametrize("of_run", [False, True])
def test_an_edited_model_is_saved_without_changing_the_estimator(of_run, tmp_path):
    model = formula_model().fit(X, Y)
    before, subject = model.formula_, subject_of(model.run_ if of_run else model)
    (tmp_path / "saved").write_bytes(subject.saved_model(sbviz.parse(LAW, model.input_names_)))
    np.testing.assert_allclose(sbviz.load(tmp_path / "saved").predict(X), Y)
    assert model.formula_ is before


def test_the_spreadsheet_export_names_the_columns_that_it_reads():
    subject = subject_of(LAW, X, Y)
    shown = export_html(Assessment(subject, subject.formula), "Spreadsheet")
    assert "from A on: flow, colour, stirred<" in shown
    assert "C2" in shown
