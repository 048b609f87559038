"""The views of Bayesian trees."""
