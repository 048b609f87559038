"""Changes to a model that can be undone. The run and the estimator are left alone."""

from typing import NamedTuple

import numpy as np

from sbviz.checks import whole_number
from sbviz.errors import InputError
from sbviz.formula import Formula
from sbviz.gp.constants import fit_constants
from sbviz.gp.pruning import prune
from sbviz.gp.tree import Tree
from sbviz.inspection.assessment import Assessment
from sbviz.inspection.subject import Subject
from sbviz.runs.variation import as_tree


class Version(NamedTuple):
    assessment: Assessment
    change: str
    """The edit that made it, in a few words."""


class Editor:
    """A subject's formula with its history. Each edit says whether it changed anything."""

    def __init__(self, subject: Subject) -> None:
        self.subject = subject
        self._done = [Version(Assessment(subject, subject.formula), "")]
        self._undone: list[Version] = []

    @property
    def current(self) -> Assessment:
        return self._done[-1].assessment

    @property
    def previous(self) -> Assessment | None:
        """What `undo` returns to."""
        return self._done[-2].assessment if len(self._done) > 1 else None

    @property
    def last_change(self) -> str:
        return self._done[-1].change

    @property
    def formula(self) -> Formula:
        return self.current.formula

    @property
    def can_redo(self) -> bool:
        return bool(self._undone)

    def undo(self) -> bool:
        if self.previous is None:
            return False
        self._undone.append(self._done.pop())
        return True

    def redo(self) -> bool:
        if not self._undone:
            return False
        self._done.append(self._undone.pop())
        return True

    def open(self, formula: Formula | str) -> bool:
        """Go on with another formula, such as one from the front."""
        return self._commit(as_tree(formula, self.formula.names), "Opened another model")

    def replace(self, node: int, formula: Formula | str | None = None) -> bool:
        """Put a formula in place of a node's subtree, or by default the subtree's mean."""
        old, rows = self.current.subtree(node), self.current.defined
        if formula is None:
            new = Tree.constant(float(np.average(rows.predictions(old), weights=rows.weights)))
        else:
            new = as_tree(formula, self.formula.names)
        change = f"Replaced node {node}" + (" by its mean" if formula is None else "")
        return self._commit(self.formula.tree.replace(node, new), change)

    def fold(self) -> bool:
        return self._commit(self.formula.folded().tree, "Folded")

    def refit(self) -> bool:
        """Fit all constants to the fitting rows."""
        rows = self.current.defined
        fitted = fit_constants(self.formula.tree, rows.X, rows.y, rows.weights)
        return self._commit(fitted, "Refitted the constants")

    def prune(self, *, max_nodes: int | None = None, tolerance: float | None = None) -> bool:
        """Cut the model down to a size, or as far as its error rises by at most a share."""
        if (max_nodes is None) == (tolerance is None):
            raise InputError("Give either max_nodes or tolerance.")
        if max_nodes is not None:
            whole_number("max_nodes", max_nodes, 1)
        if tolerance is not None and not tolerance >= 0:
            raise InputError(f"tolerance must be at least 0, not {tolerance!r}.")
        rows = self.current.defined
        limit = None
        if tolerance is not None:
            limit = (1 + tolerance) * rows.error(rows.predictions(self.formula))
        pruned = prune(
            self.formula.tree, rows.X, rows.y, rows.weights, max_nodes=max_nodes, max_nmse=limit
        )
        return self._commit(pruned, "Pruned")

    def _commit(self, tree: Tree, change: str) -> bool:
        if tree == self.formula.tree:
            return False
        if not np.isfinite(tree.values).all():
            raise InputError("This edit would put a constant that is not finite in the formula.")
        self._done.append(
            Version(Assessment(self.subject, Formula(tree, self.formula.names)), change)
        )
        self._undone.clear()
        return True
