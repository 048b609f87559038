"""`auto` against Operon, against the paper, against linear regression, and against itself.

    python -m benchmarks.auto {operon,paper,blowups,ablation} [--jobs N]
    python -m benchmarks.auto blowups --change "no probes"

Every fit has one thread. Seeds count from 100, since `auto` was developed on those below 20.
Operon is not a dependency: `pip install pyoperon`.
"""

import argparse
import time
import tomllib
from pathlib import Path

import numpy as np
import pandas as pd
from joblib import Parallel, delayed
from sklearn.linear_model import LinearRegression

import sbviz
from benchmarks.engine import split
from sbviz.gp.functions import FUNCTIONS
from sbviz.gp.problem import nmse
from sbviz.runs.models import warm_up
from sbviz.study.datasets import PAPER_DATASETS

FIRST_SEED = 100


def without(*operators):
    rates = dict(sbviz.Settings.for_algorithm("auto").operator_rates)
    kept = {name: rate for name, rate in rates.items() if name not in operators}
    return {"operator_rates": {name: rate / sum(kept.values()) for name, rate in kept.items()}}


ABLATIONS = {
    "auto": {},
    "crossover and mutation for the weighted searches": {
        "operator_rates": {"crossover": 0.5, "mutation": 0.15, "wrap": 0.15, "cut": 0.2}
    },
    "no added terms or factors": without("add term", "add factor"),
    "no wrapping": without("wrap"),
    "no cutting": without("cut"),
    "no fitting of constants": {"tuning_steps": 0},
    "no fresh trees": {"fresh_trees": 0},
    "no standardised inputs": {"standardise": False},
    "no pressure on size": {"size_pressure": (0, 0)},
    "no probes": {"probes": 0},
    "no validation rows": {"validation_share": 0},
    "the paper's functions": {"functions": ("+", "-", "*", "aq")},
    "all functions": {"functions": [function.name for function in FUNCTIONS]},
}


def scored(name, seed, data, predictions, nodes=np.nan, seconds=np.nan):
    error = nmse(data.y_test, predictions)
    return {"dataset": name, "seed": seed, "nmse": error, "nodes": nodes, "seconds": seconds}


def fit_auto(name, seed, **parameters):
    data, model = (
        split(name, seed),
        sbviz.SymbolicRegressor("auto", random_state=seed, **parameters),
    )
    warm_up(sbviz.Settings.for_algorithm("auto"))
    started = time.perf_counter()
    model.fit(data.X_train, data.y_train)
    seconds = time.perf_counter() - started
    return scored(name, seed, data, model.predict(data.X_test), model.n_nodes_, seconds)


def fit_operon(name, seed):
    from pyoperon.sklearn import SymbolicRegressor

    data = split(name, seed)
    means, deviations = data.X_train.mean(0), data.X_train.std(0)
    deviations[deviations == 0] = 1
    y_mean, y_deviation = data.y_train.mean(), data.y_train.std()
    model = SymbolicRegressor(
        allowed_symbols="add,mul,aq,constant,variable",
        population_size=100,
        tournament_size=3,
        max_length=50,
        optimizer_iterations=5,
        generations=10**6,
        max_evaluations=10**12,
        max_time=5,
        n_threads=1,
        random_state=seed,
    )
    started = time.perf_counter()
    model.fit((data.X_train - means) / deviations, (data.y_train - y_mean) / y_deviation)
    seconds = time.perf_counter() - started
    predictions = y_mean + y_deviation * model.predict((data.X_test - means) / deviations).ravel()
    return scored(name, seed, data, predictions, model.stats_["model_complexity"], seconds)


def fit_linear(name, seed):
    data = split(name, seed)
    model = LinearRegression().fit(data.X_train, data.y_train)
    return scored(name, seed, data, model.predict(data.X_test))


def results(pool, fit, seeds, **parameters):
    cases = [(name, FIRST_SEED + seed) for name in PAPER_DATASETS for seed in range(seeds)]
    rows = pool(delayed(fit)(*case, **parameters) for case in cases)
    return pd.DataFrame(rows).set_index(["dataset", "seed"])


def medians(frame):
    return frame.groupby("dataset").median()


def show_against(ours, theirs):
    table = ours.join(theirs.add_suffix(" (peer)")).assign(ratio=ours.nmse / theirs.nmse)
    print(table.to_string(float_format="{:.3g}".format))
    mean = np.exp(np.log(table.ratio).mean())
    print(f"Lower on {(table.ratio < 1).sum()} of {len(table)}; geometric mean ratio {mean:.3f}")


def operon(pool):
    ours = results(pool, fit_auto, 10, max_nodes=90, max_seconds=2.5)
    show_against(medians(ours), medians(results(pool, fit_operon, 10)))
    print(
        f"Our longest fit took {ours.seconds.max():.2f} s, our largest had {ours.nodes.max()} nodes"
    )


def paper(pool):
    published = tomllib.loads(Path(__file__).with_name("paper_tables.toml").read_text())
    best = pd.DataFrame(published["5"]["medians"]).iloc[6:].min()  # of the six test errors
    ours = results(pool, fit_auto, 10, max_nodes=500, max_seconds=10)
    show_against(medians(ours), best.to_frame("nmse"))


def blowups(pool, change="auto"):
    ours = results(pool, fit_auto, 30, **ABLATIONS[change])
    ratios = ours.nmse / results(pool, fit_linear, 30).nmse
    table = medians(ours).assign(worst_ratio=ratios.groupby("dataset").max())
    print(table.to_string(float_format="{:.3g}".format))
    print(f"{(ratios > 1.5).sum()} of {len(ratios)} runs are above 1.5 times linear regression")
    print(ratios[ratios > 1.5].to_string())


def ablation(pool):
    """Geometric means over all runs, at equal generations, so that it repeats exactly."""
    base = None
    for label, changes in ABLATIONS.items():
        runs = results(pool, fit_auto, 3, generations=40, scouts=0, **changes)
        base = runs if base is None else base
        ratios = np.exp(np.log(runs / base).mean())
        print(f"| {label} | {ratios.nmse:.2f} | {ratios.nodes:.2f} |", flush=True)


if __name__ == "__main__":
    parts = {part.__name__: part for part in (operon, paper, blowups, ablation)}
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("part", choices=parts)
    parser.add_argument("--jobs", type=int, default=1, help="Fits at a time. Give each a core.")
    parser.add_argument("--change", choices=ABLATIONS, default=argparse.SUPPRESS)
    options = vars(parser.parse_args())
    parts[options.pop("part")](Parallel(options.pop("jobs")), **options)
