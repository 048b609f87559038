"""The engine with the weighted operators, tuned constants and selection on size."""

from functools import cached_property

import numpy as np

from sbviz.arrays import Floats, Integers
from sbviz.gp.breeding import Brood
from sbviz.gp.constants import Tape
from sbviz.gp.engine import Engine
from sbviz.gp.guards import Probes, are_defined, distrusted
from sbviz.gp.library import Library
from sbviz.gp.proposals import MOST_NODES_MADE, fresh_trees, propose
from sbviz.gp.settings import Settings
from sbviz.gp.tuning import Drafts, draft, plant, tune
from sbviz.gp.variations import ADD_FACTOR, ADD_TERM, CUT, TOO_LARGE, WEIGHTED_RDO
from sbviz.gp.weighted_search import WeightedBatch, encode_squares, find_weighted_matches


class AutoEngine(Engine):
    @cached_property
    def _probes(self) -> Probes:
        return Probes(self.problem, self.settings.probes, 0)

    @cached_property
    def _tapes(self) -> list[Tape]:
        return [Tape.allocate(self.settings.max_nodes) for _ in self.scratches]

    def fresh_trees(self, roots: Integers, seed: int, generation: int) -> Integers:
        pool, fresh = (
            self.pool,
            np.empty(self.grammar.n_inputs + self.settings.fresh_trees, np.int64),
        )
        pool.make_room(len(fresh) * MOST_NODES_MADE)
        room = self.stream, self.walks[0], fresh
        fresh_trees(pool.nodes, pool.table, roots, self.grammar, seed, generation, *room)
        return fresh

    def costs_of_members(self) -> Floats:
        pool, errors = (
            self.pool,
            np.maximum(self.errors, self.problem.exact_nmse * self.problem.error_scale / 100),
        )
        if self.settings.probes:
            excess = self._probes.excess(pool.store, self.roots, self.scratches[0])
            errors = distrusted(errors, excess)
        if not self.settings.is_total:
            is_defined = are_defined(pool.nodes[: len(pool)], self.roots, self.problem.box)
            errors = np.where(is_defined, errors, np.inf)
        return np.where(np.isnan(errors), np.inf, errors)

    def elites(self) -> Integers:
        """The best tree, and those that win under ever more pressure on size."""
        low, high = self.settings.size_pressure
        if not high:
            return super().elites()
        pressures = np.concatenate([[0], np.geomspace(low, 10 * high, self.settings.elites)])[:-1]
        merits = np.log(self.costs[self.ranking]) + pressures[:, None] * self.sizes[self.ranking]
        return self.ranking.take(np.unique(merits.argmin(axis=1)))

    def plan(self, seed: int, generation: int) -> Brood:
        pool, brood = self.pool, super().plan(seed, generation)
        pool.make_room(len(self.roots) * MOST_NODES_MADE)
        room = self.stream, self.scratches[0], self.walks[0], np.empty((3, self.length))
        given = self.roots, brood, self.grammar, self.problem.target, seed, generation
        propose(pool.store, pool.table, *given, *room)
        pool.introduce()
        return brood

    def _rooms(self, brood: Brood) -> Integers:
        """The nodes that each match may have, if tidying saves half of its scaling."""
        variations = brood.variations
        rooms: Integers = self.rules.max_nodes - self.sizes[variations["parent"]].astype(np.int64)
        is_added = np.isin(variations["origin"], (ADD_TERM, ADD_FACTOR))
        return np.where(is_added, rooms - 3, np.maximum(rooms + brood.replaced_sizes - 2, 1))

    def reaches(self, library: Library, brood: Brood) -> Integers:
        reaches: Integers = library.reaches.take(self._rooms(brood), mode="clip")
        return reaches

    def find_matches(self, brood: Brood) -> None:
        variations, library, threads = brood.variations, self.library, len(self.scratches)
        rooms = self._rooms(brood)
        is_weighted = (variations["origin"] >= WEIGHTED_RDO) & (variations["origin"] <= CUT)
        variations["outcome"][is_weighted & (rooms < 1)] = TOO_LARGE
        slots = np.flatnonzero(is_weighted & (rooms >= 1))
        slots = slots[np.argsort(-rooms[slots], kind="stable")]
        store, problem = self.pool.store, self.problem
        squares = encode_squares(store, library)
        shared = (
            store,
            library,
            squares,
            self.roots,
            brood,
            slots,
            self.reaches(library, brood),
            problem.target,
        )

        def job(thread: int) -> None:
            batch = WeightedBatch.allocate(self.length, len(library.nodes))
            own = self.scratches[thread], self.walks[thread], batch
            find_weighted_matches(*shared, problem.basis, *own, thread, threads)

        self.on_each_thread(job)

    def draft(self, brood: Brood) -> Drafts:
        pool, drafts = self.pool, Drafts.allocate(len(brood.depths), self.rules.max_nodes)
        pool.make_room(len(brood.depths) * 8 * (self.rules.max_nodes + MOST_NODES_MADE))
        room = self.scratches[0], self.walks[0], drafts
        draft(pool.store, pool.table, self.roots, brood, self.rules, *room)
        return drafts

    def graft(self, brood: Brood) -> Integers:
        return self.tune_and_plant(brood, self.draft(brood))

    def tune_and_plant(self, brood: Brood, drafts: Drafts) -> Integers:
        pool, problem = self.pool, self.problem
        rows, threads = (
            (problem.inputs, problem.target.values, problem.basis[0]),
            len(self.scratches),
        )
        steps, tapes = self.settings.tuning_steps, self._tapes
        self.on_each_thread(lambda at: tune(drafts, *rows, steps, tapes[at], at, threads))
        pool.make_room(int(drafts.sizes.sum()))
        offspring, waiting = np.empty(len(brood.depths), np.int64), self.scratches[0].waiting
        plant(pool.nodes, pool.table, self.roots, brood.variations, drafts, waiting, offspring)
        return offspring


def engine_type(settings: Settings) -> type[Engine]:
    return AutoEngine if settings.is_weighted else Engine
