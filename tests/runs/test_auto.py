import numpy as np
import pandas as pd
import pytest

import sbviz
from sbviz.errors import InputError
from sbviz.gp.evaluation import evaluate
from sbviz.gp.guards import Probes, is_defined
from sbviz.gp.problem import Problem, nmse
from sbviz.gp.tree import CONSTANT
from sbviz.runs.choice import choose
from tests.gp import twins

RNG = np.random.default_rng(0)
X = pd.DataFrame(RNG.uniform(1, 5, (120, 2)), columns=["u", "v"])
NOISE = RNG.normal(size=len(X))
WAVY = np.sin(X.u) * X.v + 0.1 * NOISE


def run_of(X, y, generations=15, weights=None, n_jobs=1, seed=0, **changes):
    settings = sbviz.Settings.for_algorithm("auto", **changes)
    run = sbviz.Run(sbviz.Data.from_arrays(X, y, weights=weights), settings, seed, n_jobs)
    list(run.advance(generations))
    return run


def tree_of(text):
    return sbviz.parse(text, X.columns).tree


def test_a_true_law_comes_out_clean():
    assert str(run_of(X, 2.5 * X.u * X.v + 3).best()) == "2.5*u*v + 3"


def test_a_law_with_other_functions_extrapolates():
    found = run_of(X, 3 * np.log(X.u) / X.v, functions=["+", "-", "*", "/", "log"]).best()
    np.testing.assert_allclose(found.predict(100 * X), 3 * np.log(100 * X.u) / (100 * X.v))


def test_a_noisy_law_mostly_gets_no_leftover_terms():
    """With 24 validation rows, a term that fits noise passes now and then."""
    sizes = [run_of(X, 2.5 * X.u * X.v + 3 + NOISE, 30, seed=seed).n_nodes for seed in range(5)]
    assert np.median(sizes) == 7


@pytest.mark.parametrize("y", [NOISE, np.full(len(X), 0.1)], ids=["noise", "constant"])
def test_without_a_signal_the_model_is_the_mean(y):
    tree = run_of(X, y, 30).best().tree
    assert tree.ops.tolist() == [CONSTANT]
    assert tree.values[0] == pytest.approx(y.mean())


@pytest.mark.parametrize("max_nodes", [5, 12, 25])
def test_max_nodes_is_a_hard_limit_and_the_front_reports_its_formulas_errors(max_nodes):
    run = run_of(X, WAVY, max_nodes=max_nodes)
    assert 5 <= run.n_nodes <= run.front.nodes.max() <= max_nodes
    assert run.best() in set(run.front.formula)
    errors = [nmse(WAVY.to_numpy(), formula.predict(X)) for formula in run.front.formula]
    np.testing.assert_allclose(run.front.train_nmse, errors)


def test_inputs_of_any_scale_or_offset_need_no_preprocessing():
    moved = X * [1e-9, 1e3] + [0, 1.7e12]
    assert nmse(WAVY.to_numpy(), run_of(moved, WAVY, 25).best().predict(moved)) < 1


def test_a_large_table_is_searched_on_a_sample_and_fitted_on_all_rows():
    random = np.random.default_rng(1)
    x = random.normal(size=(5000, 1))
    y = 2 * x[:, 0] + random.normal(size=5000)
    run = run_of(x, y, 3, search_rows=100, max_nodes=5)
    assert len(run.workspace.search.y) == 100
    np.testing.assert_allclose(
        run.best().predict(x), np.polyval(np.polyfit(x[:, 0], y, 1), x[:, 0]), atol=1e-5
    )


def test_rows_without_weight_do_not_count():
    y, weights = np.where(X.index % 3, X.u * X.v, 50), (X.index % 3).to_numpy(float)
    assert str(run_of(X, y, weights=weights).best()) == "u*v"


def test_threads_do_not_change_the_result():
    assert run_of(X, WAVY, n_jobs=2).best() == run_of(X, WAVY).best()


def test_no_model_is_undefined_within_the_range_of_the_inputs():
    x = np.concatenate([np.linspace(-2, -0.5, 30), np.linspace(0.5, 2, 30)]).reshape(-1, 1)
    run = run_of(x, 1 / x[:, 0], functions=["+", "*", "/", "log", "sqrt"])
    between = np.linspace(-2, 2, 4001).reshape(-1, 1)
    assert all(np.isfinite(formula.predict(between)).all() for formula in run.front.formula)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("1/(u - 3)", False),
        ("1/(u - 6)", True),
        ("log(u - 1)", False),
        ("sqrt(u - 1)", True),
        ("1/(1 + (u - 3)*(u - 3))", True),
        ("1/(1 + (u - 3)*(v - 3))", False),
        ("log(sin(u) + 0.99)", False),
        ("log(cos(u) + 1.01)", True),
        ("tanh(1/(u - 3))", False),
    ],
)
def test_interval_arithmetic(text, expected):
    assert is_defined(tree_of(text), np.array([[1.0, 1], [5, 5]])) == expected


