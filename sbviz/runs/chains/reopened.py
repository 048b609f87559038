"""One move of a chain, done again with its rows at hand, and others tried in its place."""

from dataclasses import dataclass, fields
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np
from scipy.optimize import linear_sum_assignment

from sbviz.arrays import Integers
from sbviz.bayes.events import Move
from sbviz.bayes.moves import is_eligible
from sbviz.bayes.nodes import ANY, KINDS
from sbviz.bayes.tree import SplitTree
from sbviz.checks import number_between, whole_number
from sbviz.errors import InputError, unknown_name
from sbviz.runs.chains.summaries import FittedTree

if TYPE_CHECKING:
    from sbviz.runs.chains.run import ChainRun

TAKES_INPUT = ("grow", "change_variable")
TAKES_THRESHOLD = (*TAKES_INPUT, "change", "perturb")


@dataclass(frozen=True, eq=False, repr=False)
class ReopenedMove(Move):
    """Made by `run.move` and `run.find_move`."""

    run: "ChainRun"
    by_hand: bool

    @classmethod
    def of(cls, move: Move, run: "ChainRun", *, by_hand: bool = False) -> "ReopenedMove":
        parts = {field.name: getattr(move, field.name) for field in fields(Move)}
        return cls(**parts, run=run, by_hand=by_hand)

    def __repr__(self) -> str:
        return f"ReopenedMove({self.kind}, {self.outcome}, chain {self.chain}, move {self.number})"

    @property
    def chain(self) -> int:
        return self.start.chain

    @property
    def number(self) -> int:
        """How many moves its chain had made before it, over all restarts."""
        return self.start.restart * self.run.schedule.moves + int(self.start.draw.states["move"][0])

    def fitted(self, tree: SplitTree) -> FittedTree:
        data = self.run.data
        return FittedTree.of(tree, data.X_train, data.y_train, data.names)

    @cached_property
    def changed_rows(self) -> Integers:
        """The fewest training rows that must change leaf to turn the tree into the proposal."""
        if self.proposed is None:
            return np.empty(0, int)
        old, new = (tree.leaf_of(self.run.data.X_train) for tree in (self.before, self.proposed))
        shared = np.zeros((len(self.before), len(self.proposed)))
        np.add.at(shared, (old, new), 1)
        successors = np.full(len(self.before), -1)
        matched, partners = linear_sum_assignment(shared, maximize=True)
        successors[matched] = partners
        return np.flatnonzero(successors[old] != new)

    @cached_property
    def fitted_parts(self) -> list[FittedTree]:
        """The four parts that a rotation cuts, each with the training rows that fall in it."""
        if self.rotation is None or self.node is None or self.top is None:
            return []
        data, tree = self.run.data, self.before
        X, rows = data.X_train, tree.rows(data.X_train)
        goes_left = X[:, tree.inputs[self.node]] <= tree.thresholds[self.node]
        children = [rows[child] for child in tree.children(self.top)]
        shares = [own[goes_left[own] == side] for side in (True, False) for own in children]
        return [
            FittedTree.of(part, X[own], data.y_train[own], data.names)
            for part, own in zip(self.rotation.parts, shares, strict=True)
        ]

    def eligible(self, kind: str) -> list[int]:
        """The nodes of the tree before at which a kind of move can be proposed."""
        if kind not in KINDS:
            raise unknown_name("move", kind, KINDS)
        tree, rows, least = self.before, self.fitted(self.before).rows, self.run.settings.min_leaf
        nodes = [
            node
            for node, size in enumerate(tree.sizes)
            if is_eligible(KINDS.index(kind), node, size, rows[node], least)
        ]
        if kind not in ("swap", "same_input_rotate"):
            return nodes
        agree = kind == "same_input_rotate"
        return [n for n in nodes if (tree.inputs[n] == tree.inputs[tree.parents[n]]) == agree]

    def propose(
        self,
        kind: str,
        node: int | None = None,
        column: int | str | None = None,
        threshold: float | None = None,
    ) -> "ReopenedMove":
        """Another move from the same tree. What is not given is drawn. The run is not changed."""
        eligible = self.eligible(kind)
        if not eligible or not (node is None or node in eligible):
            choice = f"Choose from nodes {eligible}." if eligible else "No node of this tree can."
            place = "this tree" if node is None else f"node {node!r}"
            raise InputError(f"A {kind} move cannot start at {place}. {choice}")
        if column is not None and kind not in TAKES_INPUT:
            raise InputError(f"Only {' and '.join(TAKES_INPUT)} take a column.")
        if threshold is not None and kind not in TAKES_THRESHOLD:
            raise InputError(f"Only {', '.join(TAKES_THRESHOLD)} take a threshold.")
        if node is None:
            node = int(np.random.default_rng([self.run.seed, self.number]).choice(eligible))
        index = self._column(column)
        cut = ANY if threshold is None else self._cut(kind, int(node), index, threshold)
        return self.run.move_from(self.start, KINDS.index(kind), int(node), index, cut)

    def following(self) -> "ReopenedMove":
        """The chain's next move or, after one by hand, a move from the tree that it left."""
        if self.by_hand:
            return self.run.move_from(self.end)
        return self.run.move(self.chain, self.number + 1)

    def _column(self, column: int | str | None) -> int:
        names = self.run.data.names
        if isinstance(column, str):
            if column not in names:
                raise unknown_name("column", column, names)
            return names.index(column)
        return ANY if column is None else whole_number("column", column, 0, len(names) - 1)

    def _cut(self, kind: str, node: int, column: int, threshold: float) -> int:
        problem = self.run.problem
        if kind not in TAKES_INPUT:
            column = self.before.inputs[node]
        elif column == ANY and len(problem.values) > 1:
            raise InputError("A threshold needs its column.")
        column = max(column, 0)
        values, name = problem.values[column], self.run.data.names[column]
        cut = problem.cut(
            column, number_between(f"A threshold on {name}", threshold, *values[[0, -1]])
        )
        if kind not in TAKES_INPUT and values[cut] == self.before.thresholds[node]:
            raise InputError(
                "That threshold splits the training rows just as the present one does."
            )
        return cut
