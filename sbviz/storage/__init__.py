"""Saved models and runs."""

import lazy_loader

# `load` and `save` bring scikit-learn, which a check of a path should not wait for.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
