import numpy as np
import pandas as pd
import pytest

import sbviz
from sbviz.bayes.nodes import KINDS, OUTCOMES
from sbviz.bayes.settings import Settings
from sbviz.bayes.tree import SplitTree
from sbviz.figures.bayes.story import move_story
from sbviz.runs.chains import ChainRun
from sbviz.runs.chains.slices import Slice


@pytest.fixture(scope="module")
def run():
    X, y = sbviz.load_dataset("friedman")
    X = X.iloc[:150, :4].add_prefix("<i>")
    settings = Settings(mix="all", moves=8000, chains=2, draws=200)
    return ChainRun(sbviz.Data.from_arrays(X, y[:150]), settings).finish()


def test_every_kind_and_outcome_has_frames(run):
    seen = set()
    for kind, outcome in np.argwhere(sum(event.counts for event in run.events[::2])):
        move = run.find_move(KINDS[kind], OUTCOMES[outcome], start=0)
        story = move_story(move)
        for position, step in enumerate(story.steps):
            assert "<i>" not in story.stored_frame(position, {})["sentence"]
            seen.add(step.title)
        assert story.steps[-1].title == ("Draw" if move.terms else "Result")
    assert seen == {"Tree", "Pick", "Cut", "Merge", "Propose", "Rows", "Ratio", "Draw", "Result"}


def test_a_slice_shows_only_the_cuts_that_it_crosses():
    X = np.array([[0, 0, 0], [1, 1, 1], [4, 4, 4.0]])
    tree = SplitTree((2, 0, -1, 1, -1, -1, 1, -1, -1), (2, 1, 0, 3, 0, 0, 2, 0, 0))
    cuts = Slice(X, X[:, 0], ("a", "b", "c"), "y", (0, 1)).cuts(tree)
    assert np.array(cuts).tolist() == [[[1, 0], [1, 4]], [[1, 3], [4, 3]]]


def test_the_stepper_proposes_by_hand_and_reports_mistakes(run):
    stepper = sbviz.step_through(run.move(0, 0))
    propose = stepper.propose
    stepper.column.value, stepper.threshold.value = 3, "0.5"
    propose.click()
    assert stepper.move.proposed.inputs == (3, -1, -1)
    assert stepper.player.story.flag == "By hand"
    stepper.threshold.value = "half"
    propose.click()
    assert "must be a number" in stepper.error.value
    stepper.close()


def test_watching_changes_nothing(run):
    X = pd.DataFrame(run.data.X_train, columns=run.data.names)
    view = sbviz.explore_chains(X, run.data.y_train, mix="all", moves=8000, chains=2, draws=200)
    view.step()
    assert view.wait(120)
    assert len(view.run.events) == 2
    view.panels.upwards.value, view.full_speed.value = 1, True
    view.start()
    assert view.wait(120)
    pd.testing.assert_frame_equal(view.run.trace, run.trace)
    assert '"heatmap"' in view.panels.fit.figure_json
    view.choices["prior"].label = "dms"
    assert view.wait(120)
    assert (view.run.settings.prior, view.run.events) == (sbviz.DMS(), [])
    view.close()


def test_the_priors_view_matches_sizes():
    view = sbviz.show_priors()
    view.mean_leaves.value = 8
    assert [prior.mean_leaves for prior in view.priors] == pytest.approx([8] * 3, rel=1e-4)
    view.close()


def test_a_lecturer_runs_the_chains_and_steps_through_a_move(lab):
    with lab.notebook(["import sbviz\nsbviz.explore_chains(moves=20_000, draws=400)"]) as notebook:
        page = notebook.content
        notebook.click("Run")
        page.get_by_text("Finished").wait_for(timeout=120_000)
        page.get_by_text("90% for the mean").wait_for()
        assert page.locator(".sb-rules-panel .sb-node").count() > 5
        page.get_by_text("One move").click()
        page.get_by_role("button", name="Ratio").click()
        page.get_by_text("The five terms multiply").wait_for()
        page.locator(".sb-by-hand").get_by_role("button", name="Propose").click()
        page.locator(".sb-flag", has_text="By hand").wait_for()
        assert not notebook.errors
