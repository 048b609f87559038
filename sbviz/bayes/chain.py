"""The compiled loop of a chain. It is the one kernel behind runs, replays and moves by hand.

Where `gp` is None numba drops the branches that use it, so GP leaves compile only when used.
"""

import math
from typing import NamedTuple

from sbviz.arrays import Floats, Integers, Records
from sbviz.bayes.leaves import CONSTANT, LINEAR, variance_term
from sbviz.bayes.moves import change, change_variable, grow, list_eligible, perturb, prune, swap
from sbviz.bayes.nodes import (
    ACCEPTED,
    ANY,
    CHANGE,
    GROW,
    LEAF,
    PERTURB,
    PROPOSED,
    PRUNE,
    REJECTED,
    ROTATE,
    SAME_INPUT_ROTATE,
    SKIPPED,
    SWAP,
    TOO_LARGE,
    TOO_SMALL,
    Record,
    Work,
    copy_subtree,
    plant,
    route,
    wide,
)
from sbviz.bayes.processes import Processes, copy_parameters, log_parameter_prior
from sbviz.bayes.rotation import rotate, rotate_same_input
from sbviz.bayes.target import (
    Rows,
    ShapeTables,
    fit_all,
    fit_constants,
    fit_new_regressions,
    log_priors,
    log_variance_prior,
    score_leaves,
    subtree_likelihood,
)
from sbviz.bayes.updates import update_processes, update_rung, update_tau2, update_variance_prior
from sbviz.compiling import kernel, step
from sbviz.streams import Stream, below, open_stream, uniform

_MOVES_PER_VARIANCE_STEP = 8
_MOVES_PER_TAU2_STEP = 32


class Output(NamedTuple):
    """The draws of a call, their trees one after another, and how often each move ended how."""

    draws: Records
    rules: Integers
    parameters: Floats
    counts: Integers


@step
def _propose(move: Record, plan: Record, rows: Rows, work: Work) -> int:
    tree, proposal, stream, stack = work.tree, work.proposal, work.stream, work.stack
    kind, least = move["kind"], plan["min_leaf"]
    eligible = list_eligible(tree, kind, least, stack)
    if eligible == 0:
        return SKIPPED
    if move["node"] == ANY:
        move["node"] = stack[below(stream, eligible)]
    move["top"] = tree[move["node"]]["parent"] if SWAP <= kind <= ROTATE else move["node"]
    if kind <= PRUNE:
        if kind == GROW:
            outcome = grow(move, work, rows.ranks, least)
        else:
            outcome = prune(move, work, rows.ranks, least)
        if outcome == PROPOSED:
            eligible_back = list_eligible(proposal, GROW + PRUNE - kind, least, stack)
            odds = plan["log_prune_odds"] if kind == GROW else -plan["log_prune_odds"]
            move["node_choice"] = odds + math.log(eligible / eligible_back)
    elif kind == CHANGE:
        outcome = change(tree, proposal, move, stream)
    elif kind == SWAP:
        outcome = swap(tree, proposal, move)
    elif kind == SAME_INPUT_ROTATE:
        outcome = rotate_same_input(tree, proposal, move)
    elif kind == ROTATE:
        outcome = rotate(tree, proposal, move, stream, work.pieces, work.merge_counts, stack)
    elif kind == PERTURB:
        outcome = perturb(tree, proposal, move, stream, rows.n_cuts, work.room)
    else:
        outcome = change_variable(
            tree, proposal, move, stream, rows.n_cuts, work.room, rows.correlations
        )
    return outcome


@step
def _copy_rows(node: Record, source: Integers, into: Integers) -> None:
    source, into = source[node["first"] : node["last"]], into[node["first"] : node["last"]]
    for place in range(len(source)):
        into[place] = source[place]


@step
def _adopt(tree: Records, proposal: Records, top: int, gp: Processes | None) -> None:
    copy_subtree(proposal, wide(0), tree, wide(0))
    if gp is not None:
        for index in range(tree[0]["size"]):
            if not top <= index < top + tree[top]["size"]:
                copy_parameters(gp.parameters[tree[index]["source"]], gp.proposed[index])
        for index in range(tree[0]["size"]):
            copy_parameters(gp.proposed[index], gp.parameters[index])
            tree[index]["source"] = index


