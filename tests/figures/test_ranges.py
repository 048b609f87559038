import numpy as np
import pytest

import sbviz
from sbviz.figures.model import fit_figure
from sbviz.figures.ranges import bulk, framing
from sbviz.figures.steps import variation_story
from sbviz.inspection import Assessment, subject_of

X = np.random.default_rng(0).uniform(0, 1, (200, 2))
WILD = np.where(np.arange(200) == 7, 1e6, X.sum(1))


def off_the_scale(figure):
    return [trace for trace in figure.data if trace.name == "off the scale"]


@pytest.mark.parametrize("values", [X[:, 0], np.arange(100.0) > 95, WILD[:30]])
def test_even_values_indicators_and_a_few_rows_stay_whole(values):
    assert len(bulk(values.astype(float))) == len(values)


def test_an_axis_does_not_magnify_rounding_noise():
    frame = framing({"x": 800 + 1e-13 * X[:, 0], "y": X[:, 1]})
    assert frame.xaxis["range"] == pytest.approx([720, 880])


def test_timestamps_are_written_in_full():
    frame = framing({"x": 1.7e9 + 500 * X[:, 0], "y": 1e9 * X[:, 1]})
    assert (frame.xaxis["exponentformat"], frame.yaxis) == ("none", {})


def test_a_wild_row_is_marked_at_the_edge_of_the_fit():
    def figure(y):
        subject = subject_of("x0 + x1", X, y)
        return fit_figure(Assessment(subject, subject.formula))

    assert not off_the_scale(figure(X.sum(1)))
    (marks,) = off_the_scale(wild := figure(WILD))
    assert list(marks.x) == [wild.layout.xaxis.range[1]]
    assert marks.x[0] < 3
    assert marks.text[0].startswith("1e+06")


def test_picking_a_wild_row_in_the_stepper_brings_it_into_view():
    story = variation_story(sbviz.vary("x0 + x1", X, WILD, node=1, scale_error=False))
    (usual,), (picked,) = (story.frame("Clone", row=row).plots.values() for row in (0, 7))
    assert list(off_the_scale(usual)[0].customdata) == [7]
    assert usual.layout.xaxis.range[1] < 3 < 1e6 < picked.layout.xaxis.range[1]
