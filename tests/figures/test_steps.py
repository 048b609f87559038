import html
import json
import re

import numpy as np
import pandas as pd
import pytest
from plotly.io.json import to_json_plotly

import sbviz
from sbviz.course.presets import PRESETS, worked_example
from sbviz.figures.steps import variation_story
from sbviz.figures.steps.error_map import error_map_story
from sbviz.figures.steps.plots import MOST_POINTS
from sbviz.gp.settings import ALGORITHMS


def text(markup):
    return html.unescape(re.sub("<[^>]+>", "", re.sub("</(small|div|p)>", " ", markup)))


def column(table, heading):
    at = [text(name) for name in table.header].index(heading)
    return [text(row[at]) for row in table.rows]


def trace(figure, name):
    return next(each for each in figure.to_dict()["data"] if each.get("name") == name)


def story_of(preset):
    return variation_story(PRESETS[preset].make())


def vary(parent, x, y, node, **options):
    return sbviz.vary(parent, pd.DataFrame({"x": x}), y, node=node, **options)


def draw_everything(story):
    """Each frame, with a node picked, and with the last row of each table. Returns the JSON."""
    drawn = []
    for step in range(len(story.steps)):
        frame = story.frame(step)
        last_node = len(next(iter(frame.trees.values())).labels) - 1
        picks = {table.pick: table.keys[-1] for table in frame.tables if table.pick}
        drawn += [frame.stored(), story.stored_frame(step, {"node": last_node, **picks})]
        assert 1 <= (story.steps[step].line or 1) <= max(len(story.code), 1)
        assert not re.search(r"\b(nan|inf|None)\b", text(frame.sentence + frame.note))
    return to_json_plotly(drawn)


def test_the_worked_example_reads_as_on_paper():
    story = story_of("worked-example")
    assert [step.line for step in story.steps] == [2, 3, 3, 4, 4, 4, 5, 6, 6, 7, 8]
    for title, said in {
        "Clone": "a = 1 and b = 2, its prediction of y has MSE 360",
        "Depth": "depth 2, which has 2 nodes",
        "Unscale": "(y − 1) / 2 = (−4, 12, −10, 12)",
        "Undo ×": "o / s = (2, −12, −10, 6)",
        "Undo +": "o − s = (4, −11, −11, 4)",
        "Search": "nearest is x, at MSE 71",
        "Scale": "nearest is x*x, at MSE 0 against 71. Scaling changes the winner",
        "Graft": "from 5 to 11 nodes",
        "Result": "falls from 360 to 0",
    }.items():
        assert said in text(story.frame(title).sentence)


def test_a_picked_row_is_followed_in_the_note_the_tree_and_the_table():
    frame = story_of("worked-example").frame("Undo +", row=2)
    for sum_ in ("(−19 − 1) / 2 = −10", "−10 / 1 = −10", "−10 − 1 = −11"):
        assert sum_ in text(frame.note)
    (tree,), (table,) = frame.trees.values(), frame.tables
    assert tree.badges[tree.labels.index("1")].strip() == "want −11"
    assert table.picked == 2
    assert column(table, "s") == ["−2", "−1", "1", "2"]


def test_a_picked_node_off_the_path_is_shown_against_what_is_desired_of_it():
    frame = story_of("worked-example").frame("Clone", node=4 + 3)
    (figure,) = frame.plots.values()
    assert trace(figure, "desired")["y"] == pytest.approx([1, -13, -11, 5])
    assert trace(figure, "output of node 3")["y"] == [-2, -1, 1, 2]
    assert frame.meanings == {"node": 3}


def test_a_candidate_stretches_and_then_slides_onto_the_desired_output():
    story = story_of("worked-example")
    frame = story.frame("Scale")
    assert list(frame.plots) == ["As it is", "Stretch by 5", "Slide by −16"]
    poses = [trace(figure, "candidate")["y"] for figure in frame.plots.values()]
    assert np.allclose(poses, [[4, 1, 1, 4], [20, 5, 5, 20], [4, -11, -11, 4]])
    as_they_are, scaled = frame.tables
    assert column(as_they_are, "MSE to d") == ["71", "72", "74.5", "79", "112.5"]
    assert column(scaled, "MSE to d") == ["0", "29.61", "56.25", "56.25", "56.25"]
    assert "Stretch by 2.368" in story.frame("Scale", candidate=scaled.keys[1]).plots


@pytest.mark.parametrize(
    ("preset", "title", "said"),
    [
        ("scaling", "Scale", "Scaling changes the winner"),
        ("anything-works", "Check", "On row 5 anything works: at the ×, 0 × ? = 0 holds"),
        ("impossible", "Check", "Row 5 is impossible: at the ×, 0 × ? = 2 has no solution"),
        ("impossible", "Result", "unchanged copy"),
        ("negative-root", "Undo aq", "(6, 4, 2, 2, 4, 6). The negative root"),
        ("worse", "Result", "rises from 4.393 to 55.53"),
        ("crossover", "Mate", "copy x*x"),
        ("mutation", "Grow", "x - 2"),
        ("agx", "Midpoint", "halfway"),
    ],
)
def test_a_preset_shows_its_idea(preset, title, said):
    assert said in text(story_of(preset).frame(title).sentence)


