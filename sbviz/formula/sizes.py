"""The size that `max_nodes` limits, which may be less than a formula's size as printed."""

import pandas as pd

from sbviz.formula.model import Formula


def counted_nodes(formula: Formula, front: pd.DataFrame) -> int:
    """Only the front knows which inputs were standardised, and so count as one node."""
    rivals = zip(front["formula"], front["nodes"], strict=True)
    return next((int(nodes) for rival, nodes in rivals if rival == formula), formula.n_nodes)
