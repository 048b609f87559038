"""One variation, opened up."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from sbviz.arrays import Floats
from sbviz.errors import InputError, NotKeptError
from sbviz.formula import Formula, as_formula
from sbviz.gp.evaluation import node_outputs
from sbviz.gp.functions import FUNCTIONS, Function
from sbviz.gp.ranking import Candidate, Ranking, rank
from sbviz.gp.replay import Case, Replay
from sbviz.gp.settings import SEARCH_SCALINGS, SEARCHING, WEIGHTED_OPERATORS
from sbviz.gp.tree import Tree

RANKED = 8
"""The number of library trees that a ranking shows."""


@dataclass(frozen=True, eq=False)
class Inversion:
    """One step down the path: what `child` must give for `node` to give `above`."""

    node: int
    function: Function
    side: int
    """Which argument the child is."""
    child: int
    sibling: int | None
    above: Floats
    desired: Floats
    """NaN where anything works, infinite where nothing does."""


@dataclass(frozen=True)
class Place:
    """Where in a run a variation happened."""

    generation: int
    index: int
    parent_index: int
    """In the generation before."""
    mate_node: int
    """The root of the subtree that crossover took from the mate."""
    has_library: bool = True
    """False once the memory budget has dropped the parents' generation."""


def as_tree(formula: Formula | str, names: tuple[str, ...]) -> Tree:
    """The tree of a user's formula over these columns."""
    return as_formula(formula, names).tree


