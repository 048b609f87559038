"""A study on disk: one SQLite file in a folder, to which each run is committed as it ends."""

import json
import os
import sqlite3
from collections.abc import Iterator, Mapping
from contextlib import closing, contextmanager
from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np

from sbviz.arrays import Floats
from sbviz.budget import Budget
from sbviz.errors import InputError, SbvizError, require
from sbviz.study.datasets import Rows
from sbviz.study.fitting import CURVE, Evolution, from_description
from sbviz.study.record import Plan, Study
from sbviz.study.trials import MEASURES, Key, Outcome

FILE_NAME = "study.sqlite"
_FORMAT = 1
_SCHEMA = (
    "conditions (name TEXT PRIMARY KEY, value TEXT)",
    "datasets (name TEXT PRIMARY KEY, digest TEXT, columns TEXT, numbers BLOB)",
    "algorithms (name TEXT PRIMARY KEY, description TEXT)",
    "seeds (seed INTEGER PRIMARY KEY)",
    """runs (dataset TEXT, algorithm TEXT, seed INTEGER, measures BLOB, curve BLOB, error TEXT,
        PRIMARY KEY (dataset, algorithm, seed))""",
)


def load_study(store: str | os.PathLike[str]) -> Study:
    """Everything in the store of a comparison, which may still be running."""
    return Store(store).study()


class _ConflictError(InputError):
    """A store that is whole, but not the one that is needed."""


class Store:
    def __init__(self, folder: str | os.PathLike[str]) -> None:
        self.folder = Path(folder).expanduser()
        self.file = self.folder.absolute() / FILE_NAME

    def register(self, plan: Plan) -> None:
        """Add what is new in a plan. If it contradicts the store, nothing is changed."""
        try:
            self.folder.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise InputError(f"Cannot make the folder {self.folder}: {error.strerror}.") from error
        with self._reading(), self._transaction("BEGIN IMMEDIATE") as database:
            for table in _SCHEMA:
                database.execute(f"CREATE TABLE IF NOT EXISTS {table}")
            conditions = {"format": _FORMAT, "test_share": plan.test_share, **asdict(plan.budget)}
            for name, value in conditions.items():
                stored = json.loads(_first(database, "conditions", name, _json(value)))
                if stored != value:
                    raise self._conflict(f"was made with {name}={stored}, not {value}", "Use that")
            for name, rows in plan.datasets.items():
                columns, numbers = [*rows.names, rows.target], np.column_stack([rows.X, rows.y])
                digest = rows.digest()
                if (
                    _first(database, "datasets", name, digest, _json(columns), _blob(numbers))
                    != digest
                ):
                    raise self._conflict(f"has other data under the name {name!r}", "Rename them")
            for name, algorithm in plan.algorithms.items():
                text = _first(database, "algorithms", name, _json(algorithm.description()))
                if (earlier := from_description(json.loads(text))) != algorithm:
                    changed = _differences(earlier.description(), algorithm.description())
                    found = f"has another {name!r}, which differs in {', '.join(changed)}"
                    raise self._conflict(found, "Rename the algorithm")
            database.executemany("INSERT OR IGNORE INTO seeds VALUES (?)", zip(plan.seeds))

    def add(self, key: Key, outcome: Outcome) -> None:
        """A failure is replaced by a later attempt, and a finished run by nothing."""
        with self._transaction("BEGIN IMMEDIATE") as database:
            database.execute(
                "INSERT INTO runs VALUES (?, ?, ?, ?, ?, ?) ON CONFLICT (dataset, algorithm, seed)"
                " DO UPDATE SET measures = excluded.measures, curve = excluded.curve,"
                " error = excluded.error WHERE error IS NOT NULL",
                (*key, _blob(outcome.measures), _blob(outcome.curve), outcome.error),
            )

    def outcomes(self) -> dict[Key, Outcome]:
        with self._reading():
            return {Key(*row[:3]): _outcome(*row[3:]) for row in self._rows("runs")}

    def study(self) -> Study:
        if not self.file.is_file():
            raise InputError(f"{self.folder} is not the store of a study: it has no {FILE_NAME}.")
        with self._reading():
            study = Study(plan := self._plan(), self.outcomes())
            for key, outcome in study.finished.items():
                has_generations = isinstance(plan.algorithms[key.algorithm], Evolution)
                require(bool(len(outcome.curve)) == has_generations, "curves")
        return study

    def _plan(self) -> Plan:
        conditions = {name: json.loads(value) for name, value in self._rows("conditions")}
        if conditions.get("format") != _FORMAT:
            raise _ConflictError(f"{self.folder} was written by another version of sbviz.")
        datasets = {}
        for name, digest, columns, blob in self._rows("datasets"):
            *names, target = json.loads(columns)
            numbers = _numbers(blob, len(names) + 1)
            datasets[name] = Rows(numbers[:, :-1], numbers[:, -1], tuple(names), target)
            require(datasets[name].digest() == digest, "rows")
        plan = Plan(
            datasets,
            {name: from_description(json.loads(text)) for name, text in self._rows("algorithms")},
            tuple(seed for (seed,) in self._rows("seeds")),
            Budget(conditions["generations"], conditions["max_seconds"]),
            conditions["test_share"],
        )
        require(all(isinstance(name, str) for name in (*datasets, *plan.algorithms)), "names")
        require(0 <= plan.test_share < 1 and min(plan.seeds) >= 0, "conditions")
        return plan

    def _rows(self, table: str) -> list[Any]:
        with self._transaction("BEGIN") as database:
            return database.execute(f"SELECT * FROM {table} ORDER BY rowid").fetchall()

    @contextmanager
    def _transaction(self, begin: str) -> Iterator[sqlite3.Connection]:
        try:
            with closing(sqlite3.connect(self.file, timeout=60)) as database, database:
                database.execute(begin)
                yield database
        except sqlite3.Error as error:
            raise SbvizError(f"Cannot use the store {self.file}: {error}.") from error

    @contextmanager
    def _reading(self) -> Iterator[None]:
        try:
            yield
        except _ConflictError:
            raise
        except (ValueError, TypeError, LookupError, ArithmeticError, AttributeError) as error:
            raise InputError(f"The store {self.file} is damaged ({error!s:.200}).") from error

    def _conflict(self, found: str, remedy: str) -> InputError:
        return _ConflictError(
            f"The store {self.folder} {found}. {remedy}, or choose another store."
        )


