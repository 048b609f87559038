"""Bayesian trees and their priors. The answers come from the learner's own runs."""

import pandas as pd

from sbviz.bayes.events import Move
from sbviz.bayes.priors import CGM
from sbviz.course.exercise import Exercise


def _chance(move: Move) -> float:
    return move.terms.probability if move.terms else 0.0


def _best_prior(results: pd.DataFrame, problem: str) -> str:
    scores = results[results["problem"] == problem].groupby("prior")["log_score"].mean()
    return str(scores.idxmax())


EXERCISES = {
    "acceptance-chance": Exercise(
        _chance, "Add the five logarithms of the Ratio frame and take exp. The chance is at most 1."
    ),
    "best-mixing": Exercise(
        lambda table: table["ess"].drop("original").idxmax(),
        "Leave out the original input, and look for the largest effective sample size.",
        [("original", "That run has no duplicate. Choose among the others.")],
    ),
    "stump-chance": Exercise(
        lambda: CGM(0.5, 2).size_law()[2],
        "The root splits with chance 0.5, and then neither child does. Each would with 0.5 / 2².",
        [(0.5, "That is the chance that the root splits. Its children must stay leaves too.")],
    ),
    "best-prior": Exercise(_best_prior, "In the table of log scores, higher is better."),
}
