"""What the engine reports: one immutable event per generation."""

from dataclasses import dataclass

import numpy as np

from sbviz.arrays import Records
from sbviz.gp.forest import Forest
from sbviz.gp.tree import Tree
from sbviz.gp.variations import OUTCOMES

MEMBER = np.dtype(
    [("train_nmse", "<f8"), ("a", "<f8"), ("b", "<f8"), ("nodes", "<i8"), ("cost", "<f8")]
)
"""`cost` is what selection sees: the NMSE, raised for a tree that the guards distrust."""


@dataclass(frozen=True, eq=False)
class Population:
    """Every member of a generation: enough to continue the run, or replay the next variations."""

    trees: Forest
    """The members, then any fresh trees of their library."""
    matches: Forest
    """What each variation put in, before scaling. A stand-in leaf where that was no tree."""
    members: Records
    variations: Records
    """How each member was made from the generation before."""

    def __post_init__(self) -> None:
        self.members.flags.writeable = self.variations.flags.writeable = False

    @property
    def nbytes(self) -> int:
        return (
            self.trees.nbytes + self.matches.nbytes + self.members.nbytes + self.variations.nbytes
        )


@dataclass(frozen=True)
class Generation:
    """The state of a run after a generation. Number 0 is the first population."""

    number: int
    best: Tree
    """The member with the least training error. It predicts a + b * best."""
    best_index: int
    a: float
    b: float
    train_nmse: float
    held_out_nmse: float
    """NaN if no rows are held out."""
    error_quartiles: tuple[float, ...]
    """Of the members' training NMSE: the least, the three quartiles and the greatest."""
    size_quartiles: tuple[float, ...]
    library_size: int
    """The candidates that this population offers to the next generation."""
    outcome_counts: tuple[int, ...]
    seconds: float
    """The engine's wall time up to here, without compilation and pauses."""
    population: Population | None
    """None once the run's memory budget has dropped it."""

    @property
    def outcomes(self) -> dict[str, int]:
        """How many variations ended in each way."""
        return dict(zip(OUTCOMES, self.outcome_counts, strict=True))
