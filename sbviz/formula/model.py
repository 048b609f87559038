"""A tree together with the names of its inputs."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from sbviz.errors import InputError
from sbviz.formula.text import written
from sbviz.gp.evaluation import evaluate
from sbviz.gp.tree import INPUT, Floats, Tree
from sbviz.tables import input_matrix


@dataclass(frozen=True, repr=False)
class Formula:
    """An immutable model. `str(formula)` is exact; `f"{formula:.4g}"` shortens the constants."""

    tree: Tree
    names: tuple[str, ...]
    """The name of every column that the tree may use, in order."""

    def __post_init__(self) -> None:
        object.__setattr__(self, "names", tuple(map(str, self.names)))
        if not self.tree.is_well_formed(len(self.names)):
            raise InputError(f"This is not a whole tree over {len(self.names)} named inputs.")
        if len(set(self.names)) < len(self.names):
            raise InputError("The inputs of a formula must have different names.")

    @property
    def n_nodes(self) -> int:
        """The number of functions, constants and inputs in the tree."""
        return len(self.tree)

    @property
    def used_columns(self) -> list[int]:
        """The positions in `names` of the inputs that occur in the tree."""
        return [int(column) for column in np.unique(self.tree.values[self.tree.ops == INPUT])]

    def predict(self, X: ArrayLike) -> Floats:
        """The value for each row. Columns are matched by name if X has names, else by position."""
        return evaluate(self.tree, input_matrix(X, self.names))

    def __format__(self, spec: str) -> str:
        return written(self.tree, self.names, spec)

    def __str__(self) -> str:
        return format(self)

    def __repr__(self) -> str:
        return f"Formula({str(self)!r})"
