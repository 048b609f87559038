import numpy as np
import pandas as pd
import pytest

import sbviz
from sbviz.figures.steps import variation_story
from sbviz.figures.steps.error_map import error_map_story
from sbviz.figures.steps.scene import Scene
from sbviz.figures.steps.tuning import grafted
from sbviz.gp.evaluation import evaluate
from sbviz.gp.replay import Case
from sbviz.gp.settings import WEIGHTED_OPERATORS
from sbviz.runs import Variation
from sbviz.runs.workspace import Workspace
from tests.figures.test_steps import column, draw_everything, text, trace, vary


def by_hand(operator="weighted rdo", **options):
    """The node is multiplied by x, so the weights go as 1, 4, 9 and 16."""
    x, y = [1.0, 2, 3, 4], [3, 5, 20, 70]
    return vary("x*(x + 1)", x, y, 2, algorithm="auto", operator=operator, **options)


def test_rows_are_listed_and_sized_by_the_squared_slope():
    variation = by_hand()
    frame = variation_story(variation).frame("Weigh", row=1)
    (figure,), (table,) = frame.plots.values(), frame.tables
    assert column(table, "weight") == ["3.33%", "13.3%", "30%", "53.3%"]
    sizes = np.array(trace(figure, "d, desired")["marker"]["size"])
    np.testing.assert_allclose(sizes[1:] / sizes[1], [1, 1.5, 2])
    assert f"/ {2 * variation.parent_score.b:.4g} =" in text(frame.note)


@pytest.mark.parametrize("operator", WEIGHTED_OPERATORS)
def test_the_graft_on_show_predicts_as_the_engines_tidy_tree(operator):
    variation = by_hand(operator, subtree="tanh(x + 1)" if operator == "wrap" else None)
    np.testing.assert_allclose(
        evaluate(grafted(Scene(variation)).model, variation.X), variation.draft.predict(variation.X)
    )
    story = variation_story(variation)
    assert [step.title for step in story.steps[-4:]] == ["Graft", "Tidy", "Fit", "Result"]
    draw_everything(story)
    draw_everything(error_map_story(variation))


def test_a_parent_that_returns_is_explained():
    too_large = by_hand("add factor", subtree="tanh(x*x*x + x)", max_nodes=13)
    no_effect = vary("x + 0*x", [1, 2, 3], [1, 5, 7], 4, algorithm="auto")
    for variation, said in (too_large, "too large"), (no_effect, "Nothing was found"):
        assert said in variation_story(variation).frame("Result").sentence
        draw_everything(variation_story(variation))


def test_one_input_and_its_standardised_copy_are_drawn_as_curves():
    x = np.linspace(10, 20, 25)
    settings = sbviz.Settings.for_algorithm("auto", standardise=True, validation_share=0)
    rows = Workspace(sbviz.Data.from_arrays(pd.DataFrame({"x": x}), np.sin(x)), settings, seed=0)
    case = Case(rows.search, settings, "cut", sbviz.parse("x_z", rows.names).tree, 0)
    variation = Variation(case, rows.names, "y")
    (figure,) = variation_story(variation).frame("Weigh").plots.values()
    (curve,) = (line for line in figure.data if line.mode == "lines" and len(line.x) > 100)
    np.testing.assert_allclose(curve.y, (np.array(curve.x) - x.mean()) / x.std(), atol=1e-9)


def test_only_the_what_ifs_that_auto_can_do_are_offered():
    stepper = sbviz.step_through(by_hand())
    assert not any("Scale" in label for label in stepper.player.controls)
    stepper.player.go("Search", candidate=1)
    picked = stepper.player.meaning("candidate")
    stepper.player.receive({"kind": "control", "label": "Graft picked candidate"})
    assert stepper.variation.match.tree == picked.tree
    stepper.show(by_hand("wrap", subtree="tanh(x + 1)"))
    assert "Vary at picked node" not in stepper.player.controls
    stepper.close()
