"""Settings and fixtures for all tests."""

from hypothesis import settings

# Repeatable, and without deadlines: a kernel's first call includes its compilation.
settings.register_profile("sbviz", deadline=None, derandomize=True, database=None, max_examples=50)
settings.load_profile("sbviz")
