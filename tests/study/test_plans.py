"""What can be entered in a study, what a run keeps, and what a store refuses."""

import numpy as np
import pytest
from sklearn.ensemble import RandomForestRegressor
from sklearn.linear_model import Ridge
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer

import sbviz
from sbviz.budget import Budget
from sbviz.study.algorithms import REGRESSORS, named_algorithms
from sbviz.study.datasets import named_datasets
from sbviz.study.fitting import MOST_CURVE_POINTS
from sbviz.study.store import Store
from tests.study.examples import RDO, SGP, assert_same_answers, in_this_process, plan_of

X, y = sbviz.load_dataset("bump")


def test_a_row_is_what_fitting_that_split_by_hand_gives():
    forest = RandomForestRegressor(5)
    study = in_this_process(plan_of("bump", {"rdo": RDO, "forest": forest}, seeds=2))
    train, test = np.split(np.random.default_rng(1).permutation(len(y)), [60])
    models = {"rdo": sbviz.SymbolicRegressor("rdo+ls+xls", population_size=30, generations=4)}
    for name, model in (models | {"forest": forest}).items():
        model.set_params(random_state=1).fit(X.iloc[train], y[train])
        row = study.results.set_index(["algorithm", "seed"]).loc[name, 1]
        for column, rows in (("train_nmse", train), ("test_nmse", test)):
            assert row[column] == pytest.approx(100 - 100 * model.score(X.iloc[rows], y[rows]))
        np.testing.assert_equal(row["nodes"], getattr(model, "n_nodes_", np.nan))


def test_a_seed_gives_all_algorithms_one_first_population():
    curves = in_this_process(plan_of("bump", [SGP, RDO], seeds=3)).curves
    starts = curves[curves["generation"] == 0].groupby("seed")["train_nmse"]
    assert list(starts.nunique()) == [1, 1, 1]
    assert starts.first().nunique() == 3


def test_a_stored_run_replays_exactly(tmp_path):
    entry = sbviz.SymbolicRegressor("rdo", population_size=30, seed_formulas=["0.123456789 * u"])
    study = in_this_process(plan_of("bump", {"mine": entry}, seeds=2))
    store = Store(tmp_path)
    store.register(study.plan)
    for key, outcome in study.finished.items():
        store.add(key, outcome)
    assert_same_answers(store.study(), study)
    run = store.study().replay("bump", "mine", 1)
    errors = [event.held_out_nmse for event in run.advance()]
    assert errors == list(study.curves.query("seed == 1")["test_nmse"])
    assert len(run.seed_trees) == 1


def test_a_long_run_keeps_a_short_curve_with_both_ends():
    plan = plan_of("cubic", "sgp(population_size=4)", seeds=1, generations=600)
    generations = in_this_process(plan).curves["generation"]
    assert len(generations) <= MOST_CURVE_POINTS
    assert (generations.iloc[0], generations.iloc[-1]) == (0, 600)


def test_a_time_budget_replaces_the_default_generations():
    (algorithm,) = named_algorithms(SGP, Budget(None, 1e-9)).values()
    assert len(algorithm.fit(sbviz.Data.from_arrays(X, y), 0).curve) == 1


@pytest.mark.parametrize(
    ("entry", "shared"),
    [
        (sbviz.SymbolicRegressor(max_seconds=2), Budget(100, None)),
        (sbviz.SymbolicRegressor(generations=100), Budget(None, 2)),
        ("sgp(generations=100)", Budget(None, 2)),
    ],
)
def test_an_entry_keeps_its_own_limit_beside_the_comparisons(entry, shared):
    (algorithm,) = named_algorithms(entry, shared).values()
    assert algorithm.budget == Budget(100, 2)


def test_a_curve_of_auto_counts_nodes_as_its_limit_does_and_invents_no_test_error():
    plan = plan_of("concrete", "auto(population_size=30, max_nodes=15)", seeds=1, test_share=0)
    curves = in_this_process(plan).curves
    assert curves["nodes"].between(1, 15).all()
    assert curves["test_nmse"].isna().all()


def test_every_form_of_a_data_set_gives_the_same_rows(tmp_path):
    frame, file = y.to_frame().join(X), tmp_path / "plant.parquet"
    frame.to_parquet(file)
    sets = named_datasets(["bump", file, frame, (X, y)], target="y")
    assert list(sets) == ["bump", "plant", "data 3", "data 4"]
    alone = [named_datasets(entry, target="y") for entry in ((X, y), frame, file)]
    assert len({rows.digest() for each in (sets, *alone) for rows in each.values()}) == 1


