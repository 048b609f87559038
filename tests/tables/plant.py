"""A table with each kind of column, whose target depends on its levels."""

import numpy as np
import pandas as pd

_random = np.random.default_rng(0)
X = pd.DataFrame(
    {
        "flow": _random.uniform(1, 2, 60).round(3),
        "colour": _random.choice(["red", "green", "dark blue"], 60),
        "stirred": _random.choice([True, False], 60),
    }
)
LAW = "2*flow + 5*`colour=red` - 3*stirred"
Y = (2 * X["flow"] + 5 * (X["colour"] == "red") - 3 * X["stirred"]).rename("yield")
NAMES = ("flow", "colour=dark blue", "colour=green", "colour=red", "stirred")
