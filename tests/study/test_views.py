"""A study's figures, its page and its widget."""

import numpy as np
import pytest
from click.testing import CliRunner

import sbviz
from sbviz.cli import main
from sbviz.study.store import Store
from sbviz.study.trials import Outcome
from tests.browser import open_file
from tests.study.examples import RDO, SGP, in_this_process, made_up, plan_of

AWKWARD = "<i>a</i> $b$"


@pytest.fixture(scope="module")
def store(tmp_path_factory):
    algorithms = {"sgp": SGP, "rdo": RDO, AWKWARD: "linear"}
    study = in_this_process(plan_of({"bump": "bump", AWKWARD: "wave"}, algorithms, seeds=3))
    store = Store(tmp_path_factory.mktemp("views") / "study")
    store.register(study.plan)
    *finished, (last, _) = study.finished.items()
    for key, outcome in [*finished, (last, Outcome(error="<i>broken</i>"))]:
        store.add(key, outcome)
    return store.folder


def test_curves_are_medians_and_a_baseline_is_level(store):
    study = sbviz.load_study(store)
    figure = sbviz.study_curves_figure(study, "test_nmse", datasets="bump")
    _, rdo, linear = (trace for trace in figure.data if trace.showlegend)
    runs = study.curves.query("dataset == 'bump' and algorithm == 'rdo'")
    np.testing.assert_allclose(rdo.y, runs.groupby("generation")["test_nmse"].median())
    np.testing.assert_allclose(linear.y, [study.table().medians.loc["bump", AWKWARD]] * 2)


def test_a_wild_run_stays_in_view_with_its_true_value():
    points = sbviz.study_runs_figure(made_up({"a": [1, 2, np.inf]}), "test_nmse").data[1]
    assert (list(points.x), points.text[2]) == ([1, 2, 20], "inf")


def test_the_report_draws_offline_and_keeps_text_as_text(store, browser):
    assert CliRunner().invoke(main, ["report", str(store)]).exit_code == 0
    with open_file(browser, store.with_name("study-report.html")) as tab:
        tab.page.locator(".sb-plot-block").nth(3).locator(".point").first.wait_for()
        assert tab.page.locator(".js-plotly-plot").count() == 4
        assert "<i>broken</i>" in tab.page.locator(".sb-problem").inner_text()
        assert AWKWARD in tab.page.locator(".sb-medians").first.inner_text()
        assert not tab.page.locator("i").count()
        assert not tab.errors


def test_a_click_on_a_run_replays_it_in_the_explorer(store, lab):
    with lab.notebook([f"import sbviz\n(view := sbviz.browse({str(store)!r}))"]) as notebook:
        rdo = notebook.content.locator(".sb-runs-panel .scatterlayer .trace").nth(1)
        rdo.locator(".point").nth(2).click(force=True)
        notebook.content.locator(".sb-convergence-panel .scatterlayer .trace").first.wait_for()
        replayed = "view.replayed.children[0]"
        assert notebook.evaluate(f"{replayed}.wait(300)")
        errors = notebook.evaluate(f"[event.train_nmse for event in {replayed}.run.events]")
        runs = sbviz.load_study(store).curves.query("dataset == 'bump' and algorithm == 'rdo'")
        assert errors == list(runs.query("seed == 2")["train_nmse"])
        assert not notebook.errors


def test_every_tab_shows_every_measure_and_closing_frees_it(store):
    view = sbviz.browse(store)
    shown = set()
    for measure in view.study.measures:
        view.measure.value = measure
        for tab in range(3):
            view.tabs.selected_index = tab
            assert view.wait(60)
        shown |= {view.runs.figure_json, view.overview.figure_json, view.table.value}
    assert len(shown) == 3 * len(view.study.measures)
    view.algorithm.value, view.tabs.selected_index = AWKWARD, 3
    assert view.wait(60)
    assert "no generations to replay" in view.replayed.children[0].value
    view.close()
    assert view.runs.comm is None
