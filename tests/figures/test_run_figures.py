import numpy as np
import pytest

import sbviz
from sbviz.figures.best import BestModel
from sbviz.figures.convergence import Curves
from sbviz.figures.formula_tree import node_labels
from sbviz.gp.settings import ALGORITHMS


def finished(algorithm="rdo+ls+xls", dataset="bump", generations=8, test_share=0.25, **settings):
    data = sbviz.Data.from_arrays(*sbviz.load_dataset(dataset), test_share=test_share)
    run = sbviz.Run(data, sbviz.Settings.for_algorithm(algorithm, population_size=40, **settings))
    list(run.advance(generations))
    return run


def nodes_of(drawing, role):
    return sorted(node for node, its in drawing.roles.items() if its.name == role)


def test_convergence_shows_the_history_and_overlays():
    run, other = finished(), finished("rdo")
    figure = sbviz.convergence_figure(run, 3, others=[other], by="time")
    training, test = (trace for trace in figure.data if trace.legendrank in (1, 2))
    history = run.history
    np.testing.assert_array_equal(training.x, history.seconds)
    np.testing.assert_array_equal(training.y, history.train_nmse)
    np.testing.assert_array_equal(test.y, history.held_out_nmse)
    overlay = next(trace for trace in figure.data if trace.name == "rdo")
    np.testing.assert_array_equal(overlay.y, other.history.train_nmse)
    assert figure.layout.shapes[0].x0 == history.seconds[3]
    with pytest.raises(sbviz.InputError, match="'time'"):
        sbviz.convergence_figure(run, by="times")


def test_an_exact_fit_and_no_test_rows_still_give_a_scale():
    figure = sbviz.convergence_figure(finished(dataset="parabola", test_share=0), -1)
    assert np.isfinite(figure.layout.yaxis.range).all()
    assert not any(str(trace.name).startswith("test") for trace in figure.data)


def test_a_long_run_is_thinned_but_keeps_its_ends():
    generations = Curves.of(finished("sgp", generations=900, max_nodes=9)).columns["generation"]
    assert (generations[0], generations[-1], len(generations)) == (0, 900, 400)


@pytest.mark.parametrize("algorithm", ALGORITHMS)
def test_the_drawing_is_the_best_tree_with_its_last_change_marked(algorithm):
    run = finished(algorithm)
    for generation in range(9):
        best = BestModel(run, generation)
        drawing, change, formula = best.drawing(), best.change, run.best(generation)
        if run.settings.is_weighted:
            tree = best.event.best.scaled(best.event.a, best.event.b)
            assert run.workspace.in_users_units(tree) == formula.tree
            formula = sbviz.Formula(tree, run.workspace.names)
        markers = nodes_of(drawing, "chosen node, now replaced")
        real = [node for node in range(len(drawing.labels)) if node not in markers]
        assert [drawing.labels[node] for node in real] == node_labels(formula)
        above = [drawing.parents[node] for node in real[1:]]
        above = [drawing.parents[node] if node in markers else node for node in above]
        assert list(map(real.index, above)) == formula.tree.parents[1:].tolist()
        if change is None:
            assert "random" in best.tree_caption()
            continue
        assert f"generation {change.generation} " in best.tree_caption()
        assert ("A copy" in best.tree_caption()) == (change.generation < generation)
        if run.settings.is_weighted:
            copies = [node for node, label in enumerate(drawing.labels) if label.endswith("_z")]
            assert nodes_of(drawing, "standardised input") == copies
            assert "weigh more" in best.match_caption()
            continue
        assert len(nodes_of(drawing, "path")) == len(change.path) - 1
        boxes = sorted(node for node, role in drawing.roles.items() if role.shape == "box")
        assert [drawing.labels[node] for node in boxes] == node_labels(change.match)
        is_scaled = "xls" in algorithm and change.outcome == "grafted"
        assert len(nodes_of(drawing, "scaling")) == 4 * is_scaled
        assert ("Nothing was backpropagated" in best.match_caption()) == ("sgp" in algorithm)


def test_the_scaled_match_is_the_least_squares_fit_to_the_desired_output():
    match, _, scaled, _ = sbviz.match_figure(finished()).data
    fitted = np.polynomial.Polynomial.fit(match.y, match.x, 1)(match.y)
    np.testing.assert_allclose(scaled.y, fitted, rtol=1e-6)


def test_under_auto_points_are_sized_by_weight_and_validation_rows_are_named():
    run = finished("auto", "concrete", test_share=0, operator_rates={"add factor": 1})
    dots = sbviz.match_figure(run).data[0]
    change = run.last_change(-1)
    weight_of = dict(zip(change.desired, change.weights, strict=True))
    by_weight = np.argsort([weight_of[desired] for desired in dots.x])
    assert (np.diff(np.array(dots.marker.size)[by_weight]) >= 0).all()
    assert np.ptp(dots.marker.size) > 0
    assert "validation" in [trace.name for trace in sbviz.convergence_figure(run).data]


def test_with_one_input_and_no_backpropagation_the_prediction_is_a_curve():
    run = finished("sgp+ls", "wave")
    prediction, target = sbviz.match_figure(run, 5).data
    order = run.data.X_train[:, 0].argsort()
    np.testing.assert_array_equal(target.y, run.data.y_train[order])
    np.testing.assert_allclose(prediction.y, run.best(5).predict(run.data.X_train)[order])


def test_the_population_has_a_point_for_each_member():
    run = finished()
    traces = sbviz.population_figure(run, 4).data
    sizes = {index: x for t in traces for index, x in zip(t.customdata, t.x, strict=True)}
    assert sizes == run.members(4)["nodes"].to_dict()
