"""A run of Markov chains: its rows, its settings, and every stretch so far."""

import threading
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Mapping
from contextlib import closing
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from sbviz.arrays import Integers
from sbviz.bayes.events import Draws, State, Stretch
from sbviz.bayes.nodes import ANY, KINDS, OUTCOMES
from sbviz.bayes.posterior import Posterior, posterior_of
from sbviz.bayes.problem import Problem
from sbviz.bayes.sampler import Sampler, one_blas_thread, sample
from sbviz.bayes.settings import Schedule, Settings
from sbviz.bayes.weights import importance_weights
from sbviz.budget import thread_count
from sbviz.checks import whole_number
from sbviz.errors import InputError, unknown_name
from sbviz.gp.problem import nmse
from sbviz.memory import require_memory
from sbviz.runs.chains import packing, summaries
from sbviz.runs.chains.reopened import ReopenedMove
from sbviz.runs.chains.summaries import FittedTree, Summary
from sbviz.runs.packing import unpack_data
from sbviz.tables import Data

_COPIES_OF_DRAWS = 6


class ChainRun:
    """Nothing happens until `advance` is iterated. Another thread may read the run meanwhile."""

    def __init__(
        self, data: Data, settings: Settings | None = None, seed: int = 0, n_jobs: int | None = 1
    ) -> None:
        if data.weights is not None:
            raise InputError("Bayesian trees take no row weights.")
        self.data, self.settings, self.n_jobs = data, settings or Settings(), n_jobs
        self.seed = whole_number("seed", seed, 0, 2**63 - 1)
        thread_count(n_jobs)
        self.problem = Problem(data.X_train, data.y_train, self.settings.leaf)
        self.schedule = Schedule(self.settings, *data.X_train.shape)
        self.events: list[Stretch] = []
        """The chains take turns. Do not change the list."""
        self._lock = threading.Lock()

    def __repr__(self) -> str:
        progress = f"{self.moves_made:,} of {self.total_moves:,} moves"
        return f"ChainRun({self.settings.leaf} leaves, seed {self.seed}, {progress})"

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self).from_arrays, self.to_arrays()

    def advance(self) -> Iterator[Stretch]:
        """Yield the events that remain. To pause, stop iterating; a later call goes on."""
        done, threads = list(self.events), thread_count(self.n_jobs)
        with closing(sample(self.problem, self.settings, self.seed, threads, done)) as events:
            for number, event in enumerate(events, len(done)):
                with self._lock:
                    # Another iterator may have got here first, with the same event.
                    if number == len(self.events):
                        self.events.append(event)
                yield event
                self._require_room(event.draws)

    def _require_room(self, latest: Draws) -> None:
        """The size of the trees is known only now. Summing up the run copies its draws."""
        per_draw = sum(part.nbytes for part in (latest.states, latest.rules, latest.parameters))
        count = min(self.settings.draws, self.total_moves)
        needed = _COPIES_OF_DRAWS * count * per_draw / len(latest)
        require_memory(needed, f"Keeping {count:,} draws of these trees", "Lower draws.")

    def finish(self) -> "ChainRun":
        """Make all the moves that remain."""
        for _ in self.advance():
            pass
        return self

    @property
    def total_moves(self) -> int:
        return self.schedule.moves * self.settings.chains * self.settings.restarts

    @property
    def counts(self) -> Integers:
        """How many moves of each kind ended in each way, burn-in included."""
        none = np.zeros((len(KINDS), len(OUTCOMES)), np.int64)
        return sum((event.counts for event in list(self.events)), none)

    @property
    def moves_made(self) -> int:
        return sum(map(self.chain_length, range(self.settings.chains)))

    def chain_length(self, chain: int) -> int:
        """The moves that one chain has made."""
        events = self._of_chain(chain)
        return self._moves_after(events[-1]) if events else 0

    def _of_chain(self, chain: int) -> list[Stretch]:
        chains = self.settings.chains
        return self.events[whole_number("chain", chain, 0, chains - 1) :: chains]

    def _moves_after(self, event: Stretch) -> int:
        return event.restart * self.schedule.moves + int(event.draws.states["move"][-1])

    @property
    def acceptance(self) -> pd.DataFrame:
        """For each kind of move: how often it was tried and accepted, and the rate."""
        return summaries.acceptance(self.counts)

    def _draws(self, *, burn_in: bool = False) -> tuple[Draws, pd.DataFrame]:
        """The draws by chain and move, with a row for each."""
        events = sorted(self.events, key=lambda event: event.chain)
        if not events:
            raise InputError("The run has not started: iterate over run.advance() first.")
        draws = Draws.joined([event.draws for event in events])
        lengths = [len(event.draws) for event in events]
        chains, restarts = np.repeat([(e.chain, e.restart) for e in events], lengths, axis=0).T
        states = draws.states
        kept, weights = states["move"] > self.schedule.burn_in, np.zeros(len(states))
        weights[kept] = importance_weights(states[kept], self.settings.heats)
        columns = {
            "chain": chains,
            **{name: states[name] for name in ("leaves", "height", "log_posterior")},
            "weight": weights,
            "restart": restarts,
            "move": restarts * self.schedule.moves + states["move"],
            "heat": self.settings.heats[states["rung"]],
            "a": states["a"],
            "g": states["g"],
        }
        frame = pd.DataFrame(columns)
        if burn_in:
            return draws, frame
        return draws.take(np.flatnonzero(kept)), frame[kept].reset_index(drop=True)

    @property
    def trace(self) -> pd.DataFrame:
        """A row for each draw after burn-in."""
        return self._draws()[1]

    @property
    def history(self) -> pd.DataFrame:
        """The trace with the draws of burn-in too, which have no weight."""
        return self._draws(burn_in=True)[1]

    @property
    def diagnostics(self) -> pd.DataFrame:
        """R-hat and effective sample size, of the number of leaves and of the log posterior."""
        return summaries.diagnostics(self.trace)

    @property
    def has_draws(self) -> bool:
        """Whether burn-in is over."""
        return self.chain_length(0) > self.schedule.burn_in

    def _kept(self) -> tuple[Draws, pd.DataFrame]:
        if not self.has_draws:
            raise InputError("The run is still in burn-in, so it has no draws to predict with.")
        return self._draws()

    def posterior(self, share: float = 1.0) -> Posterior:
        """What predicts. With `share` below 1 it has fewer draws, for a quick look."""
        draws, trace = self._kept()
        return posterior_of(self.problem, draws, trace["weight"].to_numpy(), self.seed, share)

    def _fitted(self, draw: Draws) -> FittedTree:
        data = self.data
        return FittedTree.of(self.problem.tree(draw.rules), data.X_train, data.y_train, data.names)

    def current_tree(self, chain: int = 0) -> FittedTree:
        events = self._of_chain(chain)
        return self._fitted((events[-1].end if events else self._sampler().first_state(0)).draw)

    def best_tree(self) -> FittedTree:
        """That of the draw with the greatest posterior density."""
        draws, trace = self._kept()
        return self._fitted(draws.take([int(trace["log_posterior"].argmax())]))

    def summary(self) -> Summary:
        posterior, data = self.posterior(), self.data
        errors = (
            nmse(data.y_train, posterior.mean(data.X_train)),
            nmse(data.y_test, posterior.mean(data.X_test)),
        )
        return Summary(posterior, self.best_tree(), self.trace, self.counts, data.target, *errors)

    def _sampler(self) -> Sampler:
        return Sampler(self.problem, self.settings, self.seed)

    def move(self, chain: int = 0, number: int = -1) -> ReopenedMove:
        """Do again any move of a chain, whatever its outcome. They count from 0; -1 is the last."""
        length, events = self.chain_length(chain), self._of_chain(chain)
        if not length:
            raise InputError("The chain has made no move: iterate over run.advance() first.")
        number = whole_number("number", number, -length, length - 1) % length
        done, sampler = bisect_right(events, number, key=self._moves_after), self._sampler()
        start = sampler.state_after(chain, events[done - 1] if done else None)
        with one_blas_thread(self.settings.leaf):
            before = sampler.run(start, np.array([number % self.schedule.moves])).end
            return ReopenedMove.of(sampler.move(before), self)

    def move_from(
        self, state: State, kind: int = ANY, node: int = ANY, column: int = ANY, cut: int = ANY
    ) -> ReopenedMove:
        """A move that is no part of the run. `ReopenedMove.propose` checks the choices."""
        return ReopenedMove.of(
            self._sampler().move(state, kind, node, column, cut), self, by_hand=True
        )

    def find_move(
        self,
        kind: str | None = None,
        outcome: str | None = None,
        *,
        chain: int = 0,
        start: int | None = None,
    ) -> ReopenedMove:
        """The first move of a kind and outcome from number `start` on; by default, after burn-in.

        With no outcome given, it is the first that was accepted or rejected on its ratio.
        """
        for label, name, known in (("move", kind, KINDS), ("outcome", outcome, OUTCOMES)):
            if name is not None and name not in known:
                raise unknown_name(label, name, known)
        kinds = [index for index, name in enumerate(KINDS) if kind in (None, name)]
        outcomes = [OUTCOMES.index(name) for name in ([outcome] if outcome else OUTCOMES[:2])]
        if start is None:
            start = self.schedule.burn_in if self.has_draws else 0
        start, events = whole_number("start", start, 0), self._of_chain(chain)
        wanted, sampler = np.ix_(kinds, outcomes), self._sampler()
        for index in range(bisect_right(events, start, key=self._moves_after), len(events)):
            event = events[index]
            if not event.counts[wanted].any():
                continue
            state = sampler.state_after(chain, events[index - 1] if index else None)
            offset = event.restart * self.schedule.moves
            first = max(start - offset, int(state.draw.states["move"][0]))
            stops = range(first + 1, self._moves_after(event) - offset + 1)
            with one_blas_thread(self.settings.leaf):
                place = _first_with(
                    sampler, sampler.run(state, np.array([first])).end, stops, wanted
                )
            if place < len(stops):
                return self.move(chain, offset + first + place)
        described = " ".join(
            word for word in (kind, "move", outcome and f"ending in {outcome!r}") if word
        )
        raise InputError(f"Chain {chain} has no {described} from move {start:,} on.")

    def to_arrays(self) -> tuple[dict[str, Any], dict[str, NDArray[Any]]]:
        """The whole run as a description that JSON can hold, and arrays of plain numbers."""
        return packing.pack_run(self.data, self.settings, self.seed, list(self.events))

    @classmethod
    def from_arrays(
        cls, description: Mapping[str, Any], arrays: Mapping[str, NDArray[Any]]
    ) -> "ChainRun":
        """The reverse of `to_arrays`. Arrays that do not fit together raise `InputError`."""
        data = unpack_data(description, arrays)
        run = cls(data, Settings(**description["settings"]), description["seed"])
        run.events = packing.unpack_events(arrays, run._sampler())
        return run


def _first_with(sampler: Sampler, state: State, stops: range, wanted: Any) -> int:
    """Which of the stops first has a wanted move before it, by halving replays."""

    def has_one(stop: int) -> bool:
        return bool(sampler.run(state, np.array([stop])).counts[wanted].any())

    return bisect_left(stops, True, key=has_one)
