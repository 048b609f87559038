"""Generated problems with noise, from the literature on Bayesian trees."""

import numpy as np
import pandas as pd

from sbviz.tables.selecting import InputsAndTarget


def sinusoid() -> InputsAndTarget:
    """The example of Gramacy (2016): a wave, then a line."""
    x = np.linspace(0, 20, 200)
    wave = np.sin(np.pi * x / 5) + 0.2 * np.cos(4 * np.pi * x / 5)
    noise = np.random.default_rng(0).normal(0, 0.1, len(x))
    return pd.DataFrame({"x": x}), pd.Series(np.where(x <= 9.6, wave, x / 10 - 1) + noise, name="z")


def friedman() -> InputsAndTarget:
    """Friedman's first problem. Five of its ten inputs do not matter."""
    from sklearn.datasets import make_friedman1

    X, y = make_friedman1(1000, 10, noise=1.0, random_state=0)
    return pd.DataFrame(X, columns=[f"x{i}" for i in range(1, 11)]), pd.Series(y, name="y")
