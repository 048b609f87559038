import pickle

import numpy as np
import pandas as pd
import pytest
from scipy.special import softmax

from sbviz import Data, InputError, load_dataset
from sbviz.bayes.nodes import KINDS
from sbviz.bayes.settings import Settings
from sbviz.runs.chains import ChainRun
from tests.bayes import exact

X, Y = load_dataset("sinusoid")
DOUBLED = X.assign(copy=X["x"])


def finished(inputs=X, seed=0, n_jobs=1, **options):
    return ChainRun(Data.from_arrays(inputs, Y), Settings(**options), seed, n_jobs).finish()


@pytest.fixture(scope="module")
def run():
    return finished(DOUBLED, mix="all", moves=24_000, chains=2, restarts=2, draws=400)


def scores(inputs, leaves, fit, **options):
    """Errors in standard errors, which come from the spread of independent runs."""
    runs = [
        finished(inputs, seed, chains=1, moves=80_000, draws=400, **options) for seed in range(16)
    ]
    rows = inputs.to_numpy()[5::10]
    found = np.array(
        [[run.trace["leaves"] @ run.trace["weight"], *run.posterior().mean(rows)] for run in runs]
    )
    errors = found.std(axis=0, ddof=1) / np.sqrt(len(found))
    # Where the fit hardly varies, the rare trees that move it may not have been seen.
    return np.abs(found.mean(axis=0) - [leaves, *fit[5::10]]) / np.maximum(errors, 2e-4)


@pytest.mark.parametrize("inputs", [X, DOUBLED], ids=["plain", "duplicated"])
def test_the_sinusoid_agrees_with_the_dynamic_programme(inputs):
    _, leaves, fit = exact.one_input_posterior(Y.to_numpy(), 12, 0.03)
    assert scores(inputs, leaves, fit, variance_prior=(12, 0.03)).max() < 5
    if inputs is X:
        assert scores(inputs, leaves, fit, variance_prior=(12, 0.06)).max() > 5


def test_the_sinusoid_agrees_with_sampled_hyperparameters_too():
    a, _, _ = exact.variance_grid((0.3, 60), (1, 1), 10)
    g = a * np.geomspace(1e-3, 8e-3, 10).repeat(10)
    logs, leaves, fits = zip(
        *map(exact.one_input_posterior, [Y.to_numpy()] * 100, a, g), strict=True
    )
    weights = softmax(logs + np.log((a - 2) * g) - 0.2 * a - 10 * g)
    assert scores(X, weights @ leaves, weights @ fits).max() < 5


def test_the_papers_orderings_hold_with_tgps_mix():
    def rates(inputs, **options):
        counts = finished(inputs, mix="tgp", moves=200_000, **options).acceptance
        counts.loc["swap"] += counts.loc["same_input_rotate"]
        return counts["accepted"] / counts["tried"]

    plain, doubled, tempered = rates(X), rates(DOUBLED), rates(DOUBLED, tempering=True)
    assert doubled["swap"] < plain["swap"]
    assert all(tempered[kind] > max(plain[kind], doubled[kind]) for kind in ("grow", "prune"))


def test_the_tuned_ladder_is_visited_evenly_and_weights_add_up():
    trace = finished(tempering=True, moves=400_000).trace
    visits = trace["heat"].value_counts(normalize=True)
    assert len(visits) == 20
    assert visits.min() > 0.2 / 20
    assert trace["weight"].sum() == pytest.approx(1)


def test_threads_pauses_and_pickling_change_nothing(run):
    again = ChainRun(run.data, run.settings, n_jobs=2)
    events = again.advance()
    for _ in range(3):
        next(events)
    again = pickle.loads(pickle.dumps(again))  # noqa: S301
    again.n_jobs = 2
    pd.testing.assert_frame_equal(again.finish().trace, run.trace, check_exact=True)


def test_memory_holds_only_the_draws():
    short, long = (finished(moves=moves, draws=100) for moves in (4000, 400_000))
    assert len(short.trace) == len(long.trace) == 100
    assert len(short.history) == len(long.history)


@pytest.mark.parametrize("options", [{}, {"leaf": "linear", "tempering": True}, {"leaf": "gp"}])
def test_reopened_moves_are_the_moves_that_the_run_made(options):
    run = finished(DOUBLED, mix="all", moves=120, chains=1, restarts=2, draws=120, **options)
    moves = [run.move(0, number) for number in range(120)]
    trees = [move.proposed if move.accepted else move.before for move in moves]
    assert [move.before for move in moves[1:60]] == trees[:59]
    assert len(moves[60].before) == 1
    assert trees[-1] == run.current_tree().splits
    assert sum(move.accepted for move in moves) == run.acceptance["accepted"].sum() > 0
    assert all(m.accepted == (m.draw < m.terms.probability) for m in moves if m.terms)


def log_likelihood(move, tree):
    (a, g), z = move.start.draw.states[["a", "g"]][0], exact.scaled(Y.to_numpy())
    leaves = (z[tree.rows(DOUBLED.to_numpy())[leaf]] for leaf in tree.leaves)
    return sum(exact.constant_marginal(len(ys), len(ys) * ys.var(), a, g) for ys in leaves)


@pytest.mark.parametrize("kind", KINDS)
def test_a_move_of_each_kind_is_found_with_its_tree_and_terms(run, kind):
    outcome = "leaf too small" if kind == "swap" else "rejected"
    move = run.find_move(kind, outcome)
    assert (move.kind, move.outcome) == (kind, outcome)
    assert move.number >= run.schedule.burn_in
    assert move.proposed != move.before
    if move.terms:
        change = log_likelihood(move, move.proposed) - log_likelihood(move, move.before)
        assert move.terms.likelihood == pytest.approx(change, abs=1e-8)


def test_a_move_by_hand(run):
    first = run.move(0, 0)
    grown = first.propose("grow", 0, "copy", 5.0)
    assert grown.proposed.inputs == (1, -1, -1)
    assert grown.proposed.thresholds[0] == X["x"][X["x"] <= 5].max()
    assert grown.changed_rows.tolist() == list(range(50))
    assert grown.terms.rule_prior == pytest.approx(-np.log(2 * 200))
    assert grown.terms.rule_choice == pytest.approx(np.log(2 * 191))
    assert grown.accepted
    assert grown.following().before == grown.proposed
    assert first.propose("grow", 0, "x", 0.1).outcome == "leaf too small"
    for arguments, cause in [
        (("prune",), "No node"),
        (("grow", 3), r"nodes \[0\]"),
        (("grow", 0, "x", 99), "from 0 to 20"),
        (("grow", 0, None, 3), "needs its column"),
        (("graft",), "Unknown move"),
    ]:
        with pytest.raises(InputError, match=cause):
            first.propose(*arguments)


@pytest.mark.parametrize(("place", "value"), [((0, 0), 7), ((0, 1), 999), ((-1, 0), 0)])
def test_damaged_arrays_never_reach_a_kernel(run, place, value):
    description, arrays = run.to_arrays()
    arrays["rules"] = arrays["rules"].copy()
    arrays["rules"][place] = value
    with pytest.raises(InputError, match="damaged"):
        ChainRun.from_arrays(description, arrays)
