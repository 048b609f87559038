"""How a study scales from one worker to two, and what scheduling and storing cost.

    python -m benchmarks.study [--seconds 40]

It needs two idle cores. Every time is that of a whole call of `compare` with a new store, so it
includes starting the workers. `--seconds` is about how long the study takes with one worker.
"""

import argparse
import tempfile
import time

import sbviz
from sbviz.gp.settings import PAPER_ALGORITHMS

LEAST_SPEED_UP, MOST_OVERHEAD = 1.8, 0.05


def timed(algorithms, seeds, n_jobs, generations=100):
    """The results, and the wall time of the call."""
    with tempfile.TemporaryDirectory() as store:
        options = {"generations": generations, "n_jobs": n_jobs, "store": store, "progress": False}
        started = time.perf_counter()
        study = sbviz.compare("concrete", algorithms, seeds=seeds, **options)
        return study.results, time.perf_counter() - started


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--seconds", type=float, default=40)
    wanted = parser.parse_args().seconds

    probe, _ = timed(PAPER_ALGORITHMS, 1, 2)  # also fills the cache of compiled kernels
    seeds = max(1, round(wanted / probe["seconds"].sum()))
    _, start = timed("sgp", 1, 1, generations=0)
    (alone, one), (shared, two) = (timed(PAPER_ALGORITHMS, seeds, n_jobs) for n_jobs in (1, 2))
    answers = ["train_nmse", "test_nmse", "nodes"]
    if not alone[answers].equals(shared[answers]):
        raise SystemExit("One worker and two gave different results.")

    fitting = alone["seconds"].sum()
    speed_up, overhead = one / two, (one - start) / fitting - 1
    print(f"concrete, the paper's algorithms, 100 generations, {seeds} seeds: {len(alone)} runs")
    print(f"One worker                    {one:6.1f} s, of which {fitting:.1f} s inside runs")
    print(f"Two workers                   {two:6.1f} s")
    print(f"Starting a worker             {start:6.1f} s")
    print(f"Speed-up                      {speed_up:6.2f}   goal: at least {LEAST_SPEED_UP}")
    print(f"  without the start           {(one - start) / (two - start):6.2f}")
    print(f"Scheduling and storing add    {overhead:6.1%}   goal: at most {MOST_OVERHEAD:.0%}")
    print(f"  with the start              {one / fitting - 1:6.1%}")
    if speed_up < LEAST_SPEED_UP or overhead > MOST_OVERHEAD:
        raise SystemExit("A goal was missed.")


if __name__ == "__main__":
    main()
