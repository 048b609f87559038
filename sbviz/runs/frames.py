"""A run's record as tables."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from sbviz.gp.events import Generation, Population
from sbviz.gp.variations import ORIGINS, OUTCOMES
from sbviz.runs.record import Ancestor, Member

_QUARTILES = ("min", "q1", "median", "q3", "max")
_HISTORY = (
    *("generation", "seconds", "train_nmse", "held_out_nmse", "nodes", "a", "b", "library_size"),
    *(f"{quantity}_{name}" for quantity in ("nmse", "nodes") for name in _QUARTILES),
    *OUTCOMES,
)


def history(events: Sequence[Generation]) -> pd.DataFrame:
    """The best member, the population's quartiles and the outcomes of each generation."""
    rows = [
        (
            *(event.number, event.seconds, event.train_nmse, event.held_out_nmse),
            *(len(event.best), event.a, event.b, event.library_size),
            *(*event.error_quartiles, *event.size_quartiles, *event.outcome_counts),
        )
        for event in events
    ]
    return pd.DataFrame(rows, columns=_HISTORY)


def members(population: Population) -> pd.DataFrame:
    variations = population.variations
    return (
        pd.DataFrame(population.members)
        .assign(
            operator=np.array(ORIGINS)[variations["origin"]],
            outcome=np.array(OUTCOMES)[variations["outcome"]],
            parent=variations["parent"],
            changed=variations["changed"],
        )
        .rename_axis("index")
    )


def ancestry(line: Sequence[tuple[Member, Ancestor]]) -> pd.DataFrame:
    """`gain` is the fall in training NMSE from parent to offspring, and may be negative."""
    rows = [
        (*member, ORIGINS[change.origin], change.node, change.nodes, change.before, change.after)
        for member, change in line
    ]
    columns = ["generation", "index", "operator", "node", "nodes", "parent_nmse", "train_nmse"]
    frame = pd.DataFrame(rows, columns=columns)
    return frame.assign(gain=frame["parent_nmse"] - frame["train_nmse"])
