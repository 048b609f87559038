"""Chains as an iterator of events, and any one of their moves done again."""

import functools
import math
import time
from collections.abc import Generator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager, nullcontext
from dataclasses import replace
from typing import Any

import numpy as np
from threadpoolctl import ThreadpoolController

from sbviz.arrays import Integers, Records
from sbviz.bayes import nodes
from sbviz.bayes.chain import Output, run_chain
from sbviz.bayes.events import Draws, Move, Rotation, State, Stretch, Terms
from sbviz.bayes.leaves import LEAVES
from sbviz.bayes.nodes import ANY, DRAW, KINDS, LEAF, MOVE, NODE, OUTCOMES, Work
from sbviz.bayes.priors import MAX_LEAVES
from sbviz.bayes.problem import Problem
from sbviz.bayes.processes import new_processes
from sbviz.bayes.settings import Schedule, Settings
from sbviz.bayes.target import PLAN
from sbviz.bayes.tree import SplitTree
from sbviz.streams import new_stream

_FIRST_VARIANCE_PRIOR = (5.0, 0.1)
_FIRST_RANGE, _FIRST_NUGGET, _FIRST_TAU2 = 0.5, 0.1, 10.0

_thread_pools = functools.cache(ThreadpoolController)


def one_blas_thread(leaf: str) -> AbstractContextManager[Any]:
    """GP leaves are too small to gain from BLAS threads, whose number would change the draws."""
    return _thread_pools().limit(limits=1, user_api="blas") if leaf == "gp" else nullcontext()


