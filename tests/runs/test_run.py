import json
import threading

import numpy as np
import pandas as pd
import pytest

import sbviz
from sbviz.errors import InputError, NotKeptError
from sbviz.gp import engine
from sbviz.gp.problem import nmse
from sbviz.gp.settings import ALGORITHMS

X, y = sbviz.load_dataset("concrete")
DATA = sbviz.Data.from_arrays(X[::6], y[::6], test_share=0.25)
MIXED = {"operator_rates": {"rdo": 0.25, "agx": 0.25, "crossover": 0.25, "mutation": 0.25}}


def new_run(algorithm="rdo+ls+xls", changes=None, **options):
    changes = {"population_size": 60, "max_nodes": 60} | (changes or {})
    return sbviz.Run(DATA, sbviz.Settings.for_algorithm(algorithm, **changes), **options)


def finished(generations, *arguments, **options):
    run = new_run(*arguments, **options)
    list(run.advance(generations))
    return run


def assert_same(one, other):
    assert one.best() == other.best()
    pd.testing.assert_frame_equal(*(run.history.drop(columns="seconds") for run in (one, other)))
    pd.testing.assert_frame_equal(one.ancestry(), other.ancestry())
    pd.testing.assert_frame_equal(one.front, other.front)


@pytest.mark.parametrize(
    ("algorithm", "changes"),
    [
        *((name, {}) for name in ALGORITHMS),
        ("rdo+ls+xls", MIXED),
        # Only the run skips a search whose least match cannot fit. Here every match is the least.
        ("rdo+ls+xls", {"max_nodes": 13, "library": "static", "library_height": 0}),
        ("rdo+ls", {"search_scaling": "shift", "library": "static"}),
    ],
)
def test_a_reopened_variation_gives_the_runs_own_offspring(algorithm, changes):
    run, outcomes = finished(20, algorithm, changes), set()
    for generation in (2, 7, 13, 20):
        members, trees = run.members(generation), run.events[generation].population.trees
        for index, member in members[members.operator != "elitism"].iterrows():
            step = run.variation(generation, index)
            assert (step.operator, step.outcome) == (member.operator, member.outcome)
            assert step.offspring.tree == trees[index]
            assert step.offspring_score.nmse == member.train_nmse
            outcomes.add(step.outcome)
    assert len(outcomes) >= 2


def test_the_ranking_starts_with_the_match_and_what_ifs_leave_the_run_alone():
    run = finished(8)

    def contents():
        return [array.tobytes() for array in run.to_arrays()[1].values()]

    before = contents()
    for index in run.members(8).query("outcome == 'grafted'").index[:10]:
        step = run.variation(8, index)
        assert step.ranking.scaled[0].tree == step.match.tree
        assert step.errors_by_node.nmse[step.node] == step.offspring_score.nmse
        elsewhere = step.what_if(node=0)
        assert elsewhere.is_what_if
        assert elsewhere.offspring_score.nmse == step.errors_by_node.nmse[0]
        runner_up = next(one for one in step.ranking.scaled[1:] if not one.is_constant)
        assert step.what_if(candidate=runner_up).b == runner_up.b
    assert contents() == before


def test_reported_errors_are_those_of_the_formulas():
    run = finished(10)
    last, front = run.events[-1], run.front
    assert last.train_nmse == pytest.approx(nmse(DATA.y_train, run.best().predict(DATA.X_train)))
    test_error = (
        100 * np.mean((DATA.y_test - run.best().predict(DATA.X_test)) ** 2) / DATA.y_test.var()
    )
    assert last.held_out_nmse == pytest.approx(test_error)
    errors = [nmse(DATA.y_train, formula.predict(DATA.X_train)) for formula in front.formula]
    np.testing.assert_allclose(front.train_nmse, errors)
    assert front.nodes.is_monotonic_increasing
    assert front.train_nmse.is_monotonic_decreasing


def test_pauses_and_threads_do_not_change_the_result():
    paused = new_run(changes=MIXED, n_jobs=2)
    for event in paused.advance(9):
        if event.number == 4:
            break
    list(paused.advance(1))
    list(paused.advance(7))
    assert_same(paused, finished(12, changes=MIXED))
    assert not [thread for thread in threading.enumerate() if "sbviz-engine" in thread.name]


