"""The Metropolis steps between tree moves: shared parameters, GP parameters and the temperature."""

import math

from sbviz.arrays import Floats, Records
from sbviz.bayes.leaves import LINEAR, PROCESS, log_marginal, variance_term
from sbviz.bayes.nodes import LEAF, Record, Work, copy_subtree, wide
from sbviz.bayes.processes import (
    Processes,
    copy_parameters,
    fit_process,
    log_parameter_prior,
    nudge_parameters,
)
from sbviz.bayes.target import (
    LEAST_A,
    LINEAR_TAU2_LIMITS,
    Rows,
    fit_all,
    log_variance_prior,
    score_leaves,
)
from sbviz.compiling import step
from sbviz.streams import Stream, uniform

_LEVEL, _BIAS = range(2)
_GAIN, _GAIN_DELAY = 100.0, 1000.0


@step
def _accepts(log_ratio: float, stream: Stream) -> bool:
    return uniform(stream) < math.exp(log_ratio)


@step
def update_variance_prior(
    tree: Records, spare: Records, state: Record, plan: Record, heat: float, stream: Stream
) -> None:
    """Step in log(a - 2) and log(g), mostly together: the data pin down only g / a."""
    root = wide(0)
    stretch = math.exp(3 * uniform(stream) * (uniform(stream) - 0.5))
    a = LEAST_A + (state["a"] - LEAST_A) * stretch
    g = state["g"] * a / state["a"] * math.exp(2 * uniform(stream) * (uniform(stream) - 0.5))
    prior = log_variance_prior(a, g) - log_variance_prior(state["a"], state["g"])
    copy_subtree(tree, root, spare, root)
    shared = variance_term(a, g)
    likelihood = score_leaves(spare, root, plan["leaf"], a, g, shared)
    jacobian = math.log(stretch * g / state["g"])
    if _accepts(heat * (likelihood - state["log_likelihood"]) + prior + jacobian, stream):
        copy_subtree(spare, root, tree, root)
        state["a"], state["g"], state["log_likelihood"] = a, g, likelihood
        plan["variance_term"] = shared


@step
def update_tau2(work: Work, state: Record, plan: Record, heat: float, rows: Rows) -> None:
    """Step in the log of the linear leaves' shared tau2, whose prior is uniform on that scale."""
    tree, spare, stream = work.tree, work.proposal, work.stream
    root, kind = wide(0), wide(LINEAR)
    tau2 = state["tau2"] * math.exp(6 * uniform(stream) * (uniform(stream) - 0.5))
    if not LINEAR_TAU2_LIMITS[0] <= tau2 <= LINEAR_TAU2_LIMITS[1]:
        return
    copy_subtree(tree, root, spare, root)
    fit_all(spare, kind, rows, work.order, work.gram, tau2, None)
    likelihood = score_leaves(spare, root, kind, state["a"], state["g"], plan["variance_term"])
    if _accepts(heat * (likelihood - state["log_likelihood"]), stream):
        copy_subtree(spare, root, tree, root)
        state["tau2"], state["log_likelihood"] = tau2, likelihood


@step
def update_processes(
    work: Work, state: Record, plan: Record, heat: float, design: Floats, gp: Processes
) -> None:
    """Two steps in every leaf: one for its ranges, and one for its nugget and tau2."""
    tree, spare, stream = work.tree, work.proposal, work.stream
    trial, leaf = gp.proposed[0], spare[0]
    for turn in range(2 * tree[0]["size"]):
        index = turn >> 1
        if tree[index]["input"] != LEAF:
            continue
        copy_parameters(gp.parameters[index], trial)
        nudge_parameters(trial, turn & 1 == 0, stream)
        prior = log_parameter_prior(trial) - log_parameter_prior(gp.parameters[index])
        spare[0] = tree[index]
        fit_process(leaf, trial, design, work.order, work.gram, gp)
        marginal = log_marginal(leaf, wide(PROCESS), state["a"], state["g"], plan["variance_term"])
        gain = marginal - leaf["log_marginal"]
        if _accepts(heat * gain + prior, stream):
            leaf["log_marginal"] = marginal
            tree[index] = leaf
            copy_parameters(trial, gp.parameters[index])
            state["log_likelihood"] += gain


@step
def update_rung(state: Record, burn_in: int, heats: Floats, tuning: Floats, stream: Stream) -> None:
    """Step on the ladder of temperatures, whose pseudo-prior is tuned during burn-in only.

    The first half of burn-in walks from the hottest rung to the coldest and notes each rung's mean
    log h. Their trapezoid sums estimate the rungs' normalising constants. The second half corrects
    those by stochastic approximation, lowering the weight of whichever rung the chain is on.
    """
    rung, move, n_rungs, half = state["rung"], state["move"], len(heats), burn_in // 2
    log_h = state["log_likelihood"] + state["log_shape"]
    if move < half:
        stage = n_rungs - 1 - rung
        visits = move + 1 - (stage * half + n_rungs - 1) // n_rungs
        tuning[_LEVEL, rung] += (log_h - tuning[_LEVEL, rung]) / max(visits, 1)
        state["rung"] = max(n_rungs - 1 - (move + 1) * n_rungs // half, 0)
        return
    if move < burn_in:
        tuning[_BIAS, rung] -= _GAIN / (move - half + _GAIN_DELAY)
    other = rung + 1 if uniform(stream) < 0.5 else rung - 1
    if 0 <= other < n_rungs:
        level = (tuning[_LEVEL, rung] + tuning[_LEVEL, other]) / 2
        bias = tuning[_BIAS, other] - tuning[_BIAS, rung]
        if _accepts((heats[other] - heats[rung]) * (log_h - level) + bias, stream):
            state["rung"] = other