class Sampler:
    """The model's tables and one thread's scratch space. It remembers nothing between calls."""

    def __init__(self, problem: Problem, settings: Settings, seed: int) -> None:
        self.problem, self.settings = problem, settings
        n_rows, n_inputs = problem.X.shape
        self.schedule = Schedule(settings, n_rows, n_inputs)
        max_leaves = min(max(n_rows // settings.min_leaf, 1), MAX_LEAVES)
        self.max_nodes = 2 * max_leaves - 1
        self._shapes, self._heats = settings.prior.tables(max_leaves), settings.heats
        weights = settings.weights
        self._mix = np.cumsum(weights) / np.cumsum(weights)[-1]
        self.plan = np.zeros(1, PLAN)
        self.plan["leaf"], self.plan["min_leaf"] = LEAVES.index(settings.leaf), settings.min_leaf
        self.plan["max_nodes"], self.plan["seed"] = self.max_nodes, seed
        self.plan["samples_variance"] = settings.variance_prior is None
        self.plan["burn_in"] = self.schedule.burn_in
        self.plan["log_prune_odds"] = math.log(weights[nodes.PRUNE] / weights[nodes.GROW])
        # A rotation can double a tree before it is turned down.
        room = 2 * self.max_nodes + 4
        self._work = Work(
            tree=np.zeros(room, NODE),
            proposal=np.zeros(room, NODE),
            order=np.zeros(n_rows, np.uint32),
            trial_order=np.zeros(n_rows, np.uint32),
            tally=np.zeros(n_rows, np.int32),
            room=np.zeros((n_inputs, 4), np.int64),
            pieces=np.zeros(room, NODE),
            merge_counts=np.empty(self.max_nodes**2),
            stack=np.zeros(4 * room, np.int64),
            gram=np.zeros((problem.rows.design.shape[1],) * 2),
            stream=new_stream(),
        )
        self._gp = new_processes(n_rows, n_inputs, room) if settings.leaf == "gp" else None

    def first_state(self, chain: int, after: State | None = None) -> State:
        """A single leaf. At a restart, the shared parameters carry over."""
        state = np.zeros(1, DRAW)
        state["a"], state["g"] = self.settings.variance_prior or _FIRST_VARIANCE_PRIOR
        state["tau2"] = _FIRST_TAU2 if self.settings.leaf == "linear" else np.inf
        if after is not None:
            state[["a", "g", "tau2"]] = after.draw.states[["a", "g", "tau2"]]
        state["leaves"], state["rung"] = 1, len(self._heats) - 1
        ranges = [_FIRST_RANGE] * self.problem.X.shape[1]
        parameters = [*ranges, _FIRST_NUGGET, _FIRST_TAU2] if self._gp else []
        draw = Draws(state, np.array([[LEAF, 0]], np.int32), np.array([parameters], float))
        restart = 0 if after is None else after.restart + 1
        return State(chain, restart, draw, np.zeros((2, len(self._heats))))

    def state_after(self, chain: int, last: Stretch | None) -> State:
        """Where the stretch that follows `last` starts."""
        if last is None:
            return self.first_state(chain)
        restarts = last.draws.states["move"][-1] == self.schedule.moves
        return self.first_state(chain, last.end) if restarts else last.end

    def run(self, start: State, stops: Integers, one_move: Records | None = None) -> Stretch:
        """Go on from a state, and keep a draw when the count of moves reaches each stop."""
        started, room = time.perf_counter(), len(stops) * self.max_nodes
        out = Output(
            draws=np.zeros(len(stops), DRAW),
            rules=np.empty((room, 2), np.int32),
            parameters=np.empty((room, start.draw.parameters.shape[1])),
            counts=np.zeros((len(KINDS), len(OUTCOMES)), np.int64),
        )
        self.plan["repetition"] = start.chain * self.settings.restarts + start.restart
        self.plan["one_move"] = one_move is not None
        if self._gp:
            self._gp.parameters[: len(start.draw.rules)] = start.draw.parameters
        tuning = start.tuning.copy()
        run_chain(
            self.problem.rows,
            self._shapes,
            self._mix,
            self._heats,
            self.plan,
            start.draw.rules.copy(),
            start.draw.states.copy(),
            tuning,
            stops,
            np.zeros(1, MOVE) if one_move is None else one_move,
            self._work,
            self._gp,
            out,
        )
        used = max(2 * out.draws["leaves"].sum() - len(stops), 0)
        draws = Draws(out.draws, out.rules[:used].copy(), out.parameters[:used].copy())
        seconds = time.perf_counter() - started
        return Stretch(start.chain, start.restart, draws, tuning, out.counts, seconds)

    def move(
        self, start: State, kind: int = ANY, node: int = ANY, column: int = ANY, cut: int = ANY
    ) -> Move:
        """The move that follows a state. Choices that are given must be ones that it could make."""
        record, stop = np.zeros(1, MOVE), start.draw.states["move"] + 1
        record[["kind", "node", "input", "cut"]] = (kind, node, column, cut)
        self.run(start, stop, record)
        move = record[0]
        outcome, picked = int(move["outcome"]), move["node"] != ANY
        judged = outcome in (nodes.ACCEPTED, nodes.REJECTED)
        proposed = None if outcome >= nodes.NO_CUT else self._tree(self._work.proposal)
        terms = move[["likelihood", "shape", "rules", "node_choice", "rule_choice", "heat"]]
        return Move(
            kind=KINDS[move["kind"]],
            outcome=OUTCOMES[outcome],
            node=int(move["node"]) if picked else None,
            top=int(move["top"]) if picked else None,
            before=self.problem.tree(start.draw.rules),
            proposed=proposed,
            terms=Terms(*terms.item()) if judged else None,
            draw=float(move["draw"]) if judged else None,
            rotation=self._rotation(move) if move["left_merges"] else None,
            start=start,
            end=replace(start, draw=self._current_draw(start)),
        )

    def _tree(self, tree: Records) -> SplitTree:
        return self.problem.tree(_rules(tree))

    def _rotation(self, move: Any) -> Rotation:
        parts: list[SplitTree] = []
        for _ in range(4):
            parts.append(self._tree(self._work.pieces[sum(map(len, parts)) :]))
        back = move[["left_back", "right_back"]].item() if move["left_back"] else None
        return Rotation(tuple(parts), move[["left_merges", "right_merges"]].item(), back)

    def _current_draw(self, start: State) -> Draws:
        """The tree that a single move left behind, with the other parameters as they were."""
        rules, state = _rules(self._work.tree), start.draw.states.copy()
        state["leaves"], state["move"] = (len(rules) + 1) // 2, state["move"] + 1
        parameters = self._gp.parameters[: len(rules)] if self._gp else np.empty((len(rules), 0))
        return Draws(state, rules, parameters.copy())


def _rules(tree: Records) -> Integers:
    used = tree[: tree["size"][0]]
    return np.column_stack([used["input"], used["cut"]])


def sample(
    problem: Problem, settings: Settings, seed: int, threads: int = 1, done: Sequence[Stretch] = ()
) -> Generator[Stretch, None, None]:
    """Yield the stretches that follow those already done, for each chain in turn.

    Random numbers derive from the seed, the chain and the move, so threads change nothing.
    """
    chains = settings.chains
    samplers = [Sampler(problem, settings, seed) for _ in range(min(threads, chains))]
    stops, latest = samplers[0].schedule.stops, {last.chain: last for last in done[-chains:]}

    def stretch(sampler: Sampler, number: int) -> Stretch:
        turn, chain = divmod(number, chains)
        return sampler.run(sampler.state_after(chain, latest.get(chain)), stops[turn % len(stops)])

    numbers = range(len(done), chains * settings.restarts * len(stops))
    with ThreadPoolExecutor(len(samplers), "sbviz-chain") as pool:
        mapper: Any = pool.map if len(samplers) > 1 else map
        for first in range(0, len(numbers), len(samplers)):
            with one_blas_thread(settings.leaf):
                events = list(mapper(stretch, samplers, numbers[first : first + len(samplers)]))
            for event in events:
                latest[event.chain] = event
                yield event
