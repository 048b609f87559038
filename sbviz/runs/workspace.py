"""A user's rows as the engine sees them: standardised, sampled, and split for validation."""

import numpy as np

from sbviz.arrays import Floats, Integers
from sbviz.gp.problem import Problem
from sbviz.gp.settings import Settings
from sbviz.gp.tree import INPUT, Tree
from sbviz.gp.walking import from_leaves
from sbviz.tables import Data

MIN_ROWS_TO_VALIDATE = 20
SAMPLE_FACTOR = 5
"""Validation rows, and the rows that a whole front is refitted on, per `search_rows`."""


class Workspace:
    """With the paper's settings, `search` is simply the training rows."""

    def __init__(self, data: Data, settings: Settings, seed: int) -> None:
        self.data, X = data, data.X_train
        self._columns = np.empty(0, np.int64)
        """The inputs that have a standardised copy, in the order of those."""
        self.box = np.array([X.min(0), X.max(0)])
        if settings.standardise:
            self._columns = np.flatnonzero(self.box[1] > self.box[0])
        self._sources = np.concatenate([np.arange(X.shape[1]), self._columns])
        rows = np.arange(len(X)) if data.weights is None else np.flatnonzero(data.weights)
        most = settings.search_rows or len(rows)
        kept_back = int(len(rows) * settings.validation_share) * (len(rows) >= MIN_ROWS_TO_VALIDATE)
        if kept_back or len(rows) > most:
            rows = np.random.default_rng([seed, 1]).permutation(rows)
        elif not settings.is_weighted:
            rows = np.arange(len(X))
        sample = rows[: SAMPLE_FACTOR * most]
        with np.errstate(all="ignore"):
            self._means = X[sample].mean(0)[self._columns]
            half_ranges = np.ptp(self.box, axis=0)[self._columns] / 2
            deviations = X[sample].std(0)[self._columns]
        self._deviations = np.where(
            (deviations > 0) & (deviations < np.inf), deviations, half_ranges
        )
        self.names = data.names + _standardised_names(data.names, self._columns)
        searched = min(most, len(rows) - kept_back)
        self.search = self._problem(rows[:searched])
        self.validation = self._problem(sample[searched:]) if kept_back else None
        self.sample = self._problem(sample) if searched < len(sample) else self.search
        self.is_sampled = len(sample) < len(rows)
        self.test = Problem(self.inputs(data.X_test), data.y_test) if len(data.y_test) else None

    def inputs(self, X: Floats) -> Floats:
        """The user's columns, then the standardised ones."""
        if len(self._columns) == 0:
            return X
        return np.hstack([X, (X[:, self._columns] - self._means) / self._deviations])

    def whole(self, used: Integers) -> Problem:
        """Every training row, of only some inputs, since the table may be large."""
        data, copies = self.data, used[used >= len(self.data.names)] - len(self.data.names)
        X = data.X_train.take(self._sources[used], axis=1)
        standardised = X[:, len(used) - len(copies) :]
        standardised -= self._means[copies]
        standardised /= self._deviations[copies]
        return Problem(X, data.y_train, data.weights, self.inputs(self.box).take(used, axis=1))

    def _problem(self, rows: Integers) -> Problem:
        data = self.data
        weights = None if data.weights is None else data.weights[rows]
        X = self.inputs(data.X_train[rows])
        return Problem(X, data.y_train[rows], weights, self.inputs(self.box), self._sources)

    def in_users_units(self, tree: Tree) -> Tree:
        """The tree with each standardised input written out."""
        raw = len(self.data.names)
        if not (tree.values[tree.ops == INPUT] >= raw).any():
            return tree

        def column(index: int) -> Tree:
            if index < raw:
                return Tree.input(index)
            at = index - raw
            centred = Tree.call("-", Tree.input(self._columns[at]), Tree.constant(self._means[at]))
            return Tree.call("*", Tree.constant(1 / self._deviations[at]), centred)

        return from_leaves(tree, Tree.constant, column, lambda f, parts: Tree.call(f.name, *parts))


def _standardised_names(names: tuple[str, ...], columns: Integers) -> tuple[str, ...]:
    suffix = "_z"
    while any(name + suffix in names for name in names):
        suffix += "z"
    return tuple(names[column] + suffix for column in columns)
