"""Which differences between algorithms are more than chance."""

import math
from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd

from sbviz.arrays import Floats

ALPHA = 0.05
EXACT = 1e-10
"""Errors below this are rounding, so they count as equal."""
_WORST = 1e300
"""Stands for an infinite error, so that two of them tie."""
_MOST_ENUMERATED = 13
_COLUMNS = ("dataset", "first", "second", "seeds", "p", "p_corrected", "better", "worse")


def paired_tests(results: pd.DataFrame, measure: str, alpha: float) -> pd.DataFrame:
    """A two-sided Wilcoxon signed-rank test for each data set and pair of algorithms.

    Runs pair by seed. Bonferroni's correction counts the pairs of algorithms on one data set.
    """
    rows: list[tuple[Any, ...]] = []
    for dataset, runs in results.dropna(subset=measure).groupby("dataset", sort=False):
        values = runs.pivot(index="seed", columns="algorithm", values=measure).clip(EXACT, _WORST)
        pairs = list(combinations(runs["algorithm"].unique(), 2))
        for first, second in pairs:
            differences = (values[first] - values[second]).dropna().to_numpy()
            p, first_is_lower = _signed_rank_test(differences)
            corrected = min(1.0, p * len(pairs))
            order = (first, second) if first_is_lower else (second, first)
            verdict = order if corrected < alpha else (None, None)
            rows.append((dataset, first, second, len(differences), p, corrected, *verdict))
    return pd.DataFrame(rows, columns=_COLUMNS)


def seeds_needed(algorithms: int, alpha: float) -> int:
    """With fewer, not even winning on every seed is significant."""
    return math.floor(math.log2(2 * max(math.comb(algorithms, 2), 1) / alpha)) + 1


def _signed_rank_test(differences: Floats) -> tuple[float, bool]:
    from scipy.stats import rankdata, wilcoxon

    differences = differences[differences != 0]
    ranks = rankdata(np.abs(differences))
    observed = np.sign(differences) @ ranks
    is_tied = len(set(ranks)) < len(ranks) or not len(ranks)
    if is_tied and len(ranks) <= _MOST_ENUMERATED:
        # scipy would also try every choice of signs, but takes over a second for each pair.
        signs = 1 - 2 * (np.arange(2 ** len(ranks))[:, None] >> np.arange(len(ranks)) & 1)
        return float(np.mean(np.abs(signs @ ranks) >= abs(observed))), bool(observed < 0)
    return float(wilcoxon(differences).pvalue), bool(observed < 0)
