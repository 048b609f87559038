"""Which mix of moves mixes best: python -m benchmarks.bayes_mixes

A mix's score on a problem is its effective samples per CPU second, taking the worse of the leaf
count and the log posterior, as a geometric mean over seeds.
"""

import pandas as pd
from scipy.stats import gmean

from benchmarks.bayes import ours, problems
from sbviz import load_dataset
from sbviz.bayes.settings import MIXES

SEEDS = 4
DEFAULT = MIXES["default"]
RIVALS = {
    "no rotate": DEFAULT | {"rotate": 0},
    "no swap": DEFAULT | {"swap": 0},
    "more grow": DEFAULT | {"grow": 6, "prune": 6},
    "less grow": DEFAULT | {"grow": 1.5, "prune": 1.5},
    "with variable": DEFAULT | {"change_variable": 1},
}


def score(X, y, mix):
    runs = [ours(X, y, seed, mix=mix, moves=300_000) for seed in range(SEEDS)]
    return gmean([run.diagnostics["ess"].min() / seconds for seconds, run in runs])


if __name__ == "__main__":
    cases = problems()
    cases["friedman"] = tuple(part[:100] for part in cases["friedman"])
    cases |= {name: load_dataset(name) for name in ("diabetes", "pendulum")}
    ours(*cases["sinusoid"], moves=4)
    table = pd.DataFrame(
        {
            name: {label: score(X, y, mix) for label, mix in (MIXES | RIVALS).items()}
            for name, (X, y) in cases.items()
        }
    )
    table["geometric mean"] = gmean(table, axis=1)
    print(table.sort_values("geometric mean", ascending=False).round().to_string())