def test_each_named_regressor_is_another_one():
    entries = named_algorithms(list(REGRESSORS), Budget(None, None)).values()
    assert len({repr(entry.estimator) for entry in entries}) == len(REGRESSORS)


def test_text_settings_and_estimators_are_one_algorithm():
    settings = sbviz.Settings.for_algorithm("rdo", max_nodes=50)
    entries = "rdo(max_nodes=50)", settings, sbviz.SymbolicRegressor("rdo", max_nodes=50)
    text, *others = (named_algorithms(entry, Budget(5, None)) for entry in entries)
    assert text == others[0]
    assert list(text.values()) == list(others[1].values())


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"datasets": "yatch"}, "Did you mean 'yacht'"),
        ({"datasets": []}, "at least one data set"),
        ({"datasets": ["cubic", "cubic"]}, "Two data sets are called 'cubic'"),
        ({"datasets": {"mine": (X, y[:5])}}, "In 'mine': X has 80 rows"),
        ({"algorithms": "sgp+lss"}, "Did you mean 'sgp.ls'"),
        ({"algorithms": "sgp(max_node=5)"}, "Did you mean 'max_nodes'"),
        ({"algorithms": "linear(intercept=1)"}, "Did you mean 'fit_intercept'"),
        ({"algorithms": "rdo(library=static)"}, "quote words"),
        ({"algorithms": "sgp(max_nodes=int('5'))"}, "Cannot read"),
        ({"algorithms": "sgp(generations=7)", "generations": 5}, "its own generations=7"),
        ({"algorithms": "sgp(generations=100)", "generations": 5}, "its own generations=100"),
        (
            {"algorithms": sbviz.SymbolicRegressor(max_seconds=1), "max_seconds": 2},
            "its own max_seconds=1",
        ),
        ({"algorithms": Ridge}, "an instance"),
        ({"seeds": 0}, "seeds must be"),
        ({"seeds": range(10**12)}, "seeds must list"),
        ({"test_share": 1}, "test_share"),
        ({"client": "a name"}, "distributed.Client"),
    ],
)
def test_bad_input_is_refused_before_anything_is_written(change, message, tmp_path):
    with pytest.raises(sbviz.InputError, match=message):
        sbviz.compare(**{"datasets": "cubic", "store": tmp_path / "store"} | change)
    assert not (tmp_path / "store").exists()


def pipeline(power, alpha=1.0):
    return make_pipeline(FunctionTransformer(lambda rows: rows**power), Ridge(alpha))


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"datasets": {"new": "cubic", "mine": (X, y + 1e-9)}}, "other data under the name 'mine'"),
        ({"algorithms": {"new": SGP, "gp": "rdo(max_nodes=9)"}}, "differs in max_nodes"),
        ({"algorithms": {"ridge": pipeline(2, alpha=3)}}, "ridge__alpha"),
        ({"algorithms": {"ridge": pipeline(3)}}, "functiontransformer__func"),
        ({"algorithms": {"gp": Ridge()}}, "another 'gp'"),
        ({"generations": 5}, "generations=4, not 5"),
        ({"max_seconds": 5}, "max_seconds=None, not 5"),
        ({"test_share": 0.5}, "test_share=0.25, not 0.5"),
    ],
)
def test_a_store_never_mixes_in_other_data_or_settings(change, message, tmp_path):
    def study():
        algorithms = {"gp": "rdo", "ridge": pipeline(2)}
        return {"datasets": {"mine": (X, y)}, "algorithms": algorithms, "generations": 4}

    store = Store(tmp_path)
    store.register(plan_of(**study(), seeds=1))
    store.register(plan_of(**study(), seeds=2))
    before = store.file.read_bytes()
    with pytest.raises(sbviz.InputError, match=message):
        sbviz.compare(**study() | change, store=tmp_path)
    assert store.file.read_bytes() == before


def test_a_folder_without_a_sound_store_is_named(tmp_path):
    with pytest.raises(sbviz.InputError, match="not the store of a study"):
        sbviz.load_study(tmp_path)
    Store(tmp_path).file.write_text("notes " * 100)
    with pytest.raises(sbviz.SbvizError, match="not a database"):
        sbviz.compare("cubic", store=tmp_path)
    assert Store(tmp_path).file.read_text() == "notes " * 100
