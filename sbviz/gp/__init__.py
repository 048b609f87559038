"""Semantic-backpropagation genetic programming: numba kernels and the loop around them."""
