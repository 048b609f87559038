import numpy as np
import pytest

import sbviz
from sbviz.errors import InputError
from sbviz.formula import parse
from sbviz.gp.tree import Tree
from sbviz.inspection import Assessment, Editor, subject_of
from tests.inspection.plant import LAW, NAMES, TARGET, fitted, plant

X, y = plant()


def nmse(observed, predicted):
    return 100 * np.mean((observed - predicted) ** 2) / np.var(observed)


def editor_of(text):
    return Editor(subject_of(text, X, y))


@pytest.fixture(scope="module")
def model():
    return fitted()


def test_reported_errors_are_those_of_predict(model):
    X_new, y_new = plant(50, seed=1)
    subject = subject_of(model, X_new.iloc[:, ::-1].assign(extra="text"), y_new)
    training, given = Assessment(subject, subject.formula).scores
    assert (training.rows.label, given.rows.label, subject.target) == ("training", "given", TARGET)
    assert training.nmse == pytest.approx(nmse(y, model.predict(X)))
    assert given.nmse == pytest.approx(nmse(y_new, model.predict(X_new)))
    assert given.rmse == pytest.approx(np.sqrt(np.mean((y_new - model.predict(X_new)) ** 2)))
    for rival in subject.front.itertuples():
        assert rival.held_out_nmse == pytest.approx(nmse(y_new, rival.formula.predict(X_new)))


def test_held_out_rows_never_shape_an_edit(model):
    def edited(seed):
        editor = Editor(subject_of(model, *plant(50, seed)))
        editor.replace(6)
        editor.refit()
        editor.prune(max_nodes=15)
        return editor.formula

    assert edited(1) == edited(2) != model.formula_


def test_a_loaded_model_needs_rows(model, tmp_path):
    sbviz.save(model, tmp_path / "model.sbviz")
    loaded = sbviz.load(tmp_path / "model.sbviz")
    with pytest.raises(InputError, match="Pass X and y"):
        subject_of(loaded)
    subject = subject_of(loaded, X, y)
    np.testing.assert_allclose(subject.front["train_nmse"], model.front_["train_nmse"])


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ((LAW, X), "both X and y"),
        ((LAW, X, y[:5]), "120 rows"),
        ((LAW, X[:1], y[:1]), "at least 2 rows"),
        (("2*flow", X, y), "backticks|Unknown column"),
        ((parse("q"), X, y), "'q'"),
        ((sbviz.SymbolicRegressor(), X, y), "not fitted"),
        ((42, X, y), "int"),
        (("log(-温度)", X, y), "no finite value"),
    ],
)
def test_bad_input_is_named(arguments, message):
    with pytest.raises(InputError, match=message):
        Editor(subject_of(*arguments))


def test_importance_ranks_the_inputs_in_use():
    importances = editor_of(LAW).current.importances
    assert list(importances)[-1] == 2
    assert set(importances) == {0, 1, 2}
    # Shuffling an additive term adds twice its variance to the squared error.
    assert importances[2] == pytest.approx(200 * np.var(0.5 * X["$x$"]) / np.var(y), rel=0.2)


def test_partial_dependence_is_exact_on_a_known_law():
    curves = editor_of(LAW).current.dependence(0, {1: 2.0})
    assert curves.grid[0] < X[NAMES[0]].min() == curves.seen[0]
    np.testing.assert_allclose(curves.at_point, 6 * curves.grid + 0.5 * X["$x$"].median())
    average = 3 * curves.grid * X["<b>"].mean() + 0.5 * X["$x$"].mean()
    np.testing.assert_allclose(curves.average, average)


def test_impact_is_what_replacing_by_the_mean_costs():
    editor = editor_of(LAW)
    before = editor.current
    for node in (0, 1, 5, 6):
        editor.replace(node)
        rise = editor.current.scores[0].nmse - before.scores[0].nmse
        assert before.impacts[node] == pytest.approx(rise)
        editor.undo()


def test_edits_can_be_undone_and_redone():
    editor = editor_of(LAW)
    original = editor.formula
    assert editor.replace(6, "sin(温度)")
    edited = editor.formula
    assert str(edited).endswith("+ sin(温度)")
    assert not editor.replace(6, "sin(温度)")
    assert (editor.undo(), editor.undo(), editor.formula) == (True, False, original)
    assert (editor.redo(), editor.redo(), editor.formula) == (True, False, edited)
    editor.undo()
    editor.open("1")
    assert not editor.can_redo


@pytest.mark.parametrize(
    "edit",
    [
        lambda editor: editor.replace(1, "1 +"),
        lambda editor: editor.replace(1, "1/0"),
        lambda editor: editor.replace(99),
        lambda editor: editor.prune(),
        lambda editor: editor.prune(max_nodes=0),
        lambda editor: editor.prune(tolerance=float("nan")),
    ],
)
def test_a_refused_edit_loses_nothing(edit):
    editor = editor_of(LAW)
    with pytest.raises(InputError):
        edit(editor)
    assert (str(editor.formula), editor.previous) == (LAW, None)


def test_refitting_and_pruning_recover_the_law():
    editor = editor_of("2*`flow rate (m³/h)`*`<b>` + 1*`$x$` + 0.3*sin(5*温度)")
    editor.refit()
    refitted = editor.current.scores[0].nmse
    assert refitted < 1.01 * editor_of(LAW).current.scores[0].nmse
    editor.prune(tolerance=0.1)
    assert editor.formula.used_columns == [0, 1, 2]
    assert editor.current.scores[0].nmse <= 1.1 * refitted
    editor.prune(max_nodes=7)
    assert editor.formula.n_nodes <= 7


def test_a_partly_undefined_formula_is_assessed_where_it_is_defined():
    editor = editor_of("sqrt(温度 - 1) + `<b>`")
    (score,) = editor.current.scores
    assert (score.undefined, score.nmse) == ((X["温度"] < 1).sum(), np.inf)
    assert np.isfinite([*editor.current.impacts, *editor.current.importances.values()]).all()
    editor.replace(1)
    assert editor.formula.tree.subtree(1).ops == Tree.constant(0).ops
    assert editor.current.scores[0].undefined == 0


def test_errors_use_all_rows_and_plots_a_sample():
    X_many, y_many = plant(4000)
    model = Editor(subject_of(LAW, X_many, y_many)).current
    assert len(model.points[0].predictions) == 1500
    assert model.scores[0].nmse == pytest.approx(nmse(y_many, model.formula.predict(X_many)))
