import zipfile

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner
from scipy import stats
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils.estimator_checks import parametrize_with_checks

import sbviz
from sbviz import BayesianTreeRegressor, InputError
from sbviz.cli import main
from tests.bayes import exact

pytestmark = pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")

X, Y = sbviz.load_dataset("sinusoid")
MOVES = {"constant": 40_000, "linear": 40_000, "gp": 800}


@pytest.fixture(scope="module", params=MOVES)
def model(request):
    prior = sbviz.Pinball(3, None)
    return BayesianTreeRegressor(request.param, moves=MOVES[request.param], prior=prior).fit(X, Y)


@parametrize_with_checks([BayesianTreeRegressor(moves=2000, draws=80)])
def test_scikit_learns_checks(estimator, check):
    check(estimator)


def test_new_observations_fall_in_their_intervals(model):
    x = np.linspace(0, 20, 1000)
    truth = np.where(x <= 9.6, np.sin(np.pi * x / 5) + 0.2 * np.cos(4 * np.pi * x / 5), x / 10 - 1)
    new = truth + np.random.default_rng(1).normal(0, 0.1, len(x))
    (low, high), narrow = (
        model.predict_interval(x[:, None]).T,
        model.predict_interval(x[:, None], of="mean"),
    )
    assert 0.84 < np.mean((low < new) & (new < high)) < 0.95
    assert 0 < np.median(np.diff(narrow) / (high - low)[:, None]) < 0.6
    assert model.score(x[:, None], truth) > 0.93


def test_a_single_constant_leaf_predicts_students_t():
    y, rows = Y[:12].to_numpy(), [[0.0]]
    model = BayesianTreeRegressor(min_leaf=7, variance_prior=(3, 0.2), moves=5000).fit(X[:12], y)
    scale = np.sqrt((0.2 * np.ptp(y) ** 2 + 12 * y.var()) / 14)
    for of, factor in (("mean", 1 / 12), ("observation", 13 / 12)):
        law = stats.t(14, y.mean(), scale * np.sqrt(factor))
        ends = model.predict_interval(rows, 0.8, of)[0]
        assert law.cdf(ends) == pytest.approx([0.1, 0.9], abs=0.025)
    assert model.log_score(rows, [0.3]) == pytest.approx(law.logpdf(0.3), abs=0.02)
    assert "no split is possible" in model.problems()[-1]


@pytest.mark.parametrize("leaf", ["linear", "gp"])
def test_one_draw_predicts_its_conditional_mean(leaf):
    inputs, y = np.random.default_rng(0).random((25, 2)), Y[:25].to_numpy()
    model = BayesianTreeRegressor(leaf, min_leaf=20, chains=1, moves=50, draws=1).fit(inputs, y)
    draw = model.run_.events[-1].end.draw
    *ranges, nugget, tau2 = (
        draw.parameters[0] if leaf == "gp" else (1 - 1e-6, draw.states["tau2"][0])
    )
    covariance = exact.leaf_covariance(exact.unit_box(inputs), tau2, ranges or None, nugget)
    signal = covariance - (nugget + 1e-6) * np.eye(25)
    expected = y.mean() + signal @ np.linalg.solve(covariance, y - y.mean())
    assert model.predict(inputs) == pytest.approx(expected)


def test_it_says_whether_the_chains_have_mixed():
    with pytest.warns(ConvergenceWarning, match="have not mixed"):
        stuck = BayesianTreeRegressor(moves=8000).fit(*sbviz.load_dataset("friedman"))
    assert not stuck.mixed_
    model = BayesianTreeRegressor().fit(X, Y)
    assert model.mixed_
    assert list(model.trace_)[:5] == ["chain", "leaves", "height", "log_posterior", "weight"]
    assert model.tree_.n_leaves == model.trace_["leaves"][model.trace_["log_posterior"].idxmax()]


