"""The live explorer."""

from sbviz.widgets.explorer.dashboard import Explorer
from sbviz.widgets.explorer.opening import explore

__all__ = ["Explorer", "explore"]
