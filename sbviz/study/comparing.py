"""`compare`: plan a study, and run what its store does not hold yet."""

import os
import sys
import warnings
from collections.abc import Iterable
from contextlib import closing
from itertools import islice
from typing import Any

import joblib
from tqdm.auto import tqdm

from sbviz.budget import Budget, thread_count
from sbviz.checks import whole_number
from sbviz.errors import InputError
from sbviz.gp.settings import PAPER_ALGORITHMS
from sbviz.study.algorithms import named_algorithms
from sbviz.study.datasets import named_datasets
from sbviz.study.fitting import Evolution
from sbviz.study.record import Plan, Study
from sbviz.study.store import Store
from sbviz.study.workers import run_locally, run_on_cluster
from sbviz.tables import TEST_SHARE

MOST_SEEDS = 10_000


class IncompleteStudyWarning(UserWarning):
    """Some runs of a study failed, or it was interrupted."""


def compare(
    datasets: Any,
    algorithms: Any = PAPER_ALGORITHMS,
    *,
    seeds: int | Iterable[int] = 30,
    generations: int | None = None,
    max_seconds: float | None = None,
    test_share: float = TEST_SHARE,
    store: str | os.PathLike[str] | None = None,
    n_jobs: int = -1,
    client: Any = None,
    progress: bool = True,
    target: str | None = None,
    **reading: Any,
) -> Study:
    """Run every algorithm on every data set with every seed.

    Parameters
    ----------
    datasets
        Names ("paper" is the paper's ten), files, DataFrames or pairs (X, y), in a list or in a
        dictionary that names them.
    algorithms
        Names such as "sgp+ls" or "rdo(max_nodes=50)", `Settings`, or scikit-learn regressors, in
        a list or in a dictionary that names them. By default, the paper's seven.
    seeds
        How many, counted from 0, or which. A seed fixes the split and the first population.
    generations, max_seconds
        The budget of each run of genetic programming. Other regressors run to their own end.
    store
        A folder that keeps each run as it ends. The same call resumes the study, and one with
        more seeds, algorithms or data sets extends it. Without one, nothing is written.
    n_jobs, client
        The number of local processes, by default one for each core; or a Dask client.
    target, reading
        The target column of files and DataFrames if not the last, and `read_table`'s options.
    """
    budget = Budget(generations, max_seconds)
    processes = min(thread_count(n_jobs), joblib.cpu_count())
    if client is not None and not hasattr(client, "scheduler_info"):
        raise InputError(f"client must be a distributed.Client, not {client!r}.")
    entries, seeds = named_algorithms(algorithms, budget), _seeds(seeds)
    plan = Plan(named_datasets(datasets, target, **reading), entries, seeds, budget, test_share)
    _check(plan)
    disk = None if store is None else Store(store)
    if disk:
        disk.register(plan)
    stored = disk.outcomes() if disk else {}
    outcomes = {key: outcome for key, outcome in stored.items() if not outcome.error}
    left = [key for key in plan.runs if key not in outcomes]
    ending = run_on_cluster(plan, left, client) if client else run_locally(plan, left, processes)
    with closing(ending), _progress_bar(len(plan.runs), len(left), shown=progress) as bar:
        failed = 0
        try:
            for key, outcome in ending:
                if disk:
                    disk.add(key, outcome)
                outcomes[key] = outcome
                if outcome.error:
                    bar.set_postfix_str(f"{(failed := failed + 1)} failed", refresh=False)
                bar.update()
        except KeyboardInterrupt:
            bar.set_postfix_str("interrupted")
    study = Study(plan, outcomes)
    for problem in study.problems():
        warnings.warn(problem, IncompleteStudyWarning, stacklevel=2)
    return study


def _seeds(seeds: Any) -> tuple[int, ...]:
    if isinstance(seeds, str) or not isinstance(seeds, Iterable):
        return tuple(range(whole_number("seeds", seeds, 1, MOST_SEEDS)))
    listed = [whole_number("A seed", seed, 0, 2**32 - 1) for seed in islice(seeds, MOST_SEEDS + 1)]
    if not 0 < len(listed) <= MOST_SEEDS:
        raise InputError(f"seeds must list from 1 to {MOST_SEEDS:,} seeds.")
    return tuple(dict.fromkeys(listed))


def _check(plan: Plan) -> None:
    """Refuse at once what would make every seed fail."""
    for rows in plan.datasets.values():
        data = rows.split(0, plan.test_share)
        for algorithm in plan.algorithms.values():
            if isinstance(algorithm, Evolution):
                algorithm.new_run(data, 0)


def _progress_bar(total: int, left: int, *, shown: bool) -> Any:
    is_log = not sys.stderr.isatty() and "ipykernel" not in sys.modules
    return tqdm(
        total=total,
        initial=total - left,
        unit="run",
        disable=not shown,
        smoothing=0,  # runs differ a hundredfold, so only the mean rate foretells the time left
        miniters=1,
        mininterval=10 if is_log else 0.1,
    )
