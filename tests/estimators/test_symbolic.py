import pickle
from itertools import islice

import numpy as np
import pandas as pd
import pytest
import sympy
from sklearn.base import clone
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import parametrize_with_checks

from sbviz import Data, InputError, SymbolicRegressor, load_dataset, parse
from sbviz.gp.settings import Settings
from sbviz.runs import Run

X, Y = load_dataset("pendulum")
EXPECTED_FAILURES = {
    "check_sample_weight_equivalence_on_dense_data": (
        "Weights equal repeated rows only up to rounding, which evolution amplifies, and rows of "
        "weight 0 still set the range of random constants. Repeated rows also change which "
        "rows auto validates on. A short run may pass."
    )
}


def small(**changes):
    sizes = {"generations": 4, "population_size": 40, "max_nodes": 60}
    return SymbolicRegressor(**{"algorithm": "rdo+ls+xls", **sizes} | changes)


each_algorithm = pytest.mark.parametrize("algorithm", ["auto", "rdo+ls+xls"])


def error(model, X=X, y=Y):
    return 100 * np.mean((model.predict(X) - y) ** 2) / np.var(y)


@pytest.fixture
def model():
    return small().fit(X, Y)


@parametrize_with_checks(
    [small(), small(algorithm="auto")],
    expected_failed_checks=lambda _: EXPECTED_FAILURES,
    xfail_strict=False,
)
def test_scikit_learn_checks(estimator, check):
    check(estimator)


def test_it_reports_the_errors_of_predict(model):
    assert model.train_nmse_ == pytest.approx(error(model))
    assert model.train_nmse_ < model.run_.history["train_nmse"].iloc[0]
    assert np.isnan(model.held_out_nmse_)
    assert (model.n_nodes_, len(model.run_.history)) == (len(model.formula_.tree), 5)


def test_sympy_predicts_the_same_from_the_columns_names(model):
    function = sympy.lambdify(sympy.symbols(list(X)), model.sympy())
    np.testing.assert_allclose(function(X["length"], X["gravity"]), model.predict(X))


def test_columns_are_matched_by_name_only_if_fit_had_names(model):
    shuffled = X.assign(note="text")[["note", "gravity", "length"]]
    assert model.predict(shuffled).tolist() == model.predict(X.to_numpy()).tolist()
    with pytest.raises(InputError, match="'gravity'"):
        model.predict(X[["length"]])
    expected = model.predict(X).tolist()
    assert model.fit(X.to_numpy(), Y).predict(X).tolist() == expected
    assert not hasattr(model, "feature_names_in_")


def test_the_seed_alone_decides_the_result(model):
    assert small(n_jobs=2).fit(X, Y).formula_ == model.formula_
    assert small(random_state=1).fit(X, Y).formula_ != model.formula_


@each_algorithm
def test_rows_of_weight_zero_do_not_count(algorithm):
    x = np.linspace(-1, 1, 40)[:, None]
    law, weights = 3 + 2 * x[:, 0], np.arange(40) % 2
    fitted = small(algorithm=algorithm).fit(x, np.where(weights, law, 100), sample_weight=weights)
    assert fitted.train_nmse_ < 1e-12
    np.testing.assert_allclose(fitted.predict(x)[1::2], law[1::2])


@each_algorithm
def test_a_constant_target_and_a_constant_column_just_work(algorithm):
    model = small(algorithm=algorithm)
    np.testing.assert_allclose(model.fit(X, np.full(len(X), 7.0)).predict(X), 7)
    assert model.fit(X.assign(same=1.0), Y).train_nmse_ < 50


@each_algorithm
def test_a_warm_start_after_pickling_equals_one_longer_fit(algorithm):
    first = small(algorithm=algorithm, warm_start=True).fit(X, Y)
    resumed = pickle.loads(pickle.dumps(first))  # noqa: S301
    assert (
        resumed.set_params(generations=7).fit(X, Y).formula_
        == small(algorithm=algorithm, generations=7).fit(X, Y).formula_
    )
    with pytest.warns(UserWarning, match="7 generations already"):
        resumed.fit(X, Y)


def test_a_warm_start_on_other_rows_begins_with_the_earlier_models(model):
    before = error(model, X[:60], Y[:60])
    model.set_params(warm_start=True, generations=0).fit(X[:60], Y[:60])
    assert len(model.run_.data.y_train) == 60
    assert model.train_nmse_ <= before < small(generations=0).fit(X[:60], Y[:60]).train_nmse_


