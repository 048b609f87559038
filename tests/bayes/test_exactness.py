"""Chains against posteriors that are known exactly. Tolerances come from the chains' own spread."""

import functools

import numpy as np
import pytest
from scipy.special import logsumexp, softmax

from sbviz.bayes.nodes import KINDS, ROTATE
from sbviz.bayes.priors import CGM, DMS, Pinball
from sbviz.bayes.problem import Problem
from sbviz.bayes.sampler import Sampler
from sbviz.bayes.settings import Settings
from sbviz.bayes.weights import importance_weights
from tests.bayes import exact

# Tied inputs with gaps, which are negatively correlated, so that subtrees change sides.
X = np.array([[0, 0, 1, 1, 2, 2, 3, 3, 4, 4, 0, 2], [2, 3, 2, 0, 3, 1, 0, 2, 0, 1, 1, 0]], float).T
Y = np.array([0.1, 0.3, 0.2, 0.9, 0.5, 0.4, 1.0, 0.6, 0.7, 0.5, 0.3, 0.8])
MIN_LEAF = 2
TREES = exact.all_trees(X, MIN_LEAF)
PRIORS = {
    CGM(0.95, 0.2): lambda tree: exact.cgm(tree, 0.95, 0.2),
    DMS(12): lambda tree: exact.dms(tree, 12),
    Pinball(10, 0.2): lambda tree: exact.pinball(tree, 10, 0.2),
}
WIDE = (6.0, 20.0)
"""A variance prior under which splits are cheap, so that the chains visit large trees."""
CHAINS = 30
LIMIT = 5
"""In standard errors. Over some hundreds of t statistics, chance alone seldom passes it."""


def features(rules):
    """Indicators of a tree's size, of its first three rules, and counts of each rule."""
    rules = [tuple(rule) for rule in rules] + [(-1, 0)] * 2
    grid = [(column, cut) for column in range(2) for cut in range(4 - column)]
    sizes = [len(rules) - 2 == 2 * leaves - 1 for leaves in range(1, 7)]
    placed = [rules[place] == rule for place in range(3) for rule in grid]
    return [*sizes, *placed, *(rules.count(rule) for rule in grid)]


FEATURES = np.array([features(exact.rules(tree)) for tree in TREES], float)
NUMBERS = {np.int32(exact.rules(tree)).tobytes(): number for number, tree in enumerate(TREES)}


def log_joint(prior, marginal):
    """Of each tree, with a column for each value of the parameters that `marginal` covers."""
    of_leaf = functools.cache(lambda rows: marginal(list(rows)))
    return np.array(
        [
            np.log(PRIORS[prior](tree))
            + exact.log_rule_prior(tree, X)
            + sum(of_leaf(tuple(rows)) for rows in exact.leaves(tree))
            for tree in TREES
        ]
    )


def constant_leaves(a, g):
    z = exact.scaled(Y)
    return lambda rows: exact.constant_marginal(len(rows), len(rows) * z[rows].var(), a, g)


@functools.cache
def wide_posterior(prior):
    return softmax(log_joint(prior, constant_leaves(*WIDE)))


def new_sampler(**options):
    defaults = {"min_leaf": MIN_LEAF, "chains": CHAINS, "moves": 600_000, "draws": 30_000}
    settings = Settings(**(defaults | options))
    return Sampler(Problem(X, Y, settings.leaf), settings, seed=1)


def chain_means(sampler, of_states=lambda _: []):
    """Each chain's estimate of the features and of some functions of its state, and all counts."""
    means, counts = [], 0
    for chain in range(CHAINS):
        stretch = sampler.run(sampler.first_state(chain), np.concatenate(sampler.schedule.stops))
        draws = stretch.draws
        draws = draws.take(np.flatnonzero(draws.states["move"] > sampler.schedule.burn_in))
        splits = np.where(draws.rules[:, :1] < 0, np.int32([-1, 0]), draws.rules).tobytes()
        ends = 8 * np.cumsum(draws.sizes)
        trees = [NUMBERS[splits[e - 8 * n : e]] for e, n in zip(ends, draws.sizes, strict=True)]
        values = np.column_stack([FEATURES[trees], *of_states(draws.states)])
        means.append(importance_weights(draws.states, sampler.settings.heats) @ values)
        counts += stretch.counts
    return np.array(means), counts


