"""The shared cells of many trees give what each tree gives by itself."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from sbviz import Data, InputError, memory
from sbviz.bayes.forest import Forest
from sbviz.bayes.nodes import LEAF
from sbviz.bayes.settings import Settings
from sbviz.bayes.tree import SplitTree
from sbviz.runs.chains import ChainRun

# With so few rules, trees often share a path, and some cells are empty.
RULES = st.tuples(st.integers(0, 1), st.sampled_from([0.0, 1.0, 2.0]))
TREES = st.recursive(
    st.just([(LEAF, 0.0)]),
    lambda side: st.builds(lambda rule, left, right: [rule, *left, *right], RULES, side, side),
    max_leaves=8,
).map(lambda nodes: SplitTree(*zip(*nodes, strict=True)))


@given(st.lists(TREES, min_size=1, max_size=12), st.integers(0, 30))
def test_rows_reach_the_leaves_of_each_tree(trees, n_rows):
    forest = Forest(
        np.array([len(tree) for tree in trees]),
        np.concatenate([tree.inputs for tree in trees]),
        np.concatenate([tree.thresholds for tree in trees]),
    )
    random = np.random.default_rng(n_rows)
    X = random.integers(0, 4, (n_rows, 2)).astype(float)
    firsts = np.cumsum([0] + [len(tree.leaves) for tree in trees])
    expected = np.array(
        [firsts[i] + np.searchsorted(tree.leaves, tree.leaf_of(X)) for i, tree in enumerate(trees)]
    )
    np.testing.assert_array_equal(forest.leaves_of(X), expected)
    terms = random.normal(size=(firsts[-1], 2))
    totals = forest.totals(X, forest.by_cell(terms))
    np.testing.assert_allclose(totals, terms[expected].sum(axis=0), atol=1e-12)


def test_too_many_rows_or_draws_for_the_memory_are_refused(monkeypatch):
    X = np.random.default_rng(0).random((100_000, 10))
    small, large = (Data.from_arrays(X[:rows], X[:rows, 0]) for rows in (100, len(X)))
    monkeypatch.setattr(memory, "available_bytes", lambda: 25_000_000)
    with pytest.raises(InputError, match=r"100,000 rows .* Use a sample"):
        ChainRun(large)
    run = ChainRun(small, Settings(moves=10**7, draws=10**6))
    with pytest.raises(InputError, match="Lower draws"):
        run.finish()
    assert len(run.events) == 1
