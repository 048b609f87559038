from itertools import islice

import numpy as np
import pytest

from sbviz.errors import InputError
from sbviz.gp import engine
from sbviz.gp.evolution import evolve
from sbviz.gp.problem import Problem
from sbviz.gp.settings import PAPER_ALGORITHMS, Settings
from sbviz.gp.tree import CONSTANT
from sbviz.gp.variations import CROSSOVER, ELITISM, MUTATION, RDO
from tests.gp import twins

X = np.random.default_rng(0).uniform(-2, 3, (50, 3))
PROBLEM = Problem(X, X[:, 0] * X[:, 1] + np.exp(X[:, 2]))
MIXED = {"rdo": 0.4, "agx": 0.2, "crossover": 0.2, "mutation": 0.2}
VARIANTS = [
    *((name, {}) for name in PAPER_ALGORITHMS),
    ("rdo+ls+xls", {"operator_rates": MIXED, "functions": list(twins.VALUES)}),
    ("rdo+ls", {"search_scaling": "shift", "library": "static", "library_height": 1}),
]
each_variant = pytest.mark.parametrize(("name", "changes"), VARIANTS)


def events(name, count, problem=PROBLEM, threads=1, seed=0, **changes):
    settings = Settings.for_algorithm(name, **{"population_size": 80} | changes)
    return list(islice(evolve(problem, settings, seed, threads=threads), count))


def trees(event):
    return [event.population.trees[i] for i in range(len(event.population.trees))]


@each_variant
def test_limits_hold_and_errors_are_those_of_the_trees(name, changes):
    run = events(name, 12, max_nodes=25, max_height=5, **changes)
    assert sum(event.outcomes["too large"] for event in run) > 0
    assert all(sum(event.outcome_counts) == 80 for event in run)
    assert (np.diff([event.train_nmse for event in run]) <= 0).all()
    assert run[-1].train_nmse < run[0].train_nmse
    scaling = "linear" if Settings.for_algorithm(name).scale_error else "none"
    for tree, member in zip(trees(run[-1]), run[-1].population.members, strict=True):
        assert len(tree) == member["nodes"] <= 25
        assert tree.height <= 5
        values = twins.output(tree, X)
        if not np.isfinite(values).all():
            assert member["train_nmse"] == np.inf
        elif np.ptp(values) > 1e-6 * np.abs(values).max():
            expected = 100 * twins.distance(PROBLEM.y, values, scaling) / PROBLEM.y.var()
            assert member["train_nmse"] == pytest.approx(expected, rel=1e-6, abs=1e-12)


@each_variant
def test_threads_and_the_cache_do_not_change_the_result(name, changes, monkeypatch):
    alone = events(name, 10, **changes)[-1]
    together = events(name, 10, threads=3, **changes)[-1]
    monkeypatch.setattr(engine, "CACHE_BYTES", 20_000)
    cramped = events(name, 10, threads=2, **changes)[-1]
    for other in (together, cramped):
        assert trees(other) == trees(alone)
        np.testing.assert_array_equal(other.population.members, alone.population.members)


def test_a_seed_fixes_the_first_population_for_every_algorithm():
    first = trees(events("sgp", 1)[0])
    assert trees(events("rdo+ls+xls", 1)[0]) == first
    assert trees(events("sgp", 1, seed=1)[0]) != first


def test_the_first_population_is_ramped_half_and_half():
    first = trees(events("sgp", 1, population_size=2000)[0])
    full, grown = first[::2], first[1::2]
    assert all(len(tree) == 2 ** (tree.height + 1) - 1 for tree in full)
    np.testing.assert_allclose(np.bincount([tree.height for tree in full])[2:], [200] * 5, atol=45)
    assert np.mean([len(tree) == 1 for tree in grown]) == pytest.approx(0.5, abs=0.05)
    ops, values = (
        np.concatenate([getattr(tree, part) for tree in full]) for part in ("ops", "values")
    )
    assert (ops == CONSTANT).sum() / (ops < 0).sum() == pytest.approx(1 / 4, abs=0.01)
    constants = values[ops == CONSTANT]
    np.testing.assert_allclose([constants.min(), constants.max()], [X.min(), X.max()], atol=0.02)


def test_selection_operators_and_nodes_follow_their_distributions():
    before, after = events("sgp+ls", 2, population_size=6000, operator_rates=MIXED, elites=3)
    variations = after.population.variations
    counts = np.bincount(variations["origin"])
    np.testing.assert_allclose(
        counts[[RDO, CROSSOVER, MUTATION]] / 6000, [0.4, 0.2, 0.2], atol=0.03
    )
    assert counts[ELITISM] == 3
    errors = before.population.members["train_nmse"]
    quantiles = np.searchsorted(np.sort(errors), errors[variations["parent"]]) / 6000
    assert quantiles.mean() == pytest.approx(1 / 5, abs=0.02)  # the least of four uniform draws
    parents = trees(before)
    chosen = [(parents[at], node) for at, node in variations[["parent", "node"]].tolist()]
    depths = [tree.depths[node] for tree, node in chosen if tree.height == 3]
    np.testing.assert_allclose(np.bincount(depths) / len(depths), [0.25] * 4, atol=0.05)


def test_the_static_library_holds_each_output_once():
    problem = Problem(X[:, :1], X[:, 0] ** 3)
    run = events("rdo", 3, problem, library="static", library_height=2, functions=["+", "*"])
    # x; 2x, x²; 3x, 4x, x + x², 2x + x², 2x², 4x², x³, 2x³, x⁴
    assert [event.library_size for event in run] == [12] * 3
    assert run[-1].train_nmse < 1e-20
    with pytest.raises(InputError, match="library_height=3 gives"):
        events("rdo", 1, library="static", library_height=3)


@pytest.mark.parametrize("name", ["sgp+ls", "rdo", "rdo+xls", "rdo+ls+xls"])
@pytest.mark.parametrize("value", [0.0, 0.1])
def test_a_constant_target_and_a_constant_column_work(name, value):
    problem = Problem(np.column_stack([X[:, 0], np.full(50, 7.0)]), np.full(50, value))
    assert events(name, 4, problem)[-1].train_nmse == 0


@pytest.mark.parametrize(
    ("changes", "named"),
    [
        ({"population_size": 1}, "population_size"),
        ({"population_size": 2.5}, "population_size"),
        ({"max_nodes": 0}, "max_nodes"),
        ({"max_nodes": 10**9}, "max_nodes"),
        ({"max_nodes": 10**4, "population_size": 10**5}, "population_size times max_nodes"),
        ({"max_height": -1}, "max_height"),
        ({"elites": 500}, "elites"),
        ({"functions": ["+", "sinn"]}, "Did you mean 'sin'"),
        ({"functions": []}, "functions"),
        ({"functions": "aq"}, "functions"),
        ({"operator_rates": {"rdo": 0.5}}, "operator_rates"),
        ({"operator_rates": {"rdoo": 1}}, "Did you mean 'rdo'"),
        ({"initial_heights": (6, 2)}, "initial_heights"),
        ({"library": "big"}, "library"),
        ({"scale_error": "yes"}, "scale_error"),
        ({"popsize": 3}, "popsize"),
    ],
)
def test_a_bad_parameter_is_named(changes, named):
    with pytest.raises(InputError, match=named):
        Settings.for_algorithm("rdo", **changes)


def test_an_unknown_algorithm_gets_a_suggestion():
    with pytest.raises(InputError, match=r"Did you mean 'rdo\+ls\+xls'"):
        Settings.for_algorithm("rdo+xls+xls")
