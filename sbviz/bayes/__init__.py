"""Markov chain Monte Carlo over Bayesian regression trees."""
