"""One variation on its own, done by the run's kernels with everything written down."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from sbviz.arrays import Floats, Integers
from sbviz.checks import whole_number
from sbviz.compiling import kernel
from sbviz.gp.auto_engine import AutoEngine, engine_type
from sbviz.gp.backpropagation import HAS_FREE_ROWS, HAS_IMPOSSIBLE_ROW
from sbviz.gp.breeding import Brood
from sbviz.gp.forest import Forest
from sbviz.gp.library import Library
from sbviz.gp.nodes import NONE
from sbviz.gp.outputs import UNUSABLE, Scratch, Store
from sbviz.gp.problem import Problem
from sbviz.gp.rdo import desire, leave_out_free_rows
from sbviz.gp.scaling import Target, moments
from sbviz.gp.search import best_constant, match_node
from sbviz.gp.settings import WEIGHTED_OPERATORS, Settings
from sbviz.gp.tree import CONSTANT, Tree
from sbviz.gp.variations import (
    AGX,
    CONSTANT_GRAFTED,
    CROSSED,
    CROSSOVER,
    CUT,
    GRAFTED,
    MUTATED,
    ORIGINS,
    OUTCOMES,
)
from sbviz.gp.weighting import DESIRED, WEIGHTS, weigh

Shelf = Forest | tuple[Tree, ...]
"""A library's source: every subtree of a population, or exactly some trees."""


@dataclass(frozen=True, eq=False)
class Case:
    """All that decides a variation, once its random choices are made."""

    problem: Problem
    settings: Settings
    operator: str
    parent: Tree
    node: int
    mate: Tree | None = None
    subtree: Tree | None = None
    """What goes in at the node, if it is not left to library search."""
    shelf: Shelf | None = None
    """With None, the library is what the settings make of the parent and mate alone."""


@dataclass(frozen=True)
class Score:
    """How well a tree does as a + b * tree."""

    a: float
    b: float
    mse: float
    nmse: float


@dataclass(frozen=True)
class Result:
    outcome: str
    subtree: Tree | None
    a: float
    b: float
    offspring: Tree
    score: Score
    draft: Tree | None
    """Where constants are tuned: the tidy offspring before that, under its root scaling."""


@kernel
def _fit_each(
    store: Store, nodes: Integers, target: Target, scaling: int, scratch: Scratch, fits: Floats
) -> None:
    for at in range(len(nodes)):
        _, fits[at, 0], fits[at, 1], fits[at, 2] = match_node(
            store, nodes[at], target, scaling, scratch
        )


_weigh = kernel(weigh)