@each_algorithm
def test_a_typed_formula_seeds_the_run(algorithm):
    seeded = small(
        algorithm=algorithm, generations=0, seed_formulas=["sqrt(length / gravity)"]
    ).fit(X, Y)
    assert seeded.train_nmse_ < 1e-12


def test_an_interrupt_keeps_the_best_so_far(monkeypatch):
    expected, advance = small(generations=2).fit(X, Y).formula_, Run.advance

    def interrupted(*arguments):
        yield from islice(advance(*arguments), 3)
        raise KeyboardInterrupt

    monkeypatch.setattr(Run, "advance", interrupted)
    with pytest.warns(UserWarning, match="after generation 2"):
        assert small().fit(X, Y).formula_ == expected


def test_another_formula_can_be_made_the_model(model):
    second = model.front_.iloc[1]
    assert model.use(second["nodes"]).formula_ == second["formula"]
    assert model.train_nmse_ == pytest.approx(error(model))
    assert model.use("2*length").predict(X).tolist() == (2 * X["length"]).tolist()
    assert (model.n_nodes_, model.train_nmse_) == (3, pytest.approx(error(model)))
    with pytest.raises(InputError, match="smallest"):
        model.use(0)
    with pytest.raises(InputError, match="lenght"):
        model.use("lenght")


def test_a_run_becomes_an_estimator_that_repeats_it():
    data = Data.from_arrays(X, Y, test_share=0.25)
    run = Run(data, Settings.for_algorithm("sgp+ls", population_size=30, generations=3), seed=5)
    list(run.advance())
    adopted = SymbolicRegressor.from_run(run)
    assert adopted.held_out_nmse_ == pytest.approx(error(adopted, data.X_test, data.y_test))
    assert clone(adopted).fit(data.X_train, data.y_train).formula_.tree == run.best().tree


def test_parallel_grid_search_over_a_pipeline():
    grid = {"symbolicregressor__generations": [0, 4]}
    search = GridSearchCV(make_pipeline(StandardScaler(), small()), grid, cv=2, n_jobs=2).fit(X, Y)
    assert search.best_score_ > 0.8


@pytest.mark.parametrize(
    "parameter",
    [
        {"algorithm": "rdo+lx"},
        {"functions": ["+", "tan"]},
        {"max_nodes": 0},
        {"generations": -1},
        {"max_seconds": 0},
        {"random_state": "one"},
        {"n_jobs": 0},
    ],
    ids=str,
)
def test_a_bad_parameter_is_named(parameter):
    with pytest.raises(InputError, match=next(iter(parameter)).removesuffix("s")):
        small(**parameter).fit(X, Y)


def test_a_notebook_shows_the_formula_and_errors_with_names_as_text():
    table = pd.DataFrame({"<b>$x$": X["length"]})
    page = small().fit(table, Y)._repr_mimebundle_()["text/html"]
    assert "training NMSE" in page
    assert "period" in page
    assert "<code>&lt;b&gt;$x$</code>" in page
    assert "population_size" in small()._repr_mimebundle_()["text/html"]


@pytest.mark.parametrize("name", ["e", "pi"])
def test_a_formulas_absent_column_never_becomes_a_constant(name):
    foreign = parse(f"{name} * length", [name, "length"])
    with pytest.raises(InputError, match=f"uses '{name}'"):
        small().fit(X, Y).use(foreign)
    with pytest.raises(InputError, match=f"uses '{name}'"):
        small(seed_formulas=[foreign]).fit(X, Y)


def test_a_formulas_columns_are_found_by_name():
    foreign = parse("length / gravity + 2", ["gravity", "unused", "length"])
    predicted = small().fit(X, Y).use(foreign).predict(X)
    np.testing.assert_allclose(predicted, X["length"] / X["gravity"] + 2)


def test_a_masked_cell_is_a_missing_value():
    rows, y = np.ma.array(X.to_numpy(), copy=True), np.ma.array(Y.to_numpy(), copy=True)
    model = small().fit(rows, y)
    rows[3, 1] = y[3] = np.ma.masked
    for call in (
        lambda: small().fit(rows, Y),
        lambda: small().fit(X, y),
        lambda: small().fit(X, Y, sample_weight=y),
        lambda: model.predict(rows),
        lambda: model.formula_.predict(rows),
    ):
        with pytest.raises(InputError, match=r"missing value .* row 3"):
            call()


def test_a_size_that_is_a_float_does_not_become_a_constant_model():
    with pytest.raises(InputError, match="whole number of nodes"):
        small().fit(X, Y).use(25.0)
