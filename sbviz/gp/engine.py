"""One population, and the stages that turn it into the next."""

from collections.abc import Callable, Sequence
from concurrent.futures import Executor

import numpy as np

from sbviz.arrays import Floats, Integers, Records
from sbviz.errors import InputError
from sbviz.gp.breeding import Brood, Selection, Walk, graft, plan
from sbviz.gp.forest import Forest
from sbviz.gp.functions import op_of
from sbviz.gp.lanes import LANES
from sbviz.gp.library import Library, build_library
from sbviz.gp.nodes import NONE
from sbviz.gp.outputs import Scratch, do_chores
from sbviz.gp.pool import Pool
from sbviz.gp.problem import Problem
from sbviz.gp.queries import Batch
from sbviz.gp.random_trees import ramped_half_and_half
from sbviz.gp.rdo import find_matches
from sbviz.gp.scaling import SCALED
from sbviz.gp.settings import OPERATORS, SEARCH_SCALINGS, SEARCHING, Settings
from sbviz.gp.static_library import pin_all_trees, static_height
from sbviz.gp.tree import Tree
from sbviz.gp.variations import AGX, Grammar, Rules
from sbviz.memory import available_bytes
from sbviz.streams import new_stream

CACHE_BYTES = 2 * 2**30
"""Past this, or a third of the available memory, outputs are recomputed when they are needed."""

NO_TREES = np.empty(0, np.int64)
_SHARES = np.linspace(0, 1, 32)


def _grammar(problem: Problem, settings: Settings) -> Grammar:
    n_inputs = problem.X.shape[1]
    tallest_that_fits = min(settings.max_height, (settings.max_tree_nodes + 1).bit_length() - 2)
    return Grammar(
        ops=np.array([op_of(name) for name in settings.functions]),
        n_inputs=n_inputs,
        n_terminals=n_inputs + settings.constants,
        constant_range=np.array(settings.constant_range or (problem.X.min(), problem.X.max())),
        heights=np.minimum(settings.initial_heights, tallest_that_fits),
    )


