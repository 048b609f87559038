"""What a run's events add up to: its history, its models, and any variation reopened."""

from sbviz.runs.run import Run
from sbviz.runs.variation import Inversion, Variation
from sbviz.runs.vary import vary

__all__ = ["Inversion", "Run", "Variation", "vary"]
