import numpy as np
import pandas as pd
import pytest

import sbviz
from sbviz.gp.engine import Engine
from sbviz.gp.nodes import NONE
from sbviz.gp.problem import Problem
from sbviz.gp.rdo import desire
from sbviz.gp.tree import CONSTANT
from tests.gp import twins

LEVELS = {"none": 0, "shift": 1, "linear": 2}


def table(kind, rng):
    X = rng.uniform(-2, 2, (45, 3))
    y = X[:, 0] * X[:, 1] + np.sin(X[:, 2])
    if kind == "offsets":
        return X + np.array([1e6, 0, -3e4]), y + 1e5
    if kind == "ties":  # copies and near copies of a column, which short codes cannot tell apart
        return np.column_stack([X[:, 0], X[:, 0], X[:, 0] + 1e-6 * X[:, 1], X[:, 1]]), y
    if kind == "zeros":  # rows where anything works
        X[:8], y[:8] = 0, 0
    return X, y


@pytest.mark.parametrize("kind", ["plain", "offsets", "ties", "zeros", "weights"])
@pytest.mark.parametrize("scaling", LEVELS)
def test_search_equals_brute_force(kind, scaling):
    rng = np.random.default_rng(3)
    X, y = table(kind, rng)
    weights = rng.uniform(0, 3, len(y)) if kind == "weights" else None
    settings = sbviz.Settings.for_algorithm(
        "rdo" if kind == "zeros" else "rdo+ls",
        search_scaling=scaling,
        population_size=70,
        max_height=6,
        initial_heights=(2, 4),
    )
    run = sbviz.Run(sbviz.Data.from_arrays(X, y, weights=weights), settings)
    events, searched, with_free_rows = list(run.advance(3)), 0, 0
    for generation in (1, 3):
        parents, made = events[generation - 1].population.trees, events[generation].population
        library = twins.subtree_outputs([parents[i] for i in range(len(parents))], X)
        for index in np.flatnonzero(run.members(generation).outcome.isin(["grafted", "constant"])):
            step = run.variation(generation, int(index))
            assert step.offspring.tree == made.trees[index]
            desired, room = step.desired, 6 - (len(step.path) - 1) - LEVELS[scaling]
            candidates = [values for tree, values in library.items() if tree.height <= room]
            constants = np.unique(desired[~np.isnan(desired)])
            candidates += [
                np.full(len(y), value) for value in constants[: 1 if LEVELS[scaling] else None]
            ]
            least = min(twins.distance(desired, values, scaling, weights) for values in candidates)
            found = twins.distance(desired, twins.output(step.match.tree, X), scaling, weights)
            assert found**0.5 <= least**0.5 * (1 + 1e-9) + 1e-9 * np.nanstd(desired)
            assert step.match.tree.height <= room or step.match.tree.ops[0] == CONSTANT
            searched += 1
            with_free_rows += np.isnan(desired).any()
    assert searched > 30
    assert kind != "zeros" or with_free_rows > 3


X = pd.DataFrame({"x": [-2.0, -1, 1, 2]})
Y = [-7, 25, -19, 25]
LIBRARY = ["x", "x + 1", "x*x", "x*(x + 1)"]


def test_the_worked_example():
    step = sbviz.vary("x*(x + 1)", X, Y, node=4, library=LIBRARY)
    assert (step.parent_score.a, step.parent_score.b, step.parent_score.mse) == (1, 2, 360)
    expected = [[-4, 12, -10, 12], [2, -12, -10, 6], [4, -11, -11, 4]]
    np.testing.assert_array_equal(step.desired_along_path, expected)
    assert (step.outcome, str(step.match), step.a, step.b) == ("grafted", "x*x", -16, 5)
    assert (step.offspring.n_nodes, step.offspring_score.mse) == (11, 0)
    assert [candidate.plain_mse for candidate in step.ranking.plain[:2]] == [71, 72]
    constant = next(candidate for candidate in step.ranking.scaled if candidate.is_constant)
    assert (constant.a, constant.scaled_mse) == (-3.5, 56.25)
    assert step.ranking.scaling_changes_winner
    assert str(step.what_if(scale_search=False).match) == "x"


def test_ties_go_to_fewer_nodes_then_to_the_lower_tree():
    def winner(*library):
        return str(sbviz.vary("x", X, X.x**4, node=0, algorithm="rdo+xls", library=library).match)

    assert winner("3*(x*x) + 1", "x*x", "x*x - 2") == "x*x"
    assert winner("x*(x*(x*x))", "(x*x)*(x*x)") == winner("(x*x)*(x*x)")


def test_a_constant_wins_only_if_strictly_nearer():
    def outcome(y):
        return sbviz.vary("x", X, y, node=0, algorithm="rdo", library=["x"]).outcome

    assert outcome([0, 0, 0, 2.5]) == "grafted"  # both are at a squared distance of 6.25
    assert outcome([0, 0, 0, 2.4]) == "constant"


def test_an_output_that_varies_by_rounding_alone_is_left_out():
    x = pd.DataFrame({"x": np.random.default_rng(0).uniform(1, 1e4, 30)})
    noise = (x.x + 0.1) - x.x
    assert noise.std() > 0
    step = sbviz.vary("x", x, noise - 0.1, node=0, library=["(x + 0.1) - x", "x*x"])
    assert str(step.match) == "x*x"


def test_the_constant_is_used_where_no_tree_fits():
    step = sbviz.vary("x*(x + 1)", X, Y, node=4, max_height=3)
    assert (step.outcome, step.a) == ("constant", -3.5)


def test_shift_only_search_adds_two_nodes():
    step = sbviz.vary("x", X, X.x + 5, node=0, algorithm="rdo", search_scaling="shift")
    assert str(step.offspring) == "5 + x"


def test_agx_aims_at_the_midpoint_of_the_scaled_predictions():
    step = sbviz.vary("x", X, Y, node=0, operator="agx", mate="x*x")
    fits = [np.polyval(np.polyfit(values, Y, 1), values) for values in (X.x, X.x**2)]
    np.testing.assert_allclose(step.goal, np.mean(fits, axis=0))


@pytest.mark.parametrize("scaling", LEVELS)
def test_queries_that_borrow_products_get_the_nearest_tree(scaling):
    """A converged population asks for near and equal outputs, across batches and the window."""
    X, y = table("plain", np.random.default_rng(5))
    settings = sbviz.Settings.for_algorithm("rdo+ls", search_scaling=scaling, population_size=300)
    engine = Engine(Problem(X, y), settings)
    engine.adopt(engine.first_population(0, []))
    followers = 0
    for generation in range(1, 25):
        brood, library = engine.plan(0, generation), engine.library
        engine.find_matches(brood)
        followers += (engine._batches[0].queries["apart"] > 0).sum()
        if generation % 12 == 0:
            trees, reaches = engine.pool.forest(library.nodes), engine.reaches(library, brood)
            outputs = np.array([twins.output(trees[at], X) for at in range(len(trees))])
            for slot in np.flatnonzero(brood.subtrees != NONE):
                desired = np.empty(engine.length)
                given = engine.pool.store, engine.roots, brood.variations, slot
                room = engine.scratches[0], engine.walks[0], desired
                desire(*given, engine.problem.target, engine.rules, *room)
                distances = twins.distance(desired[: len(y)], outputs[: reaches[slot]], scaling)
                found = distances[library.nodes[: reaches[slot]] == brood.subtrees[slot]][0]
                assert found**0.5 <= distances.min() ** 0.5 * (1 + 1e-7) + 1e-7 * desired.std()
        engine.adopt(engine.graft(brood))
    assert followers > 50