@step
def _judge(
    move: Record,
    state: Record,
    plan: Record,
    rows: Rows,
    shapes: ShapeTables,
    work: Work,
    gp: Processes | None,
) -> int:
    """Work out the rest of the acceptance ratio, draw, and take the proposal or leave it."""
    tree, proposal, order, top = work.tree, work.proposal, work.trial_order, move["top"]
    _copy_rows(tree[top], work.order, order)
    if not route(proposal, top, rows.ranks, order, plan["min_leaf"]):
        return TOO_SMALL
    if proposal[0]["size"] > plan["max_nodes"]:
        return TOO_LARGE
    if plan["leaf"] == CONSTANT:
        fit_constants(proposal, top, rows.y, order)
    else:
        fit_new_regressions(
            tree, proposal, top, rows.design, order, work.gram, state["tau2"], work.stream, gp
        )
    likelihood = score_leaves(
        proposal, top, plan["leaf"], state["a"], state["g"], plan["variance_term"]
    )
    shape, rules = log_priors(proposal, shapes, rows.log_rules)
    move["likelihood"] = likelihood - subtree_likelihood(tree, top)
    move["shape"], move["rules"] = shape - state["log_shape"], rules - plan["log_rules"]
    move["draw"] = uniform(work.stream)
    heated = move["heat"] * (move["likelihood"] + move["shape"])
    log_ratio = heated + move["rules"] + move["node_choice"] + move["rule_choice"]
    if not (log_ratio >= 0 or move["draw"] < math.exp(log_ratio)):
        return REJECTED
    _copy_rows(tree[top], order, work.order)
    _adopt(tree, proposal, top, gp)
    state["log_likelihood"] += move["likelihood"]
    state["log_shape"], plan["log_rules"] = shape, rules
    return ACCEPTED


@step
def _keep_draw(
    tree: Records, state: Record, plan: Record, out: Output, at: int, gp: Processes | None
) -> int:
    """Complete the state's record and append its tree at `at`. Return the next free place."""
    total = state["log_likelihood"] + state["log_shape"] + plan["log_rules"]
    if plan["samples_variance"]:
        total += log_variance_prior(state["a"], state["g"])
    state["leaves"], state["height"] = (tree[0]["size"] + 1) // 2, 0
    for index in range(tree[0]["size"]):
        node = tree[index]
        out.rules[at + index, 0], out.rules[at + index, 1] = node["input"], node["cut"]
        state["height"] = max(state["height"], node["depth"])
        if gp is not None:
            copy_parameters(gp.parameters[index], out.parameters[at + index])
            total += log_parameter_prior(gp.parameters[index]) if node["input"] == LEAF else 0.0
    state["log_posterior"] = total
    return wide(at + tree[0]["size"])


@kernel
def run_chain(
    rows: Rows,
    shapes: ShapeTables,
    mix: Floats,
    heats: Floats,
    plans: Records,
    rules: Integers,
    states: Records,
    tuning: Floats,
    stops: Integers,
    last_move: Records,
    work: Work,
    gp: Processes | None,
    out: Output,
) -> None:
    """Go on from a tree and a state, and keep a draw when the count of moves reaches each stop.

    `mix` holds the kinds' cumulative shares. With the plan's `one_move`, the choices in
    `last_move` are taken as given, and nothing follows that move, so it can be read off `work`.
    """
    plan, state, move, root = plans[0], states[0], last_move[0], wide(0)
    tree, spare, order, gram, stream = work.tree, work.proposal, work.order, work.gram, work.stream
    plant(tree, rules, rows.ranks, order)
    fit_all(tree, plan["leaf"], rows, order, gram, state["tau2"], gp)
    plan["variance_term"] = variance_term(state["a"], state["g"])
    state["log_likelihood"] = score_leaves(
        tree, root, plan["leaf"], state["a"], state["g"], plan["variance_term"]
    )
    state["log_shape"], plan["log_rules"] = log_priors(tree, shapes, rows.log_rules)
    kept_nodes = root
    for draw in range(len(stops)):
        while state["move"] < stops[draw]:
            open_stream(stream, plan["seed"], plan["repetition"], state["move"])
            heat = heats[state["rung"]]
            _start_move(move, mix, heat, plan["one_move"], stream)
            move["outcome"] = _propose(move, plan, rows, work)
            if move["outcome"] == PROPOSED:
                move["outcome"] = _judge(move, state, plan, rows, shapes, work, gp)
            out.counts[move["kind"], move["outcome"]] += 1
            if plan["one_move"]:
                return
            if gp is not None:
                update_processes(work, state, plan, heat, rows.design, gp)
            due = gp is not None or state["move"] % _MOVES_PER_VARIANCE_STEP == 0
            if due and plan["samples_variance"]:
                update_variance_prior(tree, spare, state, plan, heat, stream)
            if plan["leaf"] == LINEAR and state["move"] % _MOVES_PER_TAU2_STEP == 0:
                update_tau2(work, state, plan, heat, rows)
            if len(heats) > 1:
                update_rung(state, plan["burn_in"], heats, tuning, stream)
            state["move"] += 1
        kept_nodes = _keep_draw(tree, state, plan, out, kept_nodes, gp)
        out.draws[draw] = state


@step
def _start_move(move: Record, mix: Floats, heat: float, given: int, stream: Stream) -> None:
    if not given:
        move["kind"] = move["node"] = move["input"] = move["cut"] = ANY
    if move["kind"] == ANY:
        draw, kind = uniform(stream), 0
        for share in mix:
            kind += draw >= share
        move["kind"] = kind
    move["heat"], move["node_choice"], move["rule_choice"] = heat, 0.0, 0.0
