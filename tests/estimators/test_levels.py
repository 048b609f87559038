import pickle

import numpy as np
import pandas as pd
import pytest

import sbviz
from sbviz.estimators import as_model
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