def test_the_growth_preset_grows_severalfold():
    sizes = PRESETS["growth"].make().ancestry()["nodes"]
    assert len(sizes) >= 5
    assert sizes.iloc[-1] > 4 * sizes.iloc[0]


@pytest.mark.parametrize(
    ("variation", "title", "said"),
    [
        (("x - x + 1", [1, 2, 3], [1, 4, 9], 1, {}), "Unscale", "b = 0"),
        (("0*x", [1, 2, 3], [0, 0, 0], 2, {"algorithm": "rdo"}), "Check", "has no effect"),
        (("x*x", [1, 2, 3], [1, 5, 7], 2, {"max_nodes": 5}), "Graft", "over the limit of 5"),
        (("x*x", [1, 2, 3], [1, 5, 7], 2, {"max_height": 1}), "Scale", "No library tree fits"),
        (("x*x", [1, 2, 3], [3, 8, 15], 2, {"search_scaling": "shift"}), "Graft", "2 scaling"),
        (("sqrt(x)", [1, 2, 3], [-1, 2, 3], 1, {"algorithm": "rdo"}), "Check", "sqrt(?) = −1 has"),
        (("log(x) + x", [-1, 2, 3], [1, 2, 3], 3, {"algorithm": "rdo"}), "Check", "impossible"),
        (("x", [1, 2, 3], [2, 2, 2], 0, {"algorithm": "rdo"}), "Graft", "Put 2 in place"),
        (("x*x", [1, 2, 3], [1, 5, 7], 2, {"algorithm": "rdo+ils"}), "Root", "ignores a and b"),
    ],
)
def test_unusual_variations_are_explained(variation, title, said):
    *arguments, options = variation
    made = vary(*arguments, **options)
    assert said in text(variation_story(made).frame(title).sentence)
    draw_everything(variation_story(made))
    draw_everything(error_map_story(made))


@pytest.fixture(scope="module")
def concrete():
    X, y = sbviz.load_dataset("concrete")
    return sbviz.Data.from_arrays(X[::20], y[::20])


@pytest.mark.parametrize(
    "settings",
    [{"name": name} for name in ALGORITHMS]
    + [{"name": "rdo+ls+xls", "operator_rates": {"agx": 1}}]
    + [{"name": "auto", "operator_rates": {"cut": 0.2, "crossover": 0.4, "mutation": 0.4}}],
    ids=str,
)
def test_each_outcome_of_a_real_run_opens_with_the_runs_own_error(concrete, settings):
    settings = sbviz.Settings.for_algorithm(**settings, population_size=60, max_nodes=60)
    run = sbviz.Run(concrete, settings)
    list(run.advance(4))
    members = run.members(4).query("operator != 'elitism'")
    members = members.drop_duplicates(["operator", "outcome"])
    for index, member in members.iterrows():
        story = variation_story(run.variation(4, index))
        draw_everything(story)
        numbers = re.findall(r"\d[\d.]*(?:e−?\d+)?(?<!\.)", text(story.frame("Result").sentence))
        assert float(numbers[-1]) == pytest.approx(member["train_nmse"], rel=1e-3)


def test_an_ancestor_whose_library_was_dropped_shows_its_match_alone(concrete):
    settings = sbviz.Settings.for_algorithm("rdo+ls+xls", population_size=50)
    run = sbviz.Run(concrete, settings, record_megabytes=0.05)
    list(run.advance(25))
    oldest = run.ancestry().iloc[0]
    story = variation_story(run.variation(oldest["generation"], oldest["index"]))
    assert "memory budget has dropped" in story.frame("Search").sentence
    draw_everything(story)


def test_a_late_impossible_row_of_a_large_table_is_listed_and_plotted():
    x = np.arange(-4990.0, 10)
    frame = variation_story(vary("x*(x + 1)", x, x * x + 1, 4, algorithm="rdo")).frame("Check")
    (figure,), (table,) = frame.plots.values(), frame.tables
    assert (table.keys[0], table.picked, table.total) == (4990, 4990, 5000)
    assert trace(figure, "impossible")["x"][0] == 0
    assert len(trace(figure, "d, desired")["x"]) < 1.2 * MOST_POINTS


def test_the_error_map_agrees_with_varying_at_each_node():
    variation = worked_example()
    (table,) = error_map_story(variation).frame(0).tables
    for key, error in zip(table.keys, column(table, "MSE"), strict=True):
        assert float(error) == pytest.approx(variation.what_if(node=key - 4).offspring_score.mse)


def test_column_names_stay_text():
    name = "<img src=x>"
    X, y = pd.DataFrame({name: [1.0, 2, 3]}), pd.Series([1.0, 5, 7], name="<img y>")
    variation = sbviz.vary(f"`{name}`*2", X, y, node=1)
    for story in (variation_story(variation), error_map_story(variation)):
        drawn = json.dumps(json.loads(draw_everything(story)))
        assert "&lt;img" in drawn
        assert "<img" not in drawn
