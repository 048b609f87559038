"""The default algorithm through the estimator, its files and its displays."""

import tracemalloc
from dataclasses import fields

import numpy as np
import pytest

import sbviz
from sbviz.figures.model import front_figure
from sbviz.figures.model_text import summary_html
from sbviz.inspection import Assessment, subject_of

X, Y = (part[::5] for part in sbviz.load_dataset("concrete"))
MAX_NODES = 30


@pytest.fixture
def model():
    return sbviz.SymbolicRegressor(generations=10, max_nodes=MAX_NODES).fit(X, Y)


def test_every_setting_is_a_parameter():
    parameters = sbviz.SymbolicRegressor().get_params()
    assert parameters["algorithm"] == "auto"
    assert {field.name for field in fields(sbviz.Settings)} <= set(parameters)


def test_the_counted_size_and_the_errors_survive_use_and_saving(model, tmp_path):
    assert model.n_nodes_ == model.run_.n_nodes
    assert (model.front_["nodes"] < model.front_["printed_nodes"]).any()
    for row in model.front_.itertuples():
        sbviz.save(model.use(row.nodes), tmp_path / "model.sbviz")
        for each in model, sbviz.load(tmp_path / "model.sbviz"):
            assert each.n_nodes_ == row.nodes <= MAX_NODES
            assert each.formula_.n_nodes == row.printed_nodes
            assert (each.held_out_rows_, each.held_out_nmse_) == ("validation", row.held_out_nmse)
            assert each.train_nmse_ == pytest.approx(100 * (1 - each.score(X, Y)))


def test_displays_name_the_rows_and_both_sizes(model):
    row = model.front_.query("nodes < printed_nodes").iloc[-1]
    page = model.use(row["nodes"])._repr_html_()
    assert f"{row['nodes']} nodes ({row['printed_nodes']} as printed)" in page
    assert "validation NMSE" in page
    assessed = Assessment(subject_of(model), model.formula_)
    assert f"<b>{row['nodes']}</b>, or <b>{row['printed_nodes']}</b>" in summary_html(assessed)
    _, held_out, this = front_figure(assessed).data
    assert (held_out.name, this.x[0]) == ("validation", row["nodes"])


def test_a_typed_formula_has_no_validation_error(model):
    assert np.isnan(model.use("0.1*cement").held_out_nmse_)
    assert model.n_nodes_ == 3


def test_test_rows_take_the_place_of_validation_rows():
    data = sbviz.Data.from_arrays(X, Y, test_share=0.25)
    run = sbviz.Run(data, sbviz.Settings.for_algorithm("auto"))
    list(run.advance(2))
    model = sbviz.SymbolicRegressor.from_run(run)
    assert "test NMSE" in model._repr_html_()
    assert model.held_out_nmse_ == pytest.approx(100 * (1 - model.score(data.X_test, data.y_test)))


def test_a_warm_start_on_other_rows_inherits_models_in_the_users_units(model):
    earlier = model.front_["formula"].iloc[1].tree
    model.set_params(warm_start=True, generations=1).fit(X[:150], Y[:150])
    assert earlier in model.run_.seed_trees
    assert model.n_nodes_ <= MAX_NODES


@pytest.mark.parametrize("as_array", [False, True])
def test_predict_does_not_copy_a_large_table(model, as_array):
    table = X.sample(200_000, replace=True, random_state=0).astype(np.float32)
    given = table.to_numpy() if as_array else table
    expected = model.predict(given)
    tracemalloc.start()
    model.predict(given)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < table.size * 4
    np.testing.assert_array_equal(expected[:50], model.predict(table[:50]))