def test_probes_notice_a_spike_between_the_rows_but_not_a_true_law():
    x = np.column_stack([np.arange(30.0), np.zeros(30)])
    probes = Probes(Problem(x, x[:, 0]), 1024, 0)
    assert probes.excess_of(tree_of("u")) == 0
    assert probes.excess_of(tree_of("u + 100*sin(3.14159265*u)")) > 100


@pytest.mark.parametrize("operator", ["weighted rdo", "add term", "add factor"])
def test_the_weighted_distance_is_the_roots_error_on_a_linear_path(operator):
    parent, candidate = "v*(u*u + v) - u", "sin(u)"
    step = sbviz.vary(
        parent, X, WAVY, node=4, algorithm="auto", operator=operator, library=[candidate]
    )
    tree, rows = tree_of(parent), X.to_numpy()
    own, match = twins.output(tree, rows, 4), step.a + step.b * np.sin(rows[:, 0])
    new = {"weighted rdo": match, "add term": own + match, "add factor": own * match}[operator]
    predictions = step.parent_score.a + step.parent_score.b * twins.output(
        tree, rows, replaced={4: new}
    )
    effects = (step.parent_score.b * X.v * (own if operator == "add factor" else 1)) ** 2
    np.testing.assert_allclose(step.weights, effects / effects.sum())
    np.testing.assert_allclose(effects * (step.desired - match) ** 2, (WAVY - predictions) ** 2)
    np.testing.assert_allclose(step.draft.predict(X), predictions)
    assert step.offspring_score.mse <= np.mean((WAVY - predictions) ** 2)


@pytest.mark.parametrize("seed", range(40))
def test_tidying_keeps_the_output(seed):
    rows, random = X.to_numpy(), np.random.default_rng(seed)
    inserted = twins.random_tree(random, 4, 2, ["+", "-", "*", "aq", "/", "tanh", "square"])
    subtree = sbviz.Formula(inserted, tuple(X.columns))
    step = sbviz.vary(
        "u + v", X, WAVY, node=2, algorithm="auto", operator="mutation", subtree=subtree
    )
    expected = step.parent_score.a + step.parent_score.b * (X.u + twins.output(inserted, rows))
    if np.isfinite(expected).all():
        np.testing.assert_allclose(step.draft.predict(X), expected, rtol=1e-6, atol=1e-9)


@pytest.mark.parametrize(
    ("algorithm", "changes", "named"),
    [
        ("auto", {"max_nodes": 4}, "max_nodes"),
        ("auto", {"scale_error": False}, "scale_error"),
        ("auto", {"operator_rates": {"rdo": 0.5, "cut": 0.5}}, "operator_rates"),
        ("rdo", {"tuning_steps": 3}, "tuning_steps"),
    ],
)
def test_settings_that_do_not_go_together_are_named(algorithm, changes, named):
    with pytest.raises(InputError, match=named):
        sbviz.Settings.for_algorithm(algorithm, **changes)


def test_the_time_of_scouting_is_not_taken_for_that_of_a_generation(monkeypatch):
    clock = [0.0]

    def slow_scout(*_):
        clock[0] += 2
        return []

    monkeypatch.setattr("time.perf_counter", lambda: clock[0])
    monkeypatch.setattr("sbviz.runs.run.scout", slow_scout)
    x = np.random.default_rng(0).normal(size=(20_000, 1))
    settings = sbviz.Settings.for_algorithm("auto", search_rows=100)
    run = sbviz.Run(sbviz.Data.from_arrays(x, np.sin(x[:, 0])), settings)
    assert len(list(run.advance(generations=3, max_seconds=10))) == 4


def test_validation_overrules_the_probes_for_a_law_with_a_pole_past_the_rows():
    random = np.random.default_rng(0)
    x = random.uniform([1, 5], [12, 40], (2000, 2))
    y = 12 * x[:, 0] / x[:, 1] + random.normal(0, 0.2, 2000)
    search, validation = Problem(x[:1500], y[:1500]), Problem(x[1500:], y[1500:])
    trees = [sbviz.parse(text, ["p", "f"]).tree for text in ("4", "12*p/f", "20*tanh(0.6*p/f)")]
    errors = np.array([search.nmse(evaluate(tree, search.X)) for tree in trees])
    assert choose(trees, errors, errors * [1, 100, 1], search, validation) == 1
    # Without such evidence, the probes decide.
    trees[2] = sbviz.parse("12000*tanh(0.001*p/f)", ["p", "f"]).tree
    assert choose(trees, errors[[0, 1, 1]], errors[[0, 1, 1]] * [1, 50, 1], search, validation) == 2
