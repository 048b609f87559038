"""How a second `fit` goes on from the first."""

import warnings
from contextlib import suppress
from dataclasses import replace

import numpy as np

from sbviz.errors import InputError
from sbviz.formula import Formula
from sbviz.gp.pruning import prune
from sbviz.gp.settings import Settings
from sbviz.gp.tree import Tree
from sbviz.gp.walking import from_leaves
from sbviz.runs import Run
from sbviz.sentences import counted
from sbviz.tables import Data
from sbviz.tables.indicators import Indicator, key_for, level_key, level_text

_PRUNING_ROWS = 2000


def can_continue(run: Run, data: Data, settings: Settings) -> bool:
    """Whether the rows and settings are the run's own, its budget aside."""
    return (
        replace(settings, generations=run.settings.generations) == run.settings
        and data.names == run.data.names
        and all(
            np.array_equal(getattr(data, part), getattr(run.data, part))
            for part in ("X_train", "y_train", "weights")
        )
    )


def generations_left(run: Run, total: int | None) -> int | None:
    """As with the trees of scikit-learn's forests, `total` counts those already made."""
    done = run.events[-1].number
    if total is None:
        return None
    if total <= done:
        message = f"The run has {counted(done, 'generation')} already. Raise generations to go on."
        warnings.warn(message, stacklevel=3)
    return max(total - done, 0)


def inherited_formulas(
    models: list[Formula], run: Run | None, data: Data, settings: Settings
) -> list[Formula]:
    """For a new run on other rows or settings: the earlier models, the last of them the best."""
    # With its standardised inputs written out, a model can be past the limit that it grew under.
    models = [*models, _within(_carried(models[-1], data.names), data, settings.max_tree_nodes)]
    if run:
        # Without its root scaling, the last best tree may fit as it is.
        best = run.workspace.in_users_units(run.events[-1].best)
        models.append(Formula(best, run.data.names))
    fitting = []
    for model in dict.fromkeys(_carried(model, data.names) for model in models):
        with suppress(InputError):
            settings.check_fits(model.tree)
            fitting.append(model)
    return fitting[-(settings.population_size // 2) :]


def _within(model: Formula, data: Data, max_nodes: int) -> Formula:
    if model.n_nodes <= max_nodes:
        return model
    rows = slice(None, None, len(data.y_train) // _PRUNING_ROWS + 1)
    X, y = data.X_train[rows].copy(), data.y_train[rows].copy()
    weights = None if data.weights is None else data.weights[rows].copy()
    return Formula(prune(model.tree, X, y, weights, max_nodes=max_nodes), model.names)


def _carried(model: Formula, names: tuple[str, ...]) -> Formula:
    """The model over the inputs of other rows, which may have other levels."""

    def found(column: int) -> Tree:
        old = model.names[column]
        if old in names or not isinstance(old, Indicator):
            return Formula(Tree.input(0), (old,)).over(names).tree
        siblings = [n for n in names if isinstance(n, Indicator) and n.column == old.column]
        # Spelling counts if it does in either table.
        rules = {key_for(one.levels) for one in (old, *siblings)}
        key_of = level_text if level_text in rules else level_key
        key = key_of(old.level)
        for new in siblings:
            if key_of(new.level) == key:
                return Tree.input(names.index(new))
        if len(siblings) == 1 and key_of(siblings[0].levels[0]) == key:
            return Tree.call("-", Tree.constant(1), Tree.input(names.index(siblings[0])))
        return Tree.constant(0)

    tree = from_leaves(model.tree, Tree.constant, found, lambda f, parts: Tree.call(f.name, *parts))
    return Formula(tree, names)
