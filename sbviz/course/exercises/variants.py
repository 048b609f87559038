"""What each kind of scaling buys. The answers come from the learner's own runs."""

import pandas as pd

from sbviz.course.exercise import Exercise


def _by_seed(results: pd.DataFrame, column: str) -> pd.DataFrame:
    return results.pivot_table(index="seed", columns="algorithm", values=column)


def _wins(results: pd.DataFrame) -> int:
    errors = _by_seed(results, "test_nmse")
    return int((errors["rdo+ls+xls"] < errors["rdo+xls"]).sum())


def _growth(results: pd.DataFrame) -> str:
    sizes = _by_seed(results, "nodes").median()
    return "larger" if sizes["rdo+xls"] > sizes["rdo"] else "smaller"


EXERCISES = {
    "better-scaling": Exercise(
        lambda results: _by_seed(results, "train_nmse").median()[["rdo+ls", "rdo+xls"]].idxmin(),
        "Compare the median training NMSE of rdo+ls and of rdo+xls. Lower is better.",
        [("rdo+ls+xls", "That has both kinds. Choose between the two that have one.")],
    ),
    "price-of-scaling": Exercise(_growth, "Compare the median nodes of rdo and of rdo+xls."),
    "paired-wins": Exercise(
        _wins, "In the table of test errors, count the rows where rdo+ls+xls is below rdo+xls."
    ),
}
