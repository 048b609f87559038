"""The Bayesian tree sampler beside R's tgp: python -m benchmarks.bayes [constant] [gp] [memory]

Both run the same number of chains and moves on one thread, and ArviZ judges both traces alike.
tgp makes a tree move every fourth round. It is timed without its trace files or predictions.
"""

import ctypes
import subprocess
import sys
import tempfile
import time
import tracemalloc
from pathlib import Path

import llvmlite.binding
import numpy as np
import pandas as pd
from arviz_stats.base import array_stats

from sbviz import Data, load_dataset
from sbviz.bayes.processes import CHOLESKY_SYMBOL
from sbviz.bayes.settings import Settings
from sbviz.runs.chains import ChainRun

CHAINS, DRAWS, ROUNDS_PER_MOVE, SEEDS = 4, 1000, 4, 5


def problems():
    X, y = load_dataset("sinusoid")
    return {
        "sinusoid": (X, y),
        "duplicated": (X.assign(copy=X["x"]), y),
        "friedman": load_dataset("friedman"),
    }


def r(*arguments, folder=None):
    command = ["Rscript", *map(str, arguments)]
    return subprocess.run(command, cwd=folder, check=True, stdout=subprocess.PIPE, text=True).stdout


def tgp(X, y, model, rounds, min_leaf, seed=0, trace=False):
    """CPU seconds, and the leaf counts of the kept draws."""
    with tempfile.TemporaryDirectory() as folder:
        X.assign(target=y).to_csv(Path(folder, "rows.csv"), index=False)
        plan = rounds, rounds // 5, max(rounds * 4 // 5 // DRAWS, 1), seed, int(trace), min_leaf
        script = Path(__file__).with_suffix(".R").resolve()
        seconds, *leaves = map(float, r(script, "rows.csv", model, *plan, folder=folder).split())
    return seconds, leaves


def ours(X, y, seed=0, **options):
    started = time.process_time()
    run = ChainRun(Data.from_arrays(X, y), Settings(**options), seed).finish()
    return time.process_time() - started, run


def mixing(tried, seconds, leaves):
    return {
        "moves/s": tried / seconds,
        "ESS/s": float(array_stats.ess(leaves)) / seconds,
        "R-hat": float(array_stats.rhat(leaves)),
        "leaves": leaves.mean(),
    }


def constant_leaves():
    for name, (X, y) in problems().items():
        moves = 20_000 if name == "friedman" else 50_000
        rounds, min_leaf = ROUNDS_PER_MOVE * moves, max(5, X.shape[1] + 3)
        seconds, _ = tgp(X, y, "bcart", rounds, min_leaf)
        traces = [tgp(X, y, "bcart", rounds, min_leaf, seed, True)[1] for seed in range(CHAINS)]
        rows = {"tgp": mixing(CHAINS * moves, CHAINS * seconds, np.array(traces))}
        for mix in ("tgp", "default"):
            results = []
            for seed in range(SEEDS):
                seconds, run = ours(X, y, seed, mix=mix, moves=CHAINS * moves, min_leaf=min_leaf)
                leaves = run.trace["leaves"].to_numpy(float).reshape(CHAINS, -1)
                results.append(mixing(run.acceptance["tried"].sum(), seconds, leaves))
            rows[f"sbviz, {mix} mix"] = pd.DataFrame(results).median()
        table = pd.DataFrame(rows).T
        for column in ("moves/s", "ESS/s"):
            table[f"{column} over tgp"] = table[column] / table[column]["tgp"]
        print(f"\n{name}: {CHAINS} chains of {moves:,} moves, at least {min_leaf} rows in a leaf")
        print(table.round(2).to_string(), flush=True)


def gp_leaves():
    """Run on R's own LAPACK and BLAS, which must be set before the GP kernel is loaded."""
    library = r("-e", "cat(La_library())")
    address = ctypes.cast(ctypes.CDLL(library).dpotrf_, ctypes.c_void_p).value
    llvmlite.binding.add_symbol(CHOLESKY_SYMBOL, address)
    print(f"\nGP leaves, both on {library}. Each round of sbviz has a tree move too.")
    cases, rows = problems(), {}
    del cases["duplicated"]  # btgp refuses inputs that are not of full rank
    cases["friedman"] = tuple(part[:200] for part in cases["friedman"])
    ours(*cases["sinusoid"], leaf="gp", moves=4)
    for name, (X, y) in cases.items():
        rounds, min_leaf = 400 if name == "friedman" else 1500, max(11, X.shape[1] + 3)
        theirs = rounds / tgp(X, y, "btgp", rounds, min_leaf)[0]
        seconds, run = ours(X, y, leaf="gp", moves=rounds, chains=1, min_leaf=min_leaf)
        rows[f"{name}, {len(y)} rows"] = {
            "tgp rounds/s": theirs,
            "sbviz rounds/s": rounds / seconds,
            "over tgp": rounds / seconds / theirs,
            "sbviz leaves": run.trace["leaves"].mean(),
        }
    print(pd.DataFrame(rows).T.round(1).to_string(), flush=True)


def memory():
    print("\nPeak memory of a run on the sinusoid, with 4,000 kept draws")
    for moves in (10**5, 10**6, 10**7):
        tracemalloc.start()
        ours(*load_dataset("sinusoid"), moves=moves)
        print(f"{moves:>12,} moves: {tracemalloc.get_traced_memory()[1] / 1e6:.1f} MB")
        tracemalloc.stop()


if __name__ == "__main__":
    parts = {"constant": constant_leaves, "gp": gp_leaves, "memory": memory}
    ours(*load_dataset("sinusoid"), moves=4)
    for part in sys.argv[1:] or parts:
        parts[part]()
