"""The engine's cost in yardsticks, its gain from a second thread, and its peak memory.

    python -m benchmarks.engine [cost] [threads] [memory]

A yardstick is the CPU time of 100 float32 products of a 500 × n by an n × 2000 matrix on one
thread, n being the training rows: what BLAS needs for a run's library searches alone. A run is 100
generations of 500 trees, with its record kept.
"""

import multiprocessing
import statistics
import sys
import time
from pathlib import Path

import numpy as np
from threadpoolctl import threadpool_limits

import sbviz
from sbviz.gp.evolution import warm_up
from sbviz.gp.settings import PAPER_ALGORITHMS
from sbviz.study.datasets import PAPER_DATASETS


def split(name, seed=0):
    return sbviz.Data.from_arrays(*sbviz.load_dataset(name), test_share=0.25, seed=seed)


def timed_run(data, algorithm="rdo+ls+xls", clock=time.process_time, n_jobs=1):
    warm_up()
    started = clock()
    run = sbviz.Run(data, sbviz.Settings.for_algorithm(algorithm), n_jobs=n_jobs)
    list(run.advance())
    return clock() - started


def yardstick(rows):
    """A hundred times the median of a few products."""
    random, times = np.random.default_rng(0), []
    queries, library = (random.random(shape, np.float32) for shape in ((500, rows), (rows, 2000)))
    with threadpool_limits(1):
        for _ in range(11):
            started = time.process_time()
            queries @ library
            times.append(time.process_time() - started)
    return 100 * statistics.median(times)


def cost():
    print("| Set | Yardstick (s) | " + " | ".join(PAPER_ALGORITHMS) + " |")
    table = []
    for name in PAPER_DATASETS:
        data = split(name)
        unit = yardstick(len(data.y_train))
        table.append([timed_run(data, algorithm) / unit for algorithm in PAPER_ALGORITHMS])
        print(f"| {name} | {unit:.2f} | " + " | ".join(f"{c:.2f}" for c in table[-1]), "|")
    means = np.exp(np.log(table).mean(axis=0))
    print("| geometric mean | | " + " | ".join(f"{mean:.2f}" for mean in means), "|")


def threads():
    data = split("tower")
    pairs = [
        [timed_run(data, clock=time.perf_counter, n_jobs=count) for count in (1, 2)]
        for _ in range(3)
    ]
    one, two = np.median(pairs, axis=0)
    print(f"tower: {one:.2f} s on one thread, {two:.2f} s on two: {one / two:.2f} times as fast")


def peak_megabytes():
    with Path("/proc/self/status").open() as status:
        return next(int(line.split()[1]) for line in status if line.startswith("VmHWM")) / 1000


def _tower_megabytes():
    timed_run(split("tower"))
    return peak_megabytes()


def memory():
    warm_up()  # so that the measured process loads the kernels and does not compile them
    with multiprocessing.get_context("spawn").Pool(1) as process:
        print(f"tower: the whole process peaks at {process.apply(_tower_megabytes):.0f} MB")


if __name__ == "__main__":
    for part in sys.argv[1:] or ("cost", "threads", "memory"):
        {"cost": cost, "threads": threads, "memory": memory}[part]()
