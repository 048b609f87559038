"""Remakes the files of version 1: `python -m tests.storage.make_examples`.

Once version 1 is released they must stay as they are, since they prove that old files load.
"""

import json
from pathlib import Path

import sbviz

FOLDER = Path(__file__).parent / "version1"

if __name__ == "__main__":
    X, y = sbviz.load_dataset("pendulum")
    # Not auto: its run chooses a model anew when loaded, by rules that may improve.
    model = sbviz.SymbolicRegressor("rdo+ls+xls", generations=3, population_size=12, max_nodes=30)
    model.fit(X, y)
    FOLDER.mkdir(exist_ok=True)
    sbviz.save(model, FOLDER / "model.sbviz")
    sbviz.save(model.run_, FOLDER / "run.sbviz")
    expected = {"rows": X[:3].to_dict("list"), "predictions": model.predict(X[:3]).tolist()}
    (FOLDER / "expected.json").write_text(json.dumps(expected, indent=1) + "\n")