class Replay:
    """An engine whose population is a case's parent, mate and subtree, and its library."""

    def __init__(self, case: Case) -> None:
        case.settings.check_fits(case.parent)
        whole_number("node", case.node, 0, len(case.parent) - 1)
        self.case, self.origin = case, ORIGINS.index(case.operator)
        self.engine = engine = engine_type(case.settings)(
            case.problem, case.settings, replays=case.operator
        )
        # Absent trees are stood in for by the parent, so that each has a fixed index.
        trees = [case.parent, case.mate or case.parent, case.subtree or case.parent]
        roots, shelf = engine.add_trees(trees), case.shelf or ()
        shelved = engine.add_forest(shelf) if isinstance(shelf, Forest) else engine.add_trees(shelf)
        engine.adopt(np.concatenate([roots, shelved]))
        if isinstance(case.shelf, tuple):
            engine.library = self.library(engine.rules.scaling)

    def library(self, scaling: int) -> Library:
        """The case's library, with no more merged than `scaling` makes equal."""
        engine, pool = self.engine, self.engine.pool
        engine.do_chores(engine.rules.max_height, with_affine=True)
        facts = pool.facts[: pool.pinned or len(pool)].copy()
        if isinstance(self.case.shelf, tuple):
            facts["state"][np.setdiff1d(np.arange(len(facts)), engine.roots[3:])] = UNUSABLE
        return engine.library_of(facts, scaling)

    def _brood(self, nodes: Integers) -> Brood:
        brood = Brood.allocate(len(nodes))
        variations = brood.variations
        variations["origin"], variations["mate"], variations["node"] = self.origin, 1, nodes
        brood.depths[:] = self.case.parent.depths[nodes]
        brood.replaced_sizes[:] = self.case.parent.sizes[nodes]
        return brood

    def reach(self, library: Library, scaling: int) -> Integers:
        """The library's nodes that fit at the case's node."""
        brood = self._brood(np.array([self.case.node]))
        brood.depths[0] += scaling - self.engine.rules.scaling  # a level for each of a and b
        return library.nodes[: self.engine.reaches(library, brood)[0]]

    def score(self, index: int) -> Score:
        """Of the tree at this index of the engine's population."""
        facts = self.engine.pool.facts[self.engine.roots[index]]
        error = float(facts["error"])
        nmse = error * (100 / self.case.problem.error_scale)
        return Score(float(facts["a"]), float(facts["b"]), error, nmse)

    def _desire(self, node: int, undo_scaling: bool) -> tuple[Floats, int]:
        engine, target = self.engine, self.case.problem.target
        desired, variations = np.empty_like(target.values), self._brood(np.array([node])).variations
        rules = engine.rules._replace(scale_target=undo_scaling)
        room = engine.scratches[0], engine.walks[0], desired
        found, _ = desire(engine.pool.store, engine.roots, variations, 0, target, rules, *room)
        return desired, found

    def goal(self) -> Floats:
        """What the prediction should be: y, or in AGX the midpoint of two predictions."""
        return self._desire(0, undo_scaling=False)[0][: len(self.case.problem.y)]

    @cached_property
    def _trail(self) -> list[tuple[Floats, int]]:
        undo_scaling, trail = self.case.settings.scale_target, []
        if self.origin <= AGX and not (undo_scaling and self.score(0).b == 0):
            for node in self.case.parent.path(self.case.node):
                trail.append(self._desire(node, undo_scaling))
                if trail[-1][1] == HAS_IMPOSSIBLE_ROW:
                    break
        return trail

    def desired_along_path(self) -> list[Floats]:
        """The desired output of each node from the root down, as far as backpropagation gets."""
        return [desired[: len(self.case.problem.y)] for desired, _ in self._trail]

    @cached_property
    def query(self) -> Target | None:
        """What library search is asked for, or None if the variation ends before that."""
        if self.case.operator in WEIGHTED_OPERATORS:
            return self._weighted_query()
        if not self._trail or self._trail[-1][1] == HAS_IMPOSSIBLE_ROW:
            return None
        base, desired = self.case.problem.target, self._trail[-1][0].copy()
        weights, anchor = base.weights, base.anchor
        if self._trail[-1][1] == HAS_FREE_ROWS:
            weights = np.empty_like(weights)
            if (anchor := leave_out_free_rows(desired, base.weights, weights)) == NONE:
                return None
        mean, variance = moments(desired, weights, anchor)
        is_finite = np.isfinite(mean + variance)
        return Target(desired, weights, anchor, mean, variance) if is_finite else None

    def _weighted_query(self) -> Target | None:
        engine, rows = self.engine, np.empty((3, self.engine.length))
        given = engine.pool.store, engine.roots[0], self.case.node, self.origin
        anchor, _ = _weigh(
            *given, self.case.problem.target, engine.scratches[0], engine.walks[0], rows
        )
        if anchor == NONE:
            return None
        return Target(
            rows[DESIRED], rows[WEIGHTS], anchor, *moments(rows[DESIRED], rows[WEIGHTS], anchor)
        )

    def fit_each(self, nodes: Integers, query: Target, scaling: int) -> Floats:
        """A row of a, b and mean squared distance for each node."""
        fits = np.empty((len(nodes), 3))
        _fit_each(self.engine.pool.store, nodes, query, scaling, self.engine.scratches[0], fits)
        return fits

    def trees(self, nodes: Integers) -> Forest:
        return self.engine.pool.forest(nodes)

    def choose(self) -> Brood:
        """The variation up to its graft."""
        engine, subtree = self.engine, self.case.subtree
        brood = self._brood(np.array([self.case.node]))
        variation, scaling = brood.variations[0], engine.rules.scaling
        if self.case.operator in WEIGHTED_OPERATORS:
            brood.subtrees[0] = NONE if subtree is None or self.origin == CUT else engine.roots[2]
            engine.find_matches(brood)
        elif self.origin > AGX:
            variation["outcome"] = CROSSED if self.origin == CROSSOVER else MUTATED
            variation["b"], brood.subtrees[0] = 1.0, engine.roots[2]
        elif subtree is None or self.query is None:
            engine.find_matches(brood)
        elif subtree.ops[0] == CONSTANT:
            variation["outcome"] = CONSTANT_GRAFTED
            variation["a"] = best_constant(self.query, scaling)[1]
        else:
            variation["outcome"], brood.subtrees[0] = GRAFTED, engine.roots[2]
            variation["a"], variation["b"], _ = self.fit_each(brood.subtrees, self.query, scaling)[
                0
            ]
        return brood

    def perform(self) -> Result:
        """Do the variation. The offspring then becomes the population, so this comes last."""
        engine, brood = self.engine, self.choose()
        variation, subtree = brood.variations[0], None
        if variation["outcome"] == CONSTANT_GRAFTED:
            subtree = Tree.constant(variation["a"])
        elif brood.subtrees[0] != NONE:
            subtree = self.trees(brood.subtrees)[0]
        draft = None
        if isinstance(engine, AutoEngine):
            drafts = engine.draft(brood)
            if size := drafts.sizes[0]:
                draft = Tree(drafts.ops[0, :size], drafts.values[0, :size])
            engine.adopt(engine.tune_and_plant(brood, drafts))
        else:
            engine.adopt(engine.graft(brood))
        a, b = (np.nan, np.nan) if subtree is None else (variation["a"], variation["b"])
        offspring, outcome = self.trees(engine.roots)[0], OUTCOMES[variation["outcome"]]
        return Result(outcome, subtree, float(a), float(b), offspring, self.score(0), draft)

    def perform_everywhere(self) -> tuple[Floats, list[str]]:
        """The offspring's NMSE and the outcome for each node as the chosen one. It comes last."""
        engine, brood = self.engine, self._brood(np.arange(len(self.case.parent)))
        engine.find_matches(brood)
        engine.adopt(engine.graft(brood))
        errors = engine.errors * (100 / self.case.problem.error_scale)
        return errors, [OUTCOMES[outcome] for outcome in brood.variations["outcome"]]