@pytest.mark.parametrize("leaf", MOVES)
def test_awkward_rows_give_sensible_fits(leaf):
    def fitted(inputs, y):
        return BayesianTreeRegressor(leaf, moves=2000).fit(inputs, y)

    ties = np.repeat([0.0, 1.0], 15)
    inputs = np.column_stack([ties, ties, np.ones(30)])
    assert fitted(inputs, 3 * ties).predict(inputs) == pytest.approx(3 * ties, abs=0.02)
    constant = fitted(inputs, np.full(30, 0.1))
    assert (constant.predict_interval(inputs) == 0.1).all()
    assert fitted(inputs[:, 2:], ties).predict([[5]]) == pytest.approx(0.5, abs=0.02)
    assert np.isfinite(fitted([[0], [1]], [1, 2]).predict_interval([[0.5]])).all()


def test_units_do_not_matter():
    plain = BayesianTreeRegressor(moves=4000).fit(X, Y)
    scaled = BayesianTreeRegressor(moves=4000).fit(X * 1e-9, Y * 1e12 + 1e13)
    assert (scaled.predict(X * 1e-9) - 1e13) / 1e12 == pytest.approx(plain.predict(X))


@pytest.mark.parametrize(
    ("options", "rows", "cause"),
    [
        ({"leaf": "gp"}, 2001, "limit is 2,000 rows"),
        ({}, 1, "at least 2 rows"),
        ({"leaf": "liner"}, 20, "Did you mean 'linear'"),
        ({"mix": {"grow": 1}}, 20, "grow and prune"),
        ({"moves": 1e6}, 20, "moves must be a whole number"),
        ({"burn_in": 1000}, 20, "burn_in"),
    ],
)
def test_bad_input_is_named(options, rows, cause):
    with pytest.raises(InputError, match=cause):
        BayesianTreeRegressor(**options).fit(np.arange(rows)[:, None], np.arange(rows))


def test_a_saved_model_predicts_alike_and_holds_rows_only_with_gp_leaves(model, tmp_path):
    sbviz.save(model, tmp_path / "model")
    loaded = sbviz.load(tmp_path / "model")
    assert np.array_equal(loaded.predict(X[::9]), model.predict(X[::9]))
    assert np.array_equal(loaded.predict_interval(X[::9]), model.predict_interval(X[::9]))
    assert (loaded.get_params(), loaded.tree_) == (model.get_params(), model.tree_)
    pd.testing.assert_frame_equal(loaded.diagnostics_, model.diagnostics_)
    with zipfile.ZipFile(tmp_path / "model") as archive:
        content = b"".join(map(archive.read, archive.namelist()))
    assert (Y.to_numpy()[:3].tobytes() in content) == (model.leaf == "gp")

    sbviz.save(model.run_, tmp_path / "run")
    assert sbviz.load(tmp_path / "run").move().proposed == model.run_.move().proposed


def test_the_commands_fit_predict_and_report(tmp_path):
    table, saved = str(tmp_path / "rows.csv"), str(tmp_path / "model.sbviz")
    pd.DataFrame({"<b>x": X["x"], "z": Y}).to_csv(table, index=False)

    def sbviz_command(*arguments):
        return CliRunner().invoke(main, arguments, catch_exceptions=False)

    fit = sbviz_command("fit", table, "--model", "bayesian-tree", "--moves", "8000", "-o", saved)
    assert "if <b>x <= " in fit.stdout
    assert "on 50 test rows" in fit.stdout
    header, *rows = sbviz_command("predict", saved, table, "--interval", "0.9").stdout.split()
    means, low, high = np.array([row.split(",") for row in rows], float).T
    assert header == "prediction,lower,upper"
    assert means == pytest.approx(sbviz.load(saved).predict(X.to_numpy()))
    assert ((low < means) & (means < high)).all()
    sbviz_command("report", saved, table)
    page = (tmp_path / "model-report.html").read_text("utf-8")
    assert "&lt;b&gt;x" in page
    assert "<b>x " not in page
    assert "goes with --model bayesian-tree" in sbviz_command("fit", table, "--leaf", "gp").stderr


def test_the_training_error_of_a_large_table_is_that_of_predict():
    rows = np.arange(20_002.0)[:, None]
    y = rows[:, 0] + 5000 * (rows[:, 0] % 2)
    model = BayesianTreeRegressor(moves=400, draws=20).fit(rows, y)
    assert model.train_nmse_ == pytest.approx(100 * (1 - model.score(rows, y)))