def worst_error(means, expected):
    """In standard errors, over what is common enough for its estimate to be normal."""
    common = np.abs(expected) > 0.01
    errors = means.std(axis=0, ddof=1) / np.sqrt(len(means))
    return np.max(np.abs(means.mean(axis=0) - expected)[common] / errors[common])


@pytest.mark.parametrize("prior", PRIORS, ids=lambda prior: prior.name)
@pytest.mark.parametrize("kind", KINDS[1:])
def test_each_move_keeps_the_exact_posterior_under_each_prior(kind, prior):
    # The move outnumbers grow and prune, which would otherwise wash out its errors.
    mix = {"grow": 1, "prune": 1} | {kind: 3 if kind == "prune" else 10}
    means, counts = chain_means(new_sampler(prior=prior, mix=mix, variance_prior=WIDE))
    assert counts[KINDS.index(kind), 0] > 1000
    assert worst_error(means, wide_posterior(prior) @ FEATURES) < LIMIT


def test_a_wrong_ratio_is_caught():
    sampler = new_sampler(prior=DMS(12), variance_prior=WIDE)
    sampler.plan["log_prune_odds"] += np.log(1.1)
    assert worst_error(chain_means(sampler)[0], wide_posterior(DMS(12)) @ FEATURES) > LIMIT


@pytest.mark.parametrize("prior", PRIORS, ids=lambda prior: prior.name)
@pytest.mark.parametrize("tempering", [False, True])
def test_sampled_hyperparameters_and_tempering_keep_the_exact_posterior(prior, tempering):
    a, g, log_mass = exact.variance_grid((1e-3, 100), (1e-4, 3), 40)
    joint = softmax(log_joint(prior, constant_leaves(a, g)) + log_mass)
    expected = [*joint.sum(axis=1) @ FEATURES, *joint.sum(axis=0) @ np.column_stack([a, g])]
    sampler = new_sampler(prior=prior, mix="all", tempering=tempering, rungs=4, hottest=0.3)
    means, counts = chain_means(sampler, lambda states: [states["a"], states["g"]])
    assert counts[ROTATE, 0] > 0
    assert worst_error(means, np.array(expected)) < LIMIT


def test_linear_leaves_keep_the_exact_posterior():
    logs = np.log(1e-2) + np.log(1e10) * (np.arange(40) + 0.5) / 40
    z, box, prior = exact.scaled(Y), exact.unit_box(X), DMS(12)

    def marginal(rows):
        covariances = [exact.leaf_covariance(box[rows], tau2) for tau2 in np.exp(logs)]
        return np.array([exact.student_marginal(z[rows], each, 6, 0.3) for each in covariances])

    joint = softmax(log_joint(prior, marginal))
    expected = np.array([*joint.sum(axis=1) @ FEATURES, joint.sum(axis=0) @ logs])
    sampler = new_sampler(leaf="linear", prior=prior, mix="all", variance_prior=(6, 0.3))
    means, _ = chain_means(sampler, lambda states: [np.log(states["tau2"])])
    assert worst_error(means, expected) < LIMIT


def test_the_dynamic_programme_agrees_with_enumeration():
    x = np.arange(len(Y), dtype=float)[:, None]
    trees, marginal = exact.all_trees(x, 2), constant_leaves(5, 0.1)
    logs = [
        np.log(exact.cgm(tree, 0.5, 2))
        + exact.log_rule_prior(tree, x)
        + sum(map(marginal, exact.leaves(tree)))
        for tree in trees
    ]
    evidence, leaves, fit = exact.one_input_posterior(Y, 5, 0.1, min_leaf=2)
    assert evidence == pytest.approx(logsumexp(logs))
    assert leaves == pytest.approx(softmax(logs) @ [len(exact.leaves(tree)) for tree in trees])
    assert fit[0] == pytest.approx(softmax(logs) @ [Y[exact.leaves(t)[0]].mean() for t in trees])