class Engine:
    """A generation is `plan`, `find_matches`, `graft` and `adopt`, in that order.

    What it does depends only on the members' trees, the seed and the generation's number. It can
    therefore be rebuilt from any recorded population, to continue a run or to replay a variation.
    """

    def __init__(
        self,
        problem: Problem,
        settings: Settings,
        helpers: Executor | None = None,
        threads: int = 1,
        replays: str | None = None,
    ) -> None:
        """`replays` is the operator of a variation that is done again, to be shown in full."""
        self.problem, self.settings, self._helpers = problem, settings, helpers
        self._is_replay = replays is not None
        self._searches = replays in SEARCHING if self._is_replay else settings.searches
        scaling = SEARCH_SCALINGS.index(settings.search_scaling)
        self.rules = Rules(
            settings.max_height, settings.max_tree_nodes, settings.scale_target, scaling
        )
        self.grammar = _grammar(problem, settings)
        # Without searches, a new node's output is mostly read just once.
        caches_late = not (self._searches or self._is_replay)
        self.pool = Pool(problem.inputs, min(CACHE_BYTES, available_bytes() // 3), caches_late)
        self.roots: Integers = np.empty(0, np.int64)
        self.library: Library = build_library(
            self.pool.nodes, self.pool.facts, 0, scaling, "size", 0
        )
        self.length = len(problem.target.values)
        # A static library's trees, and wrapped ones, may be larger than any member.
        limits = self._limits = max(settings.max_tree_nodes + 8, 63), settings.max_height + 5
        # Before tidying, a graft can join two trees of the greatest size.
        self.scratches = [
            Scratch.allocate(self.length, 3 * limits[0], 2 * limits[1] + 5) for _ in range(threads)
        ]
        self.walks = [Walk.allocate(*limits) for _ in range(threads)]
        self._batches: list[Batch] = []
        self.stream = new_stream()
        rates = np.cumsum([settings.rate(operator) for operator in OPERATORS])
        self._rate_limits = rates / rates[-1]
        if settings.library == "static" and self._searches:
            height = static_height(problem.X.shape, self.grammar.ops, settings.library_height)
            pin_all_trees(self.pool, self.grammar.n_inputs, self.grammar.ops, height)

    def on_each_thread(self, job: Callable[[int], None]) -> None:
        others = range(1, len(self.scratches))
        running = [self._helpers.submit(job, thread) for thread in others if self._helpers]
        job(0)
        for future in running:
            future.result()

    def first_population(self, seed: int, seed_trees: Sequence[Tree]) -> Integers:
        pool, roots = self.pool, np.empty(self.settings.population_size, np.int64)
        pool.make_room(len(roots) * 2 ** int(self.grammar.heights[1] + 1))
        ramped_half_and_half(
            pool.nodes, pool.table, self.grammar, seed, self.stream, self.scratches[0], roots
        )
        roots[: len(seed_trees)] = self.add_trees(seed_trees)
        return roots

    def add_trees(self, trees: Sequence[Tree]) -> Integers:
        """Trees that the engine has room for. They may be a little over the members' limits."""
        for tree in trees:
            if len(tree) > self._limits[0] or tree.height > self._limits[1]:
                self.settings.check_fits(tree)
        return self.pool.add_trees(trees)

    def add_forest(self, forest: Forest) -> Integers:
        roots = self.pool.add_forest(forest)
        nodes = self.pool.nodes[: len(self.pool)]
        if nodes["size"].max() > self._limits[0] or nodes["height"].max() > self._limits[1]:
            raise InputError("The recorded trees are larger than the run's own limits.")
        return roots

    def do_chores(self, library_height: int, with_affine: bool) -> None:
        """Compute what is missing: outputs, the members' errors, and codes up to a height."""
        todo = self.pool.assign_chores(
            self.roots,
            self.rules.max_height,
            library_height,
            self.settings.library_nodes,
            with_affine,
        )
        arguments = self.problem.target, self.problem.basis, self.settings.scale_error
        store, threads = self.pool.store, len(self.scratches)

        def job(thread: int) -> None:
            share = todo[len(todo) * thread // threads : len(todo) * (thread + 1) // threads]
            do_chores(store, share, *arguments, self.scratches[thread])

        self.on_each_thread(job)
        store.facts["chores"][todo] = 0

    def adopt(self, roots: Integers, fresh: Integers = NO_TREES) -> None:
        """Make these trees the population: find their errors, and their library with `fresh`."""
        pool, rules = self.pool, self.rules
        needs_library = self._searches and not (pool.pinned and len(self.roots))
        self.kept = pool.keep(np.concatenate([roots, fresh]))
        self.roots = self.kept[: len(roots)]
        height = rules.max_height - rules.scaling if needs_library else -1
        self.do_chores(height, with_affine=rules.scaling != SCALED)
        self.errors: Floats = pool.facts["error"][self.roots]
        self.sizes = pool.nodes["size"][self.roots].astype(np.int64)
        self.costs = self.costs_of_members()
        self.ranking = np.lexsort((self.sizes, self.costs))
        if needs_library:
            self.library = self.library_of(pool.facts[: pool.pinned or len(pool)], rules.scaling)

    def library_of(self, facts: Records, scaling: int) -> Library:
        """Sorted by what limits a match: its height, or with weighted operators its size."""
        order = ("height", self._limits[1])
        if self.settings.is_weighted:
            order = "size", min(self.settings.library_nodes, 3 * self._limits[0])
        return build_library(self.pool.nodes, facts, len(facts), scaling, *order)

    def fresh_trees(self, _roots: Integers, _seed: int, _generation: int) -> Integers:
        """Trees to add to the library of this population."""
        return NO_TREES

    def costs_of_members(self) -> Floats:
        """What selection minimises."""
        return self.errors

    def elites(self) -> Integers:
        return self.ranking[: self.settings.elites]

    def _selection(self) -> Selection:
        costs, pressures, (low, high) = self.costs, np.empty(0), self.settings.size_pressure
        if high:
            costs, pressures = np.log(np.maximum(costs, 1e-300)), low * (high / low) ** _SHARES
        return Selection(costs, self.sizes, pressures, self.settings.tournament_size, self.elites())

    def plan(self, seed: int, generation: int) -> Brood:
        pool, settings, brood = self.pool, self.settings, Brood.allocate(len(self.roots))
        if settings.rate("mutation"):
            pool.make_room(len(self.roots) * 2 ** int(self.grammar.heights[1] + 1))
        plan(
            pool.nodes,
            pool.table,
            self.roots,
            self._selection(),
            self._rate_limits,
            self.grammar,
            seed,
            generation,
            self.stream,
            self.scratches[0],
            self.walks[0],
            brood,
        )
        return brood

    def reaches(self, library: Library, brood: Brood) -> Integers:
        """For each offspring, the number of candidates that fit."""
        heights = self.rules.max_height - brood.depths - self.rules.scaling
        return np.where(heights >= 0, library.reaches[heights], 0)

    def find_matches(self, brood: Brood) -> None:
        variations, library, threads = brood.variations, self.library, len(self.scratches)
        slots = np.flatnonzero(variations["origin"] <= AGX)
        if len(slots) == 0:
            return
        # Equal queries become neighbours, and so do those that read the same outputs.
        order = self.roots[variations["parent"][slots]] + (brood.depths[slots] << 32)
        slots = slots[order.argsort()]
        if not self._batches or len(self._batches[0].bounds) - LANES < len(library.nodes):
            room = len(library.nodes) * 3 // 2
            self._batches = [Batch.allocate(self.length, room) for _ in range(threads)]
        problem = self.problem
        reaches = self.reaches(library, brood)
        if self.rules.scaling == SCALED and not self._is_replay:
            # Some tree wins, and even a leaf under its scaling would be too large.
            rest = self.sizes[variations["parent"]] - brood.replaced_sizes
            reaches[(rest + 5 > self.rules.max_nodes) & (reaches > 0)] = NONE
        given = self.pool.store, library, self.roots, brood, slots, reaches

        def job(thread: int) -> None:
            own = self.scratches[thread], self.walks[thread], self._batches[thread]
            find_matches(*given, problem.target, problem.basis, self.rules, *own, thread, threads)

        self.on_each_thread(job)

    def graft(self, brood: Brood) -> Integers:
        """The roots of the offspring."""
        pool, offspring = self.pool, np.empty(len(brood.depths), np.int64)
        pool.make_room(int(brood.depths.sum()) + 4 * len(offspring))
        graft(pool.nodes, pool.table, self.roots, brood, self.rules, self.walks[0], offspring)
        return offspring
