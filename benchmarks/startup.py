"""How long sbviz takes to start. Every time is the wall time of a new Python process.

    python -m benchmarks.startup [--repeats 5] [--cold]

Times with a warm cache are medians, after one start that is not counted. `--cold` adds the very
first start, once for each case, with an empty cache of compiled kernels.
"""

import argparse
import os
import statistics
import subprocess
import sys
import tempfile
import time

from sbviz.shipped import shipped_folder

AT_ONCE, FIRST_GENERATION, FIRST_COMPILATION = 0.3, 3.0, 30.0
"""The aims, in seconds."""

FIT = "import sbviz; sbviz.SymbolicRegressor({}generations=1).fit(*sbviz.load_dataset('concrete'))"
COMMAND = "from sbviz.cli import main; main(standalone_mode=False)"
LEAVE = "; import os; os._exit(0)"
"""Tidying up after the result is no part of the wait for it."""
TABLE = str(shipped_folder("data") / "concrete.csv")
LIGHT = {"import sbviz": ["-c", "import sbviz"], "sbviz --help": ["-m", "sbviz", "--help"]}
# Each ends after one generation, so its time includes finishing the model.
FITS = {
    "estimator, default algorithm": ["-c", FIT.format("") + LEAVE],
    "estimator, rdo+ls+xls": ["-c", FIT.format("'rdo+ls+xls', ") + LEAVE],
    "sbviz fit": ["-c", COMMAND + LEAVE, "fit", TABLE, "--generations", "1"],
}


def seconds(arguments, environment=None):
    started = time.perf_counter()
    subprocess.run([sys.executable, *arguments], env=environment, check=True, capture_output=True)
    return time.perf_counter() - started


def warm_seconds(arguments, repeats):
    seconds(arguments)
    return statistics.median(seconds(arguments) for _ in range(repeats))


def cold_seconds(arguments):
    others = {name: value for name, value in os.environ.items() if "NUMBA_CACHE" not in name}
    with tempfile.TemporaryDirectory() as cache:
        return seconds(arguments, others | {"NUMBA_CACHE_DIR": cache})


def show(case, measured, aim):
    verdict = "met" if measured <= aim else "not met"
    print(f"| {case} | {measured:.2f} | {aim:g}, {verdict} |", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--repeats", type=int, default=5)
    parser.add_argument("--cold", action="store_true")
    options = parser.parse_args()

    print("| Start | Seconds | Aim |\n|---|---|---|")
    for case, arguments in LIGHT.items():
        show(case, warm_seconds(arguments, options.repeats), AT_ONCE)
    for case, arguments in FITS.items():
        show(f"{case}: one generation", warm_seconds(arguments, options.repeats), FIRST_GENERATION)
    for case, arguments in FITS.items() if options.cold else ():
        show(f"{case}: empty cache", cold_seconds(arguments), FIRST_COMPILATION)


if __name__ == "__main__":
    main()
