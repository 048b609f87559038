"""The views of Bayesian trees."""

from pathlib import Path

STYLESHEET = Path(__file__).with_name("bayes.css")
