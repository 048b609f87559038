"""Time and peak memory of reading large tables: `python -m benchmarks.tables [ROWS]`.

Each line is a new process, so it includes Python's start and the imports.
"""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

SBVIZ = [sys.executable, "-m", "sbviz"]
PANDAS = {".csv": "read_csv", ".parquet": "read_parquet", ".xlsx": "read_excel"}
FILES = ("long.csv", "long.parquet", "levels.csv", "tenth.xlsx", "wide.csv")


def write_files(n_rows: int) -> None:
    import numpy as np
    import pandas as pd

    random = np.random.default_rng(0)
    table = pd.DataFrame(random.normal(size=(n_rows, 20)).round(6)).add_prefix("c")
    table["y"] = (table["c0"] * table["c1"] + table["c2"]).round(6)
    table.to_csv("long.csv", index=False)
    table.to_parquet("long.parquet")
    table[: n_rows // 10].to_excel("tenth.xlsx", index=False)
    table.assign(
        c3=random.choice(["red", "green", "blue"], n_rows),
        c4="lot-" + table.index.astype(str),
        c5=table["c5"].mask(random.random(n_rows) < 0.01),
    ).to_csv("levels.csv", sep=";", decimal=",", index=False)
    wide = pd.DataFrame(random.normal(size=(200, 5000)).round(6)).add_prefix("c")
    wide.to_csv("wide.csv", index=False)


def measure(label: str, command: list[str]) -> None:
    start = time.perf_counter()
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    wall, cpu = time.perf_counter() - start, usage.ru_utime + usage.ru_stime
    outcome = "  FAILED" if status else ""
    print(f"{label:28}{wall:6.1f} s{cpu:6.1f} s CPU{usage.ru_maxrss / 1e3:7.0f} MB{outcome}")


def main(n_rows: int) -> None:
    # In another process, since a child's peak memory starts from its parent's.
    subprocess.run([sys.executable, __file__, str(n_rows), "write"], check=True)
    for name in FILES:
        options = ", sep=';', decimal=','" if name == "levels.csv" else ""
        by_pandas = f"import pandas; pandas.{PANDAS[Path(name).suffix]}({name!r}{options})"
        by_sbviz = f"import sbviz; sbviz.read_table({name!r})"
        measure(f"{name} pandas", [sys.executable, "-c", by_pandas])
        measure(f"{name} read_table", [sys.executable, "-c", by_sbviz])
        measure(f"{name} fit", [*SBVIZ, "fit", name, "--generations", "1", "-o", "model"])
        measure(f"{name} predict", [*SBVIZ, "predict", "model", name])


if __name__ == "__main__":
    rows = int(sys.argv[1]) if len(sys.argv) > 1 else 1_000_000
    if "write" in sys.argv:
        write_files(rows)
    else:
        # The commands run in another folder, and must still find this clone's sbviz.
        os.environ["PYTHONPATH"] = str(Path(__file__).resolve().parent.parent)
        with tempfile.TemporaryDirectory() as folder:
            os.chdir(folder)
            main(rows)
