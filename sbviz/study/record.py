"""A study: what was to be run, and what came of it."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from sbviz.budget import Budget
from sbviz.checks import positive_number
from sbviz.errors import InputError, unknown_name
from sbviz.runs import Run
from sbviz.study.datasets import Rows
from sbviz.study.fitting import CURVE, NO_CURVE, Algorithm, Evolution
from sbviz.study.significance import ALPHA
from sbviz.study.table import MedianTable
from sbviz.study.trials import MEASURES, Key, Outcome


@dataclass(frozen=True)
class Plan:
    """Every algorithm on every data set with every seed."""

    datasets: Mapping[str, Rows]
    algorithms: Mapping[str, Algorithm]
    seeds: tuple[int, ...]
    budget: Budget
    test_share: float

    @property
    def runs(self) -> list[Key]:
        """Seed after seed, so that a study that stops early is a smaller whole one."""
        return [
            Key(dataset, algorithm, seed)
            for seed in self.seeds
            for dataset in self.datasets
            for algorithm in self.algorithms
        ]


class Study:
    """The results of `compare`. It holds each run's errors and curve, but not its trees."""

    def __init__(self, plan: Plan, outcomes: Mapping[Key, Outcome]) -> None:
        self.plan = plan
        ended = {key: outcomes[key] for key in plan.runs if key in outcomes}
        self.finished = {key: outcome for key, outcome in ended.items() if not outcome.error}
        self.failures = pd.DataFrame(
            [(*key, outcome.error) for key, outcome in ended.items() if outcome.error],
            columns=[*Key._fields, "error"],
        )
        self.n_missing = len(plan.runs) - len(ended)

    def __repr__(self) -> str:
        return f"Study({self.summary()})"

    def summary(self) -> str:
        """What was compared, and how much of it has finished."""
        plan = self.plan
        sizes = {"data set": plan.datasets, "algorithm": plan.algorithms, "seed": plan.seeds}
        shape = " × ".join(_count(len(members), kind) for kind, members in sizes.items())
        limits = {"generation": plan.budget.generations, "second": plan.budget.max_seconds}
        budget = " or ".join(_count(n, unit) for unit, n in limits.items() if n is not None)
        states = {"failed": len(self.failures), "not run": self.n_missing}
        rest = "".join(f", {n:,} {state}" for state, n in states.items() if n)
        finished = f"{_count(len(self.finished), 'run')} finished{rest}"
        return f"{shape}{f', {budget} each' if budget else ''}: {finished}"

    def problems(self) -> list[str]:
        """A sentence for each algorithm that failed, and one if runs are missing."""
        sentences = []
        for algorithm, failed in self.failures.groupby("algorithm", sort=False):
            first = failed.iloc[0]
            sentences.append(
                f"{_count(len(failed), 'run')} of {algorithm} failed, first on "
                f"{first['dataset']} with seed {first['seed']}. {first['error']}"
            )
        if self.n_missing:
            sentences.append(
                f"The study is unfinished, with {_count(self.n_missing, 'run')} to go."
            )
        return sentences

    @cached_property
    def results(self) -> pd.DataFrame:
        """A row for each finished run."""
        rows = [(*key, *outcome.measures) for key, outcome in self.finished.items()]
        frame = pd.DataFrame(rows, columns=[*Key._fields, *MEASURES])
        return frame.astype({"seed": int, **dict.fromkeys(MEASURES, float)})

    @cached_property
    def curves(self) -> pd.DataFrame:
        """A row for each run and generation, about its best member. Long runs are thinned."""
        curves = [outcome.curve for outcome in self.finished.values()]
        runs = self.results[list(Key._fields)]
        keys = runs.loc[runs.index.repeat([len(curve) for curve in curves])].reset_index(drop=True)
        points = pd.DataFrame(np.concatenate([NO_CURVE, *curves]), columns=CURVE)
        return keys.join(points.astype({"generation": int, "nodes": int}))

    @property
    def measures(self) -> list[str]:
        """Those of MEASURES that some run has, the one that judges a study first."""
        names = dict.fromkeys(["test_nmse", *MEASURES])
        return [name for name in names if self.results[name].notna().any()]

    def select(self, datasets: Any = None, algorithms: Any = None) -> pd.DataFrame:
        """The results of some data sets and algorithms. Names are categories, in that order."""
        chosen = {
            "dataset": _chosen("data set", datasets, self.plan.datasets),
            "algorithm": _chosen("algorithm", algorithms, self.plan.algorithms),
        }
        results = self.results[self.results[list(chosen)].isin(chosen).all(axis=1)]
        types = {column: pd.CategoricalDtype(names) for column, names in chosen.items()}
        return results.astype(types).sort_values(list(Key._fields))

    def table(
        self,
        measure: str | None = None,
        *,
        datasets: Any = None,
        algorithms: Any = None,
        alpha: float = ALPHA,
    ) -> MedianTable:
        """The medians of a column of `results`, by default the test error, with the best marked.

        The best are those that no other algorithm in the table beats significantly.
        """
        if measure is not None and measure not in MEASURES:
            raise unknown_name("measure", measure, MEASURES)
        if positive_number("alpha", alpha) >= 1:
            raise InputError(f"alpha must be below 1, such as 0.05, not {alpha!r}.")
        if (results := self.select(datasets, algorithms)).empty:
            raise InputError("There is no finished run to put in a table.")
        return MedianTable.of(results, measure or self.measures[0], alpha)

    def _repr_html_(self) -> str:
        return f"<p>{self.summary()}</p>{self.table().to_html() if self.finished else ''}"

    def replay(self, dataset: str, algorithm: str, seed: int) -> Run:
        """A run again, not yet started. `advance()` takes it as far as it got in the study."""
        _chosen("data set", dataset, self.plan.datasets)
        _chosen("algorithm", algorithm, self.plan.algorithms)
        entry = self.plan.algorithms[algorithm]
        outcome = self.finished.get(Key(dataset, algorithm, seed))
        if outcome is None:
            raise InputError(f"The study has no finished run of {algorithm} with seed {seed!r}.")
        if not isinstance(entry, Evolution):
            raise InputError(f"{algorithm} has no generations to replay.")
        settings = replace(entry.settings, generations=int(outcome.curve[-1, 0]))
        data = self.plan.datasets[dataset].split(seed, self.plan.test_share)
        return replace(entry, settings=settings).new_run(data, seed)


def _count(number: float, unit: str) -> str:
    return f"{number:,.10g} {unit}{'' if number == 1 else 's'}"


def _chosen(kind: str, names: Any, known: Mapping[str, object]) -> list[str]:
    chosen = [names] if isinstance(names, str) else known if names is None else names
    for name in chosen:
        if name not in known:
            raise unknown_name(kind, name, known)
    return list(dict.fromkeys(chosen))
