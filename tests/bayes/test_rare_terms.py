"""The Hastings terms that two inputs and small trees hardly exercise.

A rotation counts the children that share a rule, which matters only where a full grid is likelier
than its parts. A change of variable divides by sums of correlations, which differ only with three
inputs or more.
"""

from collections import Counter

import numpy as np
import pytest
from scipy.special import softmax

from sbviz.bayes.priors import DMS
from sbviz.bayes.problem import Problem
from sbviz.bayes.sampler import Sampler
from sbviz.bayes.settings import Settings
from tests.bayes import exact

X = np.array([[0, 0, 0, 1, 1, 1], [0, 0, 1, 0, 1, 1], [2, 2, 1, 1, 0, 0]], float).T
Y = np.array([0.1, 0.3, 0.2, 0.9, 0.5, 0.4])
A, CHAINS = 6, 30


@pytest.mark.parametrize(("kind", "rate", "g"), [("rotate", 100, 60), ("change_variable", 30, 20)])
def test_each_tree_is_visited_as_often_as_it_should_be(kind, rate, g):
    trees, z = exact.all_trees(X, 1), exact.scaled(Y)
    logs = [
        np.log(exact.dms(tree, rate))
        + exact.log_rule_prior(tree, X)
        + sum(
            exact.constant_marginal(len(rows), len(rows) * z[rows].var(), A, g)
            for rows in exact.leaves(tree)
        )
        for tree in trees
    ]
    mix = {"grow": 1, "prune": 1, kind: 10}
    settings = Settings(prior=DMS(rate), min_leaf=1, mix=mix, variance_prior=(A, g))
    sampler = Sampler(Problem(X, Y, "constant"), settings, seed=0)
    stops, shares = np.arange(1000, 61_000, 20), []
    for chain in range(CHAINS):
        draws = sampler.run(sampler.first_state(chain), stops).draws
        rules = np.where(draws.rules[:, :1] < 0, np.int32([-1, 0]), draws.rules)
        visits = Counter(map(np.ndarray.tobytes, np.split(rules, np.cumsum(draws.sizes)[:-1])))
        shares.append([visits[np.int32(exact.rules(tree)).tobytes()] for tree in trees])
    shares = np.array(shares) / len(stops)
    errors = shares.std(axis=0, ddof=1) / np.sqrt(CHAINS)
    expected = softmax(logs)
    common = expected > 0.002
    assert np.max(np.abs(shares.mean(axis=0) - expected)[common] / errors[common]) < 5
