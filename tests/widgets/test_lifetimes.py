"""Every tool ends when it should, frees what it held, and shows what goes wrong behind it."""

import gc
import threading
import weakref
from functools import cache
from types import SimpleNamespace
from unittest.mock import MagicMock

import ipywidgets
import pytest
import tqdm

import sbviz
from sbviz.runs.chains import ChainRun
from sbviz.widgets.background import Background
from tests.widgets.tools import SMALL, settled, text_of

ENDLESS = SMALL | {"generations": 10**6}
X, Y = sbviz.load_dataset("bump")


def through_every_tab(tool):
    for tab in reversed(range(len(tool.tabs.children))):
        tool.tabs.selected_index = tab
        settled(tool)
    return tool


def small_run():
    run = sbviz.Run(sbviz.Data.from_arrays(X, Y), sbviz.Settings.for_algorithm("rdo+ls", **SMALL))
    list(run.advance())
    return run


def explorer():
    tool = sbviz.explore("bump", n_jobs=2, **ENDLESS)
    through_every_tab(settled(tool, tool.step)).start()
    return tool, tool.run


def chains():
    tool = through_every_tab(sbviz.explore_chains(X, Y, moves=10**6, chains=2))
    tool.start()
    return tool, tool.run


@cache
def small_study():
    settings = sbviz.Settings.for_algorithm("rdo+ls", **SMALL)
    return sbviz.compare("bump", [settings], seeds=1, n_jobs=1, progress=False)


def study():
    tool = through_every_tab(sbviz.browse(small_study()))
    return tool, tool.replayed.tool.run


def inspector():
    tool = through_every_tab(sbviz.inspect(small_run()))
    tool.edit(tool.editor.refit)
    return tool, tool.editor


def stepper():
    return sbviz.step_through(run := small_run()), run


TOOLS = {
    **{make.__name__: make for make in (explorer, chains, study, inspector, stepper)},
    "preset": lambda: (tool := sbviz.step_through("growth"), tool.player),
    "priors": lambda: (tool := sbviz.show_priors(), tool.sizes),
    "sliders": lambda: (tool := sbviz.scale_by_hand("u", X, Y), tool.a),
}


@pytest.fixture
def notebook(monkeypatch):
    """A kernel's hooks. Every tool is made by the cell called "cell"."""
    hooks, shell = {}, MagicMock()
    shell.get_parent.return_value = {"metadata": {"cellId": "cell"}}
    shell.events.register = hooks.__setitem__
    monkeypatch.setattr("sbviz.widgets.lifetime.get_ipython", lambda: shell)
    return SimpleNamespace(
        run_again=lambda cell: hooks["pre_run_cell"](SimpleNamespace(cell_id=cell, raw_cell="")),
        kernel=shell.kernel,
    )


@pytest.mark.parametrize("name", TOOLS)
def test_running_its_cell_again_ends_a_tool_and_frees_all_of_it(name, notebook):
    open_comms = ipywidgets.widgets.widget._instances
    before, threads = set(open_comms), set(threading.enumerate())
    tool, subject = TOOLS[name]()
    made = [tool, subject, *(open_comms[key] for key in set(open_comms) - before)]
    made = list(map(weakref.ref, made))
    notebook.run_again("another cell")
    assert tool.comm is not None
    notebook.run_again("cell")
    for thread in set(threading.enumerate()) - threads:
        if not isinstance(thread, tqdm.TMonitor):  # it comes from making the study
            thread.join(20)
            assert not thread.is_alive(), thread.name
    assert set(open_comms) <= before
    del tool, subject
    gc.collect()
    assert [type(each()) for each in made if each() is not None] == []


def test_the_stop_button_pauses_every_tool_at_once(notebook):
    tools = [sbviz.explore("bump", start=True, **ENDLESS) for _ in range(2)]
    tools.append(sbviz.explore_chains(X, Y, moves=10**6, chains=2, start=True))
    assert not any(tool.wait(0.05) for tool in tools)
    notebook.kernel.saved_sigint_handler()
    assert all("Running" not in text_of(settled(tool)) for tool in tools)
    notebook.run_again("cell")


@pytest.mark.parametrize(
    ("name", "broken", "action"),
    [
        ("explorer", "sbviz.runs.Run.advance", lambda tool: tool.reset()),
        ("chains", "sbviz.runs.chains.ChainRun.advance", lambda tool: tool.step()),
        (
            "study",
            "sbviz.study.record.Study.table",
            lambda t: t.tabs.set_trait("selected_index", 2),
        ),
        ("inspector", "sbviz.inspection.Editor.undo", lambda tool: tool.edit(tool.editor.undo)),
        ("preset", "sbviz.course.presets.Preset.open", lambda t: t.presets.set_trait("index", 0)),
        ("priors", "sbviz.widgets.bayes.priors.shape_drawing", lambda tool: tool.draw_again()),
        ("sliders", "sbviz.widgets.by_hand.scaled_by_hand", lambda tool: tool.best.click()),
    ],
)
def test_running_out_of_memory_is_shown_in_the_tool(name, broken, action, monkeypatch):
    tool, _ = TOOLS[name]()
    settled(tool, tool.pause)
    monkeypatch.setattr(broken, MagicMock(side_effect=MemoryError))
    action(tool)
    assert "ran out of memory" in text_of(settled(tool))
    tool.close()


def test_a_reset_that_waits_behind_a_failure_still_happens(monkeypatch):
    tool, may_fail = settled(sbviz.explore_chains(X, Y)), threading.Event()
    first = tool.run
    monkeypatch.setattr(ChainRun, "advance", lambda _: may_fail.wait() / 0)
    settled(tool, tool.start, tool.reset, may_fail.set)
    assert tool.run is not first
    assert "ZeroDivisionError" in tool.error.value
    tool.close()


def test_closing_drops_what_waits_and_cleans_up_after_the_present_request():
    done, has_begun, may_end = [], threading.Event(), threading.Event()
    background = Background(done.append)
    background.submit(lambda: has_begun.set() or done.append(may_end.wait()), lambda: 1 / 0)
    has_begun.wait()
    background.close(lambda: done.append("clean"))
    may_end.set()
    assert background.wait(60)
    assert done == [True, "clean"]
