import gc

import ipywidgets
import pytest

import sbviz
from sbviz.course.presets import PRESETS, worked_example


def open_widgets():
    widgets = (each for each in gc.get_objects() if issubclass(type(each), ipywidgets.Widget))
    return sum(each.comm is not None for each in widgets)


def press(stepper, label):
    stepper.player.receive({"kind": "control", "label": label})


@pytest.fixture
def stepper():
    opened = sbviz.step_through(worked_example())
    yield opened
    opened.close()


def test_what_ifs_work_on_a_marked_copy(stepper):
    original = stepper.variation
    stepper.player.go("Scale")
    press(stepper, "Scale in search")
    assert (str(stepper.variation.match), stepper.player.story.flag) == ("x", "What if")
    assert stepper.player.story.steps[stepper.player.step].title == "If scaled"

    stepper.player.go("Search", candidate=2)
    press(stepper, "Graft picked candidate")
    assert str(stepper.variation.match) == "x*(x + 1)"

    press(stepper, "Try every node")
    stepper.player.go(0, node=4 + 2)
    press(stepper, "Vary at picked node")
    assert stepper.variation.node == 2

    press(stepper, "Reset")
    assert stepper.variation is original
    assert (str(original.match), stepper.player.story.flag) == ("x*x", "")
    assert stepper.player.controls["Scale in search"].checked


def test_a_node_of_the_offspring_is_not_taken_for_one_of_the_parent(stepper):
    stepper.player.go("Result", node=5)
    press(stepper, "Vary at picked node")
    assert not stepper.variation.is_what_if
    assert "node of the parent" in stepper.player.problem


def test_ones_own_case_is_parsed_and_its_mistakes_are_pointed_at(stepper):
    press(stepper, "Type your own")
    form = stepper.form
    form.table.value, form.library.value = "u;out\n1;2,5\n2;8,5\n3;18,5", "u\n\nu + 3"
    form.parent_text.value, form.node.value = "u * (1 +) ", "2"
    form.submit.click()
    assert "u * (1 +)" in stepper.player.problem
    assert "^" in stepper.player.problem

    form.parent_text.value = "u * 1"
    form.parent_text._handle_custom_msg({"event": "submit"}, [])  # Enter
    assert stepper.player.problem == ""
    assert list(stepper.variation.y) == [2.5, 8.5, 18.5]


def test_ancestry_walks_back_from_the_best_model_and_close_frees_everything():
    before = open_widgets()
    run = PRESETS["growth"].make()
    stepper = sbviz.step_through(run, frame="Graft")
    for ancestor in run.ancestry()[::-1].itertuples():
        assert stepper.variation.generation == ancestor.generation
        assert stepper.variation.offspring_score.nmse == ancestor.train_nmse
        assert stepper.player.story.steps[stepper.player.step].title == "Graft"
        stepper.ancestry.earlier.click()
    press(stepper, "Type your own")
    stepper.close()
    assert open_widgets() == before


def test_bad_arguments_get_clear_errors_and_leave_no_widgets():
    before = open_widgets()
    for arguments, said in (
        ({"source": "imposible"}, "Did you mean 'impossible'"),
        ({"source": worked_example(), "frame": "Serch"}, "Did you mean 'Search'"),
        ({"source": worked_example(), "frame": 11}, "from 0 to 10"),
        ({"source": 3}, "takes a variation"),
    ):
        with pytest.raises(sbviz.InputError, match=said):
            sbviz.step_through(**arguments)
    assert open_widgets() == before


def test_the_sliders_reach_the_best_scaling():
    example = worked_example()
    sliders = sbviz.scale_by_hand("x0*(x0 + 1)", example.X, example.y)
    a, b, best, error = sliders.a, sliders.b, sliders.best, sliders.verdict
    assert error.value == "MSE <b>377</b>"  # (9² + 25² + 21² + 19²) / 4
    best.click()
    assert (a.value, b.value) == pytest.approx((1, 2))
    assert "360</b>: no other" in error.value


def test_a_member_opens_when_the_best_tree_has_no_ancestry():
    example = worked_example()
    data = sbviz.Data.from_arrays(example.X, example.X[:, 0])
    settings = sbviz.Settings.for_algorithm(
        "sgp", population_size=2, operator_rates={"mutation": 1}
    )
    run = sbviz.Run(data, settings, seed_formulas=["x0", "x0"])
    list(run.advance(1))
    with pytest.raises(sbviz.InputError, match="first population"):
        sbviz.step_through(run)
    mutant = run.members(1).query("operator == 'mutation'").index[0]
    stepper = sbviz.step_through(run.variation(1, mutant), run=run)
    assert stepper.ancestry.earlier.disabled
    stepper.close()