def _first(database: sqlite3.Connection, table: str, name: str, *values: object) -> str:
    """Enter values under a name unless it is taken, and return the first one that stands there."""
    places = ", ?" * len(values)
    database.execute(f"INSERT OR IGNORE INTO {table} VALUES (?{places})", (name, *values))
    return str(database.execute(f"SELECT * FROM {table} WHERE name = ?", (name,)).fetchone()[1])


def _outcome(measures: bytes, curve: bytes, error: str | None) -> Outcome:
    outcome = Outcome(_numbers(measures, 1).ravel(), _numbers(curve, len(CURVE)), error)
    require(isinstance(error, str) if error else len(outcome.measures) == len(MEASURES), "runs")
    clocks, nodes = outcome.curve[:, :2], outcome.curve[:, -1]
    require((np.diff(clocks, axis=0, prepend=0) >= 0).all(), "curves")
    require(np.isfinite(clocks).all() and np.isfinite(nodes).all(), "curves")
    return outcome


def _differences(old: Mapping[str, Any], new: Mapping[str, Any]) -> list[str]:
    changed = []
    for name in {**old, **new}:
        before, after = old.get(name), new.get(name)
        if isinstance(before, dict) and isinstance(after, dict):
            changed += _differences(before, after)
        elif before != after:
            changed.append(name)
    # A regressor's class stands for all of its parameters, so it says least.
    return [name for name in changed if name != "class"] or changed


def _json(value: object) -> str:
    return json.dumps(value, default=np.generic.item)


def _blob(numbers: Floats) -> bytes:
    return numbers.astype("<f8").tobytes()


def _numbers(blob: bytes, columns: int) -> Floats:
    return np.frombuffer(blob, "<f8").reshape(-1, columns)
