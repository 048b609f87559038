"""The record of Markov chains over Bayesian trees."""

from sbviz.runs.chains.reopened import ReopenedMove
from sbviz.runs.chains.run import ChainRun
from sbviz.runs.chains.summaries import FittedTree, Summary

__all__ = ["ChainRun", "FittedTree", "ReopenedMove", "Summary"]
