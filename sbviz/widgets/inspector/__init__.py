"""The inspector: decide whether to trust a model, edit it, and take it away."""

from sbviz.widgets.inspector.inspector import Inspector, inspect

__all__ = ["Inspector", "inspect"]
