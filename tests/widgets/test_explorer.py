import threading

import numpy as np
import pandas as pd
import pytest

import sbviz
from tests.widgets.tools import SMALL, settled, text_of


@pytest.fixture
def explore():
    opened = []

    def open_one(*arguments, **settings):
        opened.append(sbviz.explore(*arguments, **settings))
        return settled(opened[-1])

    yield open_one
    for explorer in opened:
        explorer.close()


def errors_of(run):
    return run.history[["train_nmse", "held_out_nmse", "nodes"]].to_numpy().tolist()


def test_watching_stepping_and_scrubbing_do_not_change_the_run(explore):
    one, other = explore("bump", seed=3, **SMALL), explore("bump", seed=3, **SMALL)
    settled(one, one.step)
    settled(one, one.step)
    assert one.generation == 2
    one.go_to(1)
    other.start()
    settled(one, one.start)
    plain = sbviz.Run(one.run.data, one.run.settings, seed=3)
    list(plain.advance())
    assert errors_of(one.run) == errors_of(settled(other).run) == errors_of(plain)
    assert "Finished" in text_of(one)
    assert settled(one, one.start).generation == 12


def test_choosing_auto_brings_its_defaults_and_every_tab_opens(explore):
    explorer = explore("bump", generations=3)
    explorer.controls.algorithm.value = "auto"
    settled(explorer, explorer.start)
    assert explorer.run.settings == sbviz.Settings.for_algorithm("auto", generations=3)
    for tab in range(4):
        explorer.tabs.selected_index = tab
        assert 'role="alert"' not in text_of(settled(explorer))
    assert explorer.inspector.children[0].formula == explorer.run.best()
    explorer.controls.parameters["population_size"].value = 4
    assert explorer.controls.recipe().settings.elites < 4


def test_changed_settings_start_a_new_run_and_keep_an_overlay(explore):
    explorer = explore("bump", start=True, functions=["+", "*"], **SMALL)
    first = explorer.run
    explorer.controls.algorithm.value = "rdo"
    assert settled(explorer).run is first
    settings = settled(explorer, explorer.start).run.settings
    assert (settings.search_scaling, settings.functions) == ("none", ("+", "*"))
    assert '"name":"rdo+ls+xls"' in explorer.overview.convergence.figure_json

    explorer.data.menu.label = "Concrete strength"
    assert settled(explorer, explorer.reset).run.data.target == "strength"
    assert "rdo" not in explorer.overview.convergence.figure_json


def test_a_file_a_table_and_a_fitted_model_open(explore, tmp_path):
    X, y = sbviz.load_dataset("bump")
    pd.concat([y, X], axis=1).to_csv(tmp_path / "bump.csv", index=False)
    from_file, from_table = explore(tmp_path / "bump.csv", target="y"), explore(X, y)
    np.testing.assert_allclose(from_file.run.data.y_test, from_table.run.data.y_test)

    model = sbviz.SymbolicRegressor(algorithm="rdo+ls", **SMALL).fit(X, y)
    explorer = explore(model)
    assert explorer.generation == 6
    assert settled(explorer, explorer.step).run is model.run_
    assert explorer.generation == 7


@pytest.mark.parametrize(
    ("arguments", "settings", "message"),
    [
        (["concret"], {}, "Did you mean 'concrete'"),
        ([[[1.0], [2.0]]], {}, "inputs and a target"),
        ([[[1.0], [np.inf], [3.0], [4.0]], [1, 2, 3, 4]], {}, "x0"),
        ([], {"algorithm": "rdo+lx"}, "algorithm"),
        ([], {"pace": 0}, "pace"),
    ],
)
def test_bad_input_is_refused_in_the_cell(arguments, settings, message):
    with pytest.raises(sbviz.InputError, match=message):
        sbviz.explore(*arguments, **settings)


def test_the_cell_returns_with_a_message_while_the_engine_compiles(monkeypatch):
    compiled, advance = threading.Event(), sbviz.Run.advance
    monkeypatch.setattr(sbviz.Run, "advance", lambda *a, **k: compiled.wait() and advance(*a, **k))
    explorer = sbviz.explore("bump", **SMALL)
    assert "compiled" in text_of(explorer)
    compiled.set()
    assert "Ready" in text_of(settled(explorer))
    explorer.close()


def test_errors_appear_in_the_widget_and_lose_nothing(explore, monkeypatch):
    explorer = explore("bump", start=True, **SMALL)
    explorer.controls.parameters["population_size"].value = 0
    assert "population_size" in text_of(settled(explorer, explorer.start))
    explorer.controls.parameters["population_size"].value = 40

    with monkeypatch.context() as patch:
        patch.setattr(sbviz.Run, "advance", lambda *_, **__: (1 / 0 for _ in "x"))
        assert "ZeroDivisionError" in text_of(settled(explorer, explorer.start))
    assert "ZeroDivisionError" not in text_of(settled(explorer, explorer.start))
    assert explorer.generation == 12


def test_the_slider_keeps_its_end_on_pause(explore):
    explorer = explore("bump", **SMALL)
    settled(explorer, explorer.step)
    assert settled(explorer, explorer.start, explorer.pause)._slider.max == 6
    settled(explorer, explorer.start)
    explorer._session.pace = 0.1
    settled(explorer, explorer.start, explorer.pause)
    assert explorer.generation < explorer._slider.max == 12


def test_a_slow_page_still_gets_the_expression_while_the_run_moves(explore, monkeypatch):
    explorer, typeset = explore("bump", pace=1000, **SMALL | {"generations": 20}), []
    behind_until = [-1]

    def ping():  # the page answers only after the next generation has been made
        behind_until[0] = explorer.generation

    monkeypatch.setattr("sbviz.widgets.explorer.session._SHARE_AT_A_PACE", float("inf"))
    monkeypatch.setattr(explorer._echo, "ping", ping)
    monkeypatch.setattr(explorer, "is_behind", lambda: explorer.generation == behind_until[0])
    monkeypatch.setattr(explorer.overview, "show_expression", lambda _, at: typeset.append(at))
    settled(explorer, explorer.start)
    assert any(0 < generation < 20 for generation in typeset)


def test_a_formula_that_cannot_be_typeset_does_not_stop_the_run(explore, monkeypatch):
    def refuse(*_):
        raise sbviz.InputError("It nests too deeply.")

    monkeypatch.setattr("sbviz.formula.typesetting.typeset", refuse)
    monkeypatch.setattr("sbviz.widgets.explorer.session._SHARE_AT_FULL_SPEED", float("inf"))
    monkeypatch.setattr("sbviz.widgets.echo._PATIENCE_SECONDS", 0)
    explorer = explore("bump", start=True, **SMALL)
    assert explorer.generation == SMALL["generations"]
    assert "It nests too deeply." in text_of(explorer.overview)
