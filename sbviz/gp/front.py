"""The archive of the best tree of each size."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from sbviz.gp.events import Population
from sbviz.gp.tree import Tree


@dataclass(frozen=True)
class Model:
    """A tree that predicts a + b * tree, with its training error."""

    tree: Tree
    a: float
    b: float
    train_nmse: float
    cost: float


class Front:
    """Models by size, each better than every smaller one."""

    def __init__(self, models: Sequence[Model] = ()) -> None:
        self.models = list(models)

    def update(self, populations: Sequence[Population]) -> None:
        """Take in these populations, all of one size. The earlier of two equal models stays."""
        if not populations:
            return
        members = np.concatenate([population.members for population in populations])
        sizes = np.concatenate([[len(model.tree) for model in self.models], members["nodes"]])
        errors = np.concatenate([[model.cost for model in self.models], members["cost"]])
        order = np.lexsort((errors, sizes))
        best_before = np.minimum.accumulate(np.concatenate([[np.inf], errors[order]]))[:-1]
        models = []
        # A gain within rounding does not earn a larger tree its place.
        for at in order[errors[order] < best_before * (1 - 1e-9)].tolist():
            if at < len(self.models):
                models.append(self.models[at])
            else:
                error, a, b, _, cost = members[at - len(self.models)].item()
                which, index = divmod(at - len(self.models), len(populations[0].members))
                models.append(Model(populations[which].trees[index], a, b, error, cost))
        self.models = models
