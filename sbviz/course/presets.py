"""Small cases that each show one idea. The engine works them out when they are opened."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from sbviz.errors import unknown_name
from sbviz.gp.settings import Settings
from sbviz.runs import Run, Variation, vary
from sbviz.tables import Data

PARENT, NODE = "x*(x + 1)", 4
LIBRARY = ("x", "x + 1", "x*x", "x*(x + 1)")
ROWS = ((-2, -7), (-1, 25), (1, -19), (2, 25))
"""The worked example's x and y."""


@dataclass(frozen=True)
class Preset:
    title: str
    idea: str
    make: Callable[[], Variation | Run]
    frame: str = "Clone"

    def open(self) -> tuple[Variation, Run | None]:
        """The variation to start from. Of a run, that is the first ancestor of its best tree."""
        if isinstance(made := self.make(), Variation):
            return made, None
        first = made.ancestry().to_dict("records")[0]
        return made.variation(first["generation"], first["index"]), made


def _table(rows: Sequence[tuple[float, float]]) -> tuple[pd.DataFrame, list[float]]:
    return pd.DataFrame({"x": [x for x, _ in rows]}), [y for _, y in rows]


def worked_example(*more_rows: tuple[float, float], algorithm: str = "rdo+ls+xls") -> Variation:
    table = _table([*ROWS, *more_rows])
    return vary(PARENT, *table, node=NODE, library=LIBRARY, algorithm=algorithm)


def _scaling() -> Variation:
    table = _table([(x, 6 + x - x * x / 2) for x in np.linspace(-3, 3, 13).tolist()])
    library = ["aq(6, x)", "x + 4", "x*x", "x*x*x"]
    return vary("x + 1", *table, node=2, library=library, algorithm="rdo+xls")


def _negative_root() -> Variation:
    table = _table([(x, 10 / np.hypot(1, 2 * x)) for x in (-3, -2, -1, 1, 2, 3)])
    return vary("aq(10, x)", *table, node=2, library=["x", "x + x", "x*x"], algorithm="rdo")


def _worse() -> Variation:
    table = _table([(0.1, 2), (1, 1), (2, 4), (3, 9)])
    return vary(PARENT, *table, node=2, library=LIBRARY, algorithm="rdo+xls")


def _growth() -> Run:
    table = _table(
        [(x, round(10 * np.sin(2 * x) + x * x, 1)) for x in np.linspace(-3, 3, 19).tolist()]
    )
    settings = Settings.for_algorithm("rdo+ls+xls", population_size=20, initial_heights=(1, 2))
    run = Run(Data.from_arrays(*table), settings, seed=5)
    list(run.advance(generations=8))
    return run


def _crossover() -> Variation:
    return vary(PARENT, *_table(ROWS), node=NODE, algorithm="sgp+ls", mate="x*x - 3", subtree="x*x")


def _mutation() -> Variation:
    table = _table(ROWS)
    return vary(PARENT, *table, node=NODE, algorithm="sgp+ls", operator="mutation", subtree="x - 2")


def _agx() -> Variation:
    return vary(PARENT, *_table(ROWS), node=NODE, operator="agx", mate="x*x*x")


PRESETS = {
    "worked-example": Preset(
        "Worked example", "Four rows, small enough to follow on paper.", worked_example
    ),
    "scaling": Preset(
        "Scaling changes the winner",
        "The tree with the right shape is far away until it is stretched and slid.",
        _scaling,
    ),
    "anything-works": Preset(
        "Anything works",
        "On the new row the node is multiplied by 0, and 0 is just what is wanted.",
        lambda: worked_example((0, 1)),
    ),
    "impossible": Preset(
        "Impossible",
        "On the new row the node is multiplied by 0, but something else is wanted.",
        lambda: worked_example((0, 6)),
    ),
    "negative-root": Preset(
        "The dropped negative root",
        "x + x would be exact, but d keeps only the positive root, so it loses.",
        _negative_root,
    ),
    "worse": Preset(
        "A child worse than its parent",
        "Row 1 hardly matters at the root, yet dividing by 0.1 lets it rule the search.",
        _worse,
    ),
    "growth": Preset(
        "Growth by repeated grafts",
        "Press Later: each graft in this tiny run brings a library tree and four scaling nodes.",
        _growth,
        "Graft",
    ),
    "crossover": Preset(
        "Crossover", "The worked example's node gets a subtree from a mate.", _crossover
    ),
    "mutation": Preset("Mutation", "The worked example's node gets a random subtree.", _mutation),
    "agx": Preset("AGX", "The RDO step, aimed halfway between two parents.", _agx),
}


def preset(name: str) -> Preset:
    key = name.strip().lower().replace(" ", "-").replace("_", "-")
    if key not in PRESETS:
        raise unknown_name("preset", name, PRESETS)
    return PRESETS[key]
