"""Time and peak memory at many times the usual size, each case in a process of its own.

    python -m benchmarks.scale [rows] [auto] [generations]

The table is Friedman's first problem, with noise of deviation 1 and as many inputs as stated.
"""

import multiprocessing
import sys
import time

import numpy as np

import sbviz
from benchmarks.engine import peak_megabytes
from sbviz.runs.models import warm_up

CASES = {
    "rows": [("rdo+ls+xls", rows, 10, 100) for rows in (5_000, 15_000, 50_000)],
    "auto": [("auto", rows, 20, 100) for rows in (10_000, 100_000, 1_000_000)],
    "generations": [("rdo+ls+xls", 300, 10, count) for count in (1_000, 10_000)],
}


def friedman(rows, inputs):
    random = np.random.default_rng(0)
    X = random.uniform(size=(rows, inputs))
    y = 10 * np.sin(np.pi * X[:, 0] * X[:, 1]) + 20 * (X[:, 2] - 0.5) ** 2
    return X, y + 10 * X[:, 3] + 5 * X[:, 4] + random.normal(size=rows)


def measure(algorithm, rows, inputs, generations):
    X, y = friedman(rows, inputs)
    model = sbviz.SymbolicRegressor(algorithm=algorithm, generations=generations)
    warm_up(sbviz.Settings.for_algorithm(algorithm))
    started = time.perf_counter()
    model.fit(X, y)
    return time.perf_counter() - started, peak_megabytes(), model.run_._record.count_bytes() / 1e6


if __name__ == "__main__":
    warm_up(sbviz.Settings.for_algorithm("auto"))  # so that no measured process compiles
    print("| Algorithm | Rows | Inputs | Generations | Seconds | Peak (MB) | Record (MB) |")
    for part in sys.argv[1:] or CASES:
        for algorithm, *sizes in CASES[part]:
            with multiprocessing.get_context("spawn").Pool(1) as process:
                seconds, peak, record = process.apply(measure, (algorithm, *sizes))
            shape = " | ".join(f"{size:,}" for size in sizes)
            print(f"| `{algorithm}` | {shape} | {seconds:.1f} | {peak:,.0f} | {record:.0f} |")
