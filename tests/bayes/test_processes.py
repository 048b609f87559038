"""GP leaves, by a joint-distribution (Geweke) test.

Parameters and targets are drawn from the model. If moves keep the posterior, then after them the
parameters and targets still have that joint law, so no function of them changes on average.
"""

import numpy as np
import pytest

from sbviz.bayes.events import Draws, State
from sbviz.bayes.nodes import DRAW, KINDS
from sbviz.bayes.priors import DMS
from sbviz.bayes.problem import Problem
from sbviz.bayes.sampler import Sampler, one_blas_thread
from sbviz.bayes.settings import Settings
from tests.bayes import exact

X = np.array([[0, 2], [0, 1], [1, 2], [1, 0], [2, 1], [2, 0], [0, 0], [2, 2], [3, 0]], float)
BOX, TREES = exact.unit_box(X), exact.all_trees(X, 2)
RATE = 20
"""High, so that most trees are large enough to rotate."""
ODDS = np.array([exact.dms(t, RATE) * np.exp(exact.log_rule_prior(t, X)) for t in TREES])


def draw_from_the_model(random):
    tree = TREES[random.choice(len(TREES), p=ODDS / ODDS.sum())]
    rules, state = np.int32(exact.rules(tree)), np.zeros(1, DRAW)
    a, g = 2 + random.exponential(5), 1e-6 + random.exponential(0.1)
    state["a"], state["g"], state["leaves"] = a, g, (len(rules) + 1) // 2
    shape = (len(rules), 2)
    wiggly, smooth = random.gamma(1, 1 / 20, shape), random.gamma(10, 1 / 10, shape)
    ranges = np.where(random.random(shape) < 0.5, wiggly, smooth)
    nuggets, tau2 = random.exponential(1, len(rules)), 10 ** random.uniform(-2, 4, len(rules))
    y = np.empty(len(X))
    for node, rows in zip(np.flatnonzero(rules[:, 0] < 0), exact.leaves(tree), strict=True):
        covariance = exact.leaf_covariance(BOX[rows], tau2[node], ranges[node], nuggets[node])
        deviation = np.sqrt(g / random.chisquare(a))
        y[rows] = deviation * np.linalg.cholesky(covariance) @ random.normal(size=len(rows))
    return Draws(state, rules, np.column_stack([ranges, nuggets, tau2])), y


def sampler_for(mix):
    settings = Settings(leaf="gp", prior=DMS(RATE), min_leaf=2, mix=mix, chains=1)
    return Sampler(Problem(X, np.arange(9.0), "gp"), settings, seed=0)


def run(sampler, number, draw, y, stops):
    sampler.problem.rows.design[:, -1] = y
    return sampler.run(State(number, 0, draw, np.zeros((2, 1))), np.array(stops))


@pytest.fixture(scope="module")
def samples():
    random = np.random.default_rng(0)
    return [draw_from_the_model(random) for _ in range(2000)]


def summary(draws):
    """A row for each draw."""
    starts, states = np.cumsum(draws.sizes) - draws.sizes, draws.states
    is_leaf = draws.rules[:, :1] < 0
    parameters = np.add.reduceat(np.log(draws.parameters) * is_leaf, starts)
    root = draws.rules[starts] * ~is_leaf[starts]
    scalars = [states[name] for name in ("leaves", "height", "a", "g", "log_likelihood")]
    return np.column_stack([parameters / states["leaves"][:, None], root, *scalars])


def worst_change(sampler, samples):
    """In standard errors, with the counts of the moves."""
    with one_blas_thread("gp"):
        stretches = [run(sampler, i, *sample, [0, 25]) for i, sample in enumerate(samples)]
    values = summary(Draws.joined([stretch.draws for stretch in stretches]))
    changes = values[1::2] - values[::2]
    scores = changes.mean(axis=0) / changes.std(axis=0) * np.sqrt(len(changes))
    return np.abs(scores).max(), sum(stretch.counts for stretch in stretches)


@pytest.mark.parametrize("kind", KINDS[1:])
def test_each_move_keeps_the_joint_law(kind, samples):
    sampler = sampler_for({"grow": 1, "prune": 1} | {kind: 2 if kind == "prune" else 10})
    worst, counts = worst_change(sampler, samples)
    assert counts[KINDS.index(kind), 0] > 100
    assert worst < 4


def test_a_wrong_ratio_is_caught(samples):
    sampler = sampler_for({"grow": 1, "prune": 1})
    sampler.plan["log_prune_odds"] += np.log(2)
    assert worst_change(sampler, samples)[0] > 4


def test_the_likelihood_is_the_multivariate_t_density(samples):
    sampler = sampler_for("all")
    for draw, y in samples[:20]:
        tree, state = sampler.problem.tree(draw.rules), draw.states[0]
        expected = 0
        for leaf in tree.leaves:
            rows, (*ranges, nugget, tau2) = tree.rows(X)[leaf], draw.parameters[leaf]
            covariance = exact.leaf_covariance(BOX[rows], tau2, np.array(ranges), nugget)
            expected += exact.student_marginal(y[rows], covariance, state["a"], state["g"])
        found = run(sampler, 0, draw, y, [0]).draws.states["log_likelihood"][0]
        assert found == pytest.approx(expected, abs=1e-7)