class Variation:
    """What the engine does to one parent at one node, computed by the engine's own kernels.

    `parent`, `match` and `offspring` are without the root's scaling, and the match is without its
    own, which is `a` and `b`. Nodes count from 0 in prefix order.
    """

    def __init__(
        self,
        case: Case,
        names: tuple[str, ...],
        target: str,
        place: Place | None = None,
        *,
        is_what_if: bool = False,
        known_match: Tree | None = None,
    ) -> None:
        """A `known_match` spares building the library until the ranking is asked for."""
        self.case, self.names, self.target, self.place = case, names, target, place
        self.is_what_if = is_what_if
        self.operator, self.settings, self.node = case.operator, case.settings, case.node
        self.X, self.y = case.problem.X, case.problem.y
        """The training rows."""
        if known_match is not None:
            settings = replace(case.settings, library="population")
            case = replace(case, settings=settings, subtree=known_match, shelf=None)
        replay = Replay(case)
        self.parent_score = replay.score(0)
        """The parent's root scaling `a`, `b`, and its error as `mse` and `nmse`."""
        self.goal = replay.goal()
        """What the prediction should be: y, or in AGX the midpoint of two predictions."""
        self.desired_along_path = replay.desired_along_path()
        """Desired of each node of `path`, up to the first with an impossible row."""
        query, rows = replay.query, len(self.y)
        self.has_searched = query is not None and case.operator in SEARCHING
        self.desired = self.desired_along_path[-1] if self.desired_along_path else None
        """Of the node, or of its new term or factor: NaN where anything works, infinite where
        nothing does, and None if nothing was backpropagated."""
        self.weights = None
        """With a weighted operator, each row's share in the distance to `desired`."""
        if query and case.operator in WEIGHTED_OPERATORS:
            self.desired, self.weights = query.values[:rows], query.weights[:rows]
        result = replay.perform()
        self.outcome, self.a, self.b = result.outcome, result.a, result.b
        self.offspring_score = result.score
        self.draft = Formula(result.draft, names) if result.draft else None
        """Under `auto`: the tidy offspring with its root scaling, before constants are fitted."""
        self.parent, self.offspring = Formula(case.parent, names), Formula(result.offspring, names)
        self.mate = Formula(case.mate, names) if case.mate else None
        self.match = Formula(result.subtree, names) if result.subtree else None
        """What went in at the node, or would have but for the limits. None if nothing was found."""

    def __repr__(self) -> str:
        where = f"generation {self.generation}, index {self.index}, " if self.place else ""
        before, after = self.parent_score.nmse, self.offspring_score.nmse
        return (
            f"Variation({where}{self.operator} at node {self.node}: {self.outcome}, "
            f"NMSE {before:.4g} → {after:.4g})"
        )

    @property
    def generation(self) -> int | None:
        return self.place.generation if self.place else None

    @property
    def index(self) -> int | None:
        return self.place.index if self.place else None

    @property
    def backpropagates(self) -> bool:
        return self.operator in ("rdo", "agx")

    @property
    def path(self) -> tuple[int, ...]:
        """The nodes from the root to the chosen one. The offspring numbers them alike."""
        return self.case.parent.path(self.node)

    @property
    def inversions(self) -> list[Inversion]:
        tree, path, desired = self.case.parent, self.path, self.desired_along_path
        steps = []
        for depth in range(len(desired) - 1):
            node, child = path[depth : depth + 2]
            children = tree.children(node)
            sibling = next((other for other in children if other != child), None)
            function, side = FUNCTIONS[tree.ops[node]], children.index(child)
            steps.append(
                Inversion(node, function, side, child, sibling, *desired[depth : depth + 2])
            )
        return steps

    @cached_property
    def outputs(self) -> Floats:
        """Of the parent's nodes, a row each."""
        return node_outputs(self.case.parent, self.X)

    @property
    def scaling_nodes(self) -> range:
        """The offspring's nodes that hold the match's a and b, with their + and *."""
        levels = SEARCH_SCALINGS.index(self.settings.search_scaling)
        is_scaled = self.outcome == "grafted" and not self.draft
        return range(self.node, self.node + 2 * levels * is_scaled)

    @property
    def match_nodes(self) -> range:
        """The offspring's nodes that are the match. Empty if it is not there as it was."""
        is_in = self.outcome in ("grafted", "constant", "crossed", "mutated") and not self.draft
        start = self.scaling_nodes.stop
        return range(start, start + (self.match.n_nodes if self.match and is_in else 0))

    def _with_library(self, case: Case) -> Case:
        if self.place and not self.place.has_library and case.settings.library != "static":
            raise NotKeptError(
                f"The library of generation {self.place.generation} is no longer kept. "
                "Raise record_megabytes to keep more generations."
            )
        return case

    @cached_property
    def ranking(self) -> Ranking | None:
        """The best candidates and the competing constant, or None if nothing was searched."""
        if not self.has_searched:
            return None
        replay = Replay(self._with_library(replace(self.case, subtree=None)))
        return replay.query and rank(replay, replay.query, RANKED)

    def _searching_case(self) -> Case:
        if self.operator in SEARCHING:
            return self._with_library(replace(self.case, subtree=None))
        operator = "weighted rdo" if self.settings.is_weighted else "rdo"
        return self._with_library(replace(self.case, operator=operator, mate=None, subtree=None))

    @cached_property
    def errors_by_node(self) -> pd.DataFrame:
        """For each node of the parent, the outcome and the NMSE that RDO (or AGX) there gives."""
        errors, outcomes = Replay(self._searching_case()).perform_everywhere()
        return pd.DataFrame({"nmse": errors, "outcome": outcomes}).rename_axis("node")

    def what_if(
        self,
        *,
        node: int | None = None,
        candidate: Candidate | Formula | str | None = None,
        scale_root: bool | None = None,
        scale_search: bool | None = None,
    ) -> "Variation":
        """A marked copy with another node, match or scaling. The run is left alone.

        Backpropagation searches anew unless a candidate is given. A constant stands for the
        competing constant.
        """
        case = self._searching_case() if self.operator in SEARCHING else self.case
        settings = case.settings
        if scale_root is not None:
            settings = replace(settings, scale_error=scale_root, scale_target=scale_root)
        if scale_search is not None:
            settings = replace(settings, search_scaling="linear" if scale_search else "none")
        case = replace(case, settings=settings)
        if node is not None:
            case = replace(case, node=node)
        if isinstance(candidate, Candidate):
            case = replace(case, subtree=candidate.tree)
        elif candidate is not None:
            case = replace(case, subtree=as_tree(candidate, self.names))
            if case.subtree and not np.isfinite(node_outputs(case.subtree, self.X)[0]).all():
                raise InputError(f"The candidate {candidate} is undefined on some rows.")
        return Variation(case, self.names, self.target, self.place, is_what_if=True)