def test_an_interrupt_inside_a_generation_loses_nothing(monkeypatch):
    run = finished(5)

    def interrupt(*_):
        raise KeyboardInterrupt

    with monkeypatch.context() as patch:
        patch.setattr(engine, "do_chores", interrupt)
        with pytest.raises(KeyboardInterrupt):
            list(run.advance(3))
    list(run.advance(3))
    assert_same(run, finished(8))


def test_the_first_budget_reached_ends_the_run():
    assert len(list(new_run().advance(3, max_seconds=1000))) == 4
    assert len(list(new_run().advance(1000, max_seconds=1e-9))) == 1
    with pytest.raises(InputError, match="max_seconds"):
        new_run().advance(max_seconds=0)


def test_a_slow_first_population_does_not_end_a_run_that_has_time_left(monkeypatch):
    finished(0)
    clock, adopt = [0.0], engine.Engine.adopt

    def timed_adopt(self, *trees):
        clock[0] += 1 if len(self.roots) else 6
        adopt(self, *trees)

    monkeypatch.setattr(engine.Engine, "adopt", timed_adopt)
    monkeypatch.setattr("time.perf_counter", lambda: clock[0])
    assert [event.seconds for event in new_run().advance(max_seconds=10)] == [6, 7, 8, 9, 10]


def test_past_its_memory_budget_a_run_keeps_the_latest_generations_and_the_ancestry():
    whole, lean = finished(150), finished(150, record_megabytes=1)
    assert 20 < lean.first_kept < 140
    assert sum(array.nbytes for array in lean.to_arrays()[1].values()) < 1e6
    assert_same(lean, whole)
    for row in lean.ancestry().itertuples():
        step = lean.variation(row.generation, row.index)
        assert step.offspring == whole.variation(row.generation, row.index).offspring
        assert step.offspring_score.nmse == row.train_nmse
    assert lean.last_change(10).offspring.tree == lean.events[10].best
    with pytest.raises(NotKeptError, match="record_megabytes"):
        _ = lean.last_change(10).ranking
    with pytest.raises(NotKeptError, match="Generation 3 is no longer kept"):
        lean.members(3)


def test_the_ancestry_leads_from_the_first_population_to_the_best():
    run = finished(15)
    steps = [run.variation(row.generation, row.index) for row in run.ancestry().itertuples()]
    assert [step.parent for step in steps[1:]] == [step.offspring for step in steps[:-1]]
    assert steps[-1].offspring.tree == run.events[-1].best
    assert steps[0].parent_score.nmse in set(run.members(0).train_nmse)


@pytest.mark.parametrize("megabytes", [256, 0.3])
def test_a_run_rebuilt_from_arrays_goes_on_as_if_it_had_never_stopped(megabytes):
    description, arrays = finished(40, record_megabytes=megabytes).to_arrays()
    rebuilt = sbviz.Run.from_arrays(json.loads(json.dumps(description)), arrays)
    list(rebuilt.advance(20))
    assert_same(rebuilt, finished(60))


def test_arrays_that_would_send_a_kernel_astray_are_refused():
    description, arrays = finished(2).to_arrays()
    arrays["trees_nodes"]["left"] = 10**6
    with pytest.raises(InputError, match="damaged"):
        sbviz.Run.from_arrays(description, arrays)


def test_a_seed_formula_is_in_the_first_population():
    run = finished(0, seed_formulas=["cement + 2*age"])
    assert (
        run.events[0].population.trees[0] == sbviz.formula.parse("cement + 2*age", X.columns).tree
    )
    with pytest.raises(InputError, match="max_nodes=60"):
        new_run(seed_formulas=["+".join(["age"] * 40)])


def test_too_many_rows_for_the_population_are_refused_at_once():
    data = sbviz.Data.from_arrays(np.zeros((3000, 1)), np.zeros(3000))
    with pytest.raises(InputError, match="3,000 rows with population_size=100,000"):
        sbviz.Run(data, sbviz.Settings(population_size=100_000))
