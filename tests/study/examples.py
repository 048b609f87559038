"""Small studies, and a regressor that misbehaves on request."""

import os
import signal
import time
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, RegressorMixin

from sbviz.budget import Budget
from sbviz.study.algorithms import named_algorithms
from sbviz.study.datasets import named_datasets
from sbviz.study.record import Plan, Study
from sbviz.study.trials import Key, Outcome, run_trial

SGP, RDO = "sgp+ls(population_size=30)", "rdo+ls+xls(population_size=30)"
ANSWERS = ["dataset", "algorithm", "seed", "train_nmse", "test_nmse", "nodes"]


class Mean(RegressorMixin, BaseEstimator):
    """Notes each fit in `folder`. A file there named raise-, die-, die-once- or wait-SEED acts."""

    def __init__(self, folder, random_state=None):
        self.folder, self.random_state = folder, random_state

    def fit(self, _rows, y):
        folder, seed = Path(self.folder), self.random_state
        with (folder / "fits").open("a") as log:
            log.write(f"{seed} {os.getpid()}\n")
        if (folder / f"raise-{seed}").exists():
            raise ArithmeticError("on request")
        if any(folder.glob(f"die*-{seed}")):
            (folder / f"die-once-{seed}").unlink(missing_ok=True)
            os.kill(os.getpid(), signal.SIGKILL)
        while (folder / f"wait-{seed}").exists():
            time.sleep(0.02)
        self.mean_ = np.mean(y)
        return self

    def predict(self, X):
        return np.full(len(X), self.mean_)


def fits(folder):
    """The seed and the process of each fit of `Mean` so far."""
    log = Path(folder, "fits")
    lines = log.read_text().splitlines() if log.exists() else []
    return [tuple(map(int, line.split())) for line in lines]


def plan_of(datasets, algorithms, seeds, generations=4, test_share=0.25):
    budget = Budget(generations, None)
    entries = named_algorithms(algorithms, budget)
    return Plan(named_datasets(datasets), entries, tuple(range(seeds)), budget, test_share)


def in_this_process(plan):
    """A study with no workers, which is quick to start."""
    return Study(
        plan,
        {
            key: run_trial(
                plan.datasets[key.dataset],
                plan.algorithms[key.algorithm],
                key.seed,
                plan.test_share,
            )
            for key in plan.runs
        },
    )


def made_up(errors, dataset="data"):
    """A study with these test errors, given for each algorithm seed by seed."""
    seeds = max(map(len, errors.values()))
    plan = plan_of({dataset: "cubic"}, dict.fromkeys(errors, "linear"), seeds)
    outcomes = {
        Key(dataset, algorithm, seed): Outcome(np.array([1, error, np.nan, 1, 1]))
        for algorithm, values in errors.items()
        for seed, error in enumerate(values)
    }
    return Study(plan, outcomes)


def assert_same_answers(first, second):
    pd.testing.assert_frame_equal(first.results[ANSWERS], second.results[ANSWERS], check_exact=True)
    curves = (study.curves.drop(columns="seconds") for study in (first, second))
    pd.testing.assert_frame_equal(*curves, check_exact=True)
