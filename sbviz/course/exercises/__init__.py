"""The answers to the notebooks' exercises: a module for each notebook, with its `EXERCISES`."""
