"""Comparisons of algorithms over data sets and seeds."""
