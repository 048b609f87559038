import io
import json
import os
import zipfile
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from sbviz import (
    BayesianTreeRegressor,
    Data,
    InputError,
    Run,
    Settings,
    SymbolicRegressor,
    load,
    load_dataset,
    memory,
    save,
)
from sbviz.storage import files
from tests.storage.make_examples import EXAMPLES, FOLDER

X, Y = load_dataset("pendulum")
X.columns = ["温度 <b>", "=A1"]


def fitted(generations=3):
    return SymbolicRegressor(
        generations=generations, population_size=np.int64(30), functions=("+", "*", "aq")
    ).fit(X, Y)


@pytest.fixture
def path(tmp_path):
    return tmp_path / "plant.sbviz"


def members(path):
    with zipfile.ZipFile(path) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def write_members(path, contents):
    with zipfile.ZipFile(path, "w") as archive:
        for name, content in contents.items():
            archive.writestr(name, content)


def test_a_model_comes_back_exactly(path):
    model = fitted()
    save(model, path)
    loaded = load(path)
    assert loaded.predict(X.iloc[:, ::-1]).tolist() == model.predict(X).tolist()
    assert (loaded.get_params(), loaded.train_nmse_) == (model.get_params(), model.train_nmse_)
    pd.testing.assert_frame_equal(loaded.front_, model.front_)
    assert "period" in loaded._repr_html_()


def test_a_loaded_model_knows_only_the_errors_that_were_measured(path):
    save(fitted(), path)
    loaded = load(path)
    smallest = loaded.front_.iloc[0]
    assert loaded.use(smallest["nodes"]).train_nmse_ == smallest["train_nmse"]
    assert np.isnan(loaded.use("1.5").train_nmse_)


def test_a_model_carries_no_rows(path):
    save(fitted(), path)
    (text,) = members(path).values()
    assert not any(repr(value).encode() in text for value in [*X.to_numpy().ravel().tolist(), *Y])
    assert load(path).run_ is None


def test_a_loaded_run_continues_as_if_it_never_stopped(path):
    save(fitted(3).run_, path)
    run, whole = load(path), fitted(6).run_
    list(run.advance(3))
    assert run.best() == whole.best()
    assert run.history["train_nmse"].equals(whole.history["train_nmse"])
    assert run.variation(2, 7).offspring == whole.variation(2, 7).offspring


def check_predictions(model, name):
    expected = json.loads((FOLDER / f"{name}.json").read_text())
    assert model.predict(pd.DataFrame(expected["rows"])) == pytest.approx(expected["predictions"])


@pytest.mark.parametrize("name", EXAMPLES)
def test_models_of_version_1_load(name):
    check_predictions(load(FOLDER / f"{name}.sbviz"), name)


def test_a_run_of_version_1_loads_and_goes_on():
    run = load(FOLDER / "run.sbviz")
    check_predictions(run.best(), "model")
    assert [event.number for event in run.advance(1)] == [4]


def test_chains_of_version_1_load():
    run = load(FOLDER / "chains.sbviz")
    check_predictions(BayesianTreeRegressor.from_run(run), "bayesian-tree")


@pytest.mark.parametrize(
    ("changes", "message"),
    [({"version": 2}, "newer sbviz"), ({"kind": "cake"}, "'cake'"), ({"content": {}}, "damaged")],
)
def test_an_unreadable_manifest_says_why(path, changes, message):
    manifest = json.loads(members(FOLDER / "model.sbviz")["sbviz.json"])
    write_members(path, {"sbviz.json": json.dumps(manifest | changes)})
    with pytest.raises(InputError, match=message):
        load(path)


def test_missing_foreign_and_cut_files_say_so(path):
    with pytest.raises(InputError, match="No such file"):
        load(path)
    for write in lambda: path.write_text("x,y\n"), lambda: write_members(path, {"a.xml": ""}):
        write()
        with pytest.raises(InputError, match="not a file saved by sbviz"):
            load(path)
    path.write_bytes((FOLDER / "run.sbviz").read_bytes()[:-40])
    with pytest.raises(InputError, match="damaged or incomplete"):
        load(path)


def test_a_pickled_array_is_refused(path):
    pickled = io.BytesIO()
    np.save(pickled, np.array([None]), allow_pickle=True)
    write_members(path, members(FOLDER / "run.sbviz") | {"y_train.npy": pickled.getvalue()})
    with pytest.raises(InputError, match="allow_pickle"):
        load(path)


def test_a_file_past_the_limit_is_neither_written_nor_read(path, monkeypatch):
    run = load(FOLDER / "run.sbviz")
    monkeypatch.setattr(files, "MAX_BYTES", 1000)
    for attempt in lambda: save(run, path), lambda: load(FOLDER / "run.sbviz"):
        with pytest.raises(InputError, match="past the limits"):
            attempt()
    assert not path.exists()


@given(st.sampled_from(["model.sbviz", "run.sbviz"]), st.floats(0, 0.999), st.integers(1, 255))
def test_a_changed_byte_gives_the_same_model_or_our_error(tmp_path_factory, name, place, change):
    content = bytearray((FOLDER / name).read_bytes())
    content[int(place * len(content))] ^= change
    path = tmp_path_factory.getbasetemp() / "changed.sbviz"
    path.write_bytes(content)
    try:
        loaded = load(path)
    except InputError:
        return
    formula = loaded.best() if name == "run.sbviz" else loaded.formula_
    assert formula == load(FOLDER / "model.sbviz").formula_


def test_a_file_too_large_for_the_memory_is_not_called_damaged(path, monkeypatch):
    rows = np.zeros((2_000_000, 1))
    save(Run(Data.from_arrays(rows, rows[:, 0]), Settings(population_size=2)), path)
    monkeypatch.setattr(memory, "available_bytes", lambda: 10**7)
    with pytest.raises(InputError, match=r"^\S*plant.sbviz needs about 0.10 GB"):
        load(path)


@pytest.mark.parametrize("value", [np.inf, print])
def test_what_could_not_be_loaded_again_is_not_saved(path, value):
    with pytest.raises(InputError, match="could not be loaded again"):
        save(fitted().set_params(max_seconds=value), path)
    data = Data.from_arrays(X, Y)
    with pytest.raises(InputError, match="rows are damaged or of the wrong type"):
        save(Run(replace(data, X_test=data.X_test.astype(int)), Settings()), path)
    assert not any(path.parent.iterdir())


@pytest.mark.skipif(os.name == "nt", reason="Windows has no such permissions")
def test_replacing_a_private_file_keeps_it_private(path):
    path.touch(0o600)
    save(fitted(), path)
    assert path.stat().st_mode & 0o777 == 0o600


def test_what_cannot_be_saved_is_refused(path):
    with pytest.raises(InputError, match="not fitted"):
        save(SymbolicRegressor(), path)
    with pytest.raises(InputError, match="then a path"):
        save(path, fitted())
    with pytest.raises(InputError, match="does not exist"):
        save(fitted(), path / "model.sbviz")
