"""Pictures of Bayesian trees, their chains and their moves."""
