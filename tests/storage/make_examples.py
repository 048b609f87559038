"""Makes the missing files of version 1: `python -m tests.storage.make_examples`.

Once version 1 is released they must stay as they are, since they prove that old files load.
"""

import json
from pathlib import Path

import sbviz

FOLDER = Path(__file__).parent / "version1"

EXAMPLES = {
    "model": sbviz.SymbolicRegressor("rdo+ls+xls", generations=3, population_size=12, max_nodes=30),
    "auto": sbviz.SymbolicRegressor("auto", generations=3, population_size=12, max_nodes=30),
    "bayesian-tree": sbviz.BayesianTreeRegressor("linear", moves=2000, chains=2, draws=20),
}
# Not auto's: its run chooses a model anew when loaded, by rules that may improve.
RUNS = {"model": "run", "bayesian-tree": "chains"}

if __name__ == "__main__":
    X, y = sbviz.load_dataset("pendulum")
    FOLDER.mkdir(exist_ok=True)
    for name, model in EXAMPLES.items():
        if not (FOLDER / f"{name}.sbviz").exists():
            sbviz.save(model.fit(X, y), FOLDER / f"{name}.sbviz")
            if name in RUNS:
                sbviz.save(model.run_, FOLDER / f"{RUNS[name]}.sbviz")
            expected = {"rows": X[:3].to_dict("list"), "predictions": model.predict(X[:3]).tolist()}
            (FOLDER / f"{name}.json").write_text(json.dumps(expected, indent=1) + "\n")
